//! A pack's encoder and decoder, and the tensors that pass through them.

use std::{iter::repeat, ops::Range, time::Duration};

use super::{Pack, spans::Tag};
use crate::{
    channels::{Channel, Layout, Window},
    inference::{InferenceError, Inputs, Network, Runtime, Tensors},
};

/// What it costs to begin a sign where the encoder does not say, as those of format 2 do not.
const OPENING_COST: f32 = 3.0;

pub(super) struct Model {
    encoder: Network,
    decoder: Network,
    layouts: [Layout; 3],
    words: usize,
}

/// A window after the encoder. Its times count from `origin`, so that they stay precise as `f32`.
pub(super) struct Encoded {
    origin: Duration,
    /// One for each tick of the hand channel.
    pub(super) tags: Vec<Tag>,
    /// For each channel its states, presence and times, as the decoder takes them.
    memory: Tensors,
}

/// One span after the decoder.
pub(super) struct Decoded {
    /// One for each word, then one for "none of these".
    pub(super) logits: Vec<f32>,
    /// For each channel, a weight for each of its ticks.
    pub(super) attention: [Vec<f32>; 3],
    /// Where the span lies among all signs. It is shorter where the pack trusts it less.
    pub(super) embedding: Vec<f32>,
}

impl Model {
    pub(super) fn load(runtime: &Runtime, pack: &Pack, layouts: [Layout; 3]) -> Result<Self, InferenceError> {
        let [encoder, decoder] = pack.networks(runtime)?;
        Ok(Self { encoder, decoder, layouts, words: pack.vocabulary.built_in() })
    }

    pub(super) fn encode(&mut self, window: &Window, withheld: Option<Channel>) -> Result<Encoded, InferenceError> {
        let (origin, mut memory) = (window.origin(), window.inputs(&self.layouts, withheld));
        let mut outputs = self.encoder.infer(&Inputs::default().with_all(&memory))?;
        for (name, features) in memory.iter_mut().step_by(3) {
            *features = outputs.take(&format!("{name}_states"))?;
        }
        let log_probs = outputs.take_flat("tags")?;
        let costs = outputs.take_flat("opening_costs").unwrap_or_default().into_iter().chain(repeat(OPENING_COST));
        let tags =
            log_probs.as_chunks().0.iter().zip(costs).map(|(&log_probs, opening_cost)| Tag { log_probs, opening_cost });
        Ok(Encoded { origin, tags: tags.collect(), memory })
    }

    pub(super) fn decode(&mut self, encoded: &Encoded, span: &Range<Duration>) -> Result<Decoded, InferenceError> {
        let span = [span.start, span.end].map(|time| time.saturating_sub(encoded.origin).as_secs_f32());
        let mut outputs = self.decoder.infer(&Inputs::default().with_all(&encoded.memory).with("span", &span[..]))?;
        let logits = outputs.take_flat("logits")?;
        if logits.len() != self.words + 1 {
            let cause = format!("it does not score the {} words of the pack's vocabulary", self.words);
            return Err(self.decoder.failure(cause));
        }
        let [hand, mouth, pose] = Channel::ALL.map(|it| outputs.take_flat(&format!("{}_attention", it.name())));
        Ok(Decoded { logits, attention: [hand?, mouth?, pose?], embedding: outputs.take_flat("embedding")? })
    }
}

#[cfg(test)]
mod tests {
    use safetensors::SafeTensors;

    use super::*;
    use crate::{
        inference::DeviceRequest,
        source::{self, Moment},
    };

    /// The exporter saves what PyTorch makes of the demo's first two seconds, from landmarks to logits.
    #[test]
    fn onnx_in_rust_agrees_with_pytorch() {
        let saved = SafeTensors::deserialize(include_bytes!("../../../tests/fixtures/pytorch.safetensors")).unwrap();
        let expected = |name: &str| -> Vec<f32> {
            saved.tensor(name).unwrap().data().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
        };
        let check = |name: &str, ours: &[f32], tolerance: f32| {
            assert_eq!(ours.len(), expected(name).len(), "{name}");
            let close = |(ours, theirs): (&f32, f32)| (ours - theirs).abs() < tolerance;
            assert!(ours.iter().zip(expected(name)).all(close), "{name}: {ours:?} is not {:?}", expected(name));
        };

        let runtime = Runtime::start(DeviceRequest::Auto).unwrap();
        let pack = Pack::bundled().unwrap();
        let mut extractors = pack.extractors(&runtime).unwrap();
        let mut window = Window::default();
        for (frame, moment) in source::demo().unwrap().enumerate() {
            let Ok(Moment::Tracked(mut landmarks)) = moment else { panic!("the demo holds landmarks") };
            // Training leaves out the same frames, so this also checks that it fills gaps as the app does.
            if (20..30).contains(&frame) {
                (landmarks.body, landmarks.face) = (None, None);
            }
            for (extractor, ticks) in extractors.iter_mut().zip(&mut window.0) {
                ticks.extend(extractor.extract(&landmarks).map(Result::unwrap).filter(|tick| tick.time.as_secs() < 2));
            }
        }
        let layouts = extractors.each_ref().map(|extractor| extractor.layout().clone());
        let mut model = Model::load(&runtime, &pack, layouts).unwrap();
        let encoded = model.encode(&window, None).unwrap();
        let [start, end] = [0, 1].map(|index| Duration::from_secs_f32(expected("span")[index]));
        let decoded = model.decode(&encoded, &(start..end)).unwrap();

        check("tags", &encoded.tags.iter().flat_map(|tag| tag.log_probs).collect::<Vec<_>>(), 0.05);
        check("logits", &decoded.logits, 0.05);
        for ((channel, ticks), attention) in Channel::ALL.into_iter().zip(&window.0).zip(&decoded.attention) {
            let readings =
                ticks.iter().filter_map(|tick| tick.seen.as_ref()).flat_map(|seen| seen.reading.iter().copied());
            check(&format!("{}_readings", channel.name()), &readings.collect::<Vec<_>>(), 0.005);
            check(&format!("{}_attention", channel.name()), attention, 0.005);
        }
    }
}
