//! Turns, scales and crops straight from a frame's planes, so that only the pixels that a network reads get a colour.

use glam::{Affine2, U64Vec2, Vec2};

use crate::source::Frame;

/// Positions are fixed-point numbers, with this for one pixel.
const ONE: f32 = 65536.0;
const BLACK: [u8; 3] = [16, 128, 128];
/// The networks fail in the dark, so a frame that is dimmer than this is brightened to twice it, within a limit.
const DIM: f32 = 0.35;
const MOST_GAIN: f32 = 10.0;

/// By how much a frame is brightened, if it is dim.
pub(super) fn gain_for(frame: &Frame) -> Option<f32> {
    Some(frame.brightness()).filter(|&own| own < DIM).map(|own| (2.0 * DIM / own).min(MOST_GAIN))
}

/// Buffers that serve one crop after another.
#[derive(Default)]
pub(super) struct Sampler {
    planes: [Vec<u8>; 3],
    pixels: Vec<u8>,
}

impl Sampler {
    /// One square after another, with four bytes a pixel, which lets the runtime use its fastest kernels.
    /// What lies outside the frame is black.
    pub(super) fn sample(&mut self, frame: &Frame, frames_from_crops: &[Affine2], side: usize) -> &[u8] {
        let gain = gain_for(frame);
        self.pixels.resize(frames_from_crops.len() * side * side * 4, 0);
        for (&frame_from_crop, pixels) in frames_from_crops.iter().zip(self.pixels.chunks_mut(side * side * 4)) {
            for (index, (plane, source)) in self.planes.iter_mut().zip(frame.yuv()).enumerate() {
                // The colour planes are half the size, in the frame and in the crop alike.
                let (bounds, side, place) = match index {
                    0 => (frame.size, side, frame_from_crop),
                    _ => (
                        (frame.size + 1) / 2,
                        side / 2,
                        Affine2 { translation: frame_from_crop.translation / 2.0, ..frame_from_crop },
                    ),
                };
                plane.clear();
                plane.resize(side * side, BLACK[index]);
                resample(source, bounds.as_u64vec2(), place, side, plane);
                if let (Some(gain), black) = (gain, f32::from(BLACK[index])) {
                    let brightened: [u8; 256] =
                        std::array::from_fn(|value| (black + (value as f32 - black) * gain) as u8);
                    for value in plane {
                        *value = brightened[usize::from(*value)];
                    }
                }
            }
            frame.colour.to_rgba(self.planes.each_ref().map(Vec::as_slice), (side as u32, side as u32), pixels);
        }
        &self.pixels
    }
}

/// One bilinear pass over one plane, which leaves alone what falls outside it.
fn resample(source: &[u8], bounds: U64Vec2, frame_from_crop: Affine2, side: usize, plane: &mut [u8]) {
    let (stride, last) = (bounds.x as usize, bounds.saturating_sub(U64Vec2::ONE));
    let step = (frame_from_crop.x_axis * ONE).as_i64vec2();
    for (row, line) in plane.chunks_exact_mut(side).enumerate() {
        let mut at = ((frame_from_crop.transform_point2(Vec2::new(0.5, row as f32 + 0.5)) - 0.5) * ONE).as_i64vec2();
        for pixel in line {
            // A negative position wraps to a huge one, so one comparison an axis does.
            let (x, y) = ((at.x >> 16) as u64, (at.y >> 16) as u64);
            if x < last.x && y < last.y {
                let near = &source[y as usize * stride + x as usize..][..stride + 2];
                let (right, down) = ((at.x >> 8 & 255) as u32, (at.y >> 8 & 255) as u32);
                // Both columns are blended at once, one in each half of a word.
                let pair = |start: usize| u32::from(near[start]) | u32::from(near[start + 1]) << 16;
                let columns = pair(0) * (256 - down) + pair(stride) * down;
                *pixel = (((columns & 0xffff) * (256 - right) + (columns >> 16) * right + 0x8000) >> 16) as u8;
            }
            at = at.wrapping_add(step);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use glam::UVec2;

    use super::*;
    use crate::tracking::crop::Crop;

    #[test]
    fn a_turned_crop_shows_the_pixels_that_its_placement_names() {
        let rgb: Vec<_> = (0..201_u8).flat_map(|y| (0..201_u8).flat_map(move |x| [x, y, 90])).collect();
        let frame = Frame::from_rgb(Duration::ZERO, UVec2::splat(201), &rgb).unwrap();
        let frame_from_crop = Crop::new(Vec2::new(30.0, 100.0), Vec2::new(1.0, -2.0), 90.0).frame_from_crop(64);
        let (mut sampler, mut outside, mut errors) = (Sampler::default(), 0, Vec::new());
        for (index, pixel) in sampler.sample(&frame, &[frame_from_crop], 64).chunks(4).enumerate() {
            let at = frame_from_crop.transform_point2(Vec2::new((index % 64) as f32, (index / 64) as f32) + 0.5) - 0.5;
            if at.x < -3.0 {
                outside += 1;
                assert_eq!(pixel[..3], [0; 3]);
            } else if at.x > 3.0 {
                errors.push(Vec2::new(pixel[0].into(), pixel[1].into()) - at);
                assert!(errors[errors.len() - 1].length() < 7.0 && pixel[2].abs_diff(90) < 7);
            }
        }
        assert!(errors.iter().sum::<Vec2>().length() < 1.5 * errors.len() as f32);
        assert!(outside > 0);
    }
}
