//! The picture, under the subtitle that an export would show.

use eframe::egui::{Align2, FontId, Key, Ui};
use polysign_pipeline::captions::limits::LINE_WIDTH;

use super::View;
use crate::{
    review::{commands::Command, editor::Editor},
    shared::Shared,
    ui::{
        picture::{Look, overlay},
        theme,
        widgets::{alt, pressed},
    },
};

/// How wide most lines' characters are at the most, in font sizes.
const CHARACTER: f32 = 0.62;

/// What a click on someone is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Choosing {
    Another,
    /// The selected track's signer.
    Again,
}

pub(super) fn show(ui: &mut Ui, editor: &Editor, shared: &Shared, view: &mut View, commands: &mut Vec<Command>) {
    let landmarks = editor.playhead.still.as_ref().and_then(|still| still.landmarks.as_ref());
    let (stage, clicked) = view.picture.show(ui, ui.available_size(), landmarks, Look::Plain);
    // A caption that has just been played to its end is the one being typed.
    let last_moment = |end: std::time::Duration| end.saturating_sub(std::time::Duration::from_millis(1));
    let time = editor.selected().map(|line| line.caption.end).filter(|&end| end == editor.playhead.position);
    if let Some(cue) = editor.project.cue_at(editor.selection.track, time.map_or(editor.playhead.position, last_moment))
    {
        // It must break only where the export does.
        let size = (shared.settings().caption_size * 0.5).min((stage.width() - 44.0) / (CHARACTER * LINE_WIDTH as f32));
        overlay(ui, stage, Align2::LEFT_BOTTOM, &cue.text, FontId::proportional(size.max(8.0)));
    }
    let Some(choosing) = view.choosing else { return };
    let hint = "Click the signer, or press Alt and , or . for the left or the right";
    overlay(ui, stage, Align2::CENTER_TOP, hint, theme::bold(14.0));
    let side = [(Key::Comma, 0.25), (Key::Period, 0.75)].into_iter().find(|&(key, _)| pressed(ui, alt(key)));
    if let Some(point) = clicked.or(side.map(|(_, across)| glam::Vec2::new(across, 0.45))) {
        view.choosing = None;
        commands.push(if choosing == Choosing::Another {
            Command::AddSigner(point)
        } else {
            Command::ChooseSigner(point)
        });
    } else if ui.input(|input| input.key_pressed(Key::Escape)) {
        view.choosing = None;
    }
}
