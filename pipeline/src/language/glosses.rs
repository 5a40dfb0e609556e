//! A run of signs, with what the face added.

use crate::{
    capitalised,
    signs::{Kind, Mark, Sign, UNRECOGNISED, Vocabulary},
};

/// Signs that negate already, so that a mark of negation on one adds nothing.
const NEGATIVE: [&str; 9] = ["not", "no", "never", "nothing", "none", "cannot", "don't want", "not yet", "without"];

/// One sign, as the language model meets it.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Gloss {
    /// A sign of the pack: its word, then any others that the sentence may choose instead.
    Words(Vec<String>),
    /// A name, a number, or a word that has no sign.
    Spelled(String),
    /// A taught word or a gap, which passes through unchanged.
    Kept(String),
}

/// The signs of one sentence.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Glosses {
    pub(super) glosses: Vec<Gloss>,
    /// Whether it is a yes-or-no question.
    pub(super) is_question: bool,
}

impl Glosses {
    /// From signs as they were read. Each run of signs that is marked as negated gets one "not", after its last.
    pub fn of(signs: &[Sign]) -> Self {
        let has = |sign: &Sign, mark| sign.marks.contains(&mark);
        let mut glosses = Self { glosses: Vec::new(), is_question: signs.iter().any(|sign| has(sign, Mark::Question)) };
        for run in signs.chunk_by(|a, b| has(a, Mark::Negation) == has(b, Mark::Negation)) {
            for sign in run {
                glosses.push(match (&sign.word, sign.kind) {
                    (Some(word), Kind::Known) => {
                        Gloss::Words([word].into_iter().chain(&sign.same_sign).cloned().collect())
                    }
                    (Some(word), Kind::Spelled) => Gloss::Spelled(word.clone()),
                    _ => Gloss::Kept(sign.shown().to_owned()),
                });
            }
            if has(&run[0], Mark::Negation) && !run.iter().any(|sign| NEGATIVE.contains(&sign.shown())) {
                glosses.push(Gloss::Words(vec!["not".to_owned()]));
            }
        }
        glosses
    }

    /// From a typed line, as [`Vocabulary::split`] reads it. A "?" at the end makes a question, and "…" is a gap.
    pub fn parse(line: &str, vocabulary: &Vocabulary) -> Self {
        let line = line.replace("...", UNRECOGNISED).replace(UNRECOGNISED, " … ");
        let words: Vec<_> =
            line.split_whitespace().map(|word| word.trim_end_matches(['.', ',', '?', '!', ';'])).collect();
        let mut glosses = Self { glosses: Vec::new(), is_question: line.trim_end().ends_with('?') };
        for (word, kind) in vocabulary.split(&words.join(" ")) {
            glosses.push(match kind {
                Kind::Known => Gloss::Words(vec![word]),
                Kind::Spelled => Gloss::Spelled(word),
                Kind::Taught => Gloss::Kept(word),
            });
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
            Self::Spelled(word) | Self::Kept(word) => word,
        }
    }
}
