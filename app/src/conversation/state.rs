//! The transcript of both people, the sign that is picked in it, and the jobs that listen and speak.

use std::{mem, time::Duration};

use polysign_pipeline::{
    language::Language,
    signs::{Context, Kind, Sign, lessons::Take},
    utterance::{Origin, Utterance},
};

use super::{
    OTHER_PERSON, SIGNER,
    caption_file::CaptionFile,
    corrections::{Change, Corrections},
    download::Download,
    glosses::{Gloss, Starts, is_gap},
    hearing::{Hearing, Setup, Status},
    region::RegionChoice,
    speaking::Speaking,
    text,
};
use crate::{
    file_prompt::{FilePrompt, Purpose},
    live::{Line, LiveCommand, Transcript},
    shared::{Request, Shared},
};

/// A corrected sign is taught with this much of what came before and after it.
const LESSON_MARGIN: Duration = Duration::from_millis(150);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FilePurpose {
    Transcript,
    TranscriptThenClose,
    Caption,
}

impl Purpose for FilePurpose {
    fn title(self) -> String {
        if self == Self::Caption { "Keep the current caption in a file" } else { "Save the transcript" }.into()
    }

    fn writes(self) -> bool {
        true
    }
}

/// How far closing the window has got, with a transcript that is not saved.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Closing {
    No,
    Asking,
    Agreed,
}

pub(super) struct State {
    pub(super) transcript: Transcript,
    pub(super) is_strip: bool,
    /// Whose the typed lines are.
    pub(super) typist: usize,
    /// The start of the sign that the user has picked, until another is read.
    pub(super) picked: Option<Duration>,
    /// The signs that a word is being typed for.
    pub(super) naming: Option<Starts>,
    /// A corrected sign, which is taught only if the user agrees.
    pub(super) offer: Option<Take>,
    pub(super) hearing: Hearing,
    pub(super) speaking: Speaking,
    pub(super) download: Download,
    pub(super) region: RegionChoice,
    pub(super) caption_file: CaptionFile,
    pub(super) prompt: FilePrompt<FilePurpose>,
    pub(super) closing: Closing,
    pub(super) is_asking_to_clear: bool,
    /// The transcript's text as it is being written to a file, and as it last was.
    pub(super) saving: String,
    saved: String,
    corrections: Corrections,
    /// The other person's line that the recogniser was last told of.
    heard: String,
}

fn update_context(shared: &Shared, change: impl FnOnce(&mut Context) + 'static) {
    shared.request(Request::Live(LiveCommand::UpdateContext(Box::new(change))));
}

impl State {
    pub(super) fn new(shared: &Shared) -> Self {
        Self {
            transcript: Transcript::new(&shared.engine.translator, &shared.wake),
            is_strip: false,
            typist: OTHER_PERSON,
            picked: None,
            naming: None,
            offer: None,
            hearing: Hearing::new(&shared.engine, &shared.wake),
            speaking: Speaking::new(&shared.wake),
            download: Download::new(&shared.wake),
            region: RegionChoice::new(&shared.wake),
            caption_file: CaptionFile::default(),
            prompt: FilePrompt::new(&shared.wake),
            closing: Closing::No,
            is_asking_to_clear: false,
            saving: String::new(),
            saved: String::new(),
            corrections: Corrections::default(),
            heard: String::new(),
        }
    }

    pub(super) fn tick(&mut self, shared: &Shared, signed: Vec<Utterance>, is_current: bool) {
        self.take_signed(shared, signed);
        self.listen(shared, is_current);
        shared.or_fault(self.transcript.translate(shared.languages()));
        self.share_what_was_heard(shared);
        if !is_current {
            self.speaking.stop();
        } else if self.line_to_speak().is_some() {
            self.speaking.prepare(shared);
        }
        // The microphone is deaf while the voice speaks, so the voice lets the other person finish.
        self.speaking.tick(shared, &self.transcript, self.naming.is_some() || self.transcript.is_hearing_speech());
        self.region.tick();
        self.caption_file.tick(shared, || text::caption(&self.transcript));
        match self.prompt.poll(shared) {
            Some((FilePurpose::Caption, path)) => {
                shared.change_settings(|it| it.caption_file = Some(std::path::absolute(&path).unwrap_or(path)));
            }
            Some((FilePurpose::Transcript, _)) => self.saved = mem::take(&mut self.saving),
            Some((FilePurpose::TranscriptThenClose, _)) => self.close(shared),
            None => {}
        }
    }

