//! Runs the program, and finds or makes its inputs.

use std::{
    ffi::OsStr,
    io::{Seek, Write},
    path::{Path, PathBuf},
    process::{Command, Output},
    time::Duration,
};

use polysign_pipeline::{
    inference::{DeviceRequest, Runtime},
    landmarks::Landmarks,
    source::{self, Moment},
};
use serde_json::Value;

pub const DEMO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../assets/demo.pose");
pub const DEMO_SIGNS: [&str; 9] = ["who", "want", "book", "man", "need", "help", "finish", "cook", "now"];

pub const DEMO_SENTENCE: &str = "Who wants a book?";

/// The corpus, or `None` after saying that the test is skipped. CI must have it.
pub fn corpus() -> Option<PathBuf> {
    let beside = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data");
    let folder = std::env::var_os("POLYSIGN_DATA").map_or(beside, PathBuf::from);
    if folder.is_dir() {
        return Some(folder);
    }
    assert!(std::env::var_os("CI").is_none(), "the corpus is missing from {}", folder.display());
    // Written past the test runner, which hides what a passing test prints.
    writeln!(std::io::stderr().lock(), "skipped: no corpus in {}; set POLYSIGN_DATA", folder.display()).unwrap();
    None
}

/// A validation video of BOOK, which no pack has learned from.
pub fn book() -> Option<PathBuf> {
    video("07099")
}

pub fn video(clip: &str) -> Option<PathBuf> {
    Some(corpus()?.join(format!("wlasl/video/{clip}.mp4")))
}

pub fn polysign(subcommand: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_polysign"));
    // Nobody's own lessons may change a result. A test that stores any names a home of its own.
    command.arg(subcommand).env("POLYSIGN_HOME", concat!(env!("CARGO_TARGET_TMPDIR"), "/no home"));
    command
}

pub fn runtime() -> Runtime {
    Runtime::start(DeviceRequest::Auto).unwrap()
}

pub trait Run {
    /// Standard output, of a run that must succeed.
    fn succeeds(&mut self) -> String;
    /// Standard output and standard error, of a run that must fail without a panic.
    fn fails(&mut self) -> (String, String);

    /// Standard output and standard error, of a run that is given some input.
    fn given(&mut self, input: impl AsRef<[u8]>) -> (String, String);
    /// Each line of a run with `--format json`.
    fn json(&mut self) -> Vec<Value>;
}

impl Run for Command {
    fn succeeds(&mut self) -> String {
        let Output { status, stdout, stderr } = self.output().unwrap();
        assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    fn fails(&mut self) -> (String, String) {
        let Output { status, stdout, stderr } = self.output().unwrap();
        let stderr = String::from_utf8_lossy(&stderr).into_owned();
        assert_eq!(status.code(), Some(1), "{stderr}");
        (String::from_utf8(stdout).unwrap(), stderr)
    }

    fn given(&mut self, input: impl AsRef<[u8]>) -> (String, String) {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_ref()).and_then(|()| file.rewind()).unwrap();
        let Output { stdout, stderr, .. } = self.stdin(file).output().unwrap();
        (String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
    }

    fn json(&mut self) -> Vec<Value> {
        self.args(["--format", "json"]).succeeds().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

#[track_caller]
pub fn assert_says(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}

/// Every sign in one input's JSON.
pub fn signs(result: &Value) -> Vec<&Value> {
    result["captions"].as_array().unwrap().iter().flat_map(|caption| caption["signs"].as_array().unwrap()).collect()
}

pub fn words(result: &Value) -> Vec<&str> {
    signs(result).iter().map(|sign| sign["sign"].as_str().unwrap_or("…")).collect()
}

/// Makes `output` from `input`, with options before and after the input.
pub fn ffmpeg(before: &str, input: impl AsRef<OsStr>, after: &str, output: PathBuf) -> PathBuf {
    let mut command = Command::new("ffmpeg");
    command.args(["-nostdin", "-v", "error"]).args(before.split_whitespace()).arg("-i").arg(input);
    command.args(after.split_whitespace()).arg(&output).succeeds();
    output
}

pub fn landmarks_of(pose_file: impl AsRef<Path>) -> Vec<Landmarks> {
    let tracked = |moment| match moment {
        Ok(Moment::Tracked(landmarks)) => landmarks,
        other => panic!("{other:?}"),
    };
    source::open(pose_file.as_ref()).unwrap().map(tracked).collect()
}

pub fn write_pose(path: PathBuf, frames: impl IntoIterator<Item = Landmarks>) -> PathBuf {
    let mut writer = source::pose_file::Writer::new().unwrap();
    frames.into_iter().for_each(|frame| writer.push(&frame).unwrap());
    writer.finish(&mut std::fs::File::create(&path).unwrap()).unwrap();
    path
}

/// Part of the demo, from time zero.
pub fn demo_between(from: f32, to: f32) -> Vec<Landmarks> {
    let during = landmarks_of(DEMO).into_iter().filter(|frame| (from..to).contains(&frame.time.as_secs_f32()));
    retimed(during, 24)
}

/// At an even rate, from time zero.
pub fn retimed(frames: impl IntoIterator<Item = Landmarks>, rate: u32) -> Vec<Landmarks> {
    (0..).zip(frames).map(|(index, frame)| Landmarks { time: Duration::from_secs(index) / rate, ..frame }).collect()
}

/// COOK, backwards and above the head, which is no sign of the pack's.
pub fn invented_sign() -> Vec<Landmarks> {
    let raised = |frame: Landmarks| {
        let up = glam::Vec3::Y * frame.body.as_ref().unwrap().shoulder_width() * -1.4;
        Landmarks { hands: frame.hands.map(|hand| hand.map(|hand| hand.map(|point| point + up))), ..frame }
    };
    demo_between(13.6, 14.8).into_iter().rev().map(raised).collect()
}
