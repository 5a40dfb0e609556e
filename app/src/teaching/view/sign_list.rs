//! The list of the signs that are known, with the animated signer.

use eframe::egui::{Button, ScrollArea, Ui, vec2};
use polysign_pipeline::coaching::model_of;

use crate::{
    shared::Shared,
    teaching::{commands::Command, state::State},
    ui::{
        dialog::focus_first,
        icons::Icon,
        signer::{demonstrate, play_back},
        widgets::field,
    },
};

const HEIGHT: f32 = 380.0;

#[derive(Default)]
pub(in crate::teaching) struct View {
    search: String,
    chosen: Option<String>,
    only_shown: bool,
}

pub(super) fn show(ui: &mut Ui, state: &State, shared: &Shared, view: &mut View, commands: &mut Vec<Command>) {
    let (vocabulary, search) = (&shared.engine.pack.vocabulary, view.search.trim().to_lowercase());
    let taught: std::collections::HashSet<_> = vocabulary.taught().collect();
    let is_shown = |word: &str| model_of(&shared.engine.pack, word).is_some();
    let is_wanted = |word: &&str| {
        (search.is_empty() || word.to_lowercase().contains(&search)) && (!view.only_shown || is_shown(word))
    };
    let mut words: Vec<_> = vocabulary.considered().filter(is_wanted).collect();
    words.sort_by_key(|word| (*word != search, !taught.contains(word), !word.starts_with(&search)));
    let first = words.iter().find(|word| !search.is_empty() || is_shown(word) || taught.contains(*word));
    let chosen =
        view.chosen.as_deref().and_then(|chosen| words.iter().find(|word| **word == chosen)).or(first).copied();
    ui.horizontal(|ui| {
        focus_first(&field(ui, &mut view.search, "Search the signs", 264.0));
        ui.checkbox(&mut view.only_shown, "Only those that can be shown");
        ui.weak(format!("{} signs", words.len()));
    });
    ui.horizontal_top(|ui| {
        ui.allocate_ui_with_layout(
            vec2(280.0, HEIGHT),
            eframe::egui::Layout::top_down_justified(eframe::egui::Align::Min),
            |ui| {
                ui.spacing_mut().item_spacing.y = 1.0;
                ScrollArea::vertical().auto_shrink(false).show_rows(
                    ui,
                    ui.spacing().interact_size.y,
                    words.len(),
                    |ui, rows| {
                        for &word in &words[rows] {
                            let note = if taught.contains(word) {
                                "taught"
                            } else if is_shown(word) {
                                "can be shown"
                            } else {
                                ""
                            };
                            if ui.add(Button::selectable(chosen == Some(word), word).shortcut_text(note)).clicked() {
                                view.chosen = Some(word.to_owned());
                            }
                        }
                    },
                );
            },
        );
        let Some(word) = chosen else { return };
        ui.vertical(|ui| {
            let size = vec2(ui.available_width(), HEIGHT - if taught.contains(word) { 34.0 } else { 0.0 });
            if !taught.contains(word) {
                return demonstrate(ui, word, model_of(&shared.engine.pack, word), size);
            }
            let take = state.shown_take.as_ref().filter(|take| take.word == word);
            if take.is_none() {
                commands.push(Command::ShowTake(word.to_owned()));
            }
            play_back(ui, take.map_or(&[], |take| &take.frames), size);
            if Icon::Delete.button(&format!("Forget what was taught for “{word}”")).titled().show(ui) {
                commands.push(Command::Forget(word.to_owned()));
            }
        });
    });
}
