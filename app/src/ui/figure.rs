//! Draws a plain figure on landmarks that come with no picture: the demo, and `.pose` files.

use eframe::egui::{Shape, Stroke, vec2};
use glam::Vec3;
use polysign_pipeline::landmarks::{FACE_EYE_OUTER, HAND_LINES, Hand, Landmarks, SIDES, joint};

use super::{canvas::Canvas, theme};

/// All sizes here are in shoulder widths.
pub(super) fn paint(canvas: &Canvas, landmarks: &Landmarks) {
    let Some(body) = &landmarks.body else { return };
    let (width, at) = (body.shoulder_width(), |index: usize| body.points[index]);
    let unit = width * canvas.scale.y;
    let [left, right] = joint::SHOULDER.map(at);
    let neck = left.midpoint(right);

    let eyes = landmarks.face.as_ref().map_or(joint::EYE_OUTER.map(at), |face| FACE_EYE_OUTER.map(|index| face[index]));
    let head = Some(eyes[0].midpoint(eyes[1])).filter(|head| head.is_finite()).unwrap_or(neck - Vec3::Y * 0.65 * width);
    canvas.line([neck, head], 0.26 * unit, theme::FIGURE_SKIN.lerp_to_gamma(theme::STAGE.ground, 0.25));
    let hip = |shoulder: Vec3| shoulder.lerp(neck, 0.12) + Vec3::Y * 1.6 * width;
    let trunk = [left, neck - Vec3::Y * 0.1 * width, right, hip(right), hip(left)];
    let corners = trunk.map(|corner| canvas.place(corner)).to_vec();
    canvas.painter.add(Shape::convex_polygon(
        corners,
        theme::FIGURE_SHIRT,
        Stroke::new(0.06 * unit, theme::FIGURE_SHIRT),
    ));
    canvas.painter.add(Shape::ellipse_filled(canvas.place(head), vec2(0.24, 0.34) * unit, theme::FIGURE_SKIN));
    for eye in eyes.into_iter().filter(|eye| eye.is_finite()) {
        canvas.painter.circle_filled(canvas.place(eye.lerp(head, 0.3)), 0.024 * unit, theme::STAGE.ground);
    }

    for side in SIDES {
        let [shoulder, elbow, wrist] = [joint::SHOULDER, joint::ELBOW, joint::WRIST].map(|pair| at(pair[side]));
        canvas.line([shoulder, elbow], 0.24 * unit, theme::FIGURE_SLEEVE);
        canvas.line([elbow, wrist], 0.19 * unit, theme::FIGURE_SLEEVE);
    }
    for hand in landmarks.hands.iter().flatten() {
        paint_hand(canvas, hand, unit);
    }
}

fn paint_hand(canvas: &Canvas, hand: &Hand, unit: f32) {
    // The outline keeps a hand distinct in front of the face.
    for (thickness, colour) in [(0.075, theme::STAGE.ground), (0.06, theme::FIGURE_SKIN)] {
        for line in HAND_LINES.into_iter().chain([&[9, 0, 13][..]]) {
            canvas.line(line.iter().map(|&index| hand[index]), thickness * unit, colour);
        }
    }
}
