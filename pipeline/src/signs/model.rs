//! A pack's encoder and decoder, and the tensors that pass through them.

use std::{ops::Range, time::Duration};

use super::Pack;
use crate::{
    channels::{Channel, Layout, Window},
    inference::{InferenceError, Input, Network, Output, Runtime},
};

pub(super) struct Model {
    encoder: Network,
    decoder: Network,
    layouts: [Layout; 3],
    words: usize,
}

/// A window after the encoder. Its times count from `origin`, so that they stay precise as `f32`.
pub(super) struct Encoded {
    origin: Duration,
    /// For each tick of the hand channel, the log-probabilities of rest, first half and second half.
    pub(super) tags: Vec<[f32; 3]>,
    /// For each channel its states, presence and times, as the decoder takes them.
    memory: Vec<Output>,
}

/// One span after the decoder.
pub(super) struct Decoded {
    /// One for each word, then one for "none of these".
    pub(super) logits: Vec<f32>,
    /// For each channel, a weight for each of its ticks.
    pub(super) attention: [Vec<f32>; 3],
    /// Of unit length. A pack of format 1 gives none.
    pub(super) embedding: Option<Vec<f32>>,
}

impl Model {
    pub(super) fn load(runtime: &Runtime, pack: &Pack, layouts: [Layout; 3]) -> Result<Self, InferenceError> {
        let [encoder, decoder] = pack.networks(runtime)?;
        Ok(Self { encoder, decoder, layouts, words: pack.vocabulary.built_in() })
    }

    pub(super) fn encode(&mut self, window: &Window, withheld: Option<Channel>) -> Result<Encoded, InferenceError> {
        let (origin, mut inputs) = (window.origin(), window.tensors(&self.layouts, withheld));
        let [tags, states @ ..] = self.encoder.run::<4>(&inputs.iter().map(Output::as_input).collect::<Vec<_>>())?;
        for (features, states) in inputs.iter_mut().step_by(3).zip(states) {
            *features = states;
        }
        Ok(Encoded { origin, tags: tags.values.as_chunks().0.to_vec(), memory: inputs })
    }

    pub(super) fn decode(&mut self, encoded: &Encoded, span: &Range<Duration>) -> Result<Decoded, InferenceError> {
        let span = [span.start, span.end].map(|time| time.saturating_sub(encoded.origin).as_secs_f32());
        let inputs: Vec<_> = encoded.memory.iter().map(Output::as_input).chain([Input::Floats(&[2], &span)]).collect();
        let mut outputs = self.decoder.run_all(&inputs)?.into_iter().map(|output| output.values);
        let logits = outputs.next().filter(|logits| logits.len() == self.words + 1).ok_or_else(|| {
            self.decoder.failure(format_args!("it does not score the {} words of the pack's vocabulary", self.words))
        })?;
        Ok(Decoded {
            logits,
            attention: Channel::ALL.map(|_| outputs.next().unwrap_or_default()),
            embedding: outputs.next(),
        })
    }
}

#[cfg(test)]
mod tests {
    use safetensors::SafeTensors;

    use super::*;
    use crate::{
        channels::Extractor,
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
        let mut extractors = Extractor::all(&runtime).unwrap();
        let mut window = Window::default();
        for moment in source::demo().unwrap() {
            let Ok(Moment::Tracked(landmarks)) = moment else { panic!("the demo holds landmarks") };
            for (extractor, ticks) in extractors.iter_mut().zip(&mut window.0) {
                ticks.extend(extractor.extract(&landmarks).map(Result::unwrap).filter(|tick| tick.time.as_secs() < 2));
            }
        }
        let layouts = extractors.each_ref().map(|extractor| extractor.layout().clone());
        let mut model = Model::load(&runtime, &Pack::bundled().unwrap(), layouts).unwrap();
        let encoded = model.encode(&window, None).unwrap();
        let [start, end] = [0, 1].map(|index| Duration::from_secs_f32(expected("span")[index]));
        let decoded = model.decode(&encoded, &(start..end)).unwrap();

        check("tags", encoded.tags.as_flattened(), 0.05);
        check("logits", &decoded.logits, 0.05);
        for ((channel, ticks), attention) in Channel::ALL.into_iter().zip(&window.0).zip(&decoded.attention) {
            let readings =
                ticks.iter().filter_map(|tick| tick.seen.as_ref()).flat_map(|seen| seen.reading.values.clone());
            check(&format!("{}_readings", channel.name()), &readings.collect::<Vec<_>>(), 0.005);
            check(&format!("{}_attention", channel.name()), attention, 0.005);
        }
    }
}
