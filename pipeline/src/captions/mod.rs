//! Groups signs into utterances that end at a pause or a change of signer, and that each fit one cue.

pub mod limits;

use std::time::Duration;

use crate::{
    signs::{JOINING, LEAST_TO_JOIN, Reading, Sign},
    utterance::Utterance,
};

/// Rest of this length ends an utterance.
const PAUSE: Duration = Duration::from_millis(1200);
/// In quick signing a shorter rest does: one as long as this many signs, but no shorter than the least.
const PAUSE_IN_SIGNS: f32 = 1.5;
const LEAST_PAUSE: Duration = Duration::from_millis(500);
/// It takes this many signs to tell how quick the signing is.
const SIGNS_FOR_PACE: usize = 4;
const MOST_CHARACTERS: usize = limits::LINES * limits::LINE_WIDTH;

/// Whether an unread span was only the first movement of the sign that was read right after it.
fn begins(unread: &Sign, sign: &Sign) -> bool {
    let is_same = sign.word.is_some() && unread.candidates().next() == sign.word.as_deref();
    unread.word.is_none() && unread.confidence >= LEAST_TO_JOIN && is_same && sign.start <= unread.end + JOINING
}

/// Groups signs into utterances.
#[derive(Debug, Default)]
pub struct Captioner {
    growing: Vec<Sign>,
    /// The provisional utterance that was given last.
    shown: Option<Utterance>,
    /// When another person began to be followed, for those times that no sign has passed yet.
    turns: Vec<Duration>,
}

impl Captioner {
    /// From each of these times on the signs are another person's, and so are not part of the same sentence.
    pub fn note_turns(&mut self, times: impl IntoIterator<Item = Duration>) {
        self.turns.extend(times);
    }

    /// Takes one step's signs, and gives the utterances that ended, then the provisional one if there is news of it.
    /// `is_last` says that the source has ended.
    pub fn caption(&mut self, reading: Reading, is_last: bool) -> Vec<Utterance> {
        let mut utterances = Vec::new();
        for mut sign in reading.finished {
            let is_anothers = self.turns.extract_if(.., |turn| *turn < (sign.start + sign.end) / 2).count() > 0;
            if is_anothers || self.has_paused_by(sign.start) {
                utterances.extend(self.finish(self.growing.len()));
            }
            if let Some(beginning) = self.growing.pop_if(|last| begins(last, &sign)) {
                sign.start = beginning.start;
                sign.marks
                    .extend(beginning.marks.into_iter().filter(|mark| !sign.marks.contains(mark)).collect::<Vec<_>>());
            }
            self.growing.push(sign);
            while let Some(count) = self.overflow() {
                utterances.extend(self.finish(count));
            }
        }
        if is_last || self.has_paused_by(reading.settled) {
            utterances.extend(self.finish(self.growing.len()));
        }
        let shown = self.shown.as_ref().map_or((&[][..], None), |it| (&it.signs[..], it.sign_in_progress.as_ref()));
        if shown != (&self.growing[..], reading.provisional.as_ref()) {
            utterances
                .push(self.shown.insert(Utterance::provisional(self.growing.clone(), reading.provisional)).clone());
        }
        utterances
    }

    fn has_paused_by(&self, time: Duration) -> bool {
        let Some((first, last)) = self.growing.first().zip(self.growing.last()) else { return false };
        let (length, count) = (last.end.saturating_sub(first.start), self.growing.len());
        let has_pace = count >= SIGNS_FOR_PACE && length >= limits::SHORTEST;
        let pause =
            if has_pace { length.mul_f32(PAUSE_IN_SIGNS / count as f32).clamp(LEAST_PAUSE, PAUSE) } else { PAUSE };
        time >= last.end + pause
    }

    /// If the signs no longer fit a cue, how many of them come before their longest gap. A gap so early that its cue
    /// could not be read is the last choice.
    fn overflow(&self) -> Option<usize> {
        let (signs, start) = (&self.growing, self.growing.first()?.start);
        // Each word has a space or the full stop after it.
        let is_wide = signs.iter().map(|sign| sign.shown().chars().count() + 1).sum::<usize>() > MOST_CHARACTERS;
        let is_full = is_wide || signs.last()?.end > start + limits::LONGEST;
        let merit = |&count: &usize| {
            let (before, after) = (signs[count - 1].end, signs[count].start);
            (before >= start + limits::SHORTEST, after.saturating_sub(before).as_millis())
        };
        (1..signs.len()).filter(|_| is_full).max_by_key(merit)
    }

