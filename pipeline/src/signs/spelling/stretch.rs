//! The one decision between spelling and signing.

use std::ops::Range;

use serde::Deserialize;

use super::classifier::Row;
use crate::landmarks::SIDES;

/// No one tick counts as surer than this, here or in training.
const LEAST_DOUBT: f32 = 1e-3;

/// A logistic regression on how much a stretch looks like spelling and how long it is, fitted on kept-out hands.
#[derive(Debug, Deserialize)]
pub(super) struct Decision {
    /// So many ticks without spelling end a stretch.
    pub(super) pause: usize,
    /// The weight of its ticks' mean log-odds.
    pub(super) log_odds: f32,
    /// The weight of one over their number.
    pub(super) brevity: f32,
    pub(super) bias: f32,
}

/// Ticks at which one hand looks like it is spelling, with no pause among them.
#[derive(Debug, Clone)]
pub(super) struct Stretch {
    pub(super) side: usize,
    pub(super) rows: Range<usize>,
    /// The probability that it is spelling.
    pub(super) belief: f32,
}

impl Stretch {
    pub(super) fn is_believed(&self) -> bool {
        self.belief > 0.5
    }

    /// How many of its ticks are expected to be spelling, by which the better of two is chosen.
    pub(super) fn weight(&self) -> f32 {
        self.belief * self.rows.len() as f32
    }
}

impl Decision {
    /// Both hands' stretches, in the order that they start.
    pub(super) fn stretches(&self, rows: &[Row]) -> Vec<Stretch> {
        let mut stretches = Vec::new();
        for side in SIDES {
            let likely: Vec<_> = (0..rows.len()).filter(|&index| rows[index].hands[side].spelling > 0.5).collect();
            for indices in likely.chunk_by(|before, after| after - before <= self.pause) {
                let own = indices[0]..indices[indices.len() - 1] + 1;
                stretches.push(Stretch { side, belief: self.belief(&rows[own.clone()], side), rows: own });
            }
        }
        stretches.sort_by_key(|stretch| stretch.rows.start);
        stretches
    }

    fn belief(&self, rows: &[Row], side: usize) -> f32 {
        let ticks = rows.len() as f32;
        let probabilities = rows.iter().map(|row| row.hands[side].spelling.clamp(LEAST_DOUBT, 1.0 - LEAST_DOUBT));
        let log_odds = probabilities.map(|probability| (probability / (1.0 - probability)).ln()).sum::<f32>() / ticks;
        let logit = self.log_odds * log_odds + self.brevity / ticks + self.bias;
        (1.0 + (-logit).exp()).recip()
    }
}
