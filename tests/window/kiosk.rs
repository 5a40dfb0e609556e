use std::fs;

use eframe::egui::{Key, Modifiers, ViewportCommand, ViewportEvent, ViewportId};
use polysign_pipeline::landmarks::Landmarks;
use tempfile::tempdir;

use super::{conversation::Show, driver::App};
use crate::support::{DEMO_SENTENCE, book, demo_between};

fn has_sent(app: &App, command: &ViewportCommand) -> bool {
    app.0.output().viewport_output[&ViewportId::ROOT].commands.contains(command)
}

#[test]
fn a_visitor_is_invited_praised_and_forgotten() {
    let home = tempdir().unwrap();
    let mut show = Show::open(home.path(), &["--mode", "kiosk"]);
    let nobody = || vec![Landmarks { size: [640, 480].into(), ..Landmarks::default() }; 24 * 4];
    show.play(nobody());
    assert!(show.app.shows("Can you sign this?") && show.app.shows("The camera is on. Nothing is recorded."));
    show.rest(1);
    show.app.wait_for("Try to sign BOOK");
    show.play(demo_between(0.0, 6.2));
    show.app.wait_for(DEMO_SENTENCE);
    assert!(show.app.shows("You got it: BOOK!") && show.app.shows("Pose attention: highest"));

    show.play(nobody());
    show.app.wait_for("Can you sign this?");
    show.rest(1);
    show.app.wait_for("Try to sign BOOK");
    assert!(
        !show.app.shows(DEMO_SENTENCE) && !show.app.shows("right so far") && show.app.shows("Pose attention: none")
    );
    assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);
}

#[test]
fn the_operator_chooses_the_signs_and_only_their_keys_leave() {
    let (Some(book), home) = (book(), tempdir().unwrap()) else { return };
    let words = home.path().join("words.txt");
    fs::write(&words, "book\ncandy\n").unwrap();
    let mut app = App::open(
        home.path(),
        &["--mode", "kiosk", "--source", book.to_str().unwrap(), "--vocabulary", words.to_str().unwrap()],
    );
    app.wait_for("You got it: BOOK!");

    app.press(Modifiers::NONE, Key::Escape);
    app.press(Modifiers::COMMAND, Key::Num1);
    app.0.input_mut().viewports.get_mut(&ViewportId::ROOT).unwrap().events.push(ViewportEvent::Close);
    app.0.step();
    assert!(has_sent(&app, &ViewportCommand::CancelClose) && !app.shows("Settings"));
    app.press_for_one_frame(Modifiers::COMMAND | Modifiers::SHIFT, Key::Q);
    assert!(has_sent(&app, &ViewportCommand::Close));
}
