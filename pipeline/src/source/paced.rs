//! Plays a recording at its own speed.

use std::{
    thread,
    time::{Duration, Instant},
};

use super::{Moment, Source, SourceError};

/// A longer gap between frames is cut short, so that nobody waits long to stop the source.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

/// A recording whose frames come no sooner than their times. None is dropped: a slow reader slows it down.
pub struct Paced {
    source: Box<dyn Source>,
    last: Option<(Duration, Instant)>,
}

impl Paced {
    /// The clock starts with the first frame.
    pub fn new(source: Box<dyn Source>) -> Self {
        Self { source, last: None }
    }
}

impl Iterator for Paced {
    type Item = Result<Moment, SourceError>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.source.next()?.inspect(|moment| {
            let now = Instant::now();
            let due = self.last.map_or(now, |(time, due)| due + moment.time().saturating_sub(time).min(LONGEST_WAIT));
            thread::sleep(due.saturating_duration_since(now));
            self.last = Some((moment.time(), due.max(now)));
        }))
    }
}

impl Source for Paced {
    fn duration(&self) -> Option<Duration> {
        self.source.duration()
    }
}