    fn take_signed(&mut self, shared: &Shared, signed: Vec<Utterance>) {
        // Hands on their way to the keyboard often make a gap, which must not undo a pick.
        let last_read = |it: &Self| it.transcript.signs().rfind(|sign| !is_gap(sign)).map(|sign| sign.start);
        for utterance in signed {
            let (before, is_final) = (last_read(self), utterance.is_final);
            let line = self.corrections.take(&mut self.transcript, utterance);
            if let Some(line) = line.filter(|_| is_final && shared.settings().speaks_automatically) {
                self.speaking.say_soon(line);
            }
            if last_read(self) > before && self.naming.is_none() {
                self.picked = None;
            }
        }
    }

    fn listen(&mut self, shared: &Shared, is_current: bool) {
        let settings = shared.settings();
        let setup = || Setup { input: settings.microphone.clone(), model: settings.speech_model.clone() };
        let was_missing = self.hearing.status == Status::NoModel;
        for utterance in self.hearing.poll((is_current && settings.is_microphone_on).then(setup)) {
            self.transcript.take(Utterance { speaker: OTHER_PERSON, ..utterance });
        }
        if self.hearing.status == Status::NoModel && !was_missing && self.download.progress().is_none() {
            self.download.is_asking = true;
        }
        match self.download.poll().map(|outcome| shared.or_fault(outcome)) {
            Some(Some(())) => {
                shared.tell("Speech and the English voice are installed.");
                self.speaking.unload();
                if self.hearing.status == Status::NoModel {
                    self.hearing.restart();
                }
            }
            Some(None) => self.give_up_download(shared),
            None => {}
        }
    }

    pub(super) fn give_up_download(&mut self, shared: &Shared) {
        self.download.cancel();
        if self.hearing.status == Status::NoModel {
            shared.change_settings(|settings| settings.is_microphone_on = false);
        }
    }

    /// An answer often echoes the question, so its words become likelier signs.
    fn share_what_was_heard(&mut self, shared: &Shared) {
        let last = self.transcript.lines().rfind(|line| line.speaker == OTHER_PERSON && line.is_settled());
        let english = last.and_then(|line| match line.translations.get(&Language::En) {
            Some(translation) => translation.declined.is_none().then_some(translation.text.as_str()),
            None => (line.language == Some(Language::En)).then_some(&line.text),
        });
        if english.unwrap_or_default() != self.heard {
            english.unwrap_or_default().clone_into(&mut self.heard);
            let line = self.heard.clone();
            update_context(shared, move |context| context.hear(&line));
        }
    }

    pub(super) fn add_typed(&mut self, shared: &Shared, text: &str) {
        let (text, now) = (text.split_whitespace().collect::<Vec<_>>().join(" "), shared.live.now());
        let typed = Utterance { speaker: self.typist, ..Utterance::of_text(Origin::Typed, now..now, text) };
        if let Some(line) = self.transcript.take(typed)
            && self.typist == SIGNER
            && shared.settings().speaks_automatically
        {
            self.speaking.say_soon(line);
        }
        self.picked = self.picked.filter(|_| self.naming.is_some());
    }

    /// What the key speaks: the picked sign's line, or else the latest that was signed or typed.
    pub(super) fn line_to_speak(&self) -> Option<&Line> {
        let lines = || self.transcript.lines().filter(|line| line.origin != Origin::Spoken && line.has_words());
        let picked = self.picked.and_then(|start| lines().rfind(|line| line.signs.iter().any(|it| it.start == start)));
        picked.or_else(|| lines().next_back())
    }

    fn glosses(&self) -> impl DoubleEndedIterator<Item = (&Line, Gloss<'_>)> {
        self.transcript.lines().flat_map(|line| Gloss::row(&line.signs).map(move |gloss| (line, gloss)))
    }

    fn selection(&self) -> Option<(&Line, Gloss<'_>)> {
        let picked = self.picked.and_then(|start| self.glosses().rfind(|(_, gloss)| gloss.starts().contains(&start)));
        picked.or_else(|| self.glosses().next_back())
    }

