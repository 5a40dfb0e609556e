//! Reviewing a recording: its captions on the left, its picture in the middle, the inspector on the right, and the
//! timeline below.

mod inspector;
mod list;
mod pose;
mod timeline;
mod transport;

use std::time::{Duration, Instant};

use eframe::egui::{Align2, Button, CentralPanel, Key, Panel, ProgressBar, RichText, Ui, vec2};

use super::{
    commands::Command,
    editor::Editor,
    state::{FilePurpose, State},
};
use crate::{
    exchange::Format,
    shared::Shared,
    ui::{
        dialog::dialog,
        notices::banner,
        picture::{Look, Picture, overlay},
        theme,
        widgets::{action, alt, at_right, ctrl, keyed, percent, pressed, primary, section},
    },
};

#[derive(Default)]
pub(super) struct View {
    pub(super) picture: Picture,
    timeline: timeline::View,
    list: list::View,
    inspector: inspector::View,
    is_choosing_signer: bool,
}

pub(super) fn show(ui: &mut Ui, state: &State, shared: &Shared, view: &mut View, commands: &mut Vec<Command>) {
    let palette = theme::of(ui);
    let Some(editor) = &state.editor else {
        CentralPanel::default().frame(palette.ground(24)).show(ui, |ui| welcome(ui, shared, commands));
        return;
    };
    if editor.playing.is_some() {
        ui.ctx().request_repaint_after(Duration::from_millis(16));
    } else if let Some(due) = editor.autosave.due {
        ui.ctx().request_repaint_after(due.saturating_duration_since(Instant::now()).max(Duration::from_millis(50)));
    }
    let unsaved =
        editor.autosave.fault.as_ref().map(|fault| {
            (format!("Error: {fault}. Your edits are still here."), "Save a copy…", FilePurpose::SaveCopy)
        });
    let missing = editor.is_missing.then(|| {
        (
            format!("The recording is no longer at {}.", editor.project.recording.display()),
            "Find it…",
            FilePurpose::FindRecording,
        )
    });
    for (text, button, purpose) in unsaved.into_iter().chain(missing) {
        if banner(ui, &RichText::new(text).color(palette.fault), button) {
            commands.push(Command::Ask(purpose));
        }
    }

    Panel::top("files")
        .frame(palette.panel(16, 6))
        .show(ui, |ui| ui.horizontal(|ui| files(ui, editor, shared, view, commands)));
    Panel::bottom("timeline").frame(palette.panel(16, 8)).show(ui, |ui| {
        transport::show(ui, editor, &mut view.timeline, commands);
        timeline::show(ui, editor, &mut view.timeline, commands);
    });
    let side = (ui.available_width() * 0.25).clamp(250.0, 420.0);
    Panel::left("captions")
        .resizable(false)
        .exact_size(side)
        .frame(palette.panel(12, 10))
        .show(ui, |ui| list::show(ui, editor, &mut view.list, commands));
    let inspector = Panel::right("inspector").resizable(false).exact_size(side + 70.0).frame(palette.panel(14, 10));
    inspector.show(ui, |ui| inspector::show(ui, editor, &mut view.inspector, commands));
    CentralPanel::default().frame(palette.ground(10)).show(ui, |ui| stage(ui, editor, shared, view, commands));
}

fn welcome(ui: &mut Ui, shared: &Shared, commands: &mut Vec<Command>) {
    ui.vertical_centered(|ui| {
        ui.add_space(ui.available_height() * 0.22);
        ui.label(RichText::new("Drop a recording here").font(theme::bold(28.0)));
        ui.weak("A video or a .pose file. It is captioned while you watch, and is never changed.");
        ui.add_space(12.0);
        if keyed(ui, primary(ui, "Open a recording…").min_size(vec2(200.0, 36.0)), ctrl(Key::O)) {
            commands.push(Command::Ask(FilePurpose::Open));
        }
        if ui.button("Try it on the demo").clicked() {
            commands.push(Command::OpenDemo);
        }
        if !shared.settings().recent.is_empty() {
            ui.add_space(20.0);
            section(ui, "RECENT");
            recent(ui, shared, commands);
        }
    });
}

fn recent(ui: &mut Ui, shared: &Shared, commands: &mut Vec<Command>) {
    for recent in &shared.settings().recent {
        if ui.button(&recent.name).clicked() {
            commands.push(Command::UseFile(FilePurpose::Open, recent.project.clone()));
            ui.close();
        }
    }
}

