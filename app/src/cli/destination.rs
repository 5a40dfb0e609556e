//! Where each input's captions go: a file, a folder of files, or standard output.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail, ensure};

use super::output;
use crate::exchange::{Document, Format, OutputFile};

pub(super) struct Destination {
    format: Format,
    is_one: bool,
    files: Option<Vec<OutputFile>>,
}

impl Destination {
    /// Checks `--out` before any work is done.
    pub(super) fn claim(inputs: &[PathBuf], format: Format, out: Option<&Path>, force: bool) -> Result<Self> {
        let (is_one, can_be_joined) = (inputs.len() == 1, matches!(format, Format::Txt | Format::Json));
        ensure!(
            is_one || can_be_joined || out.is_some(),
            "each input needs a file of its own; name a folder with --out"
        );
        let files = out.map(|out| OutputFile::claim(output_paths(out, inputs, format)?, inputs, force)).transpose()?;
        Ok(Self { format, is_one, files })
    }

    /// Writes the captions of the input at `index`.
    pub(super) fn write(&self, index: usize, document: &Document<'_>) -> Result<()> {
        if let Some(files) = &self.files {
            return files[index].write(|file| document.write(self.format, Some(files[index].folder()), file));
        }
        let mut bytes = Vec::new();
        document.write(self.format, None, &mut bytes)?;
        let is_labelled = self.format == Format::Txt && !self.is_one;
        let label =
            if is_labelled { format!("{}: ", document.input.display()).replace('\n', "\\n") } else { String::new() };
        output::print(&String::from_utf8(bytes)?.lines().flat_map(|line| [&label, line, "\n"]).collect::<String>())
    }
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
