//! Finds the face mesh on a body's head.

use std::array;

use super::crop::{Crop, CropNetwork};
use crate::{
    bundled,
    inference::{InferenceError, Runtime},
    landmarks::{Body, FACE_EYE_OUTER, Face, joint},
    source::Frame,
};

pub(super) struct FaceNetwork(CropNetwork<2>);

impl FaceNetwork {
    pub(super) fn load(runtime: &Runtime) -> Result<Self, InferenceError> {
        CropNetwork::load(runtime, bundled::FACE, ["points", "score"]).map(Self)
    }

    /// Looks where the face last was, if that is still on this body; otherwise where the body's head is.
    pub(super) fn follow(
        &mut self,
        frame: &Frame,
        body: &Body,
        last: Option<&Face>,
    ) -> Result<Option<Face>, InferenceError> {
        let at = |index: usize| body.points[index].truncate();
        let followed = last.map(crop_around).filter(|crop| crop.centre.distance(at(joint::NOSE)) < 0.3 * crop.side);
        if let Some(crop) = followed {
            return self.find(frame, crop);
        }
        let [eyes, mouth] = [joint::EYE, joint::MOUTH].map(|[left, right]| at(left).midpoint(at(right)));
        // The ears give the size of a face seen from the front, and the eyes and mouth of one that is turned.
        let side = (1.9 * at(joint::EAR[0]).distance(at(joint::EAR[1]))).max(4.0 * eyes.distance(mouth));
        match self.find(frame, Crop::new(eyes.lerp(mouth, 0.35), eyes - mouth, side))? {
            Some(rough) => self.find(frame, crop_around(&rough)),
            None => Ok(None),
        }
    }

    fn find(&mut self, frame: &Frame, crop: Crop) -> Result<Option<Face>, InferenceError> {
        let ([points, logit], placement) = self.0.run(frame, crop)?;
        Ok((logit[0] > 0.0).then(|| array::from_fn(|index| placement.point(&points[index * 3..]))))
    }
}

fn crop_around(face: &Face) -> Crop {
    let [left, right] = FACE_EYE_OUTER.map(|index| face[index].truncate());
    Crop::around(face.iter().map(|point| point.truncate()), (right - left).perp(), 0.0).scaled(1.5)
}
