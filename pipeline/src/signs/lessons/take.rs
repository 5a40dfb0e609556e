//! One take of a taught sign, as it is stored: landmarks, so that it outlives any model.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use glam::{UVec2, Vec3};
use serde::{Deserialize, Serialize};

use super::LessonError;
use crate::{
    landmarks::{
        Body, FACE_BROW, FACE_EYE_INNER, FACE_EYE_OUTER, FACE_NOSE, FACE_POINTS, HAND_POINTS, LIPS, Landmarks,
    },
    signs::MAX_ISOLATED,
    time,
};

const LONGEST_WORD: usize = 80;
/// A take needs a hand in view for this long.
const LEAST_HANDS: Duration = Duration::from_millis(150);
/// How much is kept before the first hand and after the last.
const MARGIN: Duration = Duration::from_millis(700);

/// Points by MediaPipe's number, in tenths of a pixel. One that is not known is left out.
type Points = BTreeMap<usize, [i32; 3]>;

/// One person making one sign once.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Take {
    /// The word or phrase that the sign is shown as.
    pub word: String,
    size: [u32; 2],
    frames: Vec<StoredFrame>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct StoredFrame {
    #[serde(with = "time")]
    time: Duration,
    body: Points,
    hands: [Points; 2],
    face: Points,
}

/// A word without the spaces around it, or the reason that it cannot be one.
pub fn tidy_word(word: &str) -> Result<String, LessonError> {
    let word = word.split_whitespace().collect::<Vec<_>>().join(" ");
    if !word.chars().any(char::is_alphanumeric) {
        Err(LessonError::Refused("the word is empty, or has no letter or digit".into()))
    } else if word.chars().count() > LONGEST_WORD || word.chars().any(char::is_control) {
        Err(LessonError::Refused(format!("a word is at most {LONGEST_WORD} characters, with no control characters")))
    } else {
        Ok(word)
    }
}

impl Take {
    /// Keeps the part with hands in it, and of the face only the lips, eyes, brows and nose.
    pub fn new(word: &str, frames: &[Landmarks]) -> Result<Self, LessonError> {
        let word = tidy_word(word)?;
        let mut with_hands =
            frames.iter().filter(|frame| frame.body.is_some() && frame.hands.iter().any(Option::is_some));
        let ends = with_hands.next().zip(with_hands.next_back()).filter(|(a, b)| b.time >= a.time + LEAST_HANDS);
        let (first, last) = ends.ok_or(LessonError::NoHands)?;
        let during = first.time.saturating_sub(MARGIN).max(frames[0].time)..=last.time + MARGIN;
        let on_face = || {
            [FACE_EYE_OUTER, FACE_EYE_INNER, FACE_BROW]
                .into_iter()
                .flatten()
                .chain([FACE_NOSE])
                .chain(LIPS.into_iter().flatten())
        };
        let stored = |frame: &Landmarks| StoredFrame {
            time: Duration::from_secs_f64(time::seconds(frame.time.saturating_sub(*during.start()))),
            body: stored(frame.body.as_ref().map(|body| &body.points[..]), 0..25),
            hands: frame.hands.each_ref().map(|hand| stored(hand.as_ref().map(|hand| &hand[..]), 0..HAND_POINTS)),
            face: stored(frame.face.as_ref().map(|face| &face[..]), on_face()),
        };
        let frames = frames.iter().filter(|frame| during.contains(&frame.time)).map(stored).collect();
        Self { word, size: first.size.into(), frames }.checked()
    }

    /// Whether one that was read from a file is one that [`Self::new`] could have made.
    pub(super) fn checked(self) -> Result<Self, LessonError> {
        if self.frames.iter().any(|frame| frame.time > MAX_ISOLATED) {
            return Err(LessonError::Refused(format!(
                "it is longer than {} s, so it is not one sign",
                MAX_ISOLATED.as_secs()
            )));
        } else if self.frames.iter().flat_map(|frame| &frame.hands).all(BTreeMap::is_empty) {
            return Err(LessonError::NoHands);
        }
        Ok(Self { word: tidy_word(&self.word)?, ..self })
    }

    /// Its frames, from time zero.
    pub fn landmarks(&self) -> Vec<Landmarks> {
        let restored = |frame: &StoredFrame| Landmarks {
            time: frame.time,
            size: UVec2::from(self.size).max(UVec2::ONE),
            body: restored(&frame.body)
                .map(|points| Arc::new(Body { points, visibility: [1.0; _], ..Body::unknown() })),
            hands: frame.hands.each_ref().map(restored),
            face: restored::<FACE_POINTS>(&frame.face).map(Arc::new),
        };
        self.frames.iter().map(restored).collect()
    }
}

fn stored(points: Option<&[Vec3]>, wanted: impl Iterator<Item = usize>) -> Points {
    let known = wanted.filter_map(|index| Some((index, points?[index]))).filter(|(_, point)| point.is_finite());
    known.map(|(index, point)| (index, (point * 10.0).round().as_ivec3().into())).collect()
}

fn restored<const COUNT: usize>(points: &Points) -> Option<[Vec3; COUNT]> {
    let point = |index| points.get(&index).map_or(Vec3::NAN, |&point| glam::IVec3::from(point).as_vec3() / 10.0);
    (!points.is_empty()).then(|| std::array::from_fn(point))
}
