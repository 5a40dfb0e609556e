//! Cameras on Windows and macOS, through nokhwa.

use std::{collections::HashMap, io, time::Duration};

use glam::UVec2;
use nokhwa::{
    NokhwaError,
    utils::{self, ApiBackend, CameraFormat, CameraIndex, RequestedFormat, RequestedFormatType, Resolution},
};

use super::{Buffer, Driver, FrameFormat, Interval, Mode, Offer, Stream};

const FORMATS: [(FrameFormat, utils::FrameFormat); 3] = [
    (FrameFormat::YUYV, utils::FrameFormat::YUYV),
    (FrameFormat::NV12, utils::FrameFormat::NV12),
    (FrameFormat::MJPEG, utils::FrameFormat::MJPEG),
];
const IS_MACOS: bool = cfg!(target_os = "macos");

pub(super) struct Nokhwa;

fn open(index: u32, wanted: RequestedFormatType) -> io::Result<nokhwa::Camera> {
    let request = RequestedFormat::with_formats(wanted, utils::frame_formats());
    nokhwa::Camera::new(CameraIndex::Index(index), request).map_err(io::Error::other)
}

impl Driver for Nokhwa {
    fn ask_permission(&self) -> io::Result<()> {
        // macOS asks the user the first time, and gives an app that has not asked no pictures and no error.
        let (answer, answered) = crossbeam_channel::bounded(1);
        nokhwa::nokhwa_initialize(move |is_allowed| answer.send(is_allowed).unwrap_or_default());
        answered.recv().unwrap_or_default().then_some(()).ok_or(io::ErrorKind::PermissionDenied.into())
    }

    fn devices(&self) -> Vec<(u32, String)> {
        let devices = nokhwa::query(ApiBackend::Auto).unwrap_or_default();
        devices.iter().filter_map(|device| Some((device.index().as_index().ok()?, device.human_name()))).collect()
    }

    fn offers(&self, index: u32) -> io::Result<Vec<Offer>> {
        let mut camera = open(index, RequestedFormatType::None)?;
        let modes = if IS_MACOS {
            modes_on_macos(|format| camera.compatible_list_by_resolution(format))
        } else {
            camera.compatible_camera_formats()
        };
        let offer = |mode: CameraFormat| {
            let format = FORMATS.iter().find(|(_, theirs)| *theirs == mode.format())?.0;
            let size = UVec2::new(mode.width(), mode.height());
            let interval = Interval { seconds: 1, frames: mode.frame_rate() };
            Some(Offer { format, sizes: size..=size, intervals: Some(interval..=interval) })
        };
        Ok(modes.map_err(io::Error::other)?.into_iter().filter_map(offer).collect())
    }

    fn start(&self, index: u32, Mode { format, size, interval }: Mode) -> io::Result<Box<dyn Stream>> {
        let theirs = FORMATS.iter().find(|(ours, _)| *ours == format).zip(interval);
        let (&(_, theirs), interval) = theirs.ok_or(io::ErrorKind::InvalidInput)?;
        let mode = CameraFormat::new_from(size.x, size.y, theirs, interval.frames);
        let mut camera = open(index, RequestedFormatType::Exact(mode))?;
        camera.open_stream().map_err(io::Error::other)?;
        Ok(Box::new(Streaming { camera, format, latest: None }))
    }
}

/// On macOS, nokhwa 0.10 lists the modes of every format *but* the one asked for, so a camera with one format seems
/// to have none. Asking for two formats gives every YUYV mode, with that fault or without it. The system converts.
fn modes_on_macos(
    mut list: impl FnMut(utils::FrameFormat) -> Result<HashMap<Resolution, Vec<u32>>, NokhwaError>,
) -> Result<Vec<CameraFormat>, NokhwaError> {
    let listed = list(utils::FrameFormat::YUYV)?.into_iter().chain(list(utils::FrameFormat::RAWBGR)?);
    let modes = listed.flat_map(|(size, rates)| {
        rates.into_iter().map(move |rate| CameraFormat::new(size, utils::FrameFormat::YUYV, rate))
    });
    Ok(modes.collect())
}

struct Streaming {
    camera: nokhwa::Camera,
    format: FrameFormat,
    latest: Option<nokhwa::Buffer>,
}

impl Stream for Streaming {
    /// nokhwa has no timeout.
    fn next_buffer(&mut self, _: Duration) -> io::Result<Buffer<'_>> {
        let latest = self.latest.insert(self.camera.frame().map_err(io::Error::other)?);
        let (bytes, size) = (latest.buffer(), UVec2::new(latest.resolution().width(), latest.resolution().height()));
        Ok(Buffer {
            time: latest.capture_timestamp().unwrap_or_default(),
            format: self.format,
            size,
            // macOS pads rows to a multiple of 16 bytes or more, and nokhwa does not say by how much.
            stride: if IS_MACOS { bytes.len() as u32 / size.y.max(1) / 16 * 16 } else { 0 },
            bytes,
            used: bytes.len(),
            is_damaged: false,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ordinary_mac_camera_has_its_modes_whichever_way_nokhwa_filters() {
        let only = CameraFormat::new_from(1280, 720, utils::FrameFormat::YUYV, 30);
        for is_inverted in [true, false] {
            let list = |format| {
                let listed = [only].into_iter().filter(|mode| (mode.format() == format) != is_inverted);
                Ok(listed.map(|mode| (mode.resolution(), vec![mode.frame_rate()])).collect())
            };
            assert_eq!(modes_on_macos(list).unwrap(), [only]);
        }
    }
}
