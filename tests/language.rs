//! Signs to sentences, translation, and the grammar of the face.

use std::sync::Arc;

use glam::{Quat, Vec3};
use polysign_pipeline::landmarks::{FACE_BROW, FACE_EYE_INNER, FACE_EYE_OUTER, Landmarks};
use proptest::{prelude::*, test_runner::RngSeed};
use tempfile::tempdir;

use crate::support::{Run, assert_says, demo_between, polysign, signs, video, write_pose};

fn text(from: &str, to: &str, lines: &[&str]) -> Vec<String> {
    let (output, errors) = polysign("text").args(["--from", from, "--to", to]).given(lines.join("\n") + "\n");
    assert_eq!((output.lines().count(), errors.as_str()), (lines.len(), ""));
    output.lines().map(str::to_owned).collect()
}

#[test]
fn signs_become_sentences_in_three_languages() {
    let lines = ["YOU NAME WHAT", "", "my name A-N-N-A", "Book", "YESTERDAY I BUY CAR", "YOU HUNGRY?"];
    assert_eq!(text("signs", "en", &["MAN NEED HELP", "DOG BITE MAN"]), ["Man needs help.", "Dog bite man."]);
    assert_eq!(
        text("signs", "en", &lines),
        ["What is your name?", "", "My name is Anna.", "Book.", "I bought a car yesterday.", "Are you hungry?"]
    );
    let [hindi, german] = ["hi", "de"].map(|to| text("signs", to, &lines));
    assert_says(&hindi[0], "नाम क्या है?");
    assert!(german[0].starts_with("Wie ") && german[4].contains("gestern"), "{german:?}");
    assert!(hindi[2].contains("Anna") && german[2].contains("Anna"));
}

#[test]
fn negation_names_numbers_and_gaps_pass_through_in_every_language() {
    let lines = ["I WANT NOT COFFEE", "I EAT NOT YET", "S-U-E HAVE 347 BOOK", "I WANT … TOMORROW", "Zoltán LIKE Qxz"];
    for (to, not) in [("en", "n"), ("hi", "नहीं"), ("de", "kein")] {
        let said = text("signs", to, &lines);
        assert!(said[0].contains(not) && (to != "en" || said[0] == "I don't want coffee."), "{said:?}");
        assert!(["not", "n't", "नहीं", "nicht"].iter().any(|not| said[1].contains(not)), "{said:?}");
        for (line, kept) in [(2, "Sue"), (2, "347"), (3, "…"), (4, "Zoltán"), (4, "Qxz")] {
            assert_says(&said[line], kept);
        }
    }
}

#[test]
fn text_goes_between_any_two_languages() {
    assert_eq!(text("en", "de", &["I am tired. Where is the station?"]), ["Ich bin müde. Wo ist der Bahnhof?"]);
    assert_eq!(text("hi", "en", &["मुझे पानी चाहिए।"]).iter().filter(|line| line.contains("water")).count(), 1);
    assert_says(&text("de", "hi", &["Wo ist mein Buch?"])[0], "किताब");
    let mixed = text("en", "hi", &["Okonkwo paid 12.50 for 寿司 in Zurich."]).remove(0);
    assert!(["Okonkwo", "12.50", "寿司"].iter().all(|kept| mixed.contains(kept)), "{mixed}");
}

#[test]
fn typed_names_negations_and_unknown_words_survive_translation() {
    for (from, to, line, kept) in [
        ("en", "hi", "Dr. Smith is not available today.", &["Dr. Smith", "नहीं"][..]),
        ("en", "hi", "Anna gave Bob the book.", &["Anna", "Bob", "किताब"]),
        ("en", "hi", "I met Rose in India.", &["Rose", "भारत"]),
        ("en", "hi", "I need two rooms.", &["दो", "कमर"]),
        ("en", "hi", "Are you allergic to penicillin?", &["penicillin", "क्या"]),
        ("en", "de", "Are you allergic to penicillin?", &["enicillin", "allergisch"]),
        ("en", "de", "Mary's brother is a dentist.", &["Mary", "Bruder", "Zahnarzt"]),
        ("en", "de", "Anna's not coming.", &["Anna kommt nicht"]),
        ("en", "de", "Good Morning", &["Guten Morgen"]),
        ("en", "de", "I DON'T WANT COFFEE", &["keinen Kaffee"]),
        ("en", "de", "I do NOT want to go.", &["nicht"]),
        ("en", "de", "There is NO milk.", &["keine Milch"]),
        ("en", "hi", "Please Don't go, Mary.", &["मत"]),
        ("en", "hi", "I'm Rose.", &["Rose"]),
        ("en", "de", "Call O'Brien.", &["O'Brien"]),
        ("en", "de", "Go to room No.5.", &["No.5"]),
        ("en", "de", "Write to no-reply@example.org now.", &["no-reply@example.org"]),
        ("en", "de", "Ask the WHO.", &["WHO"]),
        ("de", "en", "Herr Koch kommt morgen.", &["Koch", "tomorrow"]),
        ("hi", "de", "मेरा नाम अनिरुद्ध है।", &["अनिरुद्ध", "Name"]),
        ("hi", "en", "श्री शर्मा कहाँ हैं?", &["शर्मा", "Where"]),
    ] {
        let said = text(from, to, &[line]).remove(0);
        assert!(kept.iter().all(|word| said.contains(word)), "{line} became {said}");
    }
}

