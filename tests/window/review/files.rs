//! What comes into a review, and what is kept of it.

use std::{fs, path::Path, process::Command};

use eframe::egui::{Key, Modifiers};
use polysign::exchange::{self, Import};
use tempfile::tempdir;

use super::{NONE, args, export, open, review, settle, type_caption};
use crate::{
    support::{DEMO, Run, assert_says, corpus, demo_between, retimed, write_pose},
    window::script::Script,
};

#[test]
fn subtitles_are_imported_to_edit_even_while_the_signs_are_still_being_read() {
    let home = tempdir().unwrap();
    let (file, srt) = (
        home.path().join("a.srt"),
        "1\n00:00:00,400 --> 00:00:04,000\nWhose book\nis it?\n\n2\n00:00:12,000 --> 00:00:15,100\nDinner.\n\n",
    );
    fs::write(&file, srt).unwrap();
    let mut app = Script::demo().stalling_at(5.5).open(home.path(), &args(Path::new(DEMO)), None);
    app.wait_for("Who want book.");
    app.0.state_mut().receive(&file);
    app.click("Edit it");
    settle(&mut app);
    assert!(app.shows("Man need help. not in the file") && !app.shows("Finish cook now."));
    assert_eq!(export(&mut app, "SRT", &home.path().join("same.srt")), srt);
    app.enter("Search the captions", "cook");
    type_caption(&mut app, "Supper.");
    assert_eq!(export(&mut app, "SRT", &home.path().join("edited.srt")), srt.replace("Dinner", "Supper"));
    app.press(Modifiers::COMMAND, Key::Z);
    app.press(Modifiers::COMMAND, Key::Z);
    app.wait_for("Finish cook now.");
}

#[test]
fn an_eaf_goes_out_as_it_came_in_and_then_with_the_signs_that_were_edited() {
    let (Some(data), home) = (corpus(), tempdir().unwrap()) else { return };
    let text = Command::new("gzip").arg("-dc").arg(data.join("formats/sample_3.0.eaf.gz")).succeeds();
    fs::write(home.path().join("a.eaf"), &text).unwrap();
    let mut app = review(home.path(), DEMO);
    app.0.state_mut().receive(&home.path().join("a.eaf"));
    app.click("Edit it");
    drop(app);
    let mut app = review(home.path(), DEMO);
    assert!(export(&mut app, "ELAN", &home.path().join("same.eaf")).trim() == text.trim());
    app.press(Modifiers::ALT, Key::ArrowRight);
    app.enter("Name this sign", "WHO-q");
    let tiers = |text: &str| Import::parse(text, "", Path::new("")).unwrap().tiers;
    let after = tiers(&export(&mut app, "ELAN", &home.path().join("more.eaf")));
    assert!(tiers(&text).iter().filter(|tier| tier.name != "text").all(|tier| after.contains(tier)));
    assert_eq!(after.iter().find(|tier| tier.name == "Signs").unwrap().cues[0].text, "WHO-q");
}

#[test]
fn a_tier_of_glosses_is_edited_as_signs_and_written_back() {
    let [first, second] = [(); 2].map(|()| tempdir().unwrap());
    let file = first.path().join("glossed.eaf");
    let before = exchange::parse(&export(&mut review(first.path(), DEMO), "ELAN", &file), "").unwrap();
    let mut app = open(Script::default(), second.path(), DEMO);
    app.0.state_mut().receive(&file);
    app.click("Edit it");
    app.press(Modifiers::ALT, Key::ArrowRight);
    app.enter("Name this sign", "whom");
    let mut wanted = before.clone();
    wanted[1].cues[0].text = "whom".into();
    assert_eq!(exchange::parse(&export(&mut app, "ELAN", &second.path().join("out.eaf")), "").unwrap(), wanted);
}

#[test]
fn recordings_that_differ_only_in_the_middle_have_a_review_each() {
    let home = tempdir().unwrap();
    let one = write_pose(home.path().join("one.pose"), retimed((0..3).flat_map(|_| demo_between(0.0, 18.0)), 24));
    let (mut bytes, other) = (fs::read(&one).unwrap(), home.path().join("other.pose"));
    let middle = bytes.len() / 2;
    assert!(middle > 1 << 20);
    bytes[middle] ^= 1;
    fs::write(&other, bytes).unwrap();
    let edit = |recording: &Path, text| {
        let mut app = review(home.path(), recording);
        assert!(!app.shows("Of the"));
        app.press(NONE, Key::ArrowDown);
        type_caption(&mut app, text);
        settle(&mut app);
    };
    edit(&one, "Of the one");
    // As 0.2.0 left it, with no hash of the whole.
    let saved = super::saved_review(home.path());
    let hashed = fs::read_to_string(&saved).unwrap();
    assert_says(&hashed, "\"sha256\":\"");
    fs::write(
        &saved,
        hashed.replace("\"sha256\"", "\"x\"").replace("\"modified\"", "\"y\"").replace("\"format\":2", "\"format\":1"),
    )
    .unwrap();
    edit(&other, "Of the other");
    let moved = home.path().join("moved.pose");
    fs::rename(&one, &moved).unwrap();
    assert!(review(home.path(), &other).shows("Of the other") && review(home.path(), &moved).shows("Of the one"));
    fs::rename(&other, &moved).unwrap();
    assert!(review(home.path(), &moved).shows("Of the other"));
}

#[test]
fn a_review_is_deleted_with_its_backup_and_its_recording_stays() {
    let home = tempdir().unwrap();
    let mut app = review(home.path(), DEMO);
    app.press(NONE, Key::ArrowDown);
    type_caption(&mut app, "A secret");
    for answer in ["Keep it", "Delete it"] {
        assert!(app.shows("A secret"));
        app.click("More");
        app.click("Delete this review");
        app.click(answer);
    }
    app.wait_for("The review was deleted");
    assert!(!app.shows("demo.pose"));
    drop(app);
    for entry in fs::read_dir(home.path().join("reviews")).unwrap() {
        assert_eq!(entry.unwrap().metadata().unwrap().len(), 0);
    }
    assert!(!review(home.path(), DEMO).shows("A secret"));
}
