//! What has been said so far, and the jobs that translate it. It is kept in memory only.

use anyhow::Result;
use polysign_pipeline::{
    language::{Language, Translator},
    signs::Sign,
    utterance::{Origin, Utterance},
};

use crate::jobs::{Job, Wake, Worker};

/// An utterance as it was when its translation began, and the job.
struct Pending {
    before: Utterance,
    job: Job<Utterance>,
}

struct Queue {
    pending: Option<Pending>,
    worker: Worker<Translator>,
}

pub(crate) struct Transcript {
    /// The final utterances, oldest first.
    pub(crate) entries: Vec<Utterance>,
    /// What is being signed now, which may be nothing.
    pub(crate) provisional: Utterance,
    /// Signs and text have a queue each, so that a long typed line holds up no signed sentence.
    queues: [Queue; 2],
}

impl Transcript {
    pub(crate) fn new(translator: &Translator, wake: &Wake) -> Self {
        let queue = |name| Queue { pending: None, worker: Worker::new(name, translator.clone(), wake) };
        Self {
            entries: Vec::new(),
            provisional: Utterance::default(),
            queues: ["translate signs", "translate text"].map(queue),
        }
    }

    /// Takes what the signs' recogniser gave.
    pub(crate) fn take_signed(&mut self, utterance: Utterance) {
        if utterance.is_final {
            self.entries.push(utterance);
            self.provisional = Utterance::default();
        } else {
            self.provisional = utterance;
        }
    }

    /// Also cancels any translation.
    pub(crate) fn clear(&mut self) {
        (self.entries, self.provisional) = (Vec::new(), Utterance::default());
        self.queues.iter_mut().for_each(|queue| queue.pending = None);
    }

    /// What is on show: the sentence that is being signed, or else the latest entry.
    pub(crate) fn current(&self) -> &Utterance {
        self.entries.last().filter(|_| !self.is_signing()).unwrap_or(&self.provisional)
    }

    /// The entries before the one on show.
    pub(crate) fn history(&self) -> &[Utterance] {
        &self.entries[..self.entries.len().saturating_sub(usize::from(!self.is_signing()))]
    }

    fn is_signing(&self) -> bool {
        let Utterance { signs, sign_in_progress, .. } = &self.provisional;
        !signs.is_empty() || sign_in_progress.as_ref().is_some_and(|sign| sign.word.is_some())
    }

    /// The entries, then the provisional utterance.
    pub(crate) fn utterances(&self) -> impl DoubleEndedIterator<Item = &Utterance> {
        self.entries.iter().chain([&self.provisional])
    }

    /// The final signs, oldest first.
    pub(crate) fn signs(&self) -> impl DoubleEndedIterator<Item = &Sign> {
        self.utterances().flat_map(|utterance| &utterance.signs)
    }

    /// Takes in finished translations, and starts on the next entries that have none. An entry is translated once, and
    /// again only if it is changed. What is not signed goes into English too, for the signer.
    pub(crate) fn translate(&mut self, languages: &[Language]) -> Result<()> {
        for (queue, has_signs) in self.queues.iter_mut().zip([true, false]) {
            if let Some(Pending { before, job }) = &queue.pending {
                let Some(outcome) = job.outcome() else { continue };
                let entry = self.entries.iter_mut().rfind(|entry| *entry == before);
                queue.pending = None;
                if let Some(entry) = entry {
                    // One that fails stays as it was given, and is not tried again.
                    entry.translated_for = languages.to_vec();
                    *entry = outcome?;
                }
            }
            let is_due = |entry: &&Utterance| entry.translated_for.is_empty() && entry.signs.is_empty() != has_signs;
            let Some(entry) = self.entries.iter().find(is_due) else { continue };
            let (mut after, mut languages) = (entry.clone(), languages.to_vec());
            if entry.origin != Origin::Signed && !languages.contains(&Language::En) {
                languages.insert(0, Language::En);
            }
            let job = queue.worker.run("translate", move |translator, _| {
                after.translate(translator, &languages)?;
                Ok(after)
            });
            queue.pending = Some(Pending { before: entry.clone(), job });
        }
        Ok(())
    }
}
