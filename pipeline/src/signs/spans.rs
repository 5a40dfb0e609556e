//! From the encoder's tag for each tick to the spans of whole signs.

use std::ops::Range;

const REST: usize = 0;
const FIRST_HALF: usize = 1;
const SECOND_HALF: usize = 2;

/// The encoder's opinion of one tick.
#[derive(Debug, Clone, Copy)]
pub(super) struct Tag {
    /// Of rest, first half and second half.
    pub(super) log_probs: [f32; 3],
    /// What it costs to begin a sign here, in log-probability. It is high in careful signing, where a repeated
    /// movement must not read as two signs, and low in fluent signing, where a sign may last three ticks.
    pub(super) opening_cost: f32,
}

/// The ticks of one sign.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Span {
    pub(super) ticks: Range<usize>,
    /// Whether its second half has begun.
    pub(super) is_ending: bool,
}

/// The likeliest path through rest, first half and second half, in that order, by the Viterbi algorithm.
///
/// With `after_sign`, the first ticks may be the tail of a sign that was read already, and yield no span.
pub(super) fn spans(tags: &[Tag], after_sign: bool) -> Vec<Span> {
    const NEVER: f32 = f32::NEG_INFINITY;
    let best_of = |scores: [f32; 3]| (0..3).rev().max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(REST);

    let mut scores = [0.0, NEVER, if after_sign { 0.0 } else { NEVER }];
    let mut came_from = Vec::with_capacity(tags.len());
    for &Tag { log_probs, opening_cost } in tags {
        // Rows are the tag before, and columns the tag after.
        let moves = [[0.0, -opening_cost, NEVER], [NEVER, 0.0, 0.0], [0.0, -opening_cost, 0.0]];
        let from =
            [REST, FIRST_HALF, SECOND_HALF].map(|to| best_of([0, 1, 2].map(|from| scores[from] + moves[from][to])));
        scores = [0, 1, 2].map(|to| scores[from[to]] + moves[from[to]][to] + log_probs[to]);
        came_from.push(from);
    }

    let (mut spans, mut state, mut end) = (Vec::new(), best_of(scores), None);
    for (tick, from) in came_from.iter().enumerate().rev() {
        if state != REST {
            let (last, last_state) = *end.get_or_insert((tick + 1, state));
            if state == FIRST_HALF && from[state] != FIRST_HALF {
                spans.push(Span { ticks: tick..last, is_ending: last_state == SECOND_HALF });
                end = None;
            }
        }
        state = from[state];
    }
    spans.reverse();
    spans
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn read_at(opening_cost: f32, tags: &str, after_sign: bool) -> Vec<Range<usize>> {
        let log_probs = tags.chars().map(|tag| ['.', 'a', 'b'].map(|name| if name == tag { 0.0 } else { -2.5 }));
        let tags: Vec<_> = log_probs.map(|log_probs| Tag { log_probs, opening_cost }).collect();
        spans(&tags, after_sign).into_iter().map(|span| span.ticks).collect()
    }

    fn read(tags: &str, after_sign: bool) -> Vec<Range<usize>> {
        read_at(3.0, tags, after_sign)
    }

    #[test]
    fn what_is_a_flicker_in_careful_signing_is_a_sign_in_fluent() {
        assert_eq!(read_at(0.5, "..aaabbabbb..", false), [2..7, 7..11]);
    }

    #[test]
    fn signs_with_no_rest_between_them_are_told_apart() {
        assert_eq!(read("..aaabbbaaabb..", false), [2..8, 8..13]);
    }

    #[test]
    fn a_flicker_neither_splits_a_sign_nor_makes_one() {
        assert_eq!(read("..a....aaabbabbb..aabb", false), [7..16, 18..22]);
    }

    #[test]
    fn the_tail_of_a_sign_is_not_read_again() {
        assert_eq!(read("bbbb..aabb.aaa", true), [6..10, 11..14]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn spans_are_in_order_and_only_the_last_is_unfinished(
            tags in prop::collection::vec(prop::array::uniform3(-9_f32..0.0), 0..60), after_sign: bool,
        ) {
            let tags: Vec<_> = tags.into_iter().map(|log_probs| Tag { log_probs, opening_cost: 1.0 }).collect();
            let mut end = 0;
            for span in spans(&tags, after_sign) {
                prop_assert!(end <= span.ticks.start && !span.ticks.is_empty() && span.ticks.end <= tags.len());
                prop_assert!(span.is_ending || span.ticks.end == tags.len());
                end = span.ticks.end;
            }
        }
    }
}
