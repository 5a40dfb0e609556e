//! Real, running signing.

use std::{fmt::Write, fs};

use tempfile::tempdir;

use crate::support::{Run, corpus, polysign, video, words};

#[test]
fn fluent_asl_gets_real_words_at_the_rate_of_real_signs() {
    let Some(data) = corpus() else { return };
    let (table, folder) = (fs::read_to_string(data.join("fluent/asl.tsv")).unwrap(), tempdir().unwrap());
    let mut manifest = "input\tsentence\tnearby\ttalk\n".to_owned();
    // Two talks that the pack did not learn from.
    let rows = table.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    for row in rows.filter(|row| ["_0-JkwZ9o4Q", "_2u0MkRqpjA"].contains(&row[2])).step_by(2) {
        writeln!(manifest, "{}/fluent/{}\t{}\t{} {}\t{}", data.display(), row[0], row[4], row[5], row[6], row[2])
            .unwrap();
    }
    fs::write(folder.path().join("talks.tsv"), manifest).unwrap();
    let report = polysign("eval").arg(folder.path().join("talks.tsv")).json().remove(0);
    let figure = |name: &str| report[name].as_f64().unwrap();
    assert!((1.2..2.6).contains(&figure("spans_per_second")), "{report}");
    assert!(figure("shown_words") >= 4.0 && figure("shown_right") >= 50.0, "{report}");
    assert!(figure("likeliest_recall") > 10.0_f64.max(2.0 * figure("likeliest_recall_by_chance")), "{report}");
}

#[test]
fn german_sign_language_is_marked_as_signing_but_gets_hardly_a_word() {
    let Some(data) = corpus() else { return };
    let mut videos: Vec<_> = fs::read_dir(data.join("phoenix/video")).unwrap().map(|it| it.unwrap().path()).collect();
    videos.sort();
    // Training took every other one, from the first.
    let results = polysign("translate").args(videos.iter().skip(1).step_by(4)).args(["--to", "signs"]).json();
    let minutes = results.iter().map(|result| result["duration"].as_f64().unwrap()).sum::<f64>() / 60.0;
    let (gaps, shown): (Vec<_>, Vec<_>) = results.iter().flat_map(words).partition(|&word| word == "…");
    assert!(shown.len() as f64 <= 10.0 * minutes && gaps.len() as f64 > 40.0 * minutes, "{shown:?}, {}", gaps.len());
}

#[test]
fn a_short_vocabulary_makes_its_signs_surer_and_takes_in_no_other() {
    let Some(book) = video("69241") else { return };
    let folder = tempdir().unwrap();
    let shown = |listed: &str| {
        fs::write(folder.path().join("list"), listed).unwrap();
        let result = polysign("translate").arg(&book).arg("--vocabulary").arg(folder.path().join("list")).json();
        words(&result[0]).join(" ")
    };
    assert_eq!(shown("book\ndrink\ncomputer\nbefore\nchair"), "book");
    assert_eq!(shown("mother\ndrink\ncomputer\nbefore\nchair"), "…");
}
