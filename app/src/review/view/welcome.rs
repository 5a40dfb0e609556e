//! What is shown while no review is open.

use eframe::egui::{Button, Key, RichText, ScrollArea, Ui, vec2};

use crate::{
    file_prompt::is_wayland,
    review::{
        commands::Command,
        state::{FilePurpose, State},
    },
    shared::Shared,
    ui::{
        icons::Icon,
        theme,
        widgets::{ctrl, keyed, primary, section},
    },
};

const RECENT_WIDTH: f32 = 320.0;

pub(super) fn show(ui: &mut Ui, state: &State, shared: &Shared, commands: &mut Vec<Command>) {
    let above = ui.available_height() * 0.14;
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.vertical_centered(|ui| {
            ui.add_space(above);
            Icon::Film.show(ui, 44.0, theme::of(ui).quiet);
            let title = if is_wayland() { "Open a recording" } else { "Drop a recording here" };
            ui.label(RichText::new(if state.is_opening() { "Opening…" } else { title }).font(theme::bold(26.0)));
            ui.weak("A video or a .pose file. It is captioned while you watch, and is never changed.");
            ui.weak("Its captions and your edits are saved on this computer, until you delete the review.");
            ui.add_space(12.0);
            if keyed(ui, primary(ui, "Open a recording…").min_size(vec2(200.0, 36.0)), ctrl(Key::O)) {
                commands.push(Command::Ask(FilePurpose::Open));
            }
            if ui.button("Try it on the demo").clicked() {
                commands.push(Command::OpenDemo);
            }
            if !shared.settings().recent.is_empty() {
                ui.add_space(16.0);
                section(ui, "RECENT");
                ui.allocate_ui(vec2(RECENT_WIDTH + 34.0, 0.0), |ui| recent(ui, shared, commands));
            }
        })
    });
}

pub(super) fn recent(ui: &mut Ui, shared: &Shared, commands: &mut Vec<Command>) {
    for recent in &shared.settings().recent {
        ui.horizontal(|ui| {
            let (name, path) = (recent.name.clone(), recent.project.clone());
            if ui.add_sized([RECENT_WIDTH, 26.0], Button::new(&name).truncate()).clicked() {
                commands.push(Command::UseFile(FilePurpose::Open, path.clone()));
            }
            if Icon::Delete.button(&format!("Delete the review of {name}…")).show(ui) {
                commands.push(Command::AskToDelete { name, path });
            }
        });
    }
}
