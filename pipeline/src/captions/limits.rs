//! Broadcasters' limits for one subtitle cue. Captions are cut to fit them, and subtitles are laid out by them.

use std::time::Duration;

/// The characters in a line.
pub const LINE_WIDTH: usize = 37;
/// The lines in a cue.
pub const LINES: usize = 2;
/// The least time that a cue is shown for.
pub const SHORTEST: Duration = Duration::from_millis(1300);
/// The most.
pub const LONGEST: Duration = Duration::from_secs(6);
/// The most characters a second that viewers can read.
pub const FASTEST: f32 = 20.0;
