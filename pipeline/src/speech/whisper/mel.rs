//! Whisper's log-mel spectrogram.

use std::{f32::consts::PI, sync::Arc};

use ndarray::Array2;
use realfft::{RealFftPlanner, RealToComplex};

use crate::audio::SPEECH_RATE;

/// In samples: 25 ms, every 10 ms.
const WINDOW: usize = 400;
pub(super) const HOP: usize = 160;
/// What lies over 80 dB below the loudest is raised to that.
const DECADES: f32 = 8.0;

pub(super) struct Spectrogram {
    fft: Arc<dyn RealToComplex<f32>>,
    hann: Vec<f32>,
    /// `[mels, bins]`.
    filters: Array2<f32>,
}

impl Spectrogram {
    pub(super) fn new(mels: usize) -> Self {
        let hann = (0..WINDOW).map(|index| (PI * index as f32 / WINDOW as f32).sin().powi(2)).collect();
        Self { fft: RealFftPlanner::new().plan_fft_forward(WINDOW), hann, filters: filters(mels) }
    }

    /// `[mels, frames]` of the samples, with silence after them.
    pub(super) fn of(&self, samples: &[f32], frames: usize) -> Array2<f32> {
        let (mut windowed, mut spectrum) = (self.fft.make_input_vec(), self.fft.make_output_vec());
        let mut power = Array2::zeros((frames, spectrum.len()));
        for (frame, mut row) in power.rows_mut().into_iter().enumerate() {
            for (index, (slot, weight)) in windowed.iter_mut().zip(&self.hann).enumerate() {
                // Windows are centred, and the first ones are filled by reflection.
                *slot = weight * samples.get((frame * HOP + index).abs_diff(WINDOW / 2)).unwrap_or(&0.0);
            }
            // It fails only on buffers of other lengths than its own.
            self.fft.process(&mut windowed, &mut spectrum).ok();
            row.iter_mut().zip(&spectrum).for_each(|(power, bin)| *power = bin.norm_sqr());
        }
        let logs = self.filters.dot(&power.t()).mapv_into(|power| power.max(1e-10).log10());
        let floor = logs.fold(f32::MIN, |most, &value| most.max(value)) - DECADES;
        logs.mapv_into(|value| (value.max(floor) + 4.0) / 4.0)
    }
}

/// Triangles of equal area on Slaney's mel scale, which is linear up to 1 kHz and logarithmic above.
fn filters(mels: usize) -> Array2<f32> {
    let (knee, step, rate) = (15.0, 6.4_f32.ln() / 27.0, SPEECH_RATE as f32);
    let highest = knee + (rate / 2000.0).ln() / step;
    let edge = |index: usize| match highest * index as f32 / (mels + 1) as f32 {
        mel if mel < knee => 1000.0 * mel / knee,
        mel => 1000.0 * ((mel - knee) * step).exp(),
    };
    Array2::from_shape_fn((mels, WINDOW / 2 + 1), |(mel, bin)| {
        let (hertz, [low, middle, high]) = (bin as f32 * rate / WINDOW as f32, [mel, mel + 1, mel + 2].map(edge));
        ((hertz - low) / (middle - low)).min((high - hertz) / (high - middle)).max(0.0) * 2.0 / (high - low)
    })
}
