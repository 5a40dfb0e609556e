//! The head. Brows and lips are part of the language, so they move only as the landmarks say, and otherwise rest.

use std::f32::consts::TAU;

use eframe::egui::{Color32, Mesh, Painter, Pos2, Shape, Stroke, Vec2, pos2, vec2};
use glam::Vec3;
use polysign_pipeline::{
    landmarks::{Body, FACE_EYE_OUTER, FACE_MOUTH, Face, LIPS, SIDES, joint},
    source::animations::BROWS,
};

use super::shapes::{Joint, blob, fill, limb};
use crate::ui::{canvas::Canvas, theme::FIGURE};

/// A brow at rest, from its outer end, in the head's own measure.
const RESTING_BROW: [Vec2; 5] =
    [vec2(0.6, -0.2), vec2(0.53, -0.27), vec2(0.42, -0.3), vec2(0.29, -0.29), vec2(0.16, -0.25)];
/// How far the mouth is below the eyes.
const MOUTH: f32 = 0.76;

/// Its own measure has the outer corners of the eyes at plus and minus a half across, and at zero down.
pub(super) struct Head<'a> {
    canvas: &'a Canvas,
    face: Option<&'a Face>,
    eyes: Pos2,
    across: Vec2,
    down: Vec2,
}

impl<'a> Head<'a> {
    pub(super) fn of(canvas: &'a Canvas, body: &Body, face: Option<&'a Face>) -> Self {
        let pair = |on_face: [usize; 2], on_body: [usize; 2]| {
            let pairs = [face.map(|face| on_face.map(|it| face[it])), Some(on_body.map(|it| body.points[it]))];
            let known = pairs.into_iter().flatten().find(|pair| pair.iter().all(|point| point.is_finite()));
            known.map(|pair| pair.map(|point| canvas.place(point)))
        };
        let [left, right] = pair(FACE_EYE_OUTER, joint::EYE_OUTER).unwrap_or_else(|| {
            let [left, right] = joint::SHOULDER.map(|index| body.points[index]);
            [0.36, 0.64].map(|along| canvas.place(left.lerp(right, along) - Vec3::Y * 0.62 * body.shoulder_width()))
        });
        let (eyes, across) = (left.lerp(right, 0.5), left - right);
        let mouth = pair(FACE_MOUTH, joint::MOUTH).map(|[left, right]| (left.lerp(right, 0.5) - eyes) / MOUTH);
        // The mouth's corners move as it opens, which must not stretch the whole head.
        let down = mouth.map_or(Vec2::DOWN, Vec2::normalized)
            * across.length().max(0.27 * body.shoulder_width() * canvas.scale.y);
        Self { canvas, face, eyes, across, down }
    }

    fn painter(&self) -> &Painter {
        &self.canvas.painter
    }

    fn at(&self, x: f32, y: f32) -> Pos2 {
        self.eyes + self.across * x + self.down * y
    }

    fn length(&self, share: f32) -> f32 {
        share * self.down.length()
    }

    /// Where the neck meets it.
    pub(super) fn nape(&self) -> Pos2 {
        self.at(0.0, 0.8)
    }

    /// An ellipse, whose lower half narrows by `taper`.
    fn oval(&self, centre: Pos2, radii: Vec2, taper: f32, colour: Color32) {
        let corner = |step: u8| {
            let Vec2 { x, y } = Vec2::angled(TAU * f32::from(step) / 40.0);
            self.at(centre.x + radii.x * x * (1.0 - taper * y.max(0.0).powi(2)), centre.y + radii.y * y)
        };
        let mut corners: Vec<_> = (0..40).map(corner).collect();
        // Edges are smoothed rightly only around a clockwise shape.
        if self.across.rot90().dot(self.down) > 0.0 {
            corners.reverse();
        }
        fill(self.painter(), corners, colour);
    }

