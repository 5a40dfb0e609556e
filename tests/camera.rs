//! The camera path, with a scripted driver in place of the hardware.

use std::{
    fs,
    io::{self, ErrorKind},
    ops::ControlFlow,
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

use glam::UVec2;
use polysign_pipeline::{
    Event, Pipeline,
    signs::{Pack, Style},
    source::{
        Frame, Moment,
        camera::{Buffer, Camera, Cameras, Driver, FrameFormat, Interval, Mode, Offer, Stream},
    },
};
use tempfile::tempdir;

use crate::support::{assert_says, ffmpeg, runtime};

const FRAME_TIME: Duration = Duration::from_millis(40);
const PATIENCE: Duration = Duration::from_secs(5);
const UYVY: FrameFormat = FrameFormat(*b"UYVY");

/// What a driver does when it is asked for a buffer.
#[derive(Clone)]
enum Step {
    Whole(Vec<u8>),
    /// It fills only half, and the rest is left from an earlier frame.
    Short(Vec<u8>),
    /// It sets the error flag.
    Flagged(Vec<u8>),
    /// It times out, as on Linux.
    Stall,
    /// It ignores the timeout, as nokhwa does.
    Hang,
}

#[derive(Clone)]
struct Device {
    name: &'static str,
    offers: Result<Vec<Offer>, ErrorKind>,
    refusal: fn(Mode) -> Option<ErrorKind>,
    stride: u32,
    /// After these it is unplugged.
    steps: Vec<Step>,
    /// Each stream holds a copy, and only one stream can run.
    claim: Arc<()>,
    started: Arc<Mutex<Vec<Mode>>>,
}

impl Device {
    fn new(offers: &[Offer], steps: &[Step]) -> Self {
        Self {
            name: "Webcam",
            offers: Ok(offers.to_vec()),
            refusal: |_| None,
            stride: 0,
            steps: steps.to_vec(),
            claim: Arc::default(),
            started: Arc::default(),
        }
    }

    fn alone(self) -> Cameras {
        Cameras::new(Scripted(vec![self]), PATIENCE)
    }
}

struct Scripted(Vec<Device>);

impl Driver for Scripted {
    fn devices(&self) -> Vec<(u32, String)> {
        self.0.iter().enumerate().rev().map(|(index, device)| (index as u32, device.name.to_owned())).collect()
    }

    fn offers(&self, index: u32) -> io::Result<Vec<Offer>> {
        Ok(self.0[index as usize].offers.clone()?)
    }

    fn start(&self, index: u32, mode: Mode) -> io::Result<Box<dyn Stream>> {
        let device = &self.0[index as usize];
        let busy = (Arc::strong_count(&device.claim) > 1).then_some(ErrorKind::ResourceBusy);
        if let Some(fault) = busy.or((device.refusal)(mode)) {
            return Err(fault.into());
        }
        device.started.lock().unwrap().push(mode);
        Ok(Box::new(Streaming { device: device.clone(), mode, given: 0 }))
    }
}

struct Streaming {
    device: Device,
    mode: Mode,
    given: u32,
}

impl Stream for Streaming {
    fn next_buffer(&mut self, timeout: Duration) -> io::Result<Buffer<'_>> {
        let step = self.device.steps.get(self.given as usize).ok_or(io::Error::other("it was unplugged"))?;
        self.given += 1;
        let (bytes, used) = match step {
            Step::Whole(bytes) | Step::Flagged(bytes) => (bytes, bytes.len()),
            Step::Short(bytes) => (bytes, bytes.len() / 2),
            Step::Stall => return Err(ErrorKind::TimedOut.into()),
            Step::Hang => {
                thread::sleep(100 * timeout);
                return Err(ErrorKind::TimedOut.into());
            }
        };
        let (time, is_damaged) = (Duration::from_secs(99) + self.given * FRAME_TIME, matches!(step, Step::Flagged(_)));
        let (Mode { format, size, .. }, stride) = (self.mode, self.device.stride);
        Ok(Buffer { time, format, size, stride, bytes, used, is_damaged })
    }
}

/// One size, at `frames` in so many `seconds`.
fn offer(format: FrameFormat, size: (u32, u32), (seconds, frames): (u32, u32)) -> Offer {
    let interval = Interval { seconds, frames };
    Offer { format, sizes: size.into()..=size.into(), intervals: Some(interval..=interval) }
}

