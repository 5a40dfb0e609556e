//! Webcams. The hardware sits behind [`Capture`], so that tests can supply buffers and faults.

use std::{
    thread,
    time::{Duration, SystemTime},
};

use crossbeam_channel::{Receiver, RecvTimeoutError};
use glam::UVec2;
use nokhwa::utils::{ApiBackend, CameraIndex, RequestedFormat, RequestedFormatType};
pub use nokhwa::utils::{CameraFormat, FrameFormat};
use yuv::YuvPackedImage;

use super::{Frame, MAX_SIDE, Moment, Source, SourceError};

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

/// One of the system's video devices. A camera may have several: for pictures, for metadata and for infrared.
#[derive(Debug, Clone)]
pub struct Node {
    /// Its number, as in `camera:0`.
    pub index: u32,
    /// What it calls itself.
    pub name: String,
    /// Its modes, or `None` if it is busy or forbidden, and would not say.
    pub modes: Option<Vec<CameraFormat>>,
}

/// The index and name of each camera, in order.
pub fn list() -> Vec<(u32, String)> {
    let node = |device: &nokhwa::utils::CameraInfo| {
        let request = RequestedFormat::with_formats(RequestedFormatType::None, nokhwa::utils::frame_formats());
        let modes =
            nokhwa::Camera::new(device.index().clone(), request).and_then(|mut it| it.compatible_camera_formats());
        Some(Node { index: device.index().as_index().ok()?, name: device.human_name(), modes: modes.ok() })
    };
    cameras_among(nokhwa::query(ApiBackend::Auto).unwrap_or_default().iter().filter_map(node).collect())
}

/// The nodes that give colour pictures. One that would not say is kept, so that its fault can be shown, unless it
/// comes straight after another of its name, as a node for metadata does.
pub fn cameras_among(mut nodes: Vec<Node>) -> Vec<(u32, String)> {
    nodes.sort_by_key(|node| node.index);
    nodes.dedup_by(|node, before| node.modes.is_none() && node.name == before.name && node.index == before.index + 1);
    nodes.retain(|node| node.modes.as_ref().is_none_or(|modes| best_mode(modes.iter().copied()).is_some()));
    nodes.into_iter().map(|node| (node.index, node.name)).collect()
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
                    let Some(frame) = decode(&raw, time) else { continue };
                    last_good = time;
                    if send.send(Ok(frame)).is_err() {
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

fn decode(raw: &RawFrame, time: Duration) -> Option<Frame> {
    if raw.format == FrameFormat::MJPEG {
        let image = image::load_from_memory_with_format(&raw.bytes, image::ImageFormat::Jpeg).ok()?.into_rgb8();
        return Frame::from_rgb(time, image.dimensions().into(), &image);
    }
    let size = Some(raw.size).filter(|size| size.min_element() > 0 && size.max_element() <= MAX_SIDE)?;
    let (pixels, (width, height)) = (size.element_product() as usize, size.into());
    match raw.format {
        FrameFormat::YUYV => {
            let packed = YuvPackedImage { yuy: raw.bytes.get(..pixels * 2)?, yuy_stride: width * 2, width, height };
            Frame::filled(time, size, |image| yuv::yuyv422_to_yuv420(image, &packed).ok())
        }
        FrameFormat::NV12 => {
            let (luma, colour) = raw.bytes.get(..Frame::length_for(size))?.split_at(pixels);
            let mut planes = luma.to_vec();
            for plane in [0, 1] {
                planes.extend(colour.as_chunks::<2>().0.iter().map(|pair| pair[plane]));
            }
            Some(Frame { time, size, planes, is_bt709: false })
        }
        _ => None,
    }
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
