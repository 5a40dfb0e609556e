//! The animated signer's motion for single words. Each is the mean of six people's, so it is nobody's own.

use std::{
    array,
    sync::{Arc, LazyLock},
    time::Duration,
};

use glam::{UVec2, Vec2, Vec3};
use serde::Deserialize;

use crate::{
    bundled,
    landmarks::{Body, FACE_EYE_OUTER, FACE_POINTS, HAND_POINTS, LEFT, LIPS, Landmarks, RIGHT, SIDES, joint},
};

/// The name of the packs whose words these are.
pub const LANGUAGE: &str = "American Sign Language";
/// The face mesh's left brow and its right, each from the outer end.
pub const BROWS: [[usize; 5]; 2] = [[300, 293, 334, 296, 336], [70, 63, 105, 66, 107]];
/// The size of the signer's picture.
pub const SIZE: UVec2 = UVec2::new(800, 720);
/// Where the middle of the shoulders is in it.
pub const NECK: Vec2 = Vec2::new(400.0, 340.0);
/// How far apart the shoulders are in it.
pub const SHOULDER_PIXELS: f32 = 270.0;

const BODY: [[usize; 2]; 4] = [joint::SHOULDER, joint::ELBOW, joint::EYE_OUTER, joint::MOUTH];
/// Where the left elbow and wrist hang, in shoulder widths.
const RESTING: [Vec2; 2] = [Vec2::new(0.66, 0.9), Vec2::new(0.55, 2.1)];
/// Seconds for which the signer holds still before and after the sign, and for which the arms rise or fall.
const HOLD: f32 = 0.35;
const STROKE: f32 = 0.55;

/// One word's sign, with the right hand leading.
#[derive(Debug, Deserialize)]
pub struct Animation {
    word: String,
    seconds: f32,
    hands: usize,
    /// Without it the signer has no face mesh, since no expression is known.
    has_face: bool,
    /// Where its frames are among the values.
    #[serde(skip)]
    first: usize,
}

#[derive(Default, Deserialize)]
struct Motions {
    frames: usize,
    signs: Vec<Animation>,
}

/// After a line of JSON come 16-bit thousandths of a shoulder width, as `animations.py` lays them out.
static MOTIONS: LazyLock<(Motions, &[[u8; 2]])> = LazyLock::new(|| {
    let mut parts = bundled::ANIMATIONS.splitn(2, |&byte| byte == b'\n');
    let mut motions: Motions = parts.next().and_then(|line| serde_json::from_slice(line).ok()).unwrap_or_default();
    let mut first = 0;
    for sign in &mut motions.signs {
        sign.first = first;
        first += motions.frames * sign.values_a_frame();
    }
    (motions, parts.next().unwrap_or_default().as_chunks().0)
});

/// The sign for a word, if the signer can make it.
pub fn find(word: &str) -> Option<&'static Animation> {
    let signs = &MOTIONS.0.signs;
    signs.binary_search_by(|sign| sign.word.as_str().cmp(word)).ok().map(|index| &signs[index])
}

/// The signer, some time after starting to make a word over and over.
pub fn signing(word: &str, time: Duration) -> Option<Landmarks> {
    find(word).map(|sign| sign.repeated(time))
}

fn in_picture(point: Vec2) -> Vec3 {
    (NECK + point * SHOULDER_PIXELS).extend(0.0)
}

impl Animation {
    fn values_a_frame(&self) -> usize {
        let face = if self.has_face { BROWS.as_flattened().len() + LIPS.as_flattened().len() } else { 0 };
        3 * self.hands * HAND_POINTS + 2 * (BODY.as_flattened().len() + face)
    }

    /// A little longer than its signers took, so that it can be followed.
    fn shown_seconds(&self) -> f32 {
        (1.15 * self.seconds).clamp(0.9, 1.8)
    }

    /// How long one showing takes, with its rest.
    pub fn period(&self) -> Duration {
        Duration::from_secs_f32(self.shown_seconds() + 2.0 * (HOLD + STROKE))
    }

