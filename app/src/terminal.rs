//! Standard error: messages and progress. Results never go here.

use std::{
    fmt::Display,
    io::{self, Write},
    sync::LazyLock,
};

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

/// The bar's steps for one input.
const STEPS: u64 = 1000;

/// Draws only on a terminal.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Prints a line above any progress bar.
pub fn say(message: impl Display) {
    // With standard error closed there is nobody left to tell.
    beside_progress(|| writeln!(io::stderr(), "{message}").ok());
}

pub(crate) fn beside_progress<T>(print: impl FnOnce() -> T) -> T {
    BARS.suspend(print)
}

/// One bar for several inputs. It is cleared when dropped.
pub(crate) struct Progress(ProgressBar);

impl Progress {
    pub(crate) fn new(inputs: usize) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {percent}% {elapsed}, {eta} left").expect("it is valid");
        Self(BARS.add(ProgressBar::new(inputs as u64 * STEPS).with_style(style)))
    }

    /// Reports how much of one input is done, from 0 to 1.
    pub(crate) fn reporter(&self) -> impl FnMut(f32) {
        let mut reported = 0;
        move |done| {
            let steps = ((done * STEPS as f32) as u64).clamp(reported, STEPS);
            self.0.inc(steps - std::mem::replace(&mut reported, steps));
        }
    }
}