#[test]
fn a_line_that_cannot_be_read_is_named_and_the_rest_stay_in_step() {
    let long = "I am tired. ".repeat(150);
    let input =
        [b"\xef\xbb\xbfGood morning.\r\n\xff\xfe\n", &b"x".repeat(300_000)[..], b"\n", long.as_bytes()].concat();
    let (output, errors) = polysign("text").args(["--from", "en", "--to", "de"]).given(input);
    let lines: Vec<_> = output.lines().collect();
    assert_eq!(
        (lines[0].contains("Morgen"), &lines[1..3], lines[3].matches("müde").count()),
        (true, &["", ""][..], 150)
    );
    assert!(
        errors.contains("line 2: it is not UTF-8") && errors.contains("line 3: it is longer than the limit"),
        "{errors}"
    );
}

/// The demo's MAN NEED HELP, with brows added, and with each point of the face moved as `moved` says for that second.
fn caption_with_face(moved: impl Fn(f32, usize, Vec3, Vec3) -> Vec3) -> serde_json::Value {
    let frames = demo_between(5.0, 12.0).into_iter().map(|frame| {
        let mut face = **frame.face.as_ref().unwrap();
        let [left, right] = FACE_EYE_OUTER.map(|index| face[index]);
        for (side, eye) in [left, right].into_iter().enumerate() {
            face[FACE_EYE_INNER[side]] = eye.lerp(left.midpoint(right), 0.6);
            face[FACE_BROW[side]] = eye - Vec3::Y * 0.25 * left.distance(right);
        }
        let pivot = left.midpoint(right) + Vec3::Z * left.distance(right);
        let face = std::array::from_fn(|index| moved(frame.time.as_secs_f32(), index, face[index], pivot));
        Landmarks { face: Some(Arc::new(face)), ..frame }
    });
    let folder = tempdir().unwrap();
    polysign("translate").arg(write_pose(folder.path().join("face.pose"), frames)).json().remove(0)
}

#[test]
fn a_headshake_negates_and_raised_brows_ask() {
    let text_of = |result: &serde_json::Value| result["captions"][0]["text"].as_str().unwrap().to_owned();
    let still = caption_with_face(|_, _, point, _| point);
    assert!(text_of(&still).ends_with("help.") && !text_of(&still).contains("n't") && !text_of(&still).contains("not"));

    let shaken = caption_with_face(|time, _, point, pivot| {
        let angle = if (2.5..3.9).contains(&time) { 0.25 * (time * 2.5 * std::f32::consts::TAU).sin() } else { 0.0 };
        pivot + Quat::from_rotation_y(angle) * (point - pivot)
    });
    assert_eq!(signs(&shaken)[1]["marks"], serde_json::json!(["headshake"]));
    assert!(text_of(&shaken).contains("n't need") || text_of(&shaken).contains("not need"), "{}", text_of(&shaken));

    let raised = caption_with_face(|time, index, point, _| {
        point - Vec3::Y * if time > 1.3 && FACE_BROW.contains(&index) { 6.0 } else { 0.0 }
    });
    assert_eq!(signs(&raised)[2]["marks"], serde_json::json!(["raised_brows"]));
    assert!(text_of(&raised).ends_with('?'), "{}", text_of(&raised));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2, ..ProptestConfig::default() })]

    /// Most of these mean nothing, which is when a fluent model is most tempted.
    #[test]
    fn no_run_of_signs_gains_or_loses_a_negation_or_a_name(
        runs in prop::collection::vec(prop::collection::vec(prop::sample::select(
            &["I", "YOU", "NOT", "NEVER", "WANT", "GO", "DOG", "SICK", "WHY", "FINISH", "TOMORROW", "DOCTOR", "R-A-V-I", "…"][..]), 1..7), 60),
    ) {
        let lines: Vec<_> = runs.iter().map(|run| run.join(" ")).collect();
        for (run, said) in runs.iter().zip(text("signs", "en", &lines.iter().map(String::as_str).collect::<Vec<_>>())) {
            let (count, said) = (|sign| run.iter().filter(|own| **own == sign).count(), said.to_lowercase().replace("n't", " not"));
            for (sign, word) in [("NOT", "not"), ("NEVER", "never"), ("R-A-V-I", "ravi"), ("DOG", "dog"), ("DOCTOR", "doctor")] {
                prop_assert_eq!(said.matches(word).count(), count(sign), "{:?} became {}", run, said);
            }
            prop_assert_eq!(said.contains('…'), count("…") > 0);
        }
    }
}

#[test]
fn a_hand_before_the_face_is_no_headshake() {
    let Some(drink) = video("17734") else { return };
    assert_eq!(polysign("translate").arg(drink).succeeds(), "Drink.\n");
}
