//! Standard error: messages and progress. Results never go here.

use std::{
    fmt::{Display, Write as _},
    io::{self, Write},
    sync::{
        LazyLock,
        atomic::{AtomicBool, Ordering},
    },
};

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

/// The bar's steps for one input.
const STEPS: u64 = 1000;

/// Draws only on a terminal.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

static HAS_FAILED: AtomicBool = AtomicBool::new(false);

/// Prints a message above any progress bar. Its later lines are indented, so that none can pass for a message.
pub fn say(message: impl Display) {
    let message = printable(&message.to_string()).replace('\n', "\n  ");
    // With standard error closed there is nobody left to tell.
    beside_progress(|| writeln!(io::stderr(), "{message}").ok());
}

/// Reports an error. The program may carry on, but will end with a failing status.
pub(crate) fn fault(error: impl Display) {
    HAS_FAILED.store(true, Ordering::Relaxed);
    say(format_args!("error: {error:#}"));
}

/// Whether any [`fault`] has been reported.
pub(crate) fn has_failed() -> bool {
    HAS_FAILED.load(Ordering::Relaxed)
}

/// Text whose control characters, apart from tabs and line ends, are spelled out so that no terminal obeys them.
/// The spelling is JSON's, so JSON keeps its meaning.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for (place, character) in text.char_indices() {
        if !character.is_control() || matches!(character, '\t' | '\n') || text[place..].starts_with("\r\n") {
            shown.push(character);
        } else {
            write!(shown, "\\u{:04x}", u32::from(character)).ok();
        }
    }
    shown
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
