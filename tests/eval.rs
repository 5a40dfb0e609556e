//! `polysign eval`, and the accuracy that it finds.

use std::fs;

use tempfile::tempdir;

use crate::support::{DEMO, Run, assert_says, corpus, polysign};

#[test]
fn most_validation_videos_are_named_rightly() {
    let Some(data) = corpus() else { return };
    let clips = fs::read_to_string(data.join("wlasl/clips.tsv")).unwrap();
    let rows =
        clips.lines().map(|line| line.split('\t').collect::<Vec<_>>()).filter(|row| row[2] == "val" && row[8] == "1");
    let rows = rows.step_by(5).map(|row| format!("{}/wlasl/video/{}.mp4\t{}\n", data.display(), row[0], row[1]));
    let folder = tempdir().unwrap();
    let manifest = folder.path().join("val.tsv");
    fs::write(&manifest, ["input\tsigns\n".to_owned()].into_iter().chain(rows).collect::<String>()).unwrap();
    let mut eval = polysign("eval");
    let report =
        &eval.arg(manifest).args(["--isolated", "--vocabulary"]).arg(data.join("wlasl/wlasl100.txt")).json()[0];
    assert_eq!(report["inputs"], 62);
    assert!(report["top1"].as_f64().unwrap() >= 85.0, "{report}");
}

#[test]
fn errors_are_counted_alike_however_the_manifest_was_saved() {
    let folder = tempdir().unwrap();
    fs::copy(DEMO, folder.path().join("the demo.pose")).unwrap();
    let report = |text: &str| {
        fs::write(folder.path().join("list"), text).unwrap();
        polysign("eval").arg(folder.path().join("list")).json().remove(0)
    };
    // One sign is another word for the same sign, one is wrong, and one was never made.
    let signs = "who want ice cream man must help finish cook now hat";
    let clean = report(&format!("input\tsigns\tsigner\nthe demo.pose\t{signs}\tA\n"));
    assert_eq!([&clean["word_error_rate"], &clean["shown_right"], &clean["signs_shown_as_word"]], [30.0, 88.89, 90.0]);
    assert_eq!([&clean["confusions"]["ice cream read as book"], &clean["by_signer"]["A"]["signs"]], [1, 10]);
    let untidy = format!(
        "\u{feff}Test set;;\r\n;;\r\nSigner; Signs ;INPUT\r\nA;\"{}\";the demo.pose\r\n;;\r\n",
        signs.to_uppercase()
    );
    assert_eq!(report(&untidy), clean);
    let punctuated = "Who want “ice cream”? Man, must help. Finish cook,now hat.";
    assert_eq!(report(&format!("input\tsigns\tsigner\nthe demo.pose\t{punctuated}\tA\n")), clean);

    fs::write(folder.path().join("list"), "clip,word\na.mp4,book\n").unwrap();
    assert_says(&polysign("eval").arg(folder.path().join("list")).fails().1, "the columns input and signs");
}

#[test]
fn two_texts_are_scored_line_by_line() {
    let folder = tempdir().unwrap();
    let [said, meant] = ["said", "meant"].map(|name| folder.path().join(name));
    fs::write(&said, "The cat sat on the mat, twice.\nIt costs 3.50 a day\n").unwrap();
    fs::write(&meant, "The cat sat on a mat, twice.\r\nIt costs 3.50 each day, I think.\r\n\r\n").unwrap();
    let mut eval = polysign("eval");
    let report = &eval.arg("--score").args([&said, &meant]).json()[0];
    // BLEU as sacreBLEU gives it.
    assert_eq!([&report["bleu4"], &report["rouge_l"], &report["word_error_rate"]], [38.85, 73.02, 35.71]);

    fs::write(&said, "One line\n").unwrap();
    assert_says(&eval.fails().1, "has 1 lines");
}
