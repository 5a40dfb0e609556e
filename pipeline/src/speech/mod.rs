//! Speech to utterances, in English and German: voice activity cuts the sound into phrases, and Whisper writes each.
//!
//! ```no_run
//! use std::{ops::ControlFlow, time::Duration};
//!
//! use polysign_pipeline::{
//!     Event, Recogniser,
//!     audio::SoundFile,
//!     inference::{DeviceRequest, Runtime},
//!     signs::Style,
//!     speech::SpeechModel,
//! };
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
//! let mut transcriber = SpeechModel::open(&Runtime::start(DeviceRequest::Auto)?, None)?.transcriber(1)?;
//! let sound = Box::new(SoundFile::open("talk.mp4".as_ref())?);
//! transcriber.recognise(sound, Style::Recording, Duration::ZERO, &mut |event| {
//!     if let Event::Utterance(utterance) = event {
//!         println!("{}", utterance.text);
//!     }
//!     ControlFlow::Continue(())
//! })?;
//! # Ok(())
//! # }
//! ```

mod phrases;
mod transcriber;
mod verdict;
mod whisper;

use std::path::{Path, PathBuf};

pub use transcriber::Transcriber;

use crate::{
    downloads,
    inference::{InferenceError, Runtime},
    language::Language,
};

/// The text of an utterance that was speech, but in another language or too unclear to write.
pub const NOT_UNDERSTOOD: &str = "[not understood]";
/// The languages that are written.
pub const LANGUAGES: [Language; 2] = [Language::En, Language::De];

/// Why speech cannot be recognised.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum SpeechError {
    #[error("the speech model is not installed; run `polysign doctor --install speech`")]
    NotInstalled,
    #[error(
        "cannot use {} as a speech model: {cause}; the folder needs model.safetensors, config.json, \
         generation_config.json and vocab.json of a multilingual Whisper, such as openai/whisper-small",
        path.display()
    )]
    Model { path: PathBuf, cause: String },
    #[error(transparent)]
    Inference(#[from] InferenceError),
}

/// A Whisper that has been read and quantised. Drop it once its transcribers have started, to free its memory.
pub struct SpeechModel {
    runtime: Runtime,
    blueprint: whisper::Blueprint,
}

impl SpeechModel {
    /// The Whisper in a folder, or else the one that was downloaded.
    pub fn open(runtime: &Runtime, folder: Option<&Path>) -> Result<Self, SpeechError> {
        let folder = folder.map(Path::to_owned).or_else(|| downloads::WHISPER.installed());
        let blueprint = whisper::Blueprint::read(runtime, &folder.ok_or(SpeechError::NotInstalled)?)?;
        Ok(Self { runtime: runtime.clone(), blueprint })
    }

    /// `workers` phrases are written at once, each on a core and with a copy of the model. Live, one is enough.
    pub fn transcriber(&self, workers: usize) -> Result<Transcriber, SpeechError> {
        let whispers = (0..workers.max(1)).map(|_| self.blueprint.start(&self.runtime));
        Ok(Transcriber::new(whispers.collect::<Result<_, _>>()?))
    }
}