    /// What corrections apply to: the sign that was picked, or else the latest.
    pub(super) fn selected(&self) -> Option<Gloss<'_>> {
        self.selection().map(|(_, gloss)| gloss)
    }

    /// The guess that the key accepts: the selected sign's, or else the last in its line, or else in the latest line
    /// that has more than gaps.
    pub(super) fn guess_to_accept(&self) -> Option<Gloss<'_>> {
        let (own, selected) = self.selection()?;
        let latest = self.transcript.lines().rfind(|line| !line.signs.iter().all(is_gap));
        let others = [own].into_iter().chain(latest).flat_map(|line| Gloss::row(&line.signs).rev());
        [selected].into_iter().chain(others).find(|gloss| gloss.guess().is_some())
    }

    /// Picks the sign before the selected one, or after it.
    pub(super) fn pick_neighbour(&mut self, later: bool) {
        let Some(own) = self.selected().map(|gloss| *gloss.starts().start()) else { return };
        let found = {
            let mut starts = self.glosses().map(|(_, gloss)| *gloss.starts().start());
            if later { starts.find(|&start| start > own) } else { starts.rfind(|&start| start < own) }
        };
        self.picked = found.or(self.picked);
    }

    fn sign_at(&self, starts: &Starts) -> Option<&Sign> {
        self.transcript.signs().rfind(|sign| starts.contains(&sign.start))
    }

    /// Gives signs a word. They show it at once, and their sentence when it has been written again.
    pub(super) fn name(&mut self, shared: &Shared, starts: Starts, typed: &str) {
        self.naming = None;
        let (vocabulary, typed) = (&shared.engine.pack.vocabulary, typed.trim());
        let Some(sign) = self.sign_at(&starts).filter(|_| !typed.is_empty()) else { return };
        let was_spelled = sign.kind == Kind::Spelled;
        // A word that is no sign goes through translation as it is, like one that was taught.
        let unknown = (typed.to_owned(), if was_spelled { Kind::Spelled } else { Kind::Taught });
        let known = vocabulary.find(typed).filter(|_| !was_spelled).and_then(|word| vocabulary.split(word).pop());
        let (word, kind) = known.unwrap_or(unknown);

        let frames = shared.live.frames_during(&(sign.start.saturating_sub(LESSON_MARGIN)..sign.end + LESSON_MARGIN));
        let can_teach = !was_spelled && starts.start() == starts.end() && vocabulary.can_learn();
        let (wrong, right) = (offered_word(sign).filter(|old| *old != word), word.clone());
        update_context(shared, move |context| context.correct(wrong.as_deref(), Some(&right)));
        self.offer = can_teach.then(|| Take::new(&word, &frames).ok()).flatten();
        self.change(starts, Change::Word(word, kind));
    }

    pub(super) fn remove(&mut self, shared: &Shared, starts: Starts) {
        let wrong = self.sign_at(&starts).and_then(offered_word);
        update_context(shared, move |context| context.correct(wrong.as_deref(), None));
        self.change(starts, Change::Remove);
        (self.picked, self.offer) = (None, None);
    }

    pub(super) fn change(&mut self, starts: Starts, change: Change) {
        self.picked = Some(*starts.start());
        self.corrections.make(&mut self.transcript, starts, change);
    }

    pub(super) fn clear(&mut self, shared: &Shared) {
        if self.transcript.is_hearing_speech() {
            self.hearing.restart();
        }
        self.is_asking_to_clear = false;
        self.transcript.clear();
        self.speaking.stop();
        (self.offer, self.picked, self.naming) = (None, None, None);
        (self.corrections, self.saved) = Default::default();
        shared.request(Request::Live(LiveCommand::Forget));
        update_context(shared, |context| *context = Context::default());
    }

    pub(super) fn has_words(&self) -> bool {
        self.transcript.lines().any(|line| line.is_final && line.has_words())
    }

    pub(super) fn is_unsaved(&self, shared: &Shared) -> bool {
        self.has_words() && text::transcript(&self.transcript, shared.settings()) != self.saved
    }

    pub(super) fn close(&mut self, shared: &Shared) {
        self.closing = Closing::Agreed;
        shared.request(Request::Close);
    }
}

/// What the recogniser took a sign for.
fn offered_word(sign: &Sign) -> Option<String> {
    sign.word.clone().or_else(|| sign.guess.clone())
}
