//! The conversation in the whole window, or in a strip that floats above a call.

mod composer;
mod dialogs;
mod microphone;
mod signer;
mod signs;
mod thread;

pub(super) use dialogs::dialogs;
use eframe::egui::{Align, CentralPanel, Color32, Frame, Id, Key, Layout, Margin, Panel, RichText, Ui, vec2};

use super::{
    OTHER_PERSON, SIGNER,
    commands::Command,
    state::{FilePurpose, State},
    text,
};
use crate::{
    shared::Shared,
    ui::{
        captions,
        icons::Icon,
        picture::Picture,
        theme,
        widgets::{alt, at_right, ctrl, key, pressed},
    },
};

/// The strip's captions are this much of the size that the whole window's are.
const STRIP_SCALE: f32 = 0.7;
const NAME_WIDTH: f32 = 92.0;

#[derive(Default)]
pub(super) struct View {
    reply: String,
    /// What is being typed for a sign.
    word: String,
    more_pages: usize,
    /// The pick that has been scrolled to.
    revealed: Option<std::time::Duration>,
    /// The screen, and the region of it as it is written.
    pub(super) region: Picture,
    area: String,
}

fn colour_of(ui: &Ui, speaker: usize) -> Color32 {
    if speaker == SIGNER { theme::of(ui).signer } else { theme::of(ui).speaker }
}

/// Whatever has a shortcut is drawn before the reply field, so that the field does not also act on the key.
pub(super) fn window(ui: &mut Ui, state: &State, shared: &Shared, view: &mut View, commands: &mut Vec<Command>) {
    let palette = theme::of(ui);
    let side = Panel::right("signer").resizable(false).exact_size((ui.available_width() * 0.3).clamp(264.0, 440.0));
    side.frame(palette.panel(12, 12)).show(ui, |ui| signer::panel(ui, state, shared, commands));
    Panel::top("tools")
        .show_separator_line(false)
        .frame(palette.ground(0).inner_margin(Margin::symmetric(16, 8)))
        .show(ui, |ui| {
            ui.horizontal(|ui| {
                at_right(ui, |ui| {
                    tools(ui, state, shared, commands);
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                        microphone::controls(ui, state, shared, commands);
                    });
                });
            });
            microphone::trouble(ui, state, commands);
        });
    let frame = palette.ground(0).inner_margin(Margin { top: 6, bottom: 12, ..Margin::same(16) });
    at_bottom(ui, frame, |ui| {
        signs::corrections(ui, state, view, commands);
        composer::voice(ui, state, commands);
        composer::field(ui, state, shared, view, commands);
        composer::phrases(ui, shared, commands);
    });
    let frame = palette.ground(0).inner_margin(Margin::symmetric(16, 0));
    CentralPanel::default().frame(frame).show(ui, |ui| thread::show(ui, state, shared, view, commands));
}

/// A panel that is as high as its contents. When they change it is laid out again, so that no frame shows it cut off.
fn at_bottom(ui: &mut Ui, frame: Frame, contents: impl FnOnce(&mut Ui)) {
    let id = Id::unique("composer's height");
    let before = ui.data(|data| data.get_temp(id)).unwrap_or(0.0);
    let panel = Panel::bottom("composer").resizable(false).show_separator_line(false).frame(frame);
    let shown = panel.exact_size(before + frame.total_margin().sum().y).show(ui, |ui| ui.vertical(contents));
    let height = shown.inner.response.rect.height();
    if (height - before).abs() > 0.5 {
        ui.data_mut(|data| data.insert_temp(id, height));
        ui.ctx().request_discard("the composer's height changed");
    }
}

