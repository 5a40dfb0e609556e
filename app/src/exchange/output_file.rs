//! The guard on every file that a user names for output. It is replaced only when asked, is never an input, and
//! appears whole or not at all.

use std::{
    fs,
    io::{self, BufWriter},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use polysign_pipeline::files;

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
