//! The beam search, for whatever writes one word after another: sentences from signing, and translations.

pub(crate) use super::search::{Search, log_sum_exp};
use super::{InferenceError, Input, Network, Output};

/// The word that ends a sentence.
pub(crate) const END: usize = 0;

/// What one search may write.
pub(crate) struct Bounds<'a> {
    /// The decoder's first input.
    pub(crate) start: usize,
    pub(crate) longest: usize,
    /// The words that probabilities are shared among, if not all.
    pub(crate) language: Option<&'a [usize]>,
    /// Those of them that may be chosen, if not all.
    pub(crate) allowed: Option<&'a [usize]>,
}

/// One word, as it was chosen.
#[derive(Debug, Clone)]
pub(crate) struct Chosen {
    pub(crate) word: usize,
    pub(crate) log_chance: f32,
}

/// What the decoder made of one step of a given sentence.
pub(crate) struct Step {
    pub(crate) log_chances: Vec<f32>,
    /// For each memory, a weight for each tick.
    pub(crate) attention: Vec<Vec<f32>>,
}

#[derive(Clone)]
struct Beam {
    words: Vec<Chosen>,
    total: f32,
    /// A row of zeros, then the decoder's cache for each step so far.
    past: Vec<f32>,
}

/// An encoder, and a decoder that takes one step at a time. `docs/packs.md` gives their inputs.
pub(crate) struct Writer {
    encoder: Network,
    decoder: Network,
    cache_width: usize,
}

impl Writer {
    pub(crate) fn new(encoder: Network, decoder: Network) -> Result<Self, InferenceError> {
        Ok(Self { cache_width: decoder.property("cache_width")?, encoder, decoder })
    }

    /// What the decoder reads.
    pub(crate) fn encode(&mut self, inputs: &[Input<'_>]) -> Result<Vec<Output>, InferenceError> {
        self.encoder.run_all(inputs)
    }

    pub(crate) fn encode_words(&mut self, words: &[usize]) -> Result<Vec<Output>, InferenceError> {
        let words: Vec<_> = words.iter().map(|&word| word as i64).collect();
        self.encode(&[Input::Integers(&[words.len()], &words)])
    }

    /// Sentences without their ends, best first, each with its log-probability. One that reaches the longest length is cut off there.
    pub(crate) fn search(
        &mut self,
        memory: &[Output],
        search: Search,
        bounds: &Bounds<'_>,
    ) -> Result<Vec<(Vec<Chosen>, f32)>, InferenceError> {
        let penalised = |beam: &Beam| beam.total / ((5 + beam.words.len()) as f32 / 6.0).powf(search.length_penalty);
        let (mut beams, mut ended) = (vec![self.empty_beam()], Vec::new());
        for _ in 0..bounds.longest {
            let outputs = self.advance(&beams, bounds.start, memory)?;
            let all: Vec<_> = if bounds.language.is_none() { (0..outputs[0].shape[1]).collect() } else { Vec::new() };
            let language = bounds.language.unwrap_or(&all);
            // Each sentence that ends takes its beam with it.
            let width = search.beams - ended.len();
            let mut best: Vec<(f32, usize, Chosen)> = Vec::new();
            for (index, beam) in beams.iter().enumerate() {
                let logits = outputs[0].row(index);
                let whole = log_sum_exp(language.iter().map(|&word| logits[word]));
                for &word in bounds.allowed.unwrap_or(language) {
                    let log_chance = logits[word] - whole;
                    let total = beam.total + log_chance;
                    if best.get(width - 1).is_none_or(|worst| total > worst.0) {
                        best.insert(
                            best.partition_point(|other| other.0 >= total),
                            (total, index, Chosen { word, log_chance }),
                        );
                        best.truncate(width);
                    }
                }
            }
            let grown = best.into_iter().map(|(total, index, chosen)| Beam {
                words: [&beams[index].words[..], &[chosen]].concat(),
                total,
                past: [&beams[index].past, outputs[1].row(index)].concat(),
            });
            let (done, growing): (Vec<_>, _) =
                grown.partition(|beam| beam.words.last().is_some_and(|last| last.word == END));
            ended.extend(done);
            beams = growing;
            if beams.is_empty() {
                break;
            }
        }
        ended.extend(beams);
        ended.sort_by(|a, b| penalised(b).total_cmp(&penalised(a)));
        Ok(ended
            .into_iter()
            .map(|beam| (beam.words.into_iter().filter(|it| it.word != END).collect(), beam.total))
            .collect())
    }

    /// Steps through a given sentence.
    pub(crate) fn follow(
        &mut self,
        memory: &[Output],
        start: usize,
        words: &[usize],
    ) -> Result<Vec<Step>, InferenceError> {
        let mut beam = [self.empty_beam()];
        let step = |&word| {
            let outputs = self.advance(&beam, start, memory)?;
            beam[0].words.push(Chosen { word, log_chance: 0.0 });
            beam[0].past.extend(&outputs[1].values);
            let whole = log_sum_exp(outputs[0].values.iter().copied());
            let log_chances = outputs[0].values.iter().map(|logit| logit - whole).collect();
            Ok(Step { log_chances, attention: outputs.into_iter().skip(2).map(|weights| weights.values).collect() })
        };
        words.iter().map(step).collect()
    }

    fn empty_beam(&self) -> Beam {
        Beam { words: Vec::new(), total: 0.0, past: vec![0.0; self.cache_width] }
    }

    /// The logits, the cache's new row and each memory's attention, with a row for each beam.
    fn advance(&mut self, beams: &[Beam], start: usize, memory: &[Output]) -> Result<Vec<Output>, InferenceError> {
        let words: Vec<_> = beams.iter().map(|beam| beam.words.last().map_or(start, |last| last.word) as i64).collect();
        let past = beams.iter().map(|beam| &beam.past[..]).collect::<Vec<_>>().concat();
        let shape = [beams.len(), beams[0].words.len() + 1, self.cache_width];
        let own = [Input::Integers(&shape[..1], &words), Input::Floats(&shape, &past)];
        let outputs =
            self.decoder.run_all(&own.into_iter().chain(memory.iter().map(Output::as_input)).collect::<Vec<_>>())?;
        let fits = |output: &Output| output.shape.len() == 2 && output.shape[0] == beams.len();
        if outputs.len() != 2 + memory.len() / 2 || !outputs.iter().all(fits) {
            return Err(self.decoder.failure("its outputs are not a decoder's"));
        }
        Ok(outputs)
    }

    /// An error about the decoder.
    pub(crate) fn failure(&self, cause: impl std::fmt::Display) -> InferenceError {
        self.decoder.failure(cause)
    }
}
