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
    /// When each sign ends, in seconds, if the table says.
    pub(super) ends: Vec<f64>,
}

pub(super) fn read(path: &Path, vocabulary: &Vocabulary, isolated: bool) -> Result<Vec<Row>> {
    let row = |row: &table::Row| {
        ensure!(
            !row.overflows(),
            "it has more cells than the header; put quotation marks around any that holds a separator"
        );
        let input = path.with_file_name(row.get(&["input"]).context("it has no input")?);
        let names = row.get(SIGNS).unwrap_or("");
        let mut signs: Vec<_> = vocabulary.split(names).into_iter().map(|(word, _)| word).collect();
        if isolated && signs.len() > 1 {
            signs = vec![names.to_owned()];
        }
        ensure!(!isolated || !row.has(SIGNS) || signs.len() == 1, "with --isolated each row needs one sign");
        ensure!(signs.len() <= LONGEST, "it has more than the limit of {LONGEST} signs");
        let times = row.get(&["ends"]).unwrap_or("").split_whitespace().map(|time| time.replace(',', ".").parse());
        let ends: Vec<f64> = times.collect::<Result<_, _>>().context("its ends are not numbers")?;
        ensure!(ends.is_empty() || ends.len() == signs.len(), "it needs one end for each sign");
        let sentence = row.has(SENTENCE).then(|| row.get(SENTENCE).unwrap_or("").to_owned());
        Ok(Row {
            input,
            signs: row.has(SIGNS).then_some(signs),
            sentence,
            signer: row.get(&["signer"]).map(str::to_owned),
            ends,
        })
    };
    let rows = table::read(path, [&["input"], &["signs", "sign", "sentence", "translation"]])?;
    rows.iter()
        .map(|own| row(own).with_context(|| format!("cannot use {}: line {}", path.display(), own.line)))
        .collect()
}
