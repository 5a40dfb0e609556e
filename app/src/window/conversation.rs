//! The conversation: the transcript, the large captions and the reply on the left; the signer and the evidence on the right.

use eframe::egui::{
    Align, Align2, Button, CentralPanel, ComboBox, FontId, Frame, Key, Layout, Margin, Panel, RichText, ScrollArea,
    TextEdit, Ui, vec2,
};
use polysign_pipeline::signs::Sign;

use super::{
    captions, evidence, heatmaps,
    picture::{Look, overlay},
    theme,
    widgets::{action, alt, at_right, ctrl, entered, key, keyed, labelled, pressed, primary, section},
};
use crate::desk::{
    Desk,
    conversation::Entry,
    files::Errand,
    session::{FeedKind, Progress},
    studio::Purpose,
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

pub(super) fn show(ui: &mut Ui, desk: &mut Desk, view: &mut super::View) {
    let palette = theme::of(ui);
    if let Some(word) = desk.conversation.offer.as_ref().map(|take| take.word.clone()) {
        Panel::top("offer").frame(palette.panel(16, 4).fill(palette.tint)).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.label(format!(
                    "Remember that this is how you sign “{word}”? Only the movement is kept, and no picture."
                ));
                if keyed(ui, primary(ui, "Remember it"), alt(Key::R)) {
                    desk.accept_offer();
                } else if ui.button("No thanks").clicked() {
                    desk.conversation.offer = None;
                }
            });
        });
    }
    let side = Panel::right("signer").resizable(false).exact_size((ui.available_width() * 0.36).clamp(400.0, 560.0));
    side.frame(palette.panel(16, 14)).show(ui, |ui| signer(ui, desk, view));
    Panel::bottom("reply")
        .show_separator_line(false)
        .frame(palette.ground(16).inner_margin(Margin { top: 4, ..Margin::same(16) }))
        .show(ui, |ui| {
            palette.card().show(ui, |ui| now(ui, desk));
            ui.add_space(4.0);
            reply(ui, desk, &mut view.conversation);
        });
    CentralPanel::default()
        .frame(palette.ground(16).inner_margin(Margin { bottom: 4, ..Margin::same(16) }))
        .show(ui, |ui| transcript(ui, desk, view));
}

pub(super) fn strip_height(caption_size: f32) -> f32 {
    (2.0 * captions::LEADING + 0.65 * captions::LEADING) * caption_size + 64.0
}

/// The captions alone, to float above a video call.
pub(super) fn strip(ui: &mut Ui, desk: &mut Desk, view: &mut super::View) {
    let (palette, size) = (theme::of(ui), desk.settings().caption_size);
    Panel::bottom("strip controls").show_separator_line(false).frame(palette.panel(16, 6)).show(ui, |ui| {
        ui.horizontal(|ui| {
            chips(ui, desk);
            at_right(ui, |ui| {
                view.is_strip &= !(action(ui, "Full window", ctrl(Key::M)) || pressed(ui, key(Key::Escape)));
                pause(ui, desk);
                ui.weak(trouble(desk).unwrap_or_default());
            });
        });
    });
    CentralPanel::default().frame(palette.panel(16, 8)).show(ui, |ui| {
        let lines = captions::show(ui, &desk.conversation, size, HINT);
        captions::translations(ui, &lines, size);
    });
    if pressed(ui, alt(Key::Num0)) {
        desk.correct_sign(None);
    }
}

/// What stands between the signer and captions, if anything does.
pub(super) fn trouble(desk: &Desk) -> Option<String> {
    let is_camera = matches!(desk.session.feed, Some((_, FeedKind::Camera)));
    match &desk.session.progress {
        Progress::Failed(cause) => Some(format!("Error: {cause}")),
        _ if desk.conversation.is_paused => Some("Captions are paused.".to_owned()),
        Progress::Running if is_camera || desk.session.has_pictures => {
            desk.session.framing.advice.map(|advice| advice.text().to_owned())
        }
        _ => None,
    }
}

