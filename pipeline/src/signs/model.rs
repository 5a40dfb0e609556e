//! A pack's encoder and decoder, and the tensors that pass through them.

use std::{collections::VecDeque, ops::Range, time::Duration};

use super::Pack;
use crate::{
    channels::{Channel, Layout, Tick},
    inference::{InferenceError, Input, Network, Output, Runtime},
};

/// The latest ticks of each channel.
pub(super) type Window = [VecDeque<Tick>; 3];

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
}

impl Model {
    pub(super) fn load(runtime: &Runtime, pack: &Pack, layouts: [Layout; 3]) -> Result<Self, InferenceError> {
        let encoder = Network::load(runtime, "sign encoder", &pack.encoder)?;
        let decoder = Network::load(runtime, "sign decoder", &pack.decoder)?;
        Ok(Self { encoder, decoder, layouts, words: pack.vocabulary.words().len() })
    }

    pub(super) fn encode(&mut self, window: &Window, withheld: Option<Channel>) -> Result<Encoded, InferenceError> {
        let origin = window.iter().filter_map(|ticks| Some(ticks.front()?.time)).min().unwrap_or_default();
        let mut inputs = Vec::new();
        for ((ticks, layout), channel) in window.iter().zip(&self.layouts).zip(Channel::ALL) {
            // The graph needs a tick in each channel, if only an absent one.
            let (count, [views, width]) = (ticks.len().max(1), layout.features);
            let zeros = |shape: &[usize]| Output { shape: shape.to_vec(), values: vec![0.0; shape.iter().product()] };
            let (mut features, mut present, mut times) =
                (zeros(&[count, views, width]), zeros(&[count]), zeros(&[count]));
            for (index, (tick, row)) in ticks.iter().zip(features.values.chunks_mut(views * width)).enumerate() {
                times.values[index] = tick.time.saturating_sub(origin).as_secs_f32();
                if let Some(seen) = tick.seen.as_ref().filter(|_| withheld != Some(channel)) {
                    row.copy_from_slice(&seen.features.values);
                    present.values[index] = 1.0;
                }
            }
            inputs.extend([features, present, times]);
        }
        let [tags, states @ ..] = self.encoder.run::<4>(&inputs.iter().map(Output::as_input).collect::<Vec<_>>())?;
        for (features, states) in inputs.iter_mut().step_by(3).zip(states) {
            *features = states;
        }
        Ok(Encoded { origin, tags: tags.values.as_chunks().0.to_vec(), memory: inputs })
    }

    pub(super) fn decode(&mut self, encoded: &Encoded, span: &Range<Duration>) -> Result<Decoded, InferenceError> {
        let span = [span.start, span.end].map(|time| time.saturating_sub(encoded.origin).as_secs_f32());
        let inputs: Vec<_> = encoded.memory.iter().map(Output::as_input).chain([Input::Floats(&[2], &span)]).collect();
        let [logits, attention @ ..] = self.decoder.run::<4>(&inputs)?;
        if logits.values.len() != self.words + 1 {
            let cause = format!("it does not score the {} words of the pack's vocabulary", self.words);
            return Err(InferenceError::Network { network: "sign decoder", cause });
        }
        Ok(Decoded { logits: logits.values, attention: attention.map(|weights| weights.values) })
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
            for (extractor, ticks) in extractors.iter_mut().zip(&mut window) {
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
        for ((channel, ticks), attention) in Channel::ALL.into_iter().zip(&window).zip(&decoded.attention) {
            let readings =
                ticks.iter().filter_map(|tick| tick.seen.as_ref()).flat_map(|seen| seen.reading.values.clone());
            check(&format!("{}_readings", channel.name()), &readings.collect::<Vec<_>>(), 0.005);
            check(&format!("{}_attention", channel.name()), attention, 0.005);
        }
    }
}