fn small(format: FrameFormat) -> Offer {
    offer(format, (16, 16), (1, 25))
}

/// Enough for a packed picture of 720p or less.
fn grey() -> Step {
    Step::Whole(vec![128; 1280 * 720 * 2])
}

fn next_picture(camera: &mut Camera) -> Frame {
    let Moment::Picture(frame) = camera.next().unwrap().unwrap() else { panic!("a camera gives pictures") };
    frame
}

/// A camera that gives these buffers as fast as they are taken, and is then unplugged.
pub fn camera(format: FrameFormat, side: u32, buffers: Vec<Vec<u8>>) -> Camera {
    let steps: Vec<_> = buffers.into_iter().map(Step::Whole).collect();
    Device::new(&[offer(format, (side, side), (1, 25))], &steps).alone().open(None).unwrap()
}

#[test]
fn every_pixel_format_gives_the_true_colour_with_padded_rows_and_torn_buffers_are_skipped() {
    let folder = tempdir().unwrap();
    // The last 16 of each row's 80 pixels are padding.
    let raw = |pixel_format| format!("-vf pad=80:64,format={pixel_format} -f rawvideo");
    for (code, options, stride) in [
        (b"YUYV", raw("yuyv422"), 160),
        (b"UYVY", raw("uyvy422"), 160),
        (b"YVYU", raw("yvyu422"), 160),
        (b"YU12", raw("yuv420p"), 80),
        (b"YV12", raw("yuv420p,swapuv"), 80),
        (b"NV12", raw("nv12"), 80),
        (b"NV21", raw("nv21"), 80),
        (b"RGB3", raw("rgb24"), 240),
        (b"BGR3", raw("bgr24"), 240),
        (b"MJPG", "-f mjpeg".to_owned(), 0),
    ] {
        let name = str::from_utf8(code).unwrap();
        let file =
            ffmpeg("-f lavfi", "color=0xC86432:64x64", &format!("-frames 1 {options}"), folder.path().join(name));
        let good = fs::read(file).unwrap();
        let ragged = Step::Whole(good[..good.len() - 8].to_vec());
        let whole = Step::Whole(good.clone());
        let steps = [whole.clone(), Step::Short(good.clone()), Step::Flagged(good), ragged, whole];
        let device = Device { stride, ..Device::new(&[offer(FrameFormat(*code), (64, 64), (1, 25))], &steps) };
        let mut camera = device.alone().open(Some(0)).unwrap();
        let frame = next_picture(&mut camera);
        assert_eq!((frame.time, frame.size), (4 * FRAME_TIME, UVec2::splat(64)), "{name}");
        let errors = frame.rgba().into_iter().zip([200, 100, 50, 255].into_iter().cycle()).map(|(a, b)| a.abs_diff(b));
        assert!(errors.max() <= Some(4), "{name}");
        assert_says(&camera.next().unwrap().unwrap_err().to_string(), "cannot use camera 0: it was unplugged");
    }
}

#[test]
fn the_best_mode_is_asked_for_exactly_as_the_driver_listed_it() {
    let (hd, vga, yuyv) = ((1280, 720), (640, 480), FrameFormat::YUYV);
    let interval = |seconds, frames| Interval { seconds, frames };
    let any = Offer {
        format: yuyv,
        sizes: UVec2::splat(2)..=UVec2::splat(4096),
        intervals: Some(interval(1, 120)..=interval(1, 1)),
    };
    for (offers, size, expected) in [
        // 7.5 frames/s is slower than 10, and 29.97 is as good as 30.
        (vec![offer(yuyv, hd, (2, 15)), offer(yuyv, hd, (1, 10))], hd, Some(interval(1, 10))),
        (vec![offer(yuyv, hd, (1, 60)), offer(yuyv, hd, (1001, 30000))], hd, Some(interval(1001, 30000))),
        // A smooth mode beats a sharp one, and one that cannot be decoded.
        (
            vec![offer(yuyv, hd, (1, 10)), offer(FrameFormat(*b"H264"), hd, (1, 30)), offer(yuyv, vga, (1, 30))],
            vga,
            Some(interval(1, 30)),
        ),
        (vec![any], hd, Some(interval(1, 30))),
        (vec![Offer { intervals: None, ..offer(FrameFormat(*b"YU12"), vga, (0, 0)) }], vga, None),
    ] {
        let device = Device::new(&offers, &[grey()]);
        let started = Arc::clone(&device.started);
        device.alone().open(None).unwrap();
        let modes: Vec<_> = started.lock().unwrap().iter().map(|mode| (mode.size, mode.interval)).collect();
        assert_eq!(modes, [(size.into(), expected)]);
    }
}

