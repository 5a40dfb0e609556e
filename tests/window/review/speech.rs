//! A recording that has two sides.

use std::path::{Path, PathBuf};

use eframe::egui::{Key, Modifiers};
use polysign::exchange;
use tempfile::tempdir;

use super::{NONE, export, open};
use crate::{support::ffmpeg, window::script::Script};

fn with_sound(folder: &Path) -> PathBuf {
    ffmpeg(
        "-f lavfi -i color=s=64x48:r=10:d=20 -f lavfi",
        "sine=d=20,volume=0.001",
        "-pix_fmt yuv420p",
        folder.join("talk.mp4"),
    )
}

#[test]
fn speech_has_a_track_of_its_own_with_the_signings_lag_and_what_was_not_signed() {
    let home = tempdir().unwrap();
    let mut script = Script::default()
        .phrase(2.0, &["book", "want"])
        .spoken(1.0..3.0, "Books are good.")
        .spoken(12.0..14.0, "Take one.");
    script.signs[1].rests_on_speech = true;
    let mut app = open(script, home.path(), with_sound(home.path()));
    app.wait_for("Signing lags by 1.5 s");
    assert!(app.shows("Waveform") && app.shows("Track: Speech") && app.shows("1 line not signed"));
    app.press(Modifiers::ALT, Key::ArrowRight);
    app.press(Modifiers::ALT, Key::ArrowRight);
    assert!(app.shows("rests on the speech") && app.shows("Speech: Books are good."));
    app.press(Modifiers::SHIFT, Key::U);
    assert!(app.shows("0:12.00 of") && app.shows("Take one."));
    // With a sound card or without one, the playhead moves.
    app.press(NONE, Key::Space);
    app.wait_until("playing", |app| !app.shows("0:12."));
    app.press(NONE, Key::Space);

    assert!(!export(&mut app, "SRT", &home.path().join("signing.srt")).contains("Take one."));
    assert!(export(&mut app, "The speech as SRT", &home.path().join("speech.srt")).ends_with("14,000\nTake one.\n\n"));
    let tiers = exchange::parse(&export(&mut app, "ELAN", &home.path().join("both.eaf")), "").unwrap();
    let texts = |name| {
        tiers
            .iter()
            .find(|tier| tier.name == name)
            .unwrap()
            .cues
            .iter()
            .map(|cue| cue.text.as_str())
            .collect::<Vec<_>>()
    };
    assert_eq!([texts("Speech"), texts("Notes")], [&["Books are good.", "Take one."][..], &["rests on the speech"]]);
}
