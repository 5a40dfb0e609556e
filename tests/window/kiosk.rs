use std::fs;

use clap::Parser;
use eframe::egui::{Key, Modifiers, ViewportCommand, ViewportEvent, ViewportId, vec2};
use egui_kittest::kittest::Queryable;
use polysign::cli::Cli;
use polysign_pipeline::{landmarks::Landmarks, signs::Kind};
use tempfile::tempdir;

use super::{
    driver::App,
    script::{Live, Script},
};
use crate::support::{DEMO_SENTENCE, book, demo_between};

fn has_sent(app: &App, command: &ViewportCommand) -> bool {
    app.0.output().viewport_output[&ViewportId::ROOT].commands.contains(command)
}

#[test]
fn a_visitor_is_invited_praised_and_forgotten() {
    let home = tempdir().unwrap();
    let mut live =
        Live::open(home.path(), &["--mode", "kiosk"], Some(Script::default().phrase(5.0, &["who", "want", "book"])));
    let nobody = || vec![Landmarks { size: [640, 480].into(), ..Landmarks::default() }; 24 * 4];
    live.play(nobody());
    assert!(live.app.shows("Can you sign this?") && live.app.shows("The camera is on. Nothing is recorded."));
    live.rest(1);
    live.app.wait_for("Try to sign BOOK");
    live.play(demo_between(0.0, 6.2));
    live.app.wait_for(DEMO_SENTENCE);
    live.app.wait_for("You got it: BOOK!");
    assert!(live.app.shows("1 / 6 right") && live.app.shows("Pose attention: highest"));

    live.play(nobody());
    live.app.wait_for("Can you sign this?");
    live.rest(1);
    live.app.wait_for("Try to sign BOOK");
    assert!(!live.app.shows(DEMO_SENTENCE) && live.app.shows("0 / 6 right") && live.app.shows("Pose attention: none"));
    assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);
}

#[test]
fn another_sign_is_replayed_and_the_one_asked_for_counts_though_the_captions_missed_it() {
    let (home, mut script) = (tempdir().unwrap(), Script::default().phrase(1.0, &["stupid", "Rude", "book"]));
    (script.signs[1].kind, script.signs[2].word) = (Kind::Spelled, None);
    let mut live = Live::open(home.path(), &["--mode", "kiosk", "--to", "signs"], Some(script));
    live.rest(1);
    live.app.wait_for("Try to sign BOOK");
    live.play(demo_between(0.0, 1.6));
    live.app.wait_for("Your last try, replayed");
    assert!(live.app.shows("0 / 6 right"));
    live.play(demo_between(1.6, 6.2));
    live.app.wait_for("You got it: BOOK!");
    live.app.wait_until("the caption", |app| app.shows("… book") || app.shows("… Book"));
    for unfit in ["stupid", "Stupid", "STUPID", "Rude", "R-U-D-E"] {
        assert!(!live.app.shows(unfit), "{unfit}");
    }
}

#[test]
fn a_round_can_be_skipped_through_in_german_on_a_small_screen() {
    let home = tempdir().unwrap();
    let mut live = Live::open(home.path(), &["--mode", "kiosk", "--to", "de"], Some(Script::default()));
    live.app.0.set_size(vec2(800.0, 600.0));
    live.app.wait_for("Amerikanische Gebärdensprache");
    live.rest(1);
    for word in ["BUCH", "HILFE", "KUH", "TRINKEN", "MUTTER", "FISCH"] {
        live.app.wait_for(&format!("Versuche die Gebärde {word}"));
        live.app.click("Überspringen");
    }
    assert!(live.app.shows("Dein Ergebnis: 0 / 6"));
    live.app.press(Modifiers::NONE, Key::Space);
    live.app.wait_for("Versuche die Gebärde TANZEN");
    let screen = live.app.0.ctx.content_rect();
    for label in ["Überspringen", "Zeitlupe", "The animated signer"] {
        assert!(screen.contains_rect(live.app.0.get_by_label(label).rect()), "{label}");
    }
}

#[test]
fn a_sign_that_the_reader_missed_is_judged_and_advice_says_how_its_place_is_wrong() {
    let home = tempdir().unwrap();
    let mut live = Live::open(home.path(), &["--mode", "kiosk"], Some(Script::default()));
    live.rest(1);
    live.app.wait_for("Try to sign BOOK");
    let mut too_high = demo_between(3.0, 3.9);
    for frame in &mut too_high {
        let lift = 0.7 * frame.body.as_ref().unwrap().shoulder_width();
        frame.hands.iter_mut().flatten().flatten().for_each(|point| point.y -= lift);
    }
    // The kiosk sees only the newest frame, so each gets its turn.
    too_high.chunks(7).for_each(|frames| live.play(frames.to_vec()));
    live.rest(1);
    live.app.wait_for("The hand shape is right, but sign it lower.");
    assert!(live.app.shows("Your last try, replayed"));
}

#[test]
fn an_operator_sets_the_title_logo_and_words_and_is_told_of_those_that_are_lacking() {
    let home = tempdir().unwrap();
    let [words, logo] = ["words.txt", "logo.png"].map(|name| home.path().join(name).to_str().unwrap().to_owned());
    fs::write(&words, "Zero\nunicorn\ncow\n").unwrap();
    fs::write(&logo, include_bytes!("../../assets/polysign.png")).unwrap();
    let args = ["--mode", "kiosk", "--kiosk-title", "On the farm", "--kiosk-logo", &logo, "--vocabulary", &words];
    let mut live = Live::open(home.path(), &args, Some(Script::default()));
    for text in ["On the farm", "Logo", "unicorn", "cannot show or coach 1 of the words: [\"zero\"]"] {
        live.app.wait_for(text);
    }
    live.rest(1);
    live.app.wait_for("Try to sign COW");
    assert!(live.app.shows("0 / 2 right"));
    let refusal = Cli::try_parse_from(["polysign", "--kiosk-logo", &words]).unwrap_err().to_string();
    assert!(refusal.contains("words.txt") && refusal.contains("--kiosk-logo"), "{refusal}");
}

#[test]
fn a_real_clip_is_praised_from_the_operators_signs_and_only_their_keys_leave() {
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

#[test]
fn leaving_with_a_visitor_in_view_keeps_nothing_of_theirs() {
    let home = tempdir().unwrap();
    let mut live = Live::open(home.path(), &["--to", "signs"], Some(Script::demo()));
    live.app.press(Modifiers::COMMAND, Key::Num3);
    // One sentence is over, and the next has begun.
    live.play(demo_between(0.0, 7.5));
    live.app.wait_for("Man");
    live.app.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Q);
    live.play(demo_between(7.5, 12.0));
    live.app.wait_for("Need help.");
    assert!(live.app.shows("Caption strip") && !live.app.shows("Who") && !live.app.shows("MAN"));
}
