//! The frame that every dialog has.

use eframe::egui::{Id, Modal, Ui};

use super::{theme, widgets::at_right};

/// Returns whether it should stay open.
pub(crate) fn dialog(ui: &Ui, title: &str, width: f32, contents: impl FnOnce(&mut Ui)) -> bool {
    let modal = Modal::new(Id::unique(title)).frame(theme::of(ui).card()).show(ui.ctx(), |ui| {
        ui.set_width(width);
        let heading = |ui: &mut Ui| {
            ui.heading(title);
            at_right(ui, |ui| ui.button("Close").clicked())
        };
        let is_closed = ui.horizontal(heading).inner;
        ui.add_space(6.0);
        contents(ui);
        is_closed
    });
    !(modal.inner || modal.should_close())
}

/// Gives a dialog's first field the focus, unless something in the dialog has it.
pub(crate) fn focus_first(response: &eframe::egui::Response) {
    if response.ctx.memory(|memory| memory.focused().is_none()) {
        response.request_focus();
    }
}
