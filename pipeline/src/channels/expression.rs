//! What the face does for grammar: the head's turn from side to side, and the height of the brows.

use glam::Vec3;

use crate::landmarks::{FACE_BROW, FACE_EYE_INNER, FACE_EYE_OUTER, FACE_MOUTH, FACE_NOSE, Landmarks, joint};

/// How fast the brows' resting height follows them down, and up, each second. Up is slow, so a question stands out.
const SETTLING: [f32; 2] = [1.5, 0.05];

/// The face at one moment. What could not be seen is NaN.
#[derive(Debug, Clone, Copy)]
pub struct Expression {
    /// How far across the picture the front of the face is, in pixels.
    pub across: f32,
    /// The distance between the outer corners of the eyes, in pixels.
    pub eye_width: f32,
    /// How far the brows are above this signer's resting height, as a share of it.
    pub brows: f32,
}

#[derive(Default)]
pub(super) struct Watcher {
    resting_brows: Option<f32>,
    last_front: Option<Vec3>,
    has_seen_face: bool,
}

impl Watcher {
    /// `seconds` is the time since the last call.
    pub(super) fn watch(&mut self, landmarks: &Landmarks, seconds: f32) -> Option<Expression> {
        self.has_seen_face |= landmarks.face.is_some();
        let (front, eyes, height) = if let Some(face) = &landmarks.face {
            let middle = |[left, right]: [usize; 2]| face[left].midpoint(face[right]);
            let front = Some(face[FACE_NOSE]).filter(|nose| nose.is_finite()).unwrap_or(middle(FACE_MOUTH));
            // In 3D, so that a nod does not look like a frown.
            let height = middle(FACE_BROW).distance(middle(FACE_EYE_INNER).midpoint(middle(FACE_EYE_OUTER)));
            (front, FACE_EYE_OUTER.map(|index| face[index]), height)
        } else {
            // The body puts the nose elsewhere, so changing between the two would look like a shake.
            let body = landmarks.body.as_ref().filter(|_| !self.has_seen_face)?;
            (body.points[joint::NOSE], joint::EYE_OUTER.map(|index| body.points[index].with_z(0.0)), f32::NAN)
        };
        let eye_width = Vec3::distance(eyes[0], eyes[1]);
        // A face that has jumped belongs to another person, whose brows rest at another height.
        if self
            .last_front
            .replace(front)
            .is_some_and(|last| last.truncate().distance(front.truncate()) > 2.0 * eye_width)
        {
            self.resting_brows = None;
        }
        let mut brows = height / eye_width;
        if brows.is_finite() {
            let resting = self.resting_brows.get_or_insert(brows);
            *resting += (brows - *resting) * SETTLING[usize::from(brows > *resting)] * seconds;
            brows = brows / *resting - 1.0;
        }
        Some(Expression { across: front.x, eye_width, brows })
    }
}
