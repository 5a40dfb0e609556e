//! What Polysign stores for a user. Each format has a version, and types apart from those that the program runs on,
//! so that changing the program changes no file. `tests/fixtures/released/` holds a file of each from each release.

pub(crate) mod caption;
pub(crate) mod review;
pub(crate) mod settings;

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use polysign_pipeline::signs::lessons::Lessons;

/// Where the user's settings, lessons and reviews are kept.
pub(crate) fn home() -> Result<PathBuf> {
    let chosen = std::env::var_os("POLYSIGN_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
    chosen
        .or_else(|| Some(dirs::data_dir()?.join("polysign")))
        .context("this user has no data folder; set POLYSIGN_HOME")
}

pub(crate) fn lessons(home: &Path) -> Lessons {
    Lessons::in_folder(home.join("lessons"))
}

pub(crate) fn reviews(home: &Path) -> PathBuf {
    home.join("reviews")
}

/// Renames a damaged file to a name that is free, so that nothing is written over it.
fn set_aside(path: &Path) -> io::Result<PathBuf> {
    let mut names = (1..1000).map(|number| path.with_added_extension(format!("damaged-{number}")));
    let free = names.find(|name| !name.exists()).ok_or(io::ErrorKind::AlreadyExists)?;
    fs::rename(path, &free).map(|()| free)
}
