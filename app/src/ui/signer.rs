//! The animated signer, and a take played back.

use std::time::Duration;

use eframe::egui::{Align2, Id, Rect, Role, Sense, Ui, Vec2, pos2, vec2};
use polysign_pipeline::{
    landmarks::Landmarks,
    source::animations::{Animation, NECK, SHOULDER_PIXELS},
};

use super::{
    canvas::Canvas,
    figure,
    icons::Icon,
    picture::{Look, Picture, overlay},
    theme,
    widgets::named,
};

pub(crate) const FRAME_TIME: Duration = Duration::from_millis(33);
pub(crate) const SLOW_MOTION: f32 = 0.4;
/// What a stage always shows, in shoulder widths: how wide, and how far above and below the neck.
const SHOWN_WIDTH: f32 = 1.9;
const ABOVE: f32 = 1.2;
const BELOW: f32 = 1.3;

fn time(ui: &Ui) -> Duration {
    ui.ctx().request_repaint_after(FRAME_TIME);
    Duration::from_secs_f64(ui.input(|input| input.time))
}

/// Fills `size` with someone who stands where the animated signer does. They are mirrored, so that they can be copied.
pub(crate) fn stage(ui: &mut Ui, size: Vec2, landmarks: Option<&Landmarks>, name: &str) -> Rect {
    let (stage, response) = ui.allocate_exact_size(size, Sense::hover());
    ui.painter().rect_filled(stage, 2 * theme::RADIUS, theme::FIGURE.backdrop);
    if let Some(landmarks) = landmarks {
        named(response, Role::Image, || name.to_owned());
        let unit = (size / vec2(SHOWN_WIDTH, ABOVE + BELOW)).min_elem();
        let neck =
            pos2(stage.center().x, (stage.center().y + (ABOVE - BELOW) / 2.0 * unit).max(stage.bottom() - 1.6 * unit));
        let scale = vec2(-1.0, 1.0) * unit / SHOULDER_PIXELS;
        let origin = neck - vec2(NECK.x, NECK.y) * scale;
        figure::paint(&Canvas { painter: ui.painter_at(stage), origin, scale }, landmarks);
    }
    stage
}

/// The animated signer making a word, with a switch for slow motion, or the reason that it cannot.
pub(crate) fn demonstrate(ui: &mut Ui, word: &str, model: Option<&Animation>, size: Vec2) {
    let switch = Id::unique("slow motion");
    let is_slow = ui.data(|data| data.get_temp(switch)).unwrap_or(false);
    let signer = model.map(|model| model.repeated(time(ui).mul_f32(if is_slow { SLOW_MOTION } else { 1.0 })));
    let (stage, _) = Picture::default().show(ui, size, signer.as_ref(), Look::Model);
    if signer.is_none() {
        let text = format!("There are too few recordings of “{word}” to show it.");
        return overlay(ui, stage, Align2::CENTER_CENTER, &text, theme::bold(15.0));
    }
    overlay(ui, stage, Align2::LEFT_TOP, &word.to_uppercase(), theme::bold(15.0));
    let corner = Align2::RIGHT_TOP.align_size_within_rect(vec2(122.0, 26.0), stage.shrink(10.0));
    if ui.place(corner, Icon::Slower.button("Slow motion").titled().selected(is_slow)).clicked() {
        ui.data_mut(|data| data.insert_temp(switch, !is_slow));
    }
}

/// A take, over and over.
pub(crate) fn play_back(ui: &mut Ui, frames: &[Landmarks], size: Vec2) {
    let length = frames.last().map_or(0.0, |last| last.time.as_secs_f64()) + 0.3;
    let now = Duration::from_secs_f64(time(ui).as_secs_f64() % length);
    let frame = frames.get(frames.partition_point(|frame| frame.time < now)).or(frames.last());
    let (stage, _) = Picture::default().show(ui, size, frame, Look::Mirror);
    overlay(ui, stage, Align2::LEFT_TOP, "Your take", theme::bold(15.0));
}
