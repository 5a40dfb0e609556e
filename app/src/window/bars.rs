//! What stands above each mode: the modes, the language, the device, and any notices.

use eframe::egui::{Align, Button, ComboBox, Key, Layout, Panel, RichText, Ui};
use polysign_pipeline::language::Language;

use super::{
    Dialog, View, theme,
    widgets::{action, at_right, ctrl, keyed, labelled, pressed},
};
use crate::{
    cli::Mode,
    desk::{Desk, session::Progress, settings::CAPTION_SIZES},
};

const LIMITS: &str = "Polysign can be wrong, and does not replace an interpreter. Nothing leaves this machine.";

pub(super) fn show(ui: &mut Ui, desk: &mut Desk, view: &mut View) {
    let palette = theme::of(ui);
    Panel::top("modes").frame(palette.panel(16, 8)).show(ui, |ui| ui.horizontal(|ui| top(ui, desk, view)));
    if !desk.settings().knows_limits && notice(ui, &RichText::new(LIMITS), "Understood") {
        desk.change_settings(|settings| settings.knows_limits = true);
    }
    desk.notices.retain(|own| {
        let text = if own.is_fault {
            RichText::new(format!("Error: {}", own.text)).color(palette.fault)
        } else {
            RichText::new(&own.text)
        };
        !notice(ui, &text, "Dismiss")
    });
    for (key, change) in [(Key::Plus, 4.0), (Key::Equals, 4.0), (Key::Minus, -4.0)] {
        if pressed(ui, ctrl(key)) {
            desk.change_settings(|it| {
                it.caption_size = (it.caption_size + change).clamp(*CAPTION_SIZES.start(), *CAPTION_SIZES.end());
            });
        }
    }
}

/// A bar across the window. Returns whether its button was pressed.
pub(super) fn notice(ui: &mut Ui, text: &RichText, button: &str) -> bool {
    let palette = theme::of(ui);
    let row = |ui: &mut Ui| {
        let clicked = ui.button(button).clicked();
        ui.with_layout(Layout::left_to_right(Align::Center).with_main_wrap(true), |ui| ui.label(text.clone()));
        clicked
    };
    Panel::top(text.text())
        .frame(palette.panel(16, 4).fill(palette.tint))
        .show(ui, |ui| ui.horizontal(|ui| at_right(ui, row)).inner)
        .inner
}

fn top(ui: &mut Ui, desk: &mut Desk, view: &mut View) {
    ui.heading("Polysign");
    ui.add_space(14.0);
    for (mode, name, key) in [
        (Mode::Conversation, "Conversation", Key::Num1),
        (Mode::Review, "Review", Key::Num2),
        (Mode::Kiosk, "Kiosk", Key::Num3),
    ] {
        if keyed(ui, Button::selectable(desk.mode == mode, name), ctrl(key)) {
            desk.set_mode(mode);
        }
    }
    at_right(ui, |ui| {
        if action(ui, "Settings", ctrl(Key::Comma)) {
            view.dialog = Some(Dialog::Settings);
        }
        if action(ui, "Signs", ctrl(Key::K)) {
            view.dialog = Some(Dialog::Signs);
        }
        languages(ui, desk);
        ui.add_space(8.0);
        ui.weak(format!("Running on {}", desk.engine.runtime.device()))
            .on_hover_ui(|ui| drop(ui.label(desk.engine.runtime.reason())));
        if desk.mode == Mode::Conversation {
            ui.weak(match (&desk.session.progress, desk.session.frames_per_second()) {
                (Progress::Running, Some(rate)) => format!("{rate:.0} frames/s  ·"),
                (Progress::Starting | Progress::Running, _) => "Starting  ·".to_owned(),
                (Progress::Ended, _) => "Ended  ·".to_owned(),
                (Progress::Failed(_), _) => "Stopped  ·".to_owned(),
            });
        }
    });
}

fn languages(ui: &mut Ui, desk: &mut Desk) {
    let before = desk.languages();
    let (mut first, mut second) = (before[0], before.get(1).copied());
    let shown = before.iter().map(|language| language.title()).collect::<Vec<_>>().join(" + ");
    let menu = ComboBox::from_id_salt("language").selected_text(shown).height(400.0).show_ui(ui, |ui| {
        for language in Language::ALL {
            ui.selectable_value(&mut first, language, language.title());
        }
        ui.separator();
        ui.selectable_value(&mut second, None, "No second language");
        for language in Language::ALL.into_iter().filter(|&language| language != first && language != Language::Signs) {
            ui.selectable_value(&mut second, Some(language), format!("Also {}", language.title()));
        }
        // Only a click closes a menu by itself, and a key does not.
        if (first, second) != (before[0], before.get(1).copied()) {
            ui.close();
        }
    });
    labelled(menu.response, "Language");
    let chosen: Vec<_> = [first].into_iter().chain(second.filter(|&second| second != first)).collect();
    if chosen != before {
        desk.set_languages(chosen);
    }
}
