//! The words that a pack knows or has been taught.

use std::{collections::HashMap, io};

use serde::Deserialize;

use super::{Kind, model::Decoded};

/// One take of a taught sign counts for this much less, in cosine, than the mean of them all.
const TAKE_HANDICAP: f32 = 0.05;
/// The most words in the name of one sign that [`Vocabulary::split`] looks for.
const LONGEST_NAME: usize = 6;
/// A listed word's odds rise by this power of how many times shorter the list is than the vocabulary.
const LISTING: f32 = 0.85;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Entry {
    pub(super) word: String,
    /// Other words for the same sign, such as "mom" for "mother". This does not chain.
    pub(super) same_sign: Vec<usize>,
    /// The logarithm of how common it is in running signing, beside the pack's other words.
    pub(super) log_prior: f32,
    /// The words that are likelier after this one, each with the logarithm of how much.
    pub(super) followed_by: Vec<(usize, f32)>,
    /// Whether it is a negation or a number, which only the evidence may decide.
    pub(super) is_literal: bool,
    /// The embeddings of the user's takes, after their mean.
    #[serde(skip)]
    pub(super) takes: Vec<Vec<f32>>,
}

/// Turns a cosine with a lesson into a logit that competes fairly with the pack's own.
#[derive(Debug, Clone, Copy, Deserialize)]
pub(super) struct TaughtScale {
    scale: f32,
    offset: f32,
}

/// A pack's words, then the user's, and which of them are being considered.
#[derive(Debug, Clone)]
pub struct Vocabulary {
    pub(super) entries: Vec<Entry>,
    index: HashMap<String, usize>,
    /// How many of the entries are the pack's own.
    built_in: usize,
    pub(super) uses_built_in: bool,
    /// The keys of the only words to consider, if the user has said.
    restriction: Option<Vec<String>>,
    pub(super) considered: Vec<usize>,
    taught_scale: Option<TaughtScale>,
}

/// Case, and the underscores and hyphens that glosses are often typed with, make no difference. A hyphen at the end
/// joins nothing, so it counts: "A-" is another grade than "A".
pub(super) fn key(word: &str) -> String {
    let word: String = unicode_normalization::UnicodeNormalization::nfc(word).flat_map(char::to_lowercase).collect();
    let has_minus = word.trim_end().strip_suffix('-').is_some_and(|rest| rest.ends_with(char::is_alphanumeric));
    let words = word.replace(['_', '-'], " ").replace('’', "'").split_whitespace().collect::<Vec<_>>().join(" ");
    if has_minus { words + "-" } else { words }
}

impl Vocabulary {
    pub(super) fn new(entries: Vec<Entry>, taught_scale: Option<TaughtScale>) -> io::Result<Self> {
        let built_in = entries.len();
        if entries.is_empty() || entries.iter().flat_map(|entry| &entry.same_sign).any(|&other| other >= built_in) {
            return Err(io::Error::other("it is empty, or refers to a word that it does not hold"));
        }
        let index = entries.iter().enumerate().map(|(index, entry)| (key(&entry.word), index)).collect();
        let considered = (0..built_in).collect();
        Ok(Self { entries, index, built_in, uses_built_in: true, restriction: None, considered, taught_scale })
    }

    /// Every word, considered or not.
    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> {
        self.entries.iter().map(|entry| entry.word.as_str())
    }

    /// The words that a sign may be read as.
    pub fn considered(&self) -> impl ExactSizeIterator<Item = &str> {
        self.considered.iter().map(|&index| self.entries[index].word.as_str())
    }

    /// The words that have been taught.
    pub fn taught(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().filter(|entry| !entry.takes.is_empty()).map(|entry| entry.word.as_str())
    }

    /// The vocabulary's own spelling of a word, if it has it.
    pub fn find(&self, word: &str) -> Option<&str> {
        self.index.get(&key(word)).map(|&index| self.entries[index].word.as_str())
    }

