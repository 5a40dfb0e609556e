//! Times the stages of a running pipeline.

use std::{
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

/// How long each piece of each stage's work took, while no other stage was working.
#[derive(Debug, Default)]
pub struct StageTimes {
    /// Waiting for each frame.
    pub source: Vec<Duration>,
    /// Tracking each picture.
    pub tracking: Vec<Duration>,
    /// Each channel's extractor, on each frame.
    pub channels: [Vec<Duration>; 3],
    /// Each step of the reader.
    pub signs: Vec<Duration>,
}

/// With no times to keep, it does nothing.
#[derive(Default)]
pub(super) struct Stopwatch(pub(super) Option<Mutex<StageTimes>>);

impl Stopwatch {
    /// The lock is held during the work, so that the stages take turns and none is slowed by another.
    pub(super) fn time<T>(
        &self,
        stage: impl FnOnce(&mut StageTimes) -> &mut Vec<Duration>,
        work: impl FnOnce() -> T,
    ) -> T {
        let Some(times) = &self.0 else { return work() };
        let (mut times, started) = (times.lock().unwrap_or_else(PoisonError::into_inner), Instant::now());
        let result = work();
        stage(&mut times).push(started.elapsed());
        result
    }
}
