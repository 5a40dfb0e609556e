//! The animated signer, and a take played back.

use std::time::Duration;

use eframe::egui::{Align2, Ui, Vec2};
use polysign_pipeline::{landmarks::Landmarks, source::animations};

use super::{
    picture::{Look, Picture, overlay},
    theme,
};

pub(crate) const FRAME_TIME: Duration = Duration::from_millis(33);

fn time(ui: &Ui) -> Duration {
    ui.ctx().request_repaint_after(FRAME_TIME);
    Duration::from_secs_f64(ui.input(|input| input.time))
}

/// The animated signer making a word, or the reason that it cannot.
pub(crate) fn demonstrate(ui: &mut Ui, word: &str, size: Vec2) {
    let signer = animations::signing(word, time(ui));
    let (stage, _) = Picture::default().show(ui, size, signer.as_ref(), Look::Model);
    let (place, text) = match signer {
        Some(_) => (Align2::CENTER_BOTTOM, word.to_uppercase()),
        None => (Align2::CENTER_CENTER, format!("There are too few recordings of “{word}” to show it.")),
    };
    overlay(ui, stage, place, &text, theme::bold(15.0));
}

/// A take, over and over, as a skeleton.
pub(crate) fn play_back(ui: &mut Ui, frames: &[Landmarks], size: Vec2) {
    let length = frames.last().map_or(0.0, |last| last.time.as_secs_f64()) + 0.3;
    let now = Duration::from_secs_f64(time(ui).as_secs_f64() % length);
    let frame = frames.get(frames.partition_point(|frame| frame.time < now)).or(frames.last());
    let (stage, _) = Picture::default().show(ui, size, frame, Look::Mirror);
    overlay(ui, stage, Align2::CENTER_BOTTOM, "Your take", theme::bold(15.0));
}
