//! From the three channels to signs: the multi-channel transformer, run over a sliding window.

mod model;
mod pack;
mod reader;
mod spans;
mod vocabulary;

use std::time::Duration;

pub use pack::{Pack, PackError};
pub use reader::{MAX_ISOLATED, Reading, STEP, SignReader, Style};
use serde::{Serialize, Serializer, ser::SerializeMap};
pub use vocabulary::Vocabulary;

use crate::channels::Channel;

/// A stretch of signing, and what it was taken for.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Sign {
    /// The word that names it, or `None` if it was not recognised.
    #[serde(rename = "sign")]
    pub word: Option<String>,
    /// When it began.
    #[serde(serialize_with = "as_seconds")]
    pub start: Duration,
    /// When it ended.
    #[serde(serialize_with = "as_seconds")]
    pub end: Duration,
    /// How much of the source had been read when it was settled.
    #[serde(serialize_with = "as_seconds")]
    pub decided: Duration,
    /// The chance that the likeliest word, or another word for the same sign, is right.
    pub confidence: f32,
    /// The next four words, best first.
    pub alternatives: Vec<Alternative>,
    /// What each channel gave, in the order of [`Channel::ALL`].
    #[serde(serialize_with = "by_channel")]
    pub channels: [Evidence; 3],
}

impl Sign {
    /// Its word, or the mark for signing that was not recognised.
    pub fn shown(&self) -> &str {
        self.word.as_deref().unwrap_or(UNRECOGNISED)
    }
}

/// What stands for signing that was not recognised.
pub const UNRECOGNISED: &str = "…";

/// Another word that a sign may be.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Alternative {
    /// The word.
    #[serde(rename = "sign")]
    pub word: String,
    /// Its own probability.
    pub confidence: f32,
}

/// One channel's part in one sign. All of it is empty for a channel that was out of view.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Evidence {
    /// How much the channel mattered: its part of the fall in the word's log-odds when each channel in turn
    /// is withheld. A sign's shares sum to one. A provisional sign has none.
    pub share: f32,
    /// The channel's ticks around the sign, in seconds.
    pub times: Vec<f64>,
    /// When the decoder looked: a weight for each of `times`, summing to one.
    pub attention: Vec<f32>,
}

/// Seconds, to the millisecond.
pub fn seconds(time: Duration) -> f64 {
    (time.as_secs_f64() * 1000.0).round() / 1000.0
}

pub(crate) fn as_seconds<S: Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(seconds(*time))
}

fn by_channel<S: Serializer>(evidence: &[Evidence; 3], serializer: S) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(Some(evidence.len()))?;
    Channel::ALL.iter().zip(evidence).try_for_each(|(channel, part)| map.serialize_entry(channel.name(), part))?;
    map.end()
}
