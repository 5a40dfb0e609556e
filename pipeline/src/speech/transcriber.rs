//! Runs a source of sound through voice activity on the calling thread, and its phrases through Whisper on others.

use std::{
    collections::VecDeque,
    ops::{ControlFlow, Range},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, Sender, bounded};

use super::{
    NOT_UNDERSTOOD,
    phrases::{Pace, Phrase, Segmenter},
    verdict::{self, Stopped},
    whisper::Whisper,
};
use crate::{
    audio::SoundSource,
    language::Language,
    recogniser::{Event, Recogniser, RecogniserError},
    signs::Style,
    utterance::{Origin, Utterance},
};

/// How many phrases may wait for each worker.
const BACKLOG: usize = 4;
/// The least speech between one provisional utterance and the next.
const DRAFT_INTERVAL: Duration = Duration::from_millis(900);
/// After a provisional utterance, the worker rests this many times as long as it took, to leave the core to signing.
const REST: u32 = 2;

/// Turns sound into utterances.
///
/// With [`Style::Live`] it also gives provisional ones. Such a one has no text while a voice has been heard but no
/// word yet, and has no length either once nobody is speaking.
pub struct Transcriber {
    whispers: Vec<Whisper>,
    /// The language to expect. Speech that is plainly in the other one is still written as it was spoken.
    pub language: Option<Language>,
}

impl Transcriber {
    pub(super) fn new(whispers: Vec<Whisper>) -> Self {
        Self { whispers, language: None }
    }
}

impl Recogniser<Box<dyn SoundSource>> for Transcriber {
    fn recognise(
        &mut self,
        source: Box<dyn SoundSource>,
        style: Style,
        start: Duration,
        on_event: &mut dyn FnMut(Event) -> ControlFlow<()>,
    ) -> Result<(), RecogniserError> {
        let (language, most_waiting) = (self.language, BACKLOG * self.whispers.len());
        thread::scope(|scope| {
            // There is also room for drafts, and for those that were cancelled but not yet taken.
            let (requests, queue) = bounded::<Request>(2 * most_waiting + 2);
            for whisper in &mut self.whispers {
                let queue = queue.clone();
                thread::Builder::new().name("speech".into()).spawn_scoped(scope, move || {
                    for Request { phrase, cancelled, reply } in queue {
                        reply.send(verdict::judge(whisper, &phrase, language, &cancelled)).ok();
                    }
                })?;
            }
            drop(queue);
            let pace = if style == Style::Live { Pace::Live } else { Pace::Recording };
            let (finals, segmenter) = (VecDeque::new(), Segmenter::new(pace, start));
            let (draft, shown, rested) = (None, Shown::Silence, Instant::now());
            let run = Run { requests, most_waiting, pace, segmenter, finals, draft, shown, rested, on_event };
            match run.follow(source) {
                Ok(()) | Err(Halt::Asked) => Ok(()),
                Err(Halt::Failed(error)) => Err(error),
            }
        })
    }
}

type Verdict = Result<Option<Utterance>, Stopped>;

struct Request {
    phrase: Phrase,
    cancelled: Arc<AtomicBool>,
    reply: Sender<Verdict>,
}

/// A phrase that a worker has been given. Dropping this cancels the work.
struct Job {
    /// The phrase's times and its number of samples, which tell whether it has grown since.
    extent: (Range<Duration>, usize),
    asked: Instant,
    cancelled: Arc<AtomicBool>,
    reply: Receiver<Verdict>,
    is_done: bool,
    utterance: Option<Utterance>,
}

impl Job {
    /// The job, and the request that a worker answers it by.
    fn new(phrase: Phrase) -> (Self, Request) {
        let ((reply, answer), cancelled) = (bounded(1), Arc::<AtomicBool>::default());
        let (extent, asked) = ((phrase.during.clone(), phrase.samples.len()), Instant::now());
        let job = Self { extent, asked, cancelled: cancelled.clone(), reply: answer, is_done: false, utterance: None };
        (job, Request { phrase, cancelled, reply })
    }

    fn is_for(&self, phrase: &Phrase) -> bool {
        self.extent == (phrase.during.clone(), phrase.samples.len())
    }

    /// Whether the verdict is in, after waiting for it if `wait` says so.
    fn poll(&mut self, wait: bool) -> Result<bool, Halt> {
        if !self.is_done && (wait || !self.reply.is_empty()) {
            self.utterance = match self.reply.recv() {
                Ok(Ok(utterance)) => utterance,
                Ok(Err(Stopped::Failed(error))) => return Err(Halt::Failed(error.into())),
                Ok(Err(Stopped::Cancelled)) | Err(_) => return Err(Halt::Failed("the speech thread stopped".into())),
            };
            self.is_done = true;
        }
        Ok(self.is_done)
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }
}

