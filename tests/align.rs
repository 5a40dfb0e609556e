//! `polysign align`'s files. The training package's tests compare its figures with NumPy's.

use std::{fmt::Write, fs};

use polysign_pipeline::language::alignment::{Vectors, read_dictionary};
use proptest::{prelude::*, test_runner::RngSeed};
use tempfile::tempdir;

use crate::support::{Run, assert_says, polysign};

/// The second language is the first with its axes exchanged and one of them turned round.
fn vectors(prefix: char) -> String {
    (0..200_u32).fold("200 4\n".to_owned(), |mut text, word| {
        let [a, b, c, d] = [1.0, 2.3, 3.7, 5.9].map(|rate: f64| (rate * f64::from(word * word + 1)).sin());
        let row = if prefix == 's' { [a, b, c, d] } else { [c, -a, d, b] };
        writeln!(text, "{prefix}{word} {} ", row.map(|value| format!("{value:.4}")).join(" ")).unwrap();
        text
    })
}

#[test]
fn a_turned_language_is_mapped_back_and_a_malformed_file_is_refused_by_its_line() {
    let folder = tempdir().unwrap();
    let pairs =
        |words: std::ops::Range<u32>| words.map(|word| format!("s{word}\tt{word}")).collect::<Vec<_>>().join("\r\n");
    let align = |source: &str, seed: &str| {
        for (name, text) in
            [("s.vec", source), ("t.vec", &vectors('t')), ("seed", seed), ("test", &(pairs(100..199) + "\nabsent t0"))]
        {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let mut command = polysign("align");
        command.current_dir(folder.path()).args([
            "s.vec",
            "t.vec",
            "--dictionary",
            "seed",
            "--test",
            "test",
            "--out",
            "out.vec",
            "--force",
        ]);
        command
    };
    let report = &align(&vectors('s'), &pairs(0..20)).arg("--no-csls").json()[0];
    assert_eq!(
        (&report["source_to_target"]["all"]["at_1"], &report["source_to_target"]["all"]["coverage"]),
        (&100.0.into(), &99.0.into())
    );
    assert_eq!((&report["seed_pairs"], &report["last_pairs"]), (&20.into(), &200.into()));
    assert!(fs::read_to_string(folder.path().join("out.vec")).unwrap().starts_with("200 4\ns0 -0.40"));

    for (source, seed, cause) in [
        (vectors('s').replace("s7 ", "s7 x"), pairs(0..20), "s.vec: line 9: \"x"),
        (vectors('s').replace("s7 ", "s7 1 "), pairs(0..20), "line 9: it has 5 numbers, not 4"),
        (vectors('s').replacen("200", "99999999999", 1), pairs(0..20), "line 1: it promises 99999999999 vectors"),
        (vectors('s'), pairs(0..2) + "\n\ns3", "seed: line 4: it has 1 words"),
        (vectors('s'), "t1 s1".to_owned(), "is the source language its first column?"),
    ] {
        assert_says(&align(&source, &seed).fails().1, cause);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_refused_or_survives_being_written(text in "(([a-b0-9]{1,2}( (-?[0-9]{1,2}|1e38|nan|x|)){1,3}|)\r?\n){0,4}") {
        prop_assert!(read_dictionary(text.as_bytes()).map_or_else(|error| error.to_string().starts_with("line "), |pairs| pairs.len() <= 4));
        if let Ok(vectors) = Vectors::read(text.as_bytes(), usize::MAX) {
            let mut bytes = Vec::new();
            vectors.write(&mut bytes).unwrap();
            prop_assert_eq!(Vectors::read(&bytes[..], usize::MAX).unwrap().width(), vectors.width());
        }
    }
}
