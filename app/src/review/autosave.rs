//! Saves a review as it changes.

use std::{
    fs::{File, TryLockError},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Result, bail};
use polysign_pipeline::files;

use super::project::Project;
use crate::{
    jobs::{self, Job},
    shared::Shared,
    stored,
};

/// How often captions that have only arrived are saved, and how often a save that failed is tried again.
const INTERVAL: Duration = Duration::from_secs(3);

pub(super) struct Autosave {
    pub(super) path: PathBuf,
    /// Why the last save failed.
    pub(super) fault: Option<String>,
    /// When to save what has changed.
    pub(super) due: Option<Instant>,
    /// Those that are under way, oldest first.
    pub(super) saves: Vec<Job<()>>,
    /// Keeps a second copy of the app from saving over this one's work.
    _lock: Option<File>,
}

impl Autosave {
    pub(super) fn new(path: PathBuf, home: &Path) -> Result<Self> {
        Ok(Self { _lock: lock(&path, home)?, path, fault: None, due: Some(Instant::now()), saves: Vec::new() })
    }

    /// For a person's edit.
    pub(super) fn save_at_once(&mut self) {
        self.due = Some(Instant::now());
    }

    /// For what the program can do again.
    pub(super) fn save_soon(&mut self) {
        self.due.get_or_insert(Instant::now() + INTERVAL);
    }

    pub(super) fn is_saved(&self) -> bool {
        self.due.is_none() && self.saves.is_empty()
    }

    /// Takes in how saves went, and starts one if it is due and none is under way.
    pub(super) fn tick(&mut self, shared: &Shared, project: &Project) {
        for outcome in jobs::all_finished(&mut self.saves) {
            self.fault = outcome.err().map(|error| format!("{error:#}"));
            if self.fault.is_some() {
                self.save_soon();
            }
        }
        if self.saves.is_empty() && self.due.is_some_and(|due| due <= Instant::now()) {
            self.flush(shared, project);
        }
    }

    /// Queues a save now, if anything has changed.
    pub(super) fn flush(&mut self, shared: &Shared, project: &Project) {
        if self.due.take().is_some() {
            let (project, path) = (project.clone(), self.path.clone());
            self.saves.push(shared.files.run_to_end("save the review", move |()| project.stored().save(&path)));
        }
    }
}

/// Where a lock cannot be made, neither can a save, and that will say so.
pub(super) fn lock(path: &Path, home: &Path) -> Result<Option<File>> {
    let (folder, hash) = (stored::reviews(home), crc32fast::hash(path.as_os_str().as_encoded_bytes()));
    let create = || File::create(folder.join(format!("{hash:08x}.lock")));
    let Ok(file) = files::create_private_folder(&folder).and_then(|()| create()) else { return Ok(None) };
    if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
        bail!("cannot use {}: another Polysign window has it open", path.display());
    }
    Ok(Some(file))
}
