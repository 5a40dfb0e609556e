//! What has been said so far, and the jobs that translate it. It is kept in memory only.

use std::{ops::Deref, sync::LazyLock};

use anyhow::Result;
use jiff::ZonedDateTime;
use polysign_pipeline::{
    language::{Language, Translator},
    signs::Sign,
    utterance::{Origin, Utterance},
};

use crate::jobs::{Job, Wake, Worker};

static NOTHING: LazyLock<Utterance> = LazyLock::new(Utterance::default);

/// Names a line for as long as it exists, whatever its words become.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct LineId(u64);

/// An utterance in its place in the transcript.
pub(crate) struct Line {
    pub(crate) id: LineId,
    /// By the wall clock, which is the only one that a camera, a microphone and a keyboard share.
    pub(crate) began: ZonedDateTime,
    pub(crate) utterance: Utterance,
}

impl Deref for Line {
    type Target = Utterance;

    fn deref(&self) -> &Utterance {
        &self.utterance
    }
}

impl Line {
    /// Hands are moving, and nothing has been read from them yet.
    pub(crate) fn is_blank(&self) -> bool {
        let has_word = self.sign_in_progress.as_ref().is_some_and(|sign| sign.word.is_some());
        self.origin == Origin::Signed && self.text.is_empty() && !has_word
    }

    /// Whether it says more than "…".
    pub(crate) fn has_words(&self) -> bool {
        self.text.contains(char::is_alphanumeric)
    }

    /// Whether it is final and translated, so that only a person can change it now.
    pub(crate) fn is_settled(&self) -> bool {
        self.is_final && !self.translated_for.is_empty()
    }
}

/// An utterance as it was when its translation began, and the job.
struct Pending {
    id: LineId,
    before: Utterance,
    job: Job<Utterance>,
}

struct Queue {
    pending: Option<Pending>,
    worker: Worker<Translator>,
}

pub(crate) struct Transcript {
    /// In the order that they began. Each recogniser has at most one that is not final.
    pub(crate) entries: Vec<Line>,
    lines_begun: u64,
    /// Signs and text have a queue each, so that a long typed line holds up no signed sentence.
    queues: [Queue; 2],
}

impl Transcript {
    pub(crate) fn new(translator: &Translator, wake: &Wake) -> Self {
        let queue = |name| Queue { pending: None, worker: Worker::new(name, translator.clone(), wake) };
        Self { entries: Vec::new(), lines_begun: 0, queues: ["translate signs", "translate text"].map(queue) }
    }

    /// Takes what a recogniser or the keyboard gave, in place of the same one's provisional line. An utterance with
    /// no length and no text only withdraws that line.
    pub(crate) fn take(&mut self, utterance: Utterance) -> Option<LineId> {
        let open = self.entries.iter().rposition(|line| !line.is_final && line.origin == utterance.origin);
        if utterance.text.is_empty() && utterance.start == utterance.end {
            open.map(|index| self.entries.remove(index));
            return None;
        } else if let Some(index) = open {
            self.entries[index].utterance = utterance;
            return Some(self.entries[index].id);
        }
        self.lines_begun += 1;
        self.entries.push(Line { id: LineId(self.lines_begun), began: ZonedDateTime::now(), utterance });
        Some(LineId(self.lines_begun))
    }

    pub(crate) fn take_signed(&mut self, utterance: Utterance) {
        self.take(utterance);
    }

    /// Also cancels any translation.
    pub(crate) fn clear(&mut self) {
        self.entries.clear();
        self.queues.iter_mut().for_each(|queue| queue.pending = None);
    }

    /// The lines that have something to show.
    pub(crate) fn lines(&self) -> impl DoubleEndedIterator<Item = &Line> {
        self.entries.iter().filter(|line| !line.is_blank())
    }

    pub(crate) fn line(&self, id: LineId) -> Option<&Line> {
        self.entries.iter().rfind(|line| line.id == id)
    }

    /// The latest line, or else an empty utterance.
    pub(crate) fn current(&self) -> &Utterance {
        self.lines().next_back().map_or(&NOTHING, |line| &line.utterance)
    }

    pub(crate) fn utterances(&self) -> impl DoubleEndedIterator<Item = &Utterance> {
        self.entries.iter().map(|line| &line.utterance)
    }

    /// The final signs, oldest first.
    pub(crate) fn signs(&self) -> impl DoubleEndedIterator<Item = &Sign> {
        self.utterances().flat_map(|utterance| &utterance.signs)
    }

    /// Whether a voice has been heard whose line is not final yet.
    pub(crate) fn is_hearing_speech(&self) -> bool {
        self.entries.iter().rev().any(|line| !line.is_final && line.origin == Origin::Spoken)
    }

    /// Takes in finished translations, and starts on the next final lines that have none. A line is translated once,
    /// and again only if it is changed. What is not signed goes into English too, for the signer.
    pub(crate) fn translate(&mut self, languages: &[Language]) -> Result<()> {
        for (queue, has_signs) in self.queues.iter_mut().zip([true, false]) {
            if let Some(Pending { id, before, job }) = &queue.pending {
                let Some(outcome) = job.outcome() else { continue };
                let line = self.entries.iter_mut().rfind(|line| line.id == *id && line.utterance == *before);
                queue.pending = None;
                if let Some(line) = line {
                    // One that fails stays as it was given, and is not tried again.
                    line.utterance.translated_for = languages.to_vec();
                    line.utterance = outcome?;
                }
            }
            let is_due = |line: &&Line| line.is_final && !line.is_settled() && line.signs.is_empty() != has_signs;
            let Some(line) = self.entries.iter().find(is_due) else { continue };
            let (mut after, mut languages) = (line.utterance.clone(), languages.to_vec());
            if line.origin != Origin::Signed && !languages.contains(&Language::En) {
                languages.insert(0, Language::En);
            }
            let job = queue.worker.run("translate", move |translator, _| {
                after.translate(translator, &languages)?;
                Ok(after)
            });
            queue.pending = Some(Pending { id: line.id, before: line.utterance.clone(), job });
        }
        Ok(())
    }
}
