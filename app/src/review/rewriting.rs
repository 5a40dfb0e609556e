//! Translates the captions that are not yet in the review's languages.
//!
//! Each caption says what it was translated for, and that is saved with it. So there is no list of work to lose: after
//! a correction, a change of language, an undo or a restart, whatever is out of date is found and done.

use std::sync::Arc;

use anyhow::Result;
use polysign_pipeline::language::{Language, Translator};

use super::project::{Line, Project};
use crate::jobs::{self, Job, Wake, Worker};

/// A job takes this many captions, so that they appear as the work goes on.
const BATCH: usize = 16;

/// A caption, and the same one translated.
pub(super) type Rewritten = (Arc<Line>, Arc<Line>);

/// A typed caption needs nothing until there is a second language.
fn is_stale(Line { caption, is_typed, .. }: &Line, languages: &[Language]) -> bool {
    let is_wanted = !is_typed || languages.len() > 1 || !caption.translations.is_empty();
    is_wanted && !caption.text.is_empty() && caption.translated_for != languages
}

pub(super) struct Rewriting {
    job: Option<Job<Vec<Rewritten>>>,
    /// After a failure nothing more is tried, until the languages are chosen again.
    has_failed: bool,
    worker: Worker<Translator>,
}

impl Rewriting {
    pub(super) fn new(translator: &Translator, wake: &Wake) -> Self {
        Self { job: None, has_failed: false, worker: Worker::new("translate review", translator.clone(), wake) }
    }

    pub(super) fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    pub(super) fn restart(&mut self) {
        (self.job, self.has_failed) = (None, false);
    }

    pub(super) fn finished(&mut self) -> Option<Result<Vec<Rewritten>>> {
        jobs::finished(&mut self.job).inspect(|outcome| self.has_failed = outcome.is_err())
    }

    /// Starts on the next captions that are out of date, unless a job is under way.
    pub(super) fn go_on(&mut self, project: &Project) {
        if self.is_busy() || self.has_failed {
            return;
        }
        let lines = project.tracks.iter().flat_map(|track| &track.lines);
        let stale = lines.filter(|line| is_stale(line, &project.languages));
        let (stale, languages) = (stale.take(BATCH).cloned().collect::<Vec<_>>(), project.languages.clone());
        if stale.is_empty() {
            return;
        }
        self.job = Some(self.worker.run("translate the captions", move |translator, link| {
            let rewritten = |old: Arc<Line>| {
                let mut line = Line::clone(&old);
                // Typed words are translated, and not the signs that they were typed for.
                let signs = if line.is_from_signs() { Vec::new() } else { std::mem::take(&mut line.caption.signs) };
                line.caption.translate(translator, &languages)?;
                line.caption.signs.extend(signs);
                Ok((old, Arc::new(line)))
            };
            stale.into_iter().take_while(|_| !link.is_cancelled()).map(rewritten).collect()
        }));
    }
}
