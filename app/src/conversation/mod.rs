//! The conversation: what two people sign, speak and type, the signer's corrections, and the voice.

mod caption_file;
mod commands;
mod corrections;
mod download;
mod glosses;
mod hearing;
mod region;
mod speaking;
mod state;
mod text;
mod view;

use commands::Command;
use eframe::egui::Ui;
use polysign_pipeline::utterance::Utterance;
use state::{Closing, State};
pub(crate) use view::strip_height;

use crate::shared::Shared;

/// The two people's numbers.
const SIGNER: usize = 0;
const OTHER_PERSON: usize = 1;

pub(crate) struct Conversation {
    state: State,
    view: view::View,
}

impl Conversation {
    pub(crate) fn new(shared: &Shared) -> Self {
        Self { state: State::new(shared), view: view::View::default() }
    }

    /// Whether it is shown in a strip that floats above other windows.
    pub(crate) fn is_strip(&self) -> bool {
        // A dialog needs the whole window.
        self.state.is_strip && !self.state.download.is_asking
    }

    pub(crate) fn leave_strip(&mut self) {
        self.state.is_strip = false;
    }

    pub(crate) fn has_transcript(&self) -> bool {
        self.state.has_words()
    }

    pub(crate) fn clear(&mut self, shared: &Shared) {
        self.state.clear(shared);
    }

    /// Whether the window may close. If that would lose a transcript, the user is asked what to do.
    pub(crate) fn may_close(&mut self, shared: &Shared) -> bool {
        let may = self.state.closing == Closing::Agreed || !self.state.is_unsaved(shared);
        if !may {
            self.state.closing = Closing::Asking;
        }
        may
    }

    /// The window is closing.
    pub(crate) fn end(&mut self, shared: &Shared) {
        self.state.caption_file.empty(shared);
    }

    /// Takes what has been signed since the last frame, and what its jobs have done. It listens and speaks only while
    /// it `is_current`.
    pub(crate) fn tick(&mut self, shared: &Shared, signed: Vec<Utterance>, is_current: bool) {
        self.state.tick(shared, signed, is_current);
    }

    /// Its dialogs are drawn even in another mode, which `is_current` rules out.
    pub(crate) fn show(&mut self, ui: &mut Ui, shared: &Shared, is_current: bool) {
        let mut commands = Vec::new();
        self.view.region.take(ui.ctx(), self.state.region.picture.take(), self.state.region.is_open);
        if self.is_strip() && is_current {
            view::strip(ui, &self.state, shared, &mut self.view, &mut commands);
        } else if is_current {
            view::window(ui, &self.state, shared, &mut self.view, &mut commands);
        }
        view::dialogs(ui, &self.state, &mut self.view, &mut commands);
        commands.extend(self.state.prompt.show(ui, shared).map(|(purpose, path)| Command::UseFile(purpose, path)));
        for command in commands {
            command.apply(&mut self.state, shared);
            (shared.wake)();
        }
    }
}
