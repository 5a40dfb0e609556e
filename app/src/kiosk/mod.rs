//! The unattended mode: invites people, asks for signs, coaches them, and forgets each visitor.

mod commands;
mod operator;
mod phrases;
mod state;
mod view;
mod visit;
mod words;

use eframe::egui::Ui;
pub use operator::KioskArgs;
use polysign_pipeline::utterance::Utterance;
use state::State;

use crate::{
    shared::Shared,
    terminal::say,
    ui::notices::{Notice, Notices},
};

/// It exists only while the mode is on, and has a transcript of its own, so nothing of a visitor outlasts it.
pub(crate) struct Kiosk {
    state: State,
    view: view::View,
    /// Its own, since the window's may tell of a conversation.
    notices: Notices,
}

impl Kiosk {
    /// `warnings` are what the operator should know of their options.
    pub(crate) fn open(shared: &Shared, args: &KioskArgs, warnings: &[String]) -> Self {
        let mut kiosk = Self { state: State::new(shared), view: view::View::new(args), notices: Notices::default() };
        for warning in warnings.iter().cloned().chain(kiosk.state.words.warning()) {
            kiosk.warn(warning);
        }
        kiosk
    }

    /// Nobody may be there to dismiss a notice, so it passes, and stays in the service's log.
    fn warn(&mut self, text: String) {
        say(format_args!("warning: {text}"));
        self.notices.add(&Notice { text, is_fault: false });
    }

    /// Takes what has been signed since the last frame.
    pub(crate) fn tick(&mut self, shared: &Shared, signed: Vec<Utterance>) {
        if let Err(error) = self.state.tick(shared, signed) {
            self.warn(format!("{error:#}"));
        }
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, shared: &Shared) {
        let mut commands = Vec::new();
        view::show(ui, &self.state, shared, &mut self.view, &mut commands);
        self.notices.show(ui);
        for command in commands {
            command.apply(&mut self.state, shared);
        }
    }
}
