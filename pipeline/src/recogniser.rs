//! What turns a source into utterances. The window knows recognisers only by this, so that its tests can script one.

use std::{ops::ControlFlow, time::Duration};

use crate::{
    landmarks::Landmarks,
    signs::Style,
    source::{Frame, Source},
    utterance::Utterance,
};

/// What a recogniser reports as it runs.
#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "only a few are in flight")]
pub enum Event {
    /// A frame was tracked. A `.pose` file has no picture.
    Frame(Option<Frame>, Landmarks),
    /// An utterance ended, or the provisional one changed. It is not translated yet.
    Utterance(Utterance),
}

impl Event {
    /// With all its times moved later.
    #[must_use]
    pub fn delayed(mut self, by: Duration) -> Self {
        match &mut self {
            Self::Frame(frame, landmarks) => {
                if let Some(frame) = frame {
                    frame.time += by;
                }
                landmarks.time += by;
            }
            Self::Utterance(utterance) => utterance.delay(by),
        }
        self
    }
}

/// Why a recogniser stopped early.
pub type RecogniserError = Box<dyn std::error::Error + Send + Sync>;

/// Gives the utterances of one source after another.
pub trait Recogniser<Input = Box<dyn Source>>: Send {
    /// Runs until the source ends or `on_event` breaks. `start` is the caller's time at the source's beginning, and
    /// every event's times count on from it.
    fn recognise(
        &mut self,
        source: Input,
        style: Style,
        start: Duration,
        on_event: &mut dyn FnMut(Event) -> ControlFlow<()>,
    ) -> Result<(), RecogniserError>;
}
