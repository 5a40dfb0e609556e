//! Captions one signer of a recording in the background.

use std::{
    mem,
    ops::ControlFlow,
    time::{Duration, Instant},
};

use anyhow::Result;
use polysign_pipeline::{
    Controls, Event,
    language::Language,
    signs::Style,
    source::{self, MAX_SIDE},
    utterance::Utterance,
};

use super::{edits::History, project::Project};
use crate::{
    engine::Engine,
    jobs::{Job, Link, Wake, Worker},
};

/// How often the window is woken.
const REPORTING: Duration = Duration::from_millis(250);
/// How often it looks whether the speech has got further.
const WAITING: Duration = Duration::from_millis(60);
/// How far the speech stays ahead of the frames. The signs are read no further ahead of those than this.
const SPEECH_LEAD: Duration = Duration::from_secs(5);

#[derive(Default)]
struct News {
    /// From the window: the time up to which the job has been told of all the speech.
    heard_to: Duration,
    captions: Vec<Utterance>,
    reached: Duration,
}

struct Running {
    track: usize,
    start: Duration,
    reached: Duration,
    controls: Controls,
    /// The end of the last spoken line that it has been told of.
    told_to: Duration,
    job: Job<(), News>,
}

/// What has come of captioning since it was last asked.
pub(super) enum Advance {
    Nothing,
    Captions,
    Ended(Result<()>),
}

impl Advance {
    /// Puts some captions into their track, and notes whether that is the last of them.
    pub(super) fn of(
        track: usize,
        captions: Vec<Utterance>,
        outcome: Option<Result<()>>,
        project: &mut Project,
        history: &mut History,
    ) -> Self {
        let has_captions = !captions.is_empty();
        for caption in captions {
            project.tracks[track].read_to = caption.end;
            history.take_in(track, caption, &mut project.tracks);
        }
        match outcome {
            Some(outcome) => {
                project.tracks[track].is_complete = outcome.is_ok();
                Self::Ended(outcome)
            }
            None if has_captions => Self::Captions,
            None => Self::Nothing,
        }
    }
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

    /// Starts on the first signer who is not complete, unless it is running. `heard_to` is as for [`Self::hear`].
    pub(super) fn resume(&mut self, engine: &Engine, project: &Project, heard_to: Option<Duration>) {
        let unfinished = project.tracks.iter().enumerate().find(|(_, track)| !track.is_complete && !track.is_speech);
        let Some((index, track)) = unfinished.filter(|_| self.running.is_none()) else { return };
        let (engine, controls, path, start) =
            (engine.clone(), engine.controls(), project.recording.path.clone(), track.read_to);
        if let Some(point) = track.signer {
            controls.choose_signer(point);
        }
        let own_controls = controls.clone();
        let job = self.worker.run("caption the recording", move |(), link: &Link<News>| {
            let wait_for_speech = |time: Duration| {
                while link.news().heard_to < time + SPEECH_LEAD && !link.is_cancelled() {
                    link.wake();
                    link.sleep(WAITING);
                }
            };
            let (mut recogniser, mut woken) = (engine.recogniser(own_controls)?, Instant::now());
            wait_for_speech(start);
            let mut on_event = |event| {
                match event {
                    Event::Frame(_, landmarks) => {
                        link.news().reached = landmarks.time;
                        wait_for_speech(landmarks.time);
                    }
                    Event::Utterance(caption) => link.news().captions.extend(Some(caption).filter(|it| it.is_final)),
                }
                if woken.elapsed() >= REPORTING {
                    woken = Instant::now();
                    link.wake();
                }
                if link.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            let source = source::open_from(&path, start, MAX_SIDE)?;
            recogniser.recognise(source, Style::Recording, start, &mut on_event).map_err(anyhow::Error::from_boxed)
        });
        self.running = Some(Running { track: index, start, reached: start, controls, told_to: Duration::ZERO, job });
        self.hear(project, heard_to);
    }

    /// Gives the reader the English that has been spoken, as context. While the speech is still being captioned,
    /// `heard_to` says how far that has got, and the signs wait for it.
    pub(super) fn hear(&mut self, project: &Project, heard_to: Option<Duration>) {
        let Some(Running { start, controls, told_to, job, .. }) = &mut self.running else { return };
        let since = (*told_to).max(start.saturating_sub(SPEECH_LEAD))..Duration::MAX;
        for line in project.speech().into_iter().flat_map(|speech| speech.during(&since)) {
            if line.caption.language == Some(Language::En) {
                // The reader's times count from where it started.
                let spoken = line.caption.start.saturating_sub(*start)..line.caption.end.saturating_sub(*start);
                controls.update_context(|context| context.hear_during(&line.caption.text, spoken));
            }
            *told_to = line.caption.end;
        }
        job.news().heard_to = heard_to.unwrap_or(Duration::MAX);
    }

    /// Puts the captions that have come into their track.
    pub(super) fn take_in(&mut self, project: &mut Project, history: &mut History) -> Advance {
        let Some(running) = &mut self.running else { return Advance::Nothing };
        let outcome = running.job.outcome();
        let captions = mem::take(&mut running.job.news().captions);
        running.reached = running.reached.max(running.job.news().reached);
        // Some files do not say how long they are.
        project.duration = project.duration.max(running.reached);
        let advance = Advance::of(running.track, captions, outcome, project, history);
        self.running.take_if(|_| matches!(advance, Advance::Ended(_)));
        advance
    }
}
