use std::{fs, path::Path, thread, time::Duration};

use crossbeam_channel::{Receiver, Sender, bounded};
use eframe::egui::{Key, Modifiers, OutputCommand, ViewportCommand, ViewportId, WindowLevel};
use polysign::desk::Feed;
use polysign_pipeline::{
    landmarks::Landmarks,
    source::{Moment, Source, SourceError, camera::FrameFormat},
};
use tempfile::tempdir;

use super::driver::App;
use crate::support::{DEMO_SENTENCE, Run, book, demo_between, invented_sign, polysign};

/// A camera before which the test has a signer make whatever it sends, and who is otherwise frozen.
struct Puppet(Receiver<Landmarks>, u32);

impl Iterator for Puppet {
    type Item = Result<Moment, SourceError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.1 += 1;
        thread::sleep(Duration::from_millis(2));
        Some(Ok(Moment::Tracked(Landmarks { time: Duration::from_secs(1) * self.1 / 24, ..self.0.recv().ok()? })))
    }
}

impl Source for Puppet {}

/// The strings come first, so that they are dropped first and the camera ends.
pub struct Show {
    strings: Sender<Landmarks>,
    pub app: App,
}

impl Show {
    pub fn open(home: &Path, args: &[&str]) -> Self {
        let (strings, frames) = bounded(10_000);
        let feed = Feed::reconnecting("Puppet", move || Ok(Box::new(Puppet(frames.clone(), 0))));
        Self { strings, app: App::with_feed(home, args, Some(feed)) }
    }

    pub fn play(&mut self, frames: impl IntoIterator<Item = Landmarks>) {
        frames.into_iter().for_each(|frame| self.strings.send(frame).unwrap());
        self.app.wait_until("the last frame", |_| self.strings.is_empty());
        thread::sleep(Duration::from_millis(200));
        self.app.0.run_steps(2);
    }

    pub fn rest(&mut self, seconds: usize) {
        self.play(vec![demo_between(0.0, 0.1).remove(0); 24 * seconds]);
    }
}

#[test]
fn signs_show_as_they_are_made_and_become_a_sentence_at_the_pause() {
    let home = tempdir().unwrap();
    let mut show = Show::open(home.path(), &[]);
    show.play(demo_between(0.0, 3.4));
    show.app.wait_for("Who want");
    assert!(!show.app.shows(DEMO_SENTENCE));
    for channel in ["Hand shape", "Mouthing", "Pose"] {
        assert!(show.app.shows(&format!("{channel} attention: highest at")) && show.app.shows(&format!("{channel}: ")));
    }
    show.play(demo_between(3.4, 6.2));
    show.app.wait_for(DEMO_SENTENCE);
    assert!(show.app.shows("WANT") && show.app.shows("Running on "));
}

#[test]
fn a_real_clip_is_captioned_answered_corrected_and_saved_only_on_request() {
    let (Some(book), home) = (book(), tempdir().unwrap()) else { return };
    let other =
        polysign("translate").arg(&book).json()[0]["captions"][0]["signs"][0]["alternatives"][0]["sign"].clone();
    let other = polysign_pipeline::capitalised(other.as_str().unwrap());
    let mut app = App::open(home.path(), &["--source", book.to_str().unwrap()]);
    app.wait_for("Ended");
    assert!(app.shows("Book.") && app.shows("Mirrored picture: a signer"));
    app.enter("Type a reply", "Wo ist das Buch?");
    app.wait_for(" the book?");
    app.press(Modifiers::NONE, Key::F6);
    app.press(Modifiers::ALT, Key::Num1);
    app.wait_for(&format!("{other}."));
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
        saved.starts_with(&format!("Signed: {other}.\n"))
            && saved.contains("Typed: Wo ist das Buch?\n")
            && saved.ends_with("Typed: Thank you.\n")
    );

    app.press_for_one_frame(Modifiers::ALT, Key::C);
    assert!(app.0.output().platform_output.commands.contains(&OutputCommand::CopyText(saved)));
    app.press(Modifiers::ALT, Key::Num0);
    assert!(!app.shows(&format!("{other}.")));
}

