//! What a camera's driver reports, in its own terms. Each system implements this, and so do the tests.

use std::{cmp::Ordering, io, ops::RangeInclusive, time::Duration};

use glam::UVec2;

use super::decode::FORMATS;

/// Past 720p and 30 frames/s, more only costs time.
const BEST_SIZE: UVec2 = UVec2::new(1280, 720);
const BEST_INTERVAL: Interval = Interval { seconds: 1, frames: 30 };
/// Fast hands need this many frames a second more than they need pixels.
const SMOOTH_RATE: u32 = 24;

/// The system's video devices.
pub trait Driver: Send + Sync + 'static {
    /// Waits for the user's consent, on a system that asks for it.
    fn ask_permission(&self) -> io::Result<()> {
        Ok(())
    }

    /// Each device's number, as in `camera:0`, and name. One camera may have several devices: for pictures, for
    /// metadata and for infrared.
    fn devices(&self) -> Vec<(u32, String)>;

    /// What a device says that it can give.
    fn offers(&self, index: u32) -> io::Result<Vec<Offer>>;

    /// Starts a device in a mode, or in the nearest that it has. Dropping the stream frees the device.
    fn start(&self, index: u32, mode: Mode) -> io::Result<Box<dyn Stream>>;
}

/// A device that is streaming.
pub trait Stream {
    /// Waits for the next buffer, and fails with [`io::ErrorKind::TimedOut`] after `timeout` if the system allows.
    fn next_buffer(&mut self, timeout: Duration) -> io::Result<Buffer<'_>>;
}

/// A layout of pixels, by its four-character code in V4L2.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FrameFormat(pub [u8; 4]);

impl FrameFormat {
    /// Packed 4:2:2, which nearly every webcam has.
    pub const YUYV: Self = Self(*b"YUYV");
    /// A plane of luma, then one of colour pairs.
    pub const NV12: Self = Self(*b"NV12");
    /// A JPEG file a frame.
    pub const MJPEG: Self = Self(*b"MJPG");
}

/// The time between frames as an exact fraction, since a driver accepts only the rates that it lists.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "so many seconds for so many frames")]
pub struct Interval {
    pub seconds: u32,
    pub frames: u32,
}

impl Interval {
    fn rate(self) -> f32 {
        self.frames as f32 / self.seconds.max(1) as f32
    }
}

/// A format, with the sizes and intervals that it comes in. Most offers are of one size and one interval.
#[derive(Debug, Clone)]
pub struct Offer {
    /// How the bytes are laid out.
    pub format: FrameFormat,
    /// From the smallest to the largest.
    pub sizes: RangeInclusive<UVec2>,
    /// From the shortest to the longest, or `None` if the device keeps its own time, as virtual cameras do.
    pub intervals: Option<RangeInclusive<Interval>>,
}

/// What a device is asked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "as in an offer")]
pub struct Mode {
    pub format: FrameFormat,
    pub size: UVec2,
    pub interval: Option<Interval>,
}

/// A buffer as the driver hands it over.
#[derive(Debug, Clone, Copy)]
pub struct Buffer<'a> {
    /// When it was captured, from any fixed origin.
    pub time: Duration,
    /// The format that the driver chose, which need not be the one asked for.
    pub format: FrameFormat,
    /// Width and height.
    pub size: UVec2,
    /// The bytes from one row to the next, or 0 if rows are not padded.
    pub stride: u32,
    /// All its memory. Whatever lies past `used` is left from an earlier frame.
    pub bytes: &'a [u8],
    /// How many bytes were filled.
    pub used: usize,
    /// Whether the driver says that part of it was lost.
    pub is_damaged: bool,
}

impl Offer {
    fn best_mode(&self) -> Mode {
        let nearest = |range: &RangeInclusive<Interval>| {
            let against_best = |interval: &Interval| interval.rate().total_cmp(&BEST_INTERVAL.rate());
            match (against_best(range.start()), against_best(range.end())) {
                (Ordering::Less | Ordering::Equal, _) => *range.start(),
                (_, Ordering::Greater | Ordering::Equal) => *range.end(),
                _ => BEST_INTERVAL,
            }
        };
        let size = BEST_SIZE.max(*self.sizes.start()).min(*self.sizes.end());
        Mode { format: self.format, size, interval: self.intervals.as_ref().map(nearest) }
    }
}

/// The modes that give colour pictures which can be decoded, the best first.
pub(super) fn ranked_modes(offers: &[Offer]) -> Vec<Mode> {
    let decoding_cost = |mode: &Mode| FORMATS.iter().position(|(format, _)| *format == mode.format);
    let mut modes: Vec<_> = offers.iter().map(Offer::best_mode).filter(|mode| decoding_cost(mode).is_some()).collect();
    modes.sort_by_key(|mode| {
        let rate = mode.interval.unwrap_or(BEST_INTERVAL).rate().round() as u32;
        let (jerkiness, misfit) = (SMOOTH_RATE.saturating_sub(rate), mode.size.y.abs_diff(BEST_SIZE.y));
        (jerkiness, misfit, rate.abs_diff(BEST_INTERVAL.frames), decoding_cost(mode))
    });
    modes.dedup();
    modes
}
