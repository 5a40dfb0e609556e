//! One signer at one moment, as the tracker finds them or a `.pose` file holds them.
//!
//! Points are numbered as in MediaPipe Holistic. They are in pixels of the unmirrored picture, with `z`
//! away from the camera at the same scale. A point that is not known is NaN.

use std::{sync::Arc, time::Duration};

use glam::{UVec2, Vec2, Vec3};

/// Points on a body.
pub const BODY_POINTS: usize = 33;
/// Points on a hand.
pub const HAND_POINTS: usize = 21;
/// Points on a face.
pub const FACE_POINTS: usize = 468;

/// What hands did between two frames further apart than this is not known, so no sign is read from them.
pub const LONGEST_GAP: Duration = Duration::from_millis(210);

/// The wrist, then four joints a finger from the thumb on. `z` counts from the wrist.
pub type Hand = [Vec3; HAND_POINTS];
/// The face mesh.
pub type Face = [Vec3; FACE_POINTS];

/// The signer's own left and right, which index every pair.
pub const SIDES: [usize; 2] = [LEFT, RIGHT];
/// The signer's left.
pub const LEFT: usize = 0;
/// The signer's right.
pub const RIGHT: usize = 1;

/// Indices into [`Body::points`]. Pairs are left, then right.
#[allow(missing_docs, reason = "each name says it")]
pub mod joint {
    pub const NOSE: usize = 0;
    pub const EYE: [usize; 2] = [2, 5];
    pub const EYE_OUTER: [usize; 2] = [3, 6];
    pub const EAR: [usize; 2] = [7, 8];
    pub const MOUTH: [usize; 2] = [9, 10];
    pub const SHOULDER: [usize; 2] = [11, 12];
    pub const ELBOW: [usize; 2] = [13, 14];
    pub const WRIST: [usize; 2] = [15, 16];
    pub const PINKY: [usize; 2] = [17, 18];
    pub const INDEX: [usize; 2] = [19, 20];
}

/// The face mesh's outer corners of the eyes: left, then right.
pub const FACE_EYE_OUTER: [usize; 2] = [263, 33];
/// The face mesh's inner corners of the eyes: left, then right.
pub const FACE_EYE_INNER: [usize; 2] = [362, 133];
/// The face mesh's middles of the brows: left, then right.
pub const FACE_BROW: [usize; 2] = [334, 105];
/// The face mesh's tip of the nose.
pub const FACE_NOSE: usize = 1;
/// The face mesh's corners of the mouth: left, then right.
pub const FACE_MOUTH: [usize; 2] = [291, 61];
/// The face mesh's outer and inner rings of the lips, each from the right corner along the upper lip.
pub const LIPS: [[usize; 20]; 2] = [
    [61, 185, 40, 39, 37, 0, 267, 269, 270, 409, 291, 375, 321, 405, 314, 17, 84, 181, 91, 146],
    [78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308, 324, 318, 402, 317, 14, 87, 178, 88, 95],
];

/// Lines that draw a hand, as runs of joints.
pub const HAND_LINES: [&[usize]; 6] =
    [&[0, 1, 2, 3, 4], &[0, 5, 6, 7, 8], &[9, 10, 11, 12], &[13, 14, 15, 16], &[0, 17, 18, 19, 20], &[5, 9, 13, 17]];
/// The line through both arms, from the left wrist to the right.
pub const ARMS_LINE: [usize; 6] = [15, 13, 11, 12, 14, 16];

/// The lifted pose's joints before the hands': nose, neck, then the shoulders, elbows and wrists in pairs.
pub const LIFTED_BODY_JOINTS: usize = 8;

/// The lowest and the highest corner of the box around some points.
pub fn extent(points: impl IntoIterator<Item = Vec3>) -> (Vec3, Vec3) {
    let known = points.into_iter().filter(|point| point.is_finite());
    known.fold((Vec3::MAX, Vec3::MIN), |(low, high), point| (low.min(point), high.max(point)))
}

/// A body's landmarks.
#[derive(Debug, Clone, PartialEq)]
pub struct Body {
    /// Where each point is, or is guessed to be when hidden.
    pub points: [Vec3; BODY_POINTS],
    /// How likely each point is to be in sight.
    pub visibility: [f32; BODY_POINTS],
    /// Metres from the hips.
    pub world: [Vec3; BODY_POINTS],
}

impl Body {
    /// With no point known.
    pub fn unknown() -> Self {
        Self { points: [Vec3::NAN; _], visibility: [0.0; _], world: [Vec3::NAN; _] }
    }

    /// The distance between the shoulders in the picture.
    pub fn shoulder_width(&self) -> f32 {
        let [left, right] = joint::SHOULDER.map(|index| self.points[index].truncate());
        left.distance(right)
    }

    fn neck(&self) -> Vec2 {
        let [left, right] = joint::SHOULDER.map(|index| self.points[index].truncate());
        left.midpoint(right)
    }

    pub(crate) fn chin(&self) -> Vec2 {
        self.neck().midpoint(self.points[joint::NOSE].truncate())
    }

    /// A point of the picture, in shoulder widths from the neck.
    pub(crate) fn relative(&self, point: Vec2) -> Vec2 {
        (point - self.neck()) / self.shoulder_width()
    }

    /// Whether one side's wrist is in sight, in a picture of some size.
    pub(crate) fn sees_wrist(&self, side: usize, picture: UVec2) -> bool {
        let wrist = self.points[joint::WRIST[side]].truncate();
        self.visibility[joint::WRIST[side]] > 0.5 && wrist == wrist.clamp(Vec2::ZERO, picture.as_vec2())
    }
}

/// Whatever was found of the signer in one frame.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Landmarks {
    /// The frame's time.
    pub time: Duration,
    /// The picture's width and height.
    pub size: UVec2,
    /// The body.
    pub body: Option<Arc<Body>>,
    /// The left hand and the right.
    pub hands: [Option<Hand>; 2],
    /// The face.
    pub face: Option<Arc<Face>>,
}
