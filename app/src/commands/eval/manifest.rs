//! The table of inputs and the signs that each holds.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use csv::{ReaderBuilder, StringRecord, Trim};
use polysign_pipeline::signs::Vocabulary;

use super::alignment::LONGEST;
use crate::text_file;

/// The most words in the name of one sign.
const LONGEST_NAME: usize = 4;

pub(super) struct Row {
    pub(super) input: PathBuf,
    /// In the pack's spelling, where it has the sign.
    pub(super) signs: Vec<String>,
    pub(super) signer: Option<String>,
    /// When each sign ends, in seconds, if the table says.
    pub(super) ends: Vec<f64>,
}

pub(super) fn read(path: &Path, vocabulary: &Vocabulary, isolated: bool) -> Result<Vec<Row>> {
    let text = text_file::read(path)?.replace("\r\n", "\n").replace('\r', "\n");
    let folder = path.parent().unwrap_or(Path::new(""));
    parse(&text, folder, vocabulary, isolated).with_context(|| format!("cannot use {}", path.display()))
}

fn parse(text: &str, folder: &Path, vocabulary: &Vocabulary, isolated: bool) -> Result<Vec<Row>> {
    // The header is the first row that names both columns, and the separator is whichever shows it.
    for delimiter in *b"\t,;|" {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
        let mut records = builder.from_reader(text.as_bytes()).into_records();
        let column = |record: &StringRecord, names: &[&str]| {
            record.iter().position(|cell| names.iter().any(|name| cell.eq_ignore_ascii_case(name)))
        };
        let header = records.by_ref().flatten().find_map(|record| {
            let required = (column(&record, &["input"])?, column(&record, &["signs", "sign"])?);
            Some((required, column(&record, &["signer"]), column(&record, &["ends"])))
        });
        let Some(((input, signs), signer, ends)) = header else { continue };

        let mut rows = Vec::new();
        for record in records {
            let record = record?;
            let cell = |index: Option<usize>| record.get(index?).filter(|cell| !cell.is_empty());
            if record.iter().all(str::is_empty) {
                continue;
            }
            let row = || {
                let input = folder.join(cell(Some(input)).context("it has no input")?);
                let names = cell(Some(signs)).unwrap_or("");
                let signs = split_signs(names, vocabulary, isolated);
                ensure!(!isolated || signs.len() == 1, "with --isolated each row needs one sign");
                ensure!(signs.len() <= LONGEST, "it has more than the limit of {LONGEST} signs");
                let times = cell(ends).unwrap_or("").split_whitespace().map(|time| time.replace(',', ".").parse());
                let ends: Vec<f64> = times.collect::<Result<_, _>>().context("its ends are not numbers")?;
                ensure!(ends.is_empty() || ends.len() == signs.len(), "it needs one end for each sign");
                Ok(Row { input, signs, signer: cell(signer).map(str::to_owned), ends })
            };
            rows.push(row().with_context(|| format!("line {}", record.position().map_or(0, csv::Position::line)))?);
        }
        ensure!(!rows.is_empty(), "it lists no inputs");
        return Ok(rows);
    }
    bail!("it has no header row with the columns input and signs")
}

/// Signs are separated by spaces, and some names hold one, so the longest name that the pack knows wins.
fn split_signs(names: &str, vocabulary: &Vocabulary, is_one: bool) -> Vec<String> {
    let words: Vec<_> = names.split_whitespace().collect();
    let (mut rest, mut signs) = (&words[..], Vec::new());
    while !rest.is_empty() {
        let is_known = |&count: &usize| vocabulary.find(&rest[..count].join(" ")).is_some();
        let count = if is_one { rest.len() } else { (1..=rest.len().min(LONGEST_NAME)).rfind(is_known).unwrap_or(1) };
        let name = rest[..count].join(" ");
        signs.push(vocabulary.find(&name).map_or_else(|| name.to_lowercase(), str::to_owned));
        rest = &rest[count..];
    }
    signs
}
