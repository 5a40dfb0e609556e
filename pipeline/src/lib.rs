//! Sign language video to captions, on this machine.
//!
//! The modules are the stages, and each depends only on those before it:
//! [`source`] → [`tracking`] → [`channels`] → [`signs`] → [`captions`]. [`Pipeline`] runs them all.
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

mod bundled;
pub mod captions;
pub mod channels;
pub mod inference;
pub mod landmarks;
pub mod signs;
pub mod source;
pub mod tracking;
mod wiring;

pub use wiring::{Error, Event, Pipeline, Transcript};
