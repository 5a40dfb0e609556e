//! `polysign align`

use std::{
    fs::File,
    io::{self, BufReader},
    num::NonZero,
    path::{Path, PathBuf},
    thread,
};

use anyhow::{Context, Result};
use clap::Args;
use polysign_pipeline::language::alignment::{self, Method, Vectors};
use serde_json::json;

use super::output::{self, ReportFormat};
use crate::exchange::OutputFile;

#[derive(Debug, Args)]
#[allow(clippy::struct_excessive_bools, reason = "each is a switch")]
pub(super) struct AlignArgs {
    /// The vectors to map, as a fastText .vec file
    source: PathBuf,
    /// The vectors to map them onto
    target: PathBuf,
    /// The seed: on each line a source word and a target word
    #[arg(long, value_name = "FILE")]
    dictionary: PathBuf,
    /// Report precision on this dictionary, both ways
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// Write the mapped source vectors here
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long, requires = "out")]
    force: bool,
    /// Read only this many words of each language
    #[arg(long, value_name = "N", default_value_t = 200_000)]
    words: usize,
    /// Fit by least squares, not by an orthogonal map
    #[arg(long)]
    no_procrustes: bool,
    /// Find neighbours by cosine, not by CSLS
    #[arg(long)]
    no_csls: bool,
    /// How many times to fit again, with the words that are each other's nearest; 0 is none
    #[arg(long, value_name = "N", default_value_t = 1)]
    refine: usize,
    /// How many of the commonest words a refinement looks at
    #[arg(long, value_name = "N", default_value = "15000")]
    commonest: NonZero<usize>,
    /// Leave out the last fit, by canonical correlation analysis
    #[arg(long)]
    no_cca: bool,
    /// How to print the report
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: ReportFormat,
}

fn read<T>(path: &Path, parse: impl FnOnce(BufReader<File>) -> io::Result<T>) -> Result<T> {
    let parsed = File::open(path).and_then(|file| parse(BufReader::with_capacity(1 << 20, file)));
    parsed.with_context(|| format!("cannot read {}", path.display()))
}

pub(super) fn run(args: &AlignArgs) -> Result<()> {
    let inputs: Vec<_> =
        [&args.source, &args.target, &args.dictionary].into_iter().chain(&args.test).cloned().collect();
    let files = OutputFile::claim(args.out.iter().cloned().collect(), &inputs, args.force)?;
    let dictionary = read(&args.dictionary, alignment::read_dictionary)?;
    let test = args.test.as_deref().map(|path| read(path, alignment::read_dictionary)).transpose()?;
    let vectors = |path| read(path, |file| Vectors::read(file, args.words));
    let (mut source, target) = thread::scope(|scope| {
        let target = thread::Builder::new().name("vectors".into()).spawn_scoped(scope, || vectors(&args.target))?;
        anyhow::Ok((vectors(&args.source)?, target.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?))
    })?;

    let (procrustes, csls, cca) = (!args.no_procrustes, !args.no_csls, !args.no_cca);
    let method = Method { procrustes, csls, cca, refinements: args.refine, commonest: args.commonest.get() };
    let [seed, last] = alignment::align(&mut source, &target, &dictionary, method)?;
    files.iter().try_for_each(|file| file.write(|file| source.write(file)))?;

    let mut report = json!({"dictionary_pairs": dictionary.len(), "seed_pairs": seed, "last_pairs": last});
    if let Some(test) = &test {
        let forward: Vec<_> = test.iter().map(|(word, other)| (word.as_str(), other.as_str())).collect();
        let backward: Vec<_> = forward.iter().map(|&(word, other)| (other, word)).collect();
        for (name, from, onto, pairs) in
            [("source_to_target", &source, &target, forward), ("target_to_source", &target, &source, backward)]
        {
            let [all, spelled_differently] = alignment::precision(from, onto, &pairs, csls);
            report[name] = json!({"all": all, "spelled_differently": spelled_differently});
        }
    }
    output::print_report(&report, args.format)
}
