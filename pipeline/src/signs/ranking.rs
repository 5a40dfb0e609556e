//! From a span's logits to its word, its guess and its alternatives.

use super::{Alternative, Kind, Sign, Vocabulary};
use crate::inference::search::log_sum_exp;

const ALTERNATIVES: usize = 4;
/// Another word for a sign is offered to the sentence if it is at least this likely, beside the likeliest.
const LEAST_ODDS_TO_OFFER: f32 = 0.25;
/// Context chooses only among the words that the evidence makes at least this likely, beside the likeliest.
const LEAST_ODDS_FOR_CONTEXT: f32 = 0.01;
/// A sign that the evidence alone makes this likely is left as it is, however rare its word.
const CLEAR: f32 = 0.8;

/// The decoder's opinion of one span.
pub(super) struct Ranking {
    pub(super) best: usize,
    /// The probability of the best word and the other words for its sign.
    pub(super) confidence: f32,
    /// The likeliest words, with one to spare.
    leaders: Vec<Alternative>,
    same_sign: Vec<String>,
    kind: Kind,
}

/// Of each word, then of "none of these".
fn log_probs(vocabulary: &Vocabulary, logits: &[f32]) -> Vec<f32> {
    let listed: Vec<_> = logits.iter().zip(vocabulary.listing()).map(|(logit, listing)| logit + listing).collect();
    let total = log_sum_exp(listed.iter().copied());
    listed.iter().map(|logit| logit - total).collect()
}

/// Unlike a probability, this still moves when the word is nearly certain.
pub(super) fn log_odds(vocabulary: &Vocabulary, logits: &[f32], word: usize) -> f32 {
    let mut others = log_probs(vocabulary, logits);
    others.swap_remove(word) - log_sum_exp(others.iter().copied())
}

/// The likely words share their probability out again by the prior.
///
/// So context cannot supply a sign, since "none of these" keeps its share. Negations, numbers and taught signs keep
/// theirs too. Where one of them leads, or the evidence is clear, nothing moves.
fn weigh(vocabulary: &Vocabulary, log_probs: &mut [f32], prior: impl Fn(usize) -> f32) {
    let is_fixed = |index: usize| vocabulary.entries[index].is_literal || !vocabulary.entries[index].takes.is_empty();
    let words = vocabulary.considered.iter().copied();
    let Some(best) = words.clone().max_by(|&a, &b| log_probs[a].total_cmp(&log_probs[b])) else { return };
    let sign = vocabulary.entries[best].same_sign.iter().chain([&best]).map(|&word| log_probs[word].exp());
    if is_fixed(best) || sign.sum::<f32>() >= CLEAR {
        return;
    }
    let least = log_probs[best] + LEAST_ODDS_FOR_CONTEXT.ln();
    let likely = words.filter(|&index| log_probs[index] >= least && !is_fixed(index));
    let weighed: Vec<_> = likely.map(|index| (index, log_probs[index] + prior(index))).collect();
    let shift = log_sum_exp(weighed.iter().map(|it| log_probs[it.0])) - log_sum_exp(weighed.iter().map(|it| it.1));
    for (index, log_prob) in weighed {
        log_probs[index] = log_prob + shift;
    }
}

impl Ranking {
    pub(super) fn of(vocabulary: &Vocabulary, logits: &[f32], prior: Option<impl Fn(usize) -> f32>) -> Self {
        let (mut log_probs, mut order, entries) =
            (log_probs(vocabulary, logits), vocabulary.considered.clone(), &vocabulary.entries);
        let by_evidence = order.iter().copied().max_by(|&a, &b| log_probs[a].total_cmp(&log_probs[b]));
        if let Some(prior) = prior {
            weigh(vocabulary, &mut log_probs, prior);
        }
        order.sort_by(|&a, &b| log_probs[b].total_cmp(&log_probs[a]));
        // A negation or a number must not come first only because its rivals have shared out their lead.
        if order.first().is_some_and(|&first| entries[first].is_literal && Some(first) != by_evidence) {
            let other = order.iter().position(|&index| !entries[index].is_literal).unwrap_or(0);
            order[..=other].rotate_right(1);
        }

        let (probability, best) = (|index: usize| log_probs[index].exp(), order.first().copied().unwrap_or(0));
        let is_synonym = |other: &usize| vocabulary.uses_built_in && entries[best].same_sign.contains(other);
        let synonyms = order.iter().copied().filter(is_synonym);
        let offered = synonyms.clone().filter(|&other| probability(other) >= LEAST_ODDS_TO_OFFER * probability(best));
        let leader = |&index: &usize| Alternative { word: entries[index].word.clone(), confidence: probability(index) };
        Self {
            best,
            confidence: synonyms.fold(probability(best), |sum, other| sum + probability(other)).min(1.0),
            leaders: order.iter().take(ALTERNATIVES + 1).map(leader).collect(),
            same_sign: offered.take(3).map(|other| entries[other].word.clone()).collect(),
            kind: vocabulary.kind_of(best),
        }
    }

