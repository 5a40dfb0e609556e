//! Signs to sentences, translation, and the grammar of the face.

use std::{
    fs,
    sync::{Arc, LazyLock},
};

use glam::{Quat, Vec3};
use polysign_pipeline::{
    landmarks::{FACE_BROW, FACE_EYE_INNER, FACE_EYE_OUTER, Landmarks},
    language::{
        Glosses,
        Language::{self, De, En, Hi, Signs},
        QUICK_PHRASES, Refusal, Translation, Translator,
    },
    signs::{Mark, Pack, Sign},
};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::support::{Run, assert_says, corpus, demo_between, polysign, runtime, signs, video, write_pose};

static TRANSLATOR: LazyLock<Translator> = LazyLock::new(|| Translator::new(&runtime()));
static PACK: LazyLock<Pack> = LazyLock::new(|| Pack::bundled().unwrap());

fn translation(from: Language, to: Language, line: &str) -> Translation {
    match from {
        Signs => TRANSLATOR.translate_glosses(&Glosses::parse(line, &PACK.vocabulary), to).unwrap(),
        _ => TRANSLATOR.translate_text(line, from, to).unwrap(),
    }
}

/// The text of a line that must not be declined.
#[track_caller]
fn translated(from: Language, to: Language, line: &str) -> String {
    let Translation { text, language, declined } = translation(from, to, line);
    assert_eq!((language, declined), (to, None), "{line}");
    text
}

/// Each part of `pattern`, between commas, is words of which one must be there, or after "!" of which none may be.
fn fits(text: &str, pattern: &str) -> bool {
    let has = |words: &str| words.split('|').any(|word| text.to_lowercase().contains(word));
    pattern.split(", ").all(|part| part.strip_prefix('!').map_or_else(|| has(part), |words| !has(words)))
}

#[test]
fn no_line_whose_meaning_was_once_changed_is_changed_now() {
    // What the table's fifth column means for the words of a translation, row by row.
    let patterns = [
        "23 dollar",
        "75 dollar",
        "17 euros",
        "15 drops",
        "14 days, a tablet|one tablet|a pill|one pill",
        "60 साल|60 वर्ष",
        "500,000 rupees, need|want",
        "at most three, tablets|pills, day|daily",
        "1500 mg",
        "1,500 euros",
        "morgen, zwei, nacht|abend, !uhr",
        "एक बार, हफ़्ते|हफ्ते|सप्ताह, नहीं",
        "eine tablette, alle acht stunden",
        "½, after, tablet|pill",
        "9 uhr abends",
        "6 uhr morgens, jeden tag, !. jeden",
        "4:45 uhr",
        "7:30",
        "3:30 uhr",
        "may 3, not|n't",
        "day after tomorrow",
        "rauche nicht, trinke, !trinke nicht",
        "nein, will, !nicht",
        "नहीं, साँस|सांस",
        "come, !not|n't",
        "harmless",
        "बंद",
        "schluck, nicht",
        "allergic to nuts",
        "rechts",
        "mark hat|mark rief",
        "bill wird|bill zahlt|bill bezahlt",
        "gebärden",
        "पल",
        "mother is sick, father is not|father isn't|not father|not my father",
        "want tea, not coffee, !don't want tea",
        "baby eats|baby ate|baby is eating",
        "chest pain, !helping|helps",
        "i'm deaf|i am deaf, need an interpreter",
        "finished|is out, need more, !needed",
        "haven't eaten|have not eaten|didn't eat",
    ];
    let Some(data) = corpus() else { return };
    let table = fs::read_to_string(data.join("../cases/changed-meaning.tsv")).unwrap();
    let rows: Vec<Vec<_>> = table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    assert_eq!(rows.len(), patterns.len());
    let mut accepted = 0;
    for (row, pattern) in rows.iter().zip(patterns) {
        let [from, to] = [0, 1].map(|cell| Language::ALL.into_iter().find(|it| it.code() == row[cell]).unwrap());
        let Translation { text, language, declined } = translation(from, to, row[2]);
        if declined.is_some() {
            assert!(language == from && text.to_lowercase().starts_with(&row[2].to_lowercase()), "{text}");
        } else {
            assert!(fits(&text, pattern), "{} became {text}, and must keep: {}", row[2], row[4]);
            accepted += 1;
        }
    }
    assert!(2 * accepted > rows.len(), "only {accepted} were translated");
}

