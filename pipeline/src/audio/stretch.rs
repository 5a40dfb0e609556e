//! Changes speed without changing pitch, by WSOLA (Verhelst and Roelands, 1993).

use std::f32::consts::FRAC_PI_2;

/// Each step gives 20 ms, faded in from a place within 8 ms of where the speed has got to.
pub(super) const STEPS_A_SECOND: u32 = 50;
const SEARCH_SHARE: f32 = 0.4;

pub(super) struct Stretcher {
    step: usize,
    input: Vec<f32>,
    /// How many samples have been dropped from the front of `input`.
    dropped: usize,
    /// In `input`: where the speed has got to, and where the last step's sound goes on.
    due: f64,
    natural: usize,
}

impl Stretcher {
    pub(super) fn new(rate: u32) -> Self {
        Self { step: (rate / STEPS_A_SECOND).max(4) as usize, input: Vec::new(), dropped: 0, due: 0.0, natural: 0 }
    }

    pub(super) fn push(&mut self, samples: &[f32]) {
        let used = self.natural.min((self.due as usize).saturating_sub(self.reach()));
        self.input.drain(..used);
        (self.dropped, self.natural, self.due) = (self.dropped + used, self.natural - used, self.due - used as f64);
        self.input.extend(samples);
    }

    /// How many samples of the input have been played.
    pub(super) fn position(&self) -> usize {
        self.dropped + self.due as usize
    }

    /// The next step, unless it needs more input. At a speed of 1 the input comes through unchanged.
    pub(super) fn pull(&mut self, speed: f32) -> Option<Vec<f32>> {
        let (due, step) = (self.due as usize, self.step);
        let old = self.input.get(self.natural..self.natural + step)?;
        let nearby = due.saturating_sub(self.reach())..due + self.reach();
        self.input.get(nearby.end + step)?;
        // Of the places nearby, the one whose waves line up with those that would have come.
        let likeness = |at: usize| {
            let pairs = old.iter().zip(&self.input[at..]).step_by(4);
            let (product, energy) = pairs.fold((0.0, 1e-9), |sums, (a, b)| (sums.0 + a * b, sums.1 + b * b));
            (at, product / f32::sqrt(energy))
        };
        let best = || nearby.clone().step_by(2).map(likeness).max_by(|a, b| a.1.total_cmp(&b.1)).map_or(due, |it| it.0);
        let from = if nearby.contains(&self.natural) { self.natural } else { best() };
        let faded = old
            .iter()
            .zip(&self.input[from..])
            .enumerate()
            .map(|(index, (old, new))| old + (new - old) * (FRAC_PI_2 * index as f32 / step as f32).sin().powi(2));
        let faded = faded.collect();
        (self.natural, self.due) = (from + step, self.due + f64::from(speed) * step as f64);
        Some(faded)
    }

    fn reach(&self) -> usize {
        (self.step as f32 * SEARCH_SHARE) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audio::tests::{pitch, tone};

    fn stretched(samples: &[f32], speed: f32) -> Vec<f32> {
        let (mut stretcher, mut output) = (Stretcher::new(16_000), Vec::new());
        for block in samples.chunks(700) {
            stretcher.push(block);
            output.extend(std::iter::from_fn(|| stretcher.pull(speed)).flatten());
        }
        output
    }

    #[test]
    fn any_speed_keeps_the_pitch_and_normal_speed_changes_nothing() {
        let input = tone(170.0, 16_000, 2);
        assert!(input.starts_with(&stretched(&input, 1.0)));
        for speed in [0.25, 0.5, 1.0, 1.5, 4.0] {
            let output = stretched(&input, speed);
            assert!((output.len() as f32 * speed / input.len() as f32 - 1.0).abs() < 0.04, "{speed}");
            assert!((pitch(&output, 16_000) - 170.0).abs() < 4.0, "{speed}");
        }
    }
}
