//! What users stored with an earlier release still opens whole. `window/released.rs` has the window's files.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;
use tempfile::tempdir;

use crate::support::{DEMO, Run, polysign, signs, words};

pub fn frozen(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/released/0.2.0").join(name)
}

fn takes(export: &Path) -> Vec<String> {
    let file: Value = serde_json::from_slice(&fs::read(export).unwrap()).unwrap();
    let mut takes: Vec<_> = file["takes"].as_array().unwrap().iter().map(Value::to_string).collect();
    takes.sort();
    takes
}

#[test]
fn a_stored_lesson_is_read_and_an_export_adds_only_what_is_new() {
    let home = tempdir().unwrap();
    fs::create_dir(home.path().join("lessons")).unwrap();
    for file in fs::read_dir(frozen("lessons")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), home.path().join("lessons").join(file.file_name())).unwrap();
    }
    let at_home = |command| {
        let mut command = polysign(command);
        command.env("POLYSIGN_HOME", home.path());
        command
    };
    assert!(words(&at_home("translate").args([DEMO, "--taught-only"]).json()[0]).contains(&"किताब"));

    at_home("teach").arg("--import").arg(frozen("lessons.json")).succeeds();
    assert_eq!(at_home("teach").arg("--list").succeeds(), "Hilfe, bitte\t1\nकिताब\t1\n");
    let again = home.path().join("again.json");
    at_home("teach").arg("--export").arg(&again).succeeds();
    assert_eq!(takes(&again), takes(&frozen("lessons.json")));
}

#[test]
fn a_pack_that_names_signs_reads_them() {
    let result = &polysign("translate").args([DEMO, "--pack"]).arg(frozen("sign-pack")).json()[0];
    assert!(
        words(result).ends_with(&["want", "book", "man", "need", "help", "finish", "cook", "now"]),
        "{:?}",
        words(result)
    );
}

#[test]
fn a_pack_that_writes_sentences_writes_them_and_they_can_be_translated() {
    let run = |args: &[&str]| {
        polysign("translate").args([DEMO, "--pack"]).arg(frozen("sentence-pack")).args(args).json().remove(0)
    };
    let result = run(&[]);
    let texts: Vec<_> = result["captions"].as_array().unwrap().iter().map(|caption| &caption["text"]).collect();
    assert_eq!(texts, ["Wer will ein Buch?", "Der Mann braucht Hilfe.", "Fertig, jetzt kochen."]);
    assert_eq!(words(&result)[..5], ["Wer", "will", "ein", "Buch", "?"]);
    assert!(
        signs(&result)
            .iter()
            .all(|word| word["kind"] == "written" && word["channels"]["hand"]["attention"][0].is_f64())
    );

    let english = &run(&["--to", "en"])["captions"][1];
    assert_eq!([&english["text"], &english["original"]["text"]], ["The man needs help.", "Der Mann braucht Hilfe."]);
}

#[test]
fn a_pack_that_reads_text_reads_it() {
    assert_eq!(
        polysign("text").arg("--pack").arg(frozen("text-pack")).given("man need help\n").0,
        "Der Mann braucht Hilfe.\n"
    );
}
