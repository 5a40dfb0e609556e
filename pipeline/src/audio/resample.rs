//! From one sample rate to another, a block at a time.

use rubato::{
    Async, FixedAsync, Resampler as _, SincInterpolationParameters, WindowFunction,
    audioadapter_buffers::direct::InterleavedSlice,
};

const CHUNK: usize = 256;
const SINC_LENGTH: usize = 64;

pub(super) struct Resampler {
    sinc: Async<f32>,
    /// Less than a chunk.
    pending: Vec<f32>,
}

impl Resampler {
    pub(super) fn new(from: u32, to: u32) -> Result<Self, rubato::ResamplerConstructionError> {
        let filter = SincInterpolationParameters::new(SINC_LENGTH, WindowFunction::Blackman2);
        let sinc = Async::new_sinc(f64::from(to) / f64::from(from), 1.0, &filter, CHUNK, 1, FixedAsync::Input)?;
        Ok(Self { sinc, pending: Vec::new() })
    }

    pub(super) fn push(&mut self, samples: &[f32]) -> Vec<f32> {
        self.pending.extend(samples);
        let (chunks, rest) = self.pending.as_chunks::<CHUNK>();
        // Both fail only on a buffer of another length than `CHUNK`.
        let resample =
            |chunk: &[f32; CHUNK]| self.sinc.process(&InterleavedSlice::new(chunk, 1, CHUNK).ok()?, None).ok();
        let resampled = chunks
            .iter()
            .filter_map(resample)
            .flat_map(rubato::audioadapter_buffers::owned::InterleavedOwned::take_data)
            .collect();
        self.pending = rest.to_vec();
        resampled
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audio::tests::{pitch, tone};

    fn resampled(hertz: f32) -> Vec<f32> {
        let mut resampler = Resampler::new(44_100, 16_000).unwrap();
        tone(hertz, 44_100, 1).chunks(441).flat_map(|block| resampler.push(block)).collect()
    }

    #[test]
    fn a_tone_keeps_its_pitch_and_one_too_high_for_the_new_rate_goes() {
        let low = resampled(440.0);
        assert!(low.len().abs_diff(16_000) < 200 && (pitch(&low[200..], 16_000) - 440.0).abs() < 3.0);
        assert!(resampled(12_000.0)[200..].iter().all(|sample| sample.abs() < 0.01));
    }
}
