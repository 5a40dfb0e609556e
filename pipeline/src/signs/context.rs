//! What makes a word likelier before its sign is seen: how common it is, the sign before it, what the hearing person
//! said, and the user's corrections. [`super::ranking`] limits what that may decide.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    time::Duration,
};

use rust_stemmers::{Algorithm, Stemmer};

use super::{Vocabulary, vocabulary::key};

/// What a word gains, in log-probability, when it was just said.
const HEARD: f32 = 1.6;
/// An interpreter signs a line while it is spoken, or up to this long after.
const LAG: Duration = Duration::from_secs(5);
/// What one correction gives the right word and takes from the wrong one, and the most that many can.
const CORRECTION: f32 = 0.7;
const MOST_CORRECTION: f32 = 2.1;

/// What is known of a conversation or a recording, beyond its picture.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Context {
    is_off: bool,
    /// The stems of each English line, and when signs may echo it.
    lines: Vec<(Range<Duration>, HashSet<String>)>,
    corrections: HashMap<String, f32>,
}

impl Context {
    /// Switches all context on or off, the pack's own prior too. Looking a sign up needs it off.
    pub fn set_enabled(&mut self, on: bool) {
        self.is_off = !on;
    }

    /// Takes the hearing person's last line, in English, in place of any earlier one.
    pub fn hear(&mut self, line: &str) {
        self.lines = vec![(Duration::ZERO..Duration::MAX, stems(line).collect())];
    }

    /// Adds an English line that is spoken at this time in the recording that is being read.
    pub fn hear_during(&mut self, line: &str, spoken: Range<Duration>) {
        self.lines.push((spoken.start..spoken.end + LAG, stems(line).collect()));
    }

    /// Learns that a sign was shown or guessed as `wrong`, or that the user gave it the word `right`, or both.
    pub fn correct(&mut self, wrong: Option<&str>, right: Option<&str>) {
        for (word, step) in [(wrong, -CORRECTION), (right, CORRECTION)] {
            if let Some(shift) = word.map(|word| self.corrections.entry(key(word)).or_default()) {
                *shift = (*shift + step).clamp(-MOST_CORRECTION, MOST_CORRECTION);
            }
        }
    }

    pub(super) fn has_heard(&self) -> bool {
        !self.lines.is_empty()
    }

    /// Each word's log prior, after the word `previous`, and with what had been heard at a time, if one is given.
    pub(super) fn prior<'a>(
        &'a self,
        vocabulary: &'a Vocabulary,
        previous: Option<usize>,
        heard_at: Option<Duration>,
    ) -> Option<impl Fn(usize) -> f32 + 'a> {
        let lines = self.lines.iter().filter(|(during, _)| heard_at.is_some_and(|time| during.contains(&time)));
        let heard: HashSet<_> = lines.flat_map(|(_, stems)| stems).collect();
        let neighbours = previous.and_then(|word| vocabulary.entries.get(word)).map_or(&[][..], |it| &it.followed_by);
        let prior = move |index: usize| {
            let entry = &vocabulary.entries[index];
            // A list of words is the user's own statement of what is likely.
            let common = if vocabulary.is_open() { entry.log_prior } else { 0.0 };
            let follows = neighbours.iter().find(|(other, _)| *other == index).map_or(0.0, |(_, lift)| *lift);
            let was_heard = !heard.is_empty() && stems(&entry.word).all(|stem| heard.contains(&stem));
            let corrected = self.corrections.get(&key(&entry.word)).copied().unwrap_or(0.0);
            common + follows + corrected + if was_heard { HEARD } else { 0.0 }
        };
        (!self.is_off).then_some(prior)
    }
}

/// The Snowball stem of each word of some English.
pub fn stems(text: &str) -> impl Iterator<Item = String> {
    let (stemmer, words) = (Stemmer::create(Algorithm::English), text.split(|letter: char| !letter.is_alphabetic()));
    words.filter(|word| !word.is_empty()).map(move |word| stemmer.stem(&word.to_lowercase()).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn priors(context: &Context, previous: Option<usize>, second: u64) -> Option<[f32; 3]> {
        let json =
            r#"[{"word": "eat", "log_prior": 2, "followed_by": [[1, 1.5]]}, {"word": "rice"}, {"word": "cook"}]"#;
        let vocabulary = Vocabulary::new(serde_json::from_str(json).unwrap(), None).unwrap();
        context.prior(&vocabulary, previous, Some(Duration::from_secs(second))).map(|prior| [0, 1, 2].map(prior))
    }

    #[test]
    fn common_words_and_usual_neighbours_are_likelier_unless_context_is_off() {
        let mut context = Context::default();
        assert_eq!(priors(&context, None, 0), Some([2.0, 0.0, 0.0]));
        assert_eq!(priors(&context, Some(0), 0), Some([2.0, 1.5, 0.0]));
        context.set_enabled(false);
        assert_eq!(priors(&context, Some(0), 0), None);
    }

    #[test]
    fn a_word_that_was_said_in_any_form_is_likelier_until_the_next_line_or_for_a_while() {
        let mut context = Context::default();
        context.hear("Do you like rice?");
        context.hear("Who is COOKING?");
        assert_eq!(priors(&context, None, 100), Some([2.0, 0.0, HEARD]));
        let mut recording = Context::default();
        recording.hear_during("Rice.", Duration::from_secs(10)..Duration::from_secs(12));
        assert_eq!([9, 14, 20].map(|second| priors(&recording, None, second).unwrap()[1] > 0.0), [false, true, false]);
    }

    #[test]
    fn corrections_count_up_to_a_limit() {
        let mut context = Context::default();
        (0..9).for_each(|_| context.correct(Some("Cook"), Some("rice")));
        assert_eq!(priors(&context, None, 0), Some([2.0, MOST_CORRECTION, -MOST_CORRECTION]));
    }
}
