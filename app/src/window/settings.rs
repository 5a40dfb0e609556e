//! The settings, and the list of keys.

use eframe::egui::{Grid, RichText, Slider, Ui};

use crate::{
    shared::Shared,
    stored::settings::{CAPTION_SIZES, Theme},
    ui::widgets::{field, section},
};

/// The keys that no button's tooltip names.
const KEYS: [(&str, &str); 12] = [
    ("Tab, Space", "Move between controls, and press one"),
    ("Ctrl + and −", "Caption size"),
    ("Alt ← and →", "Pick a sign"),
    ("Alt 1 to 4", "Swap it for an alternative"),
    ("Alt , and .", "Follow the person on the left, or the right"),
    ("Shift ← and →", "Review: back or on by five seconds"),
    ("↑ and ↓", "Review: the caption before, or after"),
    ("Enter", "Review: edit the caption's text"),
    ("Escape", "Leave a text field or a dialog"),
    ("I and O", "Review: start or end the caption here"),
    ("Ctrl Shift Q", "Leave the kiosk"),
    ("Hover", "Any button shows its own key"),
];

pub(super) fn show(ui: &mut Ui, shared: &Shared) {
    let mut settings = shared.settings().clone();
    ui.columns(2, |columns| {
        let ui = &mut columns[0];
        ui.spacing_mut().item_spacing.x = 14.0;
        section(ui, "THEME");
        ui.horizontal(|ui| {
            for (theme, name) in
                [(Theme::Dark, "Dark"), (Theme::Light, "Light"), (Theme::HighContrast, "High contrast")]
            {
                ui.radio_value(&mut settings.theme, theme, name);
            }
        });
        ui.add(
            Slider::new(&mut settings.caption_size, CAPTION_SIZES).step_by(2.0).fixed_decimals(0).text("Caption size"),
        );
        ui.checkbox(&mut settings.built_in_signs, "Read the built-in signs and fingerspelling");
        ui.label(RichText::new("Off, only the signs that you teach are read, in any sign language.").small().weak());
        ui.add_space(6.0);
        section(ui, "QUICK PHRASES");
        for (number, phrase) in (1..).zip(&mut settings.quick_phrases) {
            field(ui, phrase, &format!("Phrase for F{number}"), 290.0);
        }

        let ui = &mut columns[1];
        section(ui, "KEYS");
        Grid::new("keys").min_row_height(22.0).spacing([12.0, 4.0]).show(ui, |ui| {
            for (keys, meaning) in KEYS {
                ui.label(RichText::new(keys).size(12.5));
                ui.label(RichText::new(meaning).size(12.5).weak());
                ui.end_row();
            }
        });
    });
    if settings != *shared.settings() {
        shared.change_settings(|own| *own = settings);
    }
    ui.add_space(6.0);
    ui.label(
        RichText::new(format!("Settings, taught signs and reviews are kept in {}", shared.home.display()))
            .small()
            .weak(),
    );
}
