mod measure;
mod signs;
mod sound;

use std::{fs, path::Path};

use crossbeam_channel::bounded;
use eframe::egui::{
    Event, Key, Modifiers, OutputCommand, ViewportCommand, ViewportEvent, ViewportId, WindowLevel, accesskit::Role,
    vec2,
};
use egui_kittest::kittest::{NodeT, Queryable};
use polysign::live::Feed;
use polysign_pipeline::{
    channels::Channel,
    source::{SourceError, camera::FrameFormat},
};
use serde_json::{Value, json};
use tempfile::tempdir;

use super::{
    driver::App,
    script::{Live, Script},
};
use crate::support::{DEMO_SENTENCE, Run, assert_says, book, demo_between, polysign};

const DOSAGE: &str = "Take one tablet twice a day, after meals, for ten days, and finish all of them even if you feel \
                      better. Do not drive or drink alcohol. If you get a rash, call 911.";

fn write_settings(home: &Path, mut settings: Value) {
    (settings["format"], settings["knows_limits"]) = (1.into(), true.into());
    fs::write(home.join("settings.json"), settings.to_string()).unwrap();
}

/// The transcript, by way of the clipboard.
fn copied(app: &mut App) -> String {
    app.press_for_one_frame(Modifiers::ALT, Key::C);
    match &app.0.output().platform_output.commands[..] {
        [OutputCommand::CopyText(text)] => text.clone(),
        other => panic!("{other:?}"),
    }
}

fn has_sent(app: &App, command: &ViewportCommand) -> bool {
    app.0.output().viewport_output[&ViewportId::ROOT].commands.contains(command)
}

/// Presses the title bar's button. Returns whether the window would close.
fn closes(app: &mut App) -> bool {
    app.0.input_mut().viewports.entry(ViewportId::ROOT).or_default().events.push(ViewportEvent::Close);
    app.0.step();
    !has_sent(app, &ViewportCommand::CancelClose)
}

#[test]
fn signs_show_as_they_are_made_and_become_a_sentence_at_the_pause() {
    let home = tempdir().unwrap();
    let mut live = Live::open(home.path(), &[], Some(Script::demo()));
    live.play(demo_between(0.0, 3.4));
    live.app.wait_for("Who want");
    assert!(!live.app.shows(DEMO_SENTENCE));
    for channel in Channel::ALL.map(Channel::title) {
        assert!(live.app.shows(&format!("{channel} attention: highest at")) && live.app.shows(&format!("{channel}: ")));
    }
    live.play(demo_between(3.4, 6.2));
    live.app.wait_for(DEMO_SENTENCE);
    assert!(live.app.shows("WANT") && live.app.shows("Running on "));
}

#[test]
fn a_real_clip_is_captioned() {
    let (Some(book), home) = (book(), tempdir().unwrap()) else { return };
    let mut app = App::open(home.path(), &["--source", book.to_str().unwrap()]);
    app.wait_for("Ended");
    app.wait_for("Book.");
    assert!(app.shows("Mirrored picture: a signer") && app.shows(" attention: highest at"));
}

#[test]
fn a_caption_is_answered_corrected_and_saved_only_on_request() {
    let home = tempdir().unwrap();
    let mut live = Live::open(home.path(), &[], Some(Script::default().phrase(2.5, &["book"])));
    live.play(demo_between(0.0, 6.2));
    let app = &mut live.app;
    app.wait_for("Book.");
    app.enter("Type a reply", "Wo ist das Buch?");
    app.wait_for(" the book?");
    app.press(Modifiers::NONE, Key::F6);
    app.press(Modifiers::ALT, Key::Num1);
    app.wait_for("Open.");
    app.click("No thanks");
    assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);

    let file = home.path().join("talk.txt");
    fs::write(&file, "mine").unwrap();
    app.click("Save…");
    app.enter("Path of the file", file.to_str().unwrap());
    assert!(app.shows("That file exists") && fs::read(&file).unwrap() == b"mine");
    app.click("Replace");
    app.wait_for("Saved ");
    let saved = fs::read_to_string(file).unwrap();
    let lines =
        ["Signer (signed, English): Open.\n", "Speaker (typed, Deutsch): Wo ist das Buch?\n", "): Thank you.\n"];
    assert!(lines.map(|line| saved.find(line).unwrap()).is_sorted(), "{saved}");
    assert_eq!(copied(app), saved);
    app.press(Modifiers::ALT, Key::Num0);
    assert!(!app.shows("Open."));
}

