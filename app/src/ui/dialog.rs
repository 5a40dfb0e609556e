//! The frame that every dialog has.

use eframe::egui::{Id, Modal, ScrollArea, Ui};

use super::{icons::Icon, theme, widgets::at_right};

/// Returns whether it should stay open.
pub(crate) fn dialog(ui: &Ui, title: &str, width: f32, contents: impl FnOnce(&mut Ui)) -> bool {
    let room = ui.ctx().content_rect().shrink(30.0).size();
    let modal = Modal::new(Id::unique(title)).frame(theme::of(ui).card()).show(ui.ctx(), |ui| {
        ui.set_width(width.min(room.x));
        let heading = |ui: &mut Ui| {
            ui.heading(title);
            at_right(ui, |ui| Icon::Close.button("Close").show(ui))
        };
        let is_closed = ui.horizontal(heading).inner;
        ui.add_space(6.0);
        ScrollArea::vertical().max_height(room.y - 40.0).min_scrolled_height(room.y - 40.0).show(ui, contents);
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
