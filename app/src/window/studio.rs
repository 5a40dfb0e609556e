//! Teaching a sign, and looking one up.

use eframe::egui::{Align2, Button, Ui, vec2};
use polysign_pipeline::capitalised;

use super::{
    View,
    conversation::trouble,
    dialogs::focus_first,
    picture::{Look, overlay},
    signs, theme,
    widgets::{entered, field, percent, primary},
};
use crate::desk::{
    Desk,
    studio::{MOST_TAKES, Phase, Purpose},
};

pub(super) fn show(ui: &mut Ui, desk: &mut Desk, view: &View) {
    let (now, trouble, palette) = (desk.session.now(), trouble(desk), theme::of(ui));
    let Some(studio) = &mut desk.studio else { return };
    let (mut starts, size) = (false, vec2((ui.available_width() - 6.0) / 2.0, 300.0));
    ui.add_enabled_ui(studio.phase == Phase::Ready, |ui| {
        ui.horizontal(|ui| {
            let label = match (studio.purpose, studio.takes.len()) {
                (Purpose::LookUp, _) => "Make a sign".to_owned(),
                (Purpose::Teach, taken) if taken < MOST_TAKES => format!("Record take {} of {MOST_TAKES}", taken + 1),
                (Purpose::Teach, _) => "Record another take".to_owned(),
            };
            if studio.purpose == Purpose::Teach {
                let word = field(ui, &mut studio.word, "The word or phrase", 300.0);
                starts = entered(&word);
                if word.changed() {
                    studio.takes.clear();
                }
                focus_first(&word);
            }
            let button = ui.add(primary(ui, &label));
            starts |= button.clicked();
            focus_first(&button);
            ui.weak("After the countdown, sign it once.");
        });
    });
    ui.horizontal_top(|ui| {
        let (stage, _) = view.live.show(ui, size, desk.session.landmarks(), Look::Mirror);
        match &studio.phase {
            Phase::Capturing(times) if now < times.start => {
                overlay(
                    ui,
                    stage,
                    Align2::CENTER_CENTER,
                    &times.start.saturating_sub(now).as_secs_f32().ceil().to_string(),
                    theme::bold(72.0),
                );
            }
            Phase::Capturing(_) => overlay(ui, stage, Align2::CENTER_TOP, "Sign now", theme::bold(28.0)),
            Phase::Thinking => overlay(ui, stage, Align2::CENTER_TOP, "One moment", theme::bold(20.0)),
            Phase::Ready => {
                if let Some(text) = &trouble {
                    overlay(ui, stage, Align2::CENTER_BOTTOM, text, theme::bold(15.0));
                }
            }
        }
        match (studio.found.as_ref().and_then(|sign| sign.candidates().nth(studio.shown)), studio.takes.last()) {
            (Some(word), _) => signs::demonstrate(ui, word, size),
            (None, Some(take)) => signs::play_back(ui, take, size),
            (None, None) => {}
        }
    });
    if let Some(sign) = &studio.found {
        ui.horizontal_wrapped(|ui| {
            ui.label("Likeliest words:");
            let chances = [sign.confidence].into_iter().chain(sign.alternatives.iter().map(|other| other.confidence));
            for (index, (word, chance)) in sign.candidates().zip(chances).enumerate() {
                if ui.add(Button::new(word).selected(index == studio.shown).shortcut_text(percent(chance))).clicked() {
                    studio.shown = index;
                }
            }
        });
    }
    match &studio.outcome {
        Some(Ok(message)) => ui.colored_label(palette.good, message),
        Some(Err(fault)) => ui.colored_label(palette.fault, format!("Error: {}", capitalised(fault))),
        None if studio.purpose == Purpose::Teach => {
            ui.weak("Only the movement is kept, and no picture. One take works, and three work better.")
        }
        None => ui.weak("Nothing is kept."),
    };
    if starts {
        desk.start_countdown();
    }
}
