//! From a word's letters to its likeliest spellings, and how sure each letter is.

use serde::Deserialize;

use super::letters::Letter;
use crate::signs::{Alternative, Kind, Sign};

/// How many spellings are kept from one letter to the next.
const HYPOTHESES: usize = 64;
const ALTERNATIVES: usize = 4;

/// Log-weights that choose between characters that look alike. No dictionary has a say.
#[derive(Debug, Deserialize)]
pub(super) struct Prior {
    /// Of each letter, after each two symbols: 0 for the start of a word, and 1 to 26 for the letters.
    pub(super) letters: Vec<Vec<Vec<f32>>>,
    /// Of a word being a number, and of each digit in one.
    pub(super) number: f32,
    pub(super) digit: f32,
}

impl Prior {
    /// O, V, W and F are also digits, so a word is all letters or all digits, and anything else has no weight.
    fn log_weight(&self, before: &[u8], next: u8) -> Option<f32> {
        let symbol = |back| before.iter().nth_back(back).map_or(0, |letter| usize::from(letter - b'a') + 1);
        match (before.first().map(u8::is_ascii_digit), next.is_ascii_digit()) {
            (None, true) => Some(self.number + self.digit),
            (Some(true), true) => Some(self.digit),
            (None | Some(false), false) => Some(self.letters[symbol(1)][symbol(0)][usize::from(next - b'a')]),
            _ => None,
        }
    }
}

#[derive(Debug, Deserialize)]
pub(super) struct Decoder {
    /// The network's characters, in its order: small letters and digits.
    pub(super) characters: String,
    /// A word of this confidence is shown, and any other is a guess.
    pub(super) threshold: f32,
    pub(super) prior: Prior,
}

struct Hypothesis {
    text: Vec<u8>,
    probability: f32,
}

impl Hypothesis {
    /// A spelled word is most often a name.
    fn written(&self) -> String {
        let mut text: String = self.text.iter().copied().map(char::from).collect();
        if text.len() > 1 {
            text[..1].make_ascii_uppercase();
        }
        text
    }
}

impl Decoder {
    /// Gives `sign` the word that the letters spell, or that word as a guess with its unsure letters marked.
    /// `belief` is the probability that they are spelling at all.
    pub(super) fn name(&self, sign: Sign, letters: &[Letter], belief: f32) -> Sign {
        let hypotheses = self.hypotheses(letters);
        let best = &hypotheses[0];
        let is_parted_rightly = belief * letters.iter().map(|letter| letter.is_one).product::<f32>();
        let confidence = is_parted_rightly * best.probability;
        let is_shown = confidence >= self.threshold;
        // As with any sign that is not shown, a guess's word is also its first alternative.
        let alternatives = hypotheses.iter().skip(is_shown.into()).take(ALTERNATIVES);
        let alternatives = alternatives
            .map(|other| Alternative { word: other.written(), confidence: is_parted_rightly * other.probability });
        let sign = Sign { confidence, alternatives: alternatives.collect(), kind: Kind::Spelled, ..sign };
        if is_shown {
            return Sign { word: Some(best.written()), ..sign };
        }
        let confidence_at = |(place, letter): (usize, &Letter)| {
            let agreeing = hypotheses.iter().filter(|other| other.text[place] == best.text[place]);
            letter.is_one * agreeing.map(|other| other.probability).sum::<f32>()
        };
        let confidences: Vec<_> = letters.iter().enumerate().map(confidence_at).collect();
        Sign { guess: Some(best.written()), unsure_letters: self.unsure(&confidences), ..sign }
    }

    /// The least sure letter, and as many more as it takes for the rest to be sure enough together.
    fn unsure(&self, confidences: &[f32]) -> Vec<usize> {
        let mut places: Vec<_> = (0..confidences.len()).collect();
        places.sort_by(|&a, &b| confidences[a].total_cmp(&confidences[b]));
        let rest = |marked: usize| places[marked..].iter().map(|&place| confidences[place]).product::<f32>();
        let marked = (1..places.len()).find(|&marked| rest(marked) >= self.threshold);
        places.truncate(marked.unwrap_or(places.len()));
        places.sort_unstable();
        places
    }

    /// The likeliest spellings, best first. What falls out of the search stays as doubt, so they sum to under one.
    fn hypotheses(&self, letters: &[Letter]) -> Vec<Hypothesis> {
        let mut kept = vec![Hypothesis { text: Vec::new(), probability: 1.0 }];
        let (mut share_kept, mut share_kept_before) = (1.0, 1.0);
        for letter in letters {
            let mut longer = Vec::new();
            for before in &kept {
                for (index, next) in self.characters.bytes().enumerate() {
                    let prior = self.prior.log_weight(&before.text, next);
                    longer.extend(
                        prior.map(|prior| (before.probability * prior.exp() * letter.weight(index), before, next)),
                    );
                }
            }
            let total = longer.iter().map(|(weight, ..)| weight).sum::<f32>();
            longer.sort_by(|a, b| b.0.total_cmp(&a.0));
            let best = longer.iter().take(HYPOTHESES).map(|&(weight, before, next)| Hypothesis {
                text: [&before.text[..], &[next]].concat(),
                probability: weight / total,
            });
            kept = best.collect();
            share_kept_before = share_kept;
            share_kept *= kept.iter().map(|each| each.probability).sum::<f32>();
        }
        for each in &mut kept {
            each.probability *= share_kept_before;
        }
        kept
    }
}
