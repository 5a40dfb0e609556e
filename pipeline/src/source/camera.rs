//! Webcams. The hardware sits behind [`Capture`], so that tests can supply buffers and faults.

use std::{
    thread,
    time::{Duration, SystemTime},
};

use crossbeam_channel::{Receiver, RecvTimeoutError};
use glam::UVec2;
pub use nokhwa::utils::FrameFormat;
use nokhwa::utils::{ApiBackend, CameraFormat, CameraIndex, RequestedFormat, RequestedFormatType};
use yuv::{YuvBiPlanarImage, YuvConversionMode, YuvPackedImage, YuvRange, YuvStandardMatrix};

use super::{Frame, Moment, Source, SourceError};

const FORMATS: &[FrameFormat] = &[FrameFormat::YUYV, FrameFormat::NV12, FrameFormat::MJPEG];
/// A camera that gives no good picture for this long has stalled.
const PATIENCE: Duration = Duration::from_secs(5);

/// A buffer as the camera's driver hands it over.
#[derive(Debug, Clone)]
pub struct RawFrame {
    /// When it was captured, from any fixed origin.
    pub time: Duration,
    /// Width and height.
    pub size: UVec2,
    /// How the bytes are laid out.
    pub format: FrameFormat,
    /// The pixels.
    pub bytes: Vec<u8>,
}

/// A device that is streaming.
pub trait Capture {
    /// Waits for the next buffer.
    fn capture(&mut self) -> Result<RawFrame, String>;
}

/// The index and name of each camera device, in order.
pub fn list() -> Vec<(u32, String)> {
    let devices = nokhwa::query(ApiBackend::Auto).unwrap_or_default();
    let mut cameras: Vec<_> =
        devices.iter().filter_map(|device| Some((device.index().as_index().ok()?, device.human_name()))).collect();
    cameras.sort();
    cameras
}

/// A camera as a source.
pub struct Camera {
    index: u32,
    frames: Receiver<Result<Frame, String>>,
}

impl Camera {
    /// Opens camera `index`, or with `None` the first that works.
    pub fn open(index: Option<u32>) -> Result<Self, SourceError> {
        let present: Vec<u32> = list().into_iter().map(|(index, _)| index).collect();
        let mut first_error = None;
        for &candidate in present.iter().filter(|&&candidate| index.is_none_or(|index| index == candidate)) {
            match Self::with_device(candidate, move || Webcam::open(candidate)) {
                Ok(camera) => return Ok(camera),
                Err(error) => first_error.get_or_insert(error),
            };
        }
        Err(first_error.unwrap_or(match index {
            Some(index) if !present.is_empty() => {
                SourceError::Camera { index, cause: format!("there is no such camera; there are {present:?}") }
            }
            _ => SourceError::NoCamera,
        }))
    }

    /// Streams from the device that `open` makes, and waits for its first picture.
    ///
    /// The device gets a thread of its own, because a driver can block for ever.
    pub fn with_device<C: Capture>(
        index: u32,
        open: impl FnOnce() -> Result<C, String> + Send + 'static,
    ) -> Result<Self, SourceError> {
        let (send, frames) = crossbeam_channel::bounded(1);
        let stream = move || {
            let result = open().and_then(|mut device| {
                let (mut previous, mut time) = (None, Duration::ZERO);
                let mut last_good = Duration::ZERO;
                while time.saturating_sub(last_good) < PATIENCE {
                    let raw = device.capture()?;
                    // Summing steps keeps time in order when the wall clock behind the stamps is set.
                    time += raw.time.saturating_sub(previous.replace(raw.time).unwrap_or(raw.time)).min(PATIENCE / 5);
                    // Cameras give a corrupt buffer now and then, most often as they start.
                    let Some((size, rgb)) = decode(&raw) else { continue };
                    last_good = time;
                    if send.send(Ok(Frame { time, size, rgb })).is_err() {
                        return Ok(());
                    }
                }
                Err("all its pictures are corrupt".to_owned())
            });
            if let Err(cause) = result {
                send.send(Err(cause)).ok();
            }
        };
        let spawned = thread::Builder::new().name("camera".into()).spawn(stream);
        spawned.map_err(|cause| SourceError::Camera { index, cause: cause.to_string() })?;
        let mut camera = Self { index, frames };
        camera.next().transpose()?;
        Ok(camera)
    }
}