#[test]
fn signs_become_sentences_in_three_languages() {
    for (to, signs, pattern) in [
        (En, "YOU NAME WHAT", "what is your name?"),
        (En, "my name A-N-N-A", "my name is anna."),
        (En, "YESTERDAY I BUY CAR", "i bought a car, yesterday"),
        (En, "YOU HUNGRY?", "are you hungry?"),
        (En, "I WANT NOT COFFEE", "i don't want coffee."),
        (En, "S-U-E HAVE 347 BOOK", "sue has 347 books."),
        (En, "I WANT … TOMORROW", "i want …, tomorrow"),
        (Hi, "YOU NAME WHAT", "नाम क्या है?"),
        (De, "my name A-N-N-A", "anna, name|heiße"),
    ] {
        let text = translated(Signs, to, signs);
        assert!(fits(&text, pattern), "{signs} became {text}");
    }
}

#[test]
fn a_declined_line_says_why_and_which_language_its_fallback_is_in() {
    for (from, to, line, text, language, reason) in [
        (Signs, De, "MOTHER FATHER CALL", "Mother father call.", Signs, Refusal::Ambiguous),
        (Signs, Hi, "I HAVE RECLINER", "I have a recliner.", En, Refusal::UnknownWord),
        (En, De, "I am tired. Take 1,5 mg.", "I am tired. Take 1,5 mg.", En, Refusal::Quantity),
        (Signs, En, "POLICE CALL PLEASE", "Police call please.", Signs, Refusal::Ambiguous),
        (Hi, De, "बैठो ना।", "बैठो ना।", Hi, Refusal::Ambiguous),
    ] {
        assert_eq!(
            translation(from, to, line),
            Translation { text: text.to_owned(), language, declined: Some(reason) }
        );
    }
}

#[test]
fn text_goes_between_any_two_languages_with_its_names_and_quantities() {
    for (from, to, line, pattern) in [
        (En, De, "I am tired. Where is the station?", "ich bin müde. wo ist der bahnhof?"),
        (Hi, En, "मुझे पानी चाहिए।", "water"),
        (De, Hi, "Wo ist mein Buch?", "किताब"),
        (En, Hi, "Dr. Smith is not available today.", "dr. smith, नहीं"),
        (En, Hi, "I need two rooms.", "दो कमर"),
        (En, De, "Anna's not here.", "anna ist nicht hier"),
        (En, De, "Call O'Brien.", "o'brien"),
        (De, En, "Herr Koch kommt morgen.", "koch, tomorrow"),
        (De, En, "Kommen Sie am 3. Mai um halb acht.", "come on may 3 at 7:30."),
    ] {
        let text = translated(from, to, line);
        assert!(fits(&text, pattern), "{line} became {text}");
    }
}

#[test]
fn typing_as_people_do_gives_the_same_result() {
    for (typed, careful) in [
        ("I cant breathe.", "I can't breathe."),
        ("i dont want coffee.", "I don’t want coffee."),
        ("No I want it.", "No, I want it."),
        ("I DON'T WANT COFFEE.", "I don't want coffee."),
        ("I do NOT want to go.", "I do not want to go."),
        ("Take 500mg.", "Take 500 mg."),
    ] {
        assert_eq!(translated(En, De, typed), translated(En, De, careful));
    }
}

#[test]
fn quick_phrases_have_fixed_translations_in_every_direction() {
    for phrase in QUICK_PHRASES {
        let [hindi, german] = [Hi, De].map(|to| translated(En, to, phrase));
        assert_eq!([translated(Hi, De, &hindi), translated(De, En, &german)], [german.as_str(), phrase]);
    }
    assert_eq!(translated(En, De, "please sign that again"), "Bitte gebärden Sie das noch einmal.");
}

#[test]
fn short_lines_are_told_apart_by_language() {
    for (line, language) in
        [("Wo ist das?", De), ("Danke", De), ("I will die", En), ("Was it Tom?", En), ("OK", En), ("ठीक है", Hi)]
    {
        assert_eq!(TRANSLATOR.language_of(line).unwrap(), language, "{line}");
    }
}

