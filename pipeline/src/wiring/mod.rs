//! Every stage, loaded once and run on one source after another. Cameras, files, tests and benchmarks all run this.

mod controls;
mod stages;

use std::{ops::ControlFlow, time::Duration};

pub use controls::Controls;

use crate::{
    captions::{Caption, Update},
    channels::{Extractor, Tick, Window},
    inference::{InferenceError, Runtime},
    landmarks::Landmarks,
    language::Translator,
    signs::{
        Clip, MAX_ISOLATED, Pack, Sign, SignReader, Style,
        lessons::{LessonError, Take},
    },
    source::{Frame, Moment, Source, SourceError},
    tracking::Tracker,
};

/// Why a source could not be read to its end.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum Error {
    #[error(transparent)]
    Source(#[from] SourceError),
    #[error(transparent)]
    Inference(#[from] InferenceError),
    #[error("it is longer than {} s, so it is not one sign; leave out --isolated", MAX_ISOLATED.as_secs())]
    NotOneSign,
    #[error("cannot start a thread: {0}")]
    Thread(std::io::Error),
}

/// What a running pipeline reports.
#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "only a few are in flight")]
pub enum Event {
    /// A frame was tracked. A `.pose` file has no picture.
    Frame(Option<Frame>, Landmarks),
    /// The captions changed.
    Captions(Update),
}

/// All that was read from a recording.
#[derive(Debug, Default)]
pub struct Transcript {
    /// How much was read.
    pub duration: Duration,
    /// How many frames that was.
    pub frames: u32,
    /// Its captions, in order.
    pub captions: Vec<Caption>,
}

/// Every stage, loaded once and used for one source after another.
pub struct Pipeline {
    follower: Follower,
    extractors: [Extractor; 3],
    reader: SignReader,
    controls: Controls,
}

/// The tracker, which is loaded with the first picture, since `.pose` files never need it.
struct Follower {
    runtime: Runtime,
    tracker: Option<Tracker>,
}

impl Follower {
    fn follow(&mut self, moment: Moment, controls: &Controls) -> Result<(Option<Frame>, Landmarks), InferenceError> {
        let chosen = controls.take_signer();
        match moment {
            Moment::Tracked(landmarks) => Ok((None, landmarks)),
            Moment::Picture(frame) => {
                let tracker = match &mut self.tracker {
                    Some(tracker) => tracker,
                    empty => empty.insert(Tracker::new(&self.runtime)?),
                };
                if let Some(point) = chosen {
                    tracker.choose(point);
                }
                let landmarks = tracker.track(&frame)?;
                Ok((Some(frame), landmarks))
            }
        }
    }
}

impl Pipeline {
    /// Loads the extractors and a pack. Captions are in English.
    pub fn new(runtime: &Runtime, pack: &Pack) -> Result<Self, InferenceError> {
        Self::with_controls(runtime, pack, Controls::new(Translator::new(runtime)))
    }

    /// The same, under controls that another thread may keep a copy of.
    pub fn with_controls(runtime: &Runtime, pack: &Pack, controls: Controls) -> Result<Self, InferenceError> {
        let extractors = Extractor::all(runtime)?;
        let reader = SignReader::new(runtime, pack, &extractors)?;
        Ok(Self { follower: Follower { runtime: runtime.clone(), tracker: None }, extractors, reader, controls })
    }

    /// What can be changed, even while it runs.
    pub fn controls(&self) -> &Controls {
        &self.controls
    }

    /// Captions a whole recording, calling `on_frame` with each frame's time. After an error, the transcript
    /// holds what came before it.
    pub fn transcribe(
        &mut self,
        source: Box<dyn Source>,
        style: Style,
        mut on_frame: impl FnMut(Duration),
    ) -> (Transcript, Result<(), Error>) {
        let (mut transcript, mut last) = (Transcript::default(), Duration::ZERO);
        let result = self.run(source, style, |event| {
            match event {
                Event::Frame(_, Landmarks { time, .. }) => {
                    // The last frame is taken to last as long as the one before it.
                    transcript.duration = time + time.saturating_sub(std::mem::replace(&mut last, time));
                    transcript.frames += 1;
                    on_frame(time);
                }
                Event::Captions(update) => transcript.captions.extend(update.finished),
            }
            ControlFlow::Continue(())
        });
        if matches!(result, Err(Error::NotOneSign)) {
            transcript = Transcript::default();
        }
        (transcript, result)
    }

    /// Runs until the source ends or `on_event` breaks. Nothing carries over from an earlier source.
    pub fn run(
        &mut self,
        source: Box<dyn Source>,
        style: Style,
        on_event: impl FnMut(Event) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let longest = if style == Style::Isolated { MAX_ISOLATED } else { Duration::MAX };
        if source.duration().is_some_and(|duration| duration > longest) {
            return Err(Error::NotOneSign);
        }
        self.reset(style);
        stages::run(self, source, longest, on_event)
    }

    /// The signer in each frame of a source, on this thread.
    pub fn track(&mut self, source: Box<dyn Source>) -> impl Iterator<Item = Result<Landmarks, Error>> {
        self.reset(Style::Recording);
        source.map(|moment| Ok(self.follower.follow(moment?, &self.controls)?.1))
    }

    /// Takes some frames for exactly one sign, and names the likeliest, however unsure.
    pub fn look_up(&mut self, frames: &[Landmarks]) -> Result<Option<Sign>, InferenceError> {
        let ticks = self.ticks(frames)?;
        if let Some(vocabulary) = self.controls.take_vocabulary() {
            self.reader.set_vocabulary(vocabulary);
        }
        self.reader.reset(Style::Isolated, false);
        Ok(self.reader.read(ticks, true)?.finished.pop())
    }

    /// What a take looks like to the pack as it stands, and its embedding, by which the pack can learn it.
    pub fn examine(&mut self, take: &Take) -> Result<(Sign, Vec<f32>), LessonError> {
        let sign = self.look_up(&take.landmarks())?.ok_or(LessonError::NoHands)?;
        Ok((sign, self.reader.last_embedding().ok_or(LessonError::CannotLearn)?.to_vec()))
    }

    /// One sentence's features, for training a pack. `None` if the hands never move.
    pub fn clip(&mut self, frames: &[Landmarks]) -> Result<Option<Clip>, InferenceError> {
        let mut window = Window::default();
        window.extend(self.ticks(frames)?);
        Ok(Clip::of(&mut window, &self.extractors.each_ref().map(|extractor| extractor.layout().clone())))
    }

    fn ticks(&mut self, frames: &[Landmarks]) -> Result<[Vec<Tick>; 3], InferenceError> {
        let mut ticks = <[Vec<Tick>; 3]>::default();
        for (extractor, ticks) in self.extractors.iter_mut().zip(&mut ticks) {
            extractor.reset();
            for frame in frames {
                extractor.extract(frame).try_for_each(|tick| tick.map(|tick| ticks.push(tick)))?;
            }
        }
        Ok(ticks)
    }

    fn reset(&mut self, style: Style) {
        self.follower.tracker.iter_mut().for_each(Tracker::reset);
        self.extractors.iter_mut().for_each(Extractor::reset);
        self.reader.reset(style, self.controls.measures_shares());
    }
}
