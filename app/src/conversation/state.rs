//! The transcript of both people, and the signer's corrections to it.

use std::{fmt::Write, time::Duration};

use polysign_pipeline::{
    signs::{Kind, Sign, lessons::Take},
    utterance::{Origin, Utterance},
};

use crate::{
    file_prompt::{FilePrompt, Purpose},
    live::{LiveCommand, Transcript},
    shared::{Request, Shared},
    ui::captions,
};

/// A corrected sign is taught with this much of what came before and after it.
const LESSON_MARGIN: Duration = Duration::from_millis(150);
/// The number of the person who replies. The signer's is zero.
const OTHER_PERSON: usize = 1;

#[derive(Clone, Copy)]
pub(super) struct SaveTranscript;

impl Purpose for SaveTranscript {
    fn title(self) -> String {
        "Save the transcript".into()
    }

    fn writes(self) -> bool {
        true
    }
}

/// A person's change to the sign that starts at some time. No word means that the sign was removed.
struct Correction {
    start: Duration,
    word: Option<String>,
}

impl Correction {
    /// Returns whether the sign was there. A final utterance that loses its last sign is left empty and not final.
    fn apply(&self, utterance: &mut Utterance) -> bool {
        let Some(index) = utterance.signs.iter().position(|sign| sign.start == self.start) else { return false };
        let mut signs = std::mem::take(&mut utterance.signs);
        match &self.word {
            Some(word) => signs[index].correct(Some(word)),
            None => drop(signs.remove(index)),
        }
        *utterance = if utterance.is_final {
            Utterance::of_signs(signs).unwrap_or_default()
        } else {
            Utterance::provisional(signs, utterance.sign_in_progress.take())
        };
        true
    }
}

pub(super) struct State {
    pub(super) transcript: Transcript,
    pub(super) is_strip: bool,
    /// A corrected sign, which is taught only if the user agrees.
    pub(super) offer: Option<Take>,
    /// The start of the sign that the user has picked, until another comes.
    pub(super) picked: Option<Duration>,
    pub(super) prompt: FilePrompt<SaveTranscript>,
    /// To the growing sentence, which the recogniser gives again without them until it ends.
    corrections: Vec<Correction>,
}

impl State {
    pub(super) fn new(shared: &Shared) -> Self {
        Self {
            transcript: Transcript::new(&shared.engine.translator, &shared.wake),
            is_strip: false,
            offer: None,
            picked: None,
            prompt: FilePrompt::new(&shared.wake),
            corrections: Vec::new(),
        }
    }

    pub(super) fn tick(&mut self, shared: &Shared, signed: Vec<Utterance>) {
        let latest = self.latest_sign();
        for mut utterance in signed {
            let is_final = utterance.is_final;
            self.corrections.retain(|correction| correction.apply(&mut utterance) && !is_final);
            self.transcript.take_signed(utterance);
        }
        if self.latest_sign() > latest {
            self.picked = None;
        }
        shared.or_fault(self.transcript.translate(shared.languages()));
        self.prompt.poll(shared);
    }

    fn latest_sign(&self) -> Option<Duration> {
        self.transcript.signs().next_back().map(|sign| sign.start)
    }

    /// The sign that corrections apply to: the one picked, or else the latest.
    pub(super) fn selected(&self) -> Option<&Sign> {
        self.transcript.signs().rfind(|sign| self.picked.is_none_or(|start| sign.start == start))
    }

    /// Picks the sign before the selected one, or after it.
    pub(super) fn pick_neighbour(&mut self, later: bool) {
        let Some(own) = self.selected().map(|sign| sign.start) else { return };
        let mut starts = self.transcript.signs().map(|sign| sign.start);
        let found = if later { starts.find(|&start| start > own) } else { starts.rfind(|&start| start < own) };
        self.picked = found.or(self.picked);
    }

    /// The corrected signs show at once, and their sentence when it has been translated again.
    pub(super) fn correct(&mut self, shared: &Shared, word: Option<String>) {
        let Some(&Sign { start, end, kind, .. }) = self.selected() else { return };
        let frames = shared.live.frames_during(&(start.saturating_sub(LESSON_MARGIN)..end + LESSON_MARGIN));
        let can_teach = matches!(kind, Kind::Known | Kind::Taught) && shared.engine.pack.vocabulary.can_learn();
        self.offer = word.as_ref().filter(|_| can_teach).and_then(|word| Take::new(word, &frames).ok());
        self.picked = word.is_some().then_some(start);
        let correction = Correction { start, word };
        if correction.apply(&mut self.transcript.provisional) {
            self.corrections.push(correction);
        } else {
            self.transcript.entries.retain_mut(|entry| !correction.apply(entry) || entry.is_final);
        }
    }

    pub(super) fn reply(&mut self, text: &str, now: Duration) {
        if !text.trim().is_empty() {
            let typed = Utterance::of_text(Origin::Typed, now..now, text.trim().to_owned());
            self.transcript.entries.push(Utterance { speaker: OTHER_PERSON, ..typed });
        }
    }

    pub(super) fn clear(&mut self, shared: &Shared) {
        self.transcript.clear();
        (self.offer, self.picked, self.corrections) = (None, None, Vec::new());
        shared.request(Request::Live(LiveCommand::Forget));
    }

    /// The transcript, with the signs under each sentence.
    pub(super) fn plain_text(&self) -> String {
        let mut text = String::new();
        for entry in &self.transcript.entries {
            let glosses: Vec<_> = entry.signs.iter().map(Sign::gloss).collect();
            let glosses = (!glosses.is_empty()).then(|| format!("[{}]", glosses.join(" ")));
            writeln!(text, "{}: {}", captions::origin_title(entry.origin), entry.marked_text()).ok();
            for line in captions::translation_lines(entry).into_iter().chain(glosses) {
                writeln!(text, "    {line}").ok();
            }
        }
        text
    }
}