#[test]
fn a_mode_that_is_refused_or_gives_only_corrupt_pictures_gives_way_to_the_next() {
    let offers = [
        offer(FrameFormat::YUYV, (1280, 720), (1, 30)),
        offer(FrameFormat::MJPEG, (640, 480), (1, 30)),
        offer(FrameFormat::MJPEG, (320, 240), (1, 30)),
        small(UYVY),
    ];
    let too_much_for_usb = |mode: Mode| (mode.size.y == 720).then_some(ErrorKind::StorageFull);
    let device = Device { refusal: too_much_for_usb, ..Device::new(&offers, &vec![Step::Whole(vec![128; 512]); 200]) };
    let started = Arc::clone(&device.started);
    assert_eq!(next_picture(&mut device.alone().open(None).unwrap()).size, UVec2::splat(16));
    let formats: Vec<_> = started.lock().unwrap().iter().map(|mode| mode.format).collect();
    assert_eq!(formats, [FrameFormat::MJPEG, UYVY]);
}

#[test]
fn a_camera_that_is_busy_or_forbidden_gives_its_cause_and_the_next_is_used() {
    let good = || Device::new(&[small(UYVY)], &[grey()]);
    let busy = Device { refusal: |_| Some(ErrorKind::ResourceBusy), ..good() };
    let forbidden = Device { name: "Other", offers: Err(ErrorKind::PermissionDenied), ..good() };
    let cameras = Cameras::new(Scripted(vec![busy, forbidden, good()]), PATIENCE);
    let error = |index| cameras.open(Some(index)).err().unwrap().to_string();
    assert_says(&error(0), "cannot use camera 0: another program is using it");
    assert_says(&error(1), "cannot use camera 1: Polysign has no permission");
    assert!(cameras.open(None).is_ok());
}

#[test]
fn a_camera_that_stalled_or_was_closed_can_be_opened_again_at_once() {
    let stalling = Device::new(&[small(UYVY)], &[grey(), Step::Stall]).alone();
    let mut stalled = stalling.open(None).unwrap();
    assert_says(&stalled.next().unwrap().unwrap_err().to_string(), "it stopped sending pictures");
    assert!(stalling.open(None).is_ok());

    let running = Device::new(&[small(UYVY)], &vec![Step::Whole(vec![128; 512]); 100]).alone();
    assert!((0..20).all(|_| running.open(None).is_ok()));
}

#[test]
fn a_driver_that_hangs_is_not_blamed_on_another_program() {
    let device = Device::new(&[small(UYVY)], &[Step::Whole(vec![128; 512]), Step::Hang]);
    let cameras = Cameras::new(Scripted(vec![device]), Duration::from_millis(500));
    let error = cameras.open(None).unwrap().next().unwrap().unwrap_err();
    assert_says(&error.to_string(), "it stopped sending pictures");
    assert_says(&cameras.open(None).err().unwrap().to_string(), "its driver has not let go of it");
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
fn each_real_camera_is_listed_once() {
    let device = |name, offers| Device { name, offers, ..Device::new(&[], &[]) };
    let devices = vec![
        device("Built-in", Ok(vec![small(FrameFormat::MJPEG)])),
        device("Built-in", Ok(vec![])),
        device("Built-in IR", Ok(vec![small(FrameFormat(*b"GREY"))])),
        device("Built-in IR", Ok(vec![])),
        device("Forbidden", Err(ErrorKind::PermissionDenied)),
        device("Forbidden", Err(ErrorKind::PermissionDenied)),
        device("OBS", Ok(vec![small(UYVY)])),
    ];
    let expected = [(0, "Built-in"), (4, "Forbidden"), (6, "OBS")].map(|(index, name)| (index, name.to_owned()));
    assert_eq!(Cameras::new(Scripted(devices), PATIENCE).list(), expected);
}