enum Halt {
    Asked,
    Failed(RecogniserError),
}

/// What the last provisional utterance said.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Shown {
    Silence,
    Speech,
}

/// The state of one source.
struct Run<'a> {
    requests: Sender<Request>,
    most_waiting: usize,
    pace: Pace,
    segmenter: Segmenter,
    /// The phrases that have ended, in order.
    finals: VecDeque<Job>,
    /// The open phrase, as it was a moment ago.
    draft: Option<Job>,
    shown: Shown,
    /// When the next draft may start.
    rested: Instant,
    on_event: &'a mut dyn FnMut(Event) -> ControlFlow<()>,
}

impl Run<'_> {
    /// What was heard before a source failed is still written.
    fn follow(mut self, source: Box<dyn SoundSource>) -> Result<(), Halt> {
        let mut outcome = Ok(());
        for samples in source {
            let Ok(samples) = samples.map_err(|error| outcome = Err(Halt::Failed(error.into()))) else { break };
            for phrase in self.segmenter.push(&samples) {
                self.close(phrase);
            }
            self.give_finals(if self.pace == Pace::Live { usize::MAX } else { self.most_waiting })?;
            if self.pace == Pace::Live {
                self.give_provisional()?;
            }
        }
        if let Some(phrase) = self.segmenter.finish() {
            self.close(phrase);
        }
        self.give_finals(0)?;
        outcome
    }

    fn submit(&self, phrase: Phrase) -> Job {
        let (job, request) = Job::new(phrase);
        // If the workers have gone, so has the request, and the job says so.
        self.requests.send(request).ok();
        job
    }

    fn close(&mut self, phrase: Phrase) {
        let waiting = self.finals.iter().filter(|job| !job.is_done).count();
        let job = match self.draft.take().filter(|draft| draft.is_for(&phrase)) {
            // It was started during the pause, so most of the wait is already over.
            Some(draft) => draft,
            // A model that is too slow for this machine must not fall ever further behind, nor skip speech unsaid.
            None if self.pace == Pace::Live && waiting >= self.most_waiting => {
                let (mut job, request) = Job::new(phrase);
                (job.is_done, job.utterance) = (true, Some(verdict::not_understood(&request.phrase)));
                job
            }
            None => self.submit(phrase),
        };
        self.finals.push_back(job);
    }

    /// Gives those that are ready, and waits until at most `most_left` are not.
    fn give_finals(&mut self, most_left: usize) -> Result<(), Halt> {
        while let (wait, Some(first)) = (self.finals.len() > most_left, self.finals.front_mut())
            && first.poll(wait)?
        {
            match self.finals.pop_front().and_then(|mut job| job.utterance.take()) {
                Some(utterance) => self.give(utterance)?,
                None if self.shown == Shown::Speech => self.show(Duration::ZERO..Duration::ZERO)?,
                None => {}
            }
        }
        Ok(())
    }

    fn give_provisional(&mut self) -> Result<(), Halt> {
        // The provisional utterance on show belongs to the first phrase that is not final yet.
        let Some(voice) = self.segmenter.voice().filter(|_| self.finals.is_empty()) else { return Ok(()) };
        if self.shown == Shown::Silence {
            self.show(voice.clone())?;
        }
        if let Some(draft) = self.draft.as_mut().filter(|draft| !draft.is_done)
            && draft.poll(false)?
        {
            self.rested = Instant::now() + draft.asked.elapsed() * REST;
            // The first syllables of any language may be taken for another.
            if let Some(utterance) = draft.utterance.clone().filter(|utterance| utterance.text != NOT_UNDERSTOOD) {
                self.give(Utterance { is_final: false, ..utterance })?;
            }
        }
        let drafted = self.draft.as_ref().map_or(voice.start, |draft| draft.extent.0.end);
        let is_idle = self.draft.as_ref().is_none_or(|draft| draft.is_done) && Instant::now() >= self.rested;
        if (self.segmenter.is_pausing() || (is_idle && voice.end >= drafted + DRAFT_INTERVAL))
            && let Some(phrase) = self.segmenter.open()
            && !self.draft.as_ref().is_some_and(|draft| draft.is_for(&phrase))
        {
            self.draft = Some(self.submit(phrase));
        }
        Ok(())
    }

    /// Says that someone is speaking, or with no length, that nobody is.
    fn show(&mut self, voice: Range<Duration>) -> Result<(), Halt> {
        self.give(Utterance { is_final: false, ..Utterance::of_text(Origin::Spoken, voice, String::new()) })
    }

    fn give(&mut self, utterance: Utterance) -> Result<(), Halt> {
        self.shown = if utterance.is_final || utterance.end.is_zero() { Shown::Silence } else { Shown::Speech };
        match (self.on_event)(Event::Utterance(utterance)) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Halt::Asked),
        }
    }
}
