//! Hearing and speaking, with the real models, through a real sound server.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use eframe::egui::{Key, Modifiers};
use serde_json::json;
use tempfile::tempdir;

use super::{copied, write_settings};
use crate::{
    speech::{EMPIRE, Room, clip, install_models},
    support::{Run, assert_says, book, demo_between, polysign},
    window::script::{Live, Script},
};

/// A program that ends with the test.
pub(super) struct Running(pub(super) Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

#[track_caller]
fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < Duration::from_mins(3), "waited in vain until {what}");
        thread::sleep(Duration::from_millis(50));
    }
}

#[test]
fn in_the_real_window_a_video_signs_a_microphone_answers_and_the_saved_transcript_has_both() {
    let (Some((book, empire)), home) = (book().zip(clip(EMPIRE)), tempdir().unwrap()) else { return };
    install_models();
    let (room, [caption, saved]) = (Room::start(), ["caption.txt", "saved.txt"].map(|name| home.path().join(name)));
    write_settings(home.path(), json!({"caption_file": caption, "names": ["Ana", "Dr Rao"]}));
    let mut server = Running(Command::new("Xvfb").args(["-displayfd", "1"]).stdout(Stdio::piped()).spawn().unwrap());
    let display = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
    let mut command = polysign("--source");
    command.arg(book).env("POLYSIGN_HOME", home.path()).env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY");
    let _window = Running(room.enter(&mut command).spawn().unwrap());
    let xdotool = |args: &[&str]| Command::new("xdotool").args(args).env("DISPLAY", &display).succeeds();
    let shows = |text: &str| fs::read_to_string(&caption).is_ok_and(|caption| caption.contains(text));

    wait_until("the sign is captioned", || shows("Book"));
    assert_eq!(room.listeners(), 0, "the microphone was on before it was turned on");
    xdotool(&["search", "--name", "^Polysign$", "windowfocus", "--sync"]);
    xdotool(&["key", "F9"]);
    wait_until("the microphone is on", || room.listeners() == 1);
    room.speak(&empire);
    wait_until("the speech is captioned", || shows("mountain"));
    xdotool(&["key", "F9"]);
    wait_until("the microphone is released", || room.listeners() == 0);

    // Nothing outside the window shows when the question has the keyboard, so the answer is given until it is taken.
    wait_until("the transcript is saved", || {
        for keys in [&["key", "ctrl+s"][..], &["key", "ctrl+a"], &["type", saved.to_str().unwrap()], &["key", "Return"]]
        {
            xdotool(keys);
            thread::sleep(Duration::from_millis(700));
        }
        saved.exists()
    });
    let text = fs::read_to_string(saved).unwrap();
    let order = r"^Conversation of \w+ \d{4}-\d\d-\d\d .*\n\n\d\d:\d\d:\d\d Ana \(signed, English\): Book(?s:.*)\n\d\d:\d\d:\d\d Dr Rao \(spoken, English\): My .*ocean";
    assert!(regex_lite::Regex::new(order).unwrap().is_match(&text), "{text}");
}

#[test]
fn a_real_voice_says_a_gap_as_a_gap_is_not_captioned_and_an_unplugged_microphone_is_named() {
    let Some(room) = Room::around_this_test() else { return };
    install_models();
    room.echo();
    let (home, mut script) = (tempdir().unwrap(), Script::default().phrase(0.0, &["want", "rice"]));
    script.signs[1].guess = script.signs[1].word.take();
    let mut live = Live::open(home.path(), &["--to", "signs"], Some(script));
    live.play(demo_between(0.0, 6.2));
    let app = &mut live.app;
    app.press(Modifiers::NONE, Key::F9);
    app.wait_for("The room is quiet");
    assert!(!app.shows("Saying") && !app.shows("Speaking in"));
    app.press(Modifiers::NONE, Key::F8);
    app.wait_for("Saying: Want, word missing");
    app.wait_for("Not listening while the voice speaks");
    app.wait_until("the voice's end", |app| !app.shows("Saying") && app.shows("Listening"));
    assert!(!copied(app).contains("spoken") && !app.shows("spoken at"));

    room.unplug();
    app.wait_for("it may have been unplugged");
    app.press(Modifiers::NONE, Key::F5);
    assert_says(&copied(app), "One moment.");
}

#[test]
fn a_line_is_spoken_automatically_only_if_it_is_the_signers_and_is_not_stopped() {
    let Some(_room) = Room::around_this_test() else { return };
    let home = tempdir().unwrap();
    write_settings(home.path(), json!({"speaks_automatically": true}));
    let mut live = Live::open(home.path(), &["--to", "signs"], Some(Script::default().phrase(0.0, &["book"])));
    live.app.press(Modifiers::NONE, Key::F5);
    assert!(!live.app.shows("Stop"));
    live.play(demo_between(0.0, 3.0));
    live.app.wait_for("Speaking in");
    live.app.press(Modifiers::NONE, Key::Escape);
    assert!(!live.app.shows("Stop"));
    live.app.press(Modifiers::ALT, Key::T);
    live.app.enter("Type a reply", "I would like to borrow it for a week.");
    live.app.wait_for("Speaking in");
    live.app.wait_for("Saying");
    assert!(live.app.shows("Saying: I would like to borrow it for a week."));
}

#[test]
fn a_speech_model_that_cannot_be_used_is_named_and_the_rest_works() {
    let home = tempdir().unwrap();
    write_settings(home.path(), json!({"speech_model": home.path()}));
    let mut app = Script::demo().open(home.path(), &["--demo"], None);
    app.wait_for("The microphone is off");
    app.click("Listen");
    app.wait_for("as a speech model");
    app.wait_for("WHO");
}
