//! What a Deaf user needs to see of sound: whether the microphone is on, how loud the room is, and who has begun.

use std::time::Duration;

use eframe::egui::{Key, Label, Popup, ProgressBar, Rect, RichText, Role, Sense, Ui, vec2};
use polysign_pipeline::capitalised;

use crate::{
    conversation::{commands::Command, hearing::Status, state::State},
    shared::Shared,
    ui::{
        icons::Icon,
        theme,
        widgets::{key, named},
    },
};

const BARS: u8 = 12;
const METER_INTERVAL: Duration = Duration::from_millis(60);

pub(super) fn controls(ui: &mut Ui, state: &State, shared: &Shared, commands: &mut Vec<Command>) {
    let (palette, hearing, is_on) = (theme::of(ui), &state.hearing, shared.settings().is_microphone_on);
    let button = if is_on { Icon::Microphone.button("Mute") } else { Icon::MicrophoneOff.button("Listen") };
    if button.selected(is_on).titled().key(key(Key::F9)).show(ui) {
        shared.change_settings(move |settings| settings.is_microphone_on = !is_on);
    }
    inputs(ui, state, shared, commands);
    let (text, colour) = match &hearing.status {
        Status::Off => ("The microphone is off", palette.quiet),
        Status::Starting => ("Starting the microphone…", palette.quiet),
        Status::NoModel | Status::Failed(_) => ("Not listening", palette.fault),
        Status::Listening(_) if hearing.hears_own_sound() => ("Not listening while the voice speaks", palette.unsure),
        Status::Listening(_) if state.transcript.is_hearing_speech() => ("Someone is speaking", palette.speaker),
        Status::Listening(_) => ("Listening", palette.good),
    };
    if matches!(hearing.status, Status::Listening(_)) {
        meter(ui, hearing.level(), colour);
    }
    ui.add(Label::new(RichText::new(text).color(colour)).truncate());
}

fn meter(ui: &mut Ui, level: f32, colour: eframe::egui::Color32) {
    ui.ctx().request_repaint_after(METER_INTERVAL);
    let (rect, response) = ui.allocate_exact_size(vec2(5.0 * f32::from(BARS), 18.0), Sense::hover());
    for bar in (0..BARS).map(f32::from) {
        let (share, foot) = (bar / f32::from(BARS), rect.left_bottom() + vec2(5.0 * bar, 0.0));
        let rect = Rect::from_two_pos(foot, foot + vec2(3.0, -rect.height() * (0.3 + 0.75 * share)));
        ui.painter().rect_filled(rect, 1.0, if level > share + 0.02 { colour } else { theme::of(ui).raised });
    }
    let loudness = ["quiet", "moderate", "loud"][((3.0 * level) as usize).min(2)];
    named(response, Role::Image, || format!("The room is {loudness}"));
}

fn inputs(ui: &mut Ui, state: &State, shared: &Shared, commands: &mut Vec<Command>) {
    let button = ui.add(Icon::Down.button("Sound input"));
    if button.clicked() {
        commands.push(Command::FindInputs);
    }
    Popup::menu(&button).show(|ui| {
        if let Status::Listening(name) = &state.hearing.status {
            ui.weak(format!("In use: {name}"));
        }
        let inputs = state.hearing.inputs.iter().map(|input| (Some(&input.id), input.name.as_str()));
        for (id, name) in [(None, "The system's default")].into_iter().chain(inputs) {
            if ui.selectable_label(shared.settings().microphone.as_ref() == id, name).clicked() {
                let id = id.cloned();
                shared.change_settings(|settings| settings.microphone = id);
                ui.close();
            }
        }
    });
}

/// Why speech is not being captioned, if it should be.
pub(super) fn trouble(ui: &mut Ui, state: &State, commands: &mut Vec<Command>) {
    if let Some(progress) = state.download.progress() {
        ui.ctx().request_repaint_after(Duration::from_millis(200));
        ui.horizontal(|ui| {
            ui.label(format!("Downloading speech: {:.0}%", 100.0 * progress));
            ui.add(ProgressBar::new(progress).desired_width(160.0).desired_height(8.0).fill(theme::of(ui).accent));
            if ui.button("Cancel").clicked() {
                commands.push(Command::CancelDownload);
            }
        });
    } else if let Status::Failed(cause) = &state.hearing.status {
        ui.add(Label::new(RichText::new(capitalised(cause)).color(theme::of(ui).fault)).wrap());
    }
}
