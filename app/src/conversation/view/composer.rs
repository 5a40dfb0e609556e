//! The field that either person types in, the quick phrases, and what the voice is doing.

use std::time::Duration;

use eframe::egui::{Align, Align2, Button, FontId, Key, Label, Layout, RichText, TextEdit, Ui, vec2};

use super::{View, colour_of};
use crate::{
    conversation::{OTHER_PERSON, SIGNER, commands::Command, speaking::Status, state::State},
    shared::Shared,
    ui::{
        icons::Icon,
        theme,
        widgets::{alt, at_right, entered, key, keyed, labelled, pressed, primary},
    },
};

const PHRASE_KEYS: [Key; 6] = [Key::F1, Key::F2, Key::F3, Key::F4, Key::F5, Key::F6];
const HEIGHT: f32 = 36.0;
/// A longer line is refused, and stays in the field.
const MOST_CHARACTERS: usize = 2000;

pub(super) fn field(ui: &mut Ui, state: &State, shared: &Shared, view: &mut View, commands: &mut Vec<Command>) {
    ui.horizontal(|ui| {
        let name = RichText::new(shared.settings().name(state.typist)).font(theme::bold(13.0));
        let who = Button::new(name.color(colour_of(ui, state.typist))).min_size(vec2(76.0, HEIGHT));
        let who = labelled(ui.add(who), &format!("Typing as: {}", shared.settings().name(state.typist)));
        if who.on_hover_text("Who is typing. Alt+T changes it.").clicked() || pressed(ui, alt(Key::T)) {
            commands.push(Command::SetTypist(if state.typist == SIGNER { OTHER_PERSON } else { SIGNER }));
        }
        at_right(ui, |ui| {
            let is_typed = !view.reply.trim().is_empty();
            let mut is_spoken = false;
            ui.add_enabled_ui(is_typed || state.line_to_speak().is_some(), |ui| {
                let button = Button::new("Speak").shortcut_text(RichText::new("F8").size(11.0));
                is_spoken = keyed(ui, button.min_size(vec2(0.0, HEIGHT)), key(Key::F8));
            });
            let is_sent = ui.add(primary(ui, "Show").min_size(vec2(60.0, HEIGHT))).clicked() || (is_spoken && is_typed);
            let field = TextEdit::singleline(&mut view.reply)
                .hint_text("Type a reply")
                .font(FontId::proportional(17.0))
                .align(Align2::LEFT_CENTER)
                .margin(vec2(10.0, 7.0))
                .desired_width(f32::INFINITY)
                .background_color(theme::of(ui).panel);
            let field = labelled(ui.add(field), "Type a reply");
            let is_entered = entered(&field);
            if (is_sent || is_entered) && view.reply.chars().count() > MOST_CHARACTERS {
                shared.tell(format_args!("A line can have {MOST_CHARACTERS} characters. Send this one in parts."));
            } else {
                commands.extend((is_sent || is_entered).then(|| Command::Type(std::mem::take(&mut view.reply))));
                commands.extend(is_spoken.then_some(Command::SpeakLatest));
            }
            // Either person should be able to start typing at any time.
            let is_idle = ui.memory(|memory| memory.focused().is_none() && memory.top_modal_layer().is_none());
            if is_entered || (is_idle && !ui.ctx().any_popup_open() && state.naming.is_none()) {
                field.request_focus();
            }
        });
    });
}

pub(super) fn phrases(ui: &mut Ui, shared: &Shared, commands: &mut Vec<Command>) {
    ui.horizontal_wrapped(|ui| {
        (ui.spacing_mut().item_spacing, ui.spacing_mut().button_padding) = (vec2(4.0, 4.0), vec2(7.0, 3.0));
        let phrases = shared.settings().quick_phrases.iter().zip(PHRASE_KEYS);
        for (phrase, own) in phrases.filter(|(phrase, _)| !phrase.is_empty()) {
            let button =
                Button::new(RichText::new(phrase).size(12.0)).shortcut_text(RichText::new(own.name()).size(10.5));
            if keyed(ui, button, key(own)) {
                commands.push(Command::Type(phrase.clone()));
            }
        }
    });
}

/// What is being spoken, or is about to be, and the way to stop it.
pub(super) fn voice(ui: &mut Ui, state: &State, commands: &mut Vec<Command>) {
    let text = match state.speaking.status() {
        Status::Silent => return,
        Status::Waiting(left) if left.is_zero() => "Speaking in a moment".to_owned(),
        Status::Waiting(left) => format!("Speaking in {:.0} s", left.as_secs_f32().ceil()),
        Status::Speaking(text) => format!("Saying: {text}"),
    };
    ui.ctx().request_repaint_after(Duration::from_millis(50));
    let palette = theme::of(ui);
    palette.panel(10, 4).fill(palette.tint).corner_radius(theme::RADIUS).show(ui, |ui| {
        ui.horizontal(|ui| {
            at_right(ui, |ui| {
                if Icon::Stop.button("Stop").key(key(Key::Escape)).titled().show(ui) {
                    commands.push(Command::StopSpeaking);
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    Icon::Speaker.show(ui, 18.0, palette.accent);
                    ui.add(Label::new(RichText::new(text).size(15.0)).truncate());
                });
            });
        });
    });
}