impl Iterator for Camera {
    type Item = Result<Moment, SourceError>;

    fn next(&mut self) -> Option<Self::Item> {
        let frame = match self.frames.recv_timeout(PATIENCE) {
            Ok(frame) => frame,
            Err(RecvTimeoutError::Timeout) => Err("it stopped sending pictures".to_owned()),
            Err(RecvTimeoutError::Disconnected) => return None,
        };
        Some(frame.map(Moment::Picture).map_err(|cause| SourceError::Camera { index: self.index, cause }))
    }
}

impl Source for Camera {
    fn is_live(&self) -> bool {
        true
    }
}

fn decode(raw: &RawFrame) -> Option<(UVec2, Vec<u8>)> {
    if raw.format == FrameFormat::MJPEG {
        let image = image::load_from_memory_with_format(&raw.bytes, image::ImageFormat::Jpeg).ok()?.into_rgb8();
        return Some((image.dimensions().into(), image.into_raw()));
    }
    let (width, height) = raw.size.into();
    let pixels = raw.size.element_product() as usize;
    let mut rgb = vec![0; pixels * 3];
    let (range, matrix) = (YuvRange::Limited, YuvStandardMatrix::Bt601);
    match raw.format {
        FrameFormat::YUYV => {
            let image = YuvPackedImage { yuy: raw.bytes.get(..pixels * 2)?, yuy_stride: width * 2, width, height };
            yuv::yuyv422_to_rgb(&image, &mut rgb, width * 3, range, matrix).ok()?;
        }
        FrameFormat::NV12 => {
            let (y_plane, uv_plane) = raw.bytes.get(..pixels * 3 / 2)?.split_at(pixels);
            let image = YuvBiPlanarImage { y_plane, y_stride: width, uv_plane, uv_stride: width, width, height };
            yuv::yuv_nv12_to_rgb(&image, &mut rgb, width * 3, range, matrix, YuvConversionMode::Balanced).ok()?;
        }
        _ => return None,
    }
    Some((raw.size, rgb))
}

/// Fast hands need 30 frames/s more than they need pixels; past 720p, pixels only cost time.
fn best_mode(modes: impl IntoIterator<Item = CameraFormat>) -> Option<CameraFormat> {
    let ranked = modes.into_iter().filter_map(|mode| {
        let decoding_cost = FORMATS.iter().position(|&format| format == mode.format())?;
        let rate = mode.frame_rate();
        Some(((24_u32.saturating_sub(rate), mode.height().abs_diff(720), rate.abs_diff(30), decoding_cost), mode))
    });
    ranked.min_by_key(|&(rank, _)| rank).map(|(_, mode)| mode)
}

struct Webcam(nokhwa::Camera);

impl Webcam {
    fn open(index: u32) -> Result<Self, String> {
        let request = |kind| RequestedFormat::with_formats(kind, FORMATS);
        let open = || {
            let mut camera = nokhwa::Camera::new(CameraIndex::Index(index), request(RequestedFormatType::None))?;
            if let Some(mode) = best_mode(camera.compatible_camera_formats()?) {
                camera.set_camera_requset(request(RequestedFormatType::Exact(mode)))?;
            }
            camera.open_stream().map(|()| Self(camera))
        };
        open().map_err(|error| format!("{error}; close other programs that use it, and check your permissions"))
    }
}

impl Capture for Webcam {
    fn capture(&mut self) -> Result<RawFrame, String> {
        let buffer = self.0.frame().map_err(|error| format!("{error}; was it unplugged?"))?;
        Ok(RawFrame {
            time: buffer.capture_timestamp().unwrap_or_else(|| SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()),
            size: UVec2::new(buffer.resolution().width(), buffer.resolution().height()),
            format: buffer.source_frame_format(),
            bytes: buffer.buffer().to_vec(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_smooth_mode_beats_a_sharp_one() {
        let slow = CameraFormat::new_from(1280, 720, FrameFormat::YUYV, 10);
        let small = CameraFormat::new_from(640, 480, FrameFormat::YUYV, 30);
        let best = CameraFormat::new_from(1280, 720, FrameFormat::MJPEG, 30);
        let infrared = CameraFormat::new_from(1280, 720, FrameFormat::GRAY, 30);
        assert_eq!(best_mode([slow, infrared, small, best]), Some(best));
        assert_eq!(best_mode([slow, infrared, small]), Some(small));
    }
}
