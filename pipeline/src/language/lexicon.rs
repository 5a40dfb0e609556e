//! What the guard knows of each language. The training package writes it, from the same text as the model.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;

use super::Language;

pub(super) const CLOSING_MARKS: [char; 4] = ['.', '?', '!', '।'];

#[derive(Deserialize)]
pub(super) struct Lexicon {
    /// The piece that starts a run of signs.
    pub(super) signs_tag: usize,
    /// Characters that the model copies, each standing for something that must pass through.
    pub(super) stand_ins: String,
    languages: HashMap<Language, Words>,
    /// Applied in order to lower-case English.
    contractions: Vec<(String, String)>,
    /// The forms of each word of a sign.
    pub(super) forms: HashMap<String, Forms>,
    /// Those of the words that describe, and are never nouns.
    pub(super) adjectives: HashSet<String>,
    /// The English names of people, places and days that the model has met, in lower case.
    pub(super) proper_nouns: HashSet<String>,
    /// The words that a sign allows besides its own, as TOMORROW allows "will".
    pub(super) licensed: HashMap<String, Vec<String>>,
    /// The signs that allow past forms.
    pub(super) past_signs: HashSet<String>,
    pub(super) question_words: HashSet<String>,
    /// The words for each person: subject, object, then possessives.
    pub(super) persons: Vec<Vec<String>>,
}

#[derive(Deserialize)]
pub(super) struct Forms {
    pub(super) present: Vec<String>,
    pub(super) past: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct Words {
    /// The piece that starts a sentence.
    pub(super) tag: usize,
    /// The pieces that the language is written in.
    pub(super) pieces: Vec<usize>,
    pub(super) negations: HashSet<String>,
    /// The words with no meaning of their own.
    pub(super) free: HashSet<String>,
    /// This language's words for each English form of a sign, and each proper noun.
    #[serde(default)]
    pub(super) translations: HashMap<String, Vec<String>>,
    /// The English words that the model has seen translated into this language, and its own that it has seen in English.
    #[serde(default)]
    pub(super) from_english: HashSet<String>,
    #[serde(default)]
    pub(super) to_english: HashSet<String>,
}

pub(super) fn is_devanagari(character: char) -> bool {
    ('\u{900}'..='\u{97f}').contains(&character)
}

impl Lexicon {
    pub(super) fn of(&self, language: Language) -> &Words {
        &self.languages[&language]
    }

    /// In lower case, with contractions undone and no punctuation.
    pub(super) fn words_of(&self, sentence: &str) -> Vec<String> {
        let text =
            self.contractions.iter().fold(sentence.to_lowercase(), |text, (short, full)| text.replace(short, full));
        let words = text.split(|c: char| c.is_whitespace() || ",.!?।;:\"„“()-".contains(c));
        words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
    }

    pub(super) fn negates(&self, sentence: &str, language: Language) -> bool {
        self.words_of(sentence).iter().any(|word| self.of(language).negations.contains(word))
    }

    /// Hindi by its script. Otherwise German, if more of its words are German than are English.
    pub(super) fn language_of(&self, text: &str) -> Language {
        let (german, words) = (self.of(Language::De), self.words_of(text));
        let count = |known: &HashSet<String>| {
            words.iter().filter(|word| known.contains(*word) || known.contains(&crate::capitalised(word))).count()
        };
        if words.iter().filter(|word| word.chars().any(is_devanagari)).count() * 2 >= words.len().max(1) {
            Language::Hi
        } else if count(&german.to_english) > count(&german.from_english) {
            Language::De
        } else {
            Language::En
        }
    }
}
