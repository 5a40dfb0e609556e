mod files;
mod glossing;
mod speech;
mod typing;

use std::{
    fs,
    path::{Path, PathBuf},
};

use eframe::egui::{Event, Key, Modifiers};
use egui_kittest::kittest::Queryable;
use tempfile::tempdir;

use super::{driver::App, script::Script};
use crate::{
    support::{DEMO, DEMO_SENTENCE, Run, assert_says, book, demo_between, polysign, retimed, words, write_pose},
    tracking::two_signers,
};

const NONE: Modifiers = Modifiers::NONE;

/// The finished review of a recording, whose signs are the demo's.
pub fn review(home: &Path, recording: impl AsRef<Path>) -> App {
    open(Script::demo(), home, recording)
}

fn open(script: Script, home: &Path, recording: impl AsRef<Path>) -> App {
    let mut app = script.open(home, &args(recording.as_ref()), None);
    settle(&mut app);
    app
}

/// The demo's three phrases, with no sign recognised.
fn unread() -> Script {
    let mut script = Script::demo();
    script.signs.iter_mut().for_each(|sign| (sign.word, sign.confidence) = (None, 0.1));
    script
}

/// Into whatever has the focus.
fn type_text(app: &mut App, text: &str) {
    app.0.input_mut().events.push(Event::Text(text.to_owned()));
    app.0.run_steps(3);
}

/// Replaces the text of the caption at the playhead.
fn type_caption(app: &mut App, text: &str) {
    app.press(NONE, Key::Escape);
    app.press(NONE, Key::Enter);
    app.press(Modifiers::COMMAND, Key::A);
    type_text(app, text);
    app.press(NONE, Key::Escape);
}

fn args(recording: &Path) -> [&str; 6] {
    ["--mode", "review", "--to", "signs", "--source", recording.to_str().unwrap()]
}

pub fn settle(app: &mut App) {
    let is_busy = |app: &App| ["Captioning", "Translating", "Saving"].iter().any(|work| app.shows(work));
    app.wait_until("the end of the work", |app| app.shows("Undo") && !is_busy(app));
}

pub fn export(app: &mut App, format: &str, path: &Path) -> String {
    app.click("Export");
    app.click(format);
    if app.shows("Before you export") {
        app.click("Export everything");
    }
    save_as(app, path)
}

fn save_as(app: &mut App, path: &Path) -> String {
    app.enter("Path of the file", path.to_str().unwrap());
    app.wait_for(&format!("Saved {}", path.display()));
    fs::read_to_string(path).unwrap()
}

fn saved_review(home: &Path) -> PathBuf {
    let mut files = fs::read_dir(home.join("reviews")).unwrap().map(|entry| entry.unwrap().path());
    files.find(|path| path.extension().unwrap() == "polysign").unwrap()
}

#[test]
fn a_real_recording_is_captioned_stepped_through_and_explained() {
    let (Some(book), home) = (book(), tempdir().unwrap()) else { return };
    let mut app = App::open(home.path(), &["--mode", "review"]);
    assert!(app.shows("Drop a recording here"));
    app.0.state_mut().receive(&book);
    app.wait_for("Book.");
    for (key, time) in
        [(Key::ArrowRight, "0:00.04 of"), (Key::ArrowRight, "0:00.08 of"), (Key::ArrowLeft, "0:00.04 of")]
    {
        app.press(NONE, key);
        app.wait_for(time);
    }
    app.press(Modifiers::ALT, Key::ArrowRight);
    assert!(app.shows("% sure") && app.shows("SHARE OF") && app.shows("MOUTHING"));
    app.0.get_by_label("3D pose, turned 0°").focus();
    app.0.run_steps(2);
    app.press(NONE, Key::ArrowRight);
    assert!(app.shows("3D pose, turned 15°"));

    app.press(NONE, Key::Escape);
    app.press(NONE, Key::OpenBracket);
    app.press(NONE, Key::Space);
    assert!(app.shows("at 0.75×") && app.shows("Pause"));
    app.wait_for("Play");
}

