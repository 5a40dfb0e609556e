//! When a network may run. All but [`Pace`] go by the source's own time, so a file gives the same result on every run.

use std::{mem, ops::Range, time::Duration};

use crate::source::Frame;

#[derive(Default)]
pub(super) struct LastRun(Option<Duration>);

impl LastRun {
    /// Whether `period` has passed; if so, `now` counts as the last run.
    pub(super) fn due(&mut self, now: Duration, period: Duration) -> bool {
        let due = self.0.is_none_or(|last| now.abs_diff(last) >= period);
        if due {
            self.0 = Some(now);
        }
        due
    }
}

/// A token bucket: it allows a burst of runs at once, and after that one in each period.
#[derive(Default)]
pub(super) struct Budget {
    /// When all that has been spent is earned back.
    full_at: Duration,
}

impl Budget {
    /// Whether there is a run to spare; if so, it is spent.
    pub(super) fn spend(&mut self, now: Duration, period: Duration, burst: u32) -> bool {
        let full_at = self.full_at.max(now) + period;
        let can = full_at <= now + period * burst;
        if can {
            self.full_at = full_at;
        }
        can
    }
}

/// The least time between tracked frames, which is a little under that of 30 frames/s and over that of 50.
const FRAME_PERIOD: Duration = Duration::from_millis(24);
/// A picture is shown this long at most in a 24 frames/s film that was converted to 60.
const LONGEST_REPEAT: Duration = Duration::from_millis(45);
/// Compression makes even a repeat differ from the frame before, but by this many times less than a new picture.
const REPEAT_RATIO: u32 = 6;

/// Picks the frames to track from a fast source. Many are slower video whose pictures are repeated, and tracking a
/// picture late, or twice, would make steady hands seem to jerk.
#[derive(Default)]
pub(super) struct FramePicker {
    previous: Option<Duration>,
    picked: LastRun,
    /// Some pixels of the previous frame; how much they had changed; and how much the last frame picked had.
    luma: Vec<u8>,
    change: u32,
    picked_change: u32,
}

impl FramePicker {
    pub(super) fn picks(&mut self, frame: &Frame) -> bool {
        if self.previous.replace(frame.time).is_none_or(|previous| frame.time.abs_diff(previous) >= FRAME_PERIOD) {
            return self.picked.due(frame.time, Duration::ZERO);
        }
        let before = mem::replace(&mut self.luma, frame.some_luma());
        let change = self.luma.iter().zip(before).map(|(now, then)| u32::from(now.abs_diff(then)).pow(2)).sum();
        let period = if change / REPEAT_RATIO > mem::replace(&mut self.change, change) {
            // A new picture after a repeat.
            FRAME_PERIOD / 2
        } else if change < self.picked_change / REPEAT_RATIO {
            LONGEST_REPEAT
        } else {
            FRAME_PERIOD
        };
        let is_picked = self.picked.due(frame.time, period);
        if is_picked {
            self.picked_change = change;
        }
        is_picked
    }
}

/// Tracking may take this share of a live source's time. The rest is for the frames that cost more than most.
const LOAD: Range<f32> = 0.45..0.75;
/// The load is measured over this long.
const LOAD_PERIOD: Duration = Duration::from_millis(500);
const MOST_SLOWDOWN: f32 = 3.0;

/// Lowers the rates of the body's and the face's networks on a machine that is too slow for a live source, so that
/// the hands, which carry most of a sign, need not miss frames.
#[derive(Default)]
pub(super) struct Pace {
    /// The share by which periods are longer than usual.
    extra: f32,
    since: Duration,
    busy: Duration,
}

impl Pace {
    pub(super) fn stretched(&self, period: Duration) -> Duration {
        period + period.mul_f32(self.extra)
    }

    /// Tracking the frame of time `now` took `spent`.
    pub(super) fn note(&mut self, now: Duration, spent: Duration) {
        self.busy += spent;
        let elapsed = now.saturating_sub(self.since);
        if elapsed >= LOAD_PERIOD {
            let load = mem::take(&mut self.busy).div_duration_f32(elapsed);
            let step = if load > LOAD.end {
                0.5
            } else if load < LOAD.start {
                -0.25
            } else {
                0.0
            };
            (self.extra, self.since) = ((self.extra + step).clamp(0.0, MOST_SLOWDOWN - 1.0), now);
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::UVec2;

    use super::*;

    fn times(rate: u32, seconds: Range<u32>) -> impl Iterator<Item = Duration> {
        (seconds.start * rate..seconds.end * rate).map(move |frame| Duration::from_secs(frame.into()) / rate)
    }

    #[test]
    fn a_budget_allows_a_burst_and_then_a_steady_rate() {
        let mut budget = Budget::default();
        let mut runs =
            |seconds| times(100, seconds).filter(|&now| budget.spend(now, Duration::from_secs(1), 5)).count();
        assert_eq!([runs(0..1), runs(1..11), runs(60..61)], [5, 10, 5]);
    }

    #[test]
    fn each_picture_of_a_sped_up_video_is_picked_once_as_it_first_shows() {
        for (own_rate, rate) in [(25, 60), (24, 60), (30, 60), (25, 50), (25, 25)] {
            let (mut picker, mut shown, mut missed) = (FramePicker::default(), None, 0);
            for (index, time) in (0..).zip(times(rate, 0..2)) {
                let grey = (index * own_rate / rate * 4) as u8;
                let frame = Frame::from_rgb(time, UVec2::splat(8), &[grey; 192]).unwrap();
                // The first few show how much a new picture differs.
                missed += u32::from(picker.picks(&frame) != (shown.replace(grey) != Some(grey)) && index > 8);
            }
            assert_eq!(missed, 0, "{own_rate} frames/s at {rate}");
        }
    }

    #[test]
    fn a_slow_machine_lowers_the_rates_until_it_keeps_up_and_raises_them_when_it_can() {
        let (mut pace, mut body_run) = (Pace::default(), LastRun::default());
        // The share of the time that tracking takes, given the milliseconds for the hands and for the body.
        let mut load = |seconds: Range<u32>, [hands, body]: [u64; 2]| {
            let spent = times(30, seconds.clone()).map(|now| {
                let runs_body = body_run.due(now, pace.stretched(Duration::from_millis(64)));
                let spent = Duration::from_millis(hands + if runs_body { body } else { 0 });
                pace.note(now, spent);
                spent
            });
            (spent.sum::<Duration>().as_secs_f32() / seconds.len() as f32, pace.extra)
        };
        assert_eq!(load(0..3, [4, 8]).1.to_bits(), 0);
        // At the usual rates this would take 105% of the time.
        load(3..6, [15, 40]);
        assert!(load(6..9, [15, 40]).0 <= LOAD.end + 0.02);
        assert_eq!(load(9..15, [4, 8]).1.to_bits(), 0);
    }
}
