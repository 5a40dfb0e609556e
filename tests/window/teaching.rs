use eframe::egui::{Key, Modifiers};
use polysign_pipeline::{landmarks::Landmarks, signs::lessons::Lessons};
use tempfile::tempdir;

use super::script::{Live, Script};
use crate::support::{DEMO_SENTENCE, Run, demo_between, invented_sign, polysign};

#[test]
fn a_real_sign_is_looked_up_then_taught_used_at_once_and_forgotten() {
    let home = tempdir().unwrap();
    let mut live = Live::open(home.path(), &["--to", "signs"], None);
    let perform = |live: &mut Live, frames: Vec<Landmarks>| {
        live.rest(3);
        live.play(frames);
        live.rest(3);
    };
    live.rest(1);
    live.app.click("Look up");
    live.app.click("Make a sign");
    perform(&mut live, demo_between(2.9, 4.6));
    live.app.wait_for("Likeliest words");
    assert!(live.app.shows("book ") && live.app.shows("The animated signer"));
    live.app.click("Close");

    let invented = invented_sign();
    live.app.click("Teach");
    live.app.click("Record take 1");
    assert!(live.app.shows("The word is empty"));
    live.app.enter("The word or phrase", "Zoë");
    perform(&mut live, Vec::new());
    live.app.wait_for("No hands were seen");
    live.app.click("Record take 1");
    perform(&mut live, invented.clone());
    live.app.wait_for("Learned “Zoë”");
    assert!(live.app.shows("Your take"));
    let stored = || Lessons::in_folder(home.path().join("lessons")).each().unwrap().count();
    live.app.click("Record take 2");
    perform(&mut live, demo_between(2.9, 4.6));
    live.app.wait_for("Record take 3");
    assert_eq!(stored(), 2);
    live.app.click("Discard this take");
    live.app.wait_for("Discarded a take of “Zoë”");
    assert!(stored() == 1 && live.app.shows("Record take 2"));
    live.app.click("Close");
    live.app.click("Signs");
    live.app.wait_for("Forget what was taught for “Zoë”");
    live.app.click("Close");
    perform(&mut live, invented);
    live.app.wait_for("Zoë.");

    live.app.click("Signs");
    live.app.click("Forget what was taught");
    live.app.wait_for("Forgot “Zoë”");
    live.app.enter("Search the signs", "BOOK");
    assert!(live.app.shows("3 signs") && live.app.shows("bookshelf"));
}

#[test]
fn a_correction_is_taught_if_the_signer_agrees() {
    let home = tempdir().unwrap();
    let mut live = Live::open(home.path(), &[], Some(Script::demo()));
    live.play(demo_between(0.0, 6.2));
    live.app.wait_for(DEMO_SENTENCE);
    live.app.press(Modifiers::ALT, Key::Num2);
    live.app.click("Remember it");
    live.app.wait_for("Learned “read”");
    assert_eq!(polysign("teach").arg("--list").env("POLYSIGN_HOME", home.path()).succeeds().lines().count(), 1);
}
