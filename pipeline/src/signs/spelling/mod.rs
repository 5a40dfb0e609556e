//! Fingerspelling. A small network says at each tick whether each hand is spelling, and what. A stretch of such
//! ticks that is believed becomes a word, and takes the place of any signs that were seen in it.

mod classifier;
mod letters;
mod merger;
mod stretch;
#[cfg(test)]
mod tests;
mod word;

use std::time::Duration;

use classifier::Classifier;
use merger::Merger;
use serde::Deserialize;

use super::{Reading, Sign};
use crate::{
    bundled,
    channels::{Layout, Tick},
    inference::{InferenceError, Network, Runtime},
};

/// What training stored with the network.
#[derive(Deserialize)]
struct Facts {
    /// How many ticks to either side a tick's classes can depend on.
    reach: usize,
    decision: stretch::Decision,
    #[serde(flatten)]
    decoder: word::Decoder,
}

pub(super) struct Speller {
    classifier: Classifier,
    merger: Merger,
    /// The confidence at which the pack shows a word.
    pack_threshold: f32,
}

impl Speller {
    pub(super) fn load(runtime: &Runtime, layout: Layout, pack_threshold: f32) -> Result<Self, InferenceError> {
        let network = Network::load(runtime, "letter", bundled::LETTERS)?;
        let facts: Facts = network.property("spelling")?;
        Ok(Self {
            classifier: Classifier::new(network, layout, facts.reach),
            merger: Merger::new(facts),
            pack_threshold,
        })
    }

    pub(super) fn reset(&mut self) {
        self.classifier.reset();
        self.merger.reset();
    }

    /// Takes the hand channel's new ticks, which also revise the classes of the last few.
    pub(super) fn watch(&mut self, ticks: &[Tick]) -> Result<(), InferenceError> {
        self.merger.revise(ticks.len(), self.classifier.classify(ticks)?);
        Ok(())
    }

    /// Puts finished words among a step's signs, and holds back the signs that lie in an unfinished one.
    pub(super) fn merge(&mut self, signs: Reading, now: Duration, is_live: bool, is_last: bool) -> Reading {
        self.merger.merge(signs, now, is_live, is_last)
    }

    /// What an input of one sign is: its spelling or the sign.
    pub(super) fn rival_of(&self, sign: Sign) -> Sign {
        let is_sure = sign.confidence >= self.pack_threshold;
        self.merger.rival_of(sign, is_sure)
    }
}
