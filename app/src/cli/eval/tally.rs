//! Counts how captions compare with the signs that were made. `docs/command-line.md` defines each figure.

use std::{collections::BTreeMap, time::Duration};

use polysign_pipeline::{
    Transcript,
    signs::{Kind, Mark, Vocabulary},
};
use serde_json::{Value, json};

use super::{alignment, manifest::Row, percent};
use crate::cli::output::{percentile, rounded};

const CONFUSIONS: usize = 10;

#[derive(Default)]
pub(super) struct Tally {
    inputs: usize,
    duration: Duration,
    signs: usize,
    /// Rows whose one sign was the likeliest word, or among the five likeliest.
    top: [usize; 2],
    /// Edits between the signs and the likeliest words, shown or not.
    edits: usize,
    /// The same, with each "…" as a wrong word.
    shown_edits: usize,
    shown: usize,
    guesses: usize,
    guesses_right: usize,
    /// Inputs whose every sign was shown rightly, with nothing more.
    whole: usize,
    shown_right: usize,
    /// Signs that were made and got a word, right or wrong.
    answered: usize,
    gaps: usize,
    /// Signs that were made and got only the mark for unrecognised signing.
    answered_by_gap: usize,
    /// Words that were taken for fingerspelling, shown or not.
    spelled: usize,
    /// Signs with a headshake, and with raised brows.
    marked: [usize; 2],
    delays: Vec<f64>,
    confusions: BTreeMap<String, usize>,
}

impl Tally {
    pub(super) fn add(&mut self, row: &Row, transcript: &Transcript, vocabulary: &Vocabulary) {
        let hypothesis: Vec<_> = transcript.captions.iter().flat_map(|caption| &caption.signs).collect();
        let likeliest: Vec<_> = hypothesis.iter().map(|sign| sign.candidates().next().unwrap_or("")).collect();
        let reference: Vec<_> = row.signs.iter().flatten().map(String::as_str).collect();
        self.inputs += 1;
        self.spelled += hypothesis.iter().filter(|sign| sign.kind == Kind::Spelled).count();
        for (count, mark) in self.marked.iter_mut().zip([Mark::Headshake, Mark::RaisedBrows]) {
            *count += hypothesis.iter().filter(|sign| sign.marks.contains(&mark)).count();
        }
        self.duration += transcript.duration;
        self.signs += reference.len();
        self.edits += alignment::edits(&likeliest, &reference);
        if let ([sign], [word]) = (&hypothesis[..], &reference[..]) {
            for (count, most) in self.top.iter_mut().zip([1, 5]) {
                *count += usize::from(sign.candidates().take(most).any(|candidate| candidate == *word));
            }
        }

        let is_right = |i: usize, j: usize| vocabulary.same_sign(likeliest[i], reference[j]);
        let is_shown_right = |i: usize, j: usize| hypothesis[i].word.is_some() && is_right(i, j);
        let pairs = alignment::align(hypothesis.len(), reference.len(), |i, j| u32::from(!is_shown_right(i, j)));
        let errors = pairs.iter().filter(|(i, j)| !i.zip(*j).is_some_and(|(i, j)| is_shown_right(i, j))).count();
        (self.shown_edits, self.whole) = (self.shown_edits + errors, self.whole + usize::from(errors == 0));
        self.guesses += hypothesis.iter().filter(|sign| sign.guess.is_some()).count();
        for (i, j) in alignment::align(hypothesis.len(), reference.len(), |i, j| u32::from(!is_right(i, j))) {
            let Some(i) = i else { continue };
            let is_shown = hypothesis[i].word.is_some();
            *if is_shown { &mut self.shown } else { &mut self.gaps } += 1;
            let Some(j) = j else { continue };
            *if is_shown { &mut self.answered } else { &mut self.answered_by_gap } += 1;
            self.delays.extend(row.ends.get(j).map(|end| hypothesis[i].decided.as_secs_f64() - end));
            self.guesses_right += usize::from(hypothesis[i].guess.is_some() && is_right(i, j));
            if is_shown && is_right(i, j) {
                self.shown_right += 1;
            } else if is_shown {
                *self.confusions.entry(format!("{} read as {}", reference[j], likeliest[i])).or_default() += 1;
            }
        }
    }

    pub(super) fn report(&mut self, isolated: bool) -> Value {
        if isolated {
            return json!({
                "inputs": self.inputs,
                "top1": percent(self.top[0], self.inputs),
                "top5": percent(self.top[1], self.inputs),
                "top1_or_same_sign": percent(self.shown_right, self.inputs),
            });
        }
        let minutes = self.duration.as_secs_f64() / 60.0;
        json!({
            "inputs": self.inputs,
            "minutes": rounded(minutes),
            "signs": self.signs,
            "word_error_rate": percent(self.edits, self.signs),
            "shown_error_rate": percent(self.shown_edits, self.signs),
            "words_shown": self.shown,
            "gaps_shown": self.gaps,
            "spelled": self.spelled,
            "headshakes": self.marked[0],
            "raised_brows": self.marked[1],
            "words_per_minute": rounded(self.shown as f64 / minutes),
            "shown_right": percent(self.shown_right, self.shown).filter(|_| self.signs > 0),
            "guesses": self.guesses,
            "guesses_right": percent(self.guesses_right, self.guesses).filter(|_| self.signs > 0),
            "signs_shown_rightly": percent(self.shown_right, self.signs),
            "inputs_shown_whole": percent(self.whole, self.inputs).filter(|_| self.signs > 0),
            "signs_shown_as_word": percent(self.answered, self.signs),
            "signs_shown_as_gap": percent(self.answered_by_gap, self.signs),
            "delay_seconds_p95": percentile(&mut self.delays, 0.95),
        })
    }

    /// The main figure alone.
    pub(super) fn brief(&self, isolated: bool) -> Value {
        if isolated {
            json!({"inputs": self.inputs, "top1": percent(self.top[0], self.inputs)})
        } else {
            json!({"signs": self.signs, "word_error_rate": percent(self.edits, self.signs)})
        }
    }

    pub(super) fn commonest_confusions(&self) -> Value {
        let mut confusions: Vec<_> = self.confusions.iter().map(|(pair, &count)| (pair.as_str(), count)).collect();
        confusions.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        confusions.into_iter().take(CONFUSIONS).collect()
    }
}
