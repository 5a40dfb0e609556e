//! A signer who sees that a sign was not read makes it again. The two takes are then read together.

use std::{collections::VecDeque, ops::Range, time::Duration};

use super::{Sign, vocabulary::dot};

/// The least cosine between two takes of one sign.
const LEAST_LIKENESS: f32 = 0.7;
/// The time from one take to the next. Signs that follow at once are part of one utterance, and no second try.
const WAIT: Range<Duration> = Duration::from_millis(700)..Duration::from_secs(10);
/// A sign that is made again to be understood is made with care.
const SHORTEST: Duration = Duration::from_millis(430);

/// One making of a sign.
pub(super) struct Take {
    pub(super) span: Range<Duration>,
    pub(super) logits: Vec<f32>,
    /// Of unit length.
    pub(super) embedding: Vec<f32>,
}

/// The recent signs that got no word.
#[derive(Default)]
pub(super) struct Unread(VecDeque<Take>);

impl Unread {
    /// If `take` repeats one of them: when that one began, and the mean of their logits.
    pub(super) fn pooled_with(&self, take: &Take) -> Option<(Duration, Vec<f32>)> {
        let may_be_repeated = |earlier: &&Take| {
            WAIT.contains(&take.span.start.saturating_sub(earlier.span.end))
                && take.span.end >= take.span.start + SHORTEST
                // Teaching a sign meanwhile changes the words.
                && earlier.logits.len() == take.logits.len()
        };
        let likenesses = self.0.iter().filter(may_be_repeated).map(|it| (it, dot(&it.embedding, &take.embedding)));
        let (earlier, _) = likenesses.filter(|it| it.1 >= LEAST_LIKENESS).max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some((earlier.span.start, earlier.logits.iter().zip(&take.logits).map(|(a, b)| a.midpoint(*b)).collect()))
    }

    /// Takes in a final sign.
    pub(super) fn update(&mut self, take: Take, sign: &Sign) {
        self.0.retain(|it| Some(it.span.start) != sign.repeats && take.span.end < it.span.end + WAIT.end);
        if sign.word.is_none() {
            self.0.push_back(take);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn take(start: u64, angle: f32, logits: [f32; 2]) -> Take {
        let span = Duration::from_secs(start)..Duration::from_secs(start + 1);
        Take { span, logits: logits.to_vec(), embedding: vec![angle.cos(), angle.sin()] }
    }

    #[test]
    fn only_a_like_sign_that_comes_soon_after_an_unread_one_is_pooled_with_it() {
        let mut unread = Unread::default();
        unread.update(take(1, 0.0, [4.0, 3.0]), &Sign::default());
        unread.update(take(2, 1.5, [0.0, 9.0]), &Sign { word: Some("book".to_owned()), ..Sign::default() });
        let pooled = |start, angle| unread.pooled_with(&take(start, angle, [6.0, 1.0]));
        assert_eq!(pooled(5, 0.2), Some((Duration::from_secs(1), vec![5.0, 2.0])));
        assert_eq!([pooled(5, 1.5), pooled(2, 0.0), pooled(30, 0.0)], [None, None, None]);
    }
}
