//! The settings, what is stored, and the list of keys.

use std::path::PathBuf;

use eframe::egui::{Button, Grid, RichText, Slider, Ui};

use super::storage::Storage;
use crate::{
    shared::Shared,
    stored::settings::{CAPTION_SIZES, NAMES, Settings, Theme},
    ui::widgets::{field, section},
};

/// Any button's tooltip names its own key too.
const KEYS: [(&str, &str); 14] = [
    ("Tab, Space", "Move between controls, and press one"),
    ("Escape", "Stop the voice, or leave a field or a dialog"),
    ("Ctrl + and −", "Caption size"),
    ("F1 to F6", "Show a quick phrase"),
    ("F7", "Accept a guess"),
    ("F8", "Speak the latest line"),
    ("F9", "Turn the microphone on, or mute it"),
    ("Alt ← and →", "Pick a sign"),
    ("Alt 1 to 4, Alt W, Alt 0", "Swap it for an alternative, type its word, or remove it"),
    ("Alt N, Alt Q", "Mark it as negated, or as a question"),
    ("Alt T", "Change who is typing"),
    ("Alt H", "Fold the heatmaps away"),
    ("Alt , and .", "Follow the person on the left, or the right"),
    ("Ctrl Shift Q", "Leave the kiosk"),
];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Page {
    #[default]
    General,
    Conversation,
    Stored,
    Keys,
}

#[derive(Default)]
pub(super) struct SettingsDialog {
    page: Page,
    /// The speech model's folder as it is typed. It is used when the field is left, since loading one is slow.
    speech_model: Option<String>,
}

impl SettingsDialog {
    pub(super) fn show(&mut self, ui: &mut Ui, shared: &Shared, storage: &mut Storage) {
        ui.horizontal(|ui| {
            for (page, name) in [
                (Page::General, "General"),
                (Page::Conversation, "People and speech"),
                (Page::Stored, "What is stored"),
                (Page::Keys, "Keys"),
            ] {
                if ui.add(Button::selectable(self.page == page, name)).clicked() {
                    self.page = page;
                    storage.count(shared);
                }
            }
        });
        ui.separator();
        ui.set_min_height(380.0);
        let mut settings = shared.settings().clone();
        match self.page {
            Page::General => general(ui, &mut settings),
            Page::Conversation => self.conversation(ui, &mut settings),
            Page::Stored => storage.show(ui, shared),
            Page::Keys => keys(ui),
        }
        if settings != *shared.settings() {
            shared.change_settings(|own| *own = settings);
        }
    }

    fn conversation(&mut self, ui: &mut Ui, settings: &mut Settings) {
        section(ui, "NAMES IN THE TRANSCRIPT");
        ui.horizontal(|ui| {
            for (name, usual) in settings.names.iter_mut().zip(NAMES) {
                field(ui, name, usual, 180.0);
                name.truncate(name.floor_char_boundary(60));
            }
        });
        ui.add_space(6.0);
        section(ui, "SPEECH");
        ui.checkbox(&mut settings.speaks_automatically, "Speak the signer's lines automatically, after a pause");
        let saved = || settings.speech_model.clone().unwrap_or_default().to_string_lossy().into_owned();
        let typed = self.speech_model.get_or_insert_with(saved);
        if !field(ui, typed, "Folder of another Whisper model, if you have one", f32::INFINITY).has_focus() {
            let folder = typed.trim().trim_matches(['"', '\'']);
            settings.speech_model = (!folder.is_empty()).then(|| PathBuf::from(folder));
        }
        ui.add_space(6.0);
        section(ui, "QUICK PHRASES");
        for (number, phrase) in (1..).zip(&mut settings.quick_phrases) {
            field(ui, phrase, &format!("Phrase for F{number}"), f32::INFINITY);
        }
    }
}

fn general(ui: &mut Ui, settings: &mut Settings) {
    section(ui, "THEME");
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 14.0;
        for (theme, name) in [(Theme::Dark, "Dark"), (Theme::Light, "Light"), (Theme::HighContrast, "High contrast")] {
            ui.radio_value(&mut settings.theme, theme, name);
        }
    });
    ui.add(Slider::new(&mut settings.caption_size, CAPTION_SIZES).step_by(2.0).fixed_decimals(0).text("Caption size"));
    ui.add_space(6.0);
    section(ui, "SIGNS");
    ui.checkbox(&mut settings.built_in_signs, "Read the built-in signs and fingerspelling");
    ui.label(RichText::new("Off, only the signs that you teach are read, in any sign language.").small().weak());
}

fn keys(ui: &mut Ui) {
    Grid::new("keys").min_row_height(18.0).spacing([16.0, 4.0]).show(ui, |ui| {
        for (keys, meaning) in KEYS {
            ui.label(keys);
            ui.weak(meaning);
            ui.end_row();
        }
    });
    ui.weak("Point at any button, in any mode, to see its key.");
}