#[test]
fn the_command_names_lines_that_it_declines_or_cannot_read_and_the_rest_stay_in_step() {
    let run =
        |format, input: &[u8]| polysign("text").args(["--from", "en", "--to", "de", "--format", format]).given(input);
    let input = [b"\xef\xbb\xbfYes.\r\n\xff\xfe\n", &b"x".repeat(300_000)[..], b"\nTake 1,5 mg.\r\rNo. Yes."].concat();
    let (output, errors) = run("txt", &input);
    assert_eq!(output, "Ja.\n\n\nTake 1,5 mg.\n\nNein. Ja.\n");
    for part in ["line 2: it is not UTF-8", "line 3: it is longer than the limit", "line 4: not translated: a number"] {
        assert_says(&errors, part);
    }

    let wide: Vec<_> = "\u{feff}Yes.\r\nTake 1,5 mg.\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let lines: Vec<Value> = run("json", &wide).0.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        lines,
        [
            json!({"text": "Ja.", "language": "de", "declined": null}),
            json!({"text": "Take 1,5 mg.", "language": "en", "declined": "quantity"})
        ]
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
    // With only its own words allowed, the moving head does not cost a sign its word.
    let (pose, words) = (write_pose(folder.path().join("face.pose"), frames), folder.path().join("words"));
    std::fs::write(&words, "man\nneed\nhelp").unwrap();
    polysign("translate").arg(pose).arg("--vocabulary").arg(words).json().remove(0)
}

#[test]
fn a_headshake_and_raised_brows_are_shown_and_change_no_sentence() {
    let still = caption_with_face(|_, _, point, _| point);
    let shaken = caption_with_face(|time, _, point, pivot| {
        let angle = if (2.5..3.9).contains(&time) { 0.25 * (time * 2.5 * std::f32::consts::TAU).sin() } else { 0.0 };
        pivot + Quat::from_rotation_y(angle) * (point - pivot)
    });
    let raised = caption_with_face(|time, index, point, _| {
        point - Vec3::Y * if time > 1.3 && FACE_BROW.contains(&index) { 6.0 } else { 0.0 }
    });
    assert_eq!(signs(&shaken)[1]["marks"], json!(["headshake"]));
    assert_eq!(signs(&raised)[2]["marks"], json!(["raised_brows"]));
    for marked in [shaken, raised] {
        assert_eq!(marked["captions"][0]["text"], still["captions"][0]["text"]);
    }
}

#[test]
fn a_mark_that_a_person_sets_negates_or_asks_until_it_is_removed() {
    let mut signs =
        [Some("you"), Some("hungry"), None].map(|word| Sign { word: word.map(str::to_owned), ..Sign::default() });
    let mut toggled = |mark: Mark, index: usize, count| {
        mark.toggle(&mut signs[index].marks);
        TRANSLATOR.translate_glosses(&Glosses::of(&signs[..count]), En).unwrap().text
    };
    assert!(fits(&toggled(Mark::Negation, 1, 2), "not hungry.|n't hungry."));
    assert!(fits(&toggled(Mark::Negation, 1, 2), "re hungry."));
    assert!(fits(&toggled(Mark::Negation, 2, 3), "…, not|n't"));
    assert_eq!(toggled(Mark::Question, 1, 2), "Are you hungry?");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 60, ..ProptestConfig::default() })]

    /// Most of these mean nothing, which is when a fluent model is most tempted.
    #[test]
    fn no_run_of_signs_gains_or_loses_a_negation_or_a_name(
        run in prop::collection::vec(prop::sample::select(
            &["I", "YOU", "NOT", "NEVER", "WANT", "GO", "DOG", "SICK", "WHY", "FINISH", "TOMORROW", "DOCTOR", "R-A-V-I", "…"][..]), 1..7),
    ) {
        let said = translation(Signs, En, &run.join(" ")).text;
        let (count, said) = (|sign| run.iter().filter(|own| **own == sign).count(), said.to_lowercase().replace("n't", " not"));
        for (sign, word) in [("NOT", "not"), ("NEVER", "never"), ("R-A-V-I", "ravi"), ("DOG", "dog"), ("DOCTOR", "doctor")] {
            prop_assert_eq!(said.matches(word).count(), count(sign), "{:?} became {}", run, said);
        }
        prop_assert_eq!(said.contains('…'), count("…") > 0);
    }
}

#[test]
fn a_hand_before_the_face_is_no_headshake() {
    let Some(drink) = video("17734") else { return };
    assert_eq!(polysign("translate").arg(drink).succeeds(), "Drink.\n");
}
