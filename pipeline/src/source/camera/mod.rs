//! Webcams. The hardware sits behind [`Driver`], so that tests can supply what real drivers report.

mod capture;
mod decode;
mod driver;
#[cfg_attr(target_os = "linux", allow(dead_code, reason = "it is compiled here too, so that it is checked"))]
mod portable;
#[cfg(target_os = "linux")]
mod v4l2;

use std::{
    io,
    sync::{Arc, LazyLock, Mutex, PoisonError, Weak},
    thread,
    time::Duration,
};

use crossbeam_channel::{Receiver, RecvTimeoutError, bounded};
pub use driver::{Buffer, Driver, FrameFormat, Interval, Mode, Offer, Stream};

use super::{Frame, Moment, Source, SourceError};

static SYSTEM: LazyLock<Cameras> = LazyLock::new(|| {
    #[cfg(target_os = "linux")]
    let driver = v4l2::Video4Linux;
    #[cfg(not(target_os = "linux"))]
    let driver = portable::Nokhwa;
    Cameras::new(driver, Duration::from_secs(5))
});

/// The index and name of each of the system's cameras, in order.
pub fn list() -> Vec<(u32, String)> {
    SYSTEM.list()
}

/// The cameras of one driver.
pub struct Cameras {
    driver: Arc<dyn Driver>,
    patience: Duration,
    /// The index of each device that one of this program's threads still holds.
    held: Mutex<Vec<Weak<u32>>>,
}

impl Cameras {
    /// A camera that gives no good picture for as long as `patience` has stalled.
    pub fn new(driver: impl Driver, patience: Duration) -> Self {
        Self { driver: Arc::new(driver), patience, held: Mutex::default() }
    }

    /// The devices that give colour pictures. One that will not say is kept, so that its fault can be shown, unless
    /// it comes straight after another of its name, as a device for metadata does.
    pub fn list(&self) -> Vec<(u32, String)> {
        let has_colour = |index| self.driver.offers(index).ok().map(|offers| !driver::ranked_modes(&offers).is_empty());
        let mut devices: Vec<_> =
            self.driver.devices().into_iter().map(|(index, name)| (index, name, has_colour(index))).collect();
        devices.sort();
        devices.dedup_by(|(index, name, has_colour), before| {
            has_colour.is_none() && *name == before.1 && *index == before.0 + 1
        });
        let cameras = devices.into_iter().filter(|&(_, _, has_colour)| has_colour != Some(false));
        cameras.map(|(index, name, _)| (index, name)).collect()
    }

    /// Opens camera `index`, or with `None` the first that works, and waits for its first picture.
    pub fn open(&self, index: Option<u32>) -> Result<Camera, SourceError> {
        let present: Vec<u32> = self.list().into_iter().map(|(index, _)| index).collect();
        let mut first_error = None;
        for &candidate in present.iter().filter(|&&candidate| index.is_none_or(|index| index == candidate)) {
            match self.start(candidate) {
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

    /// The device gets a thread of its own, because some drivers can block for ever.
    fn start(&self, index: u32) -> Result<Camera, SourceError> {
        let fault = |error: io::Error| SourceError::Camera { index, cause: explain(&error) };
        self.driver.ask_permission().map_err(fault)?;
        let (hold, is_held_already) = self.hold(index);
        let ((send, frames), (running, stopped)) = (bounded(1), bounded(0));
        let (driver, patience) = (Arc::clone(&self.driver), self.patience);
        let capture = move || {
            let result = capture::run(&*driver, index, patience, |frame| send.send(Ok(frame)).is_ok());
            // The device is free by now, so whoever hears of the fault can try again at once.
            drop((hold, running));
            if let Err(error) = result {
                send.send(Err(error)).ok();
            }
        };
        thread::Builder::new().name("camera".into()).spawn(capture).map_err(fault)?;
        let camera = Camera { index, frames, stopped, patience };
        // Several modes may have to be tried.
        match camera.receive(4 * patience) {
            Some(Ok(_)) => Ok(camera),
            _ if is_held_already => Err(SourceError::Camera { index, cause: STILL_HELD.to_owned() }),
            failure => Err(fault(failure.and_then(Result::err).unwrap_or(io::ErrorKind::BrokenPipe.into()))),
        }
    }

    /// Counts a device as held while the token lives, and says whether it was already.
    fn hold(&self, index: u32) -> (Arc<u32>, bool) {
        let (token, mut held) = (Arc::new(index), self.held.lock().unwrap_or_else(PoisonError::into_inner));
        held.retain(|other| other.strong_count() > 0);
        let is_held = held.iter().filter_map(Weak::upgrade).any(|other| *other == index);
        held.push(Arc::downgrade(&token));
        (token, is_held)
    }
}

const STILL_HELD: &str = "its driver has not let go of it since Polysign last used it; unplug it and plug it in again";

fn explain(error: &io::Error) -> String {
    let permit = if cfg!(target_os = "linux") {
        "add your user to the video group"
    } else {
        "allow it under Camera in the system's privacy settings"
    };
    match error.kind() {
        io::ErrorKind::ResourceBusy => "another program is using it; close that program".to_owned(),
        io::ErrorKind::PermissionDenied => format!("Polysign has no permission to use it; {permit}"),
        io::ErrorKind::TimedOut => "it stopped sending pictures".to_owned(),
        io::ErrorKind::InvalidData => "all its pictures are corrupt".to_owned(),
        _ => format!("{error}; check that it is plugged in, and that no other program is using it"),
    }
}

/// A camera as a source.
pub struct Camera {
    index: u32,
    frames: Receiver<io::Result<Frame>>,
    /// Closes once the device is free.
    stopped: Receiver<()>,
    patience: Duration,
}

impl Camera {
    /// Opens the system's camera `index`, or with `None` the first that works.
    pub fn open(index: Option<u32>) -> Result<Self, SourceError> {
        SYSTEM.open(index)
    }

    fn receive(&self, timeout: Duration) -> Option<io::Result<Frame>> {
        match self.frames.recv_timeout(timeout) {
            Ok(frame) => Some(frame),
            Err(RecvTimeoutError::Timeout) => Some(Err(io::ErrorKind::TimedOut.into())),
            Err(RecvTimeoutError::Disconnected) => None,
        }
    }
}

impl Iterator for Camera {
    type Item = Result<Moment, SourceError>;

    fn next(&mut self) -> Option<Self::Item> {
        // A driver that can time out does so first, and then frees the device.
        let frame = self.receive(self.patience.mul_f32(1.2))?;
        Some(
            frame
                .map(Moment::Picture)
                .map_err(|error| SourceError::Camera { index: self.index, cause: explain(&error) }),
        )
    }
}

impl Source for Camera {
    fn is_live(&self) -> bool {
        true
    }
}

impl Drop for Camera {
    /// Waits for the device to be freed, which takes a frame's time, so that it can be opened again at once.
    fn drop(&mut self) {
        self.frames = crossbeam_channel::never();
        self.stopped.recv_timeout(Duration::from_secs(1)).ok();
    }
}