fn pause(ui: &mut Ui, desk: &mut Desk) {
    let is_paused = &mut desk.conversation.is_paused;
    *is_paused ^=
        keyed(ui, Button::new(if *is_paused { "Resume" } else { "Pause" }).selected(*is_paused), ctrl(Key::P));
}

fn signer(ui: &mut Ui, desk: &mut Desk, view: &mut super::View) {
    let height = (ui.available_height() - 322.0).clamp(120.0, ui.available_width());
    let (stage, clicked) =
        view.live.show(ui, vec2(ui.available_width(), height), desk.session.landmarks(), Look::Mirror);
    let sides = [(Key::Comma, 0.75), (Key::Period, 0.25)].into_iter().filter(|&(key, _)| pressed(ui, alt(key)));
    for point in sides.map(|(_, across)| glam::Vec2::new(across, 0.45)).chain(clicked) {
        desk.session.controls.choose_signer(point);
    }
    if let Some(text) = trouble(desk) {
        overlay(ui, stage, Align2::CENTER_BOTTOM, &text, theme::bold(15.0));
    }
    ui.add_space(2.0);
    ui.horizontal(|ui| {
        pause(ui, desk);
        for (label, key, purpose) in [("Look up", Key::L, Purpose::LookUp), ("Teach", Key::T, Purpose::Teach)] {
            if action(ui, label, ctrl(key)) {
                desk.open_studio(purpose);
            }
        }
        at_right(ui, |ui| cameras(ui, desk));
    });
    ui.add_space(8.0);
    let conversation = &desk.conversation;
    heatmaps::live(ui, conversation.signs().chain(&conversation.provisional), desk.session.now(), 26.0);
    if let Some(sign) = conversation.selected() {
        ui.add_space(8.0);
        evidence::shares(ui, sign);
    }
}

fn cameras(ui: &mut Ui, desk: &mut Desk) {
    let (name, mut chosen) = (desk.session.feed.as_ref().map_or("No source", |feed| &feed.0), None);
    let menu = ComboBox::from_id_salt("camera")
        .selected_text(name)
        .truncate()
        .width(ui.available_width().min(170.0))
        .show_ui(ui, |ui| {
            let cameras = desk.cameras.iter().map(|(index, name)| (Some(*index), name.as_str()));
            for (index, name) in cameras.chain([(None, "The demo")]) {
                if ui.selectable_label(false, name).clicked() {
                    chosen = Some(index);
                    ui.close();
                }
            }
        });
    if labelled(menu.response, "Camera").clicked() {
        desk.find_cameras();
    }
    if let Some(index) = chosen {
        desk.use_camera(index);
    }
}

/// The large caption, its signs, and the ways to correct one.
fn now(ui: &mut Ui, desk: &mut Desk) {
    let (size, current) = (desk.settings().caption_size, captions::current(&desk.conversation));
    section(ui, if matches!(current, Some(Entry::Typed { .. })) { "TYPED" } else { "SIGNED" });
    let lines = captions::show(ui, &desk.conversation, size, HINT);
    captions::translations(ui, &lines, size);
    ui.horizontal_wrapped(|ui| chips(ui, desk));
    ui.horizontal_wrapped(|ui| {
        let Some(sign) = desk.conversation.selected() else { return };
        ui.weak(format!("Change {} to", sign.gloss()));
        let chosen = evidence::alternatives(ui, sign);
        if action(ui, "Remove", alt(Key::Num0)) || chosen.is_some() {
            desk.correct_sign(chosen);
        }
    });
    for (key, later) in [(Key::ArrowLeft, false), (Key::ArrowRight, true)] {
        if pressed(ui, alt(key)) {
            desk.conversation.pick_neighbour(later);
        }
    }
}

