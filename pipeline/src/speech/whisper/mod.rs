//! Runs a Whisper of any size on one phrase.

mod checkpoint;
mod graphs;
mod mel;

use std::{collections::HashMap, path::Path, sync::Arc};

use checkpoint::{Sizes, SpecialTokens, Weights};
use graphs::{HEAD_WIDTH, POSITIONS, Product, TEXT_POSITIONS};
use mel::{HOP, Spectrogram};
use ndarray::{Array1, Array2, ArrayD, Axis};

use super::SpeechError;
use crate::{
    audio::SPEECH_RATE,
    inference::{
        Device, InferenceError, Inputs, Network, Runtime, Tensors, Workload, has_vnni,
        search::{Hypothesis, Search},
    },
    threads::beside,
};

const SEARCH: Search = Search { beams: 4, length_penalty: 1.0 };
/// In log-probability: how far behind the best a beam may fall.
const MARGIN: f32 = 2.5;
/// Of the silence after a phrase: how many positions are all computed, and then one in how many.
const NEAR: usize = 25;
const STRIDE: usize = 13;
/// The samples in one of the encoder's positions.
const POSITION: usize = 2 * HOP;
/// Speech comes at half this rate, so a hypothesis that goes past it is repeating itself.
const MOST_TOKENS_A_SECOND: usize = 12;
/// A logit that rules a token out. Not minus infinity, which some kernels turn into NaN.
const NEVER: f32 = -1e4;

/// The graphs and tables of one model, from which any number of [`Whisper`]s can start.
pub(super) struct Blueprint {
    encoder: Vec<u8>,
    decoder: Vec<u8>,
    tables: Arc<Tables>,
}

struct Tables {
    sizes: Sizes,
    special: SpecialTokens,
    vocabulary: HashMap<usize, Vec<u8>>,
    spectrogram: Spectrogram,
    /// Added to the logits: of nothing, and of all but text and its end.
    no_mask: Array1<f32>,
    text_mask: Array1<f32>,
}

impl Blueprint {
    pub(super) fn read(runtime: &Runtime, folder: &Path) -> Result<Self, SpeechError> {
        let weights = Weights::open(folder)?;
        let sizes: Sizes = checkpoint::read_json(folder, "config.json")?;
        let special: SpecialTokens = checkpoint::read_json(folder, "generation_config.json")?;
        if special.lang_to_id.values().chain([&special.no_timestamps]).any(|&token| token >= sizes.vocab_size) {
            return Err(checkpoint::unusable(folder, "its two configs belong to different models"));
        }
        let product = match runtime.device() {
            Device::Cuda => Product::Blockwise,
            // An x86 without VNNI adds pairs of products in 16 bits, which only 7-bit weights are sure to fit.
            Device::Cpu if cfg!(target_arch = "x86_64") && !has_vnni() => Product::Rowwise { most: 63 },
            Device::Cpu => Product::Rowwise { most: 127 },
        };
        let (decoder, (encoder, vocabulary)) = beside(
            || graphs::decoder(&weights, sizes),
            || (graphs::encoder(&weights, sizes, product), checkpoint::read_vocabulary(folder)),
        );
        let (encoder, decoder, vocabulary) = (encoder?, decoder?, vocabulary?);
        let is_text = |token| token <= special.end && !special.suppress_tokens.contains(&token);
        let text_mask = (0..sizes.vocab_size).map(|token| if is_text(token) { 0.0 } else { NEVER }).collect();
        let (spectrogram, no_mask) = (Spectrogram::new(sizes.num_mel_bins), Array1::zeros(sizes.vocab_size));
        let tables = Arc::new(Tables { sizes, special, vocabulary, spectrogram, no_mask, text_mask });
        Ok(Self { encoder, decoder, tables })
    }

    pub(super) fn start(&self, runtime: &Runtime) -> Result<Whisper, InferenceError> {
        let load = |name, onnx| Network::load_for(runtime, name, onnx, Workload::Heavy { threads: 1 });
        let (encoder, decoder) =
            beside(|| load("speech encoder", &self.encoder), || load("speech decoder", &self.decoder));
        Ok(Whisper { encoder: encoder?, decoder: decoder?, tables: self.tables.clone() })
    }
}

pub(super) struct Whisper {
    encoder: Network,
    decoder: Network,
    tables: Arc<Tables>,
}

/// A phrase after the encoder and the decoder's first step.
pub(super) struct Encoded {
    /// The encoder's outputs, and its `log_counts`.
    memory: Tensors,
    cache: Cache,
    longest: usize,
    /// The log-probability of each token after the start: a language, or that there is no speech.
    first: Array1<f32>,
}

/// The decoder's keys and values, under the names of its inputs.
#[derive(Clone)]
struct Cache {
    tensors: Tensors,
    steps: usize,
}

