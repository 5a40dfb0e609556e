//! Finds a person, then follows that body.

use std::array;

use glam::{Vec2, Vec3};

use super::crop::{Crop, CropNetwork, sigmoid};
use crate::{
    bundled,
    inference::{InferenceError, Runtime},
    landmarks::{BODY_POINTS, Body},
    source::Frame,
};

/// The detector's grids: pixels a cell, and anchors a cell.
const DETECTOR_GRIDS: [(usize, usize); 3] = [(8, 2), (16, 2), (32, 6)];
const FAINTEST_LOGIT: f32 = -2.0;
/// The body network was trained with this much room around a person.
const MARGIN: f32 = 1.25;
/// Where each tile lies, from one side of the frame to the other.
pub(super) const TILES: [[f32; 2]; 9] =
    [[1.0, 1.0], [0.0, 1.0], [1.0, 0.0], [0.0, 0.0], [0.5, 0.5], [1.0, 0.5], [0.0, 0.5], [0.5, 1.0], [0.5, 0.0]];

pub(super) struct BodyNetworks {
    detector: CropNetwork<2>,
    landmarks: CropNetwork<3>,
}

/// A body, and where to look for it next.
pub(super) struct FoundBody {
    pub(super) body: Body,
    pub(super) next: Crop,
}

/// A person as one of the detector's anchors sees them.
#[derive(Clone, Copy)]
struct Detection {
    score: f32,
    hips: Vec2,
    top: Vec2,
}

impl Detection {
    fn is_same_as(&self, other: &Self) -> bool {
        other.top.distance(self.top) < 0.3 * self.hips.distance(self.top)
    }

    /// Several anchors see one person, and their mean is steadier than any of them.
    fn merged(&self, all: &[Self]) -> Crop {
        let same = all.iter().filter(|other| self.is_same_as(other));
        let (weight, hips, top) = same.fold((0.0, Vec2::ZERO, Vec2::ZERO), |sum, &Self { score, hips, top }| {
            (sum.0 + score, sum.1 + hips * score, sum.2 + top * score)
        });
        Crop::reaching(hips / weight, top / weight).scaled(MARGIN)
    }
}

impl BodyNetworks {
    pub(super) fn load(runtime: &Runtime) -> Result<Self, InferenceError> {
        Ok(Self {
            detector: CropNetwork::load(runtime, bundled::PERSON, ["boxes", "scores"])?,
            landmarks: CropNetwork::load(runtime, bundled::BODY, ["points", "score", "world"])?,
        })
    }

    /// Looks over part of the frame. Of several people it takes the one whose head is nearest to `near`, so that a
    /// signer who was lost for a moment is not exchanged for a bystander; or else the largest.
    pub(super) fn detect(
        &mut self,
        frame: &Frame,
        part: Crop,
        near: Option<Vec2>,
    ) -> Result<Option<Crop>, InferenceError> {
        let detections = self.detections(frame, part)?;
        let cost = |&&Detection { score, hips, top }: &&Detection| match near {
            Some(point) => point.distance(top.lerp(hips, 0.35)),
            None => -hips.distance(top) * score,
        };
        Ok(detections.iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).map(|best| best.merged(&detections)))
    }

    /// Everyone in part of the frame, the surest first.
    pub(super) fn detect_all(&mut self, frame: &Frame, part: Crop) -> Result<Vec<Crop>, InferenceError> {
        let (mut detections, mut people) = (self.detections(frame, part)?, Vec::new());
        detections.sort_by(|a, b| a.score.total_cmp(&b.score));
        while let Some(&best) = detections.last() {
            people.push(best.merged(&detections));
            detections.pop();
            detections.retain(|other| !best.is_same_as(other));
        }
        Ok(people)
    }

    fn detections(&mut self, frame: &Frame, part: Crop) -> Result<Vec<Detection>, InferenceError> {
        let ([boxes, scores], placement) = self.detector.run(frame, part)?;
        // Each row is a box around the face, then the middle of the hips, then a point above the head.
        // In a dim room the detector is unsure. Its best guess is still tried, since the body network checks it.
        let least = scores.iter().copied().fold(FAINTEST_LOGIT, f32::max).min(0.0);
        let rows = anchors().zip(boxes.chunks(12)).zip(scores).filter(|&(_, logit)| logit >= least);
        let detection = |((anchor, row), logit): ((Vec2, &[f32]), f32)| {
            let at =
                |offset: usize| placement.point(&(anchor + Vec2::from_slice(&row[offset..])).to_array()).truncate();
            Detection { score: sigmoid(logit), hips: at(4), top: at(6) }
        };
        Ok(rows.map(detection).filter(|detection| detection.hips.distance(detection.top) > 0.0).collect())
    }

    pub(super) fn find(&mut self, frame: &Frame, crop: Crop) -> Result<Option<FoundBody>, InferenceError> {
        let ([points, score, world], placement) = self.landmarks.run(frame, crop)?;
        if score[0] < 0.5 {
            return Ok(None);
        }
        let point = |index: usize| placement.point(&points[index * 5..]);
        let body = Body {
            points: array::from_fn(point),
            visibility: array::from_fn(|index| sigmoid(points[index * 5 + 3])),
            world: array::from_fn(|index| {
                let in_crop = Vec3::from_slice(&world[index * 3..]);
                crop.up.perp().rotate(in_crop.truncate()).extend(in_crop.z)
            }),
        };
        // Two more points follow the body's own, and they frame the next crop.
        let next = Crop::reaching(point(BODY_POINTS).truncate(), point(BODY_POINTS + 1).truncate()).scaled(MARGIN);
        Ok(Some(FoundBody { body, next }))
    }
}

/// The centre of each of the detector's anchors, in its pixels.
fn anchors() -> impl Iterator<Item = Vec2> {
    DETECTOR_GRIDS.into_iter().flat_map(|(stride, per_cell)| {
        let cells = bundled::PERSON.side / stride;
        (0..cells * cells * per_cell).map(move |index| {
            let cell = index / per_cell;
            (Vec2::new((cell % cells) as f32, (cell / cells) as f32) + 0.5) * stride as f32
        })
    })
}

/// The square that holds the whole frame.
pub(super) fn whole(frame: &Frame) -> Crop {
    let size = frame.size.as_vec2();
    Crop::new(size / 2.0, Vec2::NEG_Y, size.max_element())
}

/// One of nine overlapping squares, corners first, where a signer too small to see in the whole may be.
pub(super) fn tile(frame: &Frame, turn: usize) -> Crop {
    let size = frame.size.as_vec2();
    let reach = 0.42 * size.max_element();
    Crop::new(reach / 2.0 + (size - reach) * Vec2::from(TILES[turn % TILES.len()]), Vec2::NEG_Y, reach)
}
