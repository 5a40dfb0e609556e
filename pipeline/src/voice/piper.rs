//! Piper's VITS voice. Its vocoder is most of the work, so that is cut off and run a piece at a time: the first sound
//! then waits for half a second of speech, not for a whole clause.

use std::{
    collections::HashMap,
    fs,
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

use ndarray::{Array1, Array3, Axis, s};
use serde::Deserialize;

use super::{VoiceError, system};
use crate::inference::{Inputs, Network, Runtime, Workload, onnx};

const MODEL: &str = "en_US-ljspeech-medium.onnx";
/// The vocoder's input in that file, `[1, channels, frames]`.
const LATENTS: &str = "/Mul_7_output_0";
/// In frames: the first piece, the longest, and how far to each side the vocoder looks.
const FIRST_PIECE: usize = 32;
const LONGEST_PIECE: usize = 192;
const REACH: usize = 12;

#[derive(Deserialize)]
struct Config {
    audio: Audio,
    espeak: Espeak,
    inference: Scales,
    phoneme_id_map: HashMap<char, Vec<i64>>,
}

#[derive(Deserialize)]
struct Audio {
    sample_rate: u32,
}

#[derive(Deserialize)]
struct Espeak {
    voice: String,
}

#[derive(Deserialize)]
struct Scales {
    noise_scale: f32,
    length_scale: f32,
    noise_w: f32,
}

pub(super) struct Piper {
    config: Config,
    /// From phonemes to latents.
    encoder: Mutex<Network>,
    vocoder: Mutex<Network>,
}

impl Piper {
    pub(super) fn load(runtime: &Runtime, folder: &Path) -> Result<Self, VoiceError> {
        let read = || -> std::io::Result<_> {
            let config = serde_json::from_slice(&fs::read(folder.join(MODEL).with_added_extension("json"))?)?;
            Ok((config, onnx::split(&fs::read(folder.join(MODEL))?, LATENTS)?))
        };
        let (config, [encoder, vocoder]) = read().map_err(|cause| VoiceError::Model(cause.to_string()))?;
        let encoder = Network::load(runtime, "voice encoder", &encoder)?;
        let vocoder = Network::load_for(runtime, "voice vocoder", &vocoder, Workload::Heavy { threads: 1 })?;
        Ok(Self { config, encoder: encoder.into(), vocoder: vocoder.into() })
    }

    pub(super) fn rate(&self) -> u32 {
        self.config.audio.sample_rate
    }

    /// Pieces of speech, each twice as long as the last, since by then there is sound in hand.
    pub(super) fn speak(self: Arc<Self>, clauses: Vec<String>) -> impl Iterator<Item = Result<Vec<f32>, VoiceError>> {
        let (mut clauses, mut latents) = (clauses.into_iter(), Array3::zeros((0, 0, 0)));
        let (mut done, mut piece) = (0, FIRST_PIECE);
        std::iter::from_fn(move || {
            if done == latents.len_of(Axis(2)) {
                match self.encode(&clauses.next()?) {
                    Ok(next) => (latents, done) = (next, 0),
                    Err(error) => return Some(Err(error)),
                }
            }
            let frames = done..latents.len_of(Axis(2)).min(done + piece);
            (done, piece) = (frames.end, LONGEST_PIECE.min(2 * piece));
            Some(self.vocode(&latents, frames))
        })
    }

    fn encode(&self, clause: &str) -> Result<Array3<f32>, VoiceError> {
        let Config { espeak, inference: scales, phoneme_id_map: ids, .. } = &self.config;
        // espeak-ng drops the closing mark, which sets the tune.
        let mark = clause.chars().last().filter(|last| ",;:.!?".contains(*last));
        let phonemes = system::phonemes(clause, &espeak.voice)?;
        // Piper starts with ^ and ends with $, and puts _ after each phoneme.
        let known = ['^'].into_iter().chain(phonemes.chars()).chain(mark).filter(|it| ids.contains_key(it));
        let symbols = known.flat_map(|phoneme| [phoneme, '_']).chain(['$']);
        let input: Array1<_> = symbols.filter_map(|symbol| ids.get(&symbol)).flatten().copied().collect();
        let (length, input) = ([input.len() as i64], input.insert_axis(Axis(0)));
        let scales = [scales.noise_scale, scales.length_scale, scales.noise_w];
        let inputs = Inputs::default().with("input", &input).with("input_lengths", &length).with("scales", &scales);
        Ok(self.encoder.lock().unwrap_or_else(PoisonError::into_inner).infer(&inputs)?.take(LATENTS)?)
    }

    fn vocode(&self, latents: &Array3<f32>, frames: std::ops::Range<usize>) -> Result<Vec<f32>, VoiceError> {
        let wide = frames.start.saturating_sub(REACH)..latents.len_of(Axis(2)).min(frames.end + REACH);
        let inputs = Inputs::default().with(LATENTS, latents.slice(s![.., .., wide.clone()]));
        let samples =
            self.vocoder.lock().unwrap_or_else(PoisonError::into_inner).infer(&inputs)?.take_flat("output")?;
        let hop = samples.len() / wide.len().max(1);
        Ok(samples[(frames.start - wide.start) * hop..][..frames.len() * hop].to_vec())
    }
}

#[cfg(test)]
mod tests {
    use std::ops::ControlFlow;

    use super::*;
    use crate::{downloads, inference::DeviceRequest};

    #[test]
    fn the_vocoders_pieces_join_without_a_seam() {
        downloads::install(&[&downloads::VOICE], |_| ControlFlow::Continue(())).unwrap();
        let runtime = Runtime::start(DeviceRequest::Auto).unwrap();
        let piper = Piper::load(&runtime, &downloads::VOICE.folder().unwrap()).unwrap();
        let latents = piper.encode("Good morning to you all.").unwrap();
        let [whole, first, second] =
            [0..80, 0..FIRST_PIECE, FIRST_PIECE..80].map(|it| piper.vocode(&latents, it).unwrap());
        assert!(whole.iter().any(|sample| sample.abs() > 0.05) && whole.len() == first.len() + second.len());
        assert!(whole.iter().zip(first.iter().chain(&second)).all(|(a, b)| (a - b).abs() < 1e-3));
    }
}
