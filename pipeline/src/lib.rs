//! Sign language video to captions, on this machine.
//!
//! The modules are the stages, and each depends only on those before it:
//! [`source`] → [`tracking`] → [`channels`] → [`signs`] → [`language`] → [`utterance`] → [`captions`].
//! [`Pipeline`] runs them all, and is a [`Recogniser`].
//!
//! ```no_run
//! use polysign_pipeline::{Pipeline, inference::{DeviceRequest, Runtime}, signs::{Pack, Style}, source};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let mut pipeline = Pipeline::new(&Runtime::start(DeviceRequest::Auto)?, &Pack::bundled()?)?;
//! let (transcript, outcome) = pipeline.transcribe(source::open("clip.mp4".as_ref())?, Style::Recording, |_| {});
//! for caption in transcript.captions {
//!     println!("{}", caption.text);
//! }
//! outcome?;
//! # Ok(())
//! # }
//! ```

pub mod audio;
mod bundled;
pub mod captions;
pub mod channels;
pub mod coaching;
pub mod downloads;
pub mod files;
pub mod inference;
pub mod landmarks;
pub mod language;
mod recogniser;
pub mod signs;
pub mod source;
pub mod speech;
mod threads;
pub mod time;
pub mod tracking;
pub mod utterance;
pub mod voice;
mod wiring;

pub use recogniser::{Event, Recogniser, RecogniserError};
pub use wiring::{Controls, Error, Pipeline, StageTimes, Transcript};

/// With a capital first letter, unless its first word has its own way with capitals, as "iPhone" has.
pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    let has_own = text.split_whitespace().next().is_some_and(|word| word.chars().any(char::is_uppercase));
    if has_own {
        text.to_owned()
    } else {
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
    }
}
