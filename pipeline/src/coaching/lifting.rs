//! Finds a try that the reader saw no sign in, by the rise and fall of the hands.

use std::{ops::Range, time::Duration};

use crate::landmarks::{Landmarks, joint};

/// A hand is lifted while its knuckles are less far below the shoulders than this, in shoulder widths.
const LIFTED: f32 = 0.9;
/// How long the hands must then be down. By then the reader has given any sign that it found.
const LOWERED: Duration = Duration::from_millis(700);
const LENGTHS: Range<Duration> = Duration::from_millis(200)..super::LONGEST;

/// Watches frames go by.
#[derive(Debug, Default)]
pub struct Lifting(Option<Range<Duration>>);

impl Lifting {
    /// When the hands were up, once they have come down again.
    pub fn watch(&mut self, frame: &Landmarks) -> Option<Range<Duration>> {
        let is_lifted = frame.body.as_ref().is_some_and(|body| {
            let [left, right] = joint::SHOULDER.map(|index| body.points[index].y);
            frame.hands.iter().flatten().any(|hand| hand[9].y < left.midpoint(right) + LIFTED * body.shoulder_width())
        });
        if is_lifted {
            self.0.get_or_insert(frame.time..frame.time).end = frame.time;
        }
        let over = self.0.take_if(|lifted| frame.time >= lifted.end + LOWERED);
        over.filter(|lifted| LENGTHS.contains(&lifted.end.saturating_sub(lifted.start)))
    }
}
