//! Signing to the app instead of to a person: teaching it a sign, looking one up, and the list of those it knows.

mod commands;
mod lessons;
mod state;
mod view;

pub(crate) use commands::Command;
use eframe::egui::Ui;
pub(crate) use state::Purpose;
use state::State;

use crate::shared::Shared;

pub(crate) struct Teaching {
    state: State,
    view: view::View,
}

impl Teaching {
    pub(crate) fn new(shared: &Shared) -> Self {
        Self { state: State::new(shared), view: view::View::default() }
    }

    /// Whether what is signed is meant for the app, and so must not be captioned.
    pub(crate) fn is_recording(&self) -> bool {
        self.state.recorder.is_some()
    }

    pub(crate) fn apply(&mut self, command: Command, shared: &Shared) {
        command.apply(&mut self.state, shared);
        (shared.wake)();
    }

    pub(crate) fn tick(&mut self, shared: &Shared) {
        self.state.tick(shared);
    }

    /// Draws its dialog, if one is open.
    pub(crate) fn show(&mut self, ui: &Ui, shared: &Shared) {
        let mut commands = Vec::new();
        view::show(ui, &self.state, shared, &mut self.view, &mut commands);
        for command in commands {
            self.apply(command, shared);
        }
    }
}
