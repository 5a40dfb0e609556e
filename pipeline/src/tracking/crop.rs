//! Turned squares of a frame, and the networks that look at them.

use glam::{Affine2, Vec2, Vec3};

use crate::{
    inference::{Device, InferenceError, Input, Network, Output, Runtime},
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
        let along = points.into_iter().map(|point| Vec2::new(point.dot(up.perp()), point.dot(up)));
        let (low, high) = along.fold((Vec2::MAX, Vec2::MIN), |(low, high), point| (low.min(point), high.max(point)));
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

    fn frame_from_crop(self, pixels: usize) -> Affine2 {
        let (right, down) = (self.up.perp() * self.side, -self.up * self.side);
        Affine2::from_cols(right / pixels as f32, down / pixels as f32, self.centre - (right + down) / 2.0)
    }
}

/// A network whose input is a square picture.
pub(super) struct CropNetwork {
    network: Network,
    side: usize,
    /// Red, green, blue and a spare byte, which lets the runtime use its fastest kernels.
    pixels: Vec<[u8; 4]>,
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

impl CropNetwork {
    pub(super) fn load(
        runtime: &Runtime,
        name: &'static str,
        onnx: &[u8],
        side: usize,
    ) -> Result<Self, InferenceError> {
        let (mut network, pixels) = (Network::load(runtime, name, onnx)?, vec![[0; 4]; side * side]);
        // cuDNN compiles kernels on a network's first run. Those seconds must not fall on a live frame.
        if runtime.device() == Device::Cuda {
            network.warm_up(side)?;
        }
        Ok(Self { network, side, pixels })
    }

    pub(super) fn run<const OUTPUTS: usize>(
        &mut self,
        frame: &Frame,
        crop: Crop,
    ) -> Result<([Output; OUTPUTS], Placement), InferenceError> {
        let frame_from_crop = crop.frame_from_crop(self.side);
        sample(frame, frame_from_crop, self.side, &mut self.pixels);
        let outputs = self.network.run(&[Input::Bytes(&[1, self.side, self.side, 4], self.pixels.as_flattened())])?;
        Ok((outputs, Placement(frame_from_crop)))
    }
}

/// Turns, scales and crops in one bilinear pass. What lies outside the frame is black.
fn sample(frame: &Frame, frame_from_crop: Affine2, side: usize, pixels: &mut [[u8; 4]]) {
    const ONE: f32 = 65536.0;
    let stride = frame.size.x as usize * 3;
    let last = frame.size.as_u64vec2().saturating_sub(glam::U64Vec2::ONE);
    let step = (frame_from_crop.x_axis * ONE).as_i64vec2();
    for (row, line) in pixels.chunks_exact_mut(side).enumerate() {
        let mut at = ((frame_from_crop.transform_point2(Vec2::new(0.5, row as f32 + 0.5)) - 0.5) * ONE).as_i64vec2();
        for pixel in line {
            // A negative position wraps to a huge one, so one comparison an axis does.
            let (x, y) = ((at.x >> 16) as u64, (at.y >> 16) as u64);
            let mut colour = 0;
            if x < last.x && y < last.y {
                // Eight bytes hold two pixels. The lower row's start two early, to stay inside the frame.
                let start = y as usize * stride + x as usize * 3;
                let eight = |from: usize| frame.rgb[from..].first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes));
                let column = mix(eight(start), eight(start + stride - 2) >> 16, (at.y >> 8 & 255) as u64);
                colour = mix(column, column >> 24, (at.x >> 8 & 255) as u64) as u32 & 0x00ff_ffff;
            }
            *pixel = colour.to_le_bytes();
            at = at.wrapping_add(step);
        }
    }
}

/// Blends eight bytes at once, by `weight` out of 256. Alternate bytes are taken, so that none overflows.
fn mix(from: u64, to: u64, weight: u64) -> u64 {
    const EVEN: u64 = 0x00ff_00ff_00ff_00ff;
    let even = |from: u64, to: u64| (from & EVEN) * (256 - weight) + (to & EVEN) * weight + 0x0080_0080_0080_0080;
    even(from, to) >> 8 & EVEN | even(from >> 8, to >> 8) & !EVEN
}

pub(super) fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use glam::UVec2;

    use super::*;

    #[test]
    fn a_turned_crop_shows_the_pixels_that_its_placement_names() {
        let rgb = (0..200_u8).flat_map(|y| (0..200_u8).flat_map(move |x| [x, y, 9])).collect();
        let frame = Frame { time: Duration::ZERO, size: UVec2::splat(200), rgb };
        let frame_from_crop = Crop::new(Vec2::new(30.0, 100.0), Vec2::new(1.0, -2.0), 90.0).frame_from_crop(32);
        let mut pixels = vec![[1; 4]; 32 * 32];
        sample(&frame, frame_from_crop, 32, &mut pixels);
        let mut outside = 0;
        for (index, pixel) in pixels.into_iter().enumerate() {
            let at = Placement(frame_from_crop).point(&[(index % 32) as f32 + 0.5, (index / 32) as f32 + 0.5]) - 0.5;
            if at.x < -0.01 {
                outside += 1;
                assert_eq!(pixel, [0; 4]);
            } else if at.x > 0.01 {
                assert!(at.truncate().distance(Vec2::new(pixel[0].into(), pixel[1].into())) < 1.0);
                assert_eq!(pixel[2], 9);
            }
        }
        assert!(outside > 0);
    }
}
