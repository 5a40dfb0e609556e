//! The points that the extractors read, in the order of `skeleton.py` in the training package.

use glam::Vec3;

use crate::landmarks::{FACE_EYE_OUTER, FACE_MOUTH, HAND_POINTS, LIPS, Landmarks, joint};

/// Both hands, then the arms, four points of the head, and the lips.
pub(super) type Skeleton = [Vec3; 92];
/// Where the arms start, and where the head does.
pub(super) const ARMS: usize = 2 * HAND_POINTS;
pub(super) const HEAD: usize = ARMS + 6;

pub(super) fn skeleton_of(landmarks: &Landmarks) -> Skeleton {
    let on_body = |index: usize| landmarks.body.as_ref().map_or(Vec3::NAN, |body| body.points[index]);
    let on_face = |index: usize| landmarks.face.as_ref().map_or(Vec3::NAN, |face| face[index]);
    let hands = landmarks.hands.iter().flat_map(|hand| hand.unwrap_or([Vec3::NAN; HAND_POINTS]));
    let arms = [joint::SHOULDER, joint::ELBOW, joint::WRIST].into_iter().flatten().map(on_body);
    // The body's rougher eyes and mouth stand in for a hidden face.
    let mut head = [FACE_EYE_OUTER, FACE_MOUTH].map(|pair| pair.map(on_face));
    if head.as_flattened().iter().any(|point| point.is_nan()) {
        head = [joint::EYE_OUTER, joint::MOUTH].map(|pair| pair.map(on_body));
    }
    let lips = LIPS.into_iter().flatten().map(on_face);
    let mut points = hands.chain(arms).chain(head.into_iter().flatten()).chain(lips);
    std::array::from_fn(|_| points.next().unwrap_or(Vec3::NAN))
}
