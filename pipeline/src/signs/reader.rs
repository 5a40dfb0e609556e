//! Decides, as ticks arrive, which signs are over and what they were.

use std::{array, ops::Range, time::Duration};

use super::{
    Evidence, Pack, Sign, Vocabulary,
    model::{Encoded, Model, Window},
    seconds,
    spans::spans,
};
use crate::{
    channels::{Channel, Extractor, Tick, hand_travel},
    inference::{InferenceError, Runtime},
};

/// How often the window is read.
pub const STEP: Duration = Duration::from_millis(125);
/// The longest input that can be one sign.
pub const MAX_ISOLATED: Duration = Duration::from_mins(1);

/// A sign is final once this much has been seen after it.
const SETTLING: Duration = Duration::from_millis(280);
/// How much the encoder sees before the first tick that is still undecided.
const CONTEXT: Duration = Duration::from_millis(600);
/// Rest is final after this long, since the start of a sign looks like rest at first.
const HINDSIGHT: Duration = Duration::from_millis(500);
const SHORTEST_SIGN: Duration = Duration::from_millis(150);
const LONGEST_SIGN: Duration = Duration::from_millis(3400);
/// Metres. Tracking jitters on clasped hands, and that must not show as unrecognised signing.
const LEAST_TRAVEL: f32 = 0.06;
/// Heatmaps reach this far past each end of a sign.
const HEATMAP_MARGIN: Duration = Duration::from_millis(250);

/// How a source is to be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// Any number of signs, with a provisional guess at the one being made.
    Live,
    /// The same signs, without the guesses.
    Recording,
    /// Exactly one sign: the likeliest word is named at the end, however unsure.
    Isolated,
}

/// What one step brought.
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
pub struct SignReader {
    model: Model,
    vocabulary: Vocabulary,
    threshold: f32,
    /// The hand channel's, whose ticks carry the tags.
    tick: Duration,
    style: Style,
    window: Window,
    settled: Duration,
    /// Whether `settled` is the end of a sign.
    after_sign: bool,
}

impl SignReader {
    /// Loads a pack's networks, to read these extractors' ticks.
    pub fn new(runtime: &Runtime, pack: &Pack, extractors: &[Extractor; 3]) -> Result<Self, InferenceError> {
        let layouts = extractors.each_ref().map(|extractor| extractor.layout().clone());
        Ok(Self {
            tick: Duration::from_secs(1) / layouts[Channel::Hand as usize].rate,
            model: Model::load(runtime, pack, layouts)?,
            vocabulary: pack.vocabulary.clone(),
            threshold: pack.threshold,
            style: Style::Recording,
            window: Window::default(),
            settled: Duration::ZERO,
            after_sign: false,
        })
    }

    /// Forgets the past, before another source.
    pub fn reset(&mut self, style: Style) {
        (self.style, self.window, self.settled, self.after_sign) = (style, Window::default(), Duration::ZERO, false);
    }

    /// Takes each channel's ticks since the last step. `is_last` says that the source has ended.
    pub fn read(&mut self, ticks: [Vec<Tick>; 3], is_last: bool) -> Result<Reading, InferenceError> {
        for (window, ticks) in self.window.iter_mut().zip(ticks) {
            window.extend(ticks);
        }
        match self.style {
            Style::Isolated if is_last => {
                Ok(Reading { finished: self.isolated()?.into_iter().collect(), ..Reading::default() })
            }
            Style::Isolated => Ok(Reading::default()),
            Style::Live | Style::Recording => self.running(is_last),
        }
    }

    fn running(&mut self, is_last: bool) -> Result<Reading, InferenceError> {
        let (now, mut reading) = (self.now(), Reading::default());
        self.keep(self.settled.saturating_sub(CONTEXT)..Duration::MAX);
        let first = self.hand_ticks().take_while(|tick| tick.time < self.settled).count();
        let mut undecided = now;
        // With no hand in view there is no sign, and no need for a network to say so.
        if self.hand_ticks().skip(first).any(|tick| tick.seen.is_some()) {
            let encoded = self.model.encode(&self.window, None)?;
            for span in spans(encoded.tags.get(first..).unwrap_or_default(), self.after_sign) {
                let times = self.times_of(first + span.ticks.start..first + span.ticks.end);
                let length = times.end.saturating_sub(times.start);
                let is_sign = length >= SHORTEST_SIGN && self.in_view(Channel::Hand, &times).next().is_some();
                if !(is_last || times.end + SETTLING <= now || length >= LONGEST_SIGN) {
                    if is_sign && span.is_ending && self.style == Style::Live {
                        reading.provisional = Some(self.name(&encoded, &times, false)?);
                    }
                    undecided = times.start;
                    break;
                }
                if is_sign {
                    let sign = self.name(&encoded, &times, true)?;
                    reading.finished.extend((sign.word.is_some() || self.hands_moved(&times)).then_some(sign));
                }
                (self.settled, self.after_sign) = (times.end, true);
            }
        }
        if undecided > self.settled + HINDSIGHT {
            (self.settled, self.after_sign) = (undecided.saturating_sub(HINDSIGHT), false);
        }
        Ok(Reading { settled: self.settled, ..reading })
    }

