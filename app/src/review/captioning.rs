//! Captions one signer of a recording in the background.

use std::{
    mem,
    ops::ControlFlow,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use polysign_pipeline::{
    Event,
    signs::Style,
    source::{self, MAX_SIDE},
    utterance::Utterance,
};

use super::project::{Line, Project};
use crate::{
    engine::Engine,
    jobs::{Job, Link, Wake, Worker},
};

/// How often the window is woken.
const REPORTING: Duration = Duration::from_millis(250);

#[derive(Default)]
struct News {
    captions: Vec<Utterance>,
    reached: Duration,
}

struct Running {
    track: usize,
    reached: Duration,
    job: Job<(), News>,
}

/// What has come of captioning since it was last asked.
pub(super) enum Advance {
    Nothing,
    Captions,
    Ended(Result<()>),
}

pub(super) struct Captioning {
    running: Option<Running>,
    worker: Worker,
}

impl Captioning {
    pub(super) fn new(wake: &Wake) -> Self {
        Self { running: None, worker: Worker::new("captioning", (), wake) }
    }

    /// How far it has got, while it runs.
    pub(super) fn reached(&self) -> Option<Duration> {
        Some(self.running.as_ref()?.reached)
    }

    pub(super) fn track(&self) -> Option<usize> {
        Some(self.running.as_ref()?.track)
    }

    pub(super) fn cancel(&mut self) {
        self.running = None;
    }

    /// Starts on the first track that is not complete, unless it is running.
    pub(super) fn resume(&mut self, engine: &Engine, project: &Project) {
        let unfinished = project.tracks.iter().enumerate().find(|(_, track)| !track.is_complete);
        let Some((index, track)) = unfinished.filter(|_| self.running.is_none()) else { return };
        let (engine, controls, path, start) =
            (engine.clone(), engine.controls(), project.recording.clone(), track.read_to);
        if let Some(point) = track.signer {
            controls.choose_signer(point);
        }
        let job = self.worker.run("caption the recording", move |(), link: &Link<News>| {
            let (source, mut woken) = (source::open_from(&path, start, MAX_SIDE)?, Instant::now());
            let mut on_event = |event| {
                match event {
                    Event::Frame(_, landmarks) => link.news().reached = landmarks.time,
                    Event::Utterance(caption) => link.news().captions.extend(Some(caption).filter(|it| it.is_final)),
                }
                if woken.elapsed() >= REPORTING {
                    woken = Instant::now();
                    link.wake();
                }
                if link.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            engine
                .recogniser(controls)?
                .recognise(source, Style::Recording, start, &mut on_event)
                .map_err(anyhow::Error::from_boxed)
        });
        self.running = Some(Running { track: index, reached: start, job });
    }

    /// Puts the captions that have come into their track.
    pub(super) fn take_in(&mut self, project: &mut Project) -> Advance {
        let Some(running) = &mut self.running else { return Advance::Nothing };
        let outcome = running.job.outcome();
        let News { captions, reached } = mem::take(&mut *running.job.news());
        running.reached = running.reached.max(reached);
        // Some files do not say how long they are.
        project.duration = project.duration.max(running.reached);
        let (track, has_captions) = (&mut project.tracks[running.track], !captions.is_empty());
        for caption in captions {
            track.read_to = caption.end;
            track.insert(Arc::new(Line { caption: Utterance { speaker: running.track, ..caption }, is_typed: false }));
        }
        match outcome {
            Some(outcome) => {
                (track.is_complete, self.running) = (outcome.is_ok(), None);
                Advance::Ended(outcome)
            }
            None if has_captions => Advance::Captions,
            None => Advance::Nothing,
        }
    }
}