    /// Whether two words are one, or name one sign.
    pub fn same_sign(&self, one: &str, other: &str) -> bool {
        let indices = self.index.get(&key(one)).zip(self.index.get(&key(other)));
        key(one) == key(other) || indices.is_some_and(|(&one, other)| self.entries[one].same_sign.contains(other))
    }

    /// A word, then the others for its sign.
    pub fn words_for_sign<'a>(&'a self, word: &'a str) -> impl Iterator<Item = &'a str> {
        let others = self.index.get(&key(word)).into_iter().flat_map(|&index| &self.entries[index].same_sign);
        std::iter::once(word).chain(others.map(|&other| self.entries[other].word.as_str()))
    }

    /// Signs as people type them: separated by spaces, in any case. Some names hold a space, so the longest that is
    /// known wins. `S-U-E`, or any word that is no sign, is a spelled name.
    pub fn split(&self, line: &str) -> Vec<(String, Kind)> {
        let words: Vec<_> = line.split_whitespace().collect();
        let (mut rest, mut signs) = (&words[..], Vec::new());
        while let Some(&first) = rest.first() {
            let is_spelled = first.contains('-') && first.split('-').all(|part| part.chars().count() == 1);
            let known = |count: usize| Some((count, *self.index.get(&key(&rest[..count].join(" ")))?));
            let found = (1..=rest.len().min(LONGEST_NAME)).rev().find_map(known).filter(|_| !is_spelled);
            signs.push(found.map_or_else(
                || (as_name(&if is_spelled { first.replace('-', "") } else { first.to_owned() }), Kind::Spelled),
                |(_, index)| (self.entries[index].word.clone(), self.kind_of(index)),
            ));
            rest = &rest[found.map_or(1, |(count, _)| count)..];
        }
        signs
    }

    /// Considers only these words from now on, and no fingerspelling. Returns false, and changes nothing, if it has
    /// none of them.
    #[must_use]
    pub fn restrict<'a>(&mut self, words: impl IntoIterator<Item = &'a str>) -> bool {
        let keys: Vec<_> = words.into_iter().map(key).collect();
        let any = keys.iter().any(|key| self.index.contains_key(key));
        if any {
            self.restriction = Some(keys);
            self.reconsider();
        }
        any
    }

    /// Switches the pack's own signs and fingerspelling on or off. Off, only what was taught is read.
    pub fn use_built_in(&mut self, on: bool) {
        self.uses_built_in = on;
        self.reconsider();
    }

    /// Whether the pack can be taught: one that writes sentences cannot.
    pub fn can_learn(&self) -> bool {
        self.taught_scale.is_some()
    }

    /// Replaces all that it has been taught, with a word and an embedding for each take.
    pub fn set_taught<'a>(&mut self, takes: impl IntoIterator<Item = (&'a str, &'a [f32])>) {
        self.entries.truncate(self.built_in);
        self.entries.iter_mut().for_each(|entry| entry.takes.clear());
        self.index.retain(|_, index| *index < self.built_in);
        for (word, embedding) in takes {
            let index = *self.index.entry(key(word)).or_insert_with(|| {
                self.entries.push(Entry { word: word.to_owned(), ..Entry::default() });
                self.entries.len() - 1
            });
            self.entries[index].takes.push(unit(embedding));
        }
        for takes in self.entries.iter_mut().map(|entry| &mut entry.takes).filter(|takes| takes.len() > 1) {
            let sum: Vec<f32> =
                (0..takes[0].len()).map(|axis| takes.iter().filter_map(|take| take.get(axis)).sum()).collect();
            takes.insert(0, unit(&sum));
        }
        self.reconsider();
    }

    fn reconsider(&mut self) {
        self.considered = match &self.restriction {
            Some(keys) => keys.iter().filter_map(|key| self.index.get(key).copied()).collect(),
            None => (0..self.entries.len()).collect(),
        };
        self.considered.retain(|&index| self.uses_built_in || !self.entries[index].takes.is_empty());
        self.considered.sort_unstable();
        self.considered.dedup();
    }

    pub(super) fn kind_of(&self, index: usize) -> Kind {
        if index < self.built_in && self.uses_built_in { Kind::Known } else { Kind::Taught }
    }

    /// Whether every word of the pack is considered, as when the user has given no list.
    pub(super) fn is_open(&self) -> bool {
        self.uses_built_in && self.restriction.is_none()
    }

    pub(super) fn built_in(&self) -> usize {
        self.built_in
    }

    /// One value a word, then one for "none of these". A word that is built in and also taught takes its better one.
    pub(super) fn logits(&self, decoded: &Decoded) -> Vec<f32> {
        let (own, none) = decoded.logits.split_at(self.built_in);
        let logit = |(index, entry): (usize, &Entry)| {
            let own = own.get(index).copied().filter(|_| self.uses_built_in).unwrap_or(f32::MIN);
            let Some(TaughtScale { scale, offset }) = self.taught_scale else { return own };
            let handicaps = [0.0].into_iter().chain(std::iter::repeat(TAKE_HANDICAP));
            let cosines =
                entry.takes.iter().zip(handicaps).map(|(take, handicap)| dot(take, &decoded.embedding) - handicap);
            cosines.fold(own, |best, cosine| best.max(scale * cosine + offset))
        };
        self.entries.iter().enumerate().map(logit).chain(none.iter().copied()).collect()
    }

    /// What the user's list adds to each logit, with "none of these" last; minus infinity takes a word out.
    ///
    /// A sign is far likelier to be one of five listed words than one of 2,000. But the words that are not listed
    /// still compete, so that their signs are not forced onto the list.
    pub(super) fn listing(&self) -> Vec<f32> {
        let is_listed = self.restriction.is_some() && self.uses_built_in;
        let others =
            if is_listed { -LISTING * (self.entries.len() as f32 / self.considered.len() as f32).ln() } else { 0.0 };
        let mut listing = vec![if is_listed { others } else { f32::NEG_INFINITY }; self.entries.len()];
        for &other in self.considered.iter().flat_map(|&index| &self.entries[index].same_sign) {
            listing[other] = f32::NEG_INFINITY;
        }
        for &index in &self.considered {
            listing[index] = 0.0;
        }
        listing.push(others);
        listing
    }
}