#[test]
fn a_sign_that_is_removed_in_mid_sentence_stays_out_and_nothing_is_read_while_paused() {
    let home = tempdir().unwrap();
    let mut show = Show::open(home.path(), &["--to", "signs"]);
    show.play(demo_between(0.0, 2.2));
    show.app.wait_for("Change WHO");
    show.app.click("Remove");
    show.play(demo_between(2.2, 6.2));
    show.app.wait_for("Want book.");
    show.app.click("Pause");
    show.play(demo_between(6.2, 12.0));
    show.app.click("Resume");
    show.play(demo_between(12.0, 18.0));
    show.app.wait_for("Finish cook now.");
    assert!(!show.app.shows("NEED") && !show.app.shows("Who"));
}

#[test]
fn captions_come_in_two_languages_and_the_strip_floats() {
    let home = tempdir().unwrap();
    let mut show = Show::open(home.path(), &[]);
    for choice in ["हिन्दी", "Also Deutsch"] {
        show.app.click("Language");
        show.app.click(choice);
    }
    show.app.press_for_one_frame(Modifiers::COMMAND, Key::M);
    let on_top = ViewportCommand::WindowLevel(WindowLevel::AlwaysOnTop);
    show.app
        .wait_until("the strip", |app| app.0.output().viewport_output[&ViewportId::ROOT].commands.contains(&on_top));
    show.play(demo_between(0.0, 6.2));
    show.app.wait_for("किताब");
    assert!(show.app.shows("Buch") && !show.app.shows("Type a reply"));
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
    let mut app = App::with_feed(home.path(), &[], Some(Feed::reconnecting("Camera", open)));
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
fn a_sign_is_looked_up_then_taught_used_at_once_and_forgotten() {
    let home = tempdir().unwrap();
    let mut show = Show::open(home.path(), &["--to", "signs"]);
    let perform = |show: &mut Show, frames: Vec<Landmarks>| {
        show.rest(3);
        show.play(frames);
        show.rest(3);
    };
    show.rest(1);
    show.app.click("Look up");
    show.app.click("Make a sign");
    perform(&mut show, demo_between(2.9, 4.6));
    show.app.wait_for("Likeliest words");
    assert!(show.app.shows("book ") && show.app.shows("The animated signer"));
    show.app.click("Close");

    let invented = invented_sign();
    show.app.click("Teach");
    show.app.click("Record take 1");
    assert!(show.app.shows("The word is empty"));
    show.app.enter("The word or phrase", "Zoë");
    perform(&mut show, Vec::new());
    show.app.wait_for("No hands were seen");
    show.app.click("Record take 1");
    perform(&mut show, invented.clone());
    show.app.wait_for("Learned “Zoë”");
    assert!(show.app.shows("Your take"));
    show.app.click("Close");
    show.app.click("Signs");
    show.app.wait_for("Forget what was taught for “Zoë”");
    show.app.click("Close");
    perform(&mut show, invented);
    show.app.wait_for("Zoë.");

    show.app.click("Signs");
    show.app.click("Forget what was taught");
    show.app.wait_for("Forgot “Zoë”");
    show.app.enter("Search the signs", "BOOK");
    assert!(show.app.shows("3 signs") && show.app.shows("bookshelf"));
}

#[test]
fn a_correction_is_taught_if_the_signer_agrees() {
    let home = tempdir().unwrap();
    let mut show = Show::open(home.path(), &[]);
    show.play(demo_between(0.0, 6.2));
    show.app.wait_for(DEMO_SENTENCE);
    show.app.press(Modifiers::ALT, Key::Num2);
    show.app.click("Remember it");
    show.app.wait_for("It looks like “book”");
    assert_eq!(polysign("teach").arg("--list").env("POLYSIGN_HOME", home.path()).succeeds().lines().count(), 1);
}
