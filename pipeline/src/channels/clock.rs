//! Reads landmarks at a channel's own even rate, whatever the source's, so that 15 and 60 frames/s agree.

use std::{array, time::Duration};

use glam::Vec3;

use super::skeleton::{ARMS, HEAD, Skeleton, skeleton_of};
use crate::landmarks::{LONGEST_GAP, Landmarks};

/// Some files hold the body and the face in only some frames. They move slowly, so their last place stands.
const ARMS_LINGER: Duration = Duration::from_secs(1);
const FACE_LINGERS: Duration = Duration::from_millis(200);
/// The tracker holds its result over the frames of a fast source that it skips, for this long at most.
const LONGEST_HOLD: Duration = Duration::from_millis(36);

pub(super) struct Clock {
    rate: u32,
    ticks: u32,
    /// The two latest frames, between which the next ticks fall.
    before: (Duration, Skeleton),
    after: (Duration, Skeleton),
    last_seen: [Duration; 92],
}

impl Clock {
    pub(super) fn new(rate: u32) -> Self {
        let nobody = (Duration::ZERO, [Vec3::NAN; _]);
        Self { rate, ticks: 0, before: nobody, after: nobody, last_seen: [Duration::ZERO; _] }
    }

    pub(super) fn advance(&mut self, landmarks: &Landmarks) {
        let time = landmarks.time.max(self.after.0);
        let mut skeleton = skeleton_of(landmarks);
        // Ticks wait for the next new result, so that they fall on a line and not on steps.
        let mut hands = skeleton[..ARMS].iter().zip(&self.after.1).filter(|(now, _)| !now.is_nan()).peekable();
        if time < self.after.0 + LONGEST_HOLD && hands.peek().is_some() && hands.all(|(now, then)| now == then) {
            return;
        }
        for (index, point) in skeleton.iter_mut().enumerate().skip(ARMS) {
            let lingers = if index < HEAD { ARMS_LINGER } else { FACE_LINGERS };
            if !point.is_nan() {
                self.last_seen[index] = time;
            } else if time <= self.last_seen[index] + lingers {
                *point = self.after.1[index];
            }
        }
        self.before = std::mem::replace(&mut self.after, (time, skeleton));
    }

    pub(super) fn next_time(&self) -> Duration {
        Duration::from_secs(self.ticks.into()) / self.rate
    }

    pub(super) fn next_tick(&mut self) -> Option<(Duration, Skeleton)> {
        let time = Some(self.next_time()).filter(|&time| time <= self.after.0)?;
        self.ticks += 1;
        let ((start, before), (end, after)) = (&self.before, &self.after);
        let weight =
            if end > start { time.saturating_sub(*start).div_duration_f32(end.saturating_sub(*start)) } else { 1.0 };
        // Hands that glide from one far frame to the next would be read as signs that nobody made.
        let is_gap = *end > *start + LONGEST_GAP;
        let skeleton = array::from_fn(|index| match (before[index], after[index]) {
            _ if is_gap && index < ARMS => Vec3::NAN,
            (before, after) if before.is_nan() => after,
            (before, after) if after.is_nan() => before,
            (before, after) => before.lerp(after, weight),
        });
        Some((time, skeleton))
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    /// The wrist at each tick, from frames at these milliseconds that show where it was at those.
    fn wrists(frames: impl IntoIterator<Item = (u64, u64)>) -> Vec<f32> {
        let (mut clock, mut wrists) = (Clock::new(16), Vec::new());
        for (time, seen) in frames {
            let hands = [Some([Vec3::splat(seen as f32); _]), None];
            clock.advance(&Landmarks { time: Duration::from_millis(time), hands, ..Landmarks::default() });
            wrists.extend(std::iter::from_fn(|| clock.next_tick()).map(|(_, skeleton)| skeleton[0].x));
        }
        wrists
    }

    #[test]
    fn held_results_leave_no_steps_and_a_long_gap_is_not_bridged() {
        let held = wrists((0..=8).map(|frame| (frame * 20, frame / 2 * 40)));
        assert!(Vec3::from_slice(&held).abs_diff_eq(Vec3::new(0.0, 62.5, 125.0), 0.01));
        assert!(wrists([(0, 0), (500, 500)])[1..].iter().all(|wrist| wrist.is_nan()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn steady_motion_gives_the_same_ticks_at_any_frame_times(gaps in prop::collection::vec(0_u64..150, 1..40)) {
            let (mut clock, mut time, mut ticks) = (Clock::new(16), Duration::ZERO, 0);
            for gap in std::iter::once(0).chain(gaps) {
                time += Duration::from_millis(gap);
                let hand = [Vec3::splat(100.0 * time.as_secs_f32()); _];
                clock.advance(&Landmarks { time, hands: [Some(hand), None], ..Landmarks::default() });
                while let Some((at, skeleton)) = clock.next_tick() {
                    prop_assert_eq!(at, Duration::from_micros(62_500) * ticks);
                    prop_assert!((skeleton[0].x - 100.0 * at.as_secs_f32()).abs() < 0.01 && skeleton[21].is_nan());
                    ticks += 1;
                }
            }
            prop_assert_eq!(u128::from(ticks), time.as_micros() / 62_500 + 1);
        }
    }
}
