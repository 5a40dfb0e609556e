//! The lines of both people, in order. The newest are large.

use eframe::egui::{Frame, Margin, Rect, RichText, ScrollArea, Ui, vec2};
use polysign_pipeline::utterance::Origin;

use super::{View, colour_of, signs};
use crate::{
    conversation::{commands::Command, state::State, text},
    live::Line,
    shared::Shared,
    ui::{captions, icons::Icon, theme, widgets::at_right},
};

/// How many lines are laid out, and how many more on each asking.
const PAGE: usize = 40;
/// The size of an earlier line, beside the newest's.
const EARLIER: f32 = 0.55;
/// What a line takes besides its words: its margins, its heading and a row of signs.
const TRIMMINGS: eframe::egui::Vec2 = vec2(48.0, 84.0);

pub(super) fn show(ui: &mut Ui, state: &State, shared: &Shared, view: &mut View, commands: &mut Vec<Command>) {
    let mut lines: Vec<_> = state.transcript.lines().rev().take(PAGE * (view.more_pages + 1) + 1).collect();
    if lines.is_empty() {
        return welcome(ui);
    }
    let has_earlier = lines.len() > PAGE * (view.more_pages + 1) && lines.pop().is_some();
    lines.reverse();
    // A cough, or a hand that moves, does not shrink what is still being read.
    let first_large = lines.iter().rposition(|line| line.has_words()).unwrap_or(0);
    let (size, room) = (shared.settings().caption_size, ui.available_size() - TRIMMINGS);
    let area = ScrollArea::vertical().id_salt("thread").stick_to_bottom(true).min_scrolled_height(0.0);
    captions::scrolling(ui, area, |ui| {
        if has_earlier && ui.button("Show earlier").clicked() {
            view.more_pages += 1;
        }
        for (index, line) in lines.iter().enumerate() {
            let size = if index >= first_large && (line.has_words() || !line.is_final) {
                captions::fitting_size(ui, line, size, room)
            } else {
                (size * EARLIER).round().max(captions::LEAST_SIZE)
            };
            ui.push_id(line.id, |ui| bubble(ui, line, size, state, shared, view, commands));
        }
    });
}

fn welcome(ui: &mut Ui) {
    let palette = theme::of(ui);
    ui.add_space((ui.available_height() * 0.5 - 130.0).max(0.0));
    ui.horizontal(|ui| {
        ui.add_space((ui.available_width() * 0.5 - 230.0).max(0.0));
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing = vec2(12.0, 12.0);
            ui.label(RichText::new("Start a conversation").font(theme::bold(26.0)));
            for (icon, colour, way) in [
                (Icon::Hand, palette.signer, "Sign, with your head, shoulders and hands in view."),
                (Icon::Microphone, palette.speaker, "Speak, once the microphone is turned on."),
                (Icon::Keyboard, palette.accent, "Or type. Either of you can."),
            ] {
                ui.horizontal(|ui| {
                    icon.show(ui, 22.0, colour);
                    ui.label(RichText::new(way).size(17.0));
                });
            }
            ui.weak("What is said here is kept only if you save it.");
        });
    });
}

fn bubble(
    ui: &mut Ui,
    line: &Line,
    size: f32,
    state: &State,
    shared: &Shared,
    view: &mut View,
    commands: &mut Vec<Command>,
) {
    let (palette, colour) = (theme::of(ui), colour_of(ui, line.speaker));
    let margin = Margin { left: 16, right: 8, top: 6, bottom: 8 };
    let frame = Frame::new().fill(palette.wash(colour)).corner_radius(2 * theme::RADIUS).inner_margin(margin);
    let shown = frame.show(ui, |ui| {
        ui.set_width(ui.available_width());
        (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (2.0, 20.0);
        ui.horizontal(|ui| {
            let icon = match line.origin {
                Origin::Signed => Icon::Hand,
                Origin::Spoken => Icon::Microphone,
                Origin::Typed => Icon::Keyboard,
            };
            icon.show(ui, 14.0, colour);
            ui.label(RichText::new(shared.settings().name(line.speaker)).font(theme::bold(13.0)).color(colour));
            ui.label(
                RichText::new(format!("{} at {}", text::manner(line.origin), line.began.strftime("%H:%M")))
                    .small()
                    .weak(),
            );
            if line.origin != Origin::Spoken && line.is_final && line.has_words() {
                let button = Icon::Speaker.button("Speak this line").selected(state.speaking.line() == Some(line.id));
                if at_right(ui, |ui| button.scaled(0.9).show(ui)) {
                    commands.push(Command::Speak(line.id));
                }
            }
        });
        if line.origin == Origin::Spoken && line.text.is_empty() {
            ui.label(RichText::new("Speaking…").size(size * EARLIER).italics().weak());
        } else {
            captions::whole(ui, line, size);
        }
        signs::row(ui, line, state, view, commands);
    });
    // Whose a line is does not rest on its colour alone: its heading says so too.
    let rect = shown.response.rect.shrink2(vec2(5.0, 8.0));
    ui.painter().rect_filled(Rect::from_min_size(rect.min, vec2(3.0, rect.height())), 2.0, colour);
}
