//! Keeps the current caption in the text file that the user named, for OBS and the like to show.

use std::{
    io::Write,
    path::PathBuf,
    time::{Duration, Instant},
};

use crate::{
    exchange::OutputFile,
    jobs::{self, Job},
    shared::Shared,
};

const RETRY: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct CaptionFile {
    path: Option<PathBuf>,
    /// What the file holds, or will when `writing` ends.
    text: String,
    writing: Option<Job<()>>,
    /// When the last write failed, if it did.
    failed: Option<Instant>,
}

impl CaptionFile {
    /// Follows the settings and `caption`. A file that is no longer wanted is emptied.
    pub(super) fn tick(&mut self, shared: &Shared, caption: impl FnOnce() -> String) {
        match jobs::finished(&mut self.writing) {
            Some(Ok(())) => self.failed = None,
            Some(Err(error)) if self.failed.replace(Instant::now()).is_none() => shared.fault(error),
            _ => {}
        }
        if self.path != shared.settings().caption_file {
            self.empty(shared);
            *self = Self { path: shared.settings().caption_file.clone(), ..Self::default() };
        }
        if self.path.is_some() && self.writing.is_none() {
            let caption = caption();
            if caption != self.text || self.failed.is_some_and(|time| time.elapsed() > RETRY) {
                self.write(shared, caption);
            }
        }
    }

    /// Leaves nobody's words behind.
    pub(super) fn empty(&mut self, shared: &Shared) {
        if !self.text.is_empty() {
            self.write(shared, String::new());
        }
    }

    /// The file is replaced whole, so that its reader never sees half a caption.
    fn write(&mut self, shared: &Shared, text: String) {
        let paths = Vec::from_iter(self.path.clone());
        self.text.clone_from(&text);
        self.writing = Some(shared.files.run_to_end("write the caption file", move |()| {
            OutputFile::claim(paths, &[], true)?
                .iter()
                .try_for_each(|file| file.write(|file| file.write_all(text.as_bytes())))
        }));
    }
}
