//! The figures of `docs/conversation.md`. They take real time, so they run only when they are asked for.

use std::{
    fs,
    io::Read,
    path::Path,
    process::Stdio,
    thread,
    time::{Duration, Instant},
};

use eframe::egui::{Key, Modifiers};
use egui_kittest::kittest::{NodeT, Queryable};
use polysign::live::Feed;
use polysign_pipeline::{
    audio::{self, SoundFile},
    source::{self, Paced},
};
use tempfile::tempdir;

use super::sound::Running;
use crate::{
    speech::{Room, install_models},
    support::{corpus, ffmpeg},
    window::driver::App,
};

const FRAME_TIME: Duration = Duration::from_millis(33);
const PEAK_STEP: Duration = Duration::from_millis(20);

/// Draws the window at a camera's rate until something is so.
fn draw_until(app: &mut App, mut is_so: impl FnMut(&App) -> bool) {
    let started = Instant::now();
    while !is_so(app) {
        assert!(started.elapsed() < Duration::from_secs(90));
        thread::sleep(FRAME_TIME);
        app.0.step();
    }
}

/// Draws the window while `work` runs, and returns when that ended.
fn draw_during(app: &mut App, work: impl FnOnce() + Send) -> Instant {
    thread::scope(|scope| {
        let timed = || (work(), Instant::now()).1;
        let thread = thread::Builder::new().name("room".into()).spawn_scoped(scope, timed).unwrap();
        draw_until(app, |_| thread.is_finished());
        thread.join().unwrap()
    })
}

/// From the last sound that is a tenth as loud as the clip's loudest, to its line's being final.
fn caption_delay(app: &mut App, room: &Room, clip: &Path, folder: &Path) -> Option<Duration> {
    let peaks = audio::peaks(SoundFile::open(clip).unwrap(), PEAK_STEP).unwrap();
    let loudest = peaks.iter().copied().fold(0.0, f32::max);
    let end = PEAK_STEP * (peaks.iter().rposition(|&peak| peak > loudest / 10.0).unwrap() as u32 + 1);
    let cut = ffmpeg("-y", clip, &format!("-t {}", end.as_secs_f32()), folder.join("cut.wav"));
    let ended = draw_during(app, || room.speak(&cut));
    app.shows("Someone is speaking").then(|| {
        draw_until(app, |app| !app.shows("Someone is speaking"));
        ended.elapsed()
    })
}

fn voice_delay(app: &mut App, room: &Room) -> Duration {
    app.enter("Type a reply", "I have an appointment with the doctor tomorrow morning.");
    draw_during(app, || thread::sleep(Duration::from_millis(300)));
    let mut command = room.tool("parec");
    command.args(["--device=loudspeaker.monitor", "--format=float32le", "--channels=1", "--latency-msec=10"]);
    let mut recorder = Running(command.stdout(Stdio::piped()).spawn().unwrap());
    let (mut stream, mut sample) = (recorder.0.stdout.take().unwrap(), [0; 4]);
    stream.read_exact(&mut sample).unwrap();
    let pressed = Instant::now();
    // The signer never stops, so the key would find a sentence that is still growing.
    app.0.query_all_by_label("Speak this line").next_back().unwrap().click_accesskit();
    app.0.run_steps(2);
    let heard = draw_during(app, || {
        while f32::from_le_bytes(sample).abs() < 0.01 {
            stream.read_exact(&mut sample).unwrap();
        }
    });
    draw_until(app, |app| !app.shows("Saying") && !app.shows("while the voice speaks"));
    heard - pressed
}

fn megabytes(field: &str) -> u32 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    status.split(field).nth(1).unwrap().split_whitespace().next().unwrap().parse::<u32>().unwrap() / 1024
}

/// A 720p video signs over and over, English clips are spoken, and now and then the voice answers. All of the window
/// runs but the graphics card's part. `POLYSIGN_MINUTES` sets the length.
#[test]
#[ignore = "a measurement"]
fn the_windows_figures() {
    let (data, Some(room), home) = (corpus().unwrap(), Room::around_this_test(), tempdir().unwrap()) else { return };
    install_models();
    let minutes = std::env::var("POLYSIGN_MINUTES").map_or(3, |minutes| minutes.parse().unwrap());
    let [videos, clips] = ["how2sign", "speech/en"].map(|folder| {
        let mut paths: Vec<_> = fs::read_dir(data.join(folder)).unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        paths
    });
    let feed = Feed::reconnecting("Video", move || Ok(Box::new(Paced::new(source::open(&videos[0])?))));
    let mut app = App::with(home.path(), &[], |options| options.feed = Some(feed));
    app.press(Modifiers::NONE, Key::F9);
    app.wait_for("The room is");
    app.wait_for("signed at");
    let (started, mut captions, mut voices, mut rates) = (Instant::now(), Vec::new(), Vec::new(), Vec::new());
    let going = clips.iter().step_by(7).cycle().take_while(|_| started.elapsed().as_secs() < 60 * minutes);
    for (index, clip) in going.enumerate() {
        captions.extend(caption_delay(&mut app, &room, clip, home.path()));
        let label = app.0.query_by_label_contains(" frames/s").and_then(|node| node.accesskit_node().value());
        rates.extend(label.and_then(|label| label.split(' ').next()?.parse::<u32>().ok()));
        if index % 3 == 2 {
            voices.push(voice_delay(&mut app, &room));
            println!("after {:.0?}: {} MB", started.elapsed(), megabytes("VmRSS:"));
        }
    }
    for (name, mut times) in [("end of speech to its final caption", captions), ("Speak to the first sound", voices)] {
        times.sort();
        println!(
            "{name}: median {:.2?}, longest {:.2?}, of {}",
            times[times.len() / 2],
            times.last().unwrap(),
            times.len()
        );
    }
    println!("frames/s of signing as each clip ended: {rates:?}\npeak memory: {} MB", megabytes("VmHWM:"));
}
