//! From the encoder's tag for each tick to the spans of whole signs.

use std::ops::Range;

const REST: usize = 0;
const FIRST_HALF: usize = 1;
const SECOND_HALF: usize = 2;
/// What it costs to begin a sign, in log-probability. Without it, a repeated movement reads as two signs.
const OPENING_COST: f32 = 3.0;

/// The ticks of one sign.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Span {
    pub(super) ticks: Range<usize>,
    /// Whether its second half has begun.
    pub(super) is_ending: bool,
}

/// The likeliest path through rest, first half and second half, in that order, by the Viterbi algorithm.
///
/// `tags` holds log-probabilities. With `after_sign`, the first ticks may be the tail of a sign that was
/// read already, and yield no span.
pub(super) fn spans(tags: &[[f32; 3]], after_sign: bool) -> Vec<Span> {
    const NEVER: f32 = f32::NEG_INFINITY;
    // Rows are the tag before, and columns the tag after.
    const MOVES: [[f32; 3]; 3] = [[0.0, -OPENING_COST, NEVER], [NEVER, 0.0, 0.0], [0.0, -OPENING_COST, 0.0]];
    let best_of = |scores: [f32; 3]| (0..3).rev().max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(REST);

    let mut scores = [0.0, NEVER, if after_sign { 0.0 } else { NEVER }];
    let mut came_from = Vec::with_capacity(tags.len());
    for tag in tags {
        let from =
            [REST, FIRST_HALF, SECOND_HALF].map(|to| best_of([0, 1, 2].map(|from| scores[from] + MOVES[from][to])));
        scores = [0, 1, 2].map(|to| scores[from[to]] + MOVES[from[to]][to] + tag[to]);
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

    fn read(tags: &str, after_sign: bool) -> Vec<Range<usize>> {
        let tags: Vec<_> =
            tags.chars().map(|tag| ['.', 'a', 'b'].map(|name| if name == tag { 0.0 } else { -2.5 })).collect();
        spans(&tags, after_sign).into_iter().map(|span| span.ticks).collect()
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
            let mut end = 0;
            for span in spans(&tags, after_sign) {
                prop_assert!(end <= span.ticks.start && !span.ticks.is_empty() && span.ticks.end <= tags.len());
                prop_assert!(span.is_ending || span.ticks.end == tags.len());
                end = span.ticks.end;
            }
        }
    }
}
