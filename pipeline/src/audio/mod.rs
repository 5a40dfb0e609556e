//! Sound in and out: microphones, the sound of files, and playback. All of it is mono `f32`, from -1 to 1.

mod devices;
mod file;
mod microphone;
mod playback;
mod resample;
mod stretch;

use std::{path::PathBuf, time::Duration};

pub use devices::{InputDevice, inputs};
pub use file::SoundFile;
pub use microphone::{Microphone, MicrophoneControl};
pub(crate) use playback::Blocks;
pub use playback::{Playback, Sound};

/// The samples a second of every [`SoundSource`].
pub const SPEECH_RATE: u32 = 16_000;

/// Sound at [`SPEECH_RATE`], in blocks of any length. It ends after an error.
pub trait SoundSource: Iterator<Item = Result<Vec<f32>, AudioError>> + Send {}

impl<T: Iterator<Item = Result<Vec<f32>, AudioError>> + Send> SoundSource for T {}

/// Why sound could not be heard or played.
#[derive(Debug, Clone, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum AudioError {
    #[error("no microphone was found; plug one in")]
    NoMicrophone,
    #[error("{name} has stopped; it may have been unplugged")]
    Unplugged { name: String },
    #[error("cannot open {name}: {cause}")]
    Input { name: String, cause: String },
    #[error("cannot play sound: {0}")]
    Output(String),
    #[error("cannot read {}: it has no sound", path.display())]
    NoSound { path: PathBuf },
    #[error("cannot read {}: {cause}", path.display())]
    File { path: PathBuf, cause: String },
}

/// The largest magnitude in each `step` of a source, for drawing its waveform.
pub fn peaks(source: impl SoundSource, step: Duration) -> Result<Vec<f32>, AudioError> {
    let (mut peaks, mut count) = (Vec::new(), 0);
    let step = samples_in(step, SPEECH_RATE).max(1);
    for block in source {
        for sample in block? {
            match peaks.last_mut().filter(|_| count % step != 0) {
                Some(peak) => *peak = sample.abs().max(*peak),
                None => peaks.push(sample.abs()),
            }
            count += 1;
        }
    }
    Ok(peaks)
}

fn samples_in(length: Duration, rate: u32) -> usize {
    (length.as_secs_f64() * f64::from(rate)).round() as usize
}

fn length_of(samples: usize, rate: u32) -> Duration {
    Duration::from_secs_f64(samples as f64 / f64::from(rate))
}

#[cfg(test)]
mod tests {
    use super::*;

    pub(super) fn tone(hertz: f32, rate: u32, seconds: u32) -> Vec<f32> {
        (0..rate * seconds).map(|index| (std::f32::consts::TAU * hertz * index as f32 / rate as f32).sin()).collect()
    }

    /// From its rising crossings of zero.
    pub(super) fn pitch(samples: &[f32], rate: u32) -> f32 {
        let cycles = samples.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count();
        cycles as f32 / length_of(samples.len(), rate).as_secs_f32()
    }

    #[test]
    fn peaks_do_not_depend_on_the_blocks() {
        let blocks = [vec![0.25; 20], vec![-0.5; 2], vec![0.125; 11]].map(Ok);
        assert_eq!(peaks(blocks.into_iter(), Duration::from_millis(1)).unwrap(), [0.25, 0.5, 0.125]);
    }
}
