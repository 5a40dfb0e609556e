use std::fs;

use crossbeam_channel::bounded;
use eframe::egui::{Key, Modifiers, OutputCommand, ViewportCommand, ViewportId, WindowLevel};
use polysign::live::Feed;
use polysign_pipeline::source::{SourceError, camera::FrameFormat};
use tempfile::tempdir;

use super::{
    driver::App,
    script::{Live, Script},
};
use crate::support::{DEMO_SENTENCE, book, demo_between};

#[test]
fn signs_show_as_they_are_made_and_become_a_sentence_at_the_pause() {
    let home = tempdir().unwrap();
    let mut live = Live::open(home.path(), &[], Some(Script::demo()));
    live.play(demo_between(0.0, 3.4));
    live.app.wait_for("Who want");
    assert!(!live.app.shows(DEMO_SENTENCE));
    for channel in ["Hand shape", "Mouthing", "Pose"] {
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
    assert!(app.shows("Mirrored picture: a signer") && app.shows("Hand shape attention: highest at"));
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
    assert!(
        saved.starts_with("Signed: Open.\n")
            && saved.contains("Typed: Wo ist das Buch?\n")
            && saved.ends_with("Typed: Thank you.\n")
    );

    app.press_for_one_frame(Modifiers::ALT, Key::C);
    assert!(app.0.output().platform_output.commands.contains(&OutputCommand::CopyText(saved)));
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
    live.app
        .wait_until("the strip", |app| app.0.output().viewport_output[&ViewportId::ROOT].commands.contains(&on_top));
    live.play(demo_between(0.0, 6.2));
    live.app.wait_for("किताब");
    assert!(live.app.shows("Buch") && !live.app.shows("Type a reply"));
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
    assert!(app.shows("Typed") && !app.shows("Trying again"));
}

#[test]
fn clearing_forgets_even_the_sentence_that_is_still_being_signed() {
    let home = tempdir().unwrap();
    let mut live = Live::open(home.path(), &["--to", "signs"], Some(Script::demo()));
    live.play(demo_between(0.0, 7.5));
    live.app.wait_for("Change MAN");
    live.app.click("Clear");
    live.play(demo_between(7.5, 12.0));
    live.app.wait_for("Need help.");
    assert!(!live.app.shows("MAN") && !live.app.shows("Who"));
}
