//! The row of signs under a sentence, as it is shown and picked.

use std::{ops::RangeInclusive, time::Duration};

use polysign_pipeline::signs::{Kind, Mark, Sign};

/// Some neighbouring signs, each of which is known by its start.
pub(super) type Starts = RangeInclusive<Duration>;

/// One sign, or a run of signs that have neither a word nor a guess, which is one gap.
#[derive(Clone, Copy)]
pub(super) struct Gloss<'a>(&'a [Sign]);

pub(super) fn is_gap(sign: &Sign) -> bool {
    sign.word.is_none() && sign.guess.is_none()
}

impl<'a> Gloss<'a> {
    pub(super) fn row(signs: &'a [Sign]) -> impl DoubleEndedIterator<Item = Self> {
        signs.chunk_by(|one, next| is_gap(one) && is_gap(next)).map(Self)
    }

    /// The last of a run.
    pub(super) fn sign(self) -> &'a Sign {
        &self.0[self.0.len() - 1]
    }

    pub(super) fn starts(self) -> Starts {
        self.0[0].start..=self.sign().start
    }

    pub(super) fn guess(self) -> Option<&'a str> {
        self.sign().guess.as_deref().filter(|_| self.sign().word.is_none())
    }

    pub(super) fn has(self, mark: Mark) -> bool {
        self.0.iter().any(|sign| sign.marks.contains(&mark))
    }

    /// A guess and an unsure letter each have a question mark.
    pub(super) fn name(self) -> String {
        let sign = self.sign();
        match (&sign.word, self.guess()) {
            (_, Some(guess)) => format!("{guess}?"),
            (Some(word), _) if sign.kind == Kind::Spelled => {
                let doubt = |place| if sign.unsure_letters.contains(&place) { "?" } else { "" };
                let letters =
                    word.chars().enumerate().map(|(place, it)| format!("{}{}", it.to_uppercase(), doubt(place)));
                letters.collect::<Vec<_>>().join("-")
            }
            _ => sign.gloss(),
        }
    }

    /// Its name, with what the face did and what a person marked.
    pub(super) fn label(self) -> String {
        let mut titles = Vec::new();
        for title in self.0.iter().flat_map(|sign| &sign.marks).map(|mark| mark.title()) {
            if !titles.contains(&title) {
                titles.push(title);
            }
        }
        if titles.is_empty() { self.name() } else { format!("{} ({})", self.name(), titles.join(", ")) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_of_unread_signs_is_one_gap_that_keeps_its_marks_and_doubt_is_shown() {
        let shaken = Sign { marks: vec![Mark::Headshake], ..Sign::default() };
        let guessed = Sign { guess: Some("rice".into()), ..Sign::default() };
        let name = Sign { word: Some("Ana".into()), kind: Kind::Spelled, unsure_letters: vec![1], ..Sign::default() };
        let signs = [shaken.clone(), shaken, Sign::default(), guessed, Sign::default(), name];
        assert_eq!(Gloss::row(&signs).map(Gloss::label).collect::<Vec<_>>(), ["… (headshake)", "rice?", "…", "A-N?-A"]);
    }
}
