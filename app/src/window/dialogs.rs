//! The frame that every dialog has, and the small ones: a file's path, and unsaved work.

use eframe::egui::{Id, Modal, Ui, ViewportCommand};

use super::{
    Dialog, View, settings, signs, studio, theme,
    widgets::{at_right, entered, field, primary},
};
use crate::desk::{Desk, files::Errand, studio::Purpose};

/// Returns whether it should stay open.
fn dialog(ui: &Ui, title: &str, width: f32, contents: impl FnOnce(&mut Ui)) -> bool {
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
pub(super) fn focus_first(response: &eframe::egui::Response) {
    if response.ctx.memory(|memory| memory.focused().is_none()) {
        response.request_focus();
    }
}

pub(super) fn show(ui: &mut Ui, desk: &mut Desk, view: &mut View) {
    if let Some(errand) = desk.prompt.as_ref().map(|prompt| prompt.errand) {
        if !dialog(ui, &errand.title(), 620.0, |ui| path(ui, desk)) {
            desk.prompt = None;
        }
    } else if let Some(purpose) = desk.studio.as_ref().map(|studio| studio.purpose) {
        let title = if purpose == Purpose::Teach { "Teach a sign" } else { "Look up a sign" };
        if !dialog(ui, title, 780.0, |ui| studio::show(ui, desk, view)) {
            desk.studio = None;
        }
    } else if let Some(open) = view.dialog {
        let stays = match open {
            Dialog::Settings => dialog(ui, "Settings", 720.0, |ui| settings::show(ui, desk)),
            Dialog::Signs => {
                dialog(ui, "Signs that Polysign knows", 720.0, |ui| signs::show(ui, desk, &mut view.signs))
            }
            Dialog::Unsaved => dialog(ui, "The review is not saved", 480.0, |ui| unsaved(ui, desk, view)),
        };
        view.dialog = view.dialog.filter(|_| stays);
    }
}

fn path(ui: &mut Ui, desk: &mut Desk) {
    let Some(prompt) = &mut desk.prompt else { return };
    let response = field(ui, &mut prompt.path, "Path of the file", f32::INFINITY);
    let (is_entered, is_replacing) = (entered(&response), prompt.replacing.as_ref() == Some(&prompt.path));
    focus_first(&response);
    if let Some(fault) = prompt.fault.as_ref().filter(|_| !is_replacing) {
        ui.colored_label(theme::of(ui).fault, format!("Error: {fault}"));
    } else if is_replacing {
        ui.label("That file exists. Replace it?");
    }
    let verb = if is_replacing {
        "Replace"
    } else if prompt.errand.writes() {
        "Save"
    } else {
        "Open"
    };
    ui.horizontal(|ui| {
        if ui.button("Browse…").clicked() {
            desk.browse();
        }
        if at_right(ui, |ui| ui.add(primary(ui, verb)).clicked()) || is_entered {
            desk.confirm();
        }
    });
}

fn unsaved(ui: &mut Ui, desk: &mut Desk, view: &mut View) {
    ui.label(
        desk.review.as_ref().and_then(|review| review.keeping.fault.as_deref()).unwrap_or("It has now been saved."),
    );
    ui.horizontal(|ui| {
        if ui.add(primary(ui, "Save a copy elsewhere…")).clicked() {
            view.dialog = None;
            desk.ask(Errand::SaveCopy);
        } else if ui.button("Close and lose the edits").clicked() {
            view.may_close = true;
            ui.send_viewport_cmd(ViewportCommand::Close);
        }
    });
}
