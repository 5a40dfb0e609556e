//! `polysign corpus`: tracks a corpus, and stores each sentence's features for training.

pub(super) mod listing;

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, UNIX_EPOCH},
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use listing::Entry;
use polysign_pipeline::{
    Pipeline, files,
    source::{self, MAX_SIDE, Pictures},
};

use super::batch;
use crate::{
    engine::{DeviceChoice, Engine, ModelArgs},
    terminal::say,
};

pub(super) const TABLE: &str = "corpus.tsv";
const CLIPS: &str = "clips";
/// Of a clip's name, in hexadecimal digits.
const NAME_LENGTH: usize = 32;
/// A corpus with no dev split gives up every tenth row for one, if it has this many.
const LEAST_TO_SPLIT: usize = 100;

#[derive(Debug, Args)]
pub(super) struct CorpusArgs {
    /// Tables of videos and their sentences, or SRT, VTT or EAF files named after their recordings
    #[arg(required = true, value_name = "LIST")]
    lists: Vec<PathBuf>,
    /// The folder to prepare the corpus in. What an earlier run did there is not done again
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Where the videos are, if not beside the lists
    #[arg(long, value_name = "DIR")]
    videos: Option<PathBuf>,
    /// The tier of an EAF file that holds the sentences
    #[arg(long, value_name = "NAME")]
    tier: Option<String>,
    /// Go on without the rows that cannot be used
    #[arg(long)]
    skip_missing: bool,
    /// Where the networks run
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    device: DeviceChoice,
}

/// Returns whether every row that was listed could be tracked.
pub(super) fn run(args: &CorpusArgs) -> Result<bool> {
    let (rows, label) = (listing::read(args)?, if args.skip_missing { "warning" } else { "error" });
    let listed = rows.len();
    let mut entries: Vec<_> = rows
        .into_iter()
        .filter_map(|row| row.inspect_err(|fault| say(format_args!("{label}: {fault:#}"))).ok())
        .collect();
    let faulty = listed - entries.len();
    ensure!(
        faulty == 0 || args.skip_missing,
        "{faulty} of {listed} rows cannot be used; correct them, or add --skip-missing"
    );
    ensure!(!entries.is_empty(), "no row can be used");
    if entries.len() >= LEAST_TO_SPLIT && entries.iter().all(|entry| entry.split == "train") {
        entries.iter_mut().skip(9).step_by(10).for_each(|entry| entry.split = "dev");
    }
    let table = args.out.join(TABLE);
    let is_ours = || {
        fs::read(&table)
            .map_or(true, |text| text.starts_with(b"split\tinput\tsentence\n") && args.out.join(CLIPS).is_dir())
    };
    ensure!(is_ours(), "cannot write {}: it exists, and is not a prepared corpus", table.display());
    fs::create_dir_all(args.out.join(CLIPS)).with_context(|| format!("cannot write {}", args.out.display()))?;
    files::remove_drafts(&args.out.join(CLIPS));

    let engine = Engine::start_in(None, &ModelArgs { device: args.device, ..ModelArgs::default() })?.0;
    let mut writer = csv::WriterBuilder::new().delimiter(b'\t').from_writer(Vec::new());
    writer.write_record(["split", "input", "sentence"])?;
    let (mut stored, extractors) = (0, engine.pack.extractors_hash());
    let prepare = |pipeline: &mut Pipeline, entry: &Entry, _: &mut dyn FnMut(f32)| {
        prepare(pipeline, entry, &extractors, &args.out)
    };
    batch::each(&engine, &engine.controls(), &entries, prepare, |index, name| {
        let Entry { origin, split, sentence, .. } = &entries[index];
        match name {
            Ok(name) => {
                writer.write_record([split, name.as_str(), sentence])?;
                stored += 1;
            }
            Err(fault) => say(format_args!("{label}: {origin}: {fault:#}")),
        }
        Ok(())
    })?;
    ensure!(stored > 0, "no sentence could be prepared, so {} was not written", table.display());
    let text = writer.into_inner()?;
    let write = files::write_whole(&table, |file| std::io::Write::write_all(file, &text));
    write.with_context(|| format!("cannot write {}", table.display()))?;
    say(format_args!("prepared {stored} of {listed} sentences in {}", args.out.display()));
    Ok(stored == entries.len() || args.skip_missing)
}

/// Returns the name of the entry's features. Those that an earlier run stored are kept, unless the video or
/// the extractors have changed.
fn prepare(
    pipeline: &mut Pipeline,
    Entry { input, stretch, .. }: &Entry,
    extractors: &str,
    out: &Path,
) -> Result<String> {
    let (facts, path) = (fs::metadata(input)?, input.canonicalize()?);
    let modified = facts.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    let (start, length) =
        stretch.as_ref().map_or((Duration::ZERO, Duration::MAX), |it| (it.start, it.end.saturating_sub(it.start)));
    let numbers = [facts.len().into(), modified.as_nanos(), start.as_nanos(), length.as_nanos()].map(u128::to_le_bytes);
    let hash =
        files::content_hash([extractors.as_bytes(), numbers.as_flattened(), path.as_os_str().as_encoded_bytes()]);
    let name = format!("{CLIPS}/{}.safetensors", &hash[..NAME_LENGTH]);
    if out.join(&name).exists() {
        return Ok(name);
    }
    let source =
        if facts.is_dir() { Box::new(Pictures::open(input)?) } else { source::open_from(input, start, MAX_SIDE)? };
    let frames = pipeline.track_stretch(source, length, "sentence")?;
    let clip = pipeline.clip(&frames)?.context("no signing was seen in it")?;
    clip.save(&out.join(&name)).with_context(|| format!("cannot write in {}", out.display()))?;
    Ok(name)
}
