//! Fingerspelling. A small network names the letter that each hand shows at each tick; runs of those make letters,
//! and letters close together make a word, which takes the place of any signs that were seen in it.

use std::{collections::VecDeque, ops::Range, time::Duration};

use serde::Deserialize;

use super::{Alternative, Evidence, Kind, Reading, Sign};
use crate::{
    bundled,
    channels::{Layout, Tick},
    inference::{InferenceError, Network, Output, Runtime},
    landmarks::SIDES,
};

/// The network's classes before the characters: no spelling, and the way from one letter to the next.
const NOTHING: usize = 0;
const FIRST_CHARACTER: usize = 2;
/// A letter's probabilities over its ticks must sum to this, which a shape that is only passed through does not.
const LEAST_WEIGHT: f32 = 0.9;
/// A word ends when no letter has come for this long.
const PAUSE: Duration = Duration::from_millis(560);
/// How sure the network must be, on average, that a word's ticks are spelling at all: for two letters, and for more.
const LEAST_SPELLING: [f32; 2] = [0.95, 0.85];
/// A word is shown if it is likelier to be exactly right than not. That is less than a sign needs, because a name
/// with one wrong letter can still be read, and is shown as spelled.
const LEAST_CONFIDENCE: f32 = 0.5;
/// A hand that is only held up is not spelling.
const LONGEST_LETTER: Duration = Duration::from_secs(3);
const MOST_INITIALS: usize = 3;
const LONGEST_WORD: usize = 40;

#[derive(Deserialize)]
struct Facts {
    characters: String,
    /// How many ticks to either side a tick's class can depend on.
    reach: usize,
}

/// Each hand's class probabilities at one tick. A hand that is out of view has none.
type Row = (Duration, [Vec<f32>; 2]);

struct Letter {
    rows: Range<usize>,
    /// Each character's probability, summed over the rows.
    weights: Vec<f32>,
}

pub(super) struct Speller {
    network: Network,
    facts: Facts,
    layout: Layout,
    threshold: f32,
    /// The ticks that the next ones' classes depend on.
    recent: VecDeque<Tick>,
    /// From the start of the word that is being spelled, if there is one.
    rows: Vec<Row>,
    /// Signs that may yet prove to be letters.
    held: VecDeque<Sign>,
    last_word: Range<Duration>,
    /// The end of the last sign or word that was given out.
    given: Duration,
}

impl Speller {
    pub(super) fn load(runtime: &Runtime, layout: Layout, threshold: f32) -> Result<Self, InferenceError> {
        let network = Network::load(runtime, "letter", bundled::LETTERS)?;
        let (recent, rows, held, last_word, given) = <_>::default();
        Ok(Self {
            facts: network.property("spelling")?,
            network,
            layout,
            threshold,
            recent,
            rows,
            held,
            last_word,
            given,
        })
    }

    pub(super) fn reset(&mut self) {
        (self.recent, self.rows, self.held, self.last_word, self.given) = <_>::default();
    }

    /// Takes the hand channel's new ticks, which also revise the classes of the last few.
    pub(super) fn watch(&mut self, ticks: &[Tick]) -> Result<(), InferenceError> {
        self.recent.drain(..self.recent.len().saturating_sub(2 * self.facts.reach));
        self.recent.extend(ticks.iter().cloned());
        self.rows.extend(ticks.iter().map(|tick| (tick.time, <_>::default())));
        let revised = (ticks.len() + self.facts.reach).min(self.recent.len()).min(self.rows.len());
        if ticks.is_empty() || self.recent.iter().rev().take(revised).all(|tick| tick.seen.is_none()) {
            return Ok(());
        }
        let [sides, width] = self.layout.features;
        let mut features = Output::zeros(&[self.recent.len(), sides, width]);
        for (tick, row) in self.recent.iter().zip(features.values.chunks_mut(sides * width)) {
            if let Some(seen) = &tick.seen {
                row.copy_from_slice(&seen.features.values);
            }
        }
        let [classes] = self.network.run(&[features.as_input()])?;
        for (index, (_, hands)) in (0..self.recent.len()).rev().zip(self.rows.iter_mut().rev()).take(revised) {
            let both = features.row(index).chunks(width).zip(classes.row(index).chunks(classes.shape[2]));
            for (own, (features, chances)) in hands.iter_mut().zip(both) {
                *own = if features.iter().any(|&value| value != 0.0) { chances.to_vec() } else { Vec::new() };
            }
        }
        Ok(())
    }

