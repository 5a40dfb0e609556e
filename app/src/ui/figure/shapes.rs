//! The rounded shapes that the figure is made of, in points of the screen.

use std::f32::consts::{PI, TAU};

use eframe::egui::{Color32, Painter, Pos2, Shape, Stroke, Vec2};

/// Corners on half of a circle.
const ROUNDNESS: u8 = 8;

/// One end of a limb.
#[derive(Clone, Copy)]
pub(super) struct Joint {
    pub(super) at: Pos2,
    pub(super) radius: f32,
    /// It grows out of something that is drawn already, so no outline crosses it.
    pub(super) is_joined: bool,
}

impl Joint {
    pub(super) fn new(at: Pos2, radius: f32) -> Self {
        Self { at, radius, is_joined: false }
    }

    pub(super) fn joined(self, is_joined: bool) -> Self {
        Self { is_joined, ..self }
    }
}

pub(super) fn fill(painter: &Painter, corners: Vec<Pos2>, colour: Color32) {
    if corners.iter().all(|corner| corner.is_finite()) {
        painter.add(Shape::convex_polygon(corners, colour, Stroke::NONE));
    }
}

/// A tapering stroke with round ends, and an outline around it.
pub(super) fn limb(painter: &Painter, ends: [Joint; 2], colour: Color32, outline: Stroke) {
    let heading = (ends[1].at - ends[0].at).angle();
    for (margin, colour) in [(outline.width, outline.color), (0.0, colour)] {
        let cap = |(end, facing): (Joint, f32)| {
            let steps = if end.is_joined && margin > 0.0 { 1 } else { ROUNDNESS };
            let angle = move |step: u8| facing + PI * (f32::from(step) / f32::from(steps) - 0.5);
            (0..=steps).map(move |step| end.at + Vec2::angled(angle(step)) * (end.radius + margin))
        };
        fill(painter, [(ends[0], heading + PI), (ends[1], heading)].into_iter().flat_map(cap).collect(), colour);
    }
}

/// The least convex shape around some points, grown by `margin`.
pub(super) fn blob(painter: &Painter, points: &[Pos2], margin: f32, colour: Color32) {
    let steps = 4 * ROUNDNESS;
    let corner = |step: u8| {
        let outward = Vec2::angled(TAU * f32::from(step) / f32::from(steps));
        let reach = |point: &&Pos2| point.to_vec2().dot(outward);
        points.iter().max_by(|a, b| reach(a).total_cmp(&reach(b))).map(|&furthest| furthest + outward * margin)
    };
    fill(painter, (0..steps).filter_map(corner).collect(), colour);
}
