//! The window's speed, the kiosk's endurance and the cost of subtitling: `make bench-window`, `soak` and `subtitling`.
#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../window/driver.rs"]
mod driver;
mod subtitling;

use std::{
    env, fs,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use driver::App;
use eframe::egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use polysign::live::Feed;
use polysign_pipeline::source::{self, Moment, Source, SourceError};
use serde_json::Value;

const CAPTIONS: u32 = 2000;

fn main() {
    let (args, home) = (env::args().collect::<Vec<_>>(), tempfile::tempdir().unwrap());
    match args.get(1).map(String::as_str).zip(args.get(2)) {
        Some(("speed", video)) => speed(home.path(), video),
        Some(("soak", video)) => soak(home.path(), video.into()),
        Some(("subtitle", table)) if args.len() > 4 => {
            subtitling::run(home.path(), table.as_ref(), &args[3], args[4].as_ref());
        }
        _ => eprintln!("name a benchmark: speed HOUR-LONG-VIDEO, soak VIDEO, or subtitle TABLE TALK FOLDER-OF-POSES"),
    }
}

fn report(name: &str, mut times: Vec<Duration>) {
    times.sort();
    println!("{name}: median {:.1?}, 95th percentile {:.1?}", times[times.len() / 2], times[times.len() * 95 / 100]);
}

/// Layout, the tree for screen readers and tessellation: all but the graphics card's part.
fn frames(app: &mut App, name: &str) {
    let frame = |_| {
        thread::sleep(Duration::from_millis(16));
        let started = Instant::now();
        app.0.step();
        std::hint::black_box(app.0.ctx.tessellate(app.0.output().shapes.clone(), 1.0));
        started.elapsed()
    };
    report(name, (0..200).map(frame).collect());
}

fn has_picture(app: &App) -> bool {
    app.0.state().pictures_shown() > 0
}

fn speed(home: &Path, video: &str) {
    let started = Instant::now();
    let mut app = App::open(home, &["--source", video]);
    app.wait_until("a picture", has_picture);
    println!("launch to the first picture: {:.0?}", started.elapsed());
    frames(&mut app, "a frame of conversation");
    drop(app);

    let (review, started) = (long_review(home, video), Instant::now());
    let mut app = App::open(home, &["--mode", "review", "--source", review.to_str().unwrap()]);
    app.wait_until("a picture", has_picture);
    println!("launch to the first picture, with {CAPTIONS} captions: {:.0?}", started.elapsed());
    app.press(Modifiers::ALT, Key::ArrowRight);
    frames(&mut app, "a frame of review");
    let bar = app.0.get_by_label_contains("Position: ").rect();
    let seek = |step: u8| {
        let (at, shown) =
            (bar.lerp_inside([(0.618 * f32::from(step + 1)).fract(), 0.5]), app.0.state().pictures_shown());
        app.0.hover_at(at);
        app.0.drag_at(at);
        app.0.drop_at(at);
        let (started, mut seen, mut times) = (Instant::now(), shown, Vec::new());
        while started.elapsed() < Duration::from_millis(1200) || times.is_empty() {
            app.0.step();
            if std::mem::replace(&mut seen, app.0.state().pictures_shown()) != seen {
                times.push(started.elapsed());
            }
            thread::sleep(Duration::from_millis(8));
        }
        (times[0], times[times.len() - 1])
    };
    let (first, exact) = (0..30).map(seek).unzip();
    report("a seek, to a picture", first);
    report("a seek, to the exact frame", exact);
    app.press(Modifiers::NONE, Key::Space);
    frames(&mut app, "a frame of review, playing");
    for _ in 0..9 {
        app.press(Modifiers::NONE, Key::Minus);
    }
    frames(&mut app, "the same, with the whole hour in view");
}

/// A finished review of the video, whose captions are the demo's, many times over.
fn long_review(home: &Path, video: &str) -> PathBuf {
    let saved = |recording: &[&str], is_done: &dyn Fn(&App) -> bool| -> Value {
        App::open(home, &[&["--mode", "review"], recording].concat()).wait_until("the review", is_done);
        let settings: Value = serde_json::from_slice(&fs::read(home.join("settings.json")).unwrap()).unwrap();
        serde_json::from_slice(&fs::read(settings["recent"][0]["project"].as_str().unwrap()).unwrap()).unwrap()
    };
    let demo = saved(&["--demo"], &|app| app.shows("0:12 "));
    let mut review = saved(&["--source", video], &|app| app.shows("Undo"));
    let (model, each) = (&demo["tracks"][0]["lines"][0], review["duration"].as_f64().unwrap() / f64::from(CAPTIONS));
    let lines = (0..CAPTIONS).map(|index| {
        let mut line = model.clone();
        retime(&mut line, false, &|time| each * (f64::from(index) + time / 4.5));
        line
    });
    (review["tracks"][0]["lines"], review["tracks"][0]["is_complete"]) = (lines.collect(), true.into());
    let path = home.join("long.polysign");
    fs::write(&path, review.to_string()).unwrap();
    path
}

fn retime(value: &mut Value, is_time: bool, moved: &impl Fn(f64) -> f64) {
    match value {
        Value::Object(fields) => {
            fields
                .iter_mut()
                .for_each(|(name, own)| retime(own, ["start", "end", "times"].contains(&name.as_str()), moved));
        }
        Value::Array(items) => items.iter_mut().for_each(|own| retime(own, is_time, moved)),
        Value::Number(time) if is_time => *value = moved(time.as_f64().unwrap()).into(),
        _ => {}
    }
}

/// A video as a camera that runs as fast as it can be decoded, and fails part of the way through some passes.
struct Flaky {
    video: Box<dyn Source>,
    fails_at: Duration,
    watched: Arc<AtomicU64>,
    last: Duration,
}

impl Iterator for Flaky {
    type Item = Result<Moment, SourceError>;

    fn next(&mut self) -> Option<Self::Item> {
        let Ok(Moment::Picture(frame)) = self.video.next()? else { return None };
        let time = frame.time;
        self.watched.fetch_add(
            time.saturating_sub(std::mem::replace(&mut self.last, time)).as_millis() as u64,
            Ordering::Relaxed,
        );
        Some(if time < self.fails_at {
            Ok(Moment::Picture(frame))
        } else {
            Err(SourceError::Camera { index: 0, cause: "it was unplugged".into() })
        })
    }
}

impl Source for Flaky {
    fn is_live(&self) -> bool {
        true
    }
}

fn soak(home: &Path, video: PathBuf) {
    let (watched, mut pass) = (Arc::new(AtomicU64::new(0)), 0_u32);
    let clock = Arc::clone(&watched);
    let open = move || -> Result<Box<dyn Source>, SourceError> {
        pass += 1;
        if pass % 11 == 0 {
            return Err(SourceError::Camera { index: 0, cause: "it is busy".into() });
        }
        let video = source::open(&video)?;
        let fails_at =
            video.duration().filter(|_| pass % 3 == 0).map_or(Duration::MAX, |whole| whole * (pass % 7 + 1) / 8);
        Ok(Box::new(Flaky { video, fails_at, watched: Arc::clone(&watched), last: Duration::ZERO }))
    };
    let mut app =
        App::with(home, &["--mode", "kiosk"], |options| options.feed = Some(Feed::reconnecting("Camera", open)));
    let own = |name: &str| fs::read_dir(format!("/proc/self/{name}")).unwrap().flatten().collect::<Vec<_>>();
    let children = || {
        own("task")
            .iter()
            .map(|task| fs::read_to_string(task.path().join("children")).unwrap_or_default().split_whitespace().count())
            .sum::<usize>()
    };
    for hour in 1..=8 {
        let (mut most, mut visits, mut was_occupied) = ([0; 3], 0, false);
        while clock.load(Ordering::Relaxed) < hour * 3_600_000 {
            thread::sleep(Duration::from_millis(40));
            app.0.step();
            let has_visitor = app.shows("Mirrored picture");
            visits += u32::from(has_visitor && !was_occupied);
            was_occupied = has_visitor;
            most = [0, 1, 2].map(|index| most[index].max([own("task").len(), own("fd").len(), children()][index]));
        }
        let status = fs::read_to_string("/proc/self/status").unwrap();
        let memory = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap().trim();
        println!(
            "hour {hour}: {memory}, {visits} visits, and at most {} threads, {} files and {} ffmpeg",
            most[0], most[1], most[2]
        );
    }
    drop(app);
    println!("afterwards: {} ffmpeg, and {} files in the home folder", children(), fs::read_dir(home).unwrap().count());
}
