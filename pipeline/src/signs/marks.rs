//! Grammar on the face. A headshake may negate, and raised brows may ask, but on real signing both are mostly seen where
//! they do neither. So they are shown beside the sign, and only a mark that a person sets changes the sentence.

use std::{ops::Range, time::Duration};

use serde::{Deserialize, Serialize};

use crate::channels::{Channel, Window};

/// A headshake may start this long before its sign, and end this long after.
const MARGIN: Duration = Duration::from_millis(300);
/// A headshake is this many swings in a row, each this wide in eye widths, and no slower than this.
const SWINGS: usize = 3;
const LEAST_SWING: f32 = 0.22;
const SLOWEST_SWING: Duration = Duration::from_millis(550);
/// Brows are raised when they are this much above their resting height for this much of the sign.
const LEAST_RAISE: f32 = 0.16;
const RAISED_SHARE: f32 = 0.6;

/// A non-manual marker: what the face was seen to do, or what a person says that it meant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    /// The head shook from side to side.
    Headshake,
    /// The brows were raised.
    RaisedBrows,
    /// The sign is negated, and the sentence says so.
    Negation,
    /// The sentence is a yes-or-no question.
    Question,
}

impl Mark {
    /// What people call it.
    pub fn title(self) -> &'static str {
        match self {
            Self::Headshake => "headshake",
            Self::RaisedBrows => "brows up",
            Self::Negation => "not",
            Self::Question => "question",
        }
    }

    /// Adds this to a sign's marks, or removes it if it is there.
    pub fn toggle(self, marks: &mut Vec<Self>) {
        if marks.contains(&self) {
            marks.retain(|&mark| mark != self);
        } else {
            marks.push(self);
        }
    }

    pub(super) fn during(window: &Window, span: &Range<Duration>) -> Vec<Self> {
        let faces = |during: Range<Duration>| {
            let ticks = window.of(Channel::Mouth).iter().filter(move |tick| during.contains(&tick.time));
            ticks.filter_map(|tick| Some((tick.time, tick.expression?)))
        };
        let around: Vec<_> = faces(span.start.saturating_sub(MARGIN)..span.end + MARGIN).collect();
        let eye_width = around.iter().map(|(_, face)| face.eye_width).fold(0.0, f32::max);
        let path = around.iter().map(|(time, face)| (*time, face.across / eye_width)).filter(|(_, x)| x.is_finite());
        let (raised, all) = faces(span.clone())
            .fold((0.0, 0.0), |(raised, all), (_, face)| (raised + f32::from(face.brows > LEAST_RAISE), all + 1.0));
        let found = [(Self::Headshake, most_swings(path) >= SWINGS), (Self::RaisedBrows, raised > RAISED_SHARE * all)];
        found.into_iter().filter_map(|(mark, is_there)| is_there.then_some(mark)).collect()
    }
}

/// The longest run of quick, wide swings to and fro.
fn most_swings(mut path: impl Iterator<Item = (Duration, f32)>) -> usize {
    let Some(first) = path.next() else { return 0 };
    // The lowest and the highest point since the last turn, and which of them the head is making for.
    let (mut extremes, mut heading, mut turned) = ([first; 2], None, first.0);
    let (mut run, mut most) = (0, 0);
    for (time, x) in path {
        for (end, sign) in [(0, -1.0), (1, 1.0)] {
            if sign * (x - extremes[end].1) >= 0.0 {
                extremes[end] = (time, x);
            }
            let from = extremes[1 - end];
            if heading != Some(end) && sign * (x - from.1) >= LEAST_SWING {
                run = if heading.is_some() && time <= turned + SLOWEST_SWING { run + 1 } else { 1 };
                (heading, turned, extremes[end], most) = (Some(end), time, (time, x), most.max(run));
            }
        }
    }
    most
}

#[cfg(test)]
mod tests {
    use super::*;

    fn swings(amplitude: f32, cycles_a_second: f32) -> usize {
        let at = |tick| (tick as f32 / 12.0 * cycles_a_second * std::f32::consts::TAU).sin() * amplitude;
        most_swings((0..30).map(|tick| (Duration::from_secs(tick) / 12, at(tick))))
    }

    #[test]
    fn a_shake_is_neither_a_tremor_nor_a_sway() {
        assert!(swings(0.2, 2.0) >= SWINGS && swings(0.16, 3.3) >= SWINGS);
        assert_eq!(swings(0.04, 2.0), 0);
        assert!(swings(0.6, 0.6) < SWINGS);
    }
}
