//! From signs to a sentence, and sentences between English, Hindi and German.
//!
//! A fluent sentence that says something else is the worst failure. So the model only proposes: the guard takes the
//! best proposal that keeps the meaning, and otherwise what was given is shown as it is.

pub mod alignment;
mod glosses;
mod guard;
mod lexicon;
mod model;
mod stand_ins;
mod translation;
mod typed;

use std::sync::{Arc, Mutex, PoisonError};

pub use glosses::Glosses;
use model::Model;
use serde::{Deserialize, Serialize};
pub use translation::{Refusal, Translation};

use crate::inference::{InferenceError, Runtime};

/// The built-in quick phrases, in English.
pub const QUICK_PHRASES: [&str; 6] =
    ["Yes.", "No.", "Please sign that again.", "More slowly, please.", "One moment.", "Thank you."];

/// The former name of [`Glosses`].
pub type Utterance = Glosses;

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
    model: Arc<Mutex<Option<Model>>>,
}

impl Translator {
    /// Loads nothing yet.
    pub fn new(runtime: &Runtime) -> Self {
        Self { runtime: runtime.clone(), model: Arc::default() }
    }

    /// Loads the model now, so that the first sentence is not late.
    pub fn prepare(&self) -> Result<(), InferenceError> {
        self.with_model(|_| Ok(()))
    }

    /// The sentence that some signs mean. Declined Hindi or German falls back to the English sentence, and declined
    /// English to the signs as they were made.
    pub fn translate_glosses(&self, glosses: &Glosses, to: Language) -> Result<Translation, InferenceError> {
        if to == Language::Signs || !glosses.has_words() || (to == Language::En && glosses.is_one_word()) {
            return Ok(Translation::accepted(glosses.as_made(), to));
        }
        Ok(match self.with_model(|model| model.sentence(glosses, to))? {
            Some(sentence) => Translation::accepted(sentence, to),
            None if to == Language::En => {
                Translation::declined(glosses.as_made(), Language::Signs, Refusal::Unverified)
            }
            None => {
                Translation { declined: Some(Refusal::Unverified), ..self.translate_glosses(glosses, Language::En)? }
            }
        })
    }

    /// A typed or spoken line in another language. If any of its sentences is declined, the line is given back as it is.
    pub fn translate_text(&self, text: &str, from: Language, to: Language) -> Result<Translation, InferenceError> {
        let result = self.translate(text, from, to)?;
        Ok(if from == to || to == Language::Signs {
            Translation::accepted(result, from)
        } else if result == text {
            Translation::declined(result, from, Refusal::Unverified)
        } else {
            Translation::accepted(result, to)
        })
    }

    /// The sentence that some signs mean, or the signs as they are if no sentence keeps their meaning.
    pub fn sentence(&self, signs: &Glosses, to: Language) -> Result<String, InferenceError> {
        let needs_no_model = to == Language::Signs || !signs.has_words() || (to == Language::En && signs.is_one_word());
        let sentence = if needs_no_model { None } else { self.with_model(|model| model.sentence(signs, to))? };
        Ok(sentence.unwrap_or_else(|| signs.as_made()))
    }

    /// A line of any length in another language. A sentence whose meaning would change is left as it is.
    pub fn translate(&self, text: &str, from: Language, to: Language) -> Result<String, InferenceError> {
        if from == to || [from, to].contains(&Language::Signs) || !text.chars().any(char::is_alphabetic) {
            return Ok(text.to_owned());
        }
        self.with_model(|model| typed::translate(model, text, from, to))
    }

    /// Which of the three languages a typed line is in.
    pub fn language_of(&self, text: &str) -> Result<Language, InferenceError> {
        self.with_model(|model| Ok(model.lexicon.language_of(text)))
    }

    fn with_model<T>(&self, work: impl FnOnce(&mut Model) -> Result<T, InferenceError>) -> Result<T, InferenceError> {
        match &mut *self.model.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(model) => work(model),
            empty => work(empty.insert(Model::load(&self.runtime)?)),
        }
    }
}
