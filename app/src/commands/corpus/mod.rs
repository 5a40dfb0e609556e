//! `polysign corpus`: tracks a corpus, and stores each sentence's features for training.

pub(super) mod listing;

use std::{
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    path::Path,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use listing::Entry;
use polysign_pipeline::{
    Pipeline, files,
    source::{self, MAX_SIDE, Pictures},
};

use crate::{
    batch,
    cli::{CorpusArgs, ModelArgs},
    setup::Engine,
    terminal::say,
};

pub(super) const TABLE: &str = "corpus.tsv";
const CLIPS: &str = "clips";
const LONGEST_CLIP: Duration = Duration::from_mins(1);
/// A corpus with no dev split gives up every tenth row for one, if it has this many.
const LEAST_TO_SPLIT: usize = 100;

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

    let engine = Engine::start_in(None, &ModelArgs { device: args.device, ..ModelArgs::default() })?.0;
    let mut writer = csv::WriterBuilder::new().delimiter(b'\t').from_writer(Vec::new());
    writer.write_record(["split", "input", "sentence"])?;
    let mut stored = 0;
    let prepare = |pipeline: &mut Pipeline, entry: &Entry, _: &mut dyn FnMut(f32)| prepare(pipeline, entry, &args.out);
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
    let text = writer.into_inner()?;
    let write = files::write_whole(&table, |file| std::io::Write::write_all(file, &text));
    write.with_context(|| format!("cannot write {}", table.display()))?;
    say(format_args!("prepared {stored} of {listed} sentences in {}", args.out.display()));
    Ok(stored == entries.len() || args.skip_missing)
}

/// Returns the name of the entry's features. Those that an earlier run stored are kept, unless the video has changed.
fn prepare(pipeline: &mut Pipeline, Entry { input, stretch, .. }: &Entry, out: &Path) -> Result<String> {
    let (facts, mut hasher) = (fs::metadata(input)?, DefaultHasher::new());
    (input.canonicalize()?, facts.len(), facts.modified().ok(), stretch).hash(&mut hasher);
    let name = format!("{CLIPS}/{:016x}.safetensors", hasher.finish());
    if out.join(&name).exists() {
        return Ok(name);
    }
    let (start, length) =
        stretch.as_ref().map_or((Duration::ZERO, Duration::MAX), |it| (it.start, it.end.saturating_sub(it.start)));
    let source =
        if facts.is_dir() { Box::new(Pictures::open(input)?) } else { source::open_from(input, start, MAX_SIDE)? };
    let too_long = || format!("it is longer than the limit of {} s for one sentence", LONGEST_CLIP.as_secs());
    ensure!(source.duration().is_none_or(|all| all.min(length) <= LONGEST_CLIP), too_long());
    let mut frames = Vec::new();
    for frame in pipeline.track(source) {
        let frame = frame?;
        if frame.time > length {
            break;
        }
        ensure!(frame.time <= LONGEST_CLIP, too_long());
        frames.push(frame);
    }
    let clip = pipeline.clip(&frames)?.context("no signing was seen in it")?;
    clip.save(&out.join(&name)).with_context(|| format!("cannot write in {}", out.display()))?;
    Ok(name)
}
