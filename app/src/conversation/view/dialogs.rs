//! The questions before a download and before a transcript is lost, and the choice of a part of the screen.

use eframe::egui::{Color32, Pos2, Rect, Sense, Stroke, StrokeKind, TextureHandle, Ui, Vec2, pos2, vec2};
use polysign_pipeline::{capitalised, source::ScreenArea};

use super::View;
use crate::{
    conversation::{
        commands::Command,
        download,
        state::{Closing, FilePurpose, State},
    },
    ui::{
        dialog::{dialog, focus_first},
        theme,
        widgets::{at_right, entered, field, primary},
    },
};

/// A picture of the screen that is this wide or high may have been shrunk.
const SHRUNK_SIDE: f32 = 1920.0;

pub(in crate::conversation) fn dialogs(ui: &Ui, state: &State, view: &mut View, commands: &mut Vec<Command>) {
    if state.download.is_asking && !dialog(ui, "Download speech?", 460.0, |ui| downloading(ui, commands)) {
        commands.push(Command::CancelDownload);
    }
    if state.region.is_open && !dialog(ui, "Part of the screen", 640.0, |ui| region(ui, state, view, commands)) {
        commands.push(Command::UseScreen(None));
    }
    if state.closing == Closing::Asking && !dialog(ui, "Save the transcript?", 440.0, |ui| closing(ui, commands)) {
        commands.push(Command::KeepTranscript);
    }
    if state.is_asking_to_clear && !dialog(ui, "Start again?", 440.0, |ui| clearing(ui, commands)) {
        commands.push(Command::KeepTranscript);
    }
}

/// The answer that Enter gives, at the right, and then another.
fn answers(ui: &mut Ui, commands: &mut Vec<Command>, usual: (&str, Command), other: (&str, Command)) {
    ui.add_space(8.0);
    ui.horizontal(|ui| {
        at_right(ui, |ui| {
            let button = ui.add(primary(ui, usual.0));
            focus_first(&button);
            commands.extend(button.clicked().then_some(usual.1));
            commands.extend(ui.button(other.0).clicked().then_some(other.1));
        });
    });
}

fn downloading(ui: &mut Ui, commands: &mut Vec<Command>) {
    ui.label(format!(
        "Captions of speech, and the natural English voice, need {} MB from huggingface.co. They are downloaded \
         once. After that both work offline, and no sound leaves this machine.",
        download::megabytes()
    ));
    answers(ui, commands, ("Download", Command::Download), ("Not now", Command::CancelDownload));
}

fn closing(ui: &mut Ui, commands: &mut Vec<Command>) {
    ui.label("This conversation has not been saved. It is lost when the window closes.");
    let save = Command::AskForFile(FilePurpose::TranscriptThenClose);
    answers(ui, commands, ("Save and close…", save), ("Close without saving", Command::CloseUnsaved));
}

fn clearing(ui: &mut Ui, commands: &mut Vec<Command>) {
    ui.label("This conversation has not been saved, and cannot be brought back.");
    answers(ui, commands, ("Keep it", Command::KeepTranscript), ("Clear without saving", Command::ClearUnsaved));
}

fn region(ui: &mut Ui, state: &State, view: &mut View, commands: &mut Vec<Command>) {
    let palette = theme::of(ui);
    if let Some(fault) = &state.region.fault {
        ui.colored_label(palette.fault, capitalised(fault));
        return;
    }
    if let Some(texture) = view.region.texture().cloned() {
        picker(ui, &texture, view);
    }
    let typed = if view.area.trim().is_empty() { "screen".to_owned() } else { format!("screen:{}", view.area) };
    let area = typed.parse::<ScreenArea>();
    ui.horizontal(|ui| {
        let is_entered = entered(&field(ui, &mut view.area, "WxH+X+Y, or all of it", 200.0));
        if ui.button("Look again").clicked() {
            commands.push(Command::LookAtScreen);
        }
        let is_chosen = at_right(ui, |ui| ui.add_enabled(area.is_ok(), primary(ui, "Read signing there")).clicked());
        commands.extend(area.clone().ok().filter(|_| is_entered || is_chosen).map(|it| Command::UseScreen(Some(it))));
    });
    if let Err(fault) = area {
        ui.colored_label(palette.fault, capitalised(&fault));
    }
}

/// The screen's own size in pixels, if the picture of it, or the window's monitor, says so.
fn screen_size(ui: &Ui, picture: Vec2) -> Option<Vec2> {
    let monitor = ui.input(|input| input.viewport().monitor_size).map(|size| size * ui.pixels_per_point());
    let has_its_shape = |size: &Vec2| (size.x / size.y - picture.x / picture.y).abs() < 0.01;
    if picture.max_elem() < SHRUNK_SIDE { Some(picture) } else { monitor.filter(has_its_shape) }
}

/// A drag across the picture writes the region.
fn picker(ui: &mut Ui, texture: &TextureHandle, view: &mut View) {
    let (own, room) = (texture.resolution_vec2(), vec2(ui.available_width(), 340.0));
    let screen = screen_size(ui, own);
    ui.label(match screen {
        Some(_) => "Drag across the signer. That part of the screen must stay uncovered.",
        None => "Type the signer's width and height, and their distance from the left and the top, in pixels.",
    });
    let (rect, response) = ui.allocate_exact_size(own * (room / own).min_elem(), Sense::DRAG);
    ui.painter().image(texture.id(), rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
    let Some(scale) = screen.map(|screen| screen.x / rect.width()) else { return };
    let pixel = |at: Pos2| ((rect.clamp(at) - rect.min) * scale).floor().to_pos2();
    if let Some((from, to)) = ui.input(|input| input.pointer.press_origin()).zip(response.interact_pointer_pos()) {
        let chosen = Rect::from_two_pos(pixel(from), pixel(to));
        view.area = format!("{}x{}+{}+{}", chosen.width(), chosen.height(), chosen.left(), chosen.top());
    }
    if let Ok(ScreenArea::Region { size, corner }) = format!("screen:{}", view.area).parse() {
        let [size, corner] = [size.as_vec2(), corner.as_vec2()].map(|it| vec2(it.x, it.y) / scale);
        let outline = Stroke::new(2.0, theme::of(ui).accent);
        ui.painter_at(rect).rect_stroke(Rect::from_min_size(rect.min + corner, size), 0.0, outline, StrokeKind::Inside);
    }
}
