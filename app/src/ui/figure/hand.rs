//! A hand, drawn from its furthest part to its nearest, so that a learner sees which finger is in front.

use eframe::egui::{Color32, Stroke};
use glam::Vec3;
use polysign_pipeline::landmarks::{Hand, RIGHT};

use super::shapes::{Joint, blob, limb};
use crate::ui::{canvas::Canvas, theme::FIGURE};

/// In shoulder widths: of each finger at its base, from the thumb on, and how much thinner it is at each joint.
const RADII: [f32; 5] = [0.037, 0.03, 0.03, 0.028, 0.025];
const TAPER: f32 = 0.07;
pub(super) const WRIST: f32 = 0.055;
const OUTLINE: f32 = 0.006;
const PALM: [usize; 5] = [1, 5, 9, 13, 17];
/// A finger that is this far behind the palm, in shoulder widths, is in full shade.
const SHADED: f32 = 0.16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Palm,
    /// A finger from the thumb on, and one of its three bones from the palm on.
    Bone(usize, usize),
}

struct Drawing<'a> {
    canvas: &'a Canvas,
    hand: &'a Hand,
    /// One for a right hand, and minus one for a left.
    handedness: f32,
    /// The shoulders' width in the picture's pixels, and on the screen.
    width: f32,
    unit: f32,
}

pub(super) fn paint(canvas: &Canvas, hand: &Hand, side: usize, width: f32) {
    let handedness = if side == RIGHT { 1.0 } else { -1.0 };
    let drawing = Drawing { canvas, hand, handedness, width, unit: width * canvas.scale.y };
    let bones = (0..5).rev().flat_map(|finger| (0..3).map(move |bone| Part::Bone(finger, bone)));
    let mut parts: Vec<_> = [Part::Palm].into_iter().chain(bones).collect();
    parts.sort_by(|&a, &b| drawing.depth(b).total_cmp(&drawing.depth(a)));
    for (index, &part) in parts.iter().enumerate() {
        match part {
            Part::Palm => drawing.palm(),
            Part::Bone(finger, bone) => drawing.bone(finger, bone, &parts[..index]),
        }
    }
}

impl Drawing<'_> {
    fn ends(&self, finger: usize, bone: usize) -> [Vec3; 2] {
        [1, 2].map(|end| self.hand[4 * finger + bone + end])
    }

    /// In shoulder widths. The palm is set back a little, so that fingers in its own plane grow out of it.
    fn depth(&self, part: Part) -> f32 {
        match part {
            Part::Palm => PALM.map(|index| self.hand[index].z).iter().sum::<f32>() / 5.0 / self.width + 0.02,
            Part::Bone(finger, bone) => self.ends(finger, bone).map(|end| end.z).iter().sum::<f32>() / 2.0 / self.width,
        }
    }

    /// How squarely the inner side of what runs `along` the hand faces the viewer, from minus one to one.
    fn shows_inside(&self, along: Vec3) -> f32 {
        -self.handedness * (self.hand[5] - self.hand[17]).cross(along).normalize_or_zero().z
    }

    fn skin(&self, part: Part) -> Color32 {
        let behind = ((self.depth(part) - self.depth(Part::Palm)) / SHADED).clamp(-1.0, 1.0);
        FIGURE.skin.lerp_to_gamma(if behind > 0.0 { FIGURE.shade } else { FIGURE.light }, 0.8 * behind.abs())
    }

    fn outline(&self) -> Stroke {
        Stroke::new((OUTLINE * self.unit).max(0.8), FIGURE.outline)
    }

    fn palm(&self) {
        let (painter, wrist) = (&self.canvas.painter, self.hand[0]);
        let across = (self.hand[5] - self.hand[17]) * 0.16;
        let corners = PALM.map(|index| self.hand[index]).into_iter().chain([wrist + across, wrist - across]);
        let heel = wrist.lerp(self.hand[17], 0.4) - across;
        let corners: Vec<_> = corners.chain([heel]).map(|corner| self.canvas.place(corner)).collect();
        let margin = RADII[1] * self.unit;
        blob(painter, &corners, margin + self.outline().width, FIGURE.outline);
        blob(painter, &corners, margin, FIGURE.skin);
        // No outline crosses the wrist.
        painter.circle_filled(self.canvas.place(wrist), WRIST * self.unit, FIGURE.skin);
        // A pale hollow tells the palm from the back of the hand.
        let inside = (2.0 * self.shows_inside(self.hand[9] - wrist)).clamp(0.0, 1.0);
        let middle = self.canvas.place(wrist.lerp(self.hand[9].midpoint(self.hand[13]), 0.55));
        let hollow: Vec<_> = corners.iter().map(|&corner| middle.lerp(corner, 0.5)).collect();
        blob(painter, &hollow, margin, FIGURE.skin.lerp_to_gamma(FIGURE.palm, inside));
    }

    fn bone(&self, finger: usize, bone: usize, drawn: &[Part]) {
        let (part, [base, tip]) = (Part::Bone(finger, bone), self.ends(finger, bone));
        let joint = |point, place: usize| {
            Joint::new(self.canvas.place(point), RADII[finger] * (1.0 - TAPER * place as f32) * self.unit)
        };
        let before = bone.checked_sub(1).map_or(Part::Palm, |before| Part::Bone(finger, before));
        let ends = [
            joint(base, bone).joined(drawn.contains(&before)),
            joint(tip, bone + 1).joined(drawn.contains(&Part::Bone(finger, bone + 1))),
        ];
        // The thumb's root lies beside the palm, and is part of it.
        if (finger, bone) == (0, 0) {
            return limb(&self.canvas.painter, ends, FIGURE.skin, self.outline());
        }
        limb(&self.canvas.painter, ends, self.skin(part), self.outline());
        if bone == 2 && finger > 0 && self.shows_inside(tip - base) < -0.4 {
            let nail = [0.7, 1.0].map(|along| Joint::new(ends[0].at.lerp(ends[1].at, along), 0.6 * ends[1].radius));
            limb(&self.canvas.painter, nail, FIGURE.nail, Stroke::NONE);
        }
    }
}