fn files(ui: &mut Ui, editor: &Editor, shared: &Shared, view: &mut View, commands: &mut Vec<Command>) {
    if action(ui, "Open…", ctrl(Key::O)) {
        commands.push(Command::Ask(FilePurpose::Open));
    }
    ui.menu_button("Recent", |ui| recent(ui, shared, commands));
    ui.menu_button("Export", |ui| {
        let formats = [
            ("SRT subtitles…", Format::Srt),
            ("WebVTT subtitles…", Format::Vtt),
            ("ELAN annotations…", Format::Eaf),
            ("JSON…", Format::Json),
            ("Plain text…", Format::Txt),
        ];
        for (label, purpose) in formats
            .map(|(label, format)| (label, FilePurpose::Export(format)))
            .into_iter()
            .chain([("A copy of the review…", FilePurpose::SaveCopy)])
        {
            if ui.button(label).clicked() {
                commands.push(Command::Ask(purpose));
                ui.close();
            }
        }
    });
    for (key, purpose) in [(Key::E, FilePurpose::Export(Format::Srt)), (Key::S, FilePurpose::SaveCopy)] {
        if pressed(ui, ctrl(key)) {
            commands.push(Command::Ask(purpose));
        }
    }
    if action(ui, "Compare…", ctrl(Key::D)) {
        commands.push(Command::Ask(FilePurpose::Compare));
    }
    ui.add_enabled_ui(editor.still.as_ref().is_some_and(|still| still.landmarks.is_none()), |ui| {
        view.is_choosing_signer ^=
            keyed(ui, Button::new("Add a signer").selected(view.is_choosing_signer), ctrl(Key::G));
    });
    ui.separator();
    for (label, undo, key) in [("Undo", true, Key::Z), ("Redo", false, Key::Y)] {
        if ui.add_enabled_ui(editor.history.can(undo), |ui| action(ui, label, ctrl(key))).inner {
            commands.push(if undo { Command::Undo } else { Command::Redo });
        }
    }
    at_right(ui, |ui| {
        let status = if editor.autosave.fault.is_some() {
            "Not saved"
        } else if editor.rewriting.is_busy() {
            "Translating"
        } else if editor.autosave.is_saved() {
            "Saved"
        } else {
            "Saving"
        };
        ui.add_sized([76.0, 20.0], eframe::egui::Label::new(RichText::new(status).weak()));
        if let Some(reached) = editor.captioning.reached() {
            let done = reached.div_duration_f32(editor.project.duration.max(Duration::from_millis(1))).min(1.0);
            if ui.button("Cancel").clicked() {
                commands.push(Command::CancelCaptioning);
            }
            ui.add(
                ProgressBar::new(done)
                    .desired_width(150.0)
                    .desired_height(20.0)
                    .text(format!("Captioning: {}", percent(done))),
            );
        } else if editor.project.tracks.iter().any(|track| !track.is_complete) {
            commands.extend(ui.button("Caption the rest").clicked().then_some(Command::ResumeCaptioning));
        }
        ui.add(
            eframe::egui::Label::new(editor.project.recording.file_name().unwrap_or_default().to_string_lossy())
                .truncate(),
        );
    });
}

fn stage(ui: &mut Ui, editor: &Editor, shared: &Shared, view: &mut View, commands: &mut Vec<Command>) {
    let landmarks = editor.still.as_ref().and_then(|still| still.landmarks.as_ref());
    let (stage, clicked) = view.picture.show(ui, ui.available_size(), landmarks, Look::Plain);
    if let Some(line) = editor.track().line_at(editor.position).filter(|line| !line.caption.text.is_empty()) {
        let size = shared.settings().caption_size * 0.55;
        overlay(ui, stage, Align2::LEFT_BOTTOM, &line.caption.text, eframe::egui::FontId::proportional(size));
    }
    if view.is_choosing_signer {
        overlay(
            ui,
            stage,
            Align2::CENTER_TOP,
            "Click the signer, or press Alt and , or . for the left or the right",
            theme::bold(14.0),
        );
        let side = [(Key::Comma, 0.25), (Key::Period, 0.75)].into_iter().find(|&(key, _)| pressed(ui, alt(key)));
        if let Some(point) = clicked.or(side.map(|(_, across)| glam::Vec2::new(across, 0.45))) {
            view.is_choosing_signer = false;
            commands.push(Command::AddSigner(point));
        }
    }
}

/// Asks what to do, if the window was closed while the review could not be saved.
pub(super) fn closing(ui: &Ui, state: &State, commands: &mut Vec<Command>) {
    let contents = |ui: &mut Ui| {
        ui.label(state.save_fault().unwrap_or("It has now been saved."));
        ui.horizontal(|ui| {
            if ui.add(primary(ui, "Save a copy elsewhere…")).clicked() {
                commands.push(Command::Ask(FilePurpose::SaveCopy));
            } else if ui.button("Close and lose the edits").clicked() {
                commands.push(Command::CloseUnsaved);
            }
        });
    };
    if state.is_asking_to_close && !dialog(ui, "The review is not saved", 480.0, contents) {
        commands.push(Command::StayOpen);
    }
}
