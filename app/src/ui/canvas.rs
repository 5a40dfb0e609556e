//! Painting over a picture.

use eframe::egui::{Color32, Painter, Pos2, Shape, Stroke, Vec2, vec2};
use glam::Vec3;

/// Paints in the frame's own pixels.
pub(super) struct Canvas {
    pub(super) painter: Painter,
    pub(super) origin: Pos2,
    /// Negative across, for a mirror.
    pub(super) scale: Vec2,
}

impl Canvas {
    pub(super) fn place(&self, point: Vec3) -> Pos2 {
        self.origin + vec2(point.x, point.y) * self.scale
    }

    /// A line through those of `points` that are known. A thick one has round joints.
    pub(super) fn line(&self, points: impl IntoIterator<Item = Vec3>, width: f32, colour: Color32) {
        let points: Vec<_> = points.into_iter().map(|point| self.place(point)).collect();
        for pair in points.windows(2).filter(|pair| pair[0].is_finite() && pair[1].is_finite()) {
            self.painter.line_segment([pair[0], pair[1]], Stroke::new(width, colour));
            self.painter
                .extend(pair.iter().filter(|_| width > 2.5).map(|&end| Shape::circle_filled(end, width / 2.0, colour)));
        }
    }
}
