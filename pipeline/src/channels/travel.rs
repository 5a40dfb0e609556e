//! How far the hands moved, from the pose channel's lifted joints.

use glam::Vec2;

use super::Tick;
use crate::landmarks::{HAND_POINTS, SIDES};

/// The lifter's joints before the hands': nose, neck, shoulders, elbows and wrists.
const BODY_JOINTS: usize = 8;

/// The widest that either hand ranged across the picture during these pose ticks, in metres.
pub(crate) fn hand_travel(ticks: &[&Tick]) -> f32 {
    let travel = |side: usize| {
        let centres = ticks.iter().filter_map(|tick| {
            let joints = &tick.seen.as_ref()?.reading;
            let hand = (0..HAND_POINTS).map(|joint| joints.row(BODY_JOINTS + side * HAND_POINTS + joint));
            // A hand that is out of view is all zeros.
            Some(hand.map(Vec2::from_slice).sum::<Vec2>() / HAND_POINTS as f32).filter(|&centre| centre != Vec2::ZERO)
        });
        let (low, high) = centres.fold((Vec2::MAX, Vec2::MIN), |(low, high), at| (low.min(at), high.max(at)));
        (high - low).max_element()
    };
    SIDES.map(travel).into_iter().fold(0.0, f32::max)
}
