//! Plays sound on the system's default output, at any speed, until it ends or is dropped.

use std::{
    collections::VecDeque,
    ops::Range,
    path::PathBuf,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, AtomicU32, Ordering},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use cpal::{
    OutputCallbackInfo, Stream,
    traits::{DeviceTrait, HostTrait, StreamTrait},
};
use crossbeam_channel::{Receiver, SendTimeoutError, Sender, bounded};

use super::{
    AudioError, SoundFile,
    devices::{is_fatal, with_short_buffers},
    length_of,
    resample::Resampler,
    samples_in,
    stretch::{STEPS_A_SECOND, Stretcher},
};

const FILE_RATE: u32 = 44_100;
const SPEEDS: (f32, f32) = (0.1, 8.0);
/// How much sound waits for the device. A change of speed is heard after it.
const LEAD: Duration = Duration::from_millis(160);
/// Silence after the end, which pushes the last of the sound through the stretcher and the resampler.
const FLUSH: Duration = Duration::from_millis(80);
/// How long a sound takes to die away in a room, and to come back through a microphone's buffers.
const ECHO: Duration = Duration::from_millis(400);
const POLL: Duration = Duration::from_millis(10);
/// A device that takes nothing for this long has gone.
const STALL: Duration = Duration::from_secs(5);

/// The loudspeakers and the microphones are the whole process's, so this is too.
static AUDIBLE_UNTIL: Mutex<Option<Instant>> = Mutex::new(None);

/// Whether a microphone may be hearing what this program plays.
pub(super) fn is_audible() -> bool {
    lock(&AUDIBLE_UNTIL).is_some_and(|until| Instant::now() < until)
}

/// Something to play.
#[derive(Debug, Clone)]
pub enum Sound {
    /// The sound of an audio or video file.
    File(PathBuf),
    /// Samples, and how many of them make a second.
    Samples(Arc<[f32]>, u32),
}

pub(crate) type Blocks = Box<dyn Iterator<Item = Result<Vec<f32>, AudioError>>>;

/// Sound that is being played. Dropping it stops the sound; to pause, keep its position and start again from there.
#[derive(Debug)]
pub struct Playback {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Debug)]
struct Shared {
    /// The bits of an `f32`.
    speed: AtomicU32,
    is_stopped: AtomicBool,
    position: Mutex<Duration>,
    outcome: Mutex<Option<Result<(), AudioError>>>,
}

/// A step of sound at the device's rate, and the source's time at its end.
type Step = (Vec<f32>, Duration);

impl Playback {
    /// Plays a stretch of a sound, which may end at `Duration::MAX`. It returns at once, and any failure comes as
    /// its [`Self::outcome`]. The pitch is the same at every speed.
    pub fn start(sound: Sound, during: Range<Duration>, speed: f32) -> Self {
        let from = during.start;
        Self::spawn(during, speed, LEAD, move || match sound {
            Sound::File(path) => Ok((Box::new(SoundFile::open_at(&path, from, FILE_RATE)?), FILE_RATE)),
            Sound::Samples(samples, rate) => {
                let starts = (samples_in(from, rate)..samples.len()).step_by(4096);
                Ok((Box::new(starts.map(move |at| Ok(samples[at..samples.len().min(at + 4096)].to_vec()))), rate))
            }
        })
    }

    /// Plays sound that is made as it is needed, and keeps up to `lead` of it in hand.
    pub(crate) fn ahead(
        lead: Duration,
        open: impl FnOnce() -> Result<(Blocks, u32), AudioError> + Send + 'static,
    ) -> Self {
        Self::spawn(Duration::ZERO..Duration::MAX, 1.0, lead, open)
    }

    /// `open` runs on the playback's thread, and gives the sound from `during`'s start, and its rate.
    fn spawn(
        during: Range<Duration>,
        speed: f32,
        lead: Duration,
        open: impl FnOnce() -> Result<(Blocks, u32), AudioError> + Send + 'static,
    ) -> Self {
        let (is_stopped, outcome, position) = (AtomicBool::new(false), Mutex::default(), Mutex::new(during.start));
        let shared = Arc::new(Shared { speed: AtomicU32::new(1_f32.to_bits()), is_stopped, position, outcome });
        let mut playback = Self { shared: shared.clone(), thread: None };
        playback.set_speed(speed);
        let work = move || shared.end(open().and_then(|(blocks, rate)| play(blocks, rate, &during, lead, &shared)));
        match thread::Builder::new().name("playback".into()).spawn(work) {
            Ok(thread) => playback.thread = Some(thread),
            Err(cause) => playback.shared.end(Err(output_error(cause))),
        }
        playback
    }

    /// 1 is as it was recorded. It is kept from 0.1 to 8.
    pub fn set_speed(&self, speed: f32) {
        self.shared.speed.store(speed.max(SPEEDS.0).min(SPEEDS.1).to_bits(), Ordering::Relaxed);
    }

    /// The time in the sound that is being heard. It stays at the start until the device is open.
    pub fn position(&self) -> Duration {
        *lock(&self.shared.position)
    }