    /// Puts finished words among a step's signs, and holds back the signs that an unfinished one may replace.
    pub(super) fn merge(&mut self, signs: Reading, now: Duration, guesses: bool, is_last: bool) -> Reading {
        let Reading { finished, mut provisional, mut settled } = signs;
        let (mut words, mut open) = (Vec::new(), Duration::MAX);
        self.held.extend(finished);
        while let Some((side, letters)) = self.first_word() {
            // A sign such as NEED has a letter's shape, and may lead straight into a name.
            if self.is_part_of_a_sign(side, &letters[0]) {
                self.rows.drain(..letters[0].rows.end);
                continue;
            }
            let rows = letters[0].rows.start..letters[letters.len() - 1].rows.end;
            let (times, word) = (self.times_of(&rows), self.word(side, &letters, now));
            let is_held_up = letters.last().is_some_and(|last| now > self.times_of(&last.rows).start + LONGEST_LETTER);
            if !(is_last || now >= times.end + PAUSE || is_held_up || letters.len() >= LONGEST_WORD) {
                (open, provisional) = (times.start, word.filter(|_| guesses).or(provisional));
                break;
            }
            // A lone letter is too like many signs to be shown unless the pack has seen something that it cannot name.
            let is_gap = |sign: &Sign| {
                sign.word.is_none() && (is_within(sign, &times) || (sign.start..sign.end).contains(&times.start))
            };
            let lone =
                || self.lone_letter(side, &letters, now, LEAST_SPELLING[0]).filter(|_| self.held.iter().any(is_gap));
            let lone = word.is_none().then(lone).flatten();
            if lone.is_some() {
                self.held.retain(|sign| !is_gap(sign));
            }
            // A name sign is often a letter or two, and what was taught is the better reading of it.
            let is_taught = |sign: &Sign| sign.kind == Kind::Taught && sign.word.is_some() && is_within(sign, &times);
            let word = word.or(lone).filter(|_| letters.len() > MOST_INITIALS || !self.held.iter().any(is_taught));
            self.rows.drain(..rows.end);
            if let Some(word) = word {
                self.held.retain(|sign| !is_within(sign, &times));
                self.last_word = times;
                words.push(word);
            }
        }
        if open == Duration::MAX {
            self.rows.drain(..self.rows.len().saturating_sub(self.facts.reach + 1));
        }
        self.held.retain(|sign| !is_within(sign, &self.last_word));
        words.extend(self.held.drain(..self.held.iter().take_while(|sign| !is_within(sign, &(open..now))).count()));
        words.sort_by_key(|sign| sign.start + sign.end);
        for sign in &mut words {
            sign.start = sign.start.max(self.given);
            (sign.end, sign.decided) = (sign.end.max(sign.start), now);
            self.given = sign.end;
        }
        settled = self.held.iter().fold(settled.min(open), |settled, sign| settled.min(sign.start));
        provisional.take_if(|sign| is_within(sign, &self.last_word));
        Reading { finished: words, provisional, settled }
    }

    /// What an input of one sign is: its spelling if that is the surer and fills a good part of it, or else the sign.
    pub(super) fn rival_of(&self, sign: Sign) -> Sign {
        let spelled = self.first_word().and_then(|(side, letters)| {
            let least = sign.confidence.max(self.threshold);
            self.word(side, &letters, sign.decided)
                .filter(|word| word.word.is_some() && sign.confidence < word.confidence.max(self.threshold))
                .or_else(|| self.lone_letter(side, &letters, sign.decided, least))
        });
        // Many signs pass through a letter's shape.
        let spelled = spelled.filter(|word| is_within(&sign, &(word.start..word.end)));
        spelled.filter(|_| sign.kind != Kind::Taught || sign.confidence < self.threshold).unwrap_or(sign)
    }

    /// Whether the pack is surer of a word there than the speller is of the letter.
    fn is_part_of_a_sign(&self, side: usize, letter: &Letter) -> bool {
        let times = self.times_of(&letter.rows);
        let (middle, chance) = ((times.start + times.end) / 2, self.chance_of(side, letter));
        self.held.iter().any(|sign| {
            let is_word = sign.word.as_ref().is_some_and(|word| word.chars().count() > 1);
            is_word && (sign.start..sign.end).contains(&middle) && sign.confidence > chance
        })
    }

    fn chance_of(&self, side: usize, letter: &Letter) -> f32 {
        let seen = self.rows[letter.rows.clone()].iter().filter(|(_, hands)| !hands[side].is_empty()).count();
        letter.weights.iter().copied().fold(0.0, f32::max) / seen as f32
    }

    fn lone_letter(&self, side: usize, letters: &[Letter], now: Duration, least: f32) -> Option<Sign> {
        let (letter, spelling) = self.reading(side, letters, now);
        (letters.len() == 1 && spelling * letter.confidence > least).then_some(letter)
    }

    /// The hand and the letters of the first word in the rows, taking the hand that spelled more if both did.
    fn first_word(&self) -> Option<(usize, Vec<Letter>)> {
        let words = SIDES.map(|side| {
            let mut letters = self.letters(side);
            let is_pause =
                |pair: &[Letter]| self.times_of(&pair[1].rows).start >= self.times_of(&pair[0].rows).end + PAUSE;
            letters.truncate(letters.windows(2).position(is_pause).map_or(LONGEST_WORD, |last| last + 1));
            (side, letters)
        });
        words.into_iter().filter(|(_, letters)| !letters.is_empty()).max_by_key(|(_, letters)| letters.len())
    }