#[test]
fn captions_are_edited_from_the_keyboard_undone_searched_compared_and_exported() {
    let home = tempdir().unwrap();
    let mut app = review(home.path(), DEMO);
    app.press(NONE, Key::ArrowDown);
    app.press(NONE, Key::M);
    assert!(app.shows("Who want book. Man need help."));
    app.press(Modifiers::SHIFT, Key::ArrowRight);
    app.press(NONE, Key::S);
    type_caption(&mut app, "Mein <Text> & किताब");
    app.press(NONE, Key::ArrowDown);
    app.press(NONE, Key::Delete);
    assert!(!app.shows("Finish cook now."));
    app.press(NONE, Key::N);
    type_caption(&mut app, "Added");
    app.enter("End", "0:15.5");
    let srt = export(&mut app, "SRT", &home.path().join("edited.srt")).replace('\u{2060}', "");
    assert_says(&srt, "--> 00:00:09,750\nMein <Text> & किताब\n\n3\n00:00:12,500 --> 00:00:15,500\nAdded\n");

    for _ in 0..7 {
        app.press(Modifiers::COMMAND, Key::Z);
    }
    assert!(
        app.shows("Man need help.") && app.shows("Finish cook now.") && !app.shows("Added") && !app.shows("book. Man")
    );
    app.press(Modifiers::COMMAND, Key::Y);
    assert!(app.shows("book. Man"));
    app.press(Modifiers::COMMAND, Key::Z);

    app.0.state_mut().receive(&home.path().join("edited.srt"));
    app.click("Only compare");
    app.enter("Search the captions", "COOK");
    app.wait_for("edited.srt: Added");
    app.press(NONE, Key::Escape);
    app.press(NONE, Key::U);
    app.enter("Name this sign", "soon");
    app.wait_for("Finish cook soon.");
    app.click("Language");
    app.click("English");
    app.wait_for(DEMO_SENTENCE);
    app.press(Modifiers::COMMAND, Key::Z);
    assert!(!app.shows("soon"));
}

#[test]
fn work_comes_back_after_a_crash_a_move_and_damage() {
    let (home, folder) = (tempdir().unwrap(), tempdir().unwrap());
    let [before, after] = ["a.pose", "b.pose"].map(|name| folder.path().join(name));
    fs::copy(DEMO, &before).unwrap();
    let mut app = review(home.path(), &before);
    app.press(NONE, Key::ArrowDown);
    type_caption(&mut app, "My edit");
    settle(&mut app);
    App::open(home.path(), &["--mode", "review"]).wait_for("another Polysign window has it open");
    // What is on the disk while the window is still open is all that a crash would leave.
    let (saved, at_the_crash) = (saved_review(home.path()), fs::read(saved_review(home.path())).unwrap());
    drop(app);
    fs::write(&saved, at_the_crash).unwrap();

    fs::rename(&before, &after).unwrap();
    let mut app = App::open(home.path(), &["--mode", "review"]);
    app.wait_for("My edit");
    app.click("Find it…");
    app.enter("Path of the file", saved.to_str().unwrap());
    app.wait_for("is not the recording");
    app.0.state_mut().receive(&after);
    app.wait_until("the recording", |app| !app.shows("no longer at"));
    drop(app);

    fs::write(&saved, "{\"format\": 1, \"tracks\": [").unwrap();
    let app = review(home.path(), &after);
    assert!(app.shows("the save before it is back") && app.shows("My edit"));
    drop(app);
    fs::write(&saved, "{\"format\": 99}").unwrap();
    App::open(home.path(), &["--mode", "review", "--source", after.to_str().unwrap()]).wait_for("it has format 99");
    assert_eq!(
        (fs::read(saved).unwrap(), fs::read(after).unwrap()),
        (b"{\"format\": 99}".into(), fs::read(DEMO).unwrap())
    );
}

