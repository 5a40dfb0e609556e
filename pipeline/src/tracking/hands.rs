//! Follows both hands. The body's wrists say where to look for a lost one, and which is which.

use std::{array, time::Duration};

use glam::{UVec2, Vec2};

use super::{
    crop::{Crop, CropNetwork, Reading},
    schedule::Pace,
};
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

/// A hand that is this many shoulder widths from its wrist may have slid onto the other hand, or a sleeve.
const STRAY: f32 = 0.3;
/// Two hands are one if their joints are this near, as a share of a crop: in general, and where an arm is in doubt.
const SAME: f32 = 0.1;
const SAME_IN_DOUBT: f32 = 0.45;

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

    /// The tip of the index finger, which moves even while a word is spelled in one place.
    pub(super) fn fingertip(&self) -> Vec2 {
        self.points[8].truncate()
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

    /// In shoulder widths.
    fn distance_from_wrist(&self, body: &Body, side: usize) -> f32 {
        self.points[0].truncate().distance(body.points[joint::WRIST[side]].truncate()) / body.shoulder_width()
    }

    /// How badly this hand suits `side`, by its place and by its own look.
    fn misfit(&self, body: &Body, side: usize) -> f32 {
        self.distance_from_wrist(body, side) + 0.6 * (self.rightness - side as f32).abs()
    }

    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        self.is_within(SAME, other)
    }

    fn is_within(&self, share: f32, other: &Self) -> bool {
        self.distance(other) < share * self.crop().side.max(other.crop().side)
    }

    /// Whether the arm that this hand should be on seems to be out of the picture. The body network then guesses,
    /// and often lays that arm on the hand that it can see.
    fn is_arm_cut_off(&self, body: &Body, side: usize, picture: UVec2) -> bool {
        let is_out = |pair: [usize; 2]| !(0.0..picture.x as f32).contains(&body.points[pair[side]].x);
        let looks_like_other = (self.rightness - side as f32).abs() > 0.5;
        is_out(joint::SHOULDER) || is_out(joint::ELBOW) && looks_like_other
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
    pub(super) fn follow(&mut self, frame: &Frame, last: &Hands, pace: &Pace) -> Result<Hands, InferenceError> {
        let coasts = |hand: &FollowedHand| {
            hand.is_steady && frame.time <= hand.seen.0 + pace.stretched(COASTING).min(2 * COASTING)
        };
        let sought = last.iter().flatten().filter(|last| !coasts(last));
        let crops: Vec<_> = sought.map(|last| last.crop_at(frame.time)).collect();
        let mut found = self.find(frame, &crops)?.into_iter();
        Ok(last.map(|last| match last? {
            last if coasts(&last) => Some(last.carried_on(frame.time, 1.0)),
            last => Some(found.next()??.after(&last)),
        }))
    }

    /// Looks more widely where a hand that has just been lost was heading.
    pub(super) fn look_again(
        &mut self,
        frame: &Frame,
        last: &FollowedHand,
    ) -> Result<Option<FollowedHand>, InferenceError> {
        let found = self.find(frame, &[last.crop_at(frame.time).scaled(SECOND_LOOK)])?.remove(0);
        Ok(found.map(|hand| hand.after(last)))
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
        Ok(self.find(frame, &[crop.moved(0.1 * crop.side * crop.up)])?.remove(0))
    }

    /// Exchanges a hand that has strayed from its arm for another that is on it, if there is one.
    pub(super) fn correct_stray(
        &mut self,
        frame: &Frame,
        body: &Body,
        side: usize,
        hands: &mut Hands,
    ) -> Result<(), InferenceError> {
        let has_strayed = |hand: &FollowedHand| hand.distance_from_wrist(body, side) > STRAY;
        if hands[side].as_ref().is_some_and(has_strayed) && body.sees_wrist(side, frame.size) {
            let is_new = |found: &FollowedHand| !hands.iter().flatten().any(|hand| hand.is_within(2.0 * SAME, found));
            let found = self.search(frame, body, side)?.filter(|found| is_new(found) && !has_strayed(found));
            hands[side] = found.or(hands[side]);
        }
        Ok(())
    }

    /// The hand in each crop.
    fn find(&mut self, frame: &Frame, crops: &[Crop]) -> Result<Vec<Option<FollowedHand>>, InferenceError> {
        let readings = self.landmarks.run_each(frame, crops)?.into_iter();
        Ok(readings.map(|reading| FollowedHand::of(reading, frame.time)).collect())
    }
}

/// Whether the body suggests that this side's hand is in the picture.
pub(super) fn may_be_in_view(frame: &Frame, body: &Body, side: usize) -> bool {
    let knuckle = body.points[joint::INDEX[side]].truncate();
    let outside = knuckle.distance(knuckle.clamp(Vec2::ZERO, frame.size.as_vec2()));
    body.visibility[joint::WRIST[side]] > 0.1 && outside < 0.1 * body.shoulder_width()
}

/// When hands touch, or one leaves the picture, both crops can settle on one hand. It stays with the side that it suits.
pub(super) fn drop_duplicate(hands: &mut Hands, body: &Body, picture: UVec2) {
    let [Some(left), Some(right)] = &*hands else { return };
    let overlap = left.is_within(SAME_IN_DOUBT, right);
    let points_along = left.crop().up.dot(right.crop().up) > 0.5;
    let is_in_doubt = |hand: &FollowedHand, side| {
        !body.sees_wrist(side, picture) || points_along && hand.is_arm_cut_off(body, side, picture)
    };
    let duplicate = match [is_in_doubt(left, LEFT), is_in_doubt(right, RIGHT)] {
        [true, false] if overlap => LEFT,
        [false, true] if overlap => RIGHT,
        _ if !left.is_same_as(right) => return,
        _ if left.misfit(body, LEFT) > right.misfit(body, RIGHT) => LEFT,
        _ => RIGHT,
    };
    hands[duplicate] = None;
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
