//! What one person signed, spoke or typed. Every recogniser gives these, and everything after takes them.

use std::{collections::BTreeMap, ops::Range, time::Duration};

pub use crate::signs::Word;
use crate::{
    inference::InferenceError,
    language::{Glosses, Language, Refusal, Translation, Translator},
    signs::{Sentence, Sign, sentence_of},
};

/// What follows an unsure word in plain text.
pub const DOUBT: &str = "(?)";

/// How an utterance came.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Origin {
    /// From a camera, a video or a `.pose` file.
    #[default]
    Signed,
    /// From a microphone or a recording's sound.
    Spoken,
    /// From the keyboard.
    Typed,
}

/// Words as they were given, where a translation is shown in their place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Original {
    /// The words.
    pub text: String,
    /// What they are in.
    pub language: Language,
}

/// What one person said between two pauses.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Utterance {
    /// Whose it is. People are numbered from zero.
    pub speaker: usize,
    /// How it came.
    pub origin: Origin,
    /// When it began.
    pub start: Duration,
    /// When it ended.
    pub end: Duration,
    /// What to show.
    pub text: String,
    /// What `text` is in, once that is known.
    pub language: Option<Language>,
    /// Whether it is over. One that is not is replaced by the same recogniser's next.
    pub is_final: bool,
    /// Its glosses, with their evidence, where it was read sign by sign. They are the original of `text`.
    pub signs: Vec<Sign>,
    /// The sign being made, which may still change. A final utterance has none.
    pub sign_in_progress: Option<Sign>,
    /// Its words, with their evidence, where a model wrote them: from speech, or by a pack that writes sentences.
    pub words: Vec<Word>,
    /// Why `text` is not in the first language that was asked for.
    pub declined: Option<Refusal>,
    /// The words that `text` is a translation of.
    pub original: Option<Original>,
    /// For each further language that was asked for, a result or a refusal.
    pub translations: BTreeMap<Language, Translation>,
    /// The languages that it was last translated for. It has none until [`Self::translate`] is called.
    pub translated_for: Vec<Language>,
}

impl Utterance {
    /// Final signs, shown as they were made. There must be some.
    pub fn of_signs(signs: Vec<Sign>) -> Option<Self> {
        let (start, end) = (signs.first()?.start, signs.last()?.end);
        let (text, language) = (Glosses::of(&signs).as_made(), Some(Language::Signs));
        Some(Self { start, end, text, language, is_final: true, signs, ..Self::default() })
    }

    /// Signs that more may follow. With none at all, it says that nothing is being signed.
    pub fn provisional(signs: Vec<Sign>, sign_in_progress: Option<Sign>) -> Self {
        let all = || signs.iter().chain(&sign_in_progress);
        let (start, end) = all().next().zip(all().last()).map(|(a, b)| (a.start, b.end)).unwrap_or_default();
        let (text, language) = (Glosses::of(&signs).words(), Some(Language::Signs));
        Self { start, end, text, language, signs, sign_in_progress, ..Self::default() }
    }

    /// What a pack wrote for some signing.
    pub fn of_sentence(Sentence { times, words }: Sentence) -> Self {
        let text = sentence_of(words.iter().map(|word| word.text.as_str()));
        Self { words, ..Self::of_text(Origin::Signed, times, text) }
    }

    /// A final line of text, whose language is found when it is translated.
    pub fn of_text(origin: Origin, times: Range<Duration>, text: String) -> Self {
        Self { origin, start: times.start, end: times.end, text, is_final: true, ..Self::default() }
    }

    /// Its text for a file that cannot show doubt in any other way: each unsure word has "(?)" after it. Where the text
    /// is no longer those words, as in a translation, one mark follows it all.
    pub fn marked_text(&self) -> String {
        if !self.words.iter().any(|word| word.is_unsure) {
            return self.text.clone();
        } else if !self.text.split_whitespace().eq(self.words.iter().map(|word| word.text.as_str())) {
            return format!("{} {DOUBT}", self.text);
        }
        let marked = self.words.iter().map(|word| word.text.clone() + if word.is_unsure { DOUBT } else { "" });
        marked.collect::<Vec<_>>().join(" ")
    }

