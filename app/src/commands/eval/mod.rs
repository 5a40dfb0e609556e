//! `polysign eval`

mod alignment;
mod manifest;
mod tally;
mod text_scores;

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result, ensure};
use polysign_pipeline::{
    Transcript,
    language::Language,
    signs::{Clip, SentenceWriter, Style},
};
use serde_json::{Value, json};
use tally::Tally;

use super::corpus;
use crate::{batch, cli::EvalArgs, output, setup::Engine, table, terminal::say, text_file};

pub(super) fn run(args: &EvalArgs) -> Result<bool> {
    let (report, all_read) = match &args.manifest {
        Some(folder) if folder.is_dir() => (score_corpus(folder, args)?, true),
        Some(manifest) => score_manifest(manifest, args)?,
        None => (score_texts(&args.score[0], &args.score[1])?, true),
    };
    output::print_report(&report, args.format)?;
    Ok(all_read)
}

fn score_texts(said: &Path, meant: &Path) -> Result<Value> {
    let (said_text, meant_text) = (text_file::read(said)?, text_file::read(meant)?);
    let [mut ours, mut theirs] = [&said_text, &meant_text].map(|text| text.lines().collect::<Vec<_>>());
    // An empty line is an empty sentence, unless it is only padding past the other file's end.
    let filled = |lines: &[&str]| lines.iter().rposition(|line| !line.trim().is_empty()).map_or(0, |last| last + 1);
    let count = filled(&ours).max(filled(&theirs));
    let (said, meant) = (said.display(), meant.display());
    ensure!(filled(&theirs) > 0, "{meant} has no text to score against");
    ensure!(ours.len().min(theirs.len()) >= count, "{said} has {} lines, but {meant} has {}", ours.len(), theirs.len());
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
    let said = rows.iter().map(write).collect::<Result<Vec<_>>>()?;
    text_scores::score(&said, &rows.iter().map(|row| row.get(&["sentence"]).unwrap_or("")).collect::<Vec<_>>())
}

fn score_manifest(path: &Path, args: &EvalArgs) -> Result<(Value, bool)> {
    let engine = Engine::start(&args.models)?;
    let (pack, controls) = (&engine.pack, engine.controls());
    let rows = manifest::read(path, &pack.vocabulary, args.isolated)?;
    let sentences: Option<Vec<_>> = rows.iter().map(|row| row.sentence.as_deref()).collect();
    controls.set_languages(&[if sentences.is_some() { args.to } else { Language::Signs }]);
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

    let texts = transcripts
        .iter()
        .map(|it| it.captions.iter().map(|caption| caption.text.as_str()).collect::<Vec<_>>().join(" "));
    let text_scores = sentences.map(|meant| text_scores::score(&texts.collect::<Vec<_>>(), &meant)).transpose()?;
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
