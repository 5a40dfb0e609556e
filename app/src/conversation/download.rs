//! The download of the speech models, which starts only when the user has agreed to it.

use std::ops::ControlFlow;

use anyhow::Result;
use polysign_pipeline::downloads::{self, Progress};

use crate::jobs::{self, Job, Wake, Worker};

pub(super) struct Download {
    pub(super) is_asking: bool,
    job: Option<Job<(), Progress>>,
    worker: Worker,
}

/// The size of all that is fetched.
pub(super) fn megabytes() -> u64 {
    downloads::SPEECH.iter().map(|download| download.bytes()).sum::<u64>().div_ceil(1_000_000)
}

impl Download {
    pub(super) fn new(wake: &Wake) -> Self {
        // It runs no model, and a stalled connection must not hold the window open.
        Self { is_asking: false, job: None, worker: Worker::new("download", (), wake).detached() }
    }

    /// It goes on from where an earlier one stopped.
    pub(super) fn start(&mut self) {
        self.is_asking = false;
        self.job = Some(self.worker.run("download the speech models", |(), link| {
            Ok(downloads::install(&downloads::SPEECH, |progress| {
                *link.news() = progress;
                if link.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })?)
        }));
    }

    pub(super) fn cancel(&mut self) {
        (self.is_asking, self.job) = (false, None);
    }

    /// From 0 to 1, while it runs.
    pub(super) fn progress(&self) -> Option<f32> {
        let Progress { done, total } = *self.job.as_ref()?.news();
        Some(done as f32 / total.max(1) as f32)
    }

    /// Its outcome, once, when it has ended.
    pub(super) fn poll(&mut self) -> Option<Result<()>> {
        jobs::finished(&mut self.job)
    }
}