    fn isolated(&mut self) -> Result<Option<Sign>, InferenceError> {
        let whole = Duration::ZERO..Duration::MAX;
        let seen = |channel| {
            let mut times = self.in_view(channel, &whole).map(|(_, time)| time).peekable();
            Some(*times.peek()?..times.last()?)
        };
        let Some(seen) = seen(Channel::Hand).or_else(|| seen(Channel::Pose)) else { return Ok(None) };
        self.keep(seen.start.saturating_sub(CONTEXT)..seen.end + CONTEXT);
        let encoded = self.model.encode(&self.window, None)?;
        // It is all one sign, even where it has two parts; but not a twitch long before or after.
        let found = spans(&encoded.tags, false);
        let longest = found.iter().map(|span| span.ticks.len()).max().unwrap_or(0);
        let parts: Vec<_> = found.iter().filter(|span| span.ticks.len() * 3 >= longest).collect();
        let times = parts.first().zip(parts.last()).map_or(seen, |(a, b)| self.times_of(a.ticks.start..b.ticks.end));
        self.name(&encoded, &times, true).map(Some)
    }

    fn name(&mut self, encoded: &Encoded, span: &Range<Duration>, is_final: bool) -> Result<Sign, InferenceError> {
        let decoded = self.model.decode(encoded, span)?;
        let ranking = self.vocabulary.rank(&decoded.logits);
        let around = span.start.saturating_sub(HEATMAP_MARGIN)..span.end + HEATMAP_MARGIN;
        let mut channels: [Evidence; 3] = array::from_fn(|index| {
            let weighted = |(tick, time)| Some((seconds(time), *decoded.attention[index].get(tick)?));
            let (times, weights): (_, Vec<f32>) =
                self.in_view(Channel::ALL[index], &around).filter_map(weighted).unzip();
            let total: f32 = weights.iter().sum();
            let attention = weights.iter().map(|weight| weight / total).collect();
            if total > 0.0 { Evidence { share: 0.0, times, attention } } else { Evidence::default() }
        });

        if is_final {
            let with_all = self.vocabulary.log_odds(&decoded.logits, ranking.best);
            for (evidence, channel) in channels.iter_mut().zip(Channel::ALL).filter(|pair| !pair.0.times.is_empty()) {
                let without = self.model.encode(&self.window, Some(channel))?;
                let logits = self.model.decode(&without, span)?.logits;
                // The floor shares a sign equally when no one channel is needed for it.
                evidence.share = (with_all - self.vocabulary.log_odds(&logits, ranking.best)).max(1e-4);
            }
            let total = channels.iter().map(|evidence| evidence.share).sum::<f32>().max(f32::MIN_POSITIVE);
            for evidence in &mut channels {
                evidence.share /= total;
            }
        }

        let confidence = ranking.confidence;
        let (word, alternatives) = ranking.choose(if self.style == Style::Isolated { 0.0 } else { self.threshold });
        Ok(Sign { word, start: span.start, end: span.end, decided: self.now(), confidence, alternatives, channels })
    }

    /// Whether the hands went anywhere during a span, or on the way to it.
    fn hands_moved(&self, span: &Range<Duration>) -> bool {
        let during = span.start.saturating_sub(CONTEXT)..span.end;
        let ticks: Vec<_> =
            self.window[Channel::Pose as usize].iter().filter(|tick| during.contains(&tick.time)).collect();
        hand_travel(&ticks) >= LEAST_TRAVEL
    }

    fn hand_ticks(&self) -> impl DoubleEndedIterator<Item = &Tick> {
        self.window[Channel::Hand as usize].iter()
    }

    fn now(&self) -> Duration {
        self.hand_ticks().next_back().map_or(Duration::ZERO, |tick| tick.time)
    }

    /// A boundary lies midway between two of the hand channel's ticks.
    fn times_of(&self, ticks: Range<usize>) -> Range<Duration> {
        let before =
            |index| self.hand_ticks().nth(index).map_or(self.now(), |tick| tick.time.saturating_sub(self.tick / 2));
        before(ticks.start)..before(ticks.end)
    }

    /// The index and time of each tick of a channel that saw its part.
    fn in_view(&self, channel: Channel, during: &Range<Duration>) -> impl Iterator<Item = (usize, Duration)> {
        let ticks = self.window[channel as usize].iter().enumerate();
        ticks
            .filter(|(_, tick)| tick.seen.is_some() && during.contains(&tick.time))
            .map(|(index, tick)| (index, tick.time))
    }

    fn keep(&mut self, during: Range<Duration>) {
        for ticks in &mut self.window {
            ticks.retain(|tick| during.contains(&tick.time));
        }
    }
}
