//! The words that a pack knows, and the choice among them.

use std::{collections::HashMap, io};

use serde::Deserialize;

use super::Alternative;

const ALTERNATIVES: usize = 4;

#[derive(Debug, Clone, Deserialize)]
pub(super) struct Entry {
    word: String,
    /// Other words for the same sign, such as "mom" for "mother". This does not chain.
    #[serde(default)]
    same_sign: Vec<usize>,
}

/// A pack's words, and which of them are being considered.
#[derive(Debug, Clone)]
pub struct Vocabulary {
    entries: Vec<Entry>,
    index: HashMap<String, usize>,
    considered: Vec<usize>,
}

/// The decoder's opinion of one span.
pub(super) struct Ranking {
    pub(super) best: usize,
    /// The probability of the best word and the other words for its sign.
    pub(super) confidence: f32,
    /// The likeliest words, with one to spare.
    pub(super) leaders: Vec<Alternative>,
}

/// Case, and the underscores and hyphens that glosses are often typed with, make no difference.
fn key(word: &str) -> String {
    word.to_lowercase().replace(['_', '-'], " ").replace('’', "'").split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Vocabulary {
    pub(super) fn new(entries: Vec<Entry>) -> io::Result<Self> {
        if entries.is_empty() || entries.iter().flat_map(|entry| &entry.same_sign).any(|&other| other >= entries.len())
        {
            return Err(io::Error::other("it is empty, or refers to a word that it does not hold"));
        }
        let index = entries.iter().enumerate().map(|(index, entry)| (key(&entry.word), index)).collect();
        Ok(Self { considered: (0..entries.len()).collect(), index, entries })
    }

    /// Every word, considered or not.
    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> {
        self.entries.iter().map(|entry| entry.word.as_str())
    }

    /// The pack's own spelling of a word, if it has it.
    pub fn find(&self, word: &str) -> Option<&str> {
        self.index.get(&key(word)).map(|&index| self.entries[index].word.as_str())
    }

    /// Whether two words are one, or name one sign.
    pub fn same_sign(&self, one: &str, other: &str) -> bool {
        let indices = self.index.get(&key(one)).zip(self.index.get(&key(other)));
        indices.is_some_and(|(&one, other)| one == *other || self.entries[one].same_sign.contains(other))
    }

    /// Considers only these words from now on. Returns false, and changes nothing, if the pack has none of them.
    #[must_use]
    pub fn restrict<'a>(&mut self, words: impl IntoIterator<Item = &'a str>) -> bool {
        let mut chosen: Vec<usize> = words.into_iter().filter_map(|word| self.index.get(&key(word)).copied()).collect();
        chosen.sort_unstable();
        chosen.dedup();
        let any = !chosen.is_empty();
        if any {
            self.considered = chosen;
        }
        any
    }

    /// `logits` has one value a word, then one for "none of these", which competes with the considered words.
    fn rivals<'a>(&'a self, logits: &'a [f32]) -> impl Iterator<Item = usize> + Clone + 'a {
        self.considered.iter().copied().chain([logits.len() - 1])
    }

    pub(super) fn rank(&self, logits: &[f32]) -> Ranking {
        let total = log_sum_exp(self.rivals(logits).map(|index| logits[index]));
        let probability = |index: usize| (logits[index] - total).exp();
        let mut order = self.considered.clone();
        order.sort_by(|&a, &b| logits[b].total_cmp(&logits[a]));
        let best = order[0];
        let synonyms = self.entries[best].same_sign.iter().filter(|other| self.considered.binary_search(other).is_ok());
        let leaders = order.iter().take(ALTERNATIVES + 1);
        Ranking {
            best,
            confidence: synonyms.fold(probability(best), |sum, &other| sum + probability(other)).min(1.0),
            leaders: leaders
                .map(|&index| Alternative { word: self.entries[index].word.clone(), confidence: probability(index) })
                .collect(),
        }
    }

    /// Unlike a probability, this still moves when the word is nearly certain.
    pub(super) fn log_odds(&self, logits: &[f32], word: usize) -> f32 {
        logits[word] - log_sum_exp(self.rivals(logits).filter(|&index| index != word).map(|index| logits[index]))
    }
}

impl Ranking {
    /// The word to show, if any, and the alternatives to it.
    pub(super) fn choose(mut self, threshold: f32) -> (Option<String>, Vec<Alternative>) {
        let word = (self.confidence >= threshold).then(|| self.leaders.remove(0).word);
        self.leaders.truncate(ALTERNATIVES);
        (word, self.leaders)
    }
}

fn log_sum_exp(values: impl Iterator<Item = f32> + Clone) -> f32 {
    let most = values.clone().fold(f32::MIN, f32::max);
    most + values.map(|value| (value - most).exp()).sum::<f32>().ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn family() -> Vocabulary {
        let json = r#"[{"word": "mom", "same_sign": [1]}, {"word": "mother", "same_sign": [0, 2]},
                       {"word": "parent", "same_sign": [1]}, {"word": "ice cream"}]"#;
        Vocabulary::new(serde_json::from_str(json).unwrap()).unwrap()
    }

    #[test]
    fn words_for_one_sign_pool_their_probability_but_do_not_chain() {
        let ranking = family().rank(&[0.35, 0.3, 0.2, 0.05, 0.1].map(f32::ln));
        assert!((ranking.confidence - 0.65).abs() < 1e-5);
        let (word, alternatives) = ranking.choose(0.6);
        assert_eq!((word.as_deref(), alternatives[0].word.as_str()), (Some("mom"), "mother"));
    }

    #[test]
    fn a_sign_outside_the_chosen_words_is_not_taken_for_the_nearest_of_them() {
        let mut vocabulary = family();
        assert!(vocabulary.restrict(["ICE_CREAM", "unicorn"]));
        let (word, alternatives) = vocabulary.rank(&[0.9, 0.01, 0.01, 0.01, 0.07].map(f32::ln)).choose(0.5);
        assert_eq!((word, alternatives.len()), (None, 1));
        assert!(!vocabulary.restrict(["unicorn"]));
    }
}
