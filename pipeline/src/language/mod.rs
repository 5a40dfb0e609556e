//! From signs to a sentence, and sentences between English, Hindi and German.
//!
//! A fluent sentence that says something else is the worst failure. So the model only gives hypotheses: one is shown if
//! there is evidence that it keeps the meaning, and otherwise the line is declined.

pub mod alignment;
mod glosses;
mod lexicon;
mod model;
mod phrases;
mod placeholders;
mod quantities;
mod signing;
mod text;
mod tokens;
mod translation;
mod typed;
mod verification;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use glosses::Glosses;
use lexicon::Lexicon;
use model::Model;
pub use phrases::QUICK_PHRASES;
use serde::{Deserialize, Serialize};
pub use translation::{Refusal, Translation};
pub use verification::Evidence;

use crate::inference::{InferenceError, Runtime};

/// What captions are written in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    /// English.
    #[default]
    En,
    /// Hindi.
    Hi,
    /// German.
    De,
    /// The signs' own words, in the order that they were made.
    Signs,
}

impl Language {
    /// Every one, as a menu lists them.
    pub const ALL: [Self; 4] = [Self::En, Self::Hi, Self::De, Self::Signs];

    /// Its name on the command line and in files.
    pub fn code(self) -> &'static str {
        ["en", "hi", "de", "signs"][self as usize]
    }

    /// What its readers call it.
    pub fn title(self) -> &'static str {
        ["English", "हिन्दी", "Deutsch", "Signs as made"][self as usize]
    }
}

/// Writes and translates sentences. Its copies share one model, which is loaded when first needed.
#[derive(Clone)]
pub struct Translator {
    runtime: Runtime,
    engine: Arc<Mutex<Option<Arc<Engine>>>>,
}

struct Engine {
    /// Locked for one search at a time, so that a long line holds up no caption.
    model: Mutex<Model>,
    lexicon: Lexicon,
}

/// Why there is no translation.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Declined(#[from] Refusal),
    #[error(transparent)]
    Inference(#[from] InferenceError),
}

impl Engine {
    fn model(&self) -> MutexGuard<'_, Model> {
        self.model.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Failure {
    /// What to show instead. A broken model is an error, and no refusal.
    fn showing(self, fallback: String, language: Language) -> Result<Translation, InferenceError> {
        match self {
            Self::Declined(reason) => Ok(Translation::declined(fallback, language, reason)),
            Self::Inference(error) => Err(error),
        }
    }
}

impl Translator {
    /// Loads nothing yet.
    pub fn new(runtime: &Runtime) -> Self {
        Self { runtime: runtime.clone(), engine: Arc::default() }
    }

    /// Loads the model now, so that the first sentence is not late.
    pub fn prepare(&self) -> Result<(), InferenceError> {
        self.engine().map(drop)
    }

    /// The sentence that some signs mean. Declined Hindi or German falls back to the English sentence, and declined
    /// English to the signs as they were made.
    pub fn translate_glosses(&self, glosses: &Glosses, to: Language) -> Result<Translation, InferenceError> {
        if to == Language::Signs || !glosses.has_words() || (to == Language::En && glosses.is_one_word()) {
            return Ok(Translation::accepted(glosses.as_made(), to));
        }
        let engine = self.engine()?;
        let (english, names) = match engine.english(glosses) {
            Ok(found) => found,
            Err(failure) => return failure.showing(glosses.as_made(), Language::Signs),
        };
        if to == Language::En {
            return Ok(Translation::accepted(english, to));
        }
        match engine.text(&english, [Language::En, to], &names) {
            Ok(text) => Ok(Translation::accepted(text, to)),
            Err(failure) => failure.showing(english, Language::En),
        }
    }

    /// A typed or spoken line in another language. If any of its sentences is declined, it is given back as it is.
    pub fn translate_text(&self, line: &str, from: Language, to: Language) -> Result<Translation, InferenceError> {
        if from == to || [from, to].contains(&Language::Signs) {
            return Ok(Translation::accepted(line.to_owned(), from));
        }
        match self.engine()?.text(line, [from, to], &[]) {
            Ok(text) => Ok(Translation::accepted(text, to)),
            Err(failure) => failure.showing(line.to_owned(), from),
        }
    }

    /// Which of the three languages a typed line is in.
    pub fn language_of(&self, text: &str) -> Result<Language, InferenceError> {
        Ok(self.engine()?.lexicon.language_of(text))
    }

    /// For calibration: the evidence on a given translation of one sentence, into English or out of it, or else on the
    /// model's own hypotheses. A line that is refused unread has none.
    pub fn examine(
        &self,
        line: &str,
        given: Option<&str>,
        from: Language,
        to: Language,
    ) -> Result<Vec<(String, Evidence)>, InferenceError> {
        let engine = self.engine()?;
        let read = |line, from, to| {
            typed::Reader { lexicon: &engine.lexicon, from, to, names: &[] }.sentences(line).ok()?.pop()
        };
        let Some(source) = read(line, from, to) else { return Ok(Vec::new()) };
        let Some(given) = given else {
            let found = engine.hypotheses(&source.text, [from, to])?;
            return Ok(found
                .into_iter()
                .map(|(text, evidence)| (source.placeholders.fill(&text, to), evidence))
                .collect());
        };
        let Some(target) = read(given, to, from) else { return Ok(Vec::new()) };
        let pair = [source.text.as_str(), &target.text];
        let forward = engine.model().score(&engine.lexicon, pair, [from, to])?;
        Ok(vec![(given.to_owned(), engine.evidence(pair, [from, to], &forward)?)])
    }

    fn engine(&self) -> Result<Arc<Engine>, InferenceError> {
        match &mut *self.engine.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(engine) => Ok(Arc::clone(engine)),
            empty => {
                let (model, lexicon) = Model::load(&self.runtime)?;
                Ok(Arc::clone(empty.insert(Arc::new(Engine { model: Mutex::new(model), lexicon }))))
            }
        }
    }
}
