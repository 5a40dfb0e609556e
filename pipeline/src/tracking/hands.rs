//! Follows both hands. The body's wrists say where to look for a lost one, and which is which.

use std::array;

use glam::Vec2;

use super::crop::{Crop, CropNetwork, Placement};
use crate::{
    bundled,
    inference::{InferenceError, Output, Runtime},
    landmarks::{Body, HAND_POINTS, Hand, LEFT, RIGHT, SIDES, joint},
    source::Frame,
};

/// The palm and the first joints, which frame a hand much the same however its fingers bend.
const STEADY_JOINTS: [usize; 12] = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18];
/// The hand network's depths are this much smaller than its pixels.
const DEPTH_SCALE: f32 = 0.4;

/// A hand that is being followed.
#[derive(Debug, Clone, Copy)]
pub(super) struct FollowedHand {
    pub(super) points: Hand,
    /// How far it moved since the frame before.
    motion: Vec2,
    /// From 0 for a left hand to 1 for a right one, averaged over the last few frames.
    rightness: f32,
}

impl FollowedHand {
    fn of(([points, score, handedness], placement): ([Output; 3], Placement)) -> Option<Self> {
        (score.values[0] > 0.5).then(|| {
            let points: Hand = array::from_fn(|index| placement.point(&points.values[index * 3..]));
            let points = points.map(|point| point.with_z((point.z - points[0].z) / DEPTH_SCALE));
            Self { points, motion: Vec2::ZERO, rightness: handedness.values[0] }
        })
    }

    fn crop(&self) -> Crop {
        let at = |index: usize| self.points[index].truncate();
        let knuckles = at(5).midpoint(at(13)).midpoint(at(9));
        Crop::around(STEADY_JOINTS.map(at), knuckles - at(0), 0.1).scaled(2.0)
    }

    /// How badly this hand suits `side`: its distance from that wrist in shoulder widths, and its own look.
    fn misfit(&self, body: &Body, side: usize) -> f32 {
        let apart = self.points[0].truncate().distance(body.points[joint::WRIST[side]].truncate());
        apart / body.shoulder_width() + 0.6 * (self.rightness - side as f32).abs()
    }

    fn is_same_as(&self, other: &Self) -> bool {
        let apart: f32 = self.points.iter().zip(&other.points).map(|(a, b)| a.truncate().distance(b.truncate())).sum();
        apart / (HAND_POINTS as f32) < 0.1 * self.crop().side.max(other.crop().side)
    }
}

pub(super) type Hands = [Option<FollowedHand>; 2];

pub(super) struct HandNetworks {
    recrop: CropNetwork,
    landmarks: CropNetwork,
}

impl HandNetworks {
    pub(super) fn load(runtime: &Runtime) -> Result<Self, InferenceError> {
        let landmarks = if runtime.prefers_int8() { bundled::HAND_INT8 } else { bundled::HAND };
        Ok(Self {
            recrop: CropNetwork::load(runtime, bundled::HAND_CROP)?,
            landmarks: CropNetwork::load(runtime, landmarks)?,
        })
    }

    /// Looks for each hand where it was heading.
    pub(super) fn follow(&mut self, frame: &Frame, last: &Hands) -> Result<Hands, InferenceError> {
        let crops: Vec<_> = last.iter().flatten().map(|last| last.crop().moved(last.motion * 0.6)).collect();
        let mut found = self.landmarks.run_each(frame, &crops)?.into_iter().map(FollowedHand::of);
        Ok(last.map(|last| {
            let (last, hand) = (last?, found.next()??);
            let motion = hand.crop().centre - last.crop().centre;
            Some(FollowedHand { motion, rightness: 0.7 * last.rightness + 0.3 * hand.rightness, ..hand })
        }))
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
        let [centre, bottom] = [0, 2].map(|start| placement.point(&points.values[start..start + 2]).truncate());
        let crop = Crop::reaching(centre, 2.0 * centre - bottom);
        self.landmarks.run(frame, crop.moved(0.1 * crop.side * crop.up)).map(FollowedHand::of)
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
