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
    landmarks::{Body, HAND_POINTS, Landmarks, joint},
};

/// Both hands, the shoulders, elbows and wrists, and the outer corners of the eyes and of the mouth.
const POINTS: usize = 2 * HAND_POINTS + 10;
const SIGN_TIME: Duration = Duration::from_millis(1300);
/// The signer holds still this long before and after.
const HOLD: Duration = Duration::from_millis(450);
const SIZE: UVec2 = UVec2::new(800, 720);
const NECK: Vec2 = Vec2::new(400.0, 340.0);
const SHOULDER_PIXELS: f32 = 290.0;

#[derive(Default, Deserialize)]
struct Header {
    words: Vec<String>,
    frames: usize,
}

/// After a line of JSON come 16-bit thousandths of a shoulder width, with the lowest for a point that is not known.
static MOTIONS: LazyLock<(Header, &[u8])> = LazyLock::new(|| {
    let mut parts = bundled::ANIMATIONS.splitn(2, |&byte| byte == b'\n');
    (parts.next().and_then(|line| serde_json::from_slice(line).ok()).unwrap_or_default(), parts.next().unwrap_or(&[]))
});

/// The words that the signer can make, in order.
pub fn words() -> &'static [String] {
    &MOTIONS.0.words
}

/// The signer, some time after starting to make a word over and over.
pub fn signing(word: &str, time: Duration) -> Option<Landmarks> {
    let (header, values) = &*MOTIONS;
    let first = header.words.iter().position(|known| known == word)? * header.frames;
    let into = time.as_secs_f32() % (SIGN_TIME + 2 * HOLD).as_secs_f32() - HOLD.as_secs_f32();
    let position = (into / SIGN_TIME.as_secs_f32()).clamp(0.0, 1.0) * (header.frames - 1) as f32;
    let point = |index: usize| {
        let [before, after] = [position.floor(), position.ceil()].map(|frame| {
            let pair = &values.as_chunks().0[((first + frame as usize) * POINTS + index) * 2..];
            let at = Vec2::from_array([0, 1].map(|axis| i16::from_le_bytes(pair[axis]).into()));
            if at.x > f32::from(i16::MIN) { at / 1000.0 } else { Vec2::NAN }
        });
        (NECK + before.lerp(after, position.fract()) * SHOULDER_PIXELS).extend(0.0)
    };
    let mut body = Body::unknown();
    let joints = [joint::SHOULDER, joint::ELBOW, joint::WRIST, joint::EYE_OUTER, joint::MOUTH].into_iter().flatten();
    for (index, joint) in joints.enumerate() {
        (body.points[joint], body.visibility[joint]) = (point(2 * HAND_POINTS + index), 1.0);
    }
    let hand = |side: usize| Some(array::from_fn(|index| point(side * HAND_POINTS + index)));
    let hands = [0, 1].map(|side| hand(side).filter(|hand: &[Vec3; HAND_POINTS]| hand[0].is_finite()));
    Some(Landmarks { time, size: SIZE, body: Some(Arc::new(body)), hands, face: None })
}
