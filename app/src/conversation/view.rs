//! The conversation: the transcript, the large captions and the reply on the left; the signer and the evidence on the right.

use eframe::egui::{
    Align, Align2, Button, CentralPanel, ComboBox, FontId, Frame, Key, Layout, Margin, Panel, RichText, ScrollArea,
    TextEdit, Ui, vec2,
};
use polysign_pipeline::{
    signs::Sign,
    utterance::{Origin, Utterance},
};

use super::{commands::Command, state::State};
use crate::{
    live::LiveCommand,
    shared::{Request, Shared},
    ui::{
        captions, evidence, heatmaps,
        picture::{Look, overlay},
        theme,
        widgets::{action, alt, at_right, ctrl, entered, key, keyed, labelled, pressed, primary, section},
    },
};

const HINT: &str = "Captions appear here as you sign. Keep your head, shoulders and hands in view.";
const PHRASE_KEYS: [Key; 6] = [Key::F1, Key::F2, Key::F3, Key::F4, Key::F5, Key::F6];
/// How many entries of the transcript are laid out, and how many more on each asking.
const PAGE: usize = 40;

#[derive(Default)]
pub(super) struct View {
    reply: String,
    more_pages: usize,
}

pub(super) fn show(ui: &mut Ui, state: &State, shared: &Shared, view: &mut View, commands: &mut Vec<Command>) {
    if state.is_strip {
        return strip(ui, state, shared, commands);
    }
    let palette = theme::of(ui);
    if let Some(word) = state.offer.as_ref().map(|take| &take.word) {
        Panel::top("offer").frame(palette.panel(16, 4).fill(palette.tint)).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.label(format!(
                    "Remember that this is how you sign “{word}”? Only the movement is kept, and no picture."
                ));
                if keyed(ui, primary(ui, "Remember it"), alt(Key::R)) {
                    commands.push(Command::AcceptOffer);
                } else if ui.button("No thanks").clicked() {
                    commands.push(Command::DeclineOffer);
                }
            });
        });
    }
    let side = Panel::right("signer").resizable(false).exact_size((ui.available_width() * 0.36).clamp(400.0, 560.0));
    side.frame(palette.panel(16, 14)).show(ui, |ui| signer(ui, state, shared));
    Panel::bottom("reply")
        .show_separator_line(false)
        .frame(palette.ground(16).inner_margin(Margin { top: 4, ..Margin::same(16) }))
        .show(ui, |ui| {
            palette.card().show(ui, |ui| now(ui, state, shared, commands));
            ui.add_space(4.0);
            reply(ui, shared, view, commands);
        });
    CentralPanel::default()
        .frame(palette.ground(16).inner_margin(Margin { bottom: 4, ..Margin::same(16) }))
        .show(ui, |ui| transcript(ui, state, shared, view, commands));
}

pub(crate) fn strip_height(caption_size: f32) -> f32 {
    (2.0 * captions::LEADING + 0.65 * captions::LEADING) * caption_size + 64.0
}

/// The captions alone, to float above a video call.
fn strip(ui: &mut Ui, state: &State, shared: &Shared, commands: &mut Vec<Command>) {
    let (palette, size) = (theme::of(ui), shared.settings().caption_size);
    Panel::bottom("strip controls").show_separator_line(false).frame(palette.panel(16, 6)).show(ui, |ui| {
        ui.horizontal(|ui| {
            chips(ui, state, commands);
            at_right(ui, |ui| {
                if action(ui, "Full window", ctrl(Key::M)) || pressed(ui, key(Key::Escape)) {
                    commands.push(Command::SetStrip(false));
                }
                pause(ui, shared);
                ui.weak(shared.live.trouble().unwrap_or_default());
            });
        });
    });
    CentralPanel::default().frame(palette.panel(16, 8)).show(ui, |ui| {
        captions::show(ui, state.transcript.current(), size, HINT);
    });
    if pressed(ui, alt(Key::Num0)) {
        commands.push(Command::Correct(None));
    }
}

fn pause(ui: &mut Ui, shared: &Shared) {
    let is_paused = shared.live.is_paused;
    if keyed(ui, Button::new(if is_paused { "Resume" } else { "Pause" }).selected(is_paused), ctrl(Key::P)) {
        shared.request(Request::Live(LiveCommand::SetPaused(!is_paused)));
    }
}

