//! Where results go. A file is replaced only when asked, and appears whole or not at all.

use std::{
    fmt::Write as _,
    fs,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use polysign_pipeline::files;
use serde_json::Value;

use crate::{cli::ReportFormat, terminal};

/// A file that may be written.
pub(crate) struct OutputFile {
    path: PathBuf,
}

impl OutputFile {
    /// Checks `paths` before any work is done for them.
    pub(crate) fn claim(paths: Vec<PathBuf>, inputs: &[PathBuf], force: bool) -> Result<Vec<Self>> {
        let inputs: std::collections::HashSet<_> =
            inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
        let claim = |path: PathBuf| {
            // Through a link, the file that it names is the one to write.
            let file = Self { path: path.canonicalize().unwrap_or_else(|_| path.clone()) };
            let check = || {
                ensure!(!inputs.contains(&file.path), "it is an input");
                if let Ok(existing) = fs::metadata(&file.path) {
                    ensure!(existing.is_file(), "it is not a regular file");
                    ensure!(force || existing.len() == 0, "it exists; add --force to replace it");
                }
                fs::create_dir_all(file.folder())?;
                tempfile::tempfile_in(file.folder())?;
                Ok(())
            };
            check().with_context(|| format!("cannot write {}", path.display())).map(|()| file)
        };
        paths.into_iter().map(claim).collect()
    }

    pub(crate) fn write(&self, fill: impl FnOnce(&mut BufWriter<&fs::File>) -> io::Result<()>) -> Result<()> {
        files::write_whole(&self.path, fill).with_context(|| format!("cannot write {}", self.path.display()))
    }

    pub(crate) fn folder(&self) -> &Path {
        files::folder_of(&self.path)
    }
}

/// Writes to standard output. Unlike `print!`, this reports a closed pipe as an error.
pub(crate) fn print(text: &str) -> Result<()> {
    Ok(terminal::beside_progress(|| io::stdout().write_all(text.as_bytes()))?)
}

/// Prints figures as one line of JSON, or as an indented list.
pub(crate) fn print_report(report: &Value, format: ReportFormat) -> Result<()> {
    fn list(text: &mut String, fields: &Value, depth: usize) -> std::fmt::Result {
        for (name, value) in fields.as_object().into_iter().flatten() {
            let name = format!("{:depth$}{name}", "");
            match value {
                Value::Null => {}
                Value::Object(_) => {
                    writeln!(text, "{name}")?;
                    list(text, value, depth + 2)?;
                }
                Value::String(value) => writeln!(text, "{name:<36} {value}")?,
                _ => writeln!(text, "{name:<36} {value}")?,
            }
        }
        Ok(())
    }
    let mut text = String::new();
    match format {
        ReportFormat::Json => writeln!(text, "{report}")?,
        ReportFormat::Txt => list(&mut text, report, 0)?,
    }
    print(&text)
}

/// To two decimal places.
pub(crate) fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

/// The value that `share` of the values do not exceed.
pub(crate) fn percentile(values: &mut [f64], share: f64) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    values.get(((values.len() as f64 * share).ceil() as usize).saturating_sub(1)).copied().map(rounded)
}
