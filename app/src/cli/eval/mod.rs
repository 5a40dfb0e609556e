//! `polysign eval`

mod alignment;
mod boundaries;
mod fluent;
mod manifest;
mod tally;
mod text_scores;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use polysign_pipeline::{
    Transcript,
    language::Language,
    signs::{Clip, SentenceWriter, Style},
};
use serde_json::{Value, json};
use tally::Tally;

use super::{
    batch, corpus,
    options::language,
    output::{self, ReportFormat},
};
use crate::{
    engine::{Engine, ModelArgs},
    exchange::{table, text_file},
    terminal::say,
};

#[derive(Debug, Args)]
pub(super) struct EvalArgs {
    /// A table with the columns input and signs or sentence; or the folder of a prepared corpus
    #[arg(required_unless_present = "score")]
    manifest: Option<PathBuf>,
    /// Score two text files, line by line
    #[arg(long, num_args = 2, value_names = ["SAID", "MEANT"], conflicts_with_all = ["manifest", "isolated"])]
    score: Vec<PathBuf>,
    /// How to print the report
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: ReportFormat,
    /// The language of the table's sentences
    #[arg(long, value_parser = language(), default_value = "en", ignore_case = true)]
    to: Language,
    /// Which part of a prepared corpus to score
    #[arg(long, default_value = "test", value_parser = ["train", "dev", "test"])]
    split: String,
    /// Each input is exactly one sign: report top-1 and top-5 accuracy
    #[arg(long)]
    isolated: bool,
    #[command(flatten)]
    models: ModelArgs,
}

pub(super) fn run(args: &EvalArgs) -> Result<bool> {
    let (report, all_read) = match &args.manifest {
        Some(folder) if folder.is_dir() => (score_corpus(folder, args)?, true),
        Some(manifest) => score_manifest(manifest, args)?,
        None => (score_texts(&args.score[0], &args.score[1])?, true),
    };
    output::print_report(&report, args.format)?;
    Ok(all_read)
}

fn score_texts(hypothesis: &Path, reference: &Path) -> Result<Value> {
    let (hypothesis_text, reference_text) = (text_file::read(hypothesis)?, text_file::read(reference)?);
    let [mut ours, mut theirs] = [&hypothesis_text, &reference_text].map(|text| text.lines().collect::<Vec<_>>());
    // An empty line is an empty sentence, unless it is only padding past the other file's end.
    let filled = |lines: &[&str]| lines.iter().rposition(|line| !line.trim().is_empty()).map_or(0, |last| last + 1);
    let count = filled(&ours).max(filled(&theirs));
    let (hypothesis, reference) = (hypothesis.display(), reference.display());
    ensure!(filled(&theirs) > 0, "{reference} has no text to score against");
    ensure!(
        ours.len().min(theirs.len()) >= count,
        "{hypothesis} has {} lines, but {reference} has {}",
        ours.len(),
        theirs.len()
    );
    ours.truncate(count);
    theirs.truncate(count);
    text_scores::score(&ours, &theirs)
}

/// One split of a corpus that has been prepared for training, whose features spare tracking it again.
fn score_corpus(folder: &Path, args: &EvalArgs) -> Result<Value> {
    let mut rows = table::read(&folder.join(corpus::TABLE), [&["input"], &["sentence"]])?;
    rows.retain(|row| row.get(&["split"]) == Some(&args.split));
    ensure!(!rows.is_empty(), "{} has no {} split", folder.display(), args.split);
    let engine = Engine::start(&args.models)?;
    let mut writer = SentenceWriter::new(&engine.runtime, &engine.pack)?;
    let write = |row: &table::Row| {
        let input = row.get(&["input"]).unwrap_or("");
        let clip =
            || Clip::open(&folder.join(input)).with_context(|| format!("cannot read {}", folder.join(input).display()));
        Ok(if engine.pack.reads_text() { writer.of_text(input)? } else { writer.of_clip(&clip()?)? })
    };
    let hypothesis = rows.iter().map(write).collect::<Result<Vec<_>>>()?;
    text_scores::score(&hypothesis, &rows.iter().map(|row| row.get(&["sentence"]).unwrap_or("")).collect::<Vec<_>>())
}

fn score_manifest(path: &Path, args: &EvalArgs) -> Result<(Value, bool)> {
    let engine = Engine::start(&args.models)?;
    let (pack, controls) = (&engine.pack, engine.controls());
    let rows = manifest::read(path, &pack.vocabulary, args.isolated)?;
    let sentences: Option<Vec<_>> =
        rows.iter().map(|row| row.sentence.as_deref().filter(|_| row.nearby.is_none())).collect();
    // A pack that writes sentences is scored in its own language.
    controls.set_languages(Some(args.to).filter(|_| sentences.is_some() && !pack.writes_sentences()).as_slice());
    controls.set_measures_shares(false);
    let inputs: Vec<_> = rows.iter().map(|row| row.input.clone()).collect();
    let mut transcripts: Vec<_> = rows.iter().map(|_| Transcript::default()).collect();
    let style = if args.isolated { Style::Isolated } else { Style::Recording };
    let all_read = batch::transcribe(&engine, &controls, &inputs, style, |index, transcript| {
        transcripts[index] = transcript;
        Ok(())
    })?;
    if !all_read {
        say("warning: signs in inputs that could not be read count as missed");
    }

    if rows[0].nearby.is_some() {
        return Ok((fluent::score(&rows, &transcripts, &pack.vocabulary), all_read));
    } else if rows.iter().any(|row| !row.starts.is_empty()) {
        return Ok((boundaries::score(&rows, &transcripts), all_read));
    }
    let texts = transcripts
        .iter()
        .map(|it| it.captions.iter().map(|caption| caption.text.as_str()).collect::<Vec<_>>().join(" "));
    let text_scores =
        sentences.map(|reference| text_scores::score(&texts.collect::<Vec<_>>(), &reference)).transpose()?;
    if let (None, Some(scores)) = (&rows[0].signs, &text_scores) {
        return Ok((scores.clone(), all_read));
    }

    let (mut all, mut by_signer) = (Tally::default(), BTreeMap::<_, Tally>::new());
    for (row, transcript) in rows.iter().zip(transcripts) {
        all.add(row, &transcript, &pack.vocabulary);
        if let Some(signer) = &row.signer {
            by_signer.entry(signer).or_default().add(row, &transcript, &pack.vocabulary);
        }
    }
    let mut report = all.report(args.isolated);
    report["confusions"] = all.commonest_confusions();
    if let Some(scores) = text_scores {
        report["sentences"] = scores;
    }
    if !by_signer.is_empty() {
        report["by_signer"] = json!({});
        for (signer, tally) in by_signer {
            report["by_signer"][signer] = tally.brief(args.isolated);
        }
    }
    Ok((report, all_read))
}

/// `part` as a percentage of `whole`, if there is any whole.
fn percent(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| output::rounded(100.0 * part as f64 / whole as f64))
}
