//! Which signs of a recording look like one that was just named.

use std::time::Duration;

use glam::Vec3;
use polysign_pipeline::{
    landmarks::{HAND_POINTS, LIFTED_BODY_JOINTS},
    signs::Sign,
};

use super::project::{Track, is_named};

/// The parts of a likeness that the words, the hand's shape and its place have.
const WEIGHTS: [f32; 3] = [0.6, 0.2, 0.2];
/// Shape and place alone do not reach this.
const LEAST: f32 = 0.42;
/// Hands this many millimetres apart are about a third as alike as two in one place.
const REACH: f32 = 120.0;
const MOST_OFFERS: usize = 20;

/// The words that the pack took it for. The roots of their shares make a unit vector.
fn words(sign: &Sign) -> Vec<(&str, f32)> {
    let own = sign.word.as_deref().filter(|_| !is_named(sign)).map(|word| (word, sign.confidence));
    let all: Vec<_> =
        own.into_iter().chain(sign.alternatives.iter().map(|it| (it.word.as_str(), it.confidence))).collect();
    let total = all.iter().map(|word| word.1).sum::<f32>().max(f32::MIN_POSITIVE);
    all.into_iter().map(|(word, chance)| (word, (chance / total).sqrt())).collect()
}

/// The shape and the wrist of the higher hand, which is the one that signs.
fn hand(sign: &Sign) -> Option<(Option<&str>, Vec3)> {
    let wrist =
        |side: usize| sign.observed.pose.get(LIFTED_BODY_JOINTS + side * HAND_POINTS).filter(|&&it| it != [0; 3]);
    let (side, wrist) = (0..2).filter_map(|side| Some((side, wrist(side)?))).min_by_key(|(_, wrist)| wrist[1])?;
    Some((sign.observed.hand_shapes[side].as_deref(), wrist.map(f32::from).into()))
}

/// From 0 to 1. Two takes of a sign that the pack does not know are still mistaken for the same words.
fn likeness(one: &Sign, other: &Sign) -> f32 {
    let others = words(other);
    let shared = words(one).into_iter().filter_map(|(word, own)| Some(own * others.iter().find(|it| it.0 == word)?.1));
    let hands = hand(one).zip(hand(other));
    let shape = hands.is_some_and(|(one, other)| one.0.is_some() && one.0 == other.0);
    let place = hands.map_or(0.0, |(one, other)| (-one.1.distance(other.1) / REACH).exp());
    [shared.sum(), shape.into(), place].into_iter().zip(WEIGHTS).map(|(part, weight): (f32, _)| part * weight).sum()
}

/// The starts of the signs that look like one, likest first, but for those that have its word or a person's.
pub(super) fn look_alikes(track: &Track, named: &Sign) -> Vec<Duration> {
    let open = track.signs().map(|(_, sign)| sign).filter(|sign| !is_named(sign) && sign.word != named.word);
    let mut scored: Vec<_> = open.map(|sign| (likeness(named, sign), sign.start)).filter(|it| it.0 >= LEAST).collect();
    scored.sort_by(|one, other| other.0.total_cmp(&one.0));
    scored.into_iter().take(MOST_OFFERS).map(|it| it.1).collect()
}
