//! Beam search, for whatever writes one token after another: sentence packs, the translator and speech.
//!
//! It knows nothing of any model. The caller's step keeps the cache, and decides which tokens may come next.

use ndarray::{Array2, ArrayViewMut1};
use serde::Deserialize;

/// How widely to search.
#[derive(Debug, Clone, Copy, Deserialize)]
pub(crate) struct Search {
    pub(crate) beams: usize,
    /// The exponent of Wu and others' penalty, `((5 + length) / 6) ^ length_penalty`.
    pub(crate) length_penalty: f32,
}

/// A sequence of tokens, finished or not.
#[derive(Debug, Clone, Default)]
pub(crate) struct Hypothesis {
    /// Without the end token.
    pub(crate) tokens: Vec<usize>,
    /// One for each token.
    pub(crate) log_probs: Vec<f32>,
    /// Of the whole, with its end token if it has one.
    pub(crate) log_prob: f32,
    /// False if it was cut off at the longest length.
    pub(crate) has_ended: bool,
    /// The row of the last step that it grew from, which says whose cache it inherits.
    pub(crate) parent: usize,
}

impl Search {
    /// The hypotheses, best first.
    ///
    /// `step` gives `[hypotheses, vocabulary]` log-probabilities of the next token, with minus infinity for one that
    /// is ruled out. Its first call has one empty hypothesis. An error from it, such as a cancellation, ends the search.
    pub(crate) fn run<E>(
        self,
        end: usize,
        longest: usize,
        step: impl FnMut(&[Hypothesis]) -> Result<Array2<f32>, E>,
    ) -> Result<Vec<Hypothesis>, E> {
        self.run_pruned(f32::INFINITY, end, longest, step)
    }

    /// The same, but a hypothesis is dropped once its log-probability is `margin` below the best of its step. Where
    /// the model is sure, that costs little more than greedy decoding.
    pub(crate) fn run_pruned<E>(
        self,
        margin: f32,
        end: usize,
        longest: usize,
        mut step: impl FnMut(&[Hypothesis]) -> Result<Array2<f32>, E>,
    ) -> Result<Vec<Hypothesis>, E> {
        let (mut growing, mut ended) = (vec![Hypothesis::default()], Vec::new());
        for _ in 0..longest {
            let log_probs = step(&growing)?;
            // Each hypothesis that ends takes its beam with it.
            let mut best = best_continuations(&growing, &log_probs, self.beams - ended.len());
            let least = best.first().map_or(0.0, |first| first.0 - margin);
            best.retain(|other| other.0 >= least);
            let grown = best.into_iter().map(|(log_prob, parent, token)| {
                let mut grown = Hypothesis { log_prob, parent, has_ended: token == end, ..growing[parent].clone() };
                if !grown.has_ended {
                    grown.tokens.push(token);
                    grown.log_probs.push(log_probs[[parent, token]]);
                }
                grown
            });
            let (done, rest): (Vec<_>, _) = grown.partition(|grown| grown.has_ended);
            ended.extend(done);
            growing = rest;
            if growing.is_empty() {
                break;
            }
        }
        ended.extend(growing);
        ended.sort_by(|a, b| self.score(b).total_cmp(&self.score(a)));
        Ok(ended)
    }

    fn score(self, hypothesis: &Hypothesis) -> f32 {
        let length = hypothesis.tokens.len() + usize::from(hypothesis.has_ended);
        hypothesis.log_prob / ((5 + length) as f32 / 6.0).powf(self.length_penalty)
    }
}

/// The total log-probability, the parent and the token of the `width` likeliest, best first.
fn best_continuations(growing: &[Hypothesis], log_probs: &Array2<f32>, width: usize) -> Vec<(f32, usize, usize)> {
    let (mut best, mut least) = (Vec::<(f32, usize, usize)>::new(), f32::NEG_INFINITY);
    for (parent, (hypothesis, row)) in growing.iter().zip(log_probs.rows()).enumerate() {
        for (token, log_prob) in row.iter().enumerate() {
            let total = hypothesis.log_prob + log_prob;
            if total > least {
                best.insert(best.partition_point(|other| other.0 >= total), (total, parent, token));
                best.truncate(width);
                least = best.get(width - 1).map_or(least, |worst| worst.0);
            }
        }
    }
    best
}

/// Turns logits into log-probabilities.
pub(crate) fn log_softmax(mut logits: ArrayViewMut1<'_, f32>) {
    let whole = log_sum_exp(logits.iter().copied());
    logits -= whole;
}

/// Rules out every token but `allowed`.
pub(crate) fn keep_only(mut scores: ArrayViewMut1<'_, f32>, allowed: &[usize]) {
    let kept: Vec<_> = allowed.iter().filter_map(|&token| Some((token, *scores.get(token)?))).collect();
    scores.fill(f32::NEG_INFINITY);
    for (token, score) in kept {
        scores[token] = score;
    }
}

pub(crate) fn log_sum_exp(values: impl Iterator<Item = f32> + Clone) -> f32 {
    let most = values.clone().fold(f32::MIN, f32::max);
    // What lies far below the most adds nothing, and most values do.
    most + values.filter(|value| most - value < 16.0).map(|value| (value - most).exp()).sum::<f32>().ln()
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use super::*;

    const END: usize = 2;

    /// A model whose cache is the tokens so far. The likelier first token leads to the less likely whole.
    fn search(beams: usize, longest: usize) -> Vec<Hypothesis> {
        let mut caches = vec![Vec::new()];
        let step = |hypotheses: &[Hypothesis]| {
            let inherit = |it: &Hypothesis| caches[it.parent].iter().chain(it.tokens.last()).copied().collect();
            caches = hypotheses.iter().map(inherit).collect();
            let rows = caches.iter().map(|cache| match cache[..] {
                [] => [0.6, 0.4, 0.0],
                [0] => [0.3, 0.3, 0.4],
                [1] => [0.9, 0.1, 0.0],
                _ => [0.0, 0.0, 1.0],
            });
            Ok::<_, Infallible>(Array2::from(rows.collect::<Vec<_>>()).mapv(f32::ln))
        };
        Search { beams, length_penalty: 0.0 }.run(END, longest, step).unwrap()
    }

    #[test]
    fn two_beams_find_what_greedy_decoding_misses() {
        assert_eq!(search(1, 9)[0].tokens, [0]);
        let best = &search(2, 9)[0];
        assert_eq!(best.tokens, [1, 0]);
        assert!(best.has_ended && (best.log_prob.exp() - 0.36).abs() < 1e-5);
    }

    #[test]
    fn a_token_that_is_ruled_out_is_never_chosen_and_a_cut_hypothesis_says_so() {
        let found = search(5, 1);
        assert_eq!(found.iter().map(|it| (it.tokens[0], it.has_ended)).collect::<Vec<_>>(), [(0, false), (1, false)]);
    }
}