    /// Gives a sign the word to show, or else a guess, if either is sure enough; and the alternatives.
    pub(super) fn name(self, sign: Sign, threshold: f32, guess_threshold: f32) -> Sign {
        let Self { confidence, leaders: mut alternatives, mut same_sign, kind, .. } = self;
        let word = (confidence >= threshold && !alternatives.is_empty()).then(|| alternatives.remove(0).word);
        let guess = alternatives.first().filter(|_| word.is_none() && confidence >= guess_threshold);
        let guess = guess.map(|likeliest| likeliest.word.clone());
        alternatives.truncate(ALTERNATIVES);
        same_sign.retain(|_| word.is_some());
        Sign { word, confidence, alternatives, kind, same_sign, guess, ..sign }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    const NOT: usize = 4;

    fn family() -> Vocabulary {
        let json = r#"[{"word": "mom", "same_sign": [1]}, {"word": "mother", "same_sign": [0, 2]},
            {"word": "parent", "same_sign": [1]}, {"word": "ice cream"}, {"word": "not", "is_literal": true}]"#;
        Vocabulary::new(serde_json::from_str(json).unwrap(), None).unwrap()
    }

    fn named(vocabulary: &Vocabulary, evidence: [f32; 6], prior: [f32; 5]) -> Sign {
        Ranking::of(vocabulary, &evidence.map(f32::ln), Some(|index| prior[index])).name(Sign::default(), 0.6, 0.3)
    }

    #[test]
    fn words_for_one_sign_pool_their_probability_but_do_not_chain() {
        let sign = named(&family(), [0.35, 0.3, 0.2, 0.04, 0.01, 0.1], [0.0; 5]);
        assert!((sign.confidence - 0.65).abs() < 1e-5);
        assert_eq!((sign.shown(), &sign.same_sign[..]), ("mom", &["mother".to_owned()][..]));
    }

    #[test]
    fn between_a_word_and_a_gap_there_is_a_guess() {
        let outcome = |chance: f32| {
            let sign = named(&family(), [0.01, 0.01, 0.01, chance, 0.01, 0.96 - chance], [0.0; 5]);
            (sign.word.is_some(), sign.guess)
        };
        assert_eq!([0.7, 0.4, 0.1].map(outcome), [(true, None), (false, Some("ice cream".to_owned())), (false, None)]);
    }

    #[test]
    fn a_short_list_makes_its_signs_surer_and_forces_no_other_onto_it() {
        let (mut listed, weak) = (family(), [0.001, 0.001, 0.001, 0.55, 0.001, 0.45]);
        assert!(listed.restrict(["ICE_CREAM", "unicorn"]) && !listed.restrict(["unicorn"]));
        assert_eq!([&family(), &listed].map(|it| named(it, weak, [0.0; 5]).word.is_some()), [false, true]);
        let sign = named(&listed, [0.9, 0.01, 0.01, 0.06, 0.01, 0.01], [0.0; 5]);
        assert_eq!((sign.word, sign.guess, sign.alternatives.len()), (None, None, 1));
    }

    #[test]
    fn context_chooses_among_likely_signs() {
        let sign = named(&family(), [0.5, 0.01, 0.01, 0.4, 0.01, 0.07], [0.0, 0.0, 0.0, 3.0, 0.0]);
        assert_eq!(sign.shown(), "ice cream");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_context_outvotes_clear_evidence_supplies_a_sign_or_decides_a_negation(
            logits in prop::array::uniform6(-6_f32..6.0), prior in prop::array::uniform5(-20_f32..20.0),
        ) {
            let vocabulary = family();
            let rank = |prior: [f32; 5]| Ranking::of(&vocabulary, &logits, Some(|index| prior[index]));
            let (unaided, aided) = (rank([0.0; 5]), rank(prior));
            prop_assert!(logits[aided.best] >= logits[unaided.best] + LEAST_ODDS_FOR_CONTEXT.ln() - 1e-4);
            prop_assert!(aided.confidence <= 1.0 - log_probs(&vocabulary, &logits)[5].exp() + 1e-4);
            prop_assert!(unaided.confidence < CLEAR || aided.best == unaided.best);
            prop_assert_eq!(aided.best == NOT, unaided.best == NOT);
            prop_assert!(aided.best != NOT || (aided.confidence - unaided.confidence).abs() < 1e-5);
        }
    }
}
