//! Reviewing a recording: its captions on the left, its picture in the middle, the inspector on the right, and the
//! timeline below.

mod caption;
mod dialogs;
mod inspector;
mod list;
mod pose;
mod sign;
mod sound;
mod stage;
mod timeline;
mod toolbar;
mod transport;
mod welcome;

use std::time::{Duration, Instant};

pub(super) use dialogs::question;
use eframe::egui::{CentralPanel, Panel, Ui};

use super::{
    commands::Command,
    state::{FilePurpose, State},
};
use crate::{
    shared::Shared,
    ui::{notices::standing, picture::Picture, theme},
};

/// A window that is narrower than this starts without the list, and one that is lower without the heatmaps.
const ROOMY: [f32; 2] = [1000.0, 620.0];

#[derive(Default)]
pub(super) struct View {
    pub(super) picture: Picture,
    timeline: timeline::View,
    list: list::View,
    inspector: inspector::View,
    choosing: Option<stage::Choosing>,
    /// What the user has chosen to see, which otherwise depends on the window's size.
    shows_list: Option<bool>,
    shows_heatmaps: Option<bool>,
}

impl View {
    fn shows_list(&self, ui: &Ui) -> bool {
        self.shows_list.unwrap_or(ui.ctx().content_rect().width() >= ROOMY[0])
    }

    fn shows_heatmaps(&self, ui: &Ui) -> bool {
        self.shows_heatmaps.unwrap_or(ui.ctx().content_rect().height() >= ROOMY[1])
    }
}

pub(super) fn show(ui: &mut Ui, state: &State, shared: &Shared, view: &mut View, commands: &mut Vec<Command>) {
    let palette = theme::of(ui);
    let Some(editor) = &state.editor else {
        CentralPanel::default().frame(palette.ground(24)).show(ui, |ui| welcome::show(ui, state, shared, commands));
        return;
    };
    if editor.playhead.is_playing() {
        ui.ctx().request_repaint_after(Duration::from_millis(16));
    } else if let Some(due) = editor.autosave.due.into_iter().chain(editor.comparing_due).min() {
        ui.ctx().request_repaint_after(due.saturating_duration_since(Instant::now()).max(Duration::from_millis(50)));
    }
    if let Some(fault) = &editor.autosave.fault
        && standing(ui, &format!("{fault}. Your edits are still here."), true, "Save a copy…")
    {
        commands.push(Command::Ask(FilePurpose::SaveCopy));
    }
    if editor.playhead.is_missing()
        && standing(
            ui,
            &format!("The recording is no longer at {}.", editor.project.recording.path.display()),
            true,
            "Find it…",
        )
    {
        commands.push(Command::Ask(FilePurpose::FindRecording));
    }

    caption::start_on_enter(ui, &mut view.inspector.caption, commands);
    Panel::top("files")
        .frame(palette.panel(10, 4))
        .show(ui, |ui| ui.horizontal(|ui| toolbar::show(ui, editor, shared, view, commands)));
    Panel::bottom("timeline").frame(palette.panel(10, 6)).show(ui, |ui| {
        transport::show(ui, editor, view, commands);
        let shows_heatmaps = view.shows_heatmaps(ui);
        timeline::show(ui, editor, &mut view.timeline, shows_heatmaps, commands);
    });
    let side = (ui.available_width() * 0.24).clamp(200.0, 420.0);
    if view.shows_list(ui) {
        let list = Panel::left("captions").resizable(false).exact_size(side).frame(palette.panel(8, 8));
        list.show(ui, |ui| list::show(ui, editor, &mut view.list, commands));
    }
    let inspector =
        Panel::right("inspector").resizable(false).exact_size(side.max(270.0) + 70.0).frame(palette.panel(10, 8));
    inspector.show(ui, |ui| inspector::show(ui, editor, shared, &mut view.inspector, commands));
    CentralPanel::default().frame(palette.ground(8)).show(ui, |ui| stage::show(ui, editor, shared, view, commands));
}
