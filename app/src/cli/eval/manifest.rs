//! The table of inputs, and the signs or the sentence that each holds.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use polysign_pipeline::signs::Vocabulary;

use super::alignment::LONGEST;
use crate::{cli::corpus::listing::SENTENCE, exchange::table};

const SIGNS: table::Column = &["signs", "sign"];

pub(super) struct Row {
    pub(super) input: PathBuf,
    /// In the pack's spelling, where it has the sign. `None` if the table has only sentences.
    pub(super) signs: Option<Vec<String>>,
    pub(super) sentence: Option<String>,
    pub(super) signer: Option<String>,
    /// The sentences before and after, if the table has such a column; and the talk that they are from.
    pub(super) nearby: Option<String>,
    pub(super) talk: Option<String>,
    /// When each sign starts and ends, in seconds, if the table says.
    pub(super) starts: Vec<f64>,
    pub(super) ends: Vec<f64>,
}

/// People type labels as they do sentences: "book." and "“Book”," are BOOK. A taught word keeps any marks of its own.
fn without_punctuation(names: &str, vocabulary: &Vocabulary) -> String {
    let words = names.split_whitespace().map(|word| match vocabulary.find(word) {
        Some(_) => word.to_owned(),
        None => word.replace([',', ';'], " ").trim_matches(|mark| ".!?:।…\"'“”„‘’«»()[] ".contains(mark)).to_owned(),
    });
    vocabulary.find(names).map_or_else(|| words.collect::<Vec<_>>().join(" "), str::to_owned)
}

pub(super) fn read(path: &Path, vocabulary: &Vocabulary, isolated: bool) -> Result<Vec<Row>> {
    let row = |row: &table::Row| {
        ensure!(
            !row.overflows(),
            "it has more cells than the header; put quotation marks around any that holds a separator"
        );
        let input = path.with_file_name(row.get(&["input"]).context("it has no input")?);
        let names = without_punctuation(row.get(SIGNS).unwrap_or(""), vocabulary);
        let mut signs: Vec<_> = vocabulary.split(&names).into_iter().map(|(word, _)| word).collect();
        if isolated && signs.len() > 1 {
            signs = vec![names];
        }
        ensure!(!isolated || !row.has(SIGNS) || signs.len() == 1, "with --isolated each row needs one sign");
        ensure!(signs.len() <= LONGEST, "it has more than the limit of {LONGEST} signs");
        let [starts, ends] = [&["starts"], &["ends"]].map(|column| {
            let times = row.get(column).unwrap_or("").split_whitespace().map(|time| time.replace(',', ".").parse());
            times.collect::<Result<Vec<f64>, _>>().with_context(|| format!("its {} are not numbers", column[0]))
        });
        let (starts, ends) = (starts?, ends?);
        ensure!(!row.has(&["starts"]) || starts.len() == ends.len(), "it needs one end for each start");
        ensure!(ends.is_empty() || !row.has(SIGNS) || ends.len() == signs.len(), "it needs one end for each sign");
        let sentence = row.has(SENTENCE).then(|| row.get(SENTENCE).unwrap_or("").to_owned());
        Ok(Row {
            input,
            signs: row.has(SIGNS).then_some(signs),
            sentence,
            signer: row.get(&["signer"]).map(str::to_owned),
            nearby: row.has(&["nearby"]).then(|| row.get(&["nearby"]).unwrap_or("").to_owned()),
            talk: row.get(&["talk"]).map(str::to_owned),
            starts,
            ends,
        })
    };
    let rows = table::read(path, [&["input"], &["signs", "sign", "sentence", "translation", "starts"]])?;
    rows.iter()
        .map(|own| row(own).with_context(|| format!("cannot use {}: line {}", path.display(), own.line)))
        .collect()
}