fn signer(ui: &mut Ui, state: &State, shared: &Shared) {
    let height = (ui.available_height() - 322.0).clamp(120.0, ui.available_width());
    let (area, clicked) =
        shared.preview.show(ui, vec2(ui.available_width(), height), shared.live.landmarks(), Look::Mirror);
    let sides = [(Key::Comma, 0.75), (Key::Period, 0.25)].into_iter().filter(|&(key, _)| pressed(ui, alt(key)));
    for point in sides.map(|(_, across)| glam::Vec2::new(across, 0.45)).chain(clicked) {
        shared.request(Request::Live(LiveCommand::ChooseSigner(point)));
    }
    if let Some(text) = shared.live.trouble() {
        overlay(ui, area, Align2::CENTER_BOTTOM, &text, theme::bold(15.0));
    }
    ui.add_space(2.0);
    ui.horizontal(|ui| {
        pause(ui, shared);
        for (label, key, request) in
            [("Look up", Key::L, Request::OpenLookUp), ("Teach", Key::T, Request::OpenTeaching)]
        {
            if action(ui, label, ctrl(key)) {
                shared.request(request);
            }
        }
        at_right(ui, |ui| cameras(ui, shared));
    });
    ui.add_space(8.0);
    heatmaps::live(ui, state.transcript.utterances(), shared.live.now(), 26.0);
    if let Some(sign) = state.selected() {
        ui.add_space(8.0);
        evidence::shares(ui, sign);
    }
}

fn cameras(ui: &mut Ui, shared: &Shared) {
    let (name, mut chosen) = (shared.live.feed.as_ref().map_or("No source", |feed| &feed.0), None);
    let menu = ComboBox::from_id_salt("camera")
        .selected_text(name)
        .truncate()
        .width(ui.available_width().min(170.0))
        .show_ui(ui, |ui| {
            let cameras = shared.live.cameras.iter().map(|(index, name)| (Some(*index), name.as_str()));
            for (index, name) in cameras.chain([(None, "The demo")]) {
                if ui.selectable_label(false, name).clicked() {
                    chosen = Some(index);
                    ui.close();
                }
            }
        });
    if labelled(menu.response, "Camera").clicked() {
        shared.request(Request::Live(LiveCommand::FindCameras));
    }
    if let Some(index) = chosen {
        shared.request(Request::Live(LiveCommand::UseCamera(index)));
        shared.change_settings(move |settings| settings.camera = index.or(settings.camera));
    }
}

/// The large caption, its signs, and the ways to correct one.
fn now(ui: &mut Ui, state: &State, shared: &Shared, commands: &mut Vec<Command>) {
    let size = shared.settings().caption_size;
    section(ui, &captions::origin_title(state.transcript.current().origin).to_uppercase());
    captions::show(ui, state.transcript.current(), size, HINT);
    ui.horizontal_wrapped(|ui| chips(ui, state, commands));
    ui.horizontal_wrapped(|ui| {
        let Some(sign) = state.selected() else { return };
        ui.weak(format!("Change {} to", sign.gloss()));
        let chosen = evidence::alternatives(ui, sign);
        if action(ui, "Remove", alt(Key::Num0)) || chosen.is_some() {
            commands.push(Command::Correct(chosen));
        }
    });
    for (key, later) in [(Key::ArrowLeft, false), (Key::ArrowRight, true)] {
        if pressed(ui, alt(key)) {
            commands.push(Command::PickNeighbour { later });
        }
    }
}

/// The signs of what is on show.
fn chips(ui: &mut Ui, state: &State, commands: &mut Vec<Command>) {
    commands.extend(sign_buttons(ui, &state.transcript.current().signs, state.selected(), true).map(Command::Pick));
}

fn sign_buttons(ui: &mut Ui, signs: &[Sign], selected: Option<&Sign>, is_large: bool) -> Option<std::time::Duration> {
    let mut picked = None;
    for sign in signs {
        let text = RichText::new(evidence::label_of(sign)).font(theme::bold(if is_large { 14.0 } else { 11.5 }));
        let button = Button::new(if is_large { text } else { text.weak() })
            .selected(selected.is_some_and(|own| own.start == sign.start));
        if ui.add(if is_large { button } else { button.small().frame_when_inactive(false) }).clicked() {
            picked = Some(sign.start);
        }
    }
    picked
}

