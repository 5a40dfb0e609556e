//! Parts a stretch of spelling into its letters.

use std::ops::Range;

use super::classifier::{Classes, Row};

/// Every character keeps this much weight, so that a letter that was out of view is simply unknown.
const LEAST_WEIGHT: f32 = 1e-4;

/// Ticks in a row at which a hand shows a character.
#[derive(Debug)]
pub(super) struct Letter {
    pub(super) rows: Range<usize>,
    /// Each character's probability, summed over the rows.
    weights: Vec<f32>,
    /// The probability that there is exactly one letter here, and that none was missed beside it.
    pub(super) is_one: f32,
}

impl Letter {
    /// Takes what one hand shows in some of the rows for one letter.
    pub(super) fn over(rows: &[Row], own: Range<usize>, side: usize) -> Self {
        let mut weights = Vec::new();
        for Classes { characters, .. } in rows[own.clone()].iter().map(|row| &row.hands[side]) {
            weights.resize(weights.len().max(characters.len()), 0.0);
            weights.iter_mut().zip(characters).for_each(|(weight, probability)| *weight += probability);
        }
        Self { rows: own, weights, is_one: 1.0 }
    }

    /// The mean probability of its likeliest character.
    pub(super) fn clarity(&self) -> f32 {
        self.weights.iter().copied().fold(0.0, f32::max) / self.rows.len() as f32
    }

    /// In proportion to the probability of the character with this index.
    pub(super) fn weight(&self, character: usize) -> f32 {
        self.weights.get(character).unwrap_or(&0.0) + LEAST_WEIGHT
    }
}

/// The letters that one hand shows `within` the rows.
pub(super) fn letters(rows: &[Row], within: Range<usize>, side: usize) -> Vec<Letter> {
    let hands: Vec<&Classes> = rows[within.clone()].iter().map(|row| &row.hands[side]).collect();
    let is_letter = |hand: &Classes| hand.letter > 0.5;
    let (mut letters, mut start, mut gap) = (Vec::<Letter>::new(), within.start, 1.0);
    for run in hands.chunk_by(|a, b| is_letter(a) == is_letter(b)) {
        let own = start..start + run.len();
        start = own.end;
        let is_one = unbroken(&run.iter().map(|hand| hand.letter.max(1.0 - hand.letter)).collect::<Vec<_>>());
        if !is_letter(run[0]) {
            gap = is_one;
            continue;
        }
        letters.push(Letter { is_one: is_one * std::mem::replace(&mut gap, 1.0), ..Letter::over(rows, own, side) });
    }
    if let Some(last) = letters.last_mut() {
        last.is_one *= gap;
    }
    letters
}

/// The probability that a run of ticks of one class is real and is one run, given each tick's of that class.
///
/// Neighbouring ticks err together, so only its surest tick counts, and each dip that might be a break in it.
fn unbroken(probabilities: &[f32]) -> f32 {
    let dips = probabilities.windows(3).filter(|three| three[1] < three[0] && three[1] <= three[2]);
    let peak = probabilities.iter().copied().fold(0.0, f32::max);
    peak * dips.map(|three| three[1] / peak).product::<f32>()
}
