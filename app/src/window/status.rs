//! The bars above and below: the source, the device, the frame rate, and any fault.

use eframe::egui::{Align, Layout, Ui};

use super::{
    state::{Progress, State},
    theme,
};

pub(super) fn top(ui: &mut Ui, state: &State) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 18.0;
        ui.heading("Polysign");
        ui.weak(&state.source);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.label(format!("Running on {}", state.device)).on_hover_text(&state.device_reason);
            ui.weak(match (&state.progress, state.frames_per_second()) {
                (Progress::Running, Some(rate)) => format!("{rate:.0} frames/s"),
                (Progress::Loading | Progress::Running, _) => "Starting".to_owned(),
                (Progress::Ended, _) => "Ended".to_owned(),
                (Progress::Failed(_), _) => "Stopped".to_owned(),
            });
        });
    });
    if let Progress::Failed(cause) = &state.progress {
        ui.colored_label(theme::FAULT, format!("Error: {cause}"));
    } else if let Some(notice) = &state.notice {
        ui.weak(notice);
    }
}

pub(super) fn bottom(ui: &mut Ui) {
    ui.weak("Polysign can be wrong, and does not replace an interpreter. Nothing is recorded or leaves this machine.");
}
