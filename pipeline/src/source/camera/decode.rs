//! From a driver's buffer to a frame.

use std::time::Duration;

use yuv::{YuvError, YuvPackedImage, YuvPlanarImageMut};

use super::{Buffer, FrameFormat};
use crate::source::{Frame, MAX_SIDE};

type Unpack = fn(&mut YuvPlanarImageMut<'_, u8>, &YuvPackedImage<'_, u8>) -> Result<(), YuvError>;

/// Where a format keeps its colour.
#[derive(Clone, Copy)]
pub(super) enum Layout {
    /// Among the luma, 4:2:2.
    Packed(Unpack),
    /// In two planes after the luma, 4:2:0. The numbers say which of them is U, and which V.
    Planar([usize; 2]),
    /// In one plane of pairs after the luma, with the same numbers.
    SemiPlanar([usize; 2]),
    /// Three bytes a pixel. The numbers say which are red, green and blue.
    Rgb([usize; 3]),
    Jpeg,
}

/// The formats that can be decoded, the cheapest first.
pub(super) const FORMATS: [(FrameFormat, Layout); 11] = [
    (FrameFormat::YUYV, Layout::Packed(yuv::yuyv422_to_yuv420)),
    (FrameFormat(*b"UYVY"), Layout::Packed(yuv::uyvy422_to_yuv420)),
    (FrameFormat(*b"YVYU"), Layout::Packed(yuv::yvyu422_to_yuv420)),
    (FrameFormat(*b"YU12"), Layout::Planar([0, 1])),
    (FrameFormat(*b"YV12"), Layout::Planar([1, 0])),
    (FrameFormat::NV12, Layout::SemiPlanar([0, 1])),
    (FrameFormat(*b"NV21"), Layout::SemiPlanar([1, 0])),
    (FrameFormat(*b"RGB3"), Layout::Rgb([0, 1, 2])),
    (FrameFormat(*b"BGR3"), Layout::Rgb([2, 1, 0])),
    (FrameFormat::MJPEG, Layout::Jpeg),
    (FrameFormat(*b"JPEG"), Layout::Jpeg),
];

const END_OF_JPEG: [u8; 2] = [0xff, 0xd9];

/// `None` for a buffer that is torn, or of an unknown format.
pub(super) fn decode(buffer: &Buffer<'_>, time: Duration) -> Option<Frame> {
    let bytes = buffer.bytes.get(..buffer.used).filter(|_| !buffer.is_damaged)?;
    let size = Some(buffer.size).filter(|size| size.min_element() > 0 && size.max_element() <= MAX_SIDE)?;
    let ((width, height), half) = (size.into(), (size + 1) / 2);
    let stride_for = |row_bytes: u32| buffer.stride.max(row_bytes);
    match FORMATS.iter().find(|(format, _)| *format == buffer.format)?.1 {
        Layout::Packed(unpack) => {
            let yuy_stride = stride_for(half.x * 4);
            let packed = YuvPackedImage { yuy: split_rows(bytes, yuy_stride, height)?.0, yuy_stride, width, height };
            Frame::filled(time, size, |image| unpack(image, &packed).ok())
        }
        Layout::Planar(order) => {
            let (stride, colour_stride) = (stride_for(width), stride_for(width).div_ceil(2));
            let (luma, colour) = split_rows(bytes, stride, height)?;
            let (first, rest) = split_rows(colour, colour_stride, half.y)?;
            let colour = [first, split_rows(rest, colour_stride, half.y)?.0];
            let colour = order.into_iter().flat_map(|plane| rows(colour[plane], colour_stride, half.x));
            let planes = rows(luma, stride, width).chain(colour).collect::<Vec<_>>().concat();
            Some(Frame::of_planes(time, size, planes))
        }
        Layout::SemiPlanar(order) => {
            let (stride, colour_stride) = (stride_for(width), stride_for(half.x * 2));
            let (luma, colour) = split_rows(bytes, stride, height)?;
            let pairs = split_rows(colour, colour_stride, half.y)?.0;
            let mut planes = rows(luma, stride, width).collect::<Vec<_>>().concat();
            for plane in order {
                for row in rows(pairs, colour_stride, half.x * 2) {
                    planes.extend(row.as_chunks::<2>().0.iter().map(|pair| pair[plane]));
                }
            }
            Some(Frame::of_planes(time, size, planes))
        }
        Layout::Rgb(order) => {
            let stride = stride_for(width * 3);
            let pixels = rows(split_rows(bytes, stride, height)?.0, stride, width * 3).flat_map(|row| row.chunks(3));
            Frame::from_rgb(time, size, &pixels.flat_map(|pixel| order.map(|at| pixel[at])).collect::<Vec<_>>())
        }
        Layout::Jpeg => {
            // The decoder would fill the rest of a torn picture with grey. Some cameras pad a whole one.
            bytes.windows(2).rfind(|&marker| marker == END_OF_JPEG)?;
            let image = image::load_from_memory_with_format(bytes, image::ImageFormat::Jpeg).ok()?.into_rgb8();
            Frame::from_rgb(time, image.dimensions().into(), &image)
        }
    }
}

/// The first rows and what follows them, if there are that many.
fn split_rows(bytes: &[u8], stride: u32, count: u32) -> Option<(&[u8], &[u8])> {
    bytes.split_at_checked(stride as usize * count as usize)
}

/// Each row without its padding.
fn rows(plane: &[u8], stride: u32, row_bytes: u32) -> impl Iterator<Item = &[u8]> {
    plane.chunks_exact(stride as usize).map(move |row| &row[..row_bytes as usize])
}
