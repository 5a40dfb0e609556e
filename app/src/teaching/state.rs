//! Which dialog is open, the take that is being recorded, and the jobs on lessons.

use std::{ops::Range, time::Duration};

use anyhow::Result;
use polysign_pipeline::{
    landmarks::Landmarks,
    signs::{
        Sign, Vocabulary,
        lessons::{self, Take},
    },
};

use super::lessons::LessonTools;
use crate::{
    jobs::{self, Job, Worker},
    live::Progress,
    shared::{Lesson, Request, Shared},
    stored,
};

const COUNTDOWN: Duration = Duration::from_secs(3);
const RECORDING: Duration = Duration::from_secs(3);
pub(super) const MOST_TAKES: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Teach,
    LookUp,
}

pub(super) enum Phase {
    Ready,
    /// The countdown, and then the recording of these times.
    Capturing(Range<Duration>),
    Examining(Job<Examined>),
}

pub(super) struct Recorded {
    pub(super) take: Take,
    pub(super) frames: Vec<Landmarks>,
}

/// What came of one take.
pub(super) struct Examined {
    found: Option<Sign>,
    message: Option<String>,
    recorded: Recorded,
}

/// Records takes from the live source.
pub(super) struct Recorder {
    pub(super) purpose: Purpose,
    pub(super) word: String,
    pub(super) phase: Phase,
    /// The takes of this word that were learned here, to play back or discard.
    pub(super) takes: Vec<Recorded>,
    /// What a look-up found.
    pub(super) found: Option<Sign>,
    /// Which of its words the animated signer shows.
    pub(super) shown: usize,
    /// How the last try went.
    pub(super) outcome: Option<Result<String, String>>,
}

impl Recorder {
    pub(super) fn new(purpose: Purpose) -> Self {
        Self {
            purpose,
            word: String::new(),
            phase: Phase::Ready,
            takes: Vec::new(),
            found: None,
            shown: 0,
            outcome: None,
        }
    }

    pub(super) fn start_countdown(&mut self, now: Duration) {
        let fault = lessons::tidy_word(&self.word).err().filter(|_| self.purpose == Purpose::Teach);
        self.outcome = fault.map(|fault| Err(fault.to_string()));
        if self.outcome.is_none() {
            (self.phase, self.found, self.shown) =
                (Phase::Capturing(now + COUNTDOWN..now + COUNTDOWN + RECORDING), None, 0);
        }
    }

    fn finish(&mut self, outcome: Result<Examined>) {
        self.phase = Phase::Ready;
        match outcome {
            Ok(Examined { found, message, recorded }) => {
                (self.found, self.outcome) = (found, message.map(Ok));
                self.takes.push(recorded);
            }
            Err(error) => self.outcome = Some(Err(format!("{error:#}"))),
        }
    }
}

/// The taught word that the list of signs is playing.
pub(super) struct ShownTake {
    pub(super) word: String,
    pub(super) frames: Vec<Landmarks>,
    job: Job<Option<Vec<Landmarks>>>,
}

/// How a change to the lessons went, and the words after it.
struct Changed {
    message: Result<Option<String>>,
    vocabulary: Vocabulary,
}

pub(super) struct State {
    pub(super) recorder: Option<Recorder>,
    pub(super) is_list_open: bool,
    pub(super) shown_take: Option<ShownTake>,
    changes: Vec<Job<Changed>>,
    worker: Worker<LessonTools>,
}

impl State {
    pub(super) fn new(shared: &Shared) -> Self {
        let tools = LessonTools::new(shared.engine.clone(), stored::lessons(&shared.home));
        Self {
            recorder: None,
            is_list_open: false,
            shown_take: None,
            changes: Vec::new(),
            worker: Worker::new("lessons", tools, &shared.wake),
        }
    }

    pub(super) fn tick(&mut self, shared: &Shared) {
        for Changed { message, vocabulary } in
            jobs::all_finished(&mut self.changes).into_iter().filter_map(|it| shared.or_fault(it))
        {
            if let Some(message) = shared.or_fault(message).flatten() {
                shared.tell(message);
            }
            shared.request(Request::SetVocabulary(Box::new(vocabulary)));
        }
        if let Some(take) = &mut self.shown_take
            && let Some(frames) = take.job.outcome()
        {
            take.frames = shared.or_fault(frames).flatten().unwrap_or_default();
        }
        let Some(recorder) = &mut self.recorder else { return };
        let is_running = matches!(shared.live.progress, Progress::Running | Progress::Starting);
        match &recorder.phase {
            Phase::Capturing(times) if shared.live.now() >= times.end || !is_running => {
                let (frames, word, purpose) =
                    (shared.live.frames_during(times), recorder.word.clone(), recorder.purpose);
                let job =
                    self.worker.run_to_end("examine the take", move |tools| examine(tools, purpose, &word, &frames));
                recorder.phase = Phase::Examining(job);
                self.change_lessons(|_| Ok(None));
            }
            Phase::Examining(job) => {
                if let Some(outcome) = job.outcome() {
                    recorder.finish(outcome);
                }
            }
            Phase::Ready | Phase::Capturing(_) => {}
        }
    }

    pub(super) fn show_take(&mut self, word: String) {
        let wanted = word.clone();
        let job = self.worker.run("find a take", move |tools, _| Ok(tools.take_of(&wanted)));
        self.shown_take = Some(ShownTake { word, frames: Vec::new(), job });
    }

    /// Does something to the lessons, tells how it went, and has the running recogniser learn them as they then stand.
    pub(super) fn change_lessons(
        &mut self,
        change: impl FnOnce(&mut LessonTools) -> Result<Option<String>> + Send + 'static,
    ) {
        let work = |tools: &mut LessonTools| Ok(Changed { message: change(tools), vocabulary: tools.vocabulary() });
        self.changes.push(self.worker.run_to_end("change the lessons", work));
    }
}

fn examine(tools: &mut LessonTools, purpose: Purpose, word: &str, frames: &[Landmarks]) -> Result<Examined> {
    // A look-up is refused for the same reasons as a take.
    let take = Take::new(if purpose == Purpose::Teach { word } else { "look-up" }, frames)?;
    let frames = take.landmarks();
    let (found, message) = match purpose {
        Purpose::Teach => (None, Some(tools.teach(Lesson::Take(take.clone()))?)),
        Purpose::LookUp => (tools.look_up(&frames)?, None),
    };
    Ok(Examined { found, message, recorded: Recorded { take, frames } })
}
