//! `polysign translate`

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail, ensure};
use polysign_pipeline::{Transcript, language::Language, signs::Style};

use crate::{
    batch,
    cli::TranslateArgs,
    documents::{Document, Format},
    output::{self, OutputFile},
    setup::Engine,
    terminal::say,
};

pub(super) fn run(args: &TranslateArgs) -> Result<bool> {
    let (format, is_one) = (args.format, args.inputs.len() == 1);
    let can_be_joined = matches!(format, Format::Txt | Format::Json);
    ensure!(
        is_one || can_be_joined || args.out.is_some(),
        "each input needs a file of its own; name a folder with --out"
    );
    let paths = args.out.as_deref().map(|out| output_paths(out, &args.inputs, format)).transpose()?;
    let files = paths.map(|paths| OutputFile::claim(paths, &args.inputs, args.force)).transpose()?;
    let engine = Engine::start(&args.models)?;
    ensure!(
        args.to == Language::En || !engine.pack.writes_sentences(),
        "this pack writes its own language; leave out --to"
    );
    let (controls, style) = (engine.controls(), if args.isolated { Style::Isolated } else { Style::Recording });
    controls.set_languages(&[args.to]);
    controls.set_measures_shares(format == Format::Json);

    batch::transcribe(&engine, &controls, &args.inputs, style, |index, Transcript { duration, captions, .. }| {
        let input = &args.inputs[index];
        if captions.is_empty() {
            say(format_args!("no signing was seen in {}", input.display()));
        }
        let document =
            Document { input, duration, device: engine.runtime.device(), signers: vec![captions.iter().collect()] };
        if let Some(files) = &files {
            return files[index].write(|file| document.write(format, Some(files[index].folder()), file));
        }
        let mut bytes = Vec::new();
        document.write(format, None, &mut bytes)?;
        let label = if format == Format::Txt && !is_one { format!("{}: ", input.display()) } else { String::new() };
        output::print(&String::from_utf8(bytes)?.lines().flat_map(|line| [&label, line, "\n"]).collect::<String>())
    })
}

/// One file for each input.
fn output_paths(out: &Path, inputs: &[PathBuf], format: Format) -> Result<Vec<PathBuf>> {
    let is_folder = out.is_dir() || out.to_string_lossy().ends_with(std::path::is_separator);
    if inputs.len() == 1 && !is_folder {
        return Ok(vec![out.to_owned()]);
    }
    let mut taken = HashMap::new();
    let path_for = |input: &PathBuf| {
        let path = out.join(input.file_stem().unwrap_or("input".as_ref())).with_added_extension(format.extension());
        // Some file systems ignore case.
        if let Some(other) = taken.insert(path.to_string_lossy().to_lowercase(), input.clone()) {
            bail!(
                "{} and {} would both be written to {}; rename one",
                other.display(),
                input.display(),
                path.display()
            );
        }
        Ok(path)
    };
    inputs.iter().map(path_for).collect()
}
