//! Packs that write sentences, with no glosses, as in the paper. A sentence is the signing between two rests.

use std::{collections::HashMap, ops::Range, time::Duration};

use super::{Alternative, Clip, Evidence, Pack, Style, UNRECOGNISED, pack::Queries};
use crate::{
    channels::{Channel, Layout, Tick, Window},
    inference::{
        InferenceError, Inputs, Runtime, Tensors,
        encoder_decoder::{EncoderDecoder, Limits},
        search::{Hypothesis, Search, log_softmax},
    },
};

/// The word that starts and ends a sentence, and the one that stands for any that a vocabulary lacks.
const END: usize = 0;
const UNKNOWN: usize = 1;
/// Stillness of this length ends a sentence. It takes longer with a hand up, since some signs hardly travel.
const PAUSE: Duration = Duration::from_millis(1200);
const RAISED_PAUSE: Duration = Duration::from_secs(3);
const LONGEST_SENTENCE: Duration = Duration::from_secs(20);
const MOST_WORDS: usize = 100;
const MOST_SOURCE_WORDS: usize = 1000;
/// Marks that follow a word with no space between.
const MARKS: [char; 7] = ['.', ',', '!', '?', ';', ':', '।'];

/// What a pack wrote for the signing between two rests.
#[derive(Debug, Clone, PartialEq)]
pub struct Sentence {
    /// When the signing was.
    pub times: Range<Duration>,
    /// One that the pack is unsure of is a single gap, whose alternative is the whole likeliest sentence.
    pub words: Vec<Word>,
}

/// A word that a model wrote. Unlike a sign, it has no times of its own.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Word {
    /// The word, or the mark for a gap.
    pub text: String,
    /// Its probability.
    pub confidence: f32,
    /// Whether it must be shown as a guess.
    pub is_unsure: bool,
    /// How much of the source had been read when it was written.
    pub decided: Duration,
    /// Other words for its place, best first.
    pub alternatives: Vec<Alternative>,
    /// What each channel gave, if it was written from signing.
    pub channels: [Evidence; 3],
}

impl Word {
    pub(crate) fn delay(&mut self, by: Duration) {
        self.decided += by;
        self.channels.iter_mut().for_each(|evidence| evidence.delay(by));
    }
}

/// Joins written words into their sentence.
pub fn sentence_of<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let spaced = words.into_iter().flat_map(|word| [if word.trim_matches(MARKS).is_empty() { "" } else { " " }, word]);
    spaced.collect::<String>().trim_start().to_owned()
}

/// Such a pack's networks and words.
pub struct SentenceWriter {
    model: EncoderDecoder,
    search: Search,
    words: Vec<String>,
    /// The index of each word that a pack reads, if it reads text.
    source: Option<HashMap<String, usize>>,
    /// The channel whose ticks each of the decoder's memories has.
    streams: Vec<String>,
}

impl SentenceWriter {
    /// Loads a pack, which must write sentences.
    pub fn new(runtime: &Runtime, pack: &Pack) -> Result<Self, InferenceError> {
        let [encoder, decoder] = pack.networks(runtime)?;
        let Queries::Words { channels, search } = &pack.queries else {
            return Err(decoder.failure("its pack names single signs, and does not write sentences"));
        };
        Ok(Self {
            model: EncoderDecoder::new(encoder, decoder)?,
            search: *search,
            words: pack.vocabulary.words().map(str::to_owned).collect(),
            source: pack.source_words.as_ref().map(|words| words.iter().cloned().zip(0..).collect()),
            streams: channels.clone(),
        })
    }

    /// The likeliest sentence for a line of glosses or words.
    pub fn of_text(&mut self, line: &str) -> Result<String, InferenceError> {
        let source = self.source.as_ref().ok_or_else(|| self.model.failure("its pack reads signing, not text"))?;
        let parts = line.split_whitespace().flat_map(|word| {
            let (stem, marks) = word.split_at(word.trim_end_matches(MARKS).len());
            [stem].into_iter().chain(marks.split_inclusive(MARKS)).filter(|part| !part.is_empty())
        });
        let find =
            |word: &str| [word.into(), word.to_uppercase(), word.to_lowercase()].iter().find_map(|it| source.get(it));
        let words: Vec<_> = parts.map(|word| find(word).copied().unwrap_or(UNKNOWN)).collect();
        if words.len() > MOST_SOURCE_WORDS {
            return Err(self.model.failure(format_args!("it reads at most {MOST_SOURCE_WORDS} words a line")));
        } else if words.is_empty() {
            return Ok(String::new());
        }
        let memory = self.model.encode_tokens(&[&[END], &words[..], &[END]].concat())?;
        self.text(&memory)
    }

    /// The likeliest sentence for a clip.
    pub fn of_clip(&mut self, clip: &Clip) -> Result<String, InferenceError> {
        let memory = self.encode(&clip.inputs)?;
        self.text(&memory)
    }

    fn encode(&mut self, inputs: &Tensors) -> Result<Tensors, InferenceError> {
        self.model.encode(&Inputs::default().with_all(inputs))
    }

    fn text(&mut self, memory: &Tensors) -> Result<String, InferenceError> {
        Ok(sentence_of(self.best(memory)?.tokens.iter().map(|&word| self.words[word].as_str())))
    }