    /// Gives it other words. What was translated from the old ones would now say something else, so it goes.
    pub fn set_text(&mut self, text: String) {
        (self.text, self.language, self.declined, self.original) = (text, None, None, None);
        self.translations.clear();
        self.translated_for.clear();
        self.words.iter_mut().for_each(|word| word.is_unsure = false);
    }

    /// Shows the signs as they were made, after a change to them, until it is translated again.
    pub fn show_signs(&mut self) {
        self.set_text(Glosses::of(&self.signs).as_made());
        self.language = Some(Language::Signs);
    }

    /// Writes signs as a sentence in the first language, and in each of the others. Words stay as they are, and are
    /// translated into each language but their own.
    pub fn translate(&mut self, translator: &Translator, languages: &[Language]) -> Result<(), InferenceError> {
        let Some((&first, others)) = languages.split_first() else { return Ok(()) };
        if self.origin == Origin::Spoken && self.language.is_none() {
            // Speech that was not understood has no words to translate.
        } else if self.signs.is_empty() {
            if let Some(Original { text, language }) = self.original.take() {
                (self.text, self.language) = (text, Some(language));
            }
            let from = self.language.map_or_else(|| translator.language_of(&self.text), Ok)?;
            let wanted = languages.iter().filter(|&&to| to != from && ![from, to].contains(&Language::Signs));
            let each = wanted.map(|&to| translator.translate_text(&self.text, from, to).map(|result| (to, result)));
            (self.translations, self.language, self.declined) = (each.collect::<Result<_, _>>()?, Some(from), None);
        } else {
            let glosses = Glosses::of(&self.signs);
            let each = others.iter().map(|&to| translator.translate_glosses(&glosses, to).map(|result| (to, result)));
            self.translations = each.collect::<Result<_, _>>()?;
            let Translation { text, language, declined } = translator.translate_glosses(&glosses, first)?;
            (self.text, self.language, self.declined) = (text, Some(language), declined);
        }
        self.translated_for = languages.to_vec();
        Ok(())
    }

    /// Shows its translation into a language in place of its words, which are kept as the original.
    pub fn lead_with(&mut self, wanted: Language) {
        let Some(Translation { text, language, declined }) = self.translations.remove(&wanted) else { return };
        let text = std::mem::replace(&mut self.text, text);
        let own = self.language.replace(language).filter(|&own| own != language);
        (self.original, self.declined) = (own.map(|language| Original { text, language }), declined);
    }

    /// Moves all its times later.
    pub fn delay(&mut self, by: Duration) {
        (self.start, self.end) = (self.start + by, self.end + by);
        self.signs.iter_mut().chain(&mut self.sign_in_progress).for_each(|sign| sign.delay(by));
        self.words.iter_mut().for_each(|word| word.delay(by));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubt_stays_marked_and_the_original_is_kept_beside_a_translation() {
        let words = [("Kein", true), ("Zucker.", false)].map(|(text, is_unsure)| Word {
            text: text.into(),
            is_unsure,
            ..Word::default()
        });
        let mut heard = Utterance::of_text(Origin::Spoken, Duration::ZERO..Duration::ZERO, "Kein Zucker.".into());
        (heard.words, heard.language) = (words.into(), Some(Language::De));
        assert_eq!(heard.marked_text(), "Kein(?) Zucker.");
        heard
            .translations
            .insert(Language::En, Translation { text: "No sugar.".into(), language: Language::En, declined: None });
        heard.lead_with(Language::En);
        assert_eq!(heard.marked_text(), "No sugar. (?)");
        assert_eq!(heard.original, Some(Original { text: "Kein Zucker.".into(), language: Language::De }));
        heard.set_text("No salt.".into());
        assert_eq!((heard.marked_text().as_str(), heard.original), ("No salt.", None));
    }
}
