//! What every feature may read, and the requests by which it asks for anything outside itself to change.

use std::{cell::RefCell, fmt::Display, ops::Range, path::PathBuf, time::Duration};

use clap::ValueEnum;
use glam::Vec2;
use polysign_pipeline::{
    language::Language,
    signs::{Vocabulary, lessons::Take},
};

use crate::{
    engine::Engine,
    jobs::{Wake, Worker},
    live::{LiveCommand, Session},
    stored::{
        Stored,
        settings::{Settings, SettingsFile},
    },
    ui::{notices::Notice, picture::Picture},
};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Mode {
    /// Live captions of signing and speech, and typed replies
    #[default]
    Conversation,
    /// Caption a recording, correct it and export it
    Review,
    /// Full screen and unattended; Ctrl+Shift+Q leaves
    Kiosk,
}

/// A sign to learn.
pub(crate) enum Lesson {
    Take(Take),
    /// A stretch of a recording, by the signer at a point if one was chosen.
    Stretch {
        word: String,
        path: PathBuf,
        times: Range<Duration>,
        signer: Option<Vec2>,
    },
}

/// The window carries these out, in order, before the next frame.
pub(crate) enum Request {
    Notify(Notice),
    ChangeSettings(Box<dyn FnOnce(&mut Settings)>),
    SetMode(Mode),
    /// The captions' language, then any second one.
    SetLanguages(Vec<Language>),
    Live(LiveCommand),
    Teach(Lesson),
    /// The lessons have changed what the pack knows.
    SetVocabulary(Box<Vocabulary>),
    OpenTeaching,
    OpenLookUp,
    OpenSignList,
    OpenSettings,
    /// Deletes all that is stored of one kind.
    Delete(Stored),
    LeaveKiosk,
    /// Closes the window, whatever the review has not saved. An unsaved transcript is still asked about.
    Close,
}

/// Features get this only to read. The window alone changes it.
pub(crate) struct Shared {
    pub(crate) engine: Engine,
    pub(crate) live: Session,
    /// The live source's latest picture.
    pub(crate) preview: Picture,
    pub(crate) settings_file: SettingsFile,
    /// What `--to` gave, which stands in for the settings' languages until the user chooses others.
    pub(crate) language_option: Option<Language>,
    /// The folder of the user's data.
    pub(crate) home: PathBuf,
    pub(crate) wake: Wake,
    /// Reads and writes files, in order. It runs no model, so that a save never waits behind one.
    pub(crate) files: Worker,
    pub(crate) requests: RefCell<Vec<Request>>,
}

impl Shared {
    pub(crate) fn settings(&self) -> &Settings {
        &self.settings_file.current
    }

    /// The languages of live captions, and of a new review.
    pub(crate) fn languages(&self) -> &[Language] {
        if self.language_option.is_some() { self.language_option.as_slice() } else { &self.settings().languages }
    }

    pub(crate) fn request(&self, request: Request) {
        self.requests.borrow_mut().push(request);
    }

    /// They are saved if this makes a difference.
    pub(crate) fn change_settings(&self, change: impl FnOnce(&mut Settings) + 'static) {
        self.request(Request::ChangeSettings(Box::new(change)));
    }

    pub(crate) fn tell(&self, text: impl Display) {
        self.request(Request::Notify(Notice { text: text.to_string(), is_fault: false }));
    }

    pub(crate) fn fault(&self, error: impl Into<anyhow::Error>) {
        self.request(Request::Notify(Notice { text: format!("{:#}", error.into()), is_fault: true }));
    }

    /// The value, or else `None` and a notice of the error.
    pub(crate) fn or_fault<T>(&self, outcome: Result<T, impl Into<anyhow::Error>>) -> Option<T> {
        outcome.map_err(|error| self.fault(error)).ok()
    }
}
