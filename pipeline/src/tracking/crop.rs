//! Turned squares of a frame, and the networks that look at them.

use glam::{Affine2, Vec2, Vec3};

use super::sampling::Sampler;
use crate::{
    inference::{
        InferenceError, Runtime,
        pictures::{PictureModel, PictureNetwork},
    },
    landmarks::extent,
    source::Frame,
};

/// A square of the frame, at any angle.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Crop {
    pub(super) centre: Vec2,
    /// The unit vector of the frame that points up in the crop.
    pub(super) up: Vec2,
    pub(super) side: f32,
}

impl Crop {
    pub(super) fn new(centre: Vec2, up: Vec2, side: f32) -> Self {
        Self { centre, up: up.normalize_or(Vec2::NEG_Y), side }
    }

    /// The square around the circle about `centre` that passes through `top`.
    pub(super) fn reaching(centre: Vec2, top: Vec2) -> Self {
        Self::new(centre, top - centre, 2.0 * centre.distance(top))
    }

    /// The square around `points`, with its centre moved up by `lift` of their height.
    pub(super) fn around(points: impl IntoIterator<Item = Vec2>, up: Vec2, lift: f32) -> Self {
        let up = up.normalize_or(Vec2::NEG_Y);
        let (low, high) = extent(points.into_iter().map(|point| Vec3::new(point.dot(up.perp()), point.dot(up), 0.0)));
        let middle = low.midpoint(high);
        let centre = up.perp() * middle.x + up * (middle.y + lift * (high.y - low.y));
        Self { centre, up, side: (high - low).max_element() }
    }

    pub(super) fn scaled(self, factor: f32) -> Self {
        Self { side: self.side * factor, ..self }
    }

    pub(super) fn moved(self, by: Vec2) -> Self {
        Self { centre: self.centre + by, ..self }
    }

    /// Where the chin is in a body's crop, roughly.
    pub(super) fn chin(self) -> Vec2 {
        self.centre + self.up * self.side / 4.0
    }

    pub(super) fn frame_from_crop(self, pixels: usize) -> Affine2 {
        let (right, down) = (self.up.perp() * self.side, -self.up * self.side);
        Affine2::from_cols(right / pixels as f32, down / pixels as f32, self.centre - (right + down) / 2.0)
    }
}

/// A network whose input is a square picture.
pub(super) struct CropNetwork<const OUTPUTS: usize> {
    network: PictureNetwork,
    side: usize,
    output_names: [&'static str; OUTPUTS],
    sampler: Sampler,
}

/// Takes points from a network's crop back to the frame.
pub(super) struct Placement(Affine2);

impl Placement {
    /// `values` starts with x and y, and z if there is one, in the crop's pixels.
    pub(super) fn point(&self, values: &[f32]) -> Vec3 {
        let depth = values.get(2).map_or(0.0, |z| z * self.0.x_axis.length());
        self.0.transform_point2(Vec2::from_slice(values)).extend(depth)
    }
}

/// A network's outputs for one crop, in the order in which they were named, and where that crop was.
pub(super) type Reading<const OUTPUTS: usize> = ([Vec<f32>; OUTPUTS], Placement);

impl<const OUTPUTS: usize> CropNetwork<OUTPUTS> {
    pub(super) fn load(
        runtime: &Runtime,
        model: PictureModel,
        output_names: [&'static str; OUTPUTS],
    ) -> Result<Self, InferenceError> {
        Ok(Self {
            network: PictureNetwork::load(runtime, model)?,
            side: model.side,
            output_names,
            sampler: Sampler::default(),
        })
    }

    pub(super) fn run(&mut self, frame: &Frame, crop: Crop) -> Result<Reading<OUTPUTS>, InferenceError> {
        Ok(self.run_each(frame, &[crop])?.remove(0))
    }

    /// On a GPU, the crops share one run.
    pub(super) fn run_each(&mut self, frame: &Frame, crops: &[Crop]) -> Result<Vec<Reading<OUTPUTS>>, InferenceError> {
        let placements: Vec<_> = crops.iter().map(|crop| crop.frame_from_crop(self.side)).collect();
        let all_outputs = self.network.infer(self.sampler.sample(frame, &placements, self.side))?;
        let mut readings = Vec::new();
        for (mut outputs, placement) in all_outputs.into_iter().zip(placements) {
            let mut values = [const { Vec::new() }; OUTPUTS];
            for (values, name) in values.iter_mut().zip(self.output_names) {
                *values = outputs.take_flat(name)?;
            }
            readings.push((values, Placement(placement)));
        }
        Ok(readings)
    }
}

pub(super) fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}
