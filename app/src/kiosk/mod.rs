//! The unattended mode: invites people, suggests signs, and forgets each visitor.

mod commands;
mod state;
mod view;

use eframe::egui::Ui;
use polysign_pipeline::utterance::Utterance;
use state::State;

use crate::shared::Shared;

/// It exists only while the mode is on, and has a transcript of its own, so nothing of a visitor outlasts it.
pub(crate) struct Kiosk {
    state: State,
}

impl Kiosk {
    pub(crate) fn new(shared: &Shared) -> Self {
        Self { state: State::new(shared) }
    }

    /// Takes what has been signed since the last frame.
    pub(crate) fn tick(&mut self, shared: &Shared, signed: Vec<Utterance>) {
        self.state.tick(shared, signed);
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, shared: &Shared) {
        let mut commands = Vec::new();
        view::show(ui, &self.state, shared, &mut commands);
        for command in commands {
            command.apply(&mut self.state, shared);
        }
    }
}
