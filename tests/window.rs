//! The window, through the labels that a screen reader gets.

use std::{
    fs,
    process::Command,
    thread,
    time::{Duration, Instant},
};

use clap::Parser;
use egui_kittest::{Harness, kittest::Queryable};
use polysign::{
    cli::Cli,
    window::{Feed, Session, Window},
};
use polysign_pipeline::{
    signs::Pack,
    source::camera::{self, FrameFormat},
};
use tempfile::tempdir;

use crate::support::{Run, assert_says, book, polysign, runtime};

fn open(feed: Feed) -> Harness<'static, Window> {
    Harness::builder().with_size([1280.0, 720.0]).build_eframe(|creation| {
        let session = Session::start(&creation.egui_ctx, runtime(), Pack::bundled().unwrap(), feed).unwrap();
        Window::new(&creation.egui_ctx, session)
    })
}

fn open_with(args: &[&str]) -> Harness<'static, Window> {
    open(Feed::open(&Cli::parse_from([&["polysign"], args].concat()).window).unwrap())
}

fn shows(window: &Harness<'_, Window>, text: &str) -> bool {
    window.query_all_by_label_contains(text).next().is_some()
}

#[track_caller]
fn wait_for(window: &mut Harness<'_, Window>, text: &str) {
    let started = Instant::now();
    while !shows(window, text) {
        assert!(started.elapsed() < Duration::from_mins(2), "{text:?} never appeared");
        thread::sleep(Duration::from_millis(10));
        window.step();
    }
}

#[test]
fn captions_and_evidence_appear_while_the_signer_is_still_signing() {
    let mut window = open_with(&["--demo"]);
    wait_for(&mut window, "Who want");
    assert!(!shows(&window, "Who want book."));
    for channel in ["Hand shape", "Mouthing", "Pose"] {
        assert!(shows(&window, &format!("{channel} attention: highest at")) && shows(&window, &format!("{channel}: ")));
    }
    assert!(shows(&window, " frames/s") && shows(&window, &format!("Running on {}", runtime().device())));
    wait_for(&mut window, "Who want book.");
}

#[test]
fn a_video_is_captioned_and_the_window_stays_when_it_ends() {
    let Some(book) = book() else { return };
    let mut window = open_with(&["--source", book.to_str().unwrap()]);
    wait_for(&mut window, "Ended");
    assert!(shows(&window, "Book.") && shows(&window, "Mirrored picture: a signer"));
}

#[test]
fn a_camera_that_fails_says_why() {
    let camera = crate::camera::camera(FrameFormat::YUYV, 16, vec![vec![128; 16 * 16 * 2]; 5]);
    let mut window = open(Feed::new("Camera".into(), camera));
    wait_for(&mut window, "cannot use camera 3: it was unplugged");
    assert!(shows(&window, "nobody in view"));
}

#[test]
fn the_real_window_opens_on_the_camera_or_else_the_demo() {
    let folder = tempdir().unwrap();
    let script =
        r#""$0" 2>log & timeout 60 xdotool search --sync --onlyvisible --name '^Polysign$' && sleep 2 && kill $!"#;
    let mut command = Command::new("xvfb-run");
    command.args(["--auto-servernum", "sh", "-c", script, env!("CARGO_BIN_EXE_polysign")]);
    command.current_dir(folder.path()).env_remove("WAYLAND_DISPLAY").succeeds();
    let log = fs::read_to_string(folder.path().join("log")).unwrap();
    assert_eq!(log.contains("Showing the demo: no camera was found"), camera::list().is_empty(), "{log}");
}

#[test]
fn with_no_display_the_window_says_so() {
    let error = polysign("--demo").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").fails().1;
    assert_says(&error, "cannot open a window");
}
