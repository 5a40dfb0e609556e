//! What stands above each mode: the modes, the language and the device.

use eframe::egui::{Button, ComboBox, Key, Panel, Ui};
use polysign_pipeline::language::Language;

use crate::{
    shared::{Mode, Request, Shared},
    stored::settings::CAPTION_SIZES,
    ui::{
        icons::Icon,
        notices::standing,
        theme,
        widgets::{at_right, ctrl, keyed, labelled, pressed},
    },
};

const LIMITS: &str = "Polysign can be wrong, and does not replace an interpreter. Nothing leaves this machine.";

pub(super) fn show(ui: &mut Ui, shared: &Shared, current: Mode, languages: &[Language]) {
    let palette = theme::of(ui);
    Panel::top("modes")
        .frame(palette.panel(16, 8))
        .show(ui, |ui| ui.horizontal(|ui| top(ui, shared, current, languages)));
    if !shared.settings().knows_limits && standing(ui, LIMITS, false, "Understood") {
        shared.change_settings(|settings| settings.knows_limits = true);
    }
    for (key, change) in [(Key::Plus, 4.0), (Key::Equals, 4.0), (Key::Minus, -4.0)] {
        if pressed(ui, ctrl(key)) {
            shared.change_settings(move |it| {
                it.caption_size = (it.caption_size + change).clamp(*CAPTION_SIZES.start(), *CAPTION_SIZES.end());
            });
        }
    }
}

fn top(ui: &mut Ui, shared: &Shared, current: Mode, languages: &[Language]) {
    ui.heading("Polysign");
    ui.add_space(10.0);
    for (mode, name, key) in [
        (Mode::Conversation, "Conversation", Key::Num1),
        (Mode::Review, "Review", Key::Num2),
        (Mode::Kiosk, "Kiosk", Key::Num3),
    ] {
        if keyed(ui, Button::selectable(current == mode, name), ctrl(key)) {
            shared.request(Request::SetMode(mode));
        }
    }
    at_right(ui, |ui| {
        if Icon::Settings.button("Settings").key(ctrl(Key::Comma)).show(ui) {
            shared.request(Request::OpenSettings);
        }
        if Icon::Signs.button("Signs").key(ctrl(Key::K)).titled().show(ui) {
            shared.request(Request::OpenSignList);
        }
        language_menu(ui, shared, languages);
        ui.add_space(8.0);
        ui.weak(format!("Running on {}", shared.engine.runtime.device()))
            .on_hover_ui(|ui| drop(ui.label(shared.engine.runtime.reason())));
    });
}

fn language_menu(ui: &mut Ui, shared: &Shared, before: &[Language]) {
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
        shared.request(Request::SetLanguages(chosen));
    }
}
