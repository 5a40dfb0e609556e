//! Runs the letter network over the newest ticks.

use std::{collections::VecDeque, time::Duration};

use ndarray::Array3;

use crate::{
    channels::{Layout, Tick},
    inference::{InferenceError, Inputs, Network},
    landmarks::SIDES,
};

/// What the network makes of one hand at one tick, as probabilities.
#[derive(Debug, Clone, Default)]
pub(super) struct Classes {
    /// That it is spelling, which includes passing from one letter to the next.
    pub(super) spelling: f32,
    /// That it shows a character.
    pub(super) letter: f32,
    /// That it shows each character. They are all zero, or absent, while the hand is out of view.
    pub(super) characters: Vec<f32>,
}

/// Both hands at one tick.
#[derive(Debug, Clone, Default)]
pub(super) struct Row {
    pub(super) time: Duration,
    pub(super) hands: [Classes; 2],
}

pub(super) struct Classifier {
    network: Network,
    layout: Layout,
    reach: usize,
    /// The ticks that the next rows depend on.
    recent: VecDeque<Tick>,
}

impl Classifier {
    pub(super) fn new(network: Network, layout: Layout, reach: usize) -> Self {
        Self { network, layout, reach, recent: VecDeque::new() }
    }

    pub(super) fn reset(&mut self) {
        self.recent.clear();
    }

    /// Rows for the earlier ticks that these new ones bear on, and then for these.
    pub(super) fn classify(&mut self, ticks: &[Tick]) -> Result<Vec<Row>, InferenceError> {
        self.recent.drain(..self.recent.len().saturating_sub(2 * self.reach));
        let first = self.recent.len().saturating_sub(self.reach);
        self.recent.extend(ticks.iter().cloned());
        if ticks.is_empty() || self.recent.range(first..).all(|tick| tick.seen.is_none()) {
            return Ok(ticks.iter().map(|tick| Row { time: tick.time, ..Row::default() }).collect());
        }
        let [sides, width] = self.layout.features;
        let mut features = Array3::<f32>::zeros((self.recent.len(), sides, width));
        for (tick, mut row) in self.recent.iter().zip(features.outer_iter_mut()) {
            if let Some(seen) = &tick.seen {
                row.iter_mut().zip(&seen.features).for_each(|(value, feature)| *value = *feature);
            }
        }
        let classes: Array3<f32> =
            self.network.infer(&Inputs::default().with("features", &features))?.take("classes")?;
        let rows = self.recent.iter().zip(classes.outer_iter()).skip(first).map(|(tick, both)| {
            let hands = SIDES.map(|side| Classes {
                spelling: both[[side, 0]],
                letter: both[[side, 1]],
                characters: both.row(side).iter().skip(2).copied().collect(),
            });
            Row { time: tick.time, hands }
        });
        Ok(rows.collect())
    }
}
