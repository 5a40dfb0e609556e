//! Draws a person on landmarks that come with no picture: the animated signer, the demo, and `.pose` files.

mod hand;
mod head;
mod shapes;

use eframe::egui::{Stroke, Vec2};
use glam::Vec3;
use head::Head;
use polysign_pipeline::landmarks::{Landmarks, SIDES, joint};
use shapes::{Joint, blob, limb};

use super::{canvas::Canvas, theme::FIGURE};

/// Of the arm at the shoulder, the elbow and the cuff. All sizes here are in shoulder widths.
const ARM: [f32; 3] = [0.135, 0.11, 0.078];

pub(super) fn paint(canvas: &Canvas, landmarks: &Landmarks) {
    let Some(body) = &landmarks.body else { return };
    let (width, painter) = (body.shoulder_width(), &canvas.painter);
    let unit = width * canvas.scale.y;
    let joint_at = |point: Vec3, radius: f32| Joint::new(canvas.place(point), radius * unit);
    let (shoulders, down) = (joint::SHOULDER.map(|index| body.points[index]), Vec3::Y * width);
    let neck = shoulders[0].midpoint(shoulders[1]);
    let seam = Stroke::new(0.008 * unit, FIGURE.seam);

    let trunk =
        shoulders.map(|it| [it.lerp(neck, 0.1), it.lerp(neck, 0.74) - 0.1 * down, it.lerp(neck, 0.45) + 2.2 * down]);
    let trunk: Vec<_> = trunk.as_flattened().iter().map(|&corner| canvas.place(corner)).collect();
    let head = Head::of(canvas, body, landmarks.face.as_deref());
    blob(painter, &trunk, ARM[0] * unit, FIGURE.shirt);
    let throat = joint_at(neck - 0.22 * down, 0.135);
    painter.circle_filled(throat.at + Vec2::DOWN * 0.012 * unit, 0.16 * unit, FIGURE.seam);
    limb(painter, [Joint::new(head.nape(), 0.125 * unit), throat], FIGURE.shade, Stroke::NONE);
    head.paint();

    let elbows = joint::ELBOW.map(|index| joint_at(body.points[index], ARM[1]));
    for side in SIDES {
        let shoulder = joint_at(shoulders[side].lerp(neck, 0.1), ARM[0]).joined(true);
        limb(painter, [shoulder, elbows[side]], FIGURE.shirt, seam);
    }
    // The body's own wrist is rougher than the hand's, and would leave a gap.
    let wrists = SIDES.map(|side| landmarks.hands[side].map_or(body.points[joint::WRIST[side]], |hand| hand[0]));
    for side in SIDES {
        let wrist = joint_at(wrists[side], hand::WRIST);
        let to_cuff = (elbows[side].at - wrist.at).normalized() * wrist.at.distance(elbows[side].at).min(0.11 * unit);
        let cuff = Joint::new(wrist.at + to_cuff, ARM[2] * unit);
        limb(painter, [elbows[side].joined(true), cuff], FIGURE.sleeve, seam);
        limb(painter, [Joint::new(wrist.at + 0.6 * to_cuff, wrist.radius), wrist], FIGURE.skin, Stroke::NONE);
    }
    for side in SIDES {
        if let Some(hand) = &landmarks.hands[side] {
            hand::paint(canvas, hand, side, width);
        }
    }
}
