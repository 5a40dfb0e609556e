//! Reviewing a recording: its captions on the left, its picture in the middle, the inspector on the right, and the
//! timeline below.

mod inspector;
mod list;
mod pose;
mod timeline;
mod transport;

use std::time::{Duration, Instant};

use eframe::egui::{Align2, Button, CentralPanel, Key, Panel, ProgressBar, RichText, Ui, vec2};

use super::{
    bars,
    picture::{Look, Picture, overlay},
    theme,
    widgets::{action, alt, at_right, ctrl, keyed, percent, pressed, primary, section},
};
use crate::{
    desk::{Desk, files::Errand},
    documents::Format,
};

#[derive(Default)]
pub(super) struct View {
    pub(super) picture: Picture,
    timeline: timeline::View,
    list: list::View,
    inspector: inspector::View,
    is_choosing_signer: bool,
}

pub(super) fn show(ui: &mut Ui, desk: &mut Desk, view: &mut View) {
    let palette = theme::of(ui);
    let Some(review) = &mut desk.review else {
        CentralPanel::default().frame(palette.ground(24)).show(ui, |ui| welcome(ui, desk));
        return;
    };
    let (image, is_video) =
        review.still.as_mut().map_or((None, false), |still| (still.picture.take(), still.landmarks.is_none()));
    view.picture.take(ui.ctx(), image, is_video);
    if review.playing.is_some() {
        ui.ctx().request_repaint_after(Duration::from_millis(16));
    } else if let Some(due) = review.keeping.due {
        ui.ctx().request_repaint_after(due.saturating_duration_since(Instant::now()).max(Duration::from_millis(50)));
    }
    let unsaved = review
        .keeping
        .fault
        .as_ref()
        .map(|fault| (format!("Error: {fault}. Your edits are still here."), "Save a copy…", Errand::SaveCopy));
    let missing = review.is_missing.then(|| {
        (
            format!("The recording is no longer at {}.", review.project.recording.display()),
            "Find it…",
            Errand::FindRecording,
        )
    });
    for (text, button, errand) in unsaved.into_iter().chain(missing) {
        if bars::notice(ui, &RichText::new(text).color(palette.fault), button) {
            desk.ask(errand);
        }
    }

    Panel::top("files").frame(palette.panel(16, 6)).show(ui, |ui| ui.horizontal(|ui| files(ui, desk, view)));
    let Some(review) = &mut desk.review else { return };
    Panel::bottom("timeline").frame(palette.panel(16, 8)).show(ui, |ui| {
        transport::show(ui, review, &mut view.timeline);
        timeline::show(ui, review, &mut view.timeline);
    });
    let side = (ui.available_width() * 0.25).clamp(250.0, 420.0);
    Panel::left("captions")
        .resizable(false)
        .exact_size(side)
        .frame(palette.panel(12, 10))
        .show(ui, |ui| list::show(ui, review, &mut view.list));
    let inspector = Panel::right("inspector").resizable(false).exact_size(side + 70.0).frame(palette.panel(14, 10));
    inspector.show(ui, |ui| inspector::show(ui, desk, &mut view.inspector));
    CentralPanel::default().frame(palette.ground(10)).show(ui, |ui| stage(ui, desk, view));
}

fn welcome(ui: &mut Ui, desk: &mut Desk) {
    ui.vertical_centered(|ui| {
        ui.add_space(ui.available_height() * 0.22);
        ui.label(RichText::new("Drop a recording here").font(theme::bold(28.0)));
        ui.weak("A video or a .pose file. It is captioned while you watch, and is never changed.");
        ui.add_space(12.0);
        if keyed(ui, primary(ui, "Open a recording…").min_size(vec2(200.0, 36.0)), ctrl(Key::O)) {
            desk.ask(Errand::Open);
        }
        if ui.button("Try it on the demo").clicked() {
            desk.open_demo();
        }
        if !desk.settings().recent.is_empty() {
            ui.add_space(20.0);
            section(ui, "RECENT");
            recent(ui, desk);
        }
    });
}

fn recent(ui: &mut Ui, desk: &mut Desk) {
    for recent in desk.settings().recent.clone() {
        if ui.button(&recent.name).clicked() {
            desk.open(&recent.project);
            ui.close();
        }
    }
}

