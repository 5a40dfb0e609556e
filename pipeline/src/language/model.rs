//! The translator's networks and subwords: hypotheses for a sentence, and the probability of a given one.

use kitoken::Kitoken;
use ndarray::ArrayViewMut1;

use super::{Language, lexicon::Lexicon};
use crate::{
    bundled,
    inference::{
        InferenceError, Network, Runtime, Tensors,
        encoder_decoder::{EncoderDecoder, Limits},
        search::{self, Search, keep_only, log_softmax, log_sum_exp},
    },
};

/// The piece that ends a sentence, and the one for a character that the model has never seen.
const END: usize = 0;
const UNKNOWN: usize = 1;

pub(super) struct Hypothesis {
    pub(super) text: String,
    /// Of each piece, and of the end.
    pub(super) log_probs: Vec<f32>,
}

/// What a search may write, in pieces.
pub(super) struct Constraints {
    pub(super) allowed: Vec<usize>,
    /// A sentence cannot end before it has one piece from each of these.
    pub(super) required: Vec<Vec<usize>>,
}

pub(super) struct Model {
    networks: EncoderDecoder,
    subwords: Kitoken,
}

impl Model {
    pub(super) fn load(runtime: &Runtime) -> Result<(Self, Lexicon), InferenceError> {
        let (networks, lexicon) = crate::threads::beside(
            || {
                let encoder = Network::load(runtime, "text encoder", bundled::TEXT_ENCODER)?;
                EncoderDecoder::new(encoder, Network::load(runtime, "text decoder", bundled::TEXT_DECODER)?)
            },
            || serde_json::from_slice(bundled::LEXICON),
        );
        let networks = networks?;
        let subwords = Kitoken::from_sentencepiece_slice(bundled::SUBWORDS).map_err(|cause| networks.failure(cause))?;
        let lexicon = lexicon.map_err(|cause| networks.failure(cause))?;
        Ok((Self { networks, subwords }, lexicon))
    }

    /// Best first.
    pub(super) fn search(
        &mut self,
        lexicon: &Lexicon,
        source: &str,
        [from, to]: [Language; 2],
        beams: usize,
        constraints: Option<&Constraints>,
    ) -> Result<Vec<Hypothesis>, InferenceError> {
        let (memory, length) = self.encode(lexicon.tags[&from], source)?;
        let limits = Limits { start: lexicon.tags[&to], end: END, longest: 2 * length + 8 };
        let score = |so_far: &search::Hypothesis, mut logits: ArrayViewMut1<'_, f32>| {
            keep_only(logits.view_mut(), &lexicon.pieces[&to]);
            log_softmax(logits.view_mut());
            if let Some(Constraints { allowed, required }) = constraints {
                let end = logits[END];
                keep_only(logits.view_mut(), allowed);
                if required.iter().all(|any| any.iter().any(|piece| so_far.tokens.contains(piece))) {
                    logits[END] = end;
                }
            }
            Ok::<_, InferenceError>(())
        };
        let found = self.networks.search(&memory, Search { beams, length_penalty: 1.0 }, limits, score)?;
        // One that never came to an end has lost its way.
        let ended = found.into_iter().filter(|it| it.has_ended).filter_map(|it| {
            let pieces: Vec<_> = it.tokens.iter().map(|&piece| piece as u32).collect();
            let text = String::from_utf8(self.subwords.decode(pieces, false).ok()?).ok()?.trim().to_owned();
            let end = it.log_prob - it.log_probs.iter().sum::<f32>();
            Some(Hypothesis { text, log_probs: [it.log_probs, vec![end]].concat() })
        });
        Ok(ended.collect())
    }

    /// The log-probability of each piece of `target`, and of its end, as a translation of `source`.
    pub(super) fn score(
        &mut self,
        lexicon: &Lexicon,
        [source, target]: [&str; 2],
        [from, to]: [Language; 2],
    ) -> Result<Vec<f32>, InferenceError> {
        let (memory, _) = self.encode(lexicon.tags[&from], source)?;
        let pieces = [self.pieces(&uncapitalised(target)), vec![END]].concat();
        let steps = self.networks.follow(&memory, lexicon.tags[&to], &pieces)?;
        let log_probs = steps.iter().zip(pieces).map(|(step, piece)| {
            let whole = log_sum_exp(lexicon.pieces[&to].iter().map(|&own| step.log_probs[own]));
            (step.log_probs[piece] - whole).min(0.0)
        });
        Ok(log_probs.collect())
    }

    /// The memory of a sentence, and its length in pieces.
    fn encode(&mut self, tag: usize, source: &str) -> Result<(Tensors, usize), InferenceError> {
        let pieces = self.pieces(&uncapitalised(source));
        Ok((self.networks.encode_tokens(&[&[tag], &pieces[..], &[END]].concat())?, pieces.len()))
    }

    pub(super) fn pieces(&self, text: &str) -> Vec<usize> {
        let pieces = self.subwords.encode(text, false);
        pieces.map_or(vec![UNKNOWN], |pieces| pieces.into_iter().map(|piece| piece as usize).collect())
    }
}

/// The model reads and writes sentences without their first capital.
fn uncapitalised(sentence: &str) -> String {
    let mut characters = sentence.chars();
    characters.next().into_iter().flat_map(char::to_lowercase).chain(characters).collect()
}

#[cfg(test)]
mod tests {
    use safetensors::SafeTensors;

    use super::*;
    use crate::inference::DeviceRequest;

    /// The exporter saves PyTorch's probabilities for one pair, which it decoded all at once.
    #[test]
    fn subwords_and_cached_decoding_in_rust_agree_with_pytorch() {
        let saved = SafeTensors::deserialize(include_bytes!("../../../tests/fixtures/language.safetensors")).unwrap();
        let expected = saved.tensor("log_probs").unwrap();
        let expected: Vec<_> = expected.data().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        let (mut model, lexicon) = Model::load(&Runtime::start(DeviceRequest::Auto).unwrap()).unwrap();
        let pair = [
            "my grandmother's neighbour isn't ① at ㊀, is she?",
            "die Nachbarin meiner Großmutter ist um ㊀ nicht ①, oder?",
        ];
        let found = model.score(&lexicon, pair, [Language::En, Language::De]).unwrap();
        assert!(
            found.len() == expected.len() && found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 0.2),
            "{found:?}"
        );
    }
}
