//! One picture, in the format that decoders give, so that only what is looked at need be converted.

use std::time::Duration;

use glam::UVec2;
use yuv::{YuvChromaSubsampling, YuvConversionMode, YuvPlanarImage, YuvPlanarImageMut, YuvRange, YuvStandardMatrix};

/// One picture, upright and unmirrored, with square pixels.
#[derive(Debug, Clone)]
pub struct Frame {
    /// Time since the source began.
    pub time: Duration,
    /// Width and height.
    pub size: UVec2,
    /// The Y, U and V planes, 4:2:0 and of limited range.
    pub(crate) planes: Vec<u8>,
    /// Whether the colours are BT.709's, as in most HD video, and not BT.601's.
    pub(crate) is_bt709: bool,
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
        Some(Self { time, size, planes, is_bt709: false })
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

    pub(crate) fn matrix(&self) -> YuvStandardMatrix {
        if self.is_bt709 { YuvStandardMatrix::Bt709 } else { YuvStandardMatrix::Bt601 }
    }

    /// Red, green, blue and opaque alpha, row by row.
    pub fn rgba(&self) -> Vec<u8> {
        let ([y_plane, u_plane, v_plane], (width, height)) = (self.yuv(), self.size.into());
        let (y_stride, u_stride, v_stride) = (width, width.div_ceil(2), width.div_ceil(2));
        let image = YuvPlanarImage { y_plane, y_stride, u_plane, u_stride, v_plane, v_stride, width, height };
        let mut rgba = vec![0; y_plane.len() * 4];
        // It fails only on planes of the wrong size, and these were made to fit.
        yuv::yuv420_to_rgba(&image, &mut rgba, width * 4, YuvRange::Limited, self.matrix()).ok();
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
        (f32::from(*some.select_nth_unstable(rank).1) - 16.0).max(0.0) / 219.0
    }
}
