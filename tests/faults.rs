//! Each fault gives a message that names its cause.

use std::{fs, process::Command};

use polysign_pipeline::{inference::nvidia_gpu, source::camera};
use tempfile::tempdir;

use crate::support::{DEMO, DEMO_SENTENCE, Run, assert_says, demo_between, ffmpeg, polysign, runtime, write_pose};

#[test]
fn a_bad_input_is_named_and_does_not_stop_the_others() {
    let folder = tempdir().unwrap();
    let holding = |name: &str, text: &str| {
        fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    };
    let notes = "Some notes, which ffmpeg would gladly draw as a video.\n".repeat(40);
    let video = ffmpeg("-f lavfi", "testsrc2", "-t 1", folder.path().join("real.ts"));
    let playlist = format!("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n", video.display());
    let cases = [
        (folder.path().join("missing.mp4"), "No such file"),
        (folder.path().to_owned(), "it is a folder"),
        (holding("empty.mp4", ""), "it is empty"),
        (holding("notes.txt", &notes), "it is not a video"),
        (holding("notes.mp4", &notes), "it is not a video"),
        (holding("list.m3u8", &playlist), "it is not a video"),
        (holding("notes.pose", &notes), "it is not a .pose file"),
        (ffmpeg("-f lavfi", "sine", "-t 1", folder.path().join("talk.mp4")), "it has sound but no picture"),
        (ffmpeg("-f lavfi", "color=s=8200x16", "-t 0.1", folder.path().join("wide.mp4")), "it is 8200x16; the limit"),
    ];
    let (captions, errors) = polysign("translate").args(cases.iter().map(|case| &case.0)).arg(DEMO).fails();
    for (path, cause) in cases {
        assert_says(&errors, &format!("error: cannot read {}: {cause}", path.display()));
    }
    assert_says(&captions, &format!("demo.pose: {DEMO_SENTENCE}"));
}

#[test]
fn a_recording_cut_short_says_where_it_ends() {
    let folder = tempdir().unwrap();
    for (name, options) in [("cut.mp4", "-t 6 -movflags +faststart"), ("cut.mkv", "-t 6")] {
        let video = ffmpeg("-f lavfi", "testsrc2", options, folder.path().join(name));
        let bytes = fs::read(&video).unwrap();
        fs::write(&video, &bytes[..bytes.len() / 2]).unwrap();
        let (results, errors) = polysign("translate").arg(video).args(["--format", "json"]).fails();
        assert_says(&errors, "it breaks off at ");
        assert_says(&results, "\"captions\":[]");
    }
}

#[test]
fn a_missing_ffmpeg_is_named() {
    let folder = tempdir().unwrap();
    let video = ffmpeg("-f lavfi", "testsrc2", "-t 1", folder.path().join("clip.mp4"));
    polysign("doctor").succeeds();
    assert_says(&polysign("translate").arg(video).env("PATH", folder.path()).fails().1, "ffmpeg is not installed");
    assert_says(&polysign("doctor").env("PATH", folder.path()).fails().0, "FAULT ffmpeg");
}

#[test]
fn a_camera_that_is_not_there_is_named() {
    let expected = if camera::list().is_empty() { "no camera was found" } else { "no such camera" };
    assert_says(&polysign("--source=camera:9999").fails().1, expected);
}

#[test]
fn a_runtime_that_is_too_old_or_broken_is_named() {
    let folder = tempdir().unwrap();
    let (source, library) = (folder.path().join("old.c"), folder.path().join("libonnxruntime.so"));
    let old = r#"static const char *version(void) { return "1.9.0"; }
        static void *api(unsigned wanted) { return 0; }
        static void *base[] = {api, version};
        void *OrtGetApiBase(void) { return base; }"#;
    fs::write(&source, old).unwrap();
    Command::new("cc").args(["-shared", "-fPIC", "-o"]).args([&library, &source]).succeeds();
    let error = |library| polysign("translate").arg(DEMO).env("ORT_DYLIB_PATH", library).fails().1;
    assert_says(&error(&library), "libonnxruntime.so is too old: found 1.9.0, need 1.");
    assert_says(&error(&source), "cannot load ONNX Runtime from");
    let whole = fs::read(runtime().library()).unwrap();
    fs::write(&library, &whole[..whole.len() / 2]).unwrap();
    assert_says(&error(&library), "the file is cut short");
}

