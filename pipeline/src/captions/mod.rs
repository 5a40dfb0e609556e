//! From signs to captions. A caption is the signs between two pauses, and the sentence that they mean.

use std::{collections::BTreeMap, time::Duration};

use serde::{Deserialize, Serialize};

use crate::{
    inference::InferenceError,
    language::{Language, Translator, Utterance},
    signs::{Kind, Reading, Sign, sentence_of},
    time,
};

/// Rest of this length ends a caption.
const PAUSE: Duration = Duration::from_millis(1200);
/// Broadcasters' limits for one cue: two lines of 37 characters, for six seconds.
const MOST_CHARACTERS: usize = 74;
const LONGEST: Duration = Duration::from_secs(6);

/// A finished caption.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Caption {
    /// When its first sign began.
    #[serde(with = "time")]
    pub start: Duration,
    /// When its last sign ended.
    #[serde(with = "time")]
    pub end: Duration,
    /// What to show.
    pub text: String,
    /// The signs that it was made from.
    pub signs: Vec<Sign>,
    /// The same in any further languages that were asked for.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub translations: BTreeMap<Language, String>,
}

impl Caption {
    /// Shows the signs as they were made. There must be some.
    pub fn of(signs: Vec<Sign>) -> Option<Self> {
        let (start, end) = (signs.first()?.start, signs.last()?.end);
        let text = if is_written(&signs) {
            sentence_of(signs.iter().map(Sign::shown))
        } else {
            Utterance::of(&signs).as_made()
        };
        Some(Self { start, end, text, signs, translations: BTreeMap::new() })
    }

    /// Writes the signs as a sentence in the first language, and in each of the others. What a pack wrote as a
    /// sentence stays in the pack's own language.
    pub fn write(&mut self, translator: &Translator, languages: &[Language]) -> Result<(), InferenceError> {
        if let (false, [first, others @ ..]) = (is_written(&self.signs), languages) {
            let utterance = Utterance::of(&self.signs);
            self.text = translator.sentence(&utterance, *first)?;
            let translations = others.iter().map(|&other| Ok((other, translator.sentence(&utterance, other)?)));
            self.translations = translations.collect::<Result<_, InferenceError>>()?;
        }
        Ok(())
    }

    /// Moves all its times later.
    pub fn delay(&mut self, by: Duration) {
        (self.start, self.end) = (self.start + by, self.end + by);
        self.signs.iter_mut().for_each(|sign| sign.delay(by));
    }
}

fn is_written(signs: &[Sign]) -> bool {
    signs.iter().any(|sign| sign.kind == Kind::Written)
}

/// How the captions changed in one step.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Update {
    /// Captions that were finished in this step.
    pub finished: Vec<Caption>,
    /// The final signs of the caption that is still growing.
    pub growing: Vec<Sign>,
    /// The sign being made, which may still change.
    pub provisional: Option<Sign>,
}

/// Groups signs into captions.
#[derive(Debug, Default)]
pub struct Captioner {
    growing: Vec<Sign>,
}

impl Captioner {
    /// Takes one step's signs. `is_last` says that the source has ended.
    pub fn caption(&mut self, reading: Reading, is_last: bool) -> Update {
        if is_written(&reading.finished) {
            return Update { finished: Caption::of(reading.finished).into_iter().collect(), ..Update::default() };
        }
        let mut finished = Vec::new();
        for sign in reading.finished {
            let is_long = self.growing.first().is_some_and(|first| sign.end > first.start + LONGEST);
            // Each word has a space or the full stop after it.
            let is_wide =
                self.growing.iter().chain([&sign]).map(|sign| sign.shown().chars().count() + 1).sum::<usize>()
                    > MOST_CHARACTERS;
            if is_long || is_wide || self.has_paused_by(sign.start) {
                finished.extend(self.finish());
            }
            self.growing.push(sign);
        }
        if is_last || self.has_paused_by(reading.settled) {
            finished.extend(self.finish());
        }
        Update { finished, growing: self.growing.clone(), provisional: reading.provisional }
    }

    fn has_paused_by(&self, time: Duration) -> bool {
        self.growing.last().is_some_and(|last| time >= last.end + PAUSE)
    }

    fn finish(&mut self) -> Option<Caption> {
        Caption::of(std::mem::take(&mut self.growing))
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

    fn captions(finished: Vec<Sign>) -> Vec<Caption> {
        Captioner::default().caption(Reading { finished, ..Reading::default() }, true).finished
    }

    #[test]
    fn a_pause_ends_a_caption_and_unknown_signing_stays_a_gap() {
        let plan = [("you", 0), ("", 100), ("", 100), ("what", 100), ("book", 2000), ("", 0)];
        let signs = signs(plan.map(|(word, gap)| (Some(word.to_owned()).filter(|word| !word.is_empty()), gap, 500)));
        let texts: Vec<_> = captions(signs).into_iter().map(|caption| caption.text).collect();
        assert_eq!(texts, ["You … what.", "Book …"]);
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
                prop_assert!(caption.text.chars().count() <= MOST_CHARACTERS && caption.end <= caption.start + LONGEST);
            }
            prop_assert_eq!(captions.into_iter().flat_map(|caption| caption.signs).collect::<Vec<_>>(), signs);
        }
    }
}
