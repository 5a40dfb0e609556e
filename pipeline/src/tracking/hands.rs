//! Follows both hands. The body's wrists say where to look for a lost one, and which is which.

use std::{array, time::Duration};

use glam::Vec2;

use super::crop::{Crop, CropNetwork, Reading};
use crate::{
    bundled,
    inference::{InferenceError, Runtime},
    landmarks::{Body, HAND_POINTS, Hand, LEFT, RIGHT, SIDES, joint},
    source::Frame,
};

/// The palm and the first joints, which frame a hand much the same however its fingers bend.
const FRAMING_JOINTS: [usize; 12] = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18];
/// The hand network's depths are this much smaller than its pixels.
const DEPTH_SCALE: f32 = 0.4;
/// A hand is steady if its joints ended this near, as a share of its crop, to where its speed was taking them.
const STEADY: f32 = 0.05;
/// A steady hand is carried on at its speed for this long, without the network.
const COASTING: Duration = Duration::from_millis(45);
/// A hand that has turned or sped up is often just outside its crop, and inside one this much wider.
const SECOND_LOOK: f32 = 1.4;

/// A hand that is being followed.
#[derive(Debug, Clone, Copy)]
pub(super) struct FollowedHand {
    pub(super) points: Hand,
    /// When the network last saw it, where, and at how many pixels a second it was going.
    seen: (Duration, Hand),
    speed: Vec2,
    is_steady: bool,
    /// From 0 for a left hand to 1 for a right one, averaged over the last few frames.
    rightness: f32,
}

impl FollowedHand {
    fn of(([points, score, handedness], placement): Reading<3>, time: Duration) -> Option<Self> {
        (score[0] > 0.5).then(|| {
            let points: Hand = array::from_fn(|index| placement.point(&points[index * 3..]));
            let points = points.map(|point| point.with_z((point.z - points[0].z) / DEPTH_SCALE));
            Self { points, seen: (time, points), speed: Vec2::ZERO, is_steady: false, rightness: handedness[0] }
        })
    }

    /// Where it would be by some time, at `share` of its speed.
    fn carried_on(&self, time: Duration, share: f32) -> Self {
        let moved = self.speed * time.saturating_sub(self.seen.0).as_secs_f32() * share;
        Self { points: self.seen.1.map(|point| point + moved.extend(0.0)), ..*self }
    }

    /// Where to look for it at some time.
    fn crop_at(&self, time: Duration) -> Crop {
        self.carried_on(time, 0.6).crop()
    }

    /// The same hand, newly seen.
    fn after(self, last: &Self) -> Self {
        let (time, before) = (self.seen.0, last.carried_on(last.seen.0, 0.0));
        let speed = (self.crop().centre - before.crop().centre) / time.abs_diff(last.seen.0).as_secs_f32().max(1e-3);
        let is_steady = self.distance(&last.carried_on(time, 1.0)) < STEADY * self.crop().side;
        Self { speed, is_steady, rightness: 0.7 * last.rightness + 0.3 * self.rightness, ..self }
    }

    /// The mean over the joints, in pixels.
    fn distance(&self, other: &Self) -> f32 {
        let apart = self.points.iter().zip(&other.points).map(|(a, b)| a.truncate().distance(b.truncate()));
        apart.sum::<f32>() / HAND_POINTS as f32
    }

    fn crop(&self) -> Crop {
        let at = |index: usize| self.points[index].truncate();
        let knuckles = at(5).midpoint(at(13)).midpoint(at(9));
        Crop::around(FRAMING_JOINTS.map(at), knuckles - at(0), 0.1).scaled(2.0)
    }

    /// How badly this hand suits `side`: its distance from that wrist in shoulder widths, and its own look.
    fn misfit(&self, body: &Body, side: usize) -> f32 {
        let apart = self.points[0].truncate().distance(body.points[joint::WRIST[side]].truncate());
        apart / body.shoulder_width() + 0.6 * (self.rightness - side as f32).abs()
    }

    fn is_same_as(&self, other: &Self) -> bool {
        self.distance(other) < 0.1 * self.crop().side.max(other.crop().side)
    }
}

pub(super) type Hands = [Option<FollowedHand>; 2];

pub(super) struct HandNetworks {
    recrop: CropNetwork<1>,
    landmarks: CropNetwork<3>,
}

