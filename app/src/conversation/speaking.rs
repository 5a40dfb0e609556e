//! Which lines are waiting to be spoken, and the voice that speaks them.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use polysign_pipeline::{
    audio::Playback,
    language::Language,
    voice::{Script, Voice},
};

use super::SIGNER;
use crate::{
    jobs::{self, Job, Wake, Worker},
    live::{Line, LineId, Transcript},
    shared::Shared,
};

/// How long a line is on show before it is spoken, unless the key was pressed for it.
pub(super) const PAUSE: Duration = Duration::from_millis(2500);

struct Waiting {
    line: LineId,
    pause: Duration,
    /// Since when it has stood as it is.
    since: Instant,
}

struct Speech {
    line: LineId,
    text: String,
    playback: Playback,
}

/// What the window shows of the voice.
pub(super) enum Status<'a> {
    Silent,
    /// With the time that is left to stop it in.
    Waiting(Duration),
    Speaking(&'a str),
}

pub(super) struct Speaking {
    waiting: VecDeque<Waiting>,
    speech: Option<Speech>,
    voice: Option<Voice>,
    loading: Option<Job<Voice>>,
    worker: Worker,
}

/// What would be said for a line. What the signer types is said in the captions' language, if it was translated.
fn script(line: &Line, language: Language) -> Option<Script> {
    let mut said = line.utterance.clone();
    if line.speaker == SIGNER && line.signs.is_empty() {
        said.lead_with(language);
    }
    Script::of(&said)
}

impl Speaking {
    pub(super) fn new(wake: &Wake) -> Self {
        let worker = Worker::new("voice", (), wake);
        Self { waiting: VecDeque::new(), speech: None, voice: None, loading: None, worker }
    }

    /// Loads the voice, so that it is ready when the key is pressed.
    pub(super) fn prepare(&mut self, shared: &Shared) {
        if self.voice.is_none() && self.loading.is_none() {
            let runtime = shared.engine.runtime.clone();
            self.loading = Some(self.worker.run("load the voice", move |(), _| Ok(Voice::load(&runtime)?)));
        }
    }

    /// Whether English has the natural voice, as far as is known.
    pub(super) fn is_natural(&self) -> bool {
        self.voice.as_ref().is_none_or(Voice::is_natural)
    }

    /// Has the next [`Self::prepare`] load it again, as after a download.
    pub(super) fn unload(&mut self) {
        (self.voice, self.loading) = (None, None);
    }

    /// Speaks a line ahead of any other: at once, unless its sentence is yet to be seen.
    pub(super) fn say_now(&mut self, line: &Line) {
        let pause = if line.is_settled() || line.signs.is_empty() { Duration::ZERO } else { PAUSE };
        self.speech = None;
        self.waiting.retain(|waiting| waiting.line != line.id);
        self.waiting.push_front(Waiting { line: line.id, pause, since: Instant::now() });
    }

    /// Speaks a line in its turn, after a pause.
    pub(super) fn say_soon(&mut self, line: LineId) {
        if !self.waiting.iter().any(|waiting| waiting.line == line) {
            self.waiting.push_back(Waiting { line, pause: PAUSE, since: Instant::now() });
        }
    }

    pub(super) fn stop(&mut self) {
        self.speech = None;
        self.waiting.clear();
    }

    pub(super) fn status(&self) -> Status<'_> {
        match (&self.speech, self.waiting.front()) {
            (Some(speech), _) => Status::Speaking(&speech.text),
            (_, Some(next)) => Status::Waiting(next.pause.saturating_sub(next.since.elapsed())),
            _ => Status::Silent,
        }
    }

    /// The line that is being spoken, or is about to be.
    pub(super) fn line(&self) -> Option<LineId> {
        self.speech.as_ref().map(|speech| speech.line).or(self.waiting.front().map(|next| next.line))
    }

    /// While `is_held`, no pause runs out.
    pub(super) fn tick(&mut self, shared: &Shared, transcript: &Transcript, is_held: bool) {
        if let Some(voice) = jobs::finished(&mut self.loading) {
            self.voice = Some(shared.or_fault(voice).unwrap_or_default());
        }
        if let Some(outcome) = self.speech.as_ref().and_then(|speech| speech.playback.outcome()) {
            self.speech = None;
            shared.or_fault(outcome);
        }
        // Words that have been corrected or removed are no longer the signer's.
        self.speech.take_if(|speech| !transcript.line(speech.line).is_some_and(Line::is_settled));
        self.waiting.retain_mut(|waiting| {
            let Some(line) = transcript.line(waiting.line) else { return false };
            if is_held || !line.is_settled() {
                waiting.since = Instant::now();
            }
            !line.is_final || line.has_words()
        });
        if let Some(voice) = self.voice.as_ref().filter(|_| self.speech.is_none())
            && let Some(next) = self.waiting.front().filter(|next| next.since.elapsed() >= next.pause)
            && let Some(line) = transcript.line(next.line).filter(|line| line.is_settled())
        {
            let say =
                |script: Script| Speech { line: line.id, text: script.text().into(), playback: voice.say(script) };
            self.speech = script(line, shared.languages()[0]).map(say);
            self.waiting.pop_front();
        }
    }
}