impl Whisper {
    /// `samples` are at most 30 s long.
    pub(super) fn encode(&mut self, samples: &[f32]) -> Result<Encoded, InferenceError> {
        let Tables { sizes, special, spectrogram, .. } = &*self.tables.clone();
        let places = Places::of(samples.len());
        let mel = spectrogram.of(samples, 2 * places.convolved).insert_axis(Axis(0));
        let inputs = Inputs::default().with("mel", &mel).with("rows", &places.rows);
        let inputs = inputs.with("positions", &places.positions).with("log_counts", &places.log_counts);
        let mut memory = self.encoder.infer(&inputs)?.into_tensors();
        memory.push(("log_counts".to_owned(), Array1::from(places.log_counts).into_dyn()));

        let empty = ArrayD::zeros(vec![1, sizes.width / HEAD_WIDTH, 0, HEAD_WIDTH]);
        let names =
            (0..sizes.decoder_layers).flat_map(|layer| ["keys", "values"].map(|it| format!("past_{it}{layer}")));
        let mut cache = Cache { tensors: names.map(|name| (name, empty.clone())).collect(), steps: 0 };
        let first = self.step(&memory, &mut cache, &[(0, special.start)], false)?.index_axis_move(Axis(0), 0);
        let longest = (10 + MOST_TOKENS_A_SECOND * samples.len() / SPEECH_RATE as usize).min(TEXT_POSITIONS - 4);
        Ok(Encoded { memory, cache, longest, first })
    }

    /// The probability that a phrase holds no speech.
    pub(super) fn no_speech(&self, phrase: &Encoded) -> f32 {
        phrase.first[self.tables.special.no_speech()].exp()
    }

    /// Each language's code and log-probability, but for a constant.
    pub(super) fn languages<'a>(&'a self, phrase: &'a Encoded) -> impl Iterator<Item = (&'a str, f32)> + Clone {
        let languages = self.tables.special.lang_to_id.iter();
        languages.map(|(tag, &token)| (tag.trim_matches(['<', '|', '>']), phrase.first[token]))
    }

    /// The likeliest text in a language. `proceed` is asked before each token, and its error ends the search.
    pub(super) fn decode<E: From<InferenceError>>(
        &mut self,
        phrase: &Encoded,
        language: &str,
        mut proceed: impl FnMut() -> Result<(), E>,
    ) -> Result<Hypothesis, E> {
        let (special, mut cache) = (&self.tables.clone().special, phrase.cache.clone());
        let tag = special.lang_to_id.get(&format!("<|{language}|>"));
        let tag = tag.ok_or_else(|| self.decoder.failure(format_args!("it does not know the language {language}")))?;
        for token in [*tag, special.task_to_id.transcribe] {
            self.step(&phrase.memory, &mut cache, &[(0, token)], false)?;
        }
        let found = SEARCH.run_pruned(MARGIN, special.end, phrase.longest, |hypotheses| {
            proceed()?;
            let last = |it: &Hypothesis| (it.parent, it.tokens.last().copied().unwrap_or(special.no_timestamps));
            let beams: Vec<_> = hypotheses.iter().map(last).collect();
            let mut log_probs = self.step(&phrase.memory, &mut cache, &beams, true)?;
            if hypotheses[0].tokens.is_empty() {
                log_probs[[0, special.end]] = f32::NEG_INFINITY;
            }
            Ok::<_, E>(log_probs)
        })?;
        Ok(found.into_iter().find(|it| it.has_ended).unwrap_or_default())
    }

    /// A token's part of the text, which may be part of a character.
    pub(super) fn bytes_of(&self, token: usize) -> &[u8] {
        self.tables.vocabulary.get(&token).map_or(&[], Vec::as_slice)
    }

    /// `[beams, vocabulary]` log-probabilities. Each beam is its parent's row of the cache, and its last token.
    fn step(
        &mut self,
        memory: &Tensors,
        cache: &mut Cache,
        beams: &[(usize, usize)],
        is_text: bool,
    ) -> Result<Array2<f32>, InferenceError> {
        let (parents, tokens): (Vec<_>, Vec<_>) = beams.iter().map(|beam| (beam.0 as i64, beam.1 as i64)).unzip();
        let (step, mask) = ([cache.steps as i64], if is_text { &self.tables.text_mask } else { &self.tables.no_mask });
        let inputs = Inputs::default().with("tokens", &tokens).with("parents", &parents).with("positions", &step);
        let mut outputs = self.decoder.infer(&inputs.with("mask", mask).with_all(memory).with_all(&cache.tensors))?;
        for (name, tensor) in &mut cache.tensors {
            *tensor = outputs.take(name.trim_start_matches("past_"))?;
        }
        cache.steps += 1;
        outputs.take("log_probs")
    }
}

/// Which of its 1,500 positions the encoder computes.
///
/// Whisper learned from 30 s windows that are padded with silence, and repeats itself when the padding is left out.
/// But silent positions differ little, so one in every few is computed, and attention counts it for those between.
struct Places {
    /// How many positions the convolutions compute: the sound's, and a few of silence.
    convolved: usize,
    rows: Vec<i64>,
    positions: Vec<i64>,
    log_counts: Vec<f32>,
}

impl Places {
    fn of(samples: usize) -> Self {
        let sounding = samples.div_ceil(POSITION);
        // The row that neither the sound nor the convolutions' own padding reaches.
        let (silent, dense) = (sounding + 3, (sounding + NEAR).min(POSITIONS));
        let sparse = (dense..POSITIONS).step_by(STRIDE).map(|at| (at, STRIDE.min(POSITIONS - at)));
        let runs = (0..dense).map(|at| (at, 1)).chain(sparse);
        let (positions, log_counts): (Vec<_>, _) =
            runs.map(|(at, count)| ((at + count / 2) as i64, (count as f32).ln())).unzip();
        let rows = positions.iter().map(|&position| position.min(silent as i64)).collect();
        Self { convolved: silent + 2, rows, positions, log_counts }
    }
}
