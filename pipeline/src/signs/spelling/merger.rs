//! Puts spelled words in the place of the signs that the pack saw in them.

use std::{collections::VecDeque, ops::Range, time::Duration};

use super::{
    Facts,
    classifier::Row,
    letters::{Letter, letters},
    stretch::Stretch,
};
use crate::signs::{Evidence, Kind, Reading, Sign};

/// A word ends when its last letter has been held this long, so that a hand that stays up cannot keep it waiting.
const LONGEST_LETTER: Duration = Duration::from_secs(3);
/// In ticks. It bounds the memory and the work of a step.
const LONGEST_WORD: usize = 400;
/// A name sign is often up to this many letters, and what was taught is the better reading of it.
const MOST_INITIALS: usize = 3;

pub(super) struct Merger {
    facts: Facts,
    state: State,
}

#[derive(Default)]
struct State {
    /// The ticks that may yet be part of a word.
    rows: Vec<Row>,
    /// Signs that lie in a word that is not over, and those after them.
    held: VecDeque<Sign>,
    /// The pack may finish its signs in a word after the word was given out.
    last_word: Range<Duration>,
    /// A letter that came alone. It is too like many signs to replace any but one that the pack cannot name.
    lone_letter: Option<Sign>,
    /// Nothing may start before this.
    given: Duration,
}

impl Merger {
    pub(super) fn new(facts: Facts) -> Self {
        Self { facts, state: State::default() }
    }

    pub(super) fn reset(&mut self) {
        self.state = State::default();
    }

    /// Takes rows whose last `new` are new, and whose others replace those of the same ticks.
    pub(super) fn revise(&mut self, new: usize, revised: Vec<Row>) {
        let rows = &mut self.state.rows;
        rows.resize_with(rows.len() + new, Row::default);
        rows.iter_mut().rev().zip(revised.into_iter().rev()).for_each(|(row, revised)| *row = revised);
    }

    pub(super) fn merge(&mut self, signs: Reading, now: Duration, is_live: bool, is_last: bool) -> Reading {
        let Reading { finished, mut provisional, settled } = signs;
        self.state.held.extend(finished);
        let (mut finished, mut open) = (Vec::new(), Duration::MAX..Duration::MAX);
        while let Some((stretch, letters)) = self.first_word() {
            if self.is_end_of_a_sign(&letters[0]) {
                self.state.rows.drain(..letters[0].rows.end);
                continue;
            }
            if is_last || self.is_over(&stretch, &letters) {
                finished.extend(self.close(&stretch, &letters, now));
                continue;
            }
            open = self.times_of(&stretch.rows);
            if is_live && letters.len() > 1 {
                provisional = Some(self.word(&stretch, &letters, now));
            }
            break;
        }
        self.forget_old_rows();

        let state = &mut self.state;
        state.held.retain(|sign| !is_within(sign, &state.last_word));
        provisional.take_if(|sign| is_within(sign, &state.last_word));
        let free = state.held.iter().take_while(|sign| !is_within(sign, &open)).count();
        for sign in state.held.drain(..free) {
            let letter = state.lone_letter.take_if(|letter| sign.word.is_none() && overlap(letter, &sign));
            finished.push(letter.unwrap_or(sign));
        }
        finished.sort_by_key(|sign| sign.start + sign.end);
        for sign in &mut finished {
            sign.start = sign.start.max(state.given);
            (sign.end, sign.decided) = (sign.end.max(sign.start), now);
            state.given = sign.end;
        }
        let settled = state.held.iter().fold(settled.min(open.start), |settled, sign| settled.min(sign.start));
        state.given = state.given.max(settled);
        Reading { finished, provisional, settled }
    }

    /// What an input of one sign is: its spelling, if that fills a good part of it and is the better reading.
    pub(super) fn rival_of(&self, sign: Sign, is_sure: bool) -> Sign {
        let Some((mut stretch, mut letters)) = self.stretches().max_by_key(|(stretch, _)| stretch.rows.len()) else {
            return sign;
        };
        let is_lone = letters.len() == 1 || !stretch.is_believed();
        if is_lone {
            // The decision is fitted to running signing, where a lone letter is far rarer than it is here.
            let rows = self.state.rows[stretch.rows.clone()].iter();
            stretch.belief = rows.map(|row| row.hands[stretch.side].spelling).sum::<f32>() / stretch.rows.len() as f32;
            letters = vec![Letter::over(&self.state.rows, stretch.rows.clone(), stretch.side)];
        }
        let mut word = self.word(&stretch, &letters, sign.decided);
        let is_surer = word.confidence > sign.confidence;
        let is_better = if is_sure { is_surer && sign.kind != Kind::Taught } else { is_surer || word.word.is_some() };
        // The pack has the digits among its signs, and many other signs hold their shapes.
        let is_digit = is_lone && word.candidates().next().is_some_and(|best| best.parse::<u8>().is_ok());
        if is_digit || !(is_better && is_within(&sign, &(word.start..word.end))) {
            return sign;
        }
        // One sign is named however unsure it is, and a lone letter is one sign.
        if is_lone && word.word.is_none() {
            word.alternatives.remove(0);
            (word.word, word.unsure_letters) = (word.guess.take(), Vec::new());
        }
        word
    }

