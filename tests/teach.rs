//! `polysign teach`, and reading with what it has taught.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use polysign_pipeline::signs::lessons::{Lessons, Take};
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

fn invented(folder: &Path, rate: u32) -> PathBuf {
    write_pose(folder.join(format!("invented{rate}.pose")), retimed(invented_sign(), rate))
}

/// An export with a take of each word.
fn export_of(folder: &Path, words: &[&str]) -> PathBuf {
    let frames = retimed(invented_sign(), 24);
    let takes: Vec<_> = words.iter().map(|word| Take::new(word, &frames).unwrap()).collect();
    Lessons::write(&takes, std::io::BufWriter::new(fs::File::create(folder.join("export.json")).unwrap())).unwrap();
    folder.join("export.json")
}

fn import(home: &Path, words: &[&str]) {
    let folder = tempdir().unwrap();
    at(home, "teach").arg("--import").arg(export_of(folder.path(), words)).succeeds();
}

fn listed(home: &Path) -> Vec<String> {
    at(home, "teach").arg("--list").succeeds().lines().map(|line| line.replace("\t1", "")).collect()
}

fn stored_lessons(home: &Path) -> Vec<PathBuf> {
    fs::read_dir(home.join("lessons")).unwrap().map(|entry| entry.unwrap().path()).collect()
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

#[test]
fn forgetting_takes_only_the_word_that_is_named() {
    let home = tempdir().unwrap();
    let teach = |arguments: &[&str]| {
        let mut command = at(home.path(), "teach");
        command.args(arguments);
        command
    };
    import(home.path(), &["A", "A-", "US", "us", "Zoë"]);
    assert_says(&teach(&["--rename", "Us", "we"]).fails().1, r#"["US", "us"]"#);
    for word in ["A", "US", " Zoe\u{308}"] {
        teach(&["--forget", word]).succeeds();
    }
    assert_says(&teach(&["--forget", "US"]).fails().1, r#"the lessons have ["us"]"#);
    assert_eq!(listed(home.path()), ["A-", "us"]);
}

#[test]
fn forgetting_leaves_no_draft_or_damaged_copy_of_a_persons_landmarks() {
    let home = tempdir().unwrap();
    import(home.path(), &["Meg"]);
    let lesson = fs::read(&stored_lessons(home.path())[0]).unwrap();
    for name in [".tmpAbCdEf", ".tmp-polysign-AbCdEf", "cut.lesson"] {
        fs::write(home.path().join("lessons").join(name), &lesson[..lesson.len() / 2]).unwrap();
    }
    at(home.path(), "teach").args(["--forget", "Meg"]).succeeds();
    assert_eq!(stored_lessons(home.path()), [] as [PathBuf; 0]);
}

#[test]
fn an_export_is_imported_however_an_editor_saved_it() {
    let folder = tempdir().unwrap();
    let export = export_of(folder.path(), &["Zoë"]);
    let marked = format!("\u{feff}{}\r\n", fs::read_to_string(&export).unwrap());
    for bytes in [marked.clone().into_bytes(), marked.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        let home = tempdir().unwrap();
        fs::write(&export, bytes).unwrap();
        at(home.path(), "teach").arg("--import").arg(&export).succeeds();
        assert_eq!(listed(home.path()), ["Zoë"]);
    }
}

#[test]
fn an_export_that_lacks_a_lesson_fails_and_replaces_nothing() {
    let home = tempdir().unwrap();
    import(home.path(), &["one", "two"]);
    let export = |path: &Path| at(home.path(), "teach").args(["--force", "--export"]).arg(path).fails().1;
    let (good, lesson) = (export_of(home.path(), &["one", "two"]), stored_lessons(home.path()).remove(0));
    assert_says(&export(&lesson), "it is an input");
    fs::write(lesson, "{").unwrap();
    assert_says(&export(&home.path().join("new.json")), "lacks the 1 lesson(s)");
    assert_says(&export(&good), "export.partial-1.json");
    let takes = |name| Lessons::read(&home.path().join(name)).unwrap().len();
    assert_eq!(["export.json", "new.json", "export.partial-1.json"].map(takes), [2, 1, 1]);
}

#[cfg(unix)]
#[test]
fn an_import_that_runs_out_of_room_says_how_far_it_got() {
    let (home, frames) = (tempdir().unwrap(), retimed(invented_sign(), 24));
    let long = retimed(frames.iter().cycle().take(frames.len() * 10).cloned(), 24);
    let takes = [("one", &frames), ("two", &frames), ("long", &long)].map(|(word, own)| Take::new(word, own).unwrap());
    let (mut json, export) = (Vec::new(), home.path().join("export.json"));
    Lessons::write(&takes, &mut json).and_then(|()| fs::write(&export, &json)).unwrap();
    // In blocks of 512 or 1,024 bytes, by the shell: room for a short take and not for the long one.
    let script = format!(r#"ulimit -f {}; exec "$0" teach --import "$1""#, json.len() / 4 / 512);
    let mut limited = Command::new("sh");
    limited.args(["-c", &script, env!("CARGO_BIN_EXE_polysign")]).arg(&export).env("POLYSIGN_HOME", home.path());
    assert_says(&limited.fails().1, "only 2 of 3 takes were stored");
    assert_eq!(stored_lessons(home.path()).len(), 2);
    at(home.path(), "teach").arg("--import").arg(&export).succeeds();
    assert_eq!(listed(home.path()), ["long", "one", "two"]);
}

#[cfg(unix)]
#[test]
fn what_is_stored_is_private_even_if_it_was_stored_before() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempdir().unwrap();
    let (home, shared_bits) =
        (folder.path().join("home"), |path: &PathBuf| fs::metadata(path).unwrap().permissions().mode() & 0o077);
    import(&home, &["Meg"]);
    let mut paths = [stored_lessons(&home), vec![home.clone(), home.join("lessons")]].concat();
    assert!(paths.iter().all(|path| shared_bits(path) == 0));

    fs::create_dir(home.join("reviews")).unwrap();
    paths.push(home.join("reviews"));
    for name in ["settings.json", "settings.json.damaged-1", "reviews/a.polysign", "reviews/a.polysign.previous"] {
        fs::write(home.join(name), "{}").unwrap();
        paths.push(home.join(name));
    }
    let open_all = |paths: &[PathBuf]| {
        for path in paths {
            fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
        }
        listed(&home);
        paths.iter().filter(|path| shared_bits(path) != 0).cloned().collect::<Vec<_>>()
    };
    assert_eq!(open_all(&paths), [] as [PathBuf; 0]);

    // A folder that is also used for other things is not Polysign's to close.
    fs::write(home.join("notes.txt"), "").unwrap();
    paths.push(home.join("notes.txt"));
    assert_eq!(open_all(&paths), [home.clone(), home.join("notes.txt")]);
}
