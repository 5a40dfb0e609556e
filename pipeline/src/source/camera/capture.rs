//! The camera's own thread: finds a mode that works, and turns its buffers into frames.

use std::{
    io::{self, ErrorKind},
    time::{Duration, Instant},
};

use super::{Driver, Stream, decode::decode, driver::ranked_modes};
use crate::source::Frame;

/// A longer step between two buffers' times is the clock being set.
const LONGEST_STEP: Duration = Duration::from_secs(1);

/// Gives frames to `deliver` until it declines one or the camera fails. The device is free when this returns.
pub(super) fn run(
    driver: &dyn Driver,
    index: u32,
    patience: Duration,
    mut deliver: impl FnMut(Frame) -> bool,
) -> io::Result<()> {
    let (mut capture, mut frame) = start(driver, index, patience)?;
    while deliver(frame) {
        frame = capture.next_frame(patience)?;
    }
    Ok(())
}

/// The best mode that gives a picture. A listed mode can still be refused, as when a USB hub lacks the bandwidth.
fn start(driver: &dyn Driver, index: u32, patience: Duration) -> io::Result<(Capture, Frame)> {
    let (mut first_error, mut corrupt_formats) = (None, Vec::new());
    for mode in ranked_modes(&driver.offers(index)?) {
        if corrupt_formats.contains(&mode.format) {
            continue;
        }
        let started = driver.start(index, mode).and_then(|stream| {
            let mut capture = Capture { stream, time: Duration::ZERO, previous: None };
            capture.next_frame(patience).map(|frame| (capture, frame))
        });
        let Err(error) = started else { return started };
        match error.kind() {
            ErrorKind::ResourceBusy | ErrorKind::PermissionDenied | ErrorKind::TimedOut => return Err(error),
            ErrorKind::InvalidData => corrupt_formats.push(mode.format),
            _ => {}
        }
        first_error.get_or_insert(error);
    }
    Err(first_error.unwrap_or_else(|| io::Error::other("it offers no colour pictures")))
}

struct Capture {
    stream: Box<dyn Stream>,
    time: Duration,
    /// The last buffer's own time, and when it came.
    previous: Option<(Duration, Instant)>,
}

impl Capture {
    /// Skips corrupt buffers, which cameras give now and then, most often as they start.
    fn next_frame(&mut self, patience: Duration) -> io::Result<Frame> {
        let last_good = self.time;
        while self.time < last_good + patience {
            let buffer = self.stream.next_buffer(patience)?;
            if let Some((stamp, arrival)) = self.previous.replace((buffer.time, Instant::now())) {
                // Summing steps keeps time in order when the clock is set. Some virtual cameras stamp no time.
                let step = buffer.time.checked_sub(stamp).filter(|step| !step.is_zero());
                self.time += step.unwrap_or_else(|| arrival.elapsed()).min(LONGEST_STEP);
            }
            if let Some(frame) = decode(&buffer, self.time) {
                return Ok(Frame { is_live: true, ..frame });
            }
        }
        Err(ErrorKind::InvalidData.into())
    }
}
