//! What the tracker saw of a whole recording, so that one with no captions can say why.

use std::time::Duration;

use crate::landmarks::{LONGEST_GAP, Landmarks, SIDES};

/// Why a recording may have given no captions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum NoSigning {
    #[error("no signing was seen")]
    Unexplained,
    #[error("a person was seen, but not their hands; hands must be bare, lit and inside the picture")]
    NoHands,
    #[error(
        "its frames are too far apart to show signing, which needs {} or more a second",
        1000_u128.div_ceil(LONGEST_GAP.as_millis())
    )]
    TooFewFrames,
}

/// Counts of the frames that showed each thing.
#[derive(Debug, Clone, Default)]
pub struct Sightings {
    person: u32,
    wrists: u32,
    hands: u32,
    /// Frames with a person that came too long after the one before.
    late: u32,
    last_time: Option<Duration>,
}

impl Sightings {
    /// Counts the next frame.
    pub fn watch(&mut self, landmarks: &Landmarks) {
        let last_time = self.last_time.replace(landmarks.time);
        let Some(body) = &landmarks.body else { return };
        self.person += 1;
        self.wrists += u32::from(SIDES.iter().any(|&side| body.sees_wrist(side, landmarks.size)));
        self.hands += u32::from(landmarks.hands.iter().any(Option::is_some));
        self.late += u32::from(last_time.is_some_and(|last| landmarks.time > last + LONGEST_GAP));
    }

    /// The likeliest reason, if nothing was read.
    pub fn why_no_signing(&self) -> NoSigning {
        if self.late > 0 && 2 * self.late >= self.person {
            NoSigning::TooFewFrames
        // The hand network takes a glove for a hand now and then.
        } else if 20 * self.hands < self.person || 3 * self.hands < self.wrists {
            NoSigning::NoHands
        } else {
            NoSigning::Unexplained
        }
    }
}