/// The signs of what is on show.
fn chips(ui: &mut Ui, desk: &mut Desk) {
    let signs = match captions::current(&desk.conversation) {
        Some(Entry::Signed(caption)) => &caption.signs[..],
        Some(Entry::Typed { .. }) => &[],
        None => &desk.conversation.growing,
    };
    let picked = sign_buttons(ui, signs, desk.conversation.selected(), true);
    if let Some(start) = picked {
        desk.conversation.pick(start);
    }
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

fn reply(ui: &mut Ui, desk: &mut Desk, view: &mut View) {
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
                desk.reply(&std::mem::take(&mut view.reply));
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
            desk.settings().quick_phrases.clone().iter().zip(PHRASE_KEYS).filter(|(phrase, _)| !phrase.is_empty())
        {
            if keyed(
                ui,
                Button::new(RichText::new(phrase).size(12.5)).shortcut_text(RichText::new(own.name()).size(11.0)),
                key(own),
            ) {
                desk.reply(phrase);
            }
        }
    });
}

fn transcript(ui: &mut Ui, desk: &mut Desk, view: &mut super::View) {
    ui.horizontal(|ui| {
        section(ui, "TRANSCRIPT");
        at_right(ui, |ui| {
            view.is_strip |= action(ui, "Caption strip", ctrl(Key::M));
            ui.add_enabled_ui(!desk.conversation.entries.is_empty(), |ui| {
                if ui.button("Clear").clicked() {
                    desk.clear_conversation();
                }
                if action(ui, "Save…", ctrl(Key::S)) {
                    desk.ask(Errand::SaveTranscript);
                }
                if action(ui, "Copy", alt(Key::C)) {
                    ui.ctx().copy_text(desk.conversation.transcript());
                    desk.tell("The transcript is on the clipboard.");
                }
            });
        });
    });
    let (conversation, size, mut picked) = (&desk.conversation, desk.settings().caption_size, None);
    let history =
        &conversation.entries[..conversation.entries.len() - usize::from(captions::current(conversation).is_some())];
    let first = history.len().saturating_sub(PAGE * (view.conversation.more_pages + 1));
    ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true).animated(false).min_scrolled_height(0.0).show(
        ui,
        |ui| {
            if first > 0 && ui.button("Show earlier").clicked() {
                view.conversation.more_pages += 1;
            } else if history.is_empty() {
                ui.weak("What both of you say appears here. It is kept only if you save it.");
            }
            for entry in &history[first..] {
                picked = past(ui, entry, conversation.selected(), (size * 0.5).max(16.0)).or(picked);
            }
        },
    );
    if let Some(start) = picked {
        desk.conversation.pick(start);
    }
}

/// One entry of the transcript. Returns the sign that was picked in it.
fn past(ui: &mut Ui, entry: &Entry, selected: Option<&Sign>, size: f32) -> Option<std::time::Duration> {
    let palette = theme::of(ui);
    let (who, fill, text, translations, signs): (_, _, _, Vec<_>, _) = match entry {
        Entry::Signed(it) => {
            ("Signed", palette.panel, &it.text, it.translations.values().map(String::as_str).collect(), &it.signs[..])
        }
        Entry::Typed { text, translations } => {
            ("Typed", palette.tint, text, translations.iter().map(String::as_str).collect(), &[][..])
        }
    };
    let contents = |ui: &mut Ui| {
        (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y, ui.spacing_mut().button_padding.x) =
            (1.0, 16.0, 3.0);
        ui.set_width(ui.available_width());
        ui.with_layout(Layout::left_to_right(Align::Min), |ui| {
            ui.add_sized([46.0, size * 1.25], eframe::egui::Label::new(RichText::new(who).small().weak()));
            let lines = |ui: &mut Ui| {
                ui.label(RichText::new(text).size(size));
                captions::translations(ui, &translations, size * 1.3);
                (!signs.is_empty())
                    .then(|| ui.horizontal_wrapped(|ui| sign_buttons(ui, signs, selected, false)).inner)?
            };
            ui.vertical(lines).inner
        })
    };
    Frame::new().fill(fill).corner_radius(8).inner_margin(Margin::symmetric(10, 7)).show(ui, contents).inner.inner
}