    /// Ends an utterance after some signs. It takes the provisional one's place.
    fn finish(&mut self, count: usize) -> Option<Utterance> {
        Utterance::of_signs(self.growing.drain(..count).collect()).inspect(|_| self.shown = None)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    /// Signs from each one's word, the milliseconds before it, and its own.
    fn signs(plan: impl IntoIterator<Item = (Option<String>, u64, u64)>) -> Vec<Sign> {
        let mut end = Duration::ZERO;
        let sign = |(word, gap, length)| {
            let start = end + Duration::from_millis(gap);
            end = start + Duration::from_millis(length);
            Sign { word, start, end, ..Sign::default() }
        };
        plan.into_iter().map(sign).collect()
    }

    fn captions(finished: Vec<Sign>) -> Vec<Utterance> {
        Captioner::default().caption(Reading { finished, ..Reading::default() }, true)
    }

    #[test]
    fn a_pause_ends_a_caption_and_unknown_signing_stays_a_gap() {
        let plan = [("you", 0), ("", 100), ("", 100), ("what", 100), ("book", 2000), ("", 0)];
        let signs = signs(plan.map(|(word, gap)| (Some(word.to_owned()).filter(|word| !word.is_empty()), gap, 500)));
        let texts: Vec<_> = captions(signs).into_iter().map(|caption| caption.text).collect();
        assert_eq!(texts, ["You … what.", "Book …"]);
    }

    #[test]
    fn two_people_never_share_a_caption() {
        let finished = signs(["you", "want", "book"].map(|word| (Some(word.to_owned()), 100, 500)));
        let mut captioner = Captioner::default();
        // The tracker moves over just after the second person has begun.
        captioner.note_turns([finished[2].start + Duration::from_millis(100)]);
        let captions = captioner.caption(Reading { finished, ..Reading::default() }, true);
        assert_eq!(captions.iter().map(|caption| &caption.text).collect::<Vec<_>>(), ["You want.", "Book."]);
    }

    #[test]
    fn quick_signing_is_cut_at_its_own_pauses_and_else_at_its_longest_gap() {
        let counts = |gaps: &[(u64, u64)]| {
            let gap = |place| gaps.iter().find(|gap| gap.0 == place).map_or(50, |gap| gap.1);
            captions(signs((0..24).map(|place| (None, gap(place), 300))))
                .iter()
                .map(|it| it.signs.len())
                .collect::<Vec<_>>()
        };
        assert_eq!(counts(&[(5, 600), (12, 600)]), [5, 7, 12]);
        assert_eq!(counts(&[(1, 400), (9, 250)]), [9, 15]);
    }

    #[test]
    fn a_gap_that_was_only_the_start_of_the_next_sign_joins_it() {
        let second = |tenths: u64| Duration::from_millis(100 * tenths);
        let spans_after = |likeliest: &str, start| {
            let alternatives = vec![crate::signs::Alternative { word: likeliest.to_owned(), confidence: 0.2 }];
            let unread = Sign { alternatives, confidence: 0.2, end: second(5), ..Sign::default() };
            let tall = Sign { word: Some("tall".to_owned()), start: second(start), end: second(15), ..Sign::default() };
            let reading = Reading { finished: vec![unread, tall], ..Reading::default() };
            Captioner::default().caption(reading, true)[0].signs.iter().map(|sign| sign.start).collect::<Vec<_>>()
        };
        assert_eq!(spans_after("tall", 7), [second(0)]);
        assert_eq!([spans_after("thin", 7).len(), spans_after("tall", 10).len()], [2, 2]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn captions_keep_every_sign_and_fit_a_cue(
            plan in prop::collection::vec((prop::option::of("[a-z]{1,20}"), 0_u64..1500, 150_u64..900), 0..50),
        ) {
            let signs = signs(plan);
            let captions = captions(signs.clone());
            for caption in &captions {
                prop_assert!(caption.text.chars().count() <= MOST_CHARACTERS && caption.end <= caption.start + limits::LONGEST);
            }
            prop_assert_eq!(captions.into_iter().flat_map(|caption| caption.signs).collect::<Vec<_>>(), signs);
        }
    }
}
