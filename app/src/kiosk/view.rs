//! The kiosk: an invitation while nobody is there, and large captions and heatmaps for a visitor.

use eframe::egui::{Align2, CentralPanel, CursorIcon, Key, KeyboardShortcut, Modifiers, Panel, RichText, Ui, vec2};
use polysign_pipeline::source::animations;

use super::{commands::Command, state::State};
use crate::{
    live::{FeedKind, Progress},
    shared::Shared,
    ui::{
        captions, evidence, heatmaps,
        picture::{Look, Picture, overlay},
        signer::FRAME_TIME,
        theme,
        widgets::{at_right, pressed},
    },
};

const LEAVE: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::Q);
const CAPTION_SIZE: f32 = 52.0;

pub(super) fn show(ui: &mut Ui, state: &State, shared: &Shared, commands: &mut Vec<Command>) {
    let palette = theme::of(ui);
    ui.ctx().request_repaint_after(FRAME_TIME);
    ui.ctx().set_cursor_icon(CursorIcon::None);
    Panel::bottom("privacy").frame(palette.panel(24, 8)).show(ui, |ui| {
        ui.horizontal(|ui| {
            let source = match (&shared.live.feed, &shared.live.progress) {
                (Some((_, FeedKind::Camera)), Progress::Running) => "The camera is on.",
                (Some((_, FeedKind::Camera)), _) => "The camera is not ready.",
                _ => "This is a demonstration, and the camera is off.",
            };
            ui.label(RichText::new(format!("{source} Nothing is recorded.")).font(theme::bold(17.0)));
            at_right(ui, |ui| ui.weak("Polysign can be wrong, and does not replace an interpreter."));
        });
    });
    if state.has_visitor {
        visit(ui, state, shared);
    } else {
        invite(ui, state, shared);
    }
    if pressed(ui, LEAVE) {
        commands.push(Command::Leave);
    }
}

fn model(ui: &mut Ui, state: &State, size: eframe::egui::Vec2) {
    let word = state.praised.as_deref().or(state.suggestion()).unwrap_or_default();
    let signer = animations::signing(word, state.clock());
    let (area, _) = Picture::default().show(ui, size, signer.as_ref(), Look::Model);
    overlay(
        ui,
        area,
        if signer.is_some() { Align2::CENTER_BOTTOM } else { Align2::CENTER_CENTER },
        &word.to_uppercase(),
        theme::bold(size.y / 14.0),
    );
}

fn invite(ui: &mut Ui, state: &State, shared: &Shared) {
    let palette = theme::of(ui);
    let signer =
        Panel::right("model").resizable(false).show_separator_line(false).exact_size(ui.available_width() * 0.52);
    signer.frame(palette.ground(24)).show(ui, |ui| model(ui, state, ui.available_size()));
    CentralPanel::default().frame(palette.ground(48)).show(ui, |ui| {
        ui.add_space(ui.available_height() * 0.24);
        ui.label(RichText::new("Can you sign this?").font(theme::bold(56.0)));
        ui.add_space(16.0);
        ui.label(
            RichText::new("Step in front of the camera and copy the signer. Your signs become captions.")
                .size(26.0)
                .weak(),
        );
        if let Progress::Failed(cause) = &shared.live.progress {
            ui.add_space(24.0);
            ui.colored_label(palette.fault, format!("Error: {cause}"));
        }
    });
}

fn visit(ui: &mut Ui, state: &State, shared: &Shared) {
    let (palette, caption) = (theme::of(ui), state.transcript.current());
    Panel::bottom("captions").show_separator_line(false).frame(palette.ground(20).inner_margin(vec2(24.0, 12.0))).show(
        ui,
        |ui| {
            ui.columns(2, |columns| {
                captions::show(&mut columns[0], caption, CAPTION_SIZE, "Your captions appear here.");
                if caption.is_final {
                    let signs: Vec<_> = caption.signs.iter().map(evidence::label_of).collect();
                    columns[0].label(RichText::new(signs.join("   ")).font(theme::bold(20.0)).weak());
                }
                heatmaps::live(&mut columns[1], state.transcript.utterances(), shared.live.now(), 46.0);
            });
        },
    );
    CentralPanel::default().frame(palette.ground(24).inner_margin(vec2(24.0, 12.0))).show(ui, |ui| {
        ui.horizontal(|ui| {
            ui.label(
                match (&state.praised, state.suggestion()) {
                    (Some(word), _) => {
                        RichText::new(format!("✓ You got it: {}!", word.to_uppercase())).color(palette.good)
                    }
                    (None, Some(word)) => RichText::new(format!("Try to sign {}", word.to_uppercase())),
                    (None, None) => RichText::new("Try a sign"),
                }
                .font(theme::bold(36.0)),
            );
            if state.successes > 0 {
                at_right(ui, |ui| {
                    ui.label(RichText::new(format!("{} right so far", state.successes)).size(22.0).weak())
                });
            }
        });
        ui.columns(2, |columns| {
            let size = columns[0].available_size();
            let (area, _) = shared.preview.show(&mut columns[0], size, shared.live.landmarks(), Look::Mirror);
            if let Some(text) = shared.live.trouble() {
                overlay(&mut columns[0], area, Align2::CENTER_BOTTOM, &text, theme::bold(20.0));
            }
            model(&mut columns[1], state, size);
        });
    });
}