#[test]
fn a_sign_that_is_removed_in_mid_sentence_stays_out_and_nothing_is_read_while_paused() {
    let home = tempdir().unwrap();
    let mut live = Live::open(home.path(), &["--to", "signs"], Some(Script::demo()));
    live.play(demo_between(0.0, 2.2));
    live.app.wait_for("Change WHO");
    live.app.click("Remove");
    live.play(demo_between(2.2, 6.2));
    live.app.wait_for("Want book.");
    live.app.click("Pause");
    live.play(demo_between(6.2, 12.0));
    live.app.click("Resume");
    live.play(demo_between(12.0, 18.0));
    live.app.wait_for("Finish cook now.");
    assert!(!live.app.shows("NEED") && !live.app.shows("Who"));
}

#[test]
fn captions_come_in_two_languages_and_the_strip_floats() {
    let home = tempdir().unwrap();
    let mut live = Live::open(home.path(), &[], Some(Script::demo()));
    for choice in ["हिन्दी", "Also Deutsch"] {
        live.app.click("Language");
        live.app.click(choice);
    }
    live.app.press_for_one_frame(Modifiers::COMMAND, Key::M);
    let on_top = ViewportCommand::WindowLevel(WindowLevel::AlwaysOnTop);
    live.app.wait_until("the strip", |app| has_sent(app, &on_top) && has_sent(app, &ViewportCommand::Maximized(false)));
    live.play(demo_between(0.0, 6.2));
    live.app.wait_for("किताब");
    live.app.enter("Type a reply", "I have one.");
    live.app.click("One moment.");
    live.app.wait_for("Moment.");
    assert!(live.app.shows("Buch") && live.app.shows("Mirrored picture") && !live.app.shows("Settings"));
}

#[test]
fn a_camera_that_fails_says_why_keeps_the_transcript_and_reconnects() {
    let (home, (plug, plugged)) = (tempdir().unwrap(), bounded(1));
    let open = move || match plugged.try_recv() {
        Ok(()) => Ok(Box::new(polysign_pipeline::source::Paced::new(Box::new(crate::camera::camera(
            FrameFormat::YUYV,
            16,
            vec![vec![20; 512]; 60],
        )))) as _),
        Err(_) => Err(SourceError::Camera { index: 3, cause: "it is busy".into() }),
    };
    let mut app =
        Script::default().phrase(4.0, &["who"]).open(home.path(), &[], Some(Feed::reconnecting("Camera", open)));
    app.wait_for("cannot use camera 3: it is busy");
    app.press(Modifiers::NONE, Key::F5);
    plug.send(()).unwrap();
    app.wait_for("Too dark");
    app.wait_for("Trying again");
    app.click("Camera");
    app.click("The demo");
    app.wait_for("WHO");
    assert!(app.shows("typed at") && !app.shows("Trying again"));
}

#[test]
fn clearing_forgets_even_the_sentence_that_is_still_being_signed() {
    let home = tempdir().unwrap();
    let mut live = Live::open(home.path(), &["--to", "signs"], Some(Script::demo()));
    live.play(demo_between(0.0, 7.5));
    live.app.wait_for("Change MAN");
    live.app.click("Clear");
    assert!(live.app.shows("WHO"));
    live.app.click("Clear without saving");
    live.play(demo_between(7.5, 12.0));
    live.app.wait_for("Need help.");
    assert!(!live.app.shows("MAN") && !live.app.shows("Who"));
}

#[test]
fn either_person_types_and_a_key_with_alt_types_nothing() {
    let home = tempdir().unwrap();
    let mut app = Script::default().open(home.path(), &["--demo"], None);
    for (key, text) in [(Key::C, "c"), (Key::X, "x"), (Key::T, "t")] {
        let key = Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers: Modifiers::ALT };
        app.0.input_mut().events.extend([key, Event::Text(text.into())]);
        app.0.run_steps(2);
    }
    app.0.event(Event::Text("Hello.".into()));
    app.press(Modifiers::NONE, Key::Enter);
    app.click("Typing as: Signer");
    app.enter("Type a reply", "Good morning.");
    let text = copied(&mut app);
    let said = r"Signer \(typed.*\): Hello\.\n(?s:.*)Speaker \(typed.*\): Good morning\.\n";
    assert!(regex_lite::Regex::new(said).unwrap().is_match(&text), "{text}");
}

