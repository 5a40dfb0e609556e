//! The window's files from earlier releases.

use std::{fs, path::Path};

use eframe::egui::{Key, Modifiers};
use serde_json::Value;
use tempfile::tempdir;

use super::{
    review::{export, review},
    script::Script,
};
use crate::{released::frozen, support::DEMO};

fn json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Fields may have been added, and the format's number may have risen.
#[track_caller]
fn assert_holds(now: &Value, then: &Value, ignored: &[&str]) {
    match (now, then) {
        (_, Value::Object(fields)) => {
            for (name, value) in fields.iter().filter(|(name, _)| !ignored.contains(&name.as_str())) {
                assert_holds(&now[name], value, ignored);
            }
        }
        (Value::Array(own), Value::Array(items)) if own.len() == items.len() => {
            own.iter().zip(items).for_each(|(own, item)| assert_holds(own, item, ignored));
        }
        _ => assert_eq!(now, then),
    }
}

#[test]
fn a_review_is_shown_exported_and_saved_again_with_all_that_it_held() {
    let home = tempdir().unwrap();
    let saved = home.path().join("review.polysign");
    fs::copy(frozen("review.polysign"), &saved).unwrap();
    fs::copy(DEMO, home.path().join("demo.pose")).unwrap();
    let mut app = review(home.path(), &saved);
    assert!(app.shows("A typed line: Zoë, किताब") && app.shows("Signer 2") && !app.shows("no longer at"));
    export(&mut app, "JSON", &home.path().join("now.json"));
    assert_holds(&json(&home.path().join("now.json")), &json(&frozen("review.json")), &["input", "device"]);
    drop(app);
    assert!(home.path().join("review.polysign.previous").exists(), "it was not saved again");
    assert_holds(&json(&saved), &json(&frozen("review.polysign")), &["format", "recording"]);
}

#[test]
fn a_sentence_that_the_face_negated_or_made_a_question_stays_so_when_it_is_written_again() {
    let (home, mut old) = (tempdir().unwrap(), json(&frozen("review.polysign")));
    let (saved, mut line) = (home.path().join("review.polysign"), old["tracks"][0]["lines"][0].clone());
    for (place, (word, mark)) in
        [("man", "headshake"), ("want", "headshake"), ("book", "raised_brows")].into_iter().enumerate()
    {
        let sign = &mut line["caption"]["signs"][place];
        (sign["sign"], sign["marks"]) = (word.into(), vec![mark].into());
    }
    (line["is_typed"], old["languages"]) = (false.into(), vec!["signs"].into());
    old["tracks"][0]["lines"][0] = line;
    fs::write(&saved, old.to_string()).unwrap();
    let mut app = review(home.path(), &saved);
    app.press(Modifiers::ALT, Key::ArrowRight);
    app.enter("Name this sign", "woman");
    app.wait_for("Woman want not book?");
}

#[test]
fn settings_are_used_and_saved_again_with_all_that_they_held() {
    let home = tempdir().unwrap();
    let saved = home.path().join("settings.json");
    fs::copy(frozen("settings.json"), &saved).unwrap();
    let mut app = Script::default().open(home.path(), &["--demo"], None);
    assert!(app.shows("Again, please.") && !app.shows("Error") && !app.shows("Understood"));
    app.press(Modifiers::COMMAND, Key::Plus);
    drop(app);
    assert_eq!(json(&saved)["caption_size"], 48.0);
    assert_holds(&json(&saved), &json(&frozen("settings.json")), &["format", "caption_size"]);
}
