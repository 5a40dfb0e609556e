//! Teaching a sign, and looking one up.

use eframe::egui::{Align2, Button, Ui, vec2};
use polysign_pipeline::{capitalised, coaching::model_of};

use crate::{
    shared::Shared,
    teaching::{
        commands::Command,
        state::{MOST_TAKES, Phase, Purpose, Recorder},
    },
    ui::{
        dialog::focus_first,
        icons::Icon,
        picture::{Look, overlay},
        signer, theme,
        widgets::{entered, field, percent, primary},
    },
};

pub(super) fn show(ui: &mut Ui, recorder: &Recorder, shared: &Shared, commands: &mut Vec<Command>) {
    let (now, trouble, palette) = (shared.live.now(), shared.live.trouble(), theme::of(ui));
    let (mut starts, size) = (false, vec2((ui.available_width() - 6.0) / 2.0, 300.0));
    ui.add_enabled_ui(matches!(recorder.phase, Phase::Ready), |ui| {
        ui.horizontal(|ui| {
            let label = match (recorder.purpose, recorder.takes.len()) {
                (Purpose::LookUp, _) => "Make a sign".to_owned(),
                (Purpose::Teach, taken) if taken < MOST_TAKES => format!("Record take {} of {MOST_TAKES}", taken + 1),
                (Purpose::Teach, _) => "Record another take".to_owned(),
            };
            if recorder.purpose == Purpose::Teach {
                let mut typed = recorder.word.clone();
                let word = field(ui, &mut typed, "The word or phrase", 240.0);
                starts = entered(&word);
                if word.changed() {
                    commands.push(Command::SetWord(typed));
                }
                focus_first(&word);
            }
            let button = ui.add(primary(ui, &label));
            starts |= button.clicked();
            focus_first(&button);
            if recorder.purpose == Purpose::LookUp || recorder.takes.is_empty() {
                ui.weak("After the countdown, sign it once.");
            } else if Icon::Delete.button("Discard this take").titled().show(ui) {
                commands.push(Command::DiscardTake);
            }
        });
    });
    ui.horizontal_top(|ui| {
        let (stage, _) = shared.preview.show(ui, size, shared.live.landmarks(), Look::Mirror);
        match &recorder.phase {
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
            Phase::Examining(_) => overlay(ui, stage, Align2::CENTER_TOP, "One moment", theme::bold(20.0)),
            Phase::Ready => {
                if let Some(text) = &trouble {
                    overlay(ui, stage, Align2::CENTER_BOTTOM, text, theme::bold(15.0));
                }
            }
        }
        match (recorder.found.as_ref().and_then(|sign| sign.candidates().nth(recorder.shown)), recorder.takes.last()) {
            (Some(word), _) => signer::demonstrate(ui, word, model_of(&shared.engine.pack, word), size),
            (None, Some(take)) => signer::play_back(ui, &take.frames, size),
            (None, None) => {}
        }
    });
    if let Some(sign) = &recorder.found {
        ui.horizontal_wrapped(|ui| {
            ui.label("Likeliest words:");
            let chances = [sign.confidence].into_iter().chain(sign.alternatives.iter().map(|other| other.confidence));
            for (index, (word, chance)) in sign.candidates().zip(chances).enumerate() {
                if ui.add(Button::new(word).selected(index == recorder.shown).shortcut_text(percent(chance))).clicked()
                {
                    commands.push(Command::ShowCandidate(index));
                }
            }
        });
    }
    match &recorder.outcome {
        Some(Ok(message)) => ui.colored_label(palette.good, message),
        Some(Err(fault)) => ui.colored_label(palette.fault, format!("Error: {}", capitalised(fault))),
        None if recorder.purpose == Purpose::Teach => {
            ui.weak("Only the movement is kept, and no picture. One take works, and three work better.")
        }
        None => ui.weak("Nothing is kept."),
    };
    if starts {
        commands.push(Command::Record);
    }
}
