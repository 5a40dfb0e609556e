//! The outcome of translating a line: a result, or a refusal with its reason.

use serde::{Deserialize, Serialize};

use super::Language;

/// What to show for a line that was to be translated.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Translation {
    /// The translation or, if that was declined, what to show instead.
    pub text: String,
    /// The language that `text` is in. It is the one that was asked for, unless that was declined.
    pub language: Language,
    /// Why the line was not translated, if it was not.
    pub declined: Option<Refusal>,
}

impl Translation {
    pub(super) fn accepted(text: String, language: Language) -> Self {
        Self { text, language, declined: None }
    }

    pub(super) fn declined(fallback: String, language: Language, reason: Refusal) -> Self {
        Self { text: fallback, language, declined: Some(reason) }
    }
}

/// Why a line was not translated. Its message completes "not translated: ".
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Refusal {
    /// A number, time, date or amount cannot be read in exactly one way.
    #[error("a number, time or amount in it is unclear")]
    Quantity,
    /// The model has not learned one of the words.
    #[error("it has a word that the translator does not know")]
    UnknownWord,
    /// The words, or the order of the signs, allow two readings.
    #[error("it can be read in more than one way")]
    Ambiguous,
    /// No hypothesis passed the checks on meaning.
    #[error("no translation was sure to keep its meaning")]
    Unverified,
    /// A sentence is longer than the model can be trusted with.
    #[error("a sentence in it is too long")]
    TooLong,
}
