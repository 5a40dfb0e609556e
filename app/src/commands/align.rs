//! `polysign align`

use std::{
    fs::File,
    io::{self, BufReader},
    path::Path,
    thread,
};

use anyhow::{Context, Result};
use polysign_pipeline::language::alignment::{self, Method, Vectors};
use serde_json::json;

use crate::{
    cli::AlignArgs,
    output::{self, OutputFile},
};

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