fn reply(ui: &mut Ui, shared: &Shared, view: &mut View, commands: &mut Vec<Command>) {
    ui.horizontal(|ui| {
        at_right(ui, |ui| {
            let is_sent = ui.add(primary(ui, "Show").min_size(vec2(72.0, 38.0))).clicked();
            let field = TextEdit::singleline(&mut view.reply)
                .hint_text("Type a reply")
                .font(FontId::proportional(18.0))
                .char_limit(500)
                .align(Align2::LEFT_CENTER);
            let field = labelled(
                ui.add(
                    field.margin(vec2(12.0, 8.0)).desired_width(f32::INFINITY).background_color(theme::of(ui).panel),
                ),
                "Type a reply",
            );
            let is_entered = entered(&field);
            if is_sent || is_entered {
                commands.push(Command::Reply(std::mem::take(&mut view.reply)));
            }
            // The hearing person should be able to start typing at any time.
            if is_entered
                || ui.memory(|memory| memory.focused().is_none() && memory.top_modal_layer().is_none())
                    && !ui.ctx().any_popup_open()
            {
                field.request_focus();
            }
        });
    });
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().button_padding.x = 7.0;
        for (phrase, own) in
            shared.settings().quick_phrases.iter().zip(PHRASE_KEYS).filter(|(phrase, _)| !phrase.is_empty())
        {
            if keyed(
                ui,
                Button::new(RichText::new(phrase).size(12.5)).shortcut_text(RichText::new(own.name()).size(11.0)),
                key(own),
            ) {
                commands.push(Command::Reply(phrase.clone()));
            }
        }
    });
}

fn transcript(ui: &mut Ui, state: &State, shared: &Shared, view: &mut View, commands: &mut Vec<Command>) {
    ui.horizontal(|ui| {
        section(ui, "TRANSCRIPT");
        at_right(ui, |ui| {
            if action(ui, "Caption strip", ctrl(Key::M)) {
                commands.push(Command::SetStrip(true));
            }
            ui.add_enabled_ui(!state.transcript.entries.is_empty(), |ui| {
                if ui.button("Clear").clicked() {
                    commands.push(Command::Clear);
                }
                if action(ui, "Save…", ctrl(Key::S)) {
                    commands.push(Command::AskToSave);
                }
                if action(ui, "Copy", alt(Key::C)) {
                    ui.ctx().copy_text(state.plain_text());
                    shared.tell("The transcript is on the clipboard.");
                }
            });
        });
    });
    let (history, size, mut picked) = (state.transcript.history(), shared.settings().caption_size, None);
    let first = history.len().saturating_sub(PAGE * (view.more_pages + 1));
    ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true).animated(false).min_scrolled_height(0.0).show(
        ui,
        |ui| {
            if first > 0 && ui.button("Show earlier").clicked() {
                view.more_pages += 1;
            } else if history.is_empty() {
                ui.weak("What both of you say appears here. It is kept only if you save it.");
            }
            for entry in &history[first..] {
                picked = past(ui, entry, state.selected(), (size * 0.5).max(16.0)).or(picked);
            }
        },
    );
    commands.extend(picked.map(Command::Pick));
}

/// One entry of the transcript. Returns the sign that was picked in it.
fn past(ui: &mut Ui, entry: &Utterance, selected: Option<&Sign>, size: f32) -> Option<std::time::Duration> {
    let palette = theme::of(ui);
    let fill = if entry.origin == Origin::Signed { palette.panel } else { palette.tint };
    let Utterance { text, signs, .. } = entry;
    let contents = |ui: &mut Ui| {
        (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y, ui.spacing_mut().button_padding.x) =
            (1.0, 16.0, 3.0);
        ui.set_width(ui.available_width());
        ui.with_layout(Layout::left_to_right(Align::Min), |ui| {
            ui.add_sized(
                [46.0, size * 1.25],
                eframe::egui::Label::new(RichText::new(captions::origin_title(entry.origin)).small().weak()),
            );
            let lines = |ui: &mut Ui| {
                ui.label(RichText::new(text).size(size));
                captions::translations(ui, entry, size * 1.3);
                (!signs.is_empty())
                    .then(|| ui.horizontal_wrapped(|ui| sign_buttons(ui, signs, selected, false)).inner)?
            };
            ui.vertical(lines).inner
        })
    };
    Frame::new().fill(fill).corner_radius(8).inner_margin(Margin::symmetric(10, 7)).show(ui, contents).inner.inner
}
