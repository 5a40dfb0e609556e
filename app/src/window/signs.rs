//! The list of the signs that are known, with the animated signer.

use std::time::Duration;

use eframe::egui::{Align2, Button, ScrollArea, Ui, Vec2, vec2};
use polysign_pipeline::{landmarks::Landmarks, source::animations};

use super::{
    dialogs::focus_first,
    picture::{Look, Picture, overlay},
    theme,
    widgets::field,
};
use crate::desk::Desk;

pub(super) const FRAME_TIME: Duration = Duration::from_millis(33);
const HEIGHT: f32 = 380.0;

#[derive(Default)]
pub(super) struct View {
    search: String,
    chosen: Option<String>,
    only_shown: bool,
}

fn time(ui: &Ui) -> Duration {
    ui.ctx().request_repaint_after(FRAME_TIME);
    Duration::from_secs_f64(ui.input(|input| input.time))
}

/// The animated signer making a word, or the reason that it cannot.
pub(super) fn demonstrate(ui: &mut Ui, word: &str, size: Vec2) {
    let signer = animations::signing(word, time(ui));
    let (stage, _) = Picture::default().show(ui, size, signer.as_ref(), Look::Model);
    let (place, text) = match signer {
        Some(_) => (Align2::CENTER_BOTTOM, word.to_uppercase()),
        None => (Align2::CENTER_CENTER, format!("There are too few recordings of “{word}” to show it.")),
    };
    overlay(ui, stage, place, &text, theme::bold(15.0));
}

/// A take, over and over, as a skeleton.
pub(super) fn play_back(ui: &mut Ui, frames: &[Landmarks], size: Vec2) {
    let length = frames.last().map_or(0.0, |last| last.time.as_secs_f64()) + 0.3;
    let now = Duration::from_secs_f64(time(ui).as_secs_f64() % length);
    let frame = frames.get(frames.partition_point(|frame| frame.time < now)).or(frames.last());
    let (stage, _) = Picture::default().show(ui, size, frame, Look::Mirror);
    overlay(ui, stage, Align2::CENTER_BOTTOM, "Your take", theme::bold(15.0));
}

pub(super) fn show(ui: &mut Ui, desk: &mut Desk, view: &mut View) {
    let (vocabulary, search) = (&desk.engine.pack.vocabulary, view.search.trim().to_lowercase());
    let taught: std::collections::HashSet<_> = vocabulary.taught().collect();
    let is_shown = |word: &str| animations::words().binary_search_by(|own| own.as_str().cmp(word)).is_ok();
    let is_wanted = |word: &&str| {
        (search.is_empty() || word.to_lowercase().contains(&search)) && (!view.only_shown || is_shown(word))
    };
    let mut words: Vec<_> = vocabulary.considered().filter(is_wanted).collect();
    words.sort_by_key(|word| (*word != search, !taught.contains(word), !word.starts_with(&search)));
    let first = words.iter().find(|word| !search.is_empty() || is_shown(word) || taught.contains(*word));
    let chosen =
        view.chosen.as_deref().and_then(|chosen| words.iter().find(|word| **word == chosen)).or(first).copied();
    let mut forgotten = None;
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
                ScrollArea::vertical().auto_shrink(false).show_rows(ui, 27.0, words.len(), |ui, rows| {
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
                });
            },
        );
        let Some(word) = chosen else { return };
        ui.vertical(|ui| {
            let size = vec2(ui.available_width(), HEIGHT - if taught.contains(word) { 34.0 } else { 0.0 });
            if !taught.contains(word) {
                return demonstrate(ui, word, size);
            }
            play_back(ui, desk.shown_take.as_ref().filter(|take| take.0 == word).map_or(&[], |take| &take.1), size);
            forgotten = ui.button(format!("Forget what was taught for “{word}”")).clicked().then(|| word.to_owned());
        });
    });
    if let Some(word) = chosen.filter(|word| taught.contains(word)).map(str::to_owned) {
        desk.show_take(word);
    }
    if let Some(word) = forgotten {
        desk.forget_sign(word);
    }
}