    fn letters(&self, side: usize) -> Vec<Letter> {
        let mut letters: Vec<Letter> = Vec::new();
        for (index, (_, hands)) in self.rows.iter().enumerate() {
            let chances = hands[side].get(FIRST_CHARACTER..).unwrap_or_default();
            if chances.iter().sum::<f32>() < 0.5 {
                continue;
            }
            // A hand that wavers between two like letters still shows one; and one lost tick does not double it.
            let continues = |last: &&mut Letter| {
                let is_next = self.rows[last.rows.end..index].iter().all(|(_, hands)| hands[side].is_empty());
                let shared: f32 =
                    last.weights.iter().zip(chances).map(|(a, b)| (a / last.rows.len() as f32).min(*b)).sum();
                is_next && index - last.rows.end < 3 && shared > 0.25
            };
            if let Some(last) = letters.last_mut().filter(continues) {
                last.rows.end = index + 1;
                last.weights.iter_mut().zip(chances).for_each(|(weight, chance)| *weight += chance);
            } else {
                letters.push(Letter { rows: index..index + 1, weights: chances.to_vec() });
            }
        }
        letters.retain(|letter| letter.weights.iter().sum::<f32>() >= LEAST_WEIGHT);
        letters
    }

    /// The letters as a sign, if they are surely spelling. An unsure word is a gap, with its letters as the alternative.
    fn word(&self, side: usize, letters: &[Letter], now: Duration) -> Option<Sign> {
        let (mut sign, spelling) = self.reading(side, letters, now);
        if sign.confidence < LEAST_CONFIDENCE {
            sign.alternatives
                .splice(..0, sign.word.take().map(|word| Alternative { word, confidence: sign.confidence }));
            sign.alternatives.truncate(4);
        }
        (letters.len() >= 2 && spelling >= LEAST_SPELLING[usize::from(letters.len() > 2)]).then_some(sign)
    }

    /// The likeliest spelling, and how sure the network is that it is spelling at all. No dictionary has a say.
    fn reading(&self, side: usize, letters: &[Letter], now: Duration) -> (Sign, f32) {
        let ranked = |digits: bool| -> Vec<Vec<(char, f32)>> {
            let rank = |letter: &Letter| {
                let own =
                    self.facts.characters.chars().zip(&letter.weights).filter(|(c, _)| c.is_ascii_digit() == digits);
                let mut own: Vec<_> = own.map(|(character, &weight)| (character, weight)).collect();
                own.sort_by(|a, b| b.1.total_cmp(&a.1));
                own
            };
            letters.iter().map(rank).collect()
        };
        // O, V, W and F are also digits, so a word is taken as all letters or all digits.
        let score = |word: &[Vec<(char, f32)>]| word.iter().map(|letter| letter[0].1.ln()).sum::<f32>();
        let [as_letters, as_digits] = [false, true].map(ranked);
        let word = if score(&as_digits) > score(&as_letters) { as_digits } else { as_letters };
        let chance =
            |place: usize, rank: usize| word[place][rank].1 / word[place].iter().map(|each| each.1).sum::<f32>();
        let text = |changed: Option<usize>| -> String {
            let characters =
                word.iter().enumerate().map(|(place, letter)| (place, letter[usize::from(changed == Some(place))].0));
            characters.map(|(place, c)| if place == 0 && word.len() > 1 { c.to_ascii_uppercase() } else { c }).collect()
        };
        let confidence = (0..word.len()).map(|place| chance(place, 0)).product::<f32>();
        let other = |place| Alternative {
            word: text(Some(place)),
            confidence: confidence * chance(place, 1) / chance(place, 0),
        };
        let mut alternatives: Vec<_> = (0..word.len()).map(other).collect();
        alternatives.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        alternatives.truncate(4);

        let rows = letters[0].rows.start..letters[letters.len() - 1].rows.end;
        let seen = self.rows[rows.clone()].iter().filter(|(_, hands)| !hands[side].is_empty());
        let spelling =
            seen.clone().map(|(_, hands)| 1.0 - hands[side][NOTHING]).sum::<f32>() / seen.clone().count() as f32;
        let hand = Evidence::of(seen.map(|(time, hands)| (*time, hands[side][FIRST_CHARACTER..].iter().sum())));
        let channels = [Evidence { share: 1.0, ..hand }, Evidence::default(), Evidence::default()];
        let sign = Sign::during(&self.times_of(&rows), now);
        (Sign { word: Some(text(None)), confidence, alternatives, channels, kind: Kind::Spelled, ..sign }, spelling)
    }

    fn times_of(&self, rows: &Range<usize>) -> Range<Duration> {
        self.rows[rows.start].0..self.rows[rows.end - 1].0
    }
}

/// Whether a good part of a sign lies within some times.
fn is_within(sign: &Sign, times: &Range<Duration>) -> bool {
    let overlap = sign.end.min(times.end).saturating_sub(sign.start.max(times.start));
    overlap * 3 > sign.end.saturating_sub(sign.start)
}
