//! Joins the stages with threads and bounded queues.
//!
//! A stage stops when the queue before it ends or the one after it closes, so both the end of a source and
//! a request to stop travel through the whole line.

use std::{
    array,
    ops::ControlFlow,
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, Scope, ScopedJoinHandle},
    time::Duration,
};

use crossbeam_channel::{Receiver, Sender, TrySendError, bounded};

use super::{Controls, Error, Pipeline, PoseSource, stopwatch::Stopwatch};
use crate::{
    Event,
    captions::Captioner,
    channels::{Channel, Extractor, Tick},
    landmarks::Landmarks,
    signs::{STEP, SignReader, Step},
    source::{Moment, Source},
    utterance::Utterance,
};

/// Pictures are large, so few wait. Landmarks and ticks are small, and a second of them rides out the
/// moments when the sign model works hardest.
const PICTURES: usize = 4;
const SMALL_ITEMS: usize = 32;

/// The times at which the tracker moved to another person, until the captions have heard of them. Each is noted
/// before its frame's landmarks are sent, so it is here before any sign that ends after it.
type Turns = Mutex<Vec<Duration>>;

pub(super) fn run(
    Pipeline { poses, extractors, reader, controls }: &mut Pipeline,
    source: Box<dyn Source>,
    longest: Duration,
    stopwatch: &Stopwatch,
    on_event: impl FnMut(Event) -> ControlFlow<()>,
) -> Result<(), Error> {
    let controls = &*controls;
    let (stopped, turns) = (&AtomicBool::new(false), &Turns::default());
    thread::scope(|scope| {
        let (send_event, events) = bounded(PICTURES / 2);
        let (send_moment, moments) = bounded(if source.is_live() { 1 } else { PICTURES });
        let far_end = source.is_live().then(|| moments.clone());
        let mut stages = Vec::new();
        let (mut to_channels, mut from_channels) = (Vec::new(), Vec::new());
        for (extractor, channel) in extractors.iter_mut().zip(Channel::ALL) {
            let ((send_landmarks, landmarks), (send_tick, ticks)) = (bounded(SMALL_ITEMS), bounded(SMALL_ITEMS));
            stages.push(spawn(scope, channel.name(), move || {
                extract(extractor, channel, &landmarks, &send_tick, stopwatch)
            })?);
            to_channels.push(send_landmarks);
            from_channels.push(ticks);
        }
        let send_frame = send_event.clone();
        stages.push(spawn(scope, "signs", move || {
            read_signs(reader, controls, &from_channels, turns, &send_event, stopwatch)
        })?);
        stages.push(spawn(scope, "tracking", move || {
            let result = track(poses, controls, &moments, &to_channels, turns, &send_frame, stopwatch);
            stopped.store(true, Ordering::Relaxed);
            result
        })?);
        stages.push(spawn(scope, "source", move || {
            supply(source, longest, &send_moment, far_end.as_ref(), stopped, stopwatch)
        })?);

        let _ = events.into_iter().try_for_each(on_event);
        stages.into_iter().try_for_each(|stage| stage.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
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
    mut source: Box<dyn Source>,
    longest: Duration,
    moments: &Sender<Moment>,
    stale: Option<&Receiver<Moment>>,
    stopped: &AtomicBool,
    stopwatch: &Stopwatch,
) -> Result<(), Error> {
    while let Some(moment) = stopwatch.time(|times| &mut times.source, || source.next()) {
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
    poses: &mut PoseSource,
    controls: &Controls,
    moments: &Receiver<Moment>,
    channels: &[Sender<Landmarks>],
    turns: &Turns,
    events: &Sender<Event>,
    stopwatch: &Stopwatch,
) -> Result<(), Error> {
    for moment in moments {
        let turn = poses.turn();
        let (frame, landmarks) = poses.landmarks(moment, controls, stopwatch)?;
        if poses.turn() != turn {
            turns.lock().unwrap_or_else(PoisonError::into_inner).push(landmarks.time);
        }
        let nobody = controls.is_paused().then(|| Landmarks { time: landmarks.time, ..Landmarks::default() });
        if channels.iter().any(|channel| channel.send(nobody.as_ref().unwrap_or(&landmarks).clone()).is_err())
            || events.send(Event::Frame(frame, landmarks)).is_err()
        {
            break;
        }
    }
    Ok(())
}

fn extract(
    extractor: &mut Extractor,
    channel: Channel,
    landmarks: &Receiver<Landmarks>,
    ticks: &Sender<Tick>,
    stopwatch: &Stopwatch,
) -> Result<(), Error> {
    for landmarks in landmarks {
        let work = || extractor.extract(&landmarks).collect::<Vec<_>>();
        for tick in stopwatch.time(|times| &mut times.channels[channel as usize], work) {
            if ticks.send(tick?).is_err() {
                return Ok(());
            }
        }
    }
    Ok(())
}

/// Steps by the source's time, and waits at each step for every channel to reach it. So the result never
/// depends on which thread ran first.
fn read_signs(
    reader: &mut SignReader,
    controls: &Controls,
    channels: &[Receiver<Tick>],
    turns: &Turns,
    events: &Sender<Event>,
    stopwatch: &Stopwatch,
) -> Result<(), Error> {
    let (mut next, mut now) = ([Duration::ZERO; 3], Duration::ZERO);
    let (mut captioner, mut context_version) = (Captioner::default(), None);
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
        if let Some(vocabulary) = controls.take_vocabulary() {
            reader.set_vocabulary(vocabulary);
        }
        if let Some(context) = controls.new_context(&mut context_version) {
            reader.set_context(context);
        }
        captioner.note_turns(turns.lock().unwrap_or_else(PoisonError::into_inner).drain(..));
        let utterances = match stopwatch.time(|times| &mut times.signs, || reader.read(ticks, is_last))? {
            Step::Signs(reading) => captioner.caption(reading, is_last),
            Step::Sentence(sentence) => sentence.into_iter().map(Utterance::of_sentence).collect(),
        };
        if utterances.into_iter().any(|utterance| events.send(Event::Utterance(utterance)).is_err()) || is_last {
            return Ok(());
        }
    }
}