impl HandNetworks {
    pub(super) fn load(runtime: &Runtime) -> Result<Self, InferenceError> {
        let landmarks = if runtime.prefers_int8() { bundled::HAND_INT8 } else { bundled::HAND };
        Ok(Self {
            recrop: CropNetwork::load(runtime, bundled::HAND_CROP, ["points"])?,
            landmarks: CropNetwork::load(runtime, landmarks, ["points", "score", "handedness"])?,
        })
    }

    /// Looks for each hand where it was heading.
    pub(super) fn follow(&mut self, frame: &Frame, last: &Hands) -> Result<Hands, InferenceError> {
        let coasts = |hand: &FollowedHand| hand.is_steady && frame.time <= hand.seen.0 + COASTING;
        let sought = last.iter().flatten().filter(|last| !coasts(last));
        let crops: Vec<_> = sought.map(|last| last.crop_at(frame.time)).collect();
        let mut found = self.landmarks.run_each(frame, &crops)?.into_iter();
        Ok(last.map(|last| match last? {
            last if coasts(&last) => Some(last.carried_on(frame.time, 1.0)),
            last => Some(FollowedHand::of(found.next()?, frame.time)?.after(&last)),
        }))
    }

    /// Looks more widely where a hand that has just been lost was heading.
    pub(super) fn look_again(
        &mut self,
        frame: &Frame,
        last: &FollowedHand,
    ) -> Result<Option<FollowedHand>, InferenceError> {
        let found = self.landmarks.run(frame, last.crop_at(frame.time).scaled(SECOND_LOOK))?;
        Ok(FollowedHand::of(found, frame.time).map(|hand| hand.after(last)))
    }

    /// Looks for a hand at the end of one of the body's arms.
    pub(super) fn search(
        &mut self,
        frame: &Frame,
        body: &Body,
        side: usize,
    ) -> Result<Option<FollowedHand>, InferenceError> {
        let [wrist, index, pinky] =
            [joint::WRIST, joint::INDEX, joint::PINKY].map(|pair| body.points[pair[side]].truncate());
        let knuckles = index.lerp(pinky, 1.0 / 3.0);
        // A hand that points at the camera is short in the picture, but no smaller.
        let reach = (5.4 * wrist.distance(knuckles)).max(0.8 * body.shoulder_width());
        let rough = Crop::new(knuckles.lerp(wrist, -0.2), knuckles - wrist, reach);
        let ([points], placement) = self.recrop.run(frame, rough)?;
        let [centre, bottom] = [0, 2].map(|start| placement.point(&points[start..start + 2]).truncate());
        let crop = Crop::reaching(centre, 2.0 * centre - bottom);
        Ok(FollowedHand::of(self.landmarks.run(frame, crop.moved(0.1 * crop.side * crop.up))?, frame.time))
    }
}

/// Whether the body suggests that this side's hand is in the picture.
pub(super) fn may_be_in_view(frame: &Frame, body: &Body, side: usize) -> bool {
    let knuckle = body.points[joint::INDEX[side]].truncate();
    let outside = knuckle.distance(knuckle.clamp(Vec2::ZERO, frame.size.as_vec2()));
    body.visibility[joint::WRIST[side]] > 0.1 && outside < 0.1 * body.shoulder_width()
}

/// When hands touch, both crops can settle on one of them. It stays with the side that it suits.
pub(super) fn drop_duplicate(hands: &mut Hands, body: &Body) {
    if let [Some(left), Some(right)] = hands
        && left.is_same_as(right)
    {
        let worse = if left.misfit(body, LEFT) > right.misfit(body, RIGHT) { LEFT } else { RIGHT };
        hands[worse] = None;
    }
}

/// Exchanges the hands if they clearly suit the other arms better, and drops one that is on neither arm.
/// `body` must be from the hands' own frame.
pub(super) fn match_to_arms(hands: &mut Hands, body: &Body) {
    let misfit =
        |flip: usize| SIDES.iter().filter_map(|&side| Some(hands[side]?.misfit(body, side ^ flip))).sum::<f32>();
    if misfit(1) + 0.3 < misfit(0) {
        hands.swap(LEFT, RIGHT);
    }
    for side in SIDES {
        hands[side].take_if(|hand| hand.misfit(body, side) > 1.3);
    }
}
