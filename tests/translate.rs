//! `polysign translate` on real and animated signing.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    process::{Command, Stdio},
};

use polysign_pipeline::source;
use serde_json::Value;
use tempfile::tempdir;

use crate::support::{
    DEMO, DEMO_SENTENCE, DEMO_SIGNS, Run, assert_says, book, corpus, demo_between, ffmpeg, polysign, signs, words,
    write_pose,
};

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn a_video_is_captioned_with_its_sign() {
    let Some(book) = book() else { return };
    assert_eq!(polysign("translate").arg(book).succeeds(), "Book.\n");
}

#[test]
fn running_signing_is_split_into_signs_and_captions() {
    assert_eq!(
        polysign("translate").args([DEMO, "--to", "signs"]).succeeds(),
        "Who want book.\nMan need help.\nFinish cook now.\n"
    );
}

#[test]
fn json_gives_each_sign_its_times_alternatives_and_evidence() {
    let result = &polysign("translate").args([DEMO, "--device", "cpu"]).json()[0];
    assert_eq!((result["input"].as_str(), result["device"].as_str()), (Some(DEMO), Some("cpu")));
    assert_eq!(words(result), DEMO_SIGNS);
    let mut time = 0.0;
    for sign in signs(result) {
        let (start, end) = (number(&sign["start"]), number(&sign["end"]));
        assert!(time <= start && start < end && end <= number(&result["duration"]));
        assert!((end..end + 0.5).contains(&number(&sign["decided"])));
        time = end;

        let alternatives = sign["alternatives"].as_array().unwrap();
        assert_eq!(alternatives.len(), 4);
        assert!(
            [sign]
                .into_iter()
                .chain(alternatives)
                .is_sorted_by(|a, b| number(&a["confidence"]) >= number(&b["confidence"]))
        );

        let channels = ["hand", "mouth", "pose"].map(|name| &sign["channels"][name]);
        assert!((channels.iter().map(|channel| number(&channel["share"])).sum::<f64>() - 1.0).abs() < 1e-4);
        for (channel, rate) in channels.into_iter().zip([16.0, 12.0, 8.0]) {
            let [times, attention] = ["times", "attention"]
                .map(|list| channel[list].as_array().unwrap().iter().map(number).collect::<Vec<_>>());
            assert_eq!(times.len(), attention.len());
            assert!((times[1] - times[0] - 1.0 / rate).abs() < 0.002);
            assert!((attention.iter().sum::<f64>() - 1.0).abs() < 1e-4);
        }
    }
}

#[test]
fn the_ways_that_cameras_and_browsers_save_video_change_neither_sign_nor_time() {
    let Some(book) = book() else { return };
    let folder = tempdir().unwrap();
    let made = |name: &str, options: &str| ffmpeg("", &book, &format!("-crf 12 {options}"), folder.path().join(name));
    let sideways = made("sideways.mp4", "-vf transpose=1");
    let tagged = folder.path().join("tagged.mp4");
    // ffmpeg 6 moved the rotation tag from an output option to an input option.
    let tagged = if polysign_pipeline::source::ffmpeg_version().unwrap().starts_with('5') {
        ffmpeg("", sideways, "-c copy -metadata:s:v rotate=90", tagged)
    } else {
        ffmpeg("-display_rotation 90", sideways, "-c copy", tagged)
    };
    let variants = [
        made("-mirrored: é.mp4", "-vf hflip"),
        made("15.mp4", "-vf fps=15"),
        made("60.mp4", "-vf fps=60"),
        made("uneven.mkv", r"-vf select=gt(mod(n\,5)\,0)+lt(n\,30) -fps_mode vfr"),
        made("narrow.mp4", "-vf scale=128:256,setsar=2"),
        made("29.97.mp4", "-vf fps=30000/1001"),
        made(
            "browser.webm",
            r"-vf select=gt(mod(n\,7)\,0)+eq(n\,0) -fps_mode vfr -c:v libvpx -b:v 2M -deadline realtime -live 1",
        ),
        made("portrait.mp4", "-vf scale=540:540,pad=540:960:0:200"),
        made("10-bit.mkv", "-c:v libx265 -pix_fmt yuv420p10le -preset ultrafast -x265-params log-level=none"),
        made(
            "interlaced.ts",
            "-vf scale=576:576,minterpolate=50:mi_mode=blend,interlace -flags +ildct+ilme -preset veryfast",
        ),
        made("4K.mp4", "-vf scale=2160:2160,pad=3840:2160:840:0 -preset ultrafast"),
        made("full range.avi", "-vf scale=255:255 -c:v mjpeg -q:v 2"),
        tagged,
    ];
    let results = polysign("translate").arg(&book).args(variants).json();
    assert_eq!(results.len(), 14);
    for result in &results {
        assert_eq!(words(result), ["book"], "{}", result["input"]);
        for edge in ["start", "end"] {
            assert!((number(&signs(result)[0][edge]) - number(&signs(&results[0])[0][edge])).abs() < 0.2);
        }
    }
}

