//! Editing signs.

use std::path::Path;

use eframe::egui::{Key, Modifiers, pos2};
use egui_kittest::kittest::Queryable;
use polysign_pipeline::signs::{Alternative, Mark};
use serde_json::Value;
use tempfile::{Builder, tempdir};

use super::{NONE, export, open, settle, type_text, unread};
use crate::{
    support::{DEMO, signs, words},
    window::{driver::App, script::Script},
};

fn json(app: &mut App, home: &Path) -> Value {
    let folder = Builder::new().tempdir_in(home).unwrap();
    serde_json::from_str(&export(app, "JSON", &folder.path().join("all.json"))).unwrap()
}

fn times(json: &Value) -> Vec<[u64; 2]> {
    signs(json)
        .iter()
        .map(|sign| ["start", "end"].map(|edge| (1000.0 * sign[edge].as_f64().unwrap()).round() as u64))
        .collect()
}

#[test]
fn signs_are_retimed_merged_split_added_named_and_deleted() {
    let home = tempdir().unwrap();
    let mut app = open(Script::default().phrase(0.0, &["who", "want", "book"]), home.path(), DEMO);
    app.press(Modifiers::ALT, Key::ArrowRight);
    app.press(Modifiers::COMMAND, Key::ArrowLeft);
    app.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::ArrowRight);
    app.press(NONE, Key::M);
    assert_eq!(times(&json(&mut app, home.path())), [[400, 2500], [3000, 3750]]);
    app.press(NONE, Key::S);
    app.press(NONE, Key::G);
    type_text(&mut app, "comput");
    app.press(NONE, Key::ArrowDown);
    app.press(NONE, Key::Enter);
    app.press(Modifiers::SHIFT, Key::ArrowRight);
    app.press(Modifiers::SHIFT, Key::N);
    app.enter("Name this sign", "IX-loc");
    let all = json(&mut app, home.path());
    assert_eq!(words(&all), ["who", "computer", "book", "IX-loc"]);
    assert_eq!(times(&all), [[400, 1350], [1350, 2500], [3000, 3750], [6350, 6750]]);
    app.press(NONE, Key::Delete);

    // BOOK's start is dragged back over the end of the sign before it.
    app.press(NONE, Key::Minus);
    let row = app.0.get_by_label("Track: Signs").rect();
    let at = |seconds: f64| {
        pos2(row.left() + row.width() * (seconds / all["duration"].as_f64().unwrap()) as f32, row.center().y)
    };
    app.0.hover_at(at(3.0));
    app.0.drag_at(at(3.0));
    for seconds in [2.8, 2.5, 2.2] {
        app.0.hover_at(at(seconds));
        app.0.run_steps(2);
    }
    app.0.drop_at(at(2.2));
    app.0.run_steps(2);
    let dragged = times(&json(&mut app, home.path()));
    assert!(dragged.len() == 3 && dragged[1][1] == dragged[2][0] && dragged[2][0].abs_diff(2200) < 20, "{dragged:?}");
    app.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(times(&json(&mut app, home.path()))[1..], [[1350, 2500], [3000, 3750]]);
}

#[test]
fn a_guess_enters_nothing_until_one_key_accepts_it_and_another_negates_a_sign() {
    let (home, mut script) = (tempdir().unwrap(), Script::default().phrase(0.0, &["want", "rice"]));
    script.signs[0].marks = vec![Mark::RaisedBrows];
    (script.signs[1].guess, script.signs[1].confidence) = (script.signs[1].word.take(), 0.4);
    let mut app = open(script, home.path(), DEMO);
    app.press(NONE, Key::U);
    assert!(app.shows("rice?") && app.shows("WANT (brows up)"));
    assert!(!export(&mut app, "SRT", &home.path().join("guess.srt")).contains("rice"));
    let eaf = export(&mut app, "ELAN", &home.path().join("guess.eaf"));
    assert_eq!((eaf.matches("rice").count(), eaf.matches("guess: rice?").count()), (1, 1));
    app.press(NONE, Key::A);
    app.wait_for("Want rice.");
    app.press(Modifiers::ALT, Key::ArrowLeft);
    app.press(NONE, Key::X);
    app.wait_for("Want not rice.");
    app.press(NONE, Key::X);
    app.press(Modifiers::ALT, Key::Num1);
    app.press(Modifiers::ALT, Key::Num0);
    settle(&mut app);
    assert!(app.shows("… rice.") && !app.shows("100%"));
}

#[test]
fn naming_a_sign_offers_those_that_look_like_it_one_by_one() {
    let (home, mut script) = (tempdir().unwrap(), unread());
    for (place, sign) in script.signs.iter_mut().enumerate() {
        let chances = match place {
            0 | 7 => [("tea".to_owned(), 0.2), ("vote".to_owned(), 0.1)],
            4 => [("tea".to_owned(), 0.2), ("cup".to_owned(), 0.1)],
            _ => ["a", "b"].map(|word| (format!("{word}{place}"), 0.1)),
        };
        sign.alternatives = chances.map(|(word, confidence)| Alternative { word, confidence }).into();
        sign.observed.hand_shapes = [None, Some("f".into())];
        sign.observed.pose = vec![[0, 100, -200]; 50];
    }
    let mut app = open(script, home.path(), DEMO);
    app.press(Modifiers::ALT, Key::ArrowRight);
    app.enter("Name this sign", "chai");
    assert!(app.shows("2 others look like CHAI"));
    for key in [Key::K, Key::Y, Key::K] {
        app.press(NONE, key);
    }
    assert!(!app.shows("CHAI too"));
    assert_eq!(words(&json(&mut app, home.path())), ["chai", "…", "…", "…", "…", "…", "…", "chai", "…"]);
}
