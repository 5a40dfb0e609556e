//! Changes to signs that have been read: a person's, and those that come of signing something again.

use std::time::Duration;

use polysign_pipeline::{
    signs::{Kind, Mark, Sign},
    utterance::Utterance,
};

use super::glosses::{Starts, is_gap};
use crate::live::{LineId, Transcript};

/// The recogniser pools no takes that are further apart than this.
const RETAKE_MEMORY: Duration = Duration::from_mins(1);

pub(super) enum Change {
    /// The signs become one, with this word.
    Word(String, Kind),
    Remove,
    SetMark(Mark, bool),
    /// The sign was made again, and read as this.
    Retake(Box<Sign>),
}

struct Correction {
    starts: Starts,
    change: Change,
}

impl Correction {
    /// Returns whether the signs were there. A final utterance that loses its last sign is left with no text.
    fn apply(&self, utterance: &mut Utterance) -> bool {
        let is_meant = |sign: &Sign| self.starts.contains(&sign.start);
        let places = utterance.signs.iter().position(is_meant).zip(utterance.signs.iter().rposition(is_meant));
        let Some((first, last)) = places else { return false };
        let mut signs = std::mem::take(&mut utterance.signs);
        match &self.change {
            Change::Word(word, kind) => {
                let rest: Vec<_> = signs.drain(first + 1..=last).collect();
                let sign = &mut signs[first];
                for other in &rest {
                    add_marks(sign, other);
                }
                (sign.end, sign.kind) = (rest.last().map_or(sign.end, |last| last.end), *kind);
                sign.correct(Some(word));
            }
            Change::Remove => drop(signs.drain(first..=last)),
            &Change::SetMark(mark, is_set) => {
                signs[first..=last].iter_mut().for_each(|sign| sign.marks.retain(|&own| own != mark));
                signs[last].marks.extend(is_set.then_some(mark));
            }
            Change::Retake(again) => {
                // Its times, and so its attention, stay its own.
                let Sign { start, end, channels, marks, .. } = signs[first].clone();
                signs[first] = Sign { start, end, channels, marks, repeats: None, ..(**again).clone() };
                add_marks(&mut signs[first], again);
            }
        }
        *utterance = if utterance.is_final {
            Utterance::of_signs(signs).unwrap_or(Utterance { is_final: true, ..Utterance::default() })
        } else {
            Utterance::provisional(signs, utterance.sign_in_progress.take())
        };
        true
    }
}

fn add_marks(sign: &mut Sign, other: &Sign) {
    let new: Vec<_> = other.marks.iter().filter(|mark| !sign.marks.contains(mark)).copied().collect();
    sign.marks.extend(new);
}

/// A sign that was made again, and the start of the one whose place it took.
struct Retake {
    start: Duration,
    place: Duration,
}

#[derive(Default)]
pub(super) struct Corrections {
    /// To the growing sentence, which the recogniser gives again without them until it ends.
    pending: Vec<Correction>,
    retakes: Vec<Retake>,
}

impl Corrections {
    /// Changes the signs that start at these times. Their sentence is then written again.
    pub(super) fn make(&mut self, transcript: &mut Transcript, starts: Starts, change: Change) {
        let correction = Correction { starts, change };
        let Some(index) = transcript.entries.iter_mut().rposition(|line| correction.apply(&mut line.utterance)) else {
            return;
        };
        let line = &transcript.entries[index];
        if !line.is_final {
            self.pending.push(correction);
        } else if line.signs.is_empty() {
            transcript.entries.remove(index);
        }
    }

    /// Adds what the recogniser gave to the transcript, with the changes that have been made to it. Returns the line
    /// that it went into.
    pub(super) fn take(&mut self, transcript: &mut Transcript, mut utterance: Utterance) -> Option<LineId> {
        let is_final = utterance.is_final;
        for correction in &self.pending {
            correction.apply(&mut utterance);
        }
        if is_final {
            self.pending.clear();
        }
        let signs = utterance.signs.clone();
        let id = transcript.take(utterance);
        for (index, sign) in signs.iter().enumerate() {
            let Some(place) = self.retake(transcript, sign) else { continue };
            if index > 0 && self.place_of(signs[index - 1].start) == place {
                self.make(transcript, sign.start..=sign.start, Change::Remove);
            }
        }
        // Among other new signs it is also a word of its own sentence, which would change without it.
        let is_retake = |sign: &Sign| self.place_of(sign.start) != sign.start;
        if let Some((first, last)) = signs.first().zip(signs.last()).filter(|_| is_final && signs.iter().all(is_retake))
        {
            let place = self.place_of(last.start);
            self.make(transcript, first.start..=last.start, Change::Remove);
            return transcript.lines().rfind(|line| line.signs.iter().any(|it| it.start == place)).map(|line| line.id);
        }
        id
    }

    /// If `sign` reads an earlier one that still has no word, gives that one its reading, and returns its start.
    fn retake(&mut self, transcript: &mut Transcript, sign: &Sign) -> Option<Duration> {
        let place = self.place_of(sign.repeats.filter(|_| !is_gap(sign) && self.place_of(sign.start) == sign.start)?);
        transcript.signs().rfind(|earlier| earlier.start == place).filter(|earlier| earlier.word.is_none())?;
        self.make(transcript, place..=place, Change::Retake(Box::new(sign.clone())));
        self.retakes.retain(|retake| retake.start + RETAKE_MEMORY > sign.start);
        self.retakes.push(Retake { start: sign.start, place });
        Some(place)
    }

    /// Where the sign that started then now stands.
    fn place_of(&self, start: Duration) -> Duration {
        self.retakes.iter().find(|retake| retake.start == start).map_or(start, |retake| retake.place)
    }
}
