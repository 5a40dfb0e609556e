//! `polysign translate` on real and animated signing.

use std::fs;

use serde_json::Value;
use tempfile::tempdir;

use crate::support::{DEMO, DEMO_SIGNS, Run, assert_says, book, corpus, ffmpeg, polysign, signs, words};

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
    assert_eq!(polysign("translate").arg(DEMO).succeeds(), "Who want book.\nMan need help.\nFinish cook now.\n");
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
fn mirroring_frame_rate_rotation_and_pixel_shape_change_neither_sign_nor_time() {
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
        tagged,
    ];
    let results = polysign("translate").arg(&book).args(variants).json();
    assert_eq!(results.len(), 7);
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
    assert_says(&fs::read_to_string(out.join("take.2.txt")).unwrap(), "Who want book.\n");

    fs::write(out.join("demo.txt"), "corrected").unwrap();
    assert_says(&both().fails().1, "add --force");
    assert_says(&both().arg(DEMO).fails().1, "would both be written");
    assert_says(&polysign("translate").arg(&copy).args(["--force", "--out"]).arg(&copy).fails().1, "it is an input");
    assert_eq!(fs::read_to_string(out.join("demo.txt")).unwrap(), "corrected");
    both().arg("--force").succeeds();
    assert_eq!(fs::read(out.join("demo.txt")).unwrap(), fs::read(out.join("take.2.txt")).unwrap());
}
