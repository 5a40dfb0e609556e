//! Teaching's dialogs.

mod recorder;
mod sign_list;

use eframe::egui::Ui;
pub(super) use sign_list::View;

use super::{
    commands::Command,
    state::{Purpose, State},
};
use crate::{shared::Shared, ui::dialog::dialog};

pub(super) fn show(ui: &Ui, state: &State, shared: &Shared, view: &mut View, commands: &mut Vec<Command>) {
    let stays = if let Some(recorder) = &state.recorder {
        let title = if recorder.purpose == Purpose::Teach { "Teach a sign" } else { "Look up a sign" };
        dialog(ui, title, 780.0, |ui| recorder::show(ui, recorder, shared, commands))
    } else if state.is_list_open {
        dialog(ui, "Signs that Polysign knows", 720.0, |ui| sign_list::show(ui, state, shared, view, commands))
    } else {
        return;
    };
    if !stays {
        commands.push(Command::Close);
    }
}
