//! Every stage, loaded once and run on one source after another. Cameras, files, tests and benchmarks all run this.

mod controls;
mod stages;
mod stopwatch;

use std::{
    ops::ControlFlow,
    sync::{Mutex, PoisonError},
    time::Duration,
};

pub use controls::Controls;
use glam::Vec2;
pub use stopwatch::StageTimes;
use stopwatch::Stopwatch;

use crate::{
    Event, Recogniser, RecogniserError,
    channels::{Extractor, Tick, Window},
    inference::{InferenceError, Runtime},
    landmarks::Landmarks,
    language::Translator,
    signs::{
        Clip, MAX_ISOLATED, Pack, Sign, SignReader, Step, Style,
        lessons::{LessonError, Take},
    },
    source::{Frame, Moment, Source, SourceError},
    tracking::{Sightings, Tracker},
    utterance::Utterance,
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
    #[error("it is longer than {} s, so it is not one {what}", limit.as_secs())]
    TooLong { limit: Duration, what: &'static str },
    #[error("cannot start a thread: {0}")]
    Thread(std::io::Error),
}

/// All that was read from a recording.
#[derive(Debug, Default)]
pub struct Transcript {
    /// How much was read.
    pub duration: Duration,
    /// How many frames that was.
    pub frames: u32,
    /// Its final utterances, translated and in order.
    pub captions: Vec<Utterance>,
    /// What was in view, which may say why there are no captions.
    pub sightings: Sightings,
}

/// Every stage, loaded once and used for one source after another.
pub struct Pipeline {
    poses: PoseSource,
    extractors: [Extractor; 3],
    reader: SignReader,
    controls: Controls,
}

/// Gives each moment's landmarks. The tracker is loaded with the first picture, since `.pose` files never need it.
struct PoseSource {
    runtime: Runtime,
    tracker: Option<Tracker>,
    /// Whom to follow from this source's first frame on.
    first_signer: Option<Vec2>,
}

impl PoseSource {
    fn turn(&self) -> u32 {
        self.tracker.as_ref().map_or(0, Tracker::turn)
    }

    fn landmarks(
        &mut self,
        moment: Moment,
        controls: &Controls,
        stopwatch: &Stopwatch,
    ) -> Result<(Option<Frame>, Landmarks), InferenceError> {
        let chosen = controls.take_signer().or(self.first_signer.take());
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
                let landmarks = stopwatch.time(|times| &mut times.tracking, || tracker.track(&frame))?;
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
        let extractors = pack.extractors(runtime)?;
        let reader = SignReader::new(runtime, pack, &extractors)?;
        Ok(Self {
            poses: PoseSource { runtime: runtime.clone(), tracker: None, first_signer: None },
            extractors,
            reader,
            controls,
        })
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
        let (controls, mut translated) = (self.controls.clone(), Ok(()));
        let result = self.run(source, style, |event| {
            match event {
                Event::Frame(_, landmarks @ Landmarks { time, .. }) => {
                    transcript.sightings.watch(&landmarks);
                    // The last frame is taken to last as long as the one before it.
                    transcript.duration = time + time.saturating_sub(std::mem::replace(&mut last, time));
                    transcript.frames += 1;
                    on_frame(time);
                }
                Event::Utterance(mut utterance) if utterance.is_final => {
                    translated = utterance.translate(controls.translator(), &controls.languages());
                    transcript.captions.push(utterance);
                }
                Event::Utterance(_) => {}
            }
            if translated.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        let result = result.and(translated.map_err(Error::from));
        if matches!(result, Err(Error::NotOneSign)) {
            transcript = Transcript::default();
        }
        (transcript, result)
    }

    /// Runs until the source ends or `on_event` breaks. Nothing carries over from an earlier source, and nothing is
    /// translated, so that no caption waits for the one before it.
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
        stages::run(self, source, longest, &Stopwatch::default(), on_event)
    }

    /// Runs a source as if it were live, but with the stages taking turns, and adds their times to `times`.
    pub fn time_stages(&mut self, source: Box<dyn Source>, times: StageTimes) -> Result<StageTimes, Error> {
        let stopwatch = Stopwatch(Some(Mutex::new(times)));
        self.reset(Style::Live);
        stages::run(self, source, Duration::MAX, &stopwatch, |_| ControlFlow::Continue(()))?;
        Ok(stopwatch.0.unwrap_or_default().into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    /// The signer in each frame of a source, on this thread.
    pub fn track(&mut self, source: Box<dyn Source>) -> impl Iterator<Item = Result<Landmarks, Error>> {
        self.reset(Style::Recording);
        source.map(|moment| Ok(self.poses.landmarks(moment?, &self.controls, &Stopwatch::default())?.1))
    }

    /// The signer in the first `length` of a source, which is to be one sign or sentence: `what` names which. A
    /// stretch of over a minute is refused, at once where its length is known.
    pub fn track_stretch(
        &mut self,
        source: Box<dyn Source>,
        length: Duration,
        what: &'static str,
    ) -> Result<Vec<Landmarks>, Error> {
        let within_limit =
            |time| if time > MAX_ISOLATED { Err(Error::TooLong { limit: MAX_ISOLATED, what }) } else { Ok(()) };
        source.duration().map_or(Ok(()), |whole| within_limit(whole.min(length)))?;
        let frames = self.track(source).take_while(|frame| !frame.as_ref().is_ok_and(|frame| frame.time > length));
        frames.map(|frame| frame.and_then(|frame| within_limit(frame.time).map(|()| frame))).collect()
    }

    /// Takes some frames for exactly one sign, and names the likeliest, however unsure. A pack that writes sentences
    /// names none.
    pub fn look_up(&mut self, frames: &[Landmarks]) -> Result<Option<Sign>, InferenceError> {
        let ticks = self.ticks(frames)?;
        if let Some(vocabulary) = self.controls.take_vocabulary() {
            self.reader.set_vocabulary(vocabulary);
        }
        self.reader.reset(Style::Isolated, false);
        Ok(match self.reader.read(ticks, true)? {
            Step::Signs(mut reading) => reading.finished.pop(),
            Step::Sentence(_) => None,
        })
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
        self.poses.tracker.iter_mut().for_each(Tracker::reset);
        self.poses.first_signer = self.controls.first_signer();
        self.extractors.iter_mut().for_each(Extractor::reset);
        self.reader.reset(style, self.controls.measures_shares());
    }
}

impl Recogniser for Pipeline {
    fn recognise(
        &mut self,
        source: Box<dyn Source>,
        style: Style,
        start: Duration,
        on_event: &mut dyn FnMut(Event) -> ControlFlow<()>,
    ) -> Result<(), RecogniserError> {
        Ok(self.run(source, style, |event| on_event(event.delayed(start)))?)
    }
}