#[test]
fn a_file_gives_the_same_result_whatever_came_before_it() {
    let Some((book, data)) = book().zip(corpus()) else { return };
    let other = data.join("wlasl/video/00618.mp4");
    let alone = polysign("translate").arg(&book).json();
    let batch = polysign("translate").args([&other, &other, &other, &book, &book]).json();
    assert_eq!([&batch[3], &batch[4]], [&alone[0]; 2]);
}

#[test]
fn a_vocabulary_limits_the_words_however_it_is_typed() {
    let folder = tempdir().unwrap();
    let with = |bytes: &[u8]| {
        fs::write(folder.path().join("words"), bytes).unwrap();
        polysign("translate").args([DEMO, "--vocabulary"]).arg(folder.path().join("words")).json().remove(0)
    };
    let clean = with(b"book\nice cream\nhelp\n");
    assert_eq!(words(&clean), ["…", "…", "book", "…", "…", "help", "…", "…", "…"]);
    let untidy = "\u{feff}My list\r\n\r\n BOOK ;\r\n\"Ice_Cream\"\r\nhelp\r\nhelp";
    assert_eq!(with(untidy.as_bytes()), clean);
    assert_eq!(with(&untidy.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), clean);
}

#[test]
fn isolated_names_one_sign_however_unsure() {
    let Some(book) = book() else { return };
    let folder = tempdir().unwrap();
    let vocabulary = folder.path().join("words");
    fs::write(&vocabulary, "hat\n").unwrap();
    let result = &polysign("translate").arg(book).args(["--isolated", "--vocabulary"]).arg(vocabulary).json()[0];
    assert_eq!(words(result), ["hat"]);
    assert!(number(&signs(result)[0]["confidence"]) < 0.1);
}

#[test]
fn out_is_a_folder_for_several_inputs_and_nothing_is_replaced_unasked() {
    let folder = tempdir().unwrap();
    let (copy, out) = (folder.path().join("take.2.pose"), folder.path().join("out"));
    fs::copy(DEMO, &copy).unwrap();
    let both = || {
        let mut command = polysign("translate");
        command.arg(DEMO).arg(&copy).arg("--out").arg(&out);
        command
    };
    assert_eq!(both().succeeds(), "");
    assert_says(&fs::read_to_string(out.join("take.2.txt")).unwrap(), DEMO_SENTENCE);

    fs::write(out.join("demo.txt"), "corrected").unwrap();
    assert_says(&both().fails().1, "add --force");
    assert_says(&both().arg(DEMO).fails().1, "would both be written");
    assert_says(&polysign("translate").arg(&copy).args(["--force", "--out"]).arg(&copy).fails().1, "it is an input");
    assert_eq!(fs::read_to_string(out.join("demo.txt")).unwrap(), "corrected");
    both().arg("--force").succeeds();
    assert_eq!(fs::read(out.join("demo.txt")).unwrap(), fs::read(out.join("take.2.txt")).unwrap());
}

#[test]
fn the_format_is_the_one_that_out_is_named_for() {
    let folder = tempdir().unwrap();
    let input = write_pose(folder.path().join("clip.pose"), demo_between(0.0, 5.0));
    for (name, options, start) in [
        ("a.srt", &[][..], "1\n00:00:0"),
        ("a.en.VTT", &[], "WEBVTT"),
        ("a.json", &[], "{"),
        ("a.notes", &[], "Who"),
        ("b.srt", &["--format", "txt"], "Who"),
    ] {
        polysign("translate").arg(&input).args(options).arg("--out").arg(folder.path().join(name)).succeeds();
        assert!(fs::read_to_string(folder.path().join(name)).unwrap().starts_with(start), "{name}");
    }
}

