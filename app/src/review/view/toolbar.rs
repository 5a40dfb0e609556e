//! Files in and out, undo, and how the work in the background is going.

use std::time::Duration;

use eframe::egui::{Key, Label, Popup, ProgressBar, RichText, Ui};

use super::{View, stage::Choosing, welcome};
use crate::{
    exchange::Format,
    review::{
        commands::Command,
        editor::{Action, Editor},
        exporting::Export,
        state::FilePurpose,
    },
    shared::Shared,
    ui::{
        icons::Icon,
        theme,
        widgets::{at_right, ctrl, percent, pressed},
    },
};

pub(super) fn show(ui: &mut Ui, editor: &Editor, shared: &Shared, view: &mut View, commands: &mut Vec<Command>) {
    ui.spacing_mut().item_spacing.x = 3.0;
    let shows_list = view.shows_list(ui);
    if Icon::LeftPanel.button("List of captions").selected(shows_list).show(ui) {
        view.shows_list = Some(!shows_list);
    } else if pressed(ui, ctrl(Key::F)) {
        (view.shows_list, view.list.wants_focus) = (Some(true), true);
    }
    ui.separator();
    if Icon::Open.button("Open…").key(ctrl(Key::O)).show(ui) {
        commands.push(Command::Ask(FilePurpose::Open));
    }
    Popup::menu(&ui.add(Icon::Recent.button("Recent"))).show(|ui| {
        let before = commands.len();
        welcome::recent(ui, shared, commands);
        if commands.len() > before {
            ui.close();
        }
    });
    if Icon::Import.button("Import…").titled().key(ctrl(Key::I)).show(ui) {
        commands.push(Command::Ask(FilePurpose::Import));
    }
    Popup::menu(&ui.add(Icon::Export.button("Export").titled())).show(|ui| exports(ui, editor, commands));
    commands.extend(pressed(ui, ctrl(Key::E)).then_some(Command::Export(Export::of(Format::Srt))));
    commands.extend(pressed(ui, ctrl(Key::S)).then_some(Command::Ask(FilePurpose::SaveCopy)));
    if Icon::Compare.button("Compare…").key(ctrl(Key::D)).show(ui) {
        commands.push(Command::Ask(FilePurpose::Compare));
    }
    ui.add_enabled_ui(editor.playhead.still.as_ref().is_some_and(|still| still.landmarks.is_none()), |ui| {
        let is_on = view.choosing == Some(Choosing::Another);
        if Icon::AddPerson.button("Add a signer").selected(is_on).key(ctrl(Key::G)).show(ui) {
            view.choosing = (!is_on).then_some(Choosing::Another);
        }
    });
    Popup::menu(&ui.add(Icon::More.button("More"))).show(|ui| more(ui, editor, view, commands));
    ui.separator();
    for (icon, name, action, key) in
        [(Icon::Undo, "Undo", Action::Undo, Key::Z), (Icon::Redo, "Redo", Action::Redo, Key::Y)]
    {
        if ui
            .add_enabled_ui(editor.history.can(action == Action::Undo), |ui| icon.button(name).key(ctrl(key)).show(ui))
            .inner
        {
            commands.push(action.into());
        }
    }
    at_right(ui, |ui| status(ui, editor, commands));
}

/// Whether it was chosen, which closes its menu.
fn item(ui: &mut Ui, label: &str) -> bool {
    let is_chosen = ui.button(label).clicked();
    if is_chosen {
        ui.close();
    }
    is_chosen
}

fn exports(ui: &mut Ui, editor: &Editor, commands: &mut Vec<Command>) {
    let signing = [
        ("SRT subtitles…", Format::Srt),
        ("WebVTT subtitles…", Format::Vtt),
        ("ELAN annotations…", Format::Eaf),
        ("JSON…", Format::Json),
        ("Plain text…", Format::Txt),
    ];
    let speech = [("The speech as SRT…", Format::Srt), ("The speech as WebVTT…", Format::Vtt)]
        .map(|(label, format)| (label, Export { is_speech: true, ..Export::of(format) }));
    let speech = speech.into_iter().filter(|_| editor.project.speech().is_some_and(|track| !track.lines.is_empty()));
    for (label, export) in signing.map(|(label, format)| (label, Export::of(format))).into_iter().chain(speech) {
        commands.extend(item(ui, label).then_some(Command::Export(export)));
    }
    ui.separator();
    commands.extend(item(ui, "A copy of the review…").then_some(Command::Ask(FilePurpose::SaveCopy)));
}

fn more(ui: &mut Ui, editor: &Editor, view: &mut View, commands: &mut Vec<Command>) {
    let is_video = editor.playhead.still.as_ref().is_some_and(|still| still.landmarks.is_none());
    if is_video && !editor.track().is_speech && item(ui, "Keep this track to one signer") {
        view.choosing = Some(Choosing::Again);
    }
    if editor.can_remove_signer() && item(ui, "Remove this signer") {
        commands.push(Command::RemoveSigner);
    }
    if item(ui, "Delete this review…") {
        commands
            .push(Command::AskToDelete { name: editor.project.recording.name(), path: editor.autosave.path.clone() });
    }
}

/// Laid out from the right.
fn status(ui: &mut Ui, editor: &Editor, commands: &mut Vec<Command>) {
    let (project, palette) = (&editor.project, theme::of(ui));
    let (status, colour) = if editor.autosave.fault.is_some() {
        ("Not saved", palette.fault)
    } else if editor.rewriting.is_busy() {
        ("Translating", palette.quiet)
    } else if editor.autosave.is_saved() && !editor.is_identifying() {
        ("Saved", palette.quiet)
    } else {
        ("Saving", palette.quiet)
    };
    ui.add_sized([76.0, 20.0], Label::new(RichText::new(status).color(colour)));
    let share = |reached: Duration| reached.div_duration_f32(project.duration.max(Duration::from_millis(1))).min(1.0);
    let reached = editor.captioning.reached().into_iter().chain(editor.listening.reached(project)).min();
    let work =
        editor.listening.downloaded().map(|done| ("Downloading", done)).or(reached.map(|it| ("Captioning", share(it))));
    if let Some((work, done)) = work {
        commands.extend(Icon::Close.button("Cancel").show(ui).then_some(Command::CancelCaptioning));
        let bar = ProgressBar::new(done).desired_width(140.0).desired_height(20.0).corner_radius(theme::RADIUS);
        ui.add(bar.text(RichText::new(format!("{work}: {}", percent(done))).color(palette.text)));
    } else if project.tracks.iter().any(|track| !track.is_complete) {
        commands.extend(ui.button("Caption the rest").clicked().then_some(Command::ResumeCaptioning));
    }
    ui.add_space(6.0);
    ui.add(Label::new(project.recording.name()).truncate());
}