/// Laid out from the right.
fn tools(ui: &mut Ui, state: &State, shared: &Shared, commands: &mut Vec<Command>) {
    let more = ui.add(Icon::More.button("More"));
    eframe::egui::Popup::menu(&more).show(|ui| {
        let mut is_automatic = shared.settings().speaks_automatically;
        if ui.checkbox(&mut is_automatic, "Speak the signer's lines automatically").changed() {
            shared.change_settings(move |settings| settings.speaks_automatically = is_automatic);
        }
        if !state.speaking.is_natural() && ui.button("Download the natural voice…").clicked() {
            commands.push(Command::OfferDownload);
        }
        match &shared.settings().caption_file {
            Some(path) if ui.button(format!("Stop writing captions to {}", path.display())).clicked() => {
                shared.change_settings(|settings| settings.caption_file = None);
            }
            None if ui.button("Keep the caption in a file, for OBS…").clicked() => {
                commands.push(Command::AskForFile(FilePurpose::Caption));
            }
            _ => {}
        }
    });
    if Icon::Shrink.button("Caption strip").key(ctrl(Key::M)).show(ui) {
        commands.push(Command::SetStrip(true));
    }
    ui.add_enabled_ui(state.transcript.lines().next().is_some(), |ui| {
        if Icon::Delete.button("Clear").show(ui) {
            commands.push(Command::Clear);
        }
        if Icon::Save.button("Save…").key(ctrl(Key::S)).show(ui) {
            commands.push(Command::AskForFile(FilePurpose::Transcript));
        }
        if Icon::Copy.button("Copy").key(alt(Key::C)).show(ui) {
            ui.ctx().copy_text(text::transcript(&state.transcript, shared.settings()));
            shared.tell("The transcript is on the clipboard.");
        }
    });
}

/// Room for two lines from each person, and the controls.
pub(crate) fn strip_height(caption_size: f32) -> f32 {
    4.0 * captions::LEADING * STRIP_SCALE * caption_size + 142.0
}

/// Each person's latest line, a way to answer, and a small picture of the signer.
pub(super) fn strip(ui: &mut Ui, state: &State, shared: &Shared, view: &mut View, commands: &mut Vec<Command>) {
    let palette = theme::of(ui);
    Panel::right("self-view").resizable(false).exact_size(190.0).frame(palette.panel(8, 8)).show(ui, |ui| {
        ui.horizontal(|ui| {
            signer::pause(ui, shared);
            at_right(ui, |ui| {
                let is_escaped = state.speaking.line().is_none() && pressed(ui, key(Key::Escape));
                if Icon::Grow.button("Full window").key(ctrl(Key::M)).show(ui) || is_escaped {
                    commands.push(Command::SetStrip(false));
                }
            });
        });
        signer::picture(ui, shared, ui.available_size().min(vec2(f32::INFINITY, 150.0)));
        ui.label(RichText::new(signer::trouble(shared).unwrap_or_default()).small().weak());
    });
    let frame = palette.ground(0).inner_margin(Margin { top: 0, ..Margin::symmetric(12, 8) });
    at_bottom(ui, frame, |ui| {
        ui.horizontal(|ui| {
            ui.allocate_ui(vec2(330.0, ui.available_height()), |ui| microphone::controls(ui, state, shared, commands));
            at_right(ui, |ui| signs::brief_corrections(ui, state, commands));
        });
        microphone::trouble(ui, state, commands);
        composer::voice(ui, state, commands);
        composer::field(ui, state, shared, view, commands);
        composer::phrases(ui, shared, commands);
    });
    CentralPanel::default().frame(palette.ground(0).inner_margin(Margin::symmetric(12, 6))).show(ui, |ui| {
        let height = (ui.available_height() - ui.spacing().item_spacing.y) / 2.0;
        for speaker in [SIGNER, OTHER_PERSON] {
            ui.push_id(speaker, |ui| ui.horizontal_top(|ui| latest_line(ui, state, shared, speaker, height)));
        }
    });
}

fn latest_line(ui: &mut Ui, state: &State, shared: &Shared, speaker: usize, height: f32) {
    let own = || state.transcript.lines().filter(|line| line.speaker == speaker);
    // A cough, or a hand that moves, does not take away what is still being read.
    let line = own().rfind(|line| line.has_words()).or_else(|| own().next_back());
    ui.vertical(|ui| {
        ui.set_min_size(vec2(NAME_WIDTH, height));
        ui.set_max_width(NAME_WIDTH);
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.add_space(4.0);
        let name = RichText::new(shared.settings().name(speaker)).font(theme::bold(14.0)).color(colour_of(ui, speaker));
        ui.add(eframe::egui::Label::new(name).truncate());
        ui.label(RichText::new(line.map_or("", |line| text::manner(line.origin))).small().weak());
    });
    if let Some(line) = line {
        ui.vertical(|ui| captions::within(ui, line, shared.settings().caption_size * STRIP_SCALE, height));
    }
}
