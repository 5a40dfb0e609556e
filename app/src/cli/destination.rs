//! Where each input's captions go: a file, a folder of files, or standard output.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail, ensure};
use clap::{Args, ValueEnum};

use super::output;
use crate::{
    exchange::{Document, Format, OutputFile},
    stored::{self, Stored},
    terminal::fault,
};

#[derive(Debug, Args)]
pub(super) struct DestinationArgs {
    /// How to write the captions: as the extension of --out says, or else txt, unless given
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    /// A file for one input, or a folder for several
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// Replace files that exist
    #[arg(long, requires = "out")]
    force: bool,
}

pub(super) struct Destination {
    pub(super) format: Format,
    is_one: bool,
    files: Option<Vec<OutputFile>>,
}

impl Destination {
    /// Checks `--out` before any work is done. `also_read` are the work's other files, and its folders of models.
    pub(super) fn claim(args: &DestinationArgs, inputs: &[PathBuf], also_read: &[Option<&PathBuf>]) -> Result<Self> {
        let (is_one, out) = (inputs.len() == 1, args.out.as_deref());
        let file =
            out.filter(|out| is_one && !out.is_dir() && !out.to_string_lossy().ends_with(std::path::is_separator));
        let named = file.and_then(|file| Format::from_str(file.extension()?.to_str()?, true).ok());
        let format = args.format.or(named).unwrap_or_default();
        let Some(out) = out else {
            let can_be_joined = matches!(format, Format::Txt | Format::Json);
            ensure!(is_one || can_be_joined, "each input needs a file of its own; name a folder with --out");
            return Ok(Self { format, is_one, files: None });
        };
        let paths = file.map_or_else(|| paths_in(out, inputs, format), |file| Ok(vec![file.to_owned()]))?;
        let mut read = inputs.to_vec();
        read.extend(also_read.iter().flatten().flat_map(|path| files_read(path)));
        read.extend(stored::home().iter().flat_map(|home| Stored::ALL.map(|kind| kind.files(home)).concat()));
        Ok(Self { format, is_one, files: Some(OutputFile::claim(paths, &read, args.force)?) })
    }

    /// Writes the captions of the input at `index`. A file that cannot be written does not stop the others.
    pub(super) fn write(&self, index: usize, document: &Document<'_>, is_whole: bool) -> Result<()> {
        if let Some(files) = &self.files {
            let own = &files[index];
            own.write_result(is_whole, |file| document.write(self.format, Some(own.folder()), file))
                .unwrap_or_else(fault);
            return Ok(());
        }
        let mut bytes = Vec::new();
        document.write(self.format, None, &mut bytes)?;
        let is_labelled = self.format == Format::Txt && !self.is_one;
        let label =
            if is_labelled { format!("{}: ", document.input.display()).replace('\n', "\\n") } else { String::new() };
        output::print(&String::from_utf8(bytes)?.lines().flat_map(|line| [&label, line, "\n"]).collect::<String>())
    }
}

/// A file, or the models' files in a folder.
fn files_read(path: &Path) -> Vec<PathBuf> {
    let is_model = |path: &PathBuf| {
        path.extension().is_some_and(|own| ["json", "onnx", "safetensors"].iter().any(|it| own == *it))
    };
    match fs::read_dir(path) {
        Ok(entries) => entries.flatten().map(|entry| entry.path()).filter(is_model).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

/// One file for each input.
fn paths_in(out: &Path, inputs: &[PathBuf], format: Format) -> Result<Vec<PathBuf>> {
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