#[test]
fn where_nothing_can_be_written_the_edits_stay_until_they_are_saved_elsewhere() {
    let (home, folder) = (tempdir().unwrap(), tempdir().unwrap());
    // A file in the folder's place stops even an administrator, as permissions would not.
    fs::write(home.path().join("reviews"), "").unwrap();
    let mut app = review(home.path(), DEMO);
    app.press(NONE, Key::ArrowDown);
    type_caption(&mut app, "My edit");
    app.wait_for("cannot save the review");
    app.0.state_mut().receive(Path::new(DEMO));
    app.wait_for("Save a copy of it first");

    app.click("Export");
    app.click("JSON");
    app.enter("Path of the file", DEMO);
    app.click("Replace");
    app.wait_for("it is an input");
    app.click("Close");
    let copy = folder.path().join("rescued.polysign");
    app.click("Save a copy…");
    app.enter("Path of the file", copy.to_str().unwrap());
    app.wait_until("a save", |app| !app.shows("Not saved") && !app.shows("Saving"));
    drop(app);
    assert!(review(home.path(), copy).shows("My edit"));
}

#[test]
fn captioning_can_be_cancelled_and_goes_on_from_where_it_stopped() {
    let home = tempdir().unwrap();
    let long = write_pose(home.path().join("long.pose"), retimed((0..40).flat_map(|_| demo_between(0.0, 6.0)), 24));
    let script = (0..40)
        .fold(Script::default(), |script, index| script.phrase(6.0 * f64::from(index), &["who", "want", "book"]));
    let mut app = script.stalling_at(20.0).open(home.path(), &args(&long), None);
    app.wait_for("0:12 Who want book.");
    app.click("Cancel");
    app.click("Caption the rest");
    settle(&mut app);
    assert_eq!(export(&mut app, "Plain text", &home.path().join("all.txt")), "Who want book.\n".repeat(40));
}

#[test]
fn each_real_signer_gets_tracks_and_tiers_and_a_stretch_can_be_taught() {
    let home = tempdir().unwrap();
    let Some(video) = two_signers(home.path()) else { return };
    let mut app = App::open(home.path(), &args(&video));
    settle(&mut app);
    app.wait_for("Book.");
    app.click("Add a signer");
    let stage = app.0.get_by_label("The recording's picture").rect();
    let at = stage.lerp_inside([0.78, 0.5]);
    app.0.hover_at(at);
    app.0.drag_at(at);
    app.0.drop_at(at);
    app.wait_for("Signer 2");
    settle(&mut app);
    let eaf = export(&mut app, "ELAN", &home.path().join("both.eaf"));
    let tiers = polysign::exchange::parse(&eaf, "").unwrap();
    let first = |name: &str| tiers.iter().find(|tier| tier.name == name).unwrap().cues[0].text.clone();
    assert_eq!([first("Signs (Signer 1)"), first("Signs (Signer 2)")], ["book", "drink"]);

    app.click("Teach from this recording");
    app.click("Mark start");
    app.press(NONE, Key::End);
    app.click("Mark end");
    app.enter("The word to teach", "chai");
    app.wait_for("Learned “chai”");
    assert_eq!(polysign("teach").arg("--list").env("POLYSIGN_HOME", home.path()).succeeds(), "chai\t1\n");
}

#[test]
fn a_change_of_language_is_finished_after_the_window_has_closed_on_it() {
    let home = tempdir().unwrap();
    let mut app = review(home.path(), DEMO);
    app.click("Language");
    app.click("Deutsch");
    drop(app);
    let mut app = review(home.path(), DEMO);
    assert_says(&export(&mut app, "Plain text", &home.path().join("all.txt")), "Buch");
}

#[test]
fn corrections_that_come_before_their_sentence_is_ready_are_all_kept() {
    let home = tempdir().unwrap();
    let mut app = review(home.path(), DEMO);
    app.click("Language");
    app.click("Deutsch");
    app.press(NONE, Key::Escape);
    for key in [Key::ArrowRight, Key::Num1, Key::ArrowRight, Key::Num2] {
        app.press(Modifiers::ALT, key);
    }
    let json = export(&mut app, "JSON", &home.path().join("all.json"));
    assert_eq!(words(&serde_json::from_str(&json).unwrap())[..3], ["open", "read", "book"]);
}