/// With one capital, unless it was typed with some of each case.
fn as_name(word: &str) -> String {
    let is_mixed = word.chars().any(char::is_lowercase) && word.chars().any(char::is_uppercase);
    let is_code = word.chars().any(char::is_numeric);
    if is_mixed || is_code { word.to_owned() } else { crate::capitalised(&word.to_lowercase()) }
}

pub(super) fn unit(vector: &[f32]) -> Vec<f32> {
    let length = dot(vector, vector).sqrt().max(f32::MIN_POSITIVE);
    vector.iter().map(|value| value / length).collect()
}

pub(super) fn dot(one: &[f32], other: &[f32]) -> f32 {
    faer::RowRef::from_slice(one) * faer::ColRef::from_slice(other)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn family() -> Vocabulary {
        let json = r#"[{"word": "mom", "same_sign": [1]}, {"word": "mother", "same_sign": [0, 2]},
                       {"word": "parent", "same_sign": [1]}, {"word": "ice cream"}]"#;
        Vocabulary::new(serde_json::from_str(json).unwrap(), None).unwrap()
    }

    #[test]
    fn a_taught_word_that_ends_in_a_hyphen_is_its_own_word() {
        let mut vocabulary = family();
        vocabulary.set_taught([("A", &[1.0][..]), ("A-", &[1.0]), ("ICE-CREAM", &[1.0])]);
        assert_eq!(vocabulary.taught().collect::<Vec<_>>(), ["ice cream", "A", "A-"]);
    }

    #[test]
    fn the_longest_name_wins_and_what_is_no_sign_is_a_name() {
        let words: Vec<_> = family().split("M-O-M Ice  CREAM ice McKay MOM").into_iter().map(|sign| sign.0).collect();
        assert_eq!(words, ["Mom", "ice cream", "Ice", "McKay", "mom"]);
    }
}
