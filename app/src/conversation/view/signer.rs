//! The signer's picture, its source, and the evidence for what was read.

use eframe::egui::{Align2, ComboBox, Key, Rect, RichText, ScrollArea, Ui, Vec2, vec2};

use crate::{
    conversation::{commands::Command, state::State},
    live::{LiveCommand, Progress},
    shared::{Request, Shared},
    ui::{
        evidence, heatmaps,
        icons::Icon,
        picture::{Look, overlay},
        theme,
        widgets::{alt, at_right, ctrl, fold, labelled, percent, pressed},
    },
};

/// What the controls and the heatmaps take, below the picture.
const CONTROLS_HEIGHT: f32 = 70.0;
const HEATMAPS_HEIGHT: f32 = 230.0;

pub(super) fn panel(ui: &mut Ui, state: &State, shared: &Shared, commands: &mut Vec<Command>) {
    let shows_heatmaps = shared.settings().shows_heatmaps;
    let below = CONTROLS_HEIGHT + if shows_heatmaps { HEATMAPS_HEIGHT } else { 0.0 };
    let height = (ui.available_height() - below).clamp(120.0, ui.available_width() * 0.9);
    let area = picture(ui, shared, vec2(ui.available_width(), height));
    if let Some(text) = trouble(shared) {
        overlay(ui, area, Align2::CENTER_BOTTOM, &text, theme::bold(13.5));
    }
    ui.horizontal(|ui| {
        pause(ui, shared);
        if Icon::Search.button("Look up").key(ctrl(Key::L)).show(ui) {
            shared.request(Request::OpenLookUp);
        }
        if Icon::Teach.button("Teach").key(ctrl(Key::T)).show(ui) {
            shared.request(Request::OpenTeaching);
        }
        at_right(ui, |ui| sources(ui, shared, commands));
    });
    ui.add_space(2.0);
    if fold(ui, "How it was read", shows_heatmaps) || pressed(ui, alt(Key::H)) {
        shared.change_settings(move |settings| settings.shows_heatmaps = !shows_heatmaps);
    }
    if shows_heatmaps {
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| reading(ui, state, shared));
    }
}

fn reading(ui: &mut Ui, state: &State, shared: &Shared) {
    heatmaps::live(ui, state.transcript.utterances(), shared.live.now(), 18.0);
    let sentence = state.transcript.lines().rfind(|line| line.origin == polysign_pipeline::utterance::Origin::Signed);
    if let Some(gloss) = state.selected() {
        evidence::shares(ui, gloss.sign());
    } else if let Some(sentence) = sentence {
        // A pack that writes sentences gives words, and no signs.
        let words: Vec<_> = sentence.words.iter().map(|it| format!("{} {}", it.text, percent(it.confidence))).collect();
        ui.label(RichText::new(words.join("  ·  ")).small());
    }
    if let Some(rate) = shared.live.frames_per_second().filter(|_| shared.live.progress == Progress::Running) {
        ui.label(RichText::new(format!("{rate:.0} frames/s")).small().weak());
    }
}

/// What stands between the signer and captions, if anything does.
pub(super) fn trouble(shared: &Shared) -> Option<String> {
    shared.live.trouble().or_else(|| match shared.live.progress {
        Progress::Starting => Some("Starting…".to_owned()),
        Progress::Ended => Some("Ended".to_owned()),
        _ => None,
    })
}

/// A click on it, or a key for a side of it, chooses whom to follow.
pub(super) fn picture(ui: &mut Ui, shared: &Shared, size: Vec2) -> Rect {
    let (area, clicked) = shared.preview.show(ui, size, shared.live.landmarks(), Look::Mirror);
    let left = if shared.live.is_screen { 0.25 } else { 0.75 };
    let sides = [(Key::Comma, left), (Key::Period, 1.0 - left)].into_iter().filter(|&(key, _)| pressed(ui, alt(key)));
    for point in sides.map(|(_, across)| glam::Vec2::new(across, 0.45)).chain(clicked) {
        shared.request(Request::Live(LiveCommand::ChooseSigner(point)));
    }
    area
}

pub(super) fn pause(ui: &mut Ui, shared: &Shared) {
    let is_paused = shared.live.is_paused;
    let button = if is_paused { Icon::Play.button("Resume") } else { Icon::Pause.button("Pause") };
    if button.selected(is_paused).key(ctrl(Key::P)).show(ui) {
        shared.request(Request::Live(LiveCommand::SetPaused(!is_paused)));
    }
}

fn sources(ui: &mut Ui, shared: &Shared, commands: &mut Vec<Command>) {
    let name = shared.live.feed.as_ref().map_or("No source", |feed| &feed.0);
    let menu = ComboBox::from_id_salt("camera").selected_text(name).truncate().width(ui.available_width().min(170.0));
    let menu = menu.show_ui(ui, |ui| {
        let cameras = shared.live.cameras.iter().map(|(index, name)| (Some(*index), name.as_str()));
        for (index, name) in cameras.chain([(None, "The demo")]) {
            if ui.selectable_label(false, name).clicked() {
                shared.request(Request::Live(LiveCommand::UseCamera(index)));
                shared.change_settings(move |settings| settings.camera = index.or(settings.camera));
                ui.close();
            }
        }
        if ui.selectable_label(false, "Part of the screen…").clicked() {
            commands.push(Command::LookAtScreen);
            ui.close();
        }
    });
    if labelled(menu.response, "Camera").clicked() {
        shared.request(Request::Live(LiveCommand::FindCameras));
    }
}
