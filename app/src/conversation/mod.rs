//! The conversation: live captions, typed replies, the signer's corrections, and the transcript of it all.

mod commands;
mod state;
mod view;

use commands::Command;
use eframe::egui::Ui;
use polysign_pipeline::utterance::Utterance;
use state::State;
pub(crate) use view::strip_height;

use crate::shared::Shared;

pub(crate) struct Conversation {
    state: State,
    view: view::View,
}

impl Conversation {
    pub(crate) fn new(shared: &Shared) -> Self {
        Self { state: State::new(shared), view: view::View::default() }
    }

    /// Whether only the captions are shown, in a strip that floats above other windows.
    pub(crate) fn is_strip(&self) -> bool {
        self.state.is_strip
    }

    pub(crate) fn has_transcript(&self) -> bool {
        !self.state.transcript.entries.is_empty()
    }

    pub(crate) fn clear(&mut self, shared: &Shared) {
        self.state.clear(shared);
    }

    /// Takes what has been signed since the last frame, and what its jobs have done.
    pub(crate) fn tick(&mut self, shared: &Shared, signed: Vec<Utterance>) {
        self.state.tick(shared, signed);
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, shared: &Shared) {
        let mut commands = Vec::new();
        view::show(ui, &self.state, shared, &mut self.view, &mut commands);
        commands.extend(self.state.prompt.show(ui, shared).map(|(_, path)| Command::Save(path)));
        for command in commands {
            command.apply(&mut self.state, shared);
            (shared.wake)();
        }
    }
}
