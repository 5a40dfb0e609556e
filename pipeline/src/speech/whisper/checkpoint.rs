//! A Whisper as Hugging Face's `transformers` saves it: its settings, its vocabulary and its weights.

use std::{
    collections::{BTreeMap, HashMap},
    fmt::Display,
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use byteorder::{LE, ReadBytesExt};
use safetensors::{Dtype, tensor::Metadata};
use serde::{Deserialize, de::DeserializeOwned};

use crate::speech::SpeechError;

const WEIGHTS: &str = "model.safetensors";

/// From `config.json`.
#[derive(Debug, Clone, Copy, Deserialize)]
pub(super) struct Sizes {
    #[serde(rename = "d_model")]
    pub(super) width: usize,
    pub(super) num_mel_bins: usize,
    pub(super) encoder_layers: usize,
    pub(super) decoder_layers: usize,
    pub(super) vocab_size: usize,
}

/// From `generation_config.json`. A Whisper for English alone has no languages, and is refused.
#[derive(Debug, Clone, Deserialize)]
pub(super) struct SpecialTokens {
    #[serde(rename = "decoder_start_token_id")]
    pub(super) start: usize,
    #[serde(rename = "eos_token_id")]
    pub(super) end: usize,
    #[serde(rename = "no_timestamps_token_id")]
    pub(super) no_timestamps: usize,
    pub(super) lang_to_id: BTreeMap<String, usize>,
    pub(super) task_to_id: Tasks,
    /// Brackets, notes and the other marks of captions that are not speech.
    pub(super) suppress_tokens: Vec<usize>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
pub(super) struct Tasks {
    pub(super) transcribe: usize,
}

impl SpecialTokens {
    pub(super) fn no_speech(&self) -> usize {
        self.no_timestamps.saturating_sub(1)
    }
}

pub(super) fn read_json<T: DeserializeOwned>(folder: &Path, name: &str) -> Result<T, SpeechError> {
    let path = folder.join(name);
    fs::read(&path).and_then(|json| Ok(serde_json::from_slice(&json)?)).map_err(|cause| unusable(&path, cause))
}

pub(super) fn unusable(path: &Path, cause: impl Display) -> SpeechError {
    SpeechError::Model { path: path.to_owned(), cause: cause.to_string() }
}

/// The bytes of each token of text. GPT-2's vocabulary writes each byte as a printable character.
pub(super) fn read_vocabulary(folder: &Path) -> Result<HashMap<usize, Vec<u8>>, SpeechError> {
    let (printable, others): (Vec<u8>, Vec<u8>) =
        (0..=255).partition(|byte| matches!(byte, b'!'..=b'~' | 0xA1..=0xAC | 0xAE..=0xFF));
    let byte_of = |character: char| match character as usize {
        code @ ..256 => printable.contains(&(code as u8)).then_some(code as u8),
        code => others.get(code - 256).copied(),
    };
    let tokens: HashMap<String, usize> = read_json(folder, "vocab.json")?;
    Ok(tokens.into_iter().map(|(text, token)| (token, text.chars().filter_map(byte_of).collect())).collect())
}

/// Reads the weights a piece at a time, since the whole file is several times what they take once quantised.
pub(super) struct Weights {
    path: PathBuf,
    metadata: Metadata,
    data_start: u64,
}

impl Weights {
    pub(super) fn open(folder: &Path) -> Result<Self, SpeechError> {
        let path = folder.join(WEIGHTS);
        let read = || -> io::Result<_> {
            let mut file = File::open(&path)?;
            let (length, header) = (file.metadata()?.len(), file.read_u64::<LE>()?);
            let metadata: Metadata = serde_json::from_reader(io::BufReader::new(file.take(header)))?;
            if length.saturating_sub(header) < 8 + metadata.data_len() as u64 {
                return Err(io::Error::other("it is cut short"));
            }
            Ok((metadata, 8 + header))
        };
        let (metadata, data_start) = read().map_err(|cause| unusable(&path, cause))?;
        Ok(Self { path, metadata, data_start })
    }

    /// A whole tensor, which must have this shape.
    pub(super) fn read(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, SpeechError> {
        let mut values = Vec::new();
        self.read_rows(name, shape, |row| values.extend_from_slice(row))?;
        Ok(values)
    }

    /// The same, a row of the last axis at a time.
    pub(super) fn read_rows(
        &self,
        name: &str,
        shape: &[usize],
        mut each: impl FnMut(&[f32]),
    ) -> Result<(), SpeechError> {
        let info = self.metadata.info(&format!("model.{name}")).filter(|info| info.shape == shape);
        let info = info.ok_or_else(|| unusable(&self.path, format_args!("it has no {name} of shape {shape:?}")))?;
        let mut read = || -> io::Result<()> {
            let mut file = io::BufReader::with_capacity(1 << 16, File::open(&self.path)?);
            file.seek(SeekFrom::Start(self.data_start + info.data_offsets.0 as u64))?;
            let Some((&width, rows)) = shape.split_last() else { return Ok(()) };
            let (mut row, mut halves) = (vec![0.0; width], vec![0; width]);
            for _ in 0..rows.iter().product() {
                match info.dtype {
                    Dtype::F32 => file.read_f32_into::<LE>(&mut row)?,
                    Dtype::F16 => {
                        file.read_u16_into::<LE>(&mut halves)?;
                        row.iter_mut().zip(&halves).for_each(|(value, &half)| *value = from_half(half));
                    }
                    other => return Err(io::Error::other(format!("its weights are {other}, not F32 or F16"))),
                }
                each(&row);
            }
            Ok(())
        };
        read().map_err(|cause| unusable(&self.path, cause))
    }
}

/// A finite IEEE half: its bits in an `f32`'s places, and the difference of the exponents' biases multiplied in.
fn from_half(bits: u16) -> f32 {
    let bits = u32::from(bits);
    f32::from_bits((bits & 0x8000) << 16 | (bits & 0x7FFF) << 13) * 2_f32.powi(127 - 15)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_largest_whispers_half_floats_are_widened() {
        assert_eq!(
            [0x3C00, 0xC100, 0x7BFF, 0].map(|bits| super::from_half(bits).to_string()),
            ["1", "-2.5", "65504", "0"]
        );
    }
}