    /// `None` while it plays.
    pub fn outcome(&self) -> Option<Result<(), AudioError>> {
        lock(&self.shared.outcome).clone()
    }

    /// Waits for its end.
    pub fn wait(mut self) -> Result<(), AudioError> {
        self.join();
        self.outcome().unwrap_or_else(|| Err(output_error("its thread has stopped")))
    }

    fn join(&mut self) {
        self.thread.take().and_then(|thread| thread.join().ok());
    }
}

impl Drop for Playback {
    fn drop(&mut self) {
        self.shared.is_stopped.store(true, Ordering::Relaxed);
        self.join();
    }
}

impl Shared {
    /// The first outcome stands.
    fn end(&self, outcome: Result<(), AudioError>) {
        lock(&self.outcome).get_or_insert(outcome);
        self.is_stopped.store(true, Ordering::Relaxed);
    }

    fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed)
    }

    fn speed(&self) -> f32 {
        f32::from_bits(self.speed.load(Ordering::Relaxed))
    }
}

fn play(
    blocks: Blocks,
    rate: u32,
    during: &Range<Duration>,
    lead: Duration,
    shared: &Arc<Shared>,
) -> Result<(), AudioError> {
    let (steps, queue) = bounded(samples_in(lead, STEPS_A_SECOND));
    let (_stream, device_rate) = open_output(queue, shared)?;
    let (mut stretcher, mut resampler) =
        (Stretcher::new(rate), Resampler::new(rate, device_rate).map_err(output_error)?);
    let (wanted, mut taken) = (samples_in(during.end.saturating_sub(during.start), rate), 0);
    let mut feed = |samples: &[f32], taken: usize| {
        stretcher.push(samples);
        while let Some(step) = stretcher.pull(shared.speed()).filter(|_| !shared.is_stopped()) {
            let time = during.start + length_of(stretcher.position().min(taken), rate);
            send(&steps, (resampler.push(&step), time), shared)?;
        }
        Ok(())
    };
    for block in blocks {
        let mut block = block?;
        block.truncate(wanted - taken);
        taken += block.len();
        feed(&block, taken)?;
        if taken == wanted || shared.is_stopped() {
            break;
        }
    }
    feed(&vec![0.0; samples_in(FLUSH.mul_f32(shared.speed().max(1.0)), rate)], taken)?;
    // The device's own buffer must empty too, before the stream is closed.
    let end = during.start + length_of(taken, rate);
    let waiting = Instant::now();
    while *lock(&shared.position) < end && !shared.is_stopped() {
        if waiting.elapsed() > lead + STALL {
            return Err(output_error("the device has stopped"));
        }
        thread::sleep(POLL);
    }
    Ok(())
}

fn send(steps: &Sender<Step>, mut step: Step, shared: &Shared) -> Result<(), AudioError> {
    let waiting = Instant::now();
    while !shared.is_stopped() {
        match steps.send_timeout(step, POLL) {
            Ok(()) => break,
            Err(SendTimeoutError::Timeout(unsent)) if waiting.elapsed() < STALL => step = unsent,
            Err(_) => return Err(output_error("the device has stopped")),
        }
    }
    Ok(())
}

/// The stream, and its rate.
fn open_output(steps: Receiver<Step>, shared: &Arc<Shared>) -> Result<(Stream, u32), AudioError> {
    let none = || output_error("no loudspeaker or headphones were found");
    let device = cpal::default_host().default_output_device().ok_or_else(none)?;
    let config = with_short_buffers(device.default_output_config().map_err(|_| none())?);
    let (playing, watching) = (shared.clone(), shared.clone());
    let mut samples = Vec::new().into_iter();
    // When each step that the device has taken will have been heard, and its time in the source.
    let mut in_flight = VecDeque::new();
    let on_data = move |data: &mut [f32], info: &OutputCallbackInfo| {
        data.fill(0.0);
        let now = Instant::now();
        let latency = info.timestamp().playback.duration_since(info.timestamp().callback);
        let frames = data.chunks_mut(usize::from(config.channels)).enumerate();
        for (index, frame) in frames.take_while(|_| !playing.is_stopped()) {
            while samples.len() == 0
                && let Ok((step, time)) = steps.try_recv()
            {
                let heard = now + latency + length_of(index + step.len(), config.sample_rate);
                *lock(&AUDIBLE_UNTIL) = Some(heard + ECHO);
                in_flight.push_back((heard, time));
                samples = step.into_iter();
            }
            let Some(sample) = samples.next() else { break };
            frame.fill(sample);
        }
        while let Some((_, time)) = in_flight.pop_front_if(|(heard, _)| *heard <= now) {
            *lock(&playing.position) = time;
        }
    };
    let on_error = move |error| {
        if is_fatal(&error) {
            watching.end(Err(output_error(error)));
        }
    };
    let stream = device.build_output_stream(config, on_data, on_error, Some(STALL)).map_err(output_error)?;
    stream.play().map_err(output_error)?;
    Ok((stream, config.sample_rate))
}

fn output_error(cause: impl std::fmt::Display) -> AudioError {
    AudioError::Output(cause.to_string())
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