#[test]
fn a_runtime_that_cannot_be_installed_says_why_and_leaves_nothing_half_done() {
    let cache = tempdir().unwrap();
    let translate = || {
        let mut command = polysign("translate");
        command.arg(DEMO).env("XDG_CACHE_HOME", cache.path()).env_remove("ORT_DYLIB_PATH");
        command
    };
    let no_index = translate().env("PIP_NO_INDEX", "1").env("PIP_FIND_LINKS", cache.path()).fails().1;
    assert_says(&no_index, "cannot install ONNX Runtime (onnxruntime==");
    assert_says(&no_index, "No matching distribution");
    assert_says(&translate().env("PATH", cache.path()).fails().1, "cannot run python3");
    assert!(fs::read_dir(cache.path().join("polysign")).unwrap().all(|entry| entry.unwrap().path().is_file()));
}

#[test]
fn cuda_either_runs_or_says_why_not() {
    let mut on_cuda = polysign("translate");
    on_cuda.args([DEMO, "--device", "cuda"]);
    let auto = String::from_utf8(polysign("translate").arg(DEMO).output().unwrap().stderr).unwrap();
    if let Ok(gpu) = nvidia_gpu() {
        assert_eq!(on_cuda.json()[0]["device"], "cuda");
        assert_says(&auto, &format!("device: CUDA ({gpu})"));
    } else {
        assert_says(&on_cuda.fails().1, "cannot use CUDA: no NVIDIA GPU was found");
        assert_says(&auto, "device: CPU (no NVIDIA GPU was found");
    }
}

#[test]
fn a_pack_that_is_newer_or_damaged_is_refused_by_name() {
    let (pack, bundled) = (tempdir().unwrap(), concat!(env!("CARGO_MANIFEST_DIR"), "/../models/asl"));
    for file in fs::read_dir(bundled).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), pack.path().join(file.file_name())).unwrap();
    }
    let mut translate = polysign("translate");
    translate.args([DEMO, "--pack"]).arg(pack.path());
    assert_says(&translate.succeeds(), DEMO_SENTENCE);
    for (file, text, cause) in [
        ("vocabulary.json", r#"[{"word": "book"}]"#, "does not score the 1 words"),
        ("encoder.onnx", "not a network", "encoder.onnx network failed"),
        ("pack.json", r#"{"format": 99}"#, "pack.json: it has format 99"),
    ] {
        fs::write(pack.path().join(file), text).unwrap();
        assert_says(&translate.fails().1, cause);
    }
    fs::remove_file(pack.path().join("pack.json")).unwrap();
    assert_says(&translate.fails().1, "pack.json: No such file");
}

#[test]
fn the_runtime_keeps_no_identifier_and_queues_no_report() {
    let home = tempdir().unwrap();
    let mut command = polysign("text");
    command.env_clear().env("ORT_DYLIB_PATH", runtime().library()).env("HOME", home.path());
    assert_eq!(command.given("YOU NAME WHAT\n").0, "What is your name?\n");
    assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);
}

#[cfg(unix)]
#[test]
fn control_characters_in_a_name_do_not_reach_the_terminal() {
    let folder = tempdir().unwrap();
    let name = "a\u{1b}[2J\u{9b}1m\u{7f}\r\u{7}.pose";
    let input = write_pose(folder.path().join(name), demo_between(0.0, 5.0));
    let (captions, errors) = polysign("translate").arg(&input).arg(name).env("POLYSIGN_LOG", "debug").fails();
    let mistake = polysign("translate").arg(format!("--{name}")).given("").1;
    let json = polysign("translate").arg(&input).args(["--format", "json"]).succeeds();
    for text in [&captions, &errors, &mistake, &json] {
        assert_says(text, r"\u009b1m");
        assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
    }
    assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap()["input"], input.to_str().unwrap());
}
