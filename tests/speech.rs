//! Hearing and speaking, with the real models, which are downloaded if they are missing.

mod live;
mod measure;
mod room;

use std::{fs, ops::ControlFlow, path::PathBuf, process::Command, sync::Once};

use polysign_pipeline::{downloads, speech::NOT_UNDERSTOOD};
pub use room::Room;
use serde_json::Value;

use crate::support::{Run, assert_says, book, corpus, ffmpeg, polysign};

/// "My empire reaches from the ocean in the East to the mountain ridge in the West.", from 1.0 to 6.2 s.
pub const EMPIRE: &str = "en/cv-18091118";
/// "Die Dosierung richtet sich nach dem individuellen Zustand des Patienten."
const DOSAGE: &str = "de/cv-23980778";

pub fn install_models() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| downloads::install(&downloads::SPEECH, |_| ControlFlow::Continue(())).unwrap());
}

pub fn clip(name: &str) -> Option<PathBuf> {
    Some(corpus()?.join(format!("speech/{name}.opus")))
}

fn with_models(subcommand: &str) -> Command {
    install_models();
    polysign(subcommand)
}

fn texts(result: &Value) -> Vec<&str> {
    result["captions"].as_array().unwrap().iter().map(|caption| caption["text"].as_str().unwrap()).collect()
}

#[test]
fn english_and_german_are_written_hindi_is_not_understood_and_noise_gets_nothing() {
    let names = [EMPIRE, DOSAGE, "hi/cv-23844516", "noise/applause", "noise/dog-1-100032-A", "noise/room-0"];
    let Some(clips) = names.map(clip).into_iter().collect::<Option<Vec<_>>>() else { return };
    let results = with_models("listen").args(clips).json();
    assert_eq!(
        texts(&results[0]).concat().to_lowercase(),
        "my empire reaches from the ocean in the east to the mountain ridge in the west."
    );
    assert_eq!(results[0]["captions"][0]["signs"], Value::Array(Vec::new()));
    assert_says(texts(&results[1])[0], "nach dem individuellen Zustand des Patienten");
    assert_eq!(texts(&results[2]), [NOT_UNDERSTOOD]);
    assert!(results[3..].iter().all(|result| texts(result).is_empty()) && results.len() == 6);
}

#[test]
fn an_answer_of_one_doubtful_word_is_marked_and_not_taken_for_noise() {
    let Some(six) = clip("en/cv-22173768") else { return };
    let line = with_models("listen").arg(six).succeeds().to_lowercase();
    assert!((line.contains('6') || line.contains("six")) && line.contains("(?)"), "{line}");
}

#[test]
fn hindi_with_english_loanwords_is_not_written_as_english() {
    let Some(hindi) = clip("hi/cv-23976036") else { return };
    assert_eq!(texts(&with_models("listen").arg(hindi).json()[0]), [NOT_UNDERSTOOD]);
}

#[test]
fn naming_a_language_never_turns_another_into_it() {
    let Some((german, hindi)) = clip(DOSAGE).zip(clip("hi/cv-23849376")) else { return };
    let results = with_models("listen").args([german, hindi]).args(["--from", "en"]).json();
    assert_says(texts(&results[0])[0], "Zustand");
    assert_eq!(texts(&results[1]), [NOT_UNDERSTOOD]);
}

#[test]
fn a_videos_late_quiet_sound_keeps_the_pictures_time() {
    let (Some(empire), folder) = (clip(EMPIRE), tempfile::tempdir().unwrap()) else { return };
    let before = "-f lavfi -i color=s=32x32:r=2:d=18 -itsoffset 10";
    let video =
        ffmpeg(before, empire, "-af volume=0.1 -ac 2 -ar 44100 -c:a flac -c:v mpeg4", folder.path().join("a.mkv"));
    let result = &with_models("listen").arg(video).json()[0];
    assert_says(texts(result)[0], "from the ocean");
    let [start, end] = ["start", "end"].map(|key| result["captions"][0][key].as_f64().unwrap());
    assert!((start - 11.0).abs() < 0.4 && (end - 16.2).abs() < 0.4, "{start} to {end}");
}

#[test]
fn a_bad_input_is_named_and_does_not_stop_the_others() {
    let (Some((empire, silent)), folder) = (clip(EMPIRE).zip(book()), tempfile::tempdir().unwrap()) else { return };
    let (text, cut) = (folder.path().join("notes.wav"), folder.path().join("cut.mp4"));
    fs::write(&text, "not sound").unwrap();
    let whole = fs::read(ffmpeg("-stream_loop 2", empire, "-movflags faststart", cut.clone())).unwrap();
    fs::write(&cut, &whole[..whole.len() / 2]).unwrap();
    let (stdout, stderr) = with_models("listen").args([&text, &silent, &cut]).fails();
    assert_says(&stdout, "from the ocean");
    for fault in ["notes.wav: it is damaged", ".mp4: it has no sound", "cut.mp4: it breaks off at"] {
        assert_says(&stderr, fault);
    }
}

#[test]
fn a_folder_that_holds_no_whisper_is_refused_with_what_it_needs() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("model.safetensors"), [255; 40]).unwrap();
    let (_, stderr) = polysign("listen").args(["a.wav", "--speech-model"]).arg(folder.path()).fails();
    assert_says(&stderr, "the folder needs model.safetensors");
}

#[test]
fn what_is_said_can_be_heard_with_its_gap_in_words() {
    let folder = tempfile::tempdir().unwrap();
    let [english, german] = ["en.wav", "de.wav"].map(|name| folder.path().join(name));
    with_models("say").args(["I would like … in the morning, please.", "--out"]).arg(&english).succeeds();
    with_models("say").args(["Ich möchte heute nicht nach Hause gehen.", "--out"]).arg(&german).succeeds();
    let results = with_models("listen").args([&english, &german]).json();
    let heard = texts(&results[0]).concat().to_lowercase();
    assert!(heard.contains("missing") && heard.contains("morning"), "{heard}");
    assert_says(texts(&results[1])[0], "nicht");
    assert_says(&polysign("say").args(["Again.", "--out"]).arg(&english).fails().1, "--force");
    assert_says(&polysign("say").arg(" … ").fails().1, "no words");
}