    fn best(&mut self, memory: &Tensors) -> Result<Hypothesis, InferenceError> {
        if self.model.follow(memory, END, &[END])?[0].log_probs.len() != self.words.len() {
            return Err(self
                .model
                .failure(format_args!("it does not score the {} words of its pack", self.words.len())));
        }
        let limits = Limits { start: END, end: END, longest: MOST_WORDS };
        let found = self.model.search(memory, self.search, limits, |_, logits| {
            log_softmax(logits);
            Ok::<_, InferenceError>(())
        })?;
        Ok(found.into_iter().next().unwrap_or_default())
    }
}

pub(super) struct SentenceReader {
    writer: SentenceWriter,
    layouts: [Layout; 3],
    threshold: f32,
    style: Style,
    with_shares: bool,
    window: Window,
    is_signing: bool,
}

impl SentenceReader {
    pub(super) fn new(runtime: &Runtime, pack: &Pack, layouts: [Layout; 3]) -> Result<Self, InferenceError> {
        let (writer, window) = (SentenceWriter::new(runtime, pack)?, Window::default());
        if writer.source.is_some() {
            return Err(writer.model.failure("its pack reads text, not signing; use it with `polysign text`"));
        }
        Ok(Self {
            writer,
            layouts,
            threshold: pack.threshold,
            style: Style::Recording,
            with_shares: true,
            window,
            is_signing: false,
        })
    }

    pub(super) fn reset(&mut self, style: Style, with_shares: bool) {
        (self.style, self.with_shares, self.window, self.is_signing) = (style, with_shares, Window::default(), false);
    }

    pub(super) fn read(&mut self, ticks: [Vec<Tick>; 3], is_last: bool) -> Result<Option<Sentence>, InferenceError> {
        self.window.extend(ticks);
        let (now, mut sentence) = (self.window.now(), None);
        let lately = now.saturating_sub(PAUSE)..Duration::MAX;
        let is_holding = self.is_signing && self.window.hands_raised(&lately);
        let since = now.saturating_sub(if is_holding { RAISED_PAUSE } else { PAUSE });
        let is_moving = self.window.hands_moved(&(since..Duration::MAX));
        self.is_signing |= is_moving;
        let is_over = self.style != Style::Isolated && (!is_moving || now >= self.window.origin() + LONGEST_SENTENCE);
        if self.is_signing && (is_last || is_over) {
            let mut window = std::mem::take(&mut self.window);
            self.is_signing = false;
            if let Some(clip) = Clip::of(&mut window, &self.layouts) {
                sentence =
                    Some(Sentence { times: window.origin()..window.now(), words: self.words(&window, &clip, now)? });
            }
        } else if !self.is_signing {
            self.window.keep(lately);
        }
        Ok(sentence)
    }

    fn words(&mut self, window: &Window, clip: &Clip, now: Duration) -> Result<Vec<Word>, InferenceError> {
        let memory = self.writer.encode(&clip.inputs)?;
        let Hypothesis { tokens: words, log_probs, .. } = self.writer.best(&memory)?;
        let confidence = (log_probs.iter().sum::<f32>() / words.len().max(1) as f32).exp();
        if words.is_empty() || (confidence < self.threshold && self.style != Style::Isolated) {
            let guess = sentence_of(words.iter().map(|&word| self.writer.words[word].as_str()));
            let alternatives = vec![Alternative { word: guess, confidence }];
            return Ok(vec![Word {
                text: UNRECOGNISED.into(),
                confidence,
                decided: now,
                alternatives,
                ..Word::default()
            }]);
        }

        let steps = self.writer.model.follow(&memory, END, &words)?;
        let mut falls = vec![[0.0; 3]; words.len()];
        for channel in Channel::ALL.into_iter().filter(|_| self.with_shares) {
            let memory = self.writer.encode(&window.inputs(&self.layouts, Some(channel)))?;
            for (place, step) in self.writer.model.follow(&memory, END, &words)?.iter().enumerate() {
                falls[place][channel as usize] = log_probs[place] - step.log_probs[words[place]];
            }
        }
        let SentenceWriter { streams, words: names, .. } = &self.writer;
        let written = steps.iter().zip(words).zip(falls).map(|((step, word), falls)| {
            let mut channels = Channel::ALL.map(|channel| {
                let weights = streams.iter().zip(&step.attention).find(|(name, _)| *name == channel.name());
                let ticks = window.in_view(channel, &(Duration::ZERO..Duration::MAX));
                Evidence::of(ticks.filter_map(|(tick, time, _)| Some((time, *weights?.1.get(tick)?))))
            });
            Evidence::share_out(&mut channels, falls);
            let mut others: Vec<_> = (UNKNOWN + 1..names.len()).filter(|&other| other != word).collect();
            others.sort_by(|&a, &b| step.log_probs[b].total_cmp(&step.log_probs[a]));
            let other =
                |&other: &usize| Alternative { word: names[other].clone(), confidence: step.log_probs[other].exp() };
            Word {
                text: names[word].clone(),
                confidence: step.log_probs[word].exp(),
                alternatives: others.iter().take(4).map(other).collect(),
                channels,
                is_unsure: false,
                decided: now,
            }
        });
        Ok(written.collect())
    }
}
