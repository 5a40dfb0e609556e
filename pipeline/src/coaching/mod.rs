//! Checks a learner's attempt at a given sign, and says what to change.
//!
//! The pack is asked only how likely the attempt is to be that sign. It forgives a wrong place or a missing hand, so
//! those are measured against the animated signer. Advice is then tried out: the one thing is made as the signer makes
//! it, and is advised only if the pack is sure of the result.
//! `examples/kiosk.rs` measures both, and `docs/kiosk.md` has the figures.

mod attempt;
mod lifting;

use std::time::Duration;

pub use attempt::Attempt;
use glam::Vec2;
pub use lifting::Lifting;

use crate::{
    Pipeline,
    inference::{InferenceError, Runtime},
    landmarks::{LEFT, Landmarks},
    signs::{Pack, Sign},
    source::animations::{self, Animation},
};

/// The least chance at which an attempt is accepted.
const ACCEPTED: f32 = 0.35;
/// A change must make an attempt this likely to be advised.
const SURE: f32 = 0.9;
/// A change of hand shape must also raise the odds this many times.
const LEAST_GAIN: f32 = 20.0;
/// People's places for one sign differ by up to this, in shoulder widths.
const NEAR_ENOUGH: f32 = 0.4;
/// Signs with less time between them may be the parts of one, if it is no longer than the longest.
const JOINING: Duration = Duration::from_millis(500);
const LONGEST: Duration = Duration::from_secs(4);

/// The one thing to change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Advice {
    /// It was made too low.
    Higher,
    /// It was made too high.
    Lower,
    /// The fingers, or the way that the hand faces.
    HandShape,
    /// The other hand has a part.
    BothHands,
    /// The other hand has none.
    OneHand,
}

/// How an attempt compares with a sign.
#[derive(Debug, Clone)]
pub struct Verdict {
    /// What was judged.
    pub attempt: Attempt,
    /// The chance that it is the sign.
    pub chance: f32,
    /// What to change, if one change is clearly what it needs. An attempt that counts may still be made better.
    pub advice: Option<Advice>,
}

impl Verdict {
    /// Whether it counts as the sign.
    pub fn is_right(&self) -> bool {
        self.chance >= ACCEPTED
    }
}

/// The animated signer's sign for one of a pack's words. In any other sign language, the word has another sign.
pub fn model_of(pack: &Pack, word: &str) -> Option<&'static Animation> {
    animations::find(word).filter(|_| pack.name == animations::LANGUAGE)
}

/// Judges attempts with a pack that names signs.
pub struct Coach {
    pipeline: Pipeline,
    pack: Pack,
    /// The word that the pipeline is listening for.
    word: String,
}

impl Coach {
    /// Loads the pack's networks.
    pub fn new(runtime: &Runtime, pack: &Pack) -> Result<Self, InferenceError> {
        let mut pack = pack.clone();
        // With no rivals, anything would pass for a taught sign.
        pack.vocabulary.use_built_in(true);
        Ok(Self { pipeline: Pipeline::new(runtime, &pack)?, pack, word: String::new() })
    }

    /// Judges the last of some signs that were found in `frames`: alone, and with those that run into it, since a
    /// sign of two parts may have been cut in two. `None` if nobody was seen.
    pub fn judge(
        &mut self,
        word: &str,
        frames: &[Landmarks],
        signs: &[Sign],
    ) -> Result<Option<Verdict>, InferenceError> {
        let Some((last, earlier)) = signs.split_last() else { return Ok(None) };
        let mut starts = vec![last.start, last.start];
        for sign in earlier.iter().rev() {
            if sign.end + JOINING < starts[1] || sign.start + LONGEST < last.end {
                break;
            }
            starts[1] = sign.start;
        }
        starts.dedup();
        let mut best: Option<(Attempt, f32)> = None;
        for attempt in starts.into_iter().filter_map(|start| Attempt::new(frames, &(start..last.end))) {
            let chance = self.chance(word, &attempt)?;
            if best.as_ref().is_none_or(|(_, best)| chance > *best) {
                best = Some((attempt, chance));
            }
        }
        // What the captions show as the word must never be refused.
        let is_read = last.word.as_ref().is_some_and(|read| self.pack.vocabulary.same_sign(read, word));
        best.map(|(attempt, chance)| self.verdict(word, attempt, if is_read { chance.max(SURE) } else { chance }))
            .transpose()
    }

    /// Judges one attempt.
    pub fn compare(&mut self, word: &str, attempt: Attempt) -> Result<Verdict, InferenceError> {
        let chance = self.chance(word, &attempt)?;
        self.verdict(word, attempt, chance)
    }

    fn verdict(&mut self, word: &str, attempt: Attempt, chance: f32) -> Result<Verdict, InferenceError> {
        let advice = model_of(&self.pack, word).map(|model| self.advise(word, model, &attempt, chance)).transpose()?;
        Ok(Verdict { attempt, chance, advice: advice.flatten() })
    }

    /// An attempt with two faults is no near miss, and gets no advice.
    fn advise(
        &mut self,
        word: &str,
        model: &Animation,
        attempt: &Attempt,
        chance: f32,
    ) -> Result<Option<Advice>, InferenceError> {
        let (offset, needs_both) = (attempt.misplacement(model), model.at(0.0).hands[LEFT].is_some());
        let (has_hands, [is_centred, is_level]) =
            (needs_both == attempt.uses_both_hands(), offset.to_array().map(|apart| apart.abs() <= NEAR_ENOUGH));
        let (advice, changed) = match (is_level, has_hands) {
            (false, true) if offset.y > 0.0 => (Advice::Higher, attempt.moved(offset * Vec2::NEG_Y)),
            (false, true) if offset.y < 0.0 => (Advice::Lower, attempt.moved(offset * Vec2::NEG_Y)),
            (true, false) if needs_both => (Advice::BothHands, attempt.with_other_hand_of(model)),
            (true, false) => (Advice::OneHand, attempt.with_other_hand_of(model)),
            (true, true) if is_centred && chance < SURE => (Advice::HandShape, attempt.shaped_like(model)),
            _ => return Ok(None),
        };
        let after = self.chance(word, &changed)?;
        let is_needed = advice != Advice::HandShape || odds(after) >= LEAST_GAIN * odds(chance);
        Ok((after >= SURE && is_needed).then_some(advice))
    }

    fn chance(&mut self, word: &str, attempt: &Attempt) -> Result<f32, InferenceError> {
        if self.word != word {
            if !self.pack.vocabulary.restrict([word]) {
                return Ok(0.0);
            }
            self.pipeline.controls().set_vocabulary(self.pack.vocabulary.clone());
            word.clone_into(&mut self.word);
        }
        Ok(self.pipeline.look_up(&attempt.frames)?.map_or(0.0, |sign| sign.confidence))
    }
}

fn odds(chance: f32) -> f32 {
    chance / (1.0 - chance).max(f32::EPSILON)
}
