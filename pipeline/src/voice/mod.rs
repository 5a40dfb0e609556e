//! Text to speech: Piper's voice for English, and the system's for Hindi and German.

mod piper;
mod script;
mod system;

use std::{
    io::{self, Seek, Write},
    sync::Arc,
    time::Duration,
};

pub use script::Script;

use crate::{
    audio::{AudioError, Blocks, Playback},
    downloads,
    inference::{InferenceError, Runtime},
    language::Language,
};

/// Why a line could not be spoken.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum VoiceError {
    #[error("the English voice cannot be read: {0}; run `polysign doctor --install speech`")]
    Model(String),
    #[error("{program} is not installed or not on PATH; install it (on Debian, `apt install espeak-ng`)")]
    NoProgram { program: String },
    #[error("the system's voice failed: {0}")]
    System(String),
    #[error("cannot write the sound: {0}")]
    Write(#[from] hound::Error),
    #[error(transparent)]
    Inference(#[from] InferenceError),
}

/// Speaks lines. Its copies share one model. The default has only the system's voices, and loads nothing.
#[derive(Clone, Default)]
pub struct Voice {
    piper: Option<Arc<piper::Piper>>,
}

/// Blocks of samples, which are made as they are asked for.
type Speech = Box<dyn Iterator<Item = Result<Vec<f32>, VoiceError>>>;

impl Voice {
    /// Loads the natural English voice, which takes about a second. If it has not been downloaded, or `espeak-ng` is
    /// not there to give it phonemes, the system's voice speaks English too.
    pub fn load(runtime: &Runtime) -> Result<Self, VoiceError> {
        let folder = downloads::VOICE.installed().filter(|_| system::has_espeak());
        Ok(Self { piper: folder.map(|folder| piper::Piper::load(runtime, &folder)).transpose()?.map(Arc::new) })
    }

    /// Whether English is spoken in the natural voice.
    pub fn is_natural(&self) -> bool {
        self.piper.is_some()
    }

    /// Starts to speak, and returns at once. Dropping the result stops the voice.
    pub fn say(&self, script: Script) -> Playback {
        let (voice, failed) = (self.clone(), |error: VoiceError| AudioError::Output(error.to_string()));
        Playback::ahead(Duration::from_secs(5), move || {
            let (speech, rate) = voice.synthesise(&script);
            Ok((Box::new(speech.map(move |block| block.map_err(failed))) as Blocks, rate))
        })
    }

    /// Writes the speech as a 16-bit WAV file.
    pub fn write_wav(&self, script: &Script, file: impl Write + Seek) -> Result<(), VoiceError> {
        let (speech, sample_rate) = self.synthesise(script);
        let format =
            hound::WavSpec { channels: 1, sample_rate, bits_per_sample: 16, sample_format: hound::SampleFormat::Int };
        let mut writer = hound::WavWriter::new(file, format)?;
        for block in speech {
            block?.iter().try_for_each(|sample| writer.write_sample((sample * f32::from(i16::MAX)) as i16))?;
        }
        Ok(writer.finalize()?)
    }

    /// The speech and its rate.
    fn synthesise(&self, script: &Script) -> (Speech, u32) {
        if let Some(piper) = self.piper.clone().filter(|_| script.language() == Language::En) {
            let rate = piper.rate();
            return (Box::new(piper.speak(script.clauses())), rate);
        }
        let language = script.language();
        (Box::new(script.passages().into_iter().map(move |text| system::speak(&text, language))), system::RATE)
    }
}

impl From<io::Error> for VoiceError {
    fn from(cause: io::Error) -> Self {
        Self::System(cause.to_string())
    }
}