    /// The stretches that hold a letter, in the order that they start.
    fn stretches(&self) -> impl Iterator<Item = (Stretch, Vec<Letter>)> {
        let (rows, decision) = (&self.state.rows, &self.facts.decision);
        decision.stretches(rows).into_iter().filter_map(|stretch| {
            // The pauses on either side say how likely it is that a first or last letter was missed.
            let around =
                stretch.rows.start.saturating_sub(decision.pause)..rows.len().min(stretch.rows.end + decision.pause);
            let letters = letters(rows, around, stretch.side);
            (!letters.is_empty()).then_some((stretch, letters))
        })
    }

    /// The first that is believed. If both hands seem to spell at once, it is the one that spells more.
    fn first_word(&self) -> Option<(Stretch, Vec<Letter>)> {
        self.stretches().filter(|(stretch, _)| stretch.is_believed()).reduce(|first, other| {
            if other.0.rows.start < first.0.rows.end && other.0.weight() > first.0.weight() { other } else { first }
        })
    }

    /// A sign such as NEED has a letter's shape, and may lead straight into a name. So a first letter that is too
    /// unclear to be shown yields to a word that the pack shows there, unless that word is itself a letter.
    fn is_end_of_a_sign(&self, first: &Letter) -> bool {
        let times = self.times_of(&first.rows);
        let is_there = |sign: &Sign| {
            sign.word.as_ref().is_some_and(|word| word.chars().count() > 1)
                && (sign.start..sign.end).contains(&((times.start + times.end) / 2))
        };
        first.clarity() < self.facts.decoder.threshold && self.state.held.iter().any(is_there)
    }

    fn is_over(&self, stretch: &Stretch, letters: &[Letter]) -> bool {
        let is_held_up = |last: &Letter| {
            let times = self.times_of(&last.rows);
            times.end >= times.start + LONGEST_LETTER
        };
        self.state.rows.len() >= stretch.rows.end + self.facts.decision.pause
            || stretch.rows.len() >= LONGEST_WORD
            || letters.last().is_some_and(is_held_up)
    }

    /// Ends a stretch, and gives its word unless that must yield to the pack's signs.
    fn close(&mut self, stretch: &Stretch, letters: &[Letter], now: Duration) -> Option<Sign> {
        let (word, state) = (self.word(stretch, letters, now), &mut self.state);
        let times = word.start..word.end;
        state.rows.drain(..stretch.rows.end);
        if letters.len() == 1 {
            state.lone_letter = word.word.is_some().then_some(word);
            return None;
        }
        let is_taught = |sign: &Sign| sign.kind == Kind::Taught && sign.word.is_some() && is_within(sign, &times);
        if letters.len() <= MOST_INITIALS && state.held.iter().any(is_taught) {
            return None;
        }
        state.held.retain(|sign| !is_within(sign, &times));
        state.last_word = times;
        Some(word)
    }

    /// Keeps the rows that can still be revised, and any stretch that reaches them.
    fn forget_old_rows(&mut self) {
        let (rows, decision) = (&mut self.state.rows, &self.facts.decision);
        let fixed = rows.len().saturating_sub(self.facts.reach);
        let growing = decision.stretches(rows).into_iter().find(|stretch| stretch.rows.end + decision.pause > fixed);
        let kept = growing.map_or(fixed, |stretch| stretch.rows.start.min(fixed));
        rows.drain(..kept.max(rows.len().saturating_sub(LONGEST_WORD)).saturating_sub(decision.pause));
    }

    fn word(&self, stretch: &Stretch, letters: &[Letter], now: Duration) -> Sign {
        let rows = self.state.rows[stretch.rows.clone()].iter();
        let hand = Evidence::of(rows.map(|row| (row.time, row.hands[stretch.side].letter)));
        let channels = [Evidence { share: 1.0, ..hand }, Evidence::default(), Evidence::default()];
        let sign = Sign { channels, ..Sign::during(&self.times_of(&stretch.rows), now) };
        self.facts.decoder.name(sign, letters, stretch.belief)
    }

    fn times_of(&self, rows: &Range<usize>) -> Range<Duration> {
        self.state.rows[rows.start].time..self.state.rows[rows.end - 1].time
    }
}

/// Whether over a third of a sign lies within some times.
fn is_within(sign: &Sign, times: &Range<Duration>) -> bool {
    let shared = sign.end.min(times.end).saturating_sub(sign.start.max(times.start));
    shared * 3 > sign.end.saturating_sub(sign.start)
}

/// Whether over a third of either lies within the other.
fn overlap(a: &Sign, b: &Sign) -> bool {
    is_within(a, &(b.start..b.end)) || is_within(b, &(a.start..a.end))
}
