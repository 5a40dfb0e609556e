//! The captions: two lines, left-aligned, with the sign being made in quiet italics.

use eframe::egui::{Align, Layout, RichText, ScrollArea, Ui, scroll_area::ScrollBarVisibility, vec2};
use polysign_pipeline::captions::words;

use super::{state::State, theme};

const LINES: f32 = 2.0;

pub(super) fn show(ui: &mut Ui, state: &State) {
    let text = |text: &str| RichText::new(text).size(theme::CAPTION_SIZE);
    let line = ui.fonts_mut(|fonts| fonts.row_height(&eframe::egui::FontId::proportional(theme::CAPTION_SIZE)));
    let guess = state.provisional.as_ref().filter(|sign| sign.word.is_some());
    let is_signing = guess.is_some() || !state.growing.is_empty();

    ui.spacing_mut().item_spacing = vec2(theme::CAPTION_SIZE / 4.0, 0.0);
    let lines = ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true).animated(false);
    let lines = lines.scroll_bar_visibility(ScrollBarVisibility::AlwaysHidden);
    ui.set_height(LINES * line);
    lines.max_height(LINES * line).show(ui, |ui| {
        for (age, caption) in state.finished.iter().rev().enumerate().rev() {
            let colour = if age == 0 && !is_signing { theme::TEXT } else { theme::QUIET_TEXT };
            ui.label(text(&caption.text).color(colour));
        }
        if is_signing {
            let layout = Layout::left_to_right(Align::Min).with_main_wrap(true);
            ui.allocate_ui_with_layout(vec2(ui.available_width(), line), layout, |ui| {
                if !state.growing.is_empty() {
                    ui.label(text(&words(&state.growing)));
                }
                if let Some(guess) = guess {
                    ui.label(text(&format!("({})", guess.shown())).italics().weak());
                }
            });
        } else if state.finished.is_empty() {
            ui.weak("Captions appear here as you sign. Keep your head, shoulders and hands in view.");
        }
    });
}
