//! One sign, and the evidence for it.

use std::{ops::Range, time::Duration};

use super::{Mark, Observed};
use crate::time;

/// What stands for signing that was not recognised.
pub const UNRECOGNISED: &str = "…";

/// A stretch of signing, and what it was taken for.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sign {
    /// The word that names it, or `None` if it was not recognised.
    pub word: Option<String>,
    /// When it began.
    pub start: Duration,
    /// When it ended.
    pub end: Duration,
    /// How much of the source had been read when it was settled.
    pub decided: Duration,
    /// The chance that the likeliest word, or another word for the same sign, is right.
    pub confidence: f32,
    /// The next four words, best first.
    pub alternatives: Vec<Alternative>,
    /// What each channel gave, in the order of [`crate::channels::Channel::ALL`].
    pub channels: [Evidence; 3],
    /// Where its word comes from.
    pub kind: Kind,
    /// Other likely words for the same sign, among which the sentence may choose.
    pub same_sign: Vec<String>,
    /// What the face added.
    pub marks: Vec<Mark>,
    /// What the extractors read.
    pub observed: Observed,
    /// The likeliest word, where `word` is `None` but it is worth offering. It enters no sentence until accepted.
    pub guess: Option<String>,
    /// The places, in characters from zero, of a spelled word's letters that may be wrong.
    pub unsure_letters: Vec<usize>,
    /// The start of an earlier, unread sign that this one makes again. Both takes were pooled.
    pub repeats: Option<Duration>,
    /// Whether its word or guess would differ without what the other person said.
    pub rests_on_speech: bool,
}

/// Where a sign's word comes from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    /// The pack's vocabulary of signs.
    #[default]
    Known,
    /// The user's lessons.
    Taught,
    /// Fingerspelling.
    Spelled,
}

impl Sign {
    pub(super) fn during(span: &Range<Duration>, decided: Duration) -> Self {
        Self { start: span.start, end: span.end, decided, ..Self::default() }
    }

    /// Its word, or the mark for signing that was not recognised.
    pub fn shown(&self) -> &str {
        self.word.as_deref().unwrap_or(UNRECOGNISED)
    }

    /// Its word if it has one, then its alternatives.
    pub fn candidates(&self) -> impl Iterator<Item = &str> {
        let others = self.alternatives.iter().map(|other| other.word.as_str());
        self.word.as_deref().into_iter().chain(others.filter(|&other| Some(other) != self.word.as_deref()))
    }

    /// As glosses are written: in capitals, with hyphens between spelled letters.
    pub fn gloss(&self) -> String {
        match (&self.word, self.kind) {
            (Some(word), Kind::Spelled) => word.to_uppercase().chars().map(String::from).collect::<Vec<_>>().join("-"),
            _ => self.shown().to_uppercase(),
        }
    }

    /// Gives it the word that a person chose, or none. A word that the model had given it becomes the first
    /// alternative. The alternatives keep the model's figures, so the chosen word may be among them.
    pub fn correct(&mut self, word: Option<&str>) {
        let is_new = |old: &String| self.confidence < 1.0 && self.alternatives.iter().all(|other| other.word != *old);
        if let Some(old) = self.word.take().filter(is_new) {
            self.alternatives.insert(0, Alternative { word: old, confidence: self.confidence });
        }
        (self.word, self.same_sign) = (word.map(str::to_owned), Vec::new());
        (self.guess, self.unsure_letters, self.repeats, self.rests_on_speech) = (None, Vec::new(), None, false);
        self.confidence = if word.is_some() { 1.0 } else { 0.0 };
    }

    /// Moves all its times later.
    pub fn delay(&mut self, by: Duration) {
        for time in [&mut self.start, &mut self.end, &mut self.decided].into_iter().chain(&mut self.repeats) {
            *time += by;
        }
        self.channels.iter_mut().for_each(|evidence| evidence.delay(by));
    }
}

/// Another word that a sign may be.
#[derive(Debug, Clone, PartialEq)]
pub struct Alternative {
    /// The word.
    pub word: String,
    /// Its own probability.
    pub confidence: f32,
}

/// One channel's part in one sign. All of it is empty for a channel that was out of view.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Evidence {
    /// How much the channel mattered: its part of the fall in the word's log-odds when each channel in turn
    /// is withheld. A sign's shares sum to one. A provisional sign has none.
    pub share: f32,
    /// The channel's ticks around the sign, in seconds.
    pub times: Vec<f64>,
    /// When the decoder looked: a weight for each of `times`, summing to one.
    pub attention: Vec<f32>,
}

impl Evidence {
    pub(super) fn of(weights: impl Iterator<Item = (Duration, f32)>) -> Self {
        let (times, weights): (_, Vec<f32>) = weights.map(|(at, weight)| (time::seconds(at), weight)).unzip();
        let total: f32 = weights.iter().sum();
        let attention = weights.iter().map(|weight| weight / total).collect();
        if total > 0.0 { Self { share: 0.0, times, attention } } else { Self::default() }
    }

    pub(super) fn delay(&mut self, by: Duration) {
        self.times.iter_mut().for_each(|time| *time = time::seconds(Duration::from_secs_f64(*time) + by));
    }

    /// Turns each channel's fall in log-odds into its share.
    pub(super) fn share_out(channels: &mut [Self; 3], falls: [f32; 3]) {
        // The floor shares a sign equally when no one channel is needed for it.
        let counted =
            [0, 1, 2].map(|index| if channels[index].times.is_empty() { 0.0 } else { falls[index].max(1e-4) });
        let total = counted.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        for (evidence, fall) in channels.iter_mut().zip(counted) {
            evidence.share = fall / total;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn corrections_leave_only_the_models_own_figures_among_the_alternatives() {
        let [book, open] =
            [("book", 0.9), ("open", 0.05)].map(|(word, confidence)| Alternative { word: word.into(), confidence });
        let mut sign =
            Sign { word: Some("book".into()), confidence: 0.9, alternatives: vec![open.clone()], ..Sign::default() };
        sign.correct(Some("open"));
        assert!(sign.candidates().eq(["open", "book"]));
        sign.correct(Some("typed"));
        sign.correct(None);
        assert_eq!(sign.alternatives, [book, open]);
    }
}
