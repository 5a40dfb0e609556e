//! The guard on every file that a user names for output. It is replaced only when asked, is never an input, and
//! appears whole or not at all.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::{self, BufWriter},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use polysign_pipeline::files;

/// A file that may be written.
pub(crate) struct OutputFile {
    path: PathBuf,
    may_replace: bool,
}

impl OutputFile {
    /// Checks `paths` before any work is done for them. `inputs` are all the files that the work reads.
    pub(crate) fn claim(paths: Vec<PathBuf>, inputs: &[PathBuf], force: bool) -> Result<Vec<Self>> {
        let inputs: HashSet<_> = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
        let mut checked_folders = HashSet::new();
        let claim = |path: PathBuf| {
            // Through a link, the file that it names is the one to write.
            let file = Self { path: path.canonicalize().unwrap_or_else(|_| path.clone()), may_replace: force };
            let mut check = || {
                ensure!(!inputs.contains(&file.path), "it is an input");
                if let Ok(existing) = fs::metadata(&file.path) {
                    ensure!(existing.is_file(), "it is not a regular file");
                    ensure!(force || existing.len() == 0, "it exists; add --force to replace it");
                }
                if checked_folders.insert(file.folder().to_owned()) {
                    fs::create_dir_all(file.folder())?;
                    tempfile::tempfile_in(file.folder())?;
                    files::remove_drafts(file.folder());
                }
                Ok(())
            };
            check().with_context(|| format!("cannot write {}", path.display())).map(|()| file)
        };
        paths.into_iter().map(claim).collect()
    }

    /// Writes the result of work that went well.
    pub(crate) fn write(&self, fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> Result<()> {
        self.write_result(true, fill)
    }

    /// A result that is not whole never replaces a file, and nor does any unless that was asked for. It is then
    /// written beside that file, so that neither is lost, and the error says where.
    pub(crate) fn write_result(
        &self,
        is_whole: bool,
        fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
    ) -> Result<()> {
        let about = || format!("cannot write {}", self.path.display());
        if self.may_replace && is_whole {
            return files::write_whole(&self.path, fill).with_context(about);
        }
        let (label, reason) =
            if is_whole { ("new", "it appeared during the run") } else { ("partial", "the new result is incomplete") };
        let beside = |number| {
            let named = self.path.with_extension(format!("{label}-{number}"));
            named.with_added_extension(self.path.extension().unwrap_or_default())
        };
        let written = files::write_new(&self.path, (1..1000).map(beside), fill).with_context(about)?;
        if written != self.path {
            bail!("{} is kept as it was, since {reason}; the result is in {}", self.path.display(), written.display());
        }
        Ok(())
    }

    pub(crate) fn folder(&self) -> &Path {
        files::folder_of(&self.path)
    }
}
