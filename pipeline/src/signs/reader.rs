//! Reads signs from ticks with either kind of pack.

use std::time::Duration;

use super::{
    Context, Pack, Sign, Vocabulary,
    pack::Queries,
    sentences::{Sentence, SentenceReader},
    span_reader::SpanReader,
};
use crate::{
    channels::{Extractor, Tick},
    inference::{InferenceError, Runtime},
};

/// How often the window is read.
pub const STEP: Duration = Duration::from_millis(125);
/// The longest input that can be one sign.
pub const MAX_ISOLATED: Duration = Duration::from_mins(1);

/// How a source is to be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// Any number of signs, with a provisional guess at the one being made.
    Live,
    /// The same signs, without the guesses.
    Recording,
    /// Exactly one sign, or one sentence: the likeliest is named at the end, however unsure.
    Isolated,
}

/// What one step brought, from either kind of pack.
#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "only a few are in flight")]
pub enum Step {
    /// From a pack that names signs.
    Signs(Reading),
    /// From one that writes sentences: the sentence that ended, if one did.
    Sentence(Option<Sentence>),
}

/// The signs that one step brought.
#[derive(Debug, Default)]
pub struct Reading {
    /// Signs that are over, and will not change.
    pub finished: Vec<Sign>,
    /// The sign being made, as it looks so far.
    pub provisional: Option<Sign>,
    /// No sign will start before this.
    pub settled: Duration,
}

/// Reads signs from the channels' ticks.
pub struct SignReader(Inner);

enum Inner {
    Spans(Box<SpanReader>),
    Sentences(Box<SentenceReader>),
}

impl SignReader {
    /// Loads a pack's networks, to read these extractors' ticks.
    pub fn new(runtime: &Runtime, pack: &Pack, extractors: &[Extractor; 3]) -> Result<Self, InferenceError> {
        let layouts = extractors.each_ref().map(|extractor| extractor.layout().clone());
        Ok(Self(match pack.queries {
            Queries::Spans { .. } => Inner::Spans(Box::new(SpanReader::new(runtime, pack, layouts)?)),
            Queries::Words { .. } => Inner::Sentences(Box::new(SentenceReader::new(runtime, pack, layouts)?)),
        }))
    }

    /// Forgets the past, before another source. Measuring the channels' shares takes three more passes a sign.
    pub fn reset(&mut self, style: Style, with_shares: bool) {
        match &mut self.0 {
            Inner::Spans(reader) => reader.reset(style, with_shares),
            Inner::Sentences(reader) => reader.reset(style, with_shares),
        }
    }

    /// Takes each channel's ticks since the last step. `is_last` says that the source has ended.
    pub fn read(&mut self, ticks: [Vec<Tick>; 3], is_last: bool) -> Result<Step, InferenceError> {
        match &mut self.0 {
            Inner::Spans(reader) => reader.read(ticks, is_last).map(Step::Signs),
            Inner::Sentences(reader) => reader.read(ticks, is_last).map(Step::Sentence),
        }
    }

    /// Chooses among these words from now on. They must have come from this reader's pack.
    pub(crate) fn set_vocabulary(&mut self, vocabulary: Vocabulary) {
        if let Inner::Spans(reader) = &mut self.0 {
            reader.vocabulary = vocabulary;
        }
    }

    /// Weighs signs by this from now on.
    pub(crate) fn set_context(&mut self, context: Context) {
        if let Inner::Spans(reader) = &mut self.0 {
            reader.context = context;
        }
    }

    /// Where the last sign that was named lies among all signs, if the pack says.
    pub(crate) fn last_embedding(&self) -> Option<&[f32]> {
        match &self.0 {
            Inner::Spans(reader) => reader.last_embedding.as_deref(),
            Inner::Sentences(_) => None,
        }
    }
}
