//! `polysign translate`

use std::{
    collections::HashMap,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use polysign_pipeline::{
    Transcript,
    captions::Caption,
    inference::Device,
    signs::{Style, seconds},
};
use serde::Serialize;

use crate::{
    batch,
    cli::{Format, TranslateArgs},
    output::{self, OutputFile},
    setup,
    terminal::say,
};

/// The version of the JSON format. Adding a field does not change it.
const JSON_VERSION: u32 = 1;

#[derive(Serialize)]
struct Json<'a> {
    input: &'a str,
    duration: f64,
    device: Device,
    captions: &'a [Caption],
    version: u32,
}

pub(super) fn run(args: &TranslateArgs) -> Result<bool> {
    let pack = setup::pack(&args.models)?;
    let paths = args.out.as_deref().map(|out| output_paths(out, &args.inputs, args.format)).transpose()?;
    let files = paths.map(|paths| OutputFile::claim(paths, &args.inputs, args.force)).transpose()?;
    let runtime = setup::runtime(args.models.device)?;
    let style = if args.isolated { Style::Isolated } else { Style::Recording };

    batch::transcribe(&runtime, &pack, &args.inputs, style, |index, Transcript { duration, captions, .. }| {
        let input = &args.inputs[index].to_string_lossy();
        if captions.is_empty() {
            say(format_args!("no signing was seen in {input}"));
        }
        let text = match args.format {
            Format::Json => {
                let (duration, device) = (seconds(duration), runtime.device());
                serde_json::to_string(&Json { input, duration, device, captions: &captions, version: JSON_VERSION })?
                    + "\n"
            }
            Format::Txt => {
                let label = if files.is_none() && args.inputs.len() > 1 { format!("{input}: ") } else { String::new() };
                captions.iter().flat_map(|caption| [&label, &caption.text, "\n"]).collect()
            }
        };
        match &files {
            Some(files) => files[index].write(|file| file.write_all(text.as_bytes())),
            None => output::print(&text),
        }
    })
}

/// One file for each input.
fn output_paths(out: &Path, inputs: &[PathBuf], format: Format) -> Result<Vec<PathBuf>> {
    let is_folder = out.is_dir() || out.to_string_lossy().ends_with(std::path::is_separator);
    if inputs.len() == 1 && !is_folder {
        return Ok(vec![out.to_owned()]);
    }
    let extension = match format {
        Format::Txt => "txt",
        Format::Json => "json",
    };
    let mut taken = HashMap::new();
    let path_for = |input: &PathBuf| {
        let path = out.join(input.file_stem().unwrap_or("input".as_ref())).with_added_extension(extension);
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
