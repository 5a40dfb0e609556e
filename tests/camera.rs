//! The camera path, with a scripted device in place of the hardware.

use std::{fs, ops::ControlFlow, thread, time::Duration};

use glam::UVec2;
use polysign_pipeline::{
    Event, Pipeline,
    signs::{Pack, Style},
    source::{
        Moment,
        camera::{self, Camera, CameraFormat, Capture, FrameFormat, Node, RawFrame},
    },
};
use tempfile::tempdir;

use crate::support::{assert_says, ffmpeg, runtime};

const FRAME_TIME: Duration = Duration::from_millis(40);

struct Scripted {
    buffers: std::vec::IntoIter<Vec<u8>>,
    format: FrameFormat,
    size: UVec2,
    time: Duration,
}

impl Capture for Scripted {
    fn capture(&mut self) -> Result<RawFrame, String> {
        self.time += FRAME_TIME;
        let bytes = self.buffers.next().ok_or("it was unplugged")?;
        Ok(RawFrame { time: self.time, size: self.size, format: self.format, bytes })
    }
}

/// A camera that gives these buffers as fast as they are taken, and is then unplugged.
pub fn camera(format: FrameFormat, side: u32, buffers: Vec<Vec<u8>>) -> Camera {
    let device =
        Scripted { buffers: buffers.into_iter(), format, size: UVec2::splat(side), time: Duration::from_secs(99) };
    Camera::with_device(3, || Ok(device)).unwrap()
}

#[test]
fn every_pixel_format_gives_the_true_colour_and_a_corrupt_buffer_is_skipped() {
    let folder = tempdir().unwrap();
    for (format, options) in [
        (FrameFormat::YUYV, "-f rawvideo -pix_fmt yuyv422"),
        (FrameFormat::NV12, "-f rawvideo -pix_fmt nv12"),
        (FrameFormat::MJPEG, "-f mjpeg"),
    ] {
        let file = ffmpeg(
            "-f lavfi",
            "color=0xC86432:64x64",
            &format!("-frames 1 {options}"),
            folder.path().join(format.to_string()),
        );
        let good = fs::read(file).unwrap();
        let mut camera = camera(format, 64, vec![good.clone(), vec![7; 50], good]);
        let Some(Ok(Moment::Picture(frame))) = camera.next() else { panic!("no picture in {format}") };
        assert_eq!((frame.time, frame.rgba().len()), (2 * FRAME_TIME, 64 * 64 * 4));
        assert!(
            frame
                .rgba()
                .iter()
                .zip([200, 100, 50, 255].iter().cycle())
                .all(|(ours, true_value)| ours.abs_diff(*true_value) <= 4)
        );
        assert_eq!(camera.next().unwrap().unwrap_err().to_string(), "cannot use camera 3: it was unplugged");
    }
}

#[test]
fn a_busy_camera_gives_its_cause() {
    let error = Camera::with_device(0, || Err::<Scripted, _>("it is busy".to_owned())).err().unwrap();
    assert_eq!(error.to_string(), "cannot use camera 0: it is busy");
}

#[test]
fn a_slow_reader_gets_the_newest_frames_of_a_live_source() {
    let mut pipeline = Pipeline::new(&runtime(), &Pack::bundled().unwrap()).unwrap();
    let camera = camera(FrameFormat::YUYV, 16, vec![vec![128; 16 * 16 * 2]; 300]);
    let mut times = Vec::new();
    let outcome = pipeline.run(Box::new(camera), Style::Live, |event| {
        if let Event::Frame(_, landmarks) = event {
            times.push(landmarks.time);
            thread::sleep(FRAME_TIME);
        }
        ControlFlow::Continue(())
    });
    assert_says(&outcome.unwrap_err().to_string(), "unplugged");
    assert!(times.len() < 150 && times.is_sorted());
    assert_eq!(times.last(), Some(&(299 * FRAME_TIME)));
}

#[test]
fn a_stalled_camera_says_so() {
    struct Stalling(Scripted);
    impl Capture for Stalling {
        fn capture(&mut self) -> Result<RawFrame, String> {
            self.0.capture().inspect_err(|_| thread::sleep(Duration::from_secs(30)))
        }
    }
    let buffers = vec![vec![128; 16 * 16 * 2]].into_iter();
    let device =
        Stalling(Scripted { buffers, format: FrameFormat::YUYV, size: UVec2::splat(16), time: Duration::ZERO });
    let error = Camera::with_device(0, || Ok(device)).unwrap().next().unwrap().unwrap_err();
    assert_says(&error.to_string(), "it stopped sending pictures");
}

#[test]
fn each_real_camera_is_listed_once() {
    let node = |index, name: &str, formats: Option<&[FrameFormat]>| Node {
        index,
        name: name.to_owned(),
        modes: formats
            .map(|formats| formats.iter().map(|&format| CameraFormat::new_from(640, 480, format, 30)).collect()),
    };
    let nodes = vec![
        node(1, "Built-in", None),
        node(0, "Built-in", Some(&[FrameFormat::MJPEG])),
        node(2, "Built-in", Some(&[FrameFormat::GRAY])),
        node(3, "Built-in", Some(&[])),
        node(4, "Busy", None),
        node(5, "Busy", None),
    ];
    assert_eq!(camera::cameras_among(nodes), [(0, "Built-in".to_owned()), (4, "Busy".to_owned())]);
}