    fn stroke(&self, points: &[Pos2], radius: impl Fn(usize) -> f32, colour: Color32) {
        for index in 1..points.len() {
            let ends = [index - 1, index].map(|end| Joint::new(points[end], self.length(radius(end))));
            limb(self.painter(), ends, colour, Stroke::NONE);
        }
    }

    fn on_mesh<const COUNT: usize>(&self, indices: [usize; COUNT]) -> Option<[Pos2; COUNT]> {
        let face = self.face?;
        Some(indices.map(|index| self.canvas.place(face[index]))).filter(|all| all.iter().all(|it| it.is_finite()))
    }

    pub(super) fn paint(&self) {
        self.oval(pos2(0.0, -0.22), vec2(0.93, 1.04), 0.0, FIGURE.hair);
        for outward in [1.0, -1.0] {
            self.oval(pos2(0.82 * outward, 0.2), vec2(0.13, 0.22), 0.1, FIGURE.shade);
        }
        self.oval(pos2(0.0, 0.1), vec2(0.83, 1.22), -0.08, FIGURE.face);
        // The fringe stays clear of raised brows.
        for fringe in [
            &[(-0.25, -1.1), (0.3, -1.06), (0.68, -0.72), (0.78, -0.36), (0.55, -0.66), (0.1, -0.8)][..],
            &[(-0.2, -1.1), (-0.55, -0.9), (-0.74, -0.6), (-0.79, -0.32), (-0.5, -0.72)],
        ] {
            let corners: Vec<_> = fringe.iter().map(|&(x, y)| self.at(x, y)).collect();
            blob(self.painter(), &corners, self.length(0.07), FIGURE.hair);
        }
        for (side, outward) in SIDES.into_iter().zip([1.0, -1.0]) {
            self.eye(0.34 * outward);
            let resting = || RESTING_BROW.map(|point| self.at(point.x * outward, point.y));
            let brow = self.on_mesh(BROWS[side]).unwrap_or_else(resting);
            self.stroke(&brow, |index| 0.018 + 0.004 * index as f32, FIGURE.hair);
        }
        let nose = [(-0.12, 0.42), (-0.05, 0.47), (0.05, 0.47), (0.12, 0.42)].map(|(x, y)| self.at(x, y));
        self.stroke(&nose, |_| 0.02, FIGURE.shade);
        self.mouth();
    }

    fn eye(&self, x: f32) {
        self.oval(pos2(x, -0.012), vec2(0.165, 0.088), 0.0, FIGURE.hair);
        self.oval(pos2(x, 0.008), vec2(0.15, 0.074), 0.0, FIGURE.eye);
        self.oval(pos2(x, 0.0), Vec2::splat(0.088), 0.0, FIGURE.hair);
        self.oval(pos2(x + 0.025, -0.025), Vec2::splat(0.02), 0.0, FIGURE.eye);
    }

    fn mouth(&self) {
        let Some((outer, inner)) = self.on_mesh(LIPS[0]).zip(self.on_mesh(LIPS[1])) else {
            self.oval(pos2(0.0, MOUTH + 0.01), vec2(0.27, 0.08), 0.0, FIGURE.lips);
            return self.stroke(&[self.at(-0.25, MOUTH), self.at(0.25, MOUTH)], |_| 0.01, FIGURE.outline);
        };
        for (ring, colour) in [(outer, FIGURE.lips), (inner, FIGURE.outline)] {
            // A ring need not be convex, so it is filled in strips from the upper lip to the lower.
            let (mut mesh, count) = (Mesh::default(), ring.len() as u32);
            for corner in ring {
                mesh.colored_vertex(corner, colour);
            }
            for upper in 0..count / 2 {
                mesh.add_triangle(upper, upper + 1, (count - upper) % count);
                mesh.add_triangle(upper + 1, count - upper - 1, (count - upper) % count);
            }
            self.painter().add(Shape::mesh(mesh));
            self.stroke(&[&ring[..], &ring[..1]].concat(), |_| 0.008, colour);
        }
    }
}
