//! The selected caption, to edit; the picked sign, with all its evidence; and teaching from the recording.

use std::time::Duration;

use eframe::egui::{Key, ScrollArea, Ui};

use super::{caption, sign, sound};
use crate::{
    review::{commands::Command, editor::Editor},
    shared::Shared,
    ui::widgets::{clock, entered, field, fold, pressed, shift},
};

#[derive(Default)]
pub(super) struct View {
    pub(super) caption: caption::View,
    sign: sign::View,
    is_teaching: bool,
    lesson: String,
}

pub(super) fn show(ui: &mut Ui, editor: &Editor, shared: &Shared, view: &mut View, commands: &mut Vec<Command>) {
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 5.0;
        sound::summary(ui, editor, commands);
        caption::show(ui, editor, &mut view.caption, commands);
        sign::show(ui, editor, shared, &mut view.sign, commands);
        teaching(ui, editor, view, commands);
    });
}

fn teaching(ui: &mut Ui, editor: &Editor, view: &mut View, commands: &mut Vec<Command>) {
    let (now, marked) = (editor.playhead.position, &editor.marked);
    let marks = [("Mark start", Key::I, now..marked.end), ("Mark end", Key::O, marked.start..now)];
    for (_, key, times) in marks.clone() {
        commands.extend(pressed(ui, shift(key)).then_some(Command::Mark(times)));
    }
    let is_open = view.is_teaching || !marked.is_empty();
    if fold(ui, "Teach from this recording", is_open) {
        view.is_teaching = !is_open;
        commands.extend(is_open.then_some(Command::Mark(Duration::ZERO..Duration::ZERO)));
    }
    if !is_open {
        return;
    }
    ui.horizontal_wrapped(|ui| {
        for (label, key, times) in marks {
            let button = ui.button(label).on_hover_text(ui.ctx().format_shortcut(&shift(key)));
            commands.extend(button.clicked().then_some(Command::Mark(times)));
        }
        if !marked.is_empty() {
            ui.weak(format!("{} to {}", clock(marked.start, 1), clock(marked.end, 1)));
        }
    });
    ui.horizontal(|ui| {
        if entered(&field(ui, &mut view.lesson, "The word to teach", 170.0)) | ui.button("Teach it").clicked() {
            commands.push(Command::Teach(view.lesson.clone()));
        }
    });
}
