//! What can be changed while a pipeline runs.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::Vec2;

use crate::{
    language::{Language, Translator},
    signs::{Context, Vocabulary},
};

/// A handle on one pipeline's settings. Its copies are the same handle.
#[derive(Clone)]
pub struct Controls {
    translator: Translator,
    settings: Arc<Mutex<Settings>>,
}

struct Settings {
    languages: Vec<Language>,
    is_paused: bool,
    measures_shares: bool,
    /// A choice that the tracker has yet to hear of, and the one that each source starts with.
    signer: Option<Vec2>,
    first_signer: Option<Vec2>,
    vocabulary: Option<Vocabulary>,
    context: Context,
    /// Counts the changes to `context`, since several pipelines may each need to see one.
    context_version: u64,
}

impl Controls {
    /// English captions, with each channel's share. Pipelines may share one translator.
    pub fn new(translator: Translator) -> Self {
        let settings = Settings {
            languages: vec![Language::En],
            is_paused: false,
            measures_shares: true,
            signer: None,
            first_signer: None,
            vocabulary: None,
            context: Context::default(),
            context_version: 0,
        };
        Self { translator, settings: Arc::new(Mutex::new(settings)) }
    }

    /// The languages that [`Pipeline::transcribe`](super::Pipeline::transcribe) translates into.
    pub fn set_languages(&self, languages: &[Language]) {
        self.settings().languages = languages.to_vec();
    }

    /// While paused, frames are still tracked, but nothing is read from them.
    pub fn set_paused(&self, is_paused: bool) {
        self.settings().is_paused = is_paused;
    }

    /// Whether signs get their channels' shares, from the next source on. They cost three more passes a sign.
    pub fn set_measures_shares(&self, on: bool) {
        self.settings().measures_shares = on;
    }

    /// Follows whoever is at a point, in fractions of the unmirrored picture, until the source ends.
    pub fn choose_signer(&self, point: Vec2) {
        self.settings().signer = Some(point);
    }

    /// The same for every source from the next on. With `None`, whoever is signing is followed.
    pub fn set_signer(&self, point: Option<Vec2>) {
        self.settings().first_signer = point;
    }

    /// Chooses among these words from now on, as after a lesson. They must have come from the pipeline's own pack.
    pub fn set_vocabulary(&self, vocabulary: Vocabulary) {
        self.settings().vocabulary = Some(vocabulary);
    }

    /// Changes what makes some signs likelier than others, from the reader's next step on.
    pub fn update_context(&self, change: impl FnOnce(&mut Context)) {
        let mut settings = self.settings();
        change(&mut settings.context);
        settings.context_version += 1;
    }

    /// The context, unless it is the version that `seen` names. `seen` then names this one.
    pub(super) fn new_context(&self, seen: &mut Option<u64>) -> Option<Context> {
        let settings = self.settings();
        (seen.replace(settings.context_version) != *seen).then(|| settings.context.clone())
    }

    pub(super) fn translator(&self) -> &Translator {
        &self.translator
    }

    pub(super) fn languages(&self) -> Vec<Language> {
        self.settings().languages.clone()
    }

    /// Whether nothing is to be read.
    pub fn is_paused(&self) -> bool {
        self.settings().is_paused
    }

    pub(super) fn measures_shares(&self) -> bool {
        self.settings().measures_shares
    }

    pub(super) fn first_signer(&self) -> Option<Vec2> {
        self.settings().first_signer
    }

    pub(super) fn take_signer(&self) -> Option<Vec2> {
        self.settings().signer.take()
    }

    pub(super) fn take_vocabulary(&self) -> Option<Vocabulary> {
        self.settings().vocabulary.take()
    }

    fn settings(&self) -> MutexGuard<'_, Settings> {
        self.settings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
