//! The framing guide: what is wrong with the picture, and what to do about it.

use std::time::Duration;

use polysign_pipeline::{
    landmarks::{Landmarks, joint},
    tracking::{NoSigning, Sightings},
};

/// A fault must last this long before it is told, so that advice does not flicker.
const PATIENCE: Duration = Duration::from_millis(800);
/// Hands at rest are often below the picture, so their absence is told only after this long.
const RESTING: Duration = Duration::from_secs(4);
const LEAST_BRIGHTNESS: f32 = 0.16;
/// Signing needs this many shoulder widths of picture below the neck, and across.
const LEAST_ROOM: [f32; 2] = [0.55, 1.5];
/// With shoulders narrower than this, in pixels, fingers are only a pixel or two wide.
const LEAST_SHOULDERS: f32 = 55.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Advice {
    TooDark,
    Nobody,
    TooNear,
    TooFar,
    NoHands,
}

impl Advice {
    pub(crate) fn text(self) -> &'static str {
        match self {
            Self::TooDark => "Too dark. Face a lamp or a window.",
            Self::Nobody => "Nobody in view. Show your head and shoulders.",
            Self::TooNear => "Too near. Move back until your chest is in view.",
            Self::TooFar => "Too far. Come closer to the camera.",
            Self::NoHands => "A person is in view, but no hands. They must be bare, lit and inside the picture.",
        }
    }

    fn of(landmarks: &Landmarks, brightness: Option<f32>, lacks_hands: bool) -> Option<Self> {
        if brightness.is_some_and(|brightness| brightness < LEAST_BRIGHTNESS) {
            return Some(Self::TooDark);
        }
        let Some(body) = &landmarks.body else { return Some(Self::Nobody) };
        let (size, width, [left, right]) =
            (landmarks.size.as_vec2(), body.shoulder_width(), joint::SHOULDER.map(|at| body.points[at]));
        if size.y - left.midpoint(right).y < LEAST_ROOM[0] * width || size.x < LEAST_ROOM[1] * width {
            Some(Self::TooNear)
        } else if width < LEAST_SHOULDERS {
            Some(Self::TooFar)
        } else {
            lacks_hands.then_some(Self::NoHands)
        }
    }
}

#[derive(Default)]
pub(crate) struct Framing {
    pub(crate) advice: Option<Advice>,
    /// What is wrong now, and since when.
    fault: (Option<Advice>, Duration),
    /// Counted since `counted_from`. One frame says too little, as a glove is taken for a hand now and then.
    sightings: Sightings,
    counted_from: Duration,
}

impl Framing {
    pub(super) fn watch(&mut self, landmarks: &Landmarks, brightness: Option<f32>) {
        self.sightings.watch(landmarks);
        let lacks_hands = self.sightings.why_no_signing() == NoSigning::NoHands;
        if !lacks_hands || landmarks.time >= self.counted_from + RESTING {
            (self.sightings, self.counted_from) = (Sightings::default(), landmarks.time);
        }
        let fault = Advice::of(landmarks, brightness, lacks_hands);
        if fault != self.fault.0 {
            self.fault = (fault, landmarks.time);
        }
        let wait = if fault == Some(Advice::NoHands) { RESTING } else { PATIENCE };
        self.advice = fault.filter(|_| landmarks.time >= self.fault.1 + wait);
    }
}

#[cfg(test)]
mod tests {
    use glam::UVec2;
    use polysign_pipeline::source::animations;

    use super::*;

    #[test]
    fn each_fault_is_told_once_it_has_lasted() {
        let good = animations::signing("book", Duration::ZERO).unwrap();
        for (landmarks, brightness, advice) in [
            (good.clone(), 0.6, None),
            (good.clone(), 0.05, Some(Advice::TooDark)),
            (Landmarks { body: None, ..good.clone() }, 0.6, Some(Advice::Nobody)),
            (Landmarks { size: UVec2::new(800, 420), ..good.clone() }, 0.6, Some(Advice::TooNear)),
            (Landmarks { hands: [None; 2], ..good.clone() }, 0.6, Some(Advice::NoHands)),
        ] {
            let mut framing = Framing::default();
            watch(&mut framing, 0..10, brightness, |_| landmarks.clone());
            assert_eq!(framing.advice, None);
            watch(&mut framing, 10..110, brightness, |_| landmarks.clone());
            assert_eq!(framing.advice, advice);
        }
    }

    #[test]
    fn gloves_are_told_of_though_one_is_now_and_then_taken_for_a_hand() {
        let (bare, mut framing) = (animations::signing("book", Duration::ZERO).unwrap(), Framing::default());
        let gloved = Landmarks { hands: [None; 2], ..bare.clone() };
        watch(&mut framing, 0..150, 0.6, |index| if index % 40 == 39 { bare.clone() } else { gloved.clone() });
        assert_eq!(framing.advice, Some(Advice::NoHands));
        watch(&mut framing, 150..180, 0.6, |_| bare.clone());
        assert_eq!(framing.advice, None);
    }

    /// At 25 frames/s.
    fn watch(framing: &mut Framing, frames: std::ops::Range<u32>, brightness: f32, frame: impl Fn(u32) -> Landmarks) {
        for index in frames {
            framing.watch(&Landmarks { time: Duration::from_millis(40) * index, ..frame(index) }, Some(brightness));
        }
    }
}
