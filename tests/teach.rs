//! `polysign teach`, and reading with what it has taught.

use std::{fs, path::Path, process::Command};

use tempfile::tempdir;

use crate::support::{
    DEMO, DEMO_SIGNS, Run, assert_says, demo_between, ffmpeg, invented_sign, polysign, retimed, signs, video, words,
    write_pose,
};

fn at(home: &Path, subcommand: &str) -> Command {
    let mut command = polysign(subcommand);
    command.env("POLYSIGN_HOME", home);
    command
}

fn invented(folder: &Path, rate: u32) -> std::path::PathBuf {
    write_pose(folder.join(format!("invented{rate}.pose")), retimed(invented_sign(), rate))
}

#[test]
fn a_taught_sign_is_read_at_once_with_its_heatmaps_and_the_others_still_are() {
    let home = tempdir().unwrap();
    let (lesson, faster) = (invented(home.path(), 24), invented(home.path(), 30));
    at(home.path(), "teach").arg("iPhone <x>").arg(&lesson).succeeds();
    let results = at(home.path(), "translate").arg(&faster).arg(DEMO).json();
    assert_eq!(
        (results[0]["captions"][0]["text"].as_str(), words(&results[1])),
        (Some("iPhone <x>."), DEMO_SIGNS.into())
    );
    assert!(signs(&results[0])[0]["channels"]["hand"]["attention"].as_array().unwrap().len() > 8);

    fs::write(home.path().join("words"), "IPHONE <X>\nbook\n").unwrap();
    let chosen = at(home.path(), "translate")
        .arg(&faster)
        .args(["--isolated", "--vocabulary"])
        .arg(home.path().join("words"))
        .json();
    assert_eq!(words(&chosen[0]), ["iPhone <x>"]);
    assert!(!words(&at(home.path(), "translate").args([DEMO, "--taught-only"]).json()[0]).contains(&"book"));
}

#[test]
fn with_the_built_in_signs_off_one_signers_lessons_read_anothers_signs() {
    let home = tempdir().unwrap();
    // Validation videos of BOOK, DRINK and COW, each by two signers.
    let clips = [["07099", "07083"], ["69302", "17734"], ["13696", "13703"]];
    let Some(videos) =
        clips.map(|pair| pair.map(video).into_iter().collect()).into_iter().collect::<Option<Vec<Vec<_>>>>()
    else {
        return;
    };
    assert_says(&at(home.path(), "translate").args([DEMO, "--taught-only"]).fails().1, "leaves no sign");
    for (word, own) in ["Buch", "trinken", "गाय"].iter().zip(&videos) {
        let output = at(home.path(), "teach").arg(word).arg(&own[0]).output().unwrap();
        assert!(
            output.status.success()
                && (*word != "Buch"
                    || String::from_utf8_lossy(&output.stderr).contains("looks like the sign for \"book\""))
        );
    }
    let results = at(home.path(), "translate")
        .args(videos.iter().map(|own| &own[1]))
        .args(["--taught-only", "--isolated"])
        .json();
    assert_eq!(results.iter().flat_map(words).collect::<Vec<_>>(), ["Buch", "trinken", "गाय"]);
}

#[test]
fn lessons_are_listed_renamed_moved_and_forgotten_and_a_damaged_one_costs_only_itself() {
    let (home, other) = (tempdir().unwrap(), tempdir().unwrap());
    let takes = [24, 26, 28].map(|rate| invented(home.path(), rate));
    let at_once = [("one", 0), ("one", 1), ("two", 2)]
        .map(|(word, take)| at(home.path(), "teach").arg(word).arg(&takes[take]).spawn().unwrap());
    assert!(at_once.into_iter().all(|mut child| child.wait().unwrap().success()));
    at(home.path(), "teach").args(["--rename", "ONE", "Zoë"]).succeeds();
    at(home.path(), "teach").args(["--forget", "two"]).succeeds();
    assert_says(&at(home.path(), "teach").args(["--forget", "two"]).fails().1, "no sign \"two\" has been taught");

    let export = home.path().join("all.json");
    at(home.path(), "teach").arg("--export").arg(&export).succeeds();
    for _ in 0..2 {
        at(other.path(), "teach").arg("--import").arg(&export).succeeds();
    }
    fs::write(other.path().join("lessons/bad.lesson"), &fs::read(&export).unwrap()[..999]).unwrap();
    fs::write(other.path().join("lessons/new.lesson"), "{\"format\": 2}").unwrap();
    assert_eq!(at(other.path(), "teach").arg("--list").succeeds(), "Zoë\t2\n");
    let (captions, warnings) = at(other.path(), "translate").arg(&takes[2]).given("");
    assert_eq!(captions, "Zoë.\n");
    assert!(
        warnings.contains("bad.lesson: it is damaged") && warnings.contains("new.lesson: it has format 2"),
        "{warnings}"
    );
}

#[test]
fn a_lesson_with_no_hands_no_word_or_no_video_is_refused() {
    let home = tempdir().unwrap();
    let (rest, notes) =
        (write_pose(home.path().join("rest.pose"), demo_between(4.6, 6.0)), home.path().join("notes.mp4"));
    let room = ffmpeg("-f lavfi", "testsrc2", "-t 1", home.path().join("room.mp4"));
    fs::write(&notes, "Some notes.\n".repeat(50)).unwrap();
    for (word, input, cause) in [
        ("a", &rest, "no hands"),
        ("a", &room, "no hands"),
        (" ", &rest, "the word is empty"),
        ("a", &notes, "not a video"),
    ] {
        assert_says(&at(home.path(), "teach").arg(word).arg(input).fails().1, cause);
    }
    assert_eq!(at(home.path(), "teach").arg("--list").succeeds(), "");
}
