//! A recording's sound: its waveform, and captions of its speech.

use std::{
    mem,
    ops::ControlFlow,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use anyhow::Result;
use polysign_pipeline::{
    Event,
    audio::{self, SPEECH_RATE, SoundFile},
    downloads::{self, Progress},
    signs::Style,
    utterance::Utterance,
};

use super::{
    captioning::Advance,
    edits::History,
    project::{Project, Track},
};
use crate::{
    jobs::{self, Job, Link, Worker},
    shared::Shared,
};

/// The time that each peak of the waveform covers.
pub(super) const PEAK: Duration = Duration::from_millis(20);
/// The recogniser is never further than this behind the sound that it has taken.
const MOST_IN_HAND: Duration = Duration::from_mins(1);

struct Running {
    track: usize,
    /// The samples that have been read. The sound ends when this is dropped, so that a silence can be cancelled too.
    taken: Arc<AtomicU64>,
    job: Job<(), Vec<Utterance>>,
}

pub(super) struct Listening {
    /// Unknown until the file has been opened.
    pub(super) has_sound: Option<bool>,
    /// Scaled so that the highest is one.
    pub(super) peaks: Vec<f32>,
    pub(super) lacks_model: bool,
    /// Whether the speech is to be captioned, once it is known that there is sound.
    is_wanted: bool,
    measuring: Option<Job<Vec<f32>, Option<bool>>>,
    downloading: Option<Job<(), f32>>,
    running: Option<Running>,
    waveform: Worker,
    worker: Worker,
}

impl Listening {
    pub(super) fn new(shared: &Shared, recording: Option<&Path>) -> Self {
        let waveform = Worker::new("waveform", (), &shared.wake);
        let measuring = recording.map(Path::to_owned).map(|path| {
            waveform.run("draw the waveform", move |(), link: &Link<Option<bool>>| {
                // Whatever else is wrong with the file, captioning its picture will say.
                let Ok(sound) = SoundFile::open(&path) else { return Ok(Vec::new()) };
                *link.news() = Some(true);
                link.wake();
                let peaks = audio::peaks(sound.take_while(|block| block.is_ok() && !link.is_cancelled()), PEAK)?;
                let highest = peaks.iter().copied().fold(0.01, f32::max);
                Ok(peaks.into_iter().map(|peak| peak / highest).collect())
            })
        });
        Self {
            has_sound: recording.is_none().then_some(false),
            peaks: Vec::new(),
            lacks_model: false,
            is_wanted: false,
            measuring,
            downloading: None,
            running: None,
            waveform,
            worker: Worker::new("speech", (), &shared.wake),
        }
    }

    /// Captions the speech that is left, if there is a model for it.
    pub(super) fn resume(&mut self, shared: &Shared) {
        self.is_wanted = shared.engine.can_listen(shared.settings().speech_model.as_deref());
        self.lacks_model = !self.is_wanted;
    }

    pub(super) fn cancel(&mut self) {
        (self.is_wanted, self.running, self.downloading) = (false, None, None);
    }

    pub(super) fn download(&mut self) {
        self.downloading = Some(self.waveform.run("download the speech model", |(), link: &Link<f32>| {
            let on_progress = |Progress { done, total }| {
                *link.news() = done as f32 / total.max(1) as f32;
                link.wake();
                if link.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            Ok(downloads::install(&[&downloads::WHISPER], on_progress)?)
        }));
    }

    pub(super) fn downloaded(&self) -> Option<f32> {
        Some(*self.downloading.as_ref()?.news())
    }

    /// The time up to which the speech has all been captioned, while more is to come.
    pub(super) fn reached(&self, project: &Project) -> Option<Duration> {
        let Some(running) = &self.running else { return self.is_wanted.then_some(Duration::ZERO) };
        let taken = Duration::from_millis(1000 * running.taken.load(Ordering::Relaxed) / u64::from(SPEECH_RATE));
        Some(project.tracks[running.track].read_to.max(taken.saturating_sub(MOST_IN_HAND)))
    }

    fn start(&mut self, shared: &Shared, project: &mut Project) {
        let track = project.tracks.iter().position(|track| track.is_speech).unwrap_or_else(|| {
            project.tracks.push(Track { is_speech: true, ..Track::default() });
            project.tracks.len() - 1
        });
        if project.tracks[track].is_complete {
            return;
        }
        let (engine, model) = (shared.engine.clone(), shared.settings().speech_model.clone());
        let (path, start, taken) =
            (project.recording.path.clone(), project.tracks[track].read_to, Arc::new(AtomicU64::new(0)));
        let (counter, first) = (Arc::downgrade(&taken), start.as_millis() as u64 * u64::from(SPEECH_RATE) / 1000);
        let job = self.worker.run("caption the speech", move |(), link: &Link<Vec<Utterance>>| {
            let rest = SoundFile::open(&path)?.map_while(move |block| {
                let before = counter.upgrade()?.fetch_add(block.as_ref().map_or(0, Vec::len) as u64, Ordering::Relaxed);
                Some(block.map(|mut block| block.split_off(block.len().min(first.saturating_sub(before) as usize))))
            });
            let mut on_event = |event| {
                if let Event::Utterance(caption) = event {
                    link.news().extend(Some(caption).filter(|it| it.is_final));
                    link.wake();
                }
                if link.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            let mut listener = engine.listener(model.as_deref())?;
            listener
                .recognise(Box::new(rest), Style::Recording, start, &mut on_event)
                .map_err(anyhow::Error::from_boxed)
        });
        self.running = Some(Running { track, taken, job });
    }

    /// Takes in the waveform and the captions that have come.
    pub(super) fn take_in(&mut self, shared: &Shared, project: &mut Project, history: &mut History) -> Advance {
        self.has_sound = self.has_sound.or_else(|| *self.measuring.as_ref()?.news());
        if let Some(peaks) = jobs::finished(&mut self.measuring) {
            self.peaks = shared.or_fault(peaks).unwrap_or_default();
            self.has_sound = Some(!self.peaks.is_empty());
        }
        if jobs::finished(&mut self.downloading).and_then(|outcome| shared.or_fault(outcome)).is_some() {
            self.resume(shared);
        }
        if let Some(has_sound) = self.has_sound
            && mem::take(&mut self.is_wanted)
            && has_sound
            && self.running.is_none()
        {
            self.start(shared, project);
        }
        let Some(Running { track, job, .. }) = &self.running else { return Advance::Nothing };
        let outcome: Option<Result<()>> = job.outcome();
        let captions = mem::take(&mut *job.news());
        let advance = Advance::of(*track, captions, outcome, project, history);
        self.running.take_if(|_| matches!(advance, Advance::Ended(_)));
        advance
    }
}
