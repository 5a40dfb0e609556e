//! What the checks know of words. The training package writes it, from the same text as the model.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use whatlang::{Detector, Lang, Script};

use super::{
    Language,
    placeholders::Kind,
    tokens::{folded, is_letter, tokenize},
};

#[derive(Deserialize)]
pub(super) struct Lexicon {
    /// The piece that starts a sentence in each language.
    pub(super) tags: HashMap<Language, usize>,
    /// The pieces that each language is written in.
    pub(super) pieces: HashMap<Language, Vec<usize>>,
    /// Between English and each other language.
    dictionaries: HashMap<Language, Dictionary>,
    /// Applied in order to lower-case English.
    contractions: Vec<(String, String)>,
    /// The base form of each inflected English noun and verb.
    lemmas: HashMap<String, String>,
    /// The words of signs, and other common English words.
    pub(super) words: HashMap<String, Word>,
    /// For each English noun, the nouns and verbs that have been seen after it.
    pub(super) collocations: HashMap<String, Vec<String>>,
    /// English words that nearly always have a capital, in lower case.
    pub(super) proper_nouns: HashSet<String>,
    /// Those of them that are the same in German, as people's names are.
    pub(super) names: HashSet<String>,
    pub(super) signing: Signing,
}

/// Its English words are lemmas.
#[derive(Deserialize)]
pub(super) struct Dictionary {
    english: HashMap<String, Usage>,
    other: HashMap<String, Usage>,
    /// For each English word and each of its translations, the percentage of the rarer one's uses that pair them.
    links: HashMap<String, HashMap<String, u8>>,
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Usage {
    pub(super) count: u32,
    /// The percentage of its uses in which a true translation has no word that is linked to it.
    pub(super) missed: u8,
}

#[derive(Deserialize)]
pub(super) struct Word {
    pub(super) class: Class,
    /// Its other forms, and the words that may stand for it.
    pub(super) present: Vec<String>,
    pub(super) past: Vec<String>,
}

/// What an English word most often is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Class {
    Noun,
    Verb,
    Adjective,
    Adverb,
}

/// What English may make of signs.
#[derive(Deserialize)]
pub(super) struct Signing {
    /// The words that may be added to any signs.
    pub(super) unsigned: HashSet<String>,
    /// The words that a sign allows besides its own, as TOMORROW allows "will".
    pub(super) licensed: HashMap<String, Vec<String>>,
    /// The signs that allow past forms.
    pub(super) past: HashSet<String>,
    pub(super) question_words: HashSet<String>,
    /// The words for each person: subject, object, then possessives.
    pub(super) persons: Vec<Vec<String>>,
    /// The nouns before which plain pointing says whose they are.
    pub(super) owned: HashSet<String>,
}

impl Dictionary {
    pub(super) fn usage(&self, word: &str, language: Language) -> Option<Usage> {
        if language == Language::En { &self.english } else { &self.other }.get(word).copied()
    }

    /// From 0 to 1.
    pub(super) fn link(&self, english: &str, other: &str) -> f32 {
        self.links.get(english).and_then(|own| own.get(other)).map_or(0.0, |&percentage| f32::from(percentage) / 100.0)
    }
}

impl Lexicon {
    /// One of the two languages is English.
    pub(super) fn dictionary(&self, from: Language, to: Language) -> &Dictionary {
        &self.dictionaries[&from.max(to)]
    }

    /// A sentence's words and marks, folded, with contractions undone. A placeholder is a word by itself.
    pub(super) fn words_of(&self, sentence: &str) -> Vec<String> {
        let text = self.contractions.iter().fold(folded(sentence), |text, (short, full)| text.replace(short, full));
        let bare = |word: &str| Kind::of(word).map_or(word.to_owned(), |_| word.chars().take(1).collect());
        tokenize(&text.replace('-', " ")).iter().map(|token| bare(&token.text)).collect()
    }

    /// A word as the dictionaries have it.
    pub(super) fn headword<'a>(&'a self, word: &'a str, language: Language) -> &'a str {
        self.lemmas.get(word).filter(|_| language == Language::En).map_or(word, String::as_str)
    }

    pub(super) fn class(&self, english: &str) -> Option<Class> {
        self.words.get(self.headword(english, Language::En)).map(|word| word.class)
    }

    /// Letter statistics often fail on a few words, so they only decide where the words' own frequencies do not.
    pub(super) fn language_of(&self, text: &str) -> Language {
        if whatlang::detect_script(text) == Some(Script::Devanagari) {
            return Language::Hi;
        }
        let dictionary = self.dictionary(Language::En, Language::De);
        let weight = |word: &str, language| {
            let usage = dictionary.usage(self.headword(word, language), language);
            (1.0 + usage.map_or(0.0, |usage| usage.count as f32)).ln()
        };
        let words =
            self.words_of(text).into_iter().filter(|word| word.starts_with(is_letter) && !self.names.contains(word));
        let lead: f32 = words.map(|word| weight(&word, Language::De) - weight(&word, Language::En)).sum();
        let by_letters = || Detector::with_allowlist(vec![Lang::Eng, Lang::Deu]).detect(text);
        let is_german = if lead.abs() > 1.0 {
            lead > 0.0
        } else {
            by_letters().is_some_and(|it| it.is_reliable() && it.lang() == Lang::Deu)
        };
        if is_german { Language::De } else { Language::En }
    }
}