fn files(ui: &mut Ui, desk: &mut Desk, view: &mut View) {
    if action(ui, "Open…", ctrl(Key::O)) {
        desk.ask(Errand::Open);
    }
    ui.menu_button("Recent", |ui| recent(ui, desk));
    ui.menu_button("Export", |ui| {
        let formats = [
            ("SRT subtitles…", Format::Srt),
            ("WebVTT subtitles…", Format::Vtt),
            ("ELAN annotations…", Format::Eaf),
            ("JSON…", Format::Json),
            ("Plain text…", Format::Txt),
        ];
        for (label, errand) in formats
            .map(|(label, format)| (label, Errand::Export(format)))
            .into_iter()
            .chain([("A copy of the review…", Errand::SaveCopy)])
        {
            if ui.button(label).clicked() {
                desk.ask(errand);
                ui.close();
            }
        }
    });
    for (key, errand) in [(Key::E, Errand::Export(Format::Srt)), (Key::S, Errand::SaveCopy)] {
        if pressed(ui, ctrl(key)) {
            desk.ask(errand);
        }
    }
    if action(ui, "Compare…", ctrl(Key::D)) {
        desk.ask(Errand::Compare);
    }
    let Some(review) = &mut desk.review else { return };
    ui.add_enabled_ui(review.still.as_ref().is_some_and(|still| still.landmarks.is_none()), |ui| {
        view.is_choosing_signer ^=
            keyed(ui, Button::new("Add a signer").selected(view.is_choosing_signer), ctrl(Key::G));
    });
    ui.separator();
    for (label, undo, key) in [("Undo", true, Key::Z), ("Redo", false, Key::Y)] {
        if ui.add_enabled_ui(review.history.can(undo), |ui| action(ui, label, ctrl(key))).inner {
            review.undo_or_redo(undo);
        }
    }
    let mut resumes = false;
    at_right(ui, |ui| {
        let status = if review.keeping.fault.is_some() {
            "Not saved"
        } else if review.keeping.is_saved() {
            "Saved"
        } else {
            "Saving"
        };
        ui.add_sized([66.0, 20.0], eframe::egui::Label::new(RichText::new(status).weak()));
        if let Some(reached) = review.reached {
            let done = reached.div_duration_f32(review.project.duration.max(Duration::from_millis(1))).min(1.0);
            if ui.button("Cancel").clicked() {
                review.cancel_captioning();
            }
            ui.add(
                ProgressBar::new(done)
                    .desired_width(150.0)
                    .desired_height(20.0)
                    .text(format!("Captioning: {}", percent(done))),
            );
        } else if review.project.tracks.iter().any(|track| !track.is_complete) {
            resumes = ui.button("Caption the rest").clicked();
        }
        ui.add(
            eframe::egui::Label::new(review.project.recording.file_name().unwrap_or_default().to_string_lossy())
                .truncate(),
        );
    });
    if resumes {
        desk.resume_captioning();
    }
}

fn stage(ui: &mut Ui, desk: &mut Desk, view: &mut View) {
    let Some(review) = &desk.review else { return };
    let landmarks = review.still.as_ref().and_then(|still| still.landmarks.as_ref());
    let (stage, clicked) = view.picture.show(ui, ui.available_size(), landmarks, Look::Plain);
    if let Some(line) = review.track().line_at(review.position).filter(|line| !line.caption.text.is_empty()) {
        let size = desk.settings().caption_size * 0.55;
        overlay(ui, stage, Align2::LEFT_BOTTOM, &line.caption.text, eframe::egui::FontId::proportional(size));
    }
    if view.is_choosing_signer {
        overlay(
            ui,
            stage,
            Align2::CENTER_TOP,
            "Click the signer, or press Alt and , or . for the left or the right",
            theme::bold(14.0),
        );
        let side = [(Key::Comma, 0.25), (Key::Period, 0.75)].into_iter().find(|&(key, _)| pressed(ui, alt(key)));
        if let Some(point) = clicked.or(side.map(|(_, across)| glam::Vec2::new(across, 0.45))) {
            view.is_choosing_signer = false;
            desk.add_signer(point);
        }
    }
}
