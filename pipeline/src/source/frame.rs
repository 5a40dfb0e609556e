//! One picture, in the format that decoders give, so that only what is looked at need be converted.

use std::time::Duration;

use glam::UVec2;
use yuv::{YuvChromaSubsampling, YuvConversionMode, YuvPlanarImageMut, YuvRange, YuvStandardMatrix};

use super::colour::Colour;

/// One picture, upright and unmirrored, with square pixels.
#[derive(Debug, Clone)]
pub struct Frame {
    /// Time since the source began.
    pub time: Duration,
    /// Width and height.
    pub size: UVec2,
    /// The Y, U and V planes, 4:2:0 and of limited range.
    pub(crate) planes: Vec<u8>,
    pub(crate) colour: Colour,
    /// Whether it is from a camera or the screen, which will not wait for a slow tracker.
    pub(crate) is_live: bool,
}

impl Frame {
    /// From red, green and blue bytes, row by row. `None` if they do not fill the size.
    pub fn from_rgb(time: Duration, size: UVec2, rgb: &[u8]) -> Option<Self> {
        let (range, matrix) = (YuvRange::Limited, YuvStandardMatrix::Bt601);
        Self::filled(time, size, |image| {
            yuv::rgb_to_yuv420(image, rgb, size.x * 3, range, matrix, YuvConversionMode::Balanced).ok()
        })
    }

    pub(super) fn filled(
        time: Duration,
        size: UVec2,
        fill: impl FnOnce(&mut YuvPlanarImageMut<'_, u8>) -> Option<()>,
    ) -> Option<Self> {
        let mut image = YuvPlanarImageMut::alloc(size.x, size.y, YuvChromaSubsampling::Yuv420);
        fill(&mut image)?;
        let planes = [image.y_plane.borrow(), image.u_plane.borrow(), image.v_plane.borrow()].concat();
        Some(Self::of_planes(time, size, planes))
    }

    pub(super) fn of_planes(time: Duration, size: UVec2, planes: Vec<u8>) -> Self {
        Self { time, size, planes, colour: Colour::default(), is_live: false }
    }

    /// The bytes of a frame of some size.
    pub(super) fn length_for(size: UVec2) -> usize {
        (size.element_product() + 2 * ((size + 1) / 2).element_product()) as usize
    }

    pub(crate) fn yuv(&self) -> [&[u8]; 3] {
        let (luma, colour) = self.planes.split_at(self.size.element_product() as usize);
        let (u, v) = colour.split_at(colour.len() / 2);
        [luma, u, v]
    }

    /// Red, green, blue and opaque alpha, row by row.
    pub fn rgba(&self) -> Vec<u8> {
        let mut rgba = vec![0; self.size.element_product() as usize * 4];
        self.colour.to_rgba(self.yuv(), self.size.into(), &mut rgba);
        rgba
    }

    /// How light about 2,000 pixels are, from all over it.
    pub(crate) fn some_luma(&self) -> Vec<u8> {
        let luma = self.yuv()[0];
        luma.iter().copied().step_by((luma.len() / 2000) | 1).collect()
    }

    /// How light its lightest hundredth is, from 0 to 1. A lit signer before a black wall is not in the dark.
    pub fn brightness(&self) -> f32 {
        let mut some = self.some_luma();
        let rank = some.len() * 99 / 100;
        self.colour.lightness(*some.select_nth_unstable(rank).1)
    }
}
