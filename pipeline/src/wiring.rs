//! Joins the stages with threads and bounded queues. Cameras, files, tests and benchmarks all run this.
//!
//! A stage stops when the queue before it ends or the one after it closes, so both the end of a source and
//! a request to stop travel through the whole line.

use std::{
    array,
    ops::ControlFlow,
    sync::atomic::{AtomicBool, Ordering},
    thread::{self, Scope, ScopedJoinHandle},
    time::Duration,
};

use crossbeam_channel::{Receiver, Sender, TrySendError, bounded};

use crate::{
    captions::{Caption, Captioner, Update},
    channels::{Channel, Extractor, Tick},
    inference::{InferenceError, Runtime},
    landmarks::Landmarks,
    signs::{MAX_ISOLATED, Pack, STEP, SignReader, Style},
    source::{Frame, Moment, Source, SourceError},
    tracking::Tracker,
};

/// Pictures are large, so few wait. Landmarks and ticks are small, and a second of them rides out the
/// moments when the sign model works hardest.
const PICTURES: usize = 2;
const SMALL_ITEMS: usize = 32;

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
    runtime: Runtime,
    /// Loaded with the first picture, since `.pose` files never need it.
    tracker: Option<Tracker>,
    extractors: [Extractor; 3],
    reader: SignReader,
}

impl Pipeline {
    /// Loads the extractors and a pack.
    pub fn new(runtime: &Runtime, pack: &Pack) -> Result<Self, InferenceError> {
        let extractors = Extractor::all(runtime)?;
        let reader = SignReader::new(runtime, pack, &extractors)?;
        Ok(Self { runtime: runtime.clone(), tracker: None, extractors, reader })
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
        let Self { runtime, tracker, extractors, reader } = self;
        tracker.iter_mut().for_each(Tracker::reset);
        extractors.iter_mut().for_each(Extractor::reset);
        reader.reset(style);

        let stopped = &AtomicBool::new(false);
        thread::scope(|scope| {
            let (send_event, events) = bounded(PICTURES);
            let (send_moment, moments) = bounded(if source.is_live() { 1 } else { PICTURES });
            let far_end = source.is_live().then(|| moments.clone());
            let mut stages = Vec::new();
            let (mut to_channels, mut from_channels) = (Vec::new(), Vec::new());
            for (extractor, channel) in extractors.iter_mut().zip(Channel::ALL) {
                let ((send_landmarks, landmarks), (send_tick, ticks)) = (bounded(SMALL_ITEMS), bounded(SMALL_ITEMS));
                stages.push(spawn(scope, channel.name(), move || extract(extractor, &landmarks, &send_tick))?);
                to_channels.push(send_landmarks);
                from_channels.push(ticks);
            }
            let send_frame = send_event.clone();
            stages.push(spawn(scope, "signs", move || read_signs(reader, &from_channels, &send_event))?);
            stages.push(spawn(scope, "tracking", move || {
                let result = track(runtime, tracker, &moments, &to_channels, &send_frame);
                stopped.store(true, Ordering::Relaxed);
                result
            })?);
            stages.push(spawn(scope, "source", move || {
                supply(source, longest, &send_moment, far_end.as_ref(), stopped)
            })?);

            let _ = events.into_iter().try_for_each(on_event);
            stages
                .into_iter()
                .try_for_each(|stage| stage.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }
}

fn spawn<'scope>(
    scope: &'scope Scope<'scope, '_>,
    name: &str,
    stage: impl FnOnce() -> Result<(), Error> + Send + 'scope,
) -> Result<ScopedJoinHandle<'scope, Result<(), Error>>, Error> {
    thread::Builder::new().name(name.to_owned()).spawn_scoped(scope, stage).map_err(Error::Thread)
}

/// `stale` is the far end of the queue, for a live source.
fn supply(
    source: Box<dyn Source>,
    longest: Duration,
    moments: &Sender<Moment>,
    stale: Option<&Receiver<Moment>>,
    stopped: &AtomicBool,
) -> Result<(), Error> {
    for moment in source {
        let mut moment = moment?;
        if moment.time() > longest {
            return Err(Error::NotOneSign);
        }
        // A late frame is worth less than the next one, so live capture keeps only the newest.
        if let Some(stale) = stale {
            match moments.try_send(moment) {
                Err(TrySendError::Full(unsent)) => moment = unsent,
                _ if stopped.load(Ordering::Relaxed) => break,
                _ => continue,
            }
            stale.try_recv().ok();
        }
        if stopped.load(Ordering::Relaxed) || moments.send(moment).is_err() {
            break;
        }
    }
    Ok(())
}

fn track(
    runtime: &Runtime,
    tracker: &mut Option<Tracker>,
    moments: &Receiver<Moment>,
    channels: &[Sender<Landmarks>],
    events: &Sender<Event>,
) -> Result<(), Error> {
    for moment in moments {
        let (frame, landmarks) = match moment {
            Moment::Tracked(landmarks) => (None, landmarks),
            Moment::Picture(frame) => {
                let tracker = match tracker {
                    Some(tracker) => tracker,
                    None => tracker.insert(Tracker::new(runtime)?),
                };
                let landmarks = tracker.track(&frame)?;
                (Some(frame), landmarks)
            }
        };
        if channels.iter().any(|channel| channel.send(landmarks.clone()).is_err())
            || events.send(Event::Frame(frame, landmarks)).is_err()
        {
            break;
        }
    }
    Ok(())
}

fn extract(extractor: &mut Extractor, landmarks: &Receiver<Landmarks>, ticks: &Sender<Tick>) -> Result<(), Error> {
    for landmarks in landmarks {
        for tick in extractor.extract(&landmarks) {
            if ticks.send(tick?).is_err() {
                return Ok(());
            }
        }
    }
    Ok(())
}

/// Steps by the source's time, and waits at each step for every channel to reach it. So the result never
/// depends on which thread ran first.
fn read_signs(reader: &mut SignReader, channels: &[Receiver<Tick>], events: &Sender<Event>) -> Result<(), Error> {
    let mut next = [Duration::ZERO; 3];
    let (mut captioner, mut shown, mut now) = (Captioner::default(), Update::default(), Duration::ZERO);
    loop {
        now += STEP;
        let mut is_last = false;
        let ticks = array::from_fn(|channel| {
            let mut ticks = Vec::new();
            while next[channel] <= now {
                let Ok(tick) = channels[channel].recv() else {
                    is_last = true;
                    break;
                };
                next[channel] = tick.next;
                ticks.push(tick);
            }
            ticks
        });
        let update = captioner.caption(reader.read(ticks, is_last)?, is_last);
        if update != shown {
            shown = Update { finished: Vec::new(), ..update.clone() };
            is_last |= events.send(Event::Captions(update)).is_err();
        }
        if is_last {
            return Ok(());
        }
    }
}
