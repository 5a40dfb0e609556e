//! Subtitling signing that was not read.

use eframe::egui::{Key, Modifiers, vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use polysign_pipeline::language::Refusal;
use tempfile::tempdir;

use super::{NONE, export, open, review, save_as, settle, type_text, unread};
use crate::support::{DEMO, assert_says};

#[test]
fn enter_edits_the_caption_at_the_playhead_and_goes_on_to_the_next() {
    let home = tempdir().unwrap();
    let mut app = open(unread(), home.path(), DEMO);
    app.press(NONE, Key::ArrowDown);
    app.press(NONE, Key::N);
    assert!(app.shows("There is a caption here already"));
    app.press(Modifiers::SHIFT, Key::ArrowRight);
    app.press(NONE, Key::Space);
    app.wait_for("0:07.");
    app.press(NONE, Key::Enter);
    type_text(&mut app, "Second,");
    app.press(Modifiers::SHIFT, Key::Enter);
    type_text(&mut app, "in two lines");
    assert_eq!(app.0.query_all_by_label_contains(" unsure").count(), 3, "the other two captions, and the button");
    assert!(app.shows("Second,\nin two lines"), "the preview breaks where the export does");
    app.press(NONE, Key::Enter);
    assert!(app.shows("Pause"), "the next caption plays");
    type_text(&mut app, &"Far too much to read. ".repeat(4));
    assert!(!app.shows("Pause") && app.shows("shown in 2 parts") && app.shows("Too fast to read"));
    app.press(NONE, Key::Escape);

    app.press(Modifiers::COMMAND, Key::E);
    assert!(app.shows("1 caption is unread"));
    app.click("Leave out the unread");
    let srt = save_as(&mut app, &home.path().join("typed.srt"));
    assert!(
        srt.starts_with("1\n00:00:06,500 --> 00:00:09,750\nSecond,\nin two lines\n\n2\n00:00:12,500")
            && !srt.contains('…'),
        "{srt}"
    );
    app.press(Modifiers::COMMAND, Key::E);
    app.click("Export everything");
    assert_says(&save_as(&mut app, &home.path().join("all.srt")), "03,750\n…\n");
}

#[test]
fn one_key_ends_a_caption_at_the_playhead_with_all_its_text() {
    let home = tempdir().unwrap();
    let mut app = open(unread(), home.path(), DEMO);
    app.press(NONE, Key::Enter);
    type_text(&mut app, "All of this");
    app.press(Modifiers::COMMAND, Key::Space);
    app.press(Modifiers::COMMAND, Key::Space);
    app.press(Modifiers::COMMAND, Key::M);
    app.press(NONE, Key::Escape);
    app.press(NONE, Key::Home);
    app.press(Modifiers::SHIFT, Key::ArrowRight);
    app.press(NONE, Key::Enter);
    app.press(Modifiers::COMMAND, Key::Enter);
    app.press(NONE, Key::Enter);
    type_text(&mut app, "The rest");
    app.press(NONE, Key::Escape);
    let vtt = export(&mut app, "WebVTT", &home.path().join("cut.vtt"));
    assert!(vtt.contains("00:00:00.500 --> 00:00:05.") && vtt.contains("\nAll of this\n\n00:00:05."), "{vtt}");
    assert_says(&vtt, "--> 00:00:09.750\nThe rest\n");
}

#[test]
fn a_typed_caption_keeps_its_second_language() {
    let home = tempdir().unwrap();
    std::fs::write(home.path().join("settings.json"), r#"{"format": 1, "languages": ["en", "de"]}"#).unwrap();
    let mut app = unread().open(home.path(), &["--mode", "review", "--source", DEMO], None);
    settle(&mut app);
    app.press(NONE, Key::Enter);
    type_text(&mut app, "I want a book.");
    app.wait_for("Buch");
}

#[test]
fn a_declined_translation_is_marked_beside_its_original_and_an_export_asks_first() {
    let home = tempdir().unwrap();
    drop(review(home.path(), DEMO));
    let saved = super::saved_review(home.path());
    let mut json: serde_json::Value = serde_json::from_slice(&std::fs::read(&saved).unwrap()).unwrap();
    json["languages"] = vec!["de"].into();
    for line in json["tracks"][0]["lines"].as_array_mut().unwrap() {
        line["translated_for"] = vec!["de"].into();
    }
    json["tracks"][0]["lines"][0]["caption"]["declined"] =
        serde_json::json!({"de": {"reason": Refusal::Ambiguous, "shown_in": "signs"}});
    std::fs::write(&saved, json.to_string()).unwrap();
    let mut app = review(home.path(), DEMO);
    app.press(NONE, Key::ArrowDown);
    assert!(app.shows("Who want book. not translated") && app.shows("Not translated: "));
    app.press(Modifiers::COMMAND, Key::E);
    assert!(app.shows("1 caption is not translated"));
}

#[test]
fn every_control_is_in_sight_in_the_smallest_window() {
    let (home, size) = (tempdir().unwrap(), vec2(800.0, 600.0));
    let mut app = review(home.path(), DEMO);
    app.0.set_size(size);
    app.press(Modifiers::ALT, Key::ArrowRight);
    let names = [
        "Export",
        "Redo",
        "Saved",
        "Play",
        "Delete the sign",
        "Zoom out",
        "Track: Signs",
        "Caption text",
        "Name this sign",
    ];
    let rects = names.map(|name| app.0.get_by_label(name).rect());
    for (place, rect) in rects.iter().enumerate() {
        assert!(rect.min.x >= 0.0 && rect.max.x <= size.x && rect.max.y <= size.y, "{} is at {rect:?}", names[place]);
        assert!(rects[..place].iter().all(|other| !other.shrink(0.5).intersects(*rect)), "{} is covered", names[place]);
    }
    let picture = app.0.get_by_label("The recording's picture");
    assert!(picture.rect().size().min_elem() > 250.0 && !picture.accesskit_node().is_hidden());
}