#[test]
fn not_even_force_replaces_a_file_that_the_run_reads() {
    let folder = tempdir().unwrap();
    fs::create_dir(folder.path().join("pack")).unwrap();
    for (name, options) in [
        ("words.txt", &["--vocabulary", "./words.txt"][..]),
        ("pack/vocabulary.json", &["--pack", "pack"]),
        ("settings.json", &[]),
    ] {
        fs::write(folder.path().join(name), "book").unwrap();
        let mut command = polysign("translate");
        command.current_dir(&folder).env("POLYSIGN_HOME", folder.path()).args(options);
        assert_says(&command.args([DEMO, "--force", "--out", name]).fails().1, "it is an input");
    }
}

#[test]
fn a_broken_run_does_not_replace_a_good_result() {
    let folder = tempdir().unwrap();
    let video = ffmpeg("-f lavfi", "color=s=64x64:r=5:d=8", "-c:v mjpeg", folder.path().join("cut.mkv"));
    let bytes = fs::read(&video).unwrap();
    fs::write(&video, &bytes[..bytes.len() * 2 / 3]).unwrap();
    for (command, good, partial) in [("translate", "a.vtt", "a.partial-1.vtt"), ("track", "a.pose", "a.partial-1.pose")]
    {
        fs::write(folder.path().join(good), "good").unwrap();
        let errors = polysign(command).current_dir(&folder).args(["cut.mkv", "--force", "--out", good]).fails().1;
        assert_says(&errors, "breaks off");
        assert_says(&errors, partial);
        assert_eq!(fs::read_to_string(folder.path().join(good)).unwrap(), "good");
        assert!(folder.path().join(partial).metadata().unwrap().len() > 0);
    }
}

#[cfg(unix)]
#[test]
fn a_file_that_appears_during_the_run_is_kept() {
    let folder = tempdir().unwrap();
    let [words, out] = ["words", "a.txt"].map(|name| folder.path().join(name));
    Command::new("mkfifo").arg(&words).succeeds();
    let mut command = polysign("translate");
    let mut child = command.args([DEMO, "--vocabulary"]).arg(&words).arg("--out").arg(&out).spawn().unwrap();
    // This opens once the run, which has checked its output by then, waits for its vocabulary.
    let mut pipe = fs::File::create(&words).unwrap();
    fs::write(&out, "mine").and_then(|()| pipe.write_all(b"book\n")).unwrap();
    drop(pipe);
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert_eq!(fs::read_to_string(&out).unwrap(), "mine");
    assert_says(&fs::read_to_string(folder.path().join("a.new-1.txt")).unwrap(), "book");
}

#[cfg(unix)]
#[test]
fn a_private_file_that_is_replaced_stays_private() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempdir().unwrap();
    let out = folder.path().join("private.txt");
    fs::write(&out, "old").unwrap();
    fs::set_permissions(&out, fs::Permissions::from_mode(0o600)).unwrap();
    polysign("translate").args([DEMO, "--force", "--out"]).arg(&out).succeeds();
    assert_says(&fs::read_to_string(&out).unwrap(), DEMO_SENTENCE);
    assert_eq!(fs::metadata(&out).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn an_hour_with_a_time_base_of_a_millisecond_does_not_drift() {
    let folder = tempdir().unwrap();
    let video = ffmpeg(
        "-f lavfi",
        "color=s=16x16:r=30000/1001:d=3600",
        "-c:v rawvideo -pix_fmt yuv420p -live 1",
        folder.path().join("hour.mkv"),
    );
    let times: Vec<_> = source::open(&video).unwrap().map(|moment| moment.unwrap().time().as_secs_f64()).collect();
    assert_eq!(times.len(), 107_893);
    assert!(times.iter().zip(0..).all(|(time, frame)| (time - f64::from(frame) * 1.001 / 30.0).abs() < 0.001));
}

#[test]
fn an_interruption_or_a_closed_pipe_leaves_nothing_half_written() {
    let folder = tempdir().unwrap();
    let video = ffmpeg("-f lavfi", "color=s=64x64:r=5:d=7200", "-preset ultrafast", folder.path().join("long.mp4"));
    let mut command = polysign("translate");
    let mut child =
        command.arg(video).arg("--out").arg(folder.path().join("out.srt")).stderr(Stdio::piped()).spawn().unwrap();
    // It names its device once it has started.
    BufReader::new(child.stderr.take().unwrap()).read_line(&mut String::new()).unwrap();
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).succeeds();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);

    let closed = || std::io::pipe().unwrap().1;
    polysign("translate").arg(DEMO).stdout(closed()).succeeds();
    assert_says(&polysign("translate").args(["missing.mp4", DEMO]).stdout(closed()).fails().1, "missing.mp4");
    polysign("doctor").env("PATH", folder.path()).stdout(closed()).fails();
}
