//! Voice activity: cuts a stream of sound into phrases at its pauses, in flat memory.

use std::{collections::VecDeque, ops::Range, time::Duration};

use earshot::Detector;

/// The detector's frame, in samples and in time.
const FRAME: usize = 256;
const FRAME_TIME: Duration = Duration::from_millis(16);

const fn frames(milliseconds: usize) -> usize {
    milliseconds / FRAME_TIME.as_millis() as usize
}

/// The sound that is kept before the first voice and after the last, since soft consonants are not detected.
const LEAD: usize = frames(400);
const TAIL: usize = frames(240);
/// Less voice than this is a click or a knock.
const LEAST_VOICE: usize = frames(130);
/// After this long, a breath is enough to end a phrase. At the longest, it is cut at its quietest recent moment.
const LONG: usize = frames(14_000);
const LONGEST: usize = frames(26_000);

/// How long a pause must be to end a phrase.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Pace {
    /// Someone is waiting for the caption.
    Live,
    /// Nobody is, and whole sentences are recognised better than their halves.
    Recording,
}

impl Pace {
    fn pause(self) -> usize {
        match self {
            Self::Live => frames(600),
            Self::Recording => frames(1000),
        }
    }
}

/// A stretch of sound that may be speech.
#[derive(Debug, Clone)]
pub(super) struct Phrase {
    /// From its first voice to its last.
    pub(super) during: Range<Duration>,
    /// With a margin on each side.
    pub(super) samples: Vec<f32>,
    /// How much of it is voice.
    pub(super) voiced: Duration,
}

struct Frame {
    samples: [f32; FRAME],
    is_voice: bool,
}

pub(super) struct Segmenter {
    detector: Box<Detector>,
    pace: Pace,
    /// Less than a frame.
    unframed: Vec<f32>,
    frames: VecDeque<Frame>,
    /// The time of the first of `frames`.
    start: Duration,
}

impl Segmenter {
    /// `start` is the time of the first sample.
    pub(super) fn new(pace: Pace, start: Duration) -> Self {
        Self { detector: Detector::default_boxed(), pace, unframed: Vec::new(), frames: VecDeque::new(), start }
    }

    /// Takes more samples, and returns the phrases that they end.
    pub(super) fn push(&mut self, samples: &[f32]) -> Vec<Phrase> {
        let mut pending = std::mem::take(&mut self.unframed);
        // A file of floats may hold anything.
        pending.extend(samples.iter().map(|sample| if sample.is_nan() { 0.0 } else { sample.clamp(-1.0, 1.0) }));
        let (whole, rest) = pending.as_chunks();
        self.unframed = rest.to_vec();
        whole.iter().filter_map(|samples| self.push_frame(samples)).collect()
    }

    /// Ends the phrase that is open, as when the sound ends.
    pub(super) fn finish(&mut self) -> Option<Phrase> {
        self.cut(self.frames.len())
    }

    /// The phrase that is open, as far as it has got.
    pub(super) fn open(&self) -> Option<Phrase> {
        self.phrase(self.frames.len())
    }

    /// When the open phrase's voice was heard.
    pub(super) fn voice(&self) -> Option<Range<Duration>> {
        self.enough_voice(self.frames.len()).map(|(voice, _)| self.time_of(voice.start)..self.time_of(voice.end))
    }

    /// Whether the open phrase is all there, unless the voice comes back.
    pub(super) fn is_pausing(&self) -> bool {
        self.quiet() >= TAIL
    }

    fn push_frame(&mut self, samples: &[f32; FRAME]) -> Option<Phrase> {
        let is_voice = self.detector.predict_f32(samples) > 0.5;
        self.frames.push_back(Frame { samples: *samples, is_voice });
        let (length, quiet) = (self.frames.len(), self.quiet());
        if quiet == length {
            self.cut(length.saturating_sub(LEAD))
        } else if quiet >= if length > LONG { TAIL } else { self.pace.pause() } {
            self.cut(length - quiet + TAIL)
        } else if length >= LONGEST {
            let energy = |at: &usize| {
                self.frames.range(at - 3..at + 3).flat_map(|frame| frame.samples).map(|it| it * it).sum::<f32>()
            };
            let quietest = (LONG..length - 3).min_by(|a, b| energy(a).total_cmp(&energy(b)));
            self.cut(quietest.unwrap_or(length))
        } else {
            None
        }
    }

    /// The frames since the last voice.
    fn quiet(&self) -> usize {
        self.frames.iter().rev().take_while(|frame| !frame.is_voice).count()
    }

    /// Removes the first `count` frames, and returns their phrase.
    fn cut(&mut self, count: usize) -> Option<Phrase> {
        let phrase = self.phrase(count);
        self.start = self.time_of(count);
        self.frames.drain(..count);
        phrase
    }

    fn phrase(&self, count: usize) -> Option<Phrase> {
        let (voice, voiced) = self.enough_voice(count)?;
        let kept = self.frames.range(voice.start.saturating_sub(LEAD)..count.min(voice.end + TAIL));
        Some(Phrase {
            during: self.time_of(voice.start)..self.time_of(voice.end),
            samples: kept.flat_map(|frame| frame.samples).collect(),
            voiced: FRAME_TIME * voiced as u32,
        })
    }

    /// Where the voice is among the first `count` frames, and how many have it.
    fn enough_voice(&self, count: usize) -> Option<(Range<usize>, usize)> {
        let mut voice = (0..count).filter(|&index| self.frames[index].is_voice);
        let voiced = voice.clone().count();
        Some((voice.next()?..voice.next_back()? + 1, voiced)).filter(|_| voiced >= LEAST_VOICE)
    }

    fn time_of(&self, frame: usize) -> Duration {
        self.start + FRAME_TIME * frame as u32
    }
}
