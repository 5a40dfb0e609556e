//! An encoder, and a decoder that takes one step at a time, as this project's training exports them.
//! `docs/packs.md` gives their inputs and outputs.

use ndarray::{Array1, Array2, Array3, ArrayViewMut1, Axis, s};

use super::{
    InferenceError, Inputs, Network, Outputs, Tensors,
    search::{Hypothesis, Search, log_softmax},
};

/// Where a search starts and stops.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Limits {
    /// The decoder's first input.
    pub(crate) start: usize,
    pub(crate) end: usize,
    pub(crate) longest: usize,
}

/// What the decoder made of one step of a given sentence.
pub(crate) struct Step {
    pub(crate) log_probs: Array1<f32>,
    /// For each memory, a weight for each tick.
    pub(crate) attention: Vec<Vec<f32>>,
}

pub(crate) struct EncoderDecoder {
    encoder: Network,
    decoder: Network,
    cache_width: usize,
}

impl EncoderDecoder {
    pub(crate) fn new(encoder: Network, decoder: Network) -> Result<Self, InferenceError> {
        Ok(Self { cache_width: decoder.property("cache_width")?, encoder, decoder })
    }

    /// The memories that the decoder reads.
    pub(crate) fn encode(&mut self, inputs: &Inputs<'_>) -> Result<Tensors, InferenceError> {
        Ok(self.encoder.infer(inputs)?.into_tensors())
    }

    pub(crate) fn encode_tokens(&mut self, tokens: &[usize]) -> Result<Tensors, InferenceError> {
        let tokens: Array1<_> = tokens.iter().map(|&token| token as i64).collect();
        self.encode(&Inputs::default().with("words", &tokens))
    }

    /// The hypotheses, best first.
    ///
    /// `score` turns a hypothesis's logits into the log-probabilities of its next token: [`log_softmax`], and whatever
    /// the caller rules out. Its error ends the search.
    pub(crate) fn search<E: From<InferenceError>>(
        &mut self,
        memory: &Tensors,
        search: Search,
        limits: Limits,
        mut score: impl FnMut(&Hypothesis, ArrayViewMut1<'_, f32>) -> Result<(), E>,
    ) -> Result<Vec<Hypothesis>, E> {
        let mut past = self.empty_past();
        search.run(limits.end, limits.longest, |hypotheses| {
            let parents: Vec<_> = hypotheses.iter().map(|it| it.parent).collect();
            let last = hypotheses.iter().map(|it| it.tokens.last().copied().unwrap_or(limits.start));
            past = past.select(Axis(0), &parents);
            let (mut logits, _) = self.advance(last, &mut past, memory)?;
            hypotheses.iter().zip(logits.rows_mut()).try_for_each(|(hypothesis, row)| score(hypothesis, row))?;
            Ok(logits)
        })
    }

    /// Steps through a given sentence. Step `i` scores `tokens[i]`.
    pub(crate) fn follow(
        &mut self,
        memory: &Tensors,
        start: usize,
        tokens: &[usize],
    ) -> Result<Vec<Step>, InferenceError> {
        let mut past = self.empty_past();
        let step = |&last| {
            let (logits, mut rest) = self.advance([last].into_iter(), &mut past, memory)?;
            let mut log_probs = logits.index_axis_move(Axis(0), 0);
            log_softmax(log_probs.view_mut());
            // Each memory comes with its presence.
            let attention = (0..memory.len() / 2).map(|index| rest.take_flat(&format!("attention{index}")));
            Ok(Step { log_probs, attention: attention.collect::<Result<_, _>>()? })
        };
        [start].iter().chain(tokens).take(tokens.len()).map(step).collect()
    }

    /// `[hypotheses, steps, cache_width]`, which starts as one row of zeros.
    fn empty_past(&self) -> Array3<f32> {
        Array3::zeros((1, 1, self.cache_width))
    }

    /// Adds a step to `past`, and returns `[hypotheses, vocabulary]` logits and the other outputs.
    fn advance(
        &mut self,
        last: impl Iterator<Item = usize>,
        past: &mut Array3<f32>,
        memory: &Tensors,
    ) -> Result<(Array2<f32>, Outputs), InferenceError> {
        let last: Array1<_> = last.map(|token| token as i64).collect();
        let inputs = Inputs::default().with("words", &last).with("past", &*past).with_all(memory);
        let mut outputs = self.decoder.infer(&inputs)?;
        let (logits, cache): (Array2<_>, Array2<_>) = (outputs.take("logits")?, outputs.take("cache")?);
        let (rows, steps, width) = past.dim();
        if logits.nrows() != rows || cache.dim() != (rows, width) {
            return Err(self.failure("its outputs are not a decoder's"));
        }
        let mut longer = Array3::zeros((rows, steps + 1, width));
        longer.slice_mut(s![.., ..steps, ..]).assign(past);
        longer.index_axis_mut(Axis(1), steps).assign(&cache);
        *past = longer;
        Ok((logits, outputs))
    }

    /// An error about the decoder.
    pub(crate) fn failure(&self, cause: impl std::fmt::Display) -> InferenceError {
        self.decoder.failure(cause)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        bundled,
        inference::{DeviceRequest, Runtime},
    };

    #[test]
    fn each_beam_keeps_its_own_cache() {
        let runtime = Runtime::start(DeviceRequest::Auto).unwrap();
        let load = |onnx| Network::load(&runtime, "text", onnx).unwrap();
        let mut model = EncoderDecoder::new(load(bundled::TEXT_ENCODER), load(bundled::TEXT_DECODER)).unwrap();
        let memory = model.encode_tokens(&[2, 300, 41, 977, 0]).unwrap();
        let (search, limits) = (Search { beams: 4, length_penalty: 1.0 }, Limits { start: 3, end: 0, longest: 6 });
        let score = |_: &Hypothesis, logits: ArrayViewMut1<'_, f32>| {
            log_softmax(logits);
            Ok::<_, InferenceError>(())
        };
        let found = model.search(&memory, search, limits, score).unwrap();
        assert!(found.len() == 4 && found.iter().any(|it| it.tokens.len() > 1));
        for hypothesis in found {
            let alone = model.follow(&memory, limits.start, &hypothesis.tokens).unwrap();
            for ((step, token), log_prob) in alone.iter().zip(hypothesis.tokens).zip(hypothesis.log_probs) {
                assert!((step.log_probs[token] - log_prob).abs() < 1e-3);
            }
        }
    }
}
