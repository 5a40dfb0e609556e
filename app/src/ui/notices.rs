//! What the user should know, until they dismiss it.

use eframe::egui::{Align, Layout, Panel, RichText, Ui};
use polysign_pipeline::capitalised;

use super::{theme, widgets::at_right};

/// Only the last few stay.
const MOST_NOTICES: usize = 3;

pub(crate) struct Notice {
    pub(crate) text: String,
    pub(crate) is_fault: bool,
}

#[derive(Default)]
pub(crate) struct Notices(Vec<Notice>);

impl Notices {
    pub(crate) fn add(&mut self, notice: &Notice) {
        let text = capitalised(&notice.text);
        self.0.retain(|old| old.text != text);
        self.0.drain(..self.0.len().saturating_sub(MOST_NOTICES - 1));
        self.0.push(Notice { text, is_fault: notice.is_fault });
    }

    pub(crate) fn show(&mut self, ui: &mut Ui) {
        self.0.retain(|notice| {
            let text = if notice.is_fault {
                RichText::new(format!("Error: {}", notice.text)).color(theme::of(ui).fault)
            } else {
                RichText::new(&notice.text)
            };
            !banner(ui, &text, "Dismiss")
        });
    }
}

/// A bar across the window. Returns whether its button was pressed.
pub(crate) fn banner(ui: &mut Ui, text: &RichText, button: &str) -> bool {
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