#[test]
fn in_the_smallest_window_everything_fits_and_a_long_line_is_whole_or_says_that_there_is_more() {
    let home = tempdir().unwrap();
    write_settings(home.path(), json!({}));
    let mut live = Live::open(home.path(), &[], Some(Script::demo()));
    live.app.0.set_size(vec2(800.0, 600.0));
    live.play(demo_between(0.0, 6.2));
    let app = &mut live.app;
    app.enter("Type a reply", DOSAGE);
    app.0.run_steps(3);
    let [top, text, bottom] = ["Copy", DOSAGE, "Change BOOK"].map(|label| app.0.get_by_label(label).rect());
    assert!(top.bottom() <= text.top() && text.bottom() <= bottom.top(), "{text:?}");
    for control in app.0.query_all_by(|node| [Role::Button, Role::ComboBox, Role::TextInput].contains(&node.role())) {
        let rect = control.rect();
        assert!(
            rect.left() >= 0.0 && rect.right() <= 800.0 && rect.bottom() <= 600.0,
            "{:?}",
            control.accesskit_node().data()
        );
    }

    app.press(Modifiers::COMMAND, Key::M);
    app.0.set_size(vec2(980.0, 288.0));
    app.0.run_steps(3);
    assert!(app.shows(DOSAGE) && !app.shows("There is more below"));
    app.enter("Type a reply", &[DOSAGE; 5].join(" "));
    app.wait_for("There is more below");
}

#[test]
fn a_declined_line_is_labelled_and_saved_in_the_language_that_it_is_in() {
    let home = tempdir().unwrap();
    let mut app = Script::default().open(home.path(), &["--demo", "--to", "de"], None);
    let line = "The phlebotomist recalibrated the sphygmomanometer perfunctorily.";
    app.enter("Type a reply", line);
    app.wait_for("Not translated: ");
    assert_says(&copied(&mut app), &format!("(typed, English): {line}\n    Not translated: "));
}

#[test]
fn closing_asks_first_unless_all_is_saved_even_from_another_mode() {
    let home = tempdir().unwrap();
    let mut app = Script::default().open(home.path(), &["--demo", "--to", "de"], None);
    assert!(closes(&mut app));
    app.press(Modifiers::NONE, Key::F6);
    app.wait_for("Danke");
    app.click("Review");
    assert!(!closes(&mut app));
    app.press(Modifiers::NONE, Key::Escape);
    app.click("Conversation");
    app.click("Save…");
    app.enter("Path of the file", home.path().join("first.txt").to_str().unwrap());
    app.wait_for("Saved ");
    assert!(closes(&mut app));

    app.press(Modifiers::NONE, Key::F1);
    assert!(!closes(&mut app));
    app.click("Save and close");
    let file = home.path().join("second.txt");
    app.0.get_by_label("Path of the file").focus();
    app.press(Modifiers::COMMAND, Key::A);
    app.0.get_by_label("Path of the file").type_text(file.to_str().unwrap());
    app.0.step();
    app.press_for_one_frame(Modifiers::NONE, Key::Enter);
    app.wait_until("the window's closing", |app| has_sent(app, &ViewportCommand::Close));
    assert_says(&fs::read_to_string(file).unwrap(), "Yes.");
}

#[test]
fn the_caption_file_follows_the_conversation_and_is_emptied_at_its_end() {
    let home = tempdir().unwrap();
    let (mut app, file) = (Script::default().open(home.path(), &["--demo"], None), home.path().join("obs.txt"));
    app.click("More");
    app.click("Keep the caption in a file");
    app.enter("Path of the file", file.to_str().unwrap());
    app.wait_for("Saved ");
    app.enter("Type a reply", DOSAGE);
    app.wait_until("the caption", |_| fs::read_to_string(&file).unwrap().replace('\n', " ") == DOSAGE);
    assert!(fs::read_to_string(&file).unwrap().lines().count() > 3);
    drop(app);
    assert_eq!(fs::read_to_string(&file).unwrap(), "");
}

#[test]
fn a_screen_that_may_not_be_captured_or_a_miswritten_region_is_refused_with_the_reason() {
    assert_says(&polysign("--source").arg("screen").env("WAYLAND_DISPLAY", "none").fails().1, "Wayland does not let");
    let refusal = polysign("--source").arg("screen:640").output().unwrap();
    assert_says(&String::from_utf8_lossy(&refusal.stderr), "such as screen:640x480+100+50");
}
