//! A run of signs, with what the face added.

use crate::{
    capitalised,
    signs::{Kind, Mark, Sign, UNRECOGNISED, Vocabulary},
};

/// Signs that a headshake goes with, and does not negate: those that negate already, and those that ask.
const SHAKEN: [&str; 16] = [
    "not",
    "no",
    "never",
    "nothing",
    "none",
    "cannot",
    "don't want",
    "not yet",
    "without",
    "what",
    "who",
    "where",
    "when",
    "why",
    "how",
    "which",
];

/// One sign, as the language model meets it.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Gloss {
    /// A sign of the pack: its word, then any others that the sentence may choose instead.
    Words(Vec<String>),
    /// A name, a number, a taught word or a gap, which passes through unchanged.
    Kept(String),
}

/// The signs of one sentence.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Glosses {
    pub(super) glosses: Vec<Gloss>,
    /// Whether the brows were raised.
    pub(super) is_question: bool,
}

impl Glosses {
    /// From signs as they were read. A headshake adds "not" after the last sign under it, unless one negates already.
    pub fn of(signs: &[Sign]) -> Self {
        let has = |sign: &Sign, mark| sign.marks.contains(&mark);
        let is_explained = signs.iter().any(|sign| SHAKEN.contains(&sign.shown()));
        let shaken = signs.iter().rposition(|sign| has(sign, Mark::Headshake) && sign.word.is_some() && !is_explained);
        // Brows that come down again before the end mark a topic, not a question.
        let mut glosses =
            Self { glosses: Vec::new(), is_question: signs.last().is_some_and(|last| has(last, Mark::RaisedBrows)) };
        for (index, sign) in signs.iter().enumerate() {
            glosses.push(match (&sign.word, sign.kind) {
                (Some(word), Kind::Known) => Gloss::Words([word].into_iter().chain(&sign.same_sign).cloned().collect()),
                _ => Gloss::Kept(sign.shown().to_owned()),
            });
            if shaken == Some(index) {
                glosses.push(Gloss::Words(vec!["not".to_owned()]));
            }
        }
        glosses
    }

    /// From a typed line, as [`Vocabulary::split`] reads it. A "?" at the end is raised brows, and "…" is a gap.
    pub fn parse(line: &str, vocabulary: &Vocabulary) -> Self {
        let line = line.replace("...", UNRECOGNISED).replace(UNRECOGNISED, " … ");
        let words: Vec<_> =
            line.split_whitespace().map(|word| word.trim_end_matches(['.', ',', '?', '!', ';'])).collect();
        let mut glosses = Self { glosses: Vec::new(), is_question: line.trim_end().ends_with('?') };
        for (word, kind) in vocabulary.split(&words.join(" ")) {
            glosses.push(if kind == Kind::Known { Gloss::Words(vec![word]) } else { Gloss::Kept(word) });
        }
        glosses
    }

    /// One mark stands for each run of signing that was not recognised.
    fn push(&mut self, gloss: Gloss) {
        if gloss.word() != UNRECOGNISED || self.glosses.last() != Some(&gloss) {
            self.glosses.push(gloss);
        }
    }

    /// The signs' words in their own order, with a capital letter.
    pub fn words(&self) -> String {
        let words: Vec<_> =
            self.glosses.iter().map(|gloss| if gloss.word() == "i" { "I" } else { gloss.word() }).collect();
        capitalised(&words.join(" "))
    }

    /// Those words with their closing mark.
    pub fn as_made(&self) -> String {
        let is_open = self.glosses.last().is_none_or(|last| last.word().ends_with(['…', '.', '!', '?', '।']));
        self.words()
            + if is_open {
                ""
            } else if self.is_question {
                "?"
            } else {
                "."
            }
    }

    pub(super) fn has_words(&self) -> bool {
        self.glosses.iter().any(|gloss| matches!(gloss, Gloss::Words(_)))
    }

    /// One sign, with or without gaps around it, has no grammar to add.
    pub(super) fn is_one_word(&self) -> bool {
        self.glosses.iter().filter(|gloss| gloss.word() != UNRECOGNISED).count() == 1
    }
}

impl Gloss {
    pub(super) fn word(&self) -> &str {
        match self {
            Self::Words(words) => &words[0],
            Self::Kept(word) => word,
        }
    }
}
