//! `polysign eval`

mod alignment;
mod manifest;
mod tally;
mod text_scores;

use std::{collections::BTreeMap, path::Path};

use anyhow::{Result, ensure};
use polysign_pipeline::signs::Style;
use serde_json::{Value, json};
use tally::Tally;

use crate::{batch, cli::EvalArgs, output, setup, terminal::say, text_file};

pub(super) fn run(args: &EvalArgs) -> Result<bool> {
    let (report, all_read) = match &args.manifest {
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

fn score_manifest(path: &Path, args: &EvalArgs) -> Result<(Value, bool)> {
    let pack = setup::pack(&args.models)?;
    let rows = manifest::read(path, &pack.vocabulary, args.isolated)?;
    let runtime = setup::runtime(args.models.device)?;
    let inputs: Vec<_> = rows.iter().map(|row| row.input.clone()).collect();
    let mut transcripts: Vec<_> = rows.iter().map(|_| None).collect();
    let style = if args.isolated { Style::Isolated } else { Style::Recording };
    let all_read = batch::transcribe(&runtime, &pack, &inputs, style, |index, transcript| {
        transcripts[index] = Some(transcript);
        Ok(())
    })?;
    if !all_read {
        say("warning: signs in inputs that could not be read count as missed");
    }

    let (mut all, mut by_signer) = (Tally::default(), BTreeMap::<_, Tally>::new());
    for (row, transcript) in rows.iter().zip(transcripts) {
        let transcript = transcript.unwrap_or_default();
        all.add(row, &transcript, &pack.vocabulary);
        if let Some(signer) = &row.signer {
            by_signer.entry(signer).or_default().add(row, &transcript, &pack.vocabulary);
        }
    }
    let mut report = all.report(args.isolated);
    report["confusions"] = all.commonest_confusions();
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
