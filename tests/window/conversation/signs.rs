//! Getting a sign across: guesses, gaps, marks and second takes.

use std::time::Duration;

use eframe::egui::{Key, Modifiers};
use polysign_pipeline::signs::{Mark, Sign};
use tempfile::{TempDir, tempdir};

use super::copied;
use crate::{
    support::demo_between,
    window::script::{Live, Script},
};

/// Each phrase is six seconds after the last. "…" is an unread sign, and "rice?" a guess.
fn script(phrases: &[&[&str]]) -> Script {
    let timed = phrases.iter().zip([0.0, 6.0, 12.0]);
    let mut script = timed.fold(Script::default(), |script, (words, at)| script.phrase(at, words));
    for sign in &mut script.signs {
        let unread = sign.word.take_if(|word| word.ends_with(['…', '?']));
        sign.guess = unread.and_then(|word| word.strip_suffix('?').map(str::to_owned));
    }
    script
}

fn played(script: Script, seconds: f32) -> (Live, TempDir) {
    let home = tempdir().unwrap();
    let mut live = Live::open(home.path(), &["--to", "signs"], Some(script));
    live.play(demo_between(0.0, seconds));
    (live, home)
}

fn repeat(signs: &mut [Sign], later: usize, earlier: usize) {
    signs[later].repeats = Some(signs[earlier].start);
}

#[test]
fn a_guess_enters_no_sentence_until_one_key_accepts_it() {
    let (mut live, _home) = played(script(&[&["want", "rice?", "…"]]), 6.2);
    live.app.wait_for("Want …");
    assert!(live.app.shows("rice?") && !copied(&mut live.app).to_lowercase().contains("rice"));
    live.app.press(Modifiers::NONE, Key::F7);
    live.app.wait_for("Want rice …");
    assert!(!live.app.shows("rice?"));
}

#[test]
fn a_run_of_unread_signs_is_one_gap_for_which_any_word_can_be_typed() {
    let mut script = script(&[&["need", "…", "…"]]);
    script.signs[1].marks = vec![Mark::Headshake];
    let (mut live, _home) = played(script, 6.2);
    live.app.wait_for("… (headshake)");
    live.app.press(Modifiers::ALT, Key::W);
    live.app.enter("The word for this sign", "penicillin");
    live.app.wait_for("Need penicillin");
    assert!(copied(&mut live.app).ends_with("[NEED PENICILLIN (headshake)]\n"));
}

#[test]
fn one_key_adds_or_removes_a_mark_even_while_the_sentence_grows() {
    let (mut live, _home) = played(script(&[&["want", "book"]]), 1.5);
    live.app.wait_for("Change WANT");
    live.app.press(Modifiers::ALT, Key::N);
    live.play(demo_between(1.5, 6.2));
    live.app.wait_for("Want not book.");
    live.app.press(Modifiers::ALT, Key::Q);
    live.app.wait_for("Want not book?");
    live.app.press(Modifiers::ALT, Key::ArrowLeft);
    live.app.press(Modifiers::ALT, Key::N);
    live.app.wait_for("Want book?");
}

#[test]
fn signing_an_unread_sign_again_replaces_it_however_many_takes_that_needs() {
    let mut script = script(&[&["want", "…", "now"], &["rise?"], &["rice"]]);
    repeat(&mut script.signs, 3, 1);
    repeat(&mut script.signs, 4, 3);
    let (mut live, _home) = played(script, 16.0);
    live.app.wait_for("Want rice now.");
    assert_eq!(copied(&mut live.app).matches("Signer (").count(), 1);
}

#[test]
fn a_second_take_is_not_taken_out_of_a_sentence_of_its_own_nor_said_twice_in_one() {
    let mut script = script(&[&["want", "…"], &["you", "like", "rice"], &["need", "…", "help"]]);
    repeat(&mut script.signs, 4, 1);
    repeat(&mut script.signs, 7, 6);
    let (mut live, _home) = played(script, 17.9);
    for line in ["Want rice.", "You like rice.", "Need help."] {
        live.app.wait_for(line);
    }
}

#[test]
fn a_second_take_never_replaces_a_word_that_the_signer_chose() {
    let mut script = script(&[&["want", "…"], &["rice"]]);
    script.signs[2].repeats = Some(Duration::from_secs_f64(1.75));
    let (mut live, _home) = played(script, 6.0);
    live.app.wait_for("Want …");
    live.app.press(Modifiers::ALT, Key::Num1);
    live.play(demo_between(6.0, 10.0));
    live.app.wait_for("Rice.");
    assert!(live.app.shows("Want open."));
}