    /// How far through the sign the signer is, some time after starting to make it over and over. It is below zero
    /// or above one before and after the sign.
    pub fn progress(&self, time: Duration) -> f32 {
        ((time.as_secs_f64() % self.period().as_secs_f64()) as f32 - HOLD) / self.shown_seconds()
    }

    /// The signer at such a time. The arms drop between two showings, so that the way back is not taken for the sign.
    pub fn repeated(&self, time: Duration) -> Landmarks {
        let progress = self.progress(time);
        let strokes = (((progress - 1.0) * self.shown_seconds() - HOLD) / STROKE).max(0.0);
        let dropped = (1.0 - (strokes * std::f32::consts::PI).cos()) / 2.0;
        Landmarks { time, ..self.posed(if strokes < 1.0 { progress } else { 0.0 }, dropped) }
    }

    /// The signer, from zero to one of the way through the sign.
    pub fn at(&self, progress: f32) -> Landmarks {
        self.posed(progress, 0.0)
    }

    fn posed(&self, progress: f32, dropped: f32) -> Landmarks {
        let (motions, values) = &*MOTIONS;
        let position = progress.clamp(0.0, 1.0) * (motions.frames - 1) as f32;
        let [before, after] = [position.floor(), position.ceil()].map(|frame| {
            let frame = &values[self.first + frame as usize * self.values_a_frame()..];
            frame.iter().map(|&bytes| f32::from(i16::from_le_bytes(bytes)) / 1000.0)
        });
        let mut values = before.zip(after).map(|(before, after)| before + (after - before) * position.fract());
        let mut point = |has_depth: bool| {
            let mut next = || values.next().unwrap_or(f32::NAN);
            in_picture(Vec2::new(next(), next())).with_z(if has_depth { next() * SHOULDER_PIXELS } else { 0.0 })
        };

        let (mut hands, mut body) = ([None; 2], Body::unknown());
        for side in [RIGHT, LEFT].into_iter().take(self.hands) {
            hands[side] = Some(array::from_fn(|_| point(true)));
        }
        for joint in BODY.into_iter().flatten() {
            (body.points[joint], body.visibility[joint]) = (point(false), 1.0);
        }
        let face = self.has_face.then(|| {
            let mut face = [Vec3::NAN; FACE_POINTS];
            for &index in BROWS.as_flattened().iter().chain(LIPS.as_flattened()) {
                face[index] = point(false);
            }
            for side in SIDES {
                face[FACE_EYE_OUTER[side]] = body.points[joint::EYE_OUTER[side]];
            }
            Arc::new(face)
        });
        for (side, outward) in [(LEFT, 1.0), (RIGHT, -1.0)] {
            let [elbow, mut wrist] = RESTING.map(|point| in_picture(point * Vec2::new(outward, 1.0)));
            if let Some(hand) = &mut hands[side] {
                let drop = (wrist - hand[0]) * dropped;
                *hand = hand.map(|point| point + drop);
                wrist = hand[0];
            }
            body.points[joint::ELBOW[side]] = body.points[joint::ELBOW[side]].lerp(elbow, dropped);
            (body.points[joint::WRIST[side]], body.visibility[joint::WRIST[side]]) = (wrist, 1.0);
        }
        Landmarks { time: Duration::ZERO, size: SIZE, body: Some(Arc::new(body)), hands, face }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_holds_just_what_its_header_says_and_every_sign_is_found() {
        let (motions, values) = &*MOTIONS;
        assert_eq!(
            motions.signs.iter().map(|sign| motions.frames * sign.values_a_frame()).sum::<usize>(),
            values.len()
        );
        assert!(motions.signs.len() > 300 && motions.signs.iter().all(|sign| find(&sign.word).is_some()));
    }

    #[test]
    fn the_hands_never_jump_from_one_showing_to_the_next() {
        let book = find("book").unwrap();
        let wrist = |step: u32| book.repeated(Duration::from_millis(10) * step).hands[RIGHT].unwrap()[0];
        assert!((0..800).all(|step| wrist(step).distance(wrist(step + 1)) < 0.08 * SHOULDER_PIXELS));
    }
}
