//! The microphone, and the job that captions it through whatever faults it has. No sound is stored.

use std::{ops::ControlFlow, path::PathBuf, time::Duration};

use anyhow::Result;
use polysign_pipeline::{
    Event,
    audio::{self, InputDevice, Microphone, MicrophoneControl},
    signs::Style,
    utterance::{Origin, Utterance},
};

use crate::{
    engine::{Engine, Listener},
    jobs::{self, Job, Link, Wake, Worker},
};

const RETRY: Duration = Duration::from_millis(1500);

/// What to listen to, and with which model.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Setup {
    pub(super) input: Option<String>,
    pub(super) model: Option<PathBuf>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) enum Status {
    Off,
    #[default]
    Starting,
    /// To the input of this name.
    Listening(String),
    /// The speech model has not been downloaded.
    NoModel,
    Failed(String),
}

/// What the job has for the window.
#[derive(Default)]
struct Inbox {
    status: Status,
    utterances: Vec<Utterance>,
}

struct Listening {
    setup: Setup,
    control: MicrophoneControl,
    job: Job<(), Inbox>,
}

impl Drop for Listening {
    fn drop(&mut self) {
        self.control.close();
    }
}

pub(super) struct Hearing {
    pub(super) status: Status,
    pub(super) inputs: Vec<InputDevice>,
    current: Option<Listening>,
    /// Muted, but still writing what was said until then.
    finishing: Vec<Listening>,
    listing: Option<Job<Vec<InputDevice>>>,
    listener: Worker<Tools>,
    lister: Worker,
}

impl Hearing {
    pub(super) fn new(engine: &Engine, wake: &Wake) -> Self {
        Self {
            status: Status::Off,
            inputs: Vec::new(),
            current: None,
            finishing: Vec::new(),
            listing: None,
            listener: Worker::new("hearing", Tools { engine: engine.clone(), loaded: None }, wake),
            lister: Worker::new("microphones", (), wake),
        }
    }

    pub(super) fn find_inputs(&mut self) {
        self.listing = Some(self.lister.run("list the microphones", |(), _| Ok(audio::inputs())));
    }

    /// Drops whatever has been heard but not written. The next [`Self::poll`] starts afresh.
    pub(super) fn restart(&mut self) {
        (self.current, self.finishing) = (None, Vec::new());
    }

    /// Listens as `wanted` says, or with `None` releases the microphone. Returns the utterances that have come.
    pub(super) fn poll(&mut self, wanted: Option<Setup>) -> Vec<Utterance> {
        if let Some(inputs) = jobs::finished(&mut self.listing) {
            self.inputs = inputs.unwrap_or_default();
        }
        if self.current.as_ref().map(|current| &current.setup) != wanted.as_ref() {
            self.finishing.extend(self.current.take().inspect(|old| old.control.close()));
            self.current = wanted.map(|setup| self.start(setup));
        }
        let mut utterances = Vec::new();
        self.finishing.retain(|old| {
            let has_ended = old.job.outcome().is_some();
            let mut inbox = old.job.news();
            utterances.append(&mut inbox.utterances);
            !has_ended && matches!(inbox.status, Status::Listening(_))
        });
        self.status = self.current.as_ref().map_or(Status::Off, |Listening { job, .. }| {
            if let Some(Err(error)) = job.outcome() {
                job.news().status = Status::Failed(format!("{error:#}"));
            }
            let mut inbox = job.news();
            utterances.append(&mut inbox.utterances);
            inbox.status.clone()
        });
        utterances
    }

    /// How loud the room is, from 0 to 1.
    pub(super) fn level(&self) -> f32 {
        self.current.as_ref().map_or(0.0, |current| current.control.level())
    }

    /// Whether speech is being ignored, because the app's own voice would be captioned.
    pub(super) fn hears_own_sound(&self) -> bool {
        self.current.as_ref().is_some_and(|current| current.control.hears_own_sound())
    }

    fn start(&self, setup: Setup) -> Listening {
        let control = MicrophoneControl::default();
        let own = (setup.clone(), control.clone());
        let job = self.listener.run("caption speech", move |tools, link| tools.listen(&own.0, &own.1, link));
        Listening { setup, control, job }
    }
}

struct Tools {
    engine: Engine,
    /// Kept while the microphone is muted, with the folder that it came from.
    loaded: Option<(Option<PathBuf>, Listener)>,
}

impl Tools {
    /// Runs until the microphone is closed, or the job cancelled.
    fn listen(&mut self, setup: &Setup, control: &MicrophoneControl, link: &Link<Inbox>) -> Result<()> {
        let report = |status| {
            link.news().status = status;
            link.wake();
        };
        if !self.engine.can_listen(setup.model.as_deref()) {
            report(Status::NoModel);
            return Ok(());
        }
        let loaded = match self.loaded.take().filter(|(model, _)| *model == setup.model) {
            Some(loaded) => loaded,
            None => (setup.model.clone(), self.engine.listener(setup.model.as_deref())?),
        };
        let (_, transcriber) = self.loaded.insert(loaded);
        let mut on_event = |event| {
            if let Event::Utterance(utterance) = event {
                link.news().utterances.push(utterance);
                link.wake();
            }
            if link.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        while !link.is_cancelled() {
            let outcome =
                Microphone::open(setup.input.as_deref(), control).map_err(Into::into).and_then(|microphone| {
                    report(Status::Listening(microphone.device().name.clone()));
                    transcriber.recognise(Box::new(microphone), Style::Live, Duration::ZERO, &mut on_event)
                });
            // No provisional line may outlast its source.
            let _ = on_event(Event::Utterance(Utterance { origin: Origin::Spoken, ..Utterance::default() }));
            let Err(error) = outcome else { break };
            report(Status::Failed(format!("{error}. Trying again…")));
            link.sleep(RETRY);
        }
        Ok(())
    }
}
