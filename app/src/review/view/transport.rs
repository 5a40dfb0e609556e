//! Playing, stepping and jumping, and the edits that are made at the playhead.

use std::time::Duration;

use eframe::egui::{FocusDirection, Key, KeyboardShortcut, Label, Modifiers, RichText, Ui};

use super::View;
use crate::{
    review::{
        commands::Command,
        editor::{Action, Edge, Editor, Move, Selection},
    },
    ui::{
        icons::Icon,
        theme,
        widgets::{alt, at_right, clock, key, pressed, shift},
    },
};

const JUMP: Duration = Duration::from_secs(5);
const NUDGE: Duration = Duration::from_millis(100);

pub(super) fn show(ui: &mut Ui, editor: &Editor, view: &mut View, commands: &mut Vec<Command>) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 1.0;
        playing(ui, editor, commands);
        ui.separator();
        editing(ui, editor, commands);
        at_right(ui, |ui| {
            let shows_heatmaps = view.shows_heatmaps(ui);
            if Icon::Evidence.button("Heatmaps").selected(shows_heatmaps).show(ui) {
                view.shows_heatmaps = Some(!shows_heatmaps);
            }
            view.timeline.controls(ui, editor, shows_heatmaps);
        });
    });
    keys(ui, editor, commands);
    // Otherwise an arrow key would also move the focus onto some button, which would then keep the arrows.
    if ui.memory(|memory| memory.focused().is_none()) && !ui.input(|input| input.key_pressed(Key::Tab)) {
        ui.memory_mut(|memory| memory.move_focus(FocusDirection::None));
    }
}

fn playing(ui: &mut Ui, editor: &Editor, commands: &mut Vec<Command>) {
    let playhead = &editor.playhead;
    let play = if playhead.is_playing() { Icon::Pause.button("Pause") } else { Icon::Play.button("Play") };
    let sound = if playhead.is_muted { Icon::SpeakerOff.button("Sound on") } else { Icon::Speaker.button("Sound off") };
    let buttons = [
        (Icon::StepBack.button("Frame back"), Key::ArrowLeft, Move::Step { forward: false }),
        (play.primary(), Key::Space, Move::PlayOrPause),
        (Icon::StepOn.button("Frame on"), Key::ArrowRight, Move::Step { forward: true }),
        (Icon::Replay.button("Replay"), Key::F5, Move::Replay),
        (Icon::Loop.button("Loop").selected(editor.is_looping), Key::L, Move::ToggleLoop),
        (Icon::Slower.button("Slower"), Key::OpenBracket, Move::ChangeSpeed { faster: false }),
        (Icon::Faster.button("Faster"), Key::CloseBracket, Move::ChangeSpeed { faster: true }),
    ];
    let sound = (editor.listening.has_sound == Some(true)).then_some((sound, Key::V, Move::ToggleMute));
    for (button, own, movement) in buttons.into_iter().chain(sound) {
        commands.extend(button.key(key(own)).show(ui).then_some(movement.into()));
    }
    let time =
        format!("{} of {} at {}×", clock(playhead.position, 2), clock(editor.project.duration, 0), playhead.speed);
    let width = if editor.project.duration < Duration::from_hours(1) { 164.0 } else { 194.0 };
    ui.add_sized([width, 20.0], Label::new(RichText::new(time).font(theme::bold(12.5))).truncate());
}

fn editing(ui: &mut Ui, editor: &Editor, commands: &mut Vec<Command>) {
    let it = if editor.picked().is_some() { "sign" } else { "caption" };
    let buttons: [(_, _, _, Command); 6] = [
        (Icon::Unsure, "Next unsure".to_owned(), key(Key::U), Move::ToUnsure.into()),
        (Icon::Add, "Add a caption".to_owned(), key(Key::N), Action::AddLine.into()),
        (Icon::Hand, "Add a sign".to_owned(), shift(Key::N), Action::AddSign.into()),
        (Icon::Split, format!("Split the {it}"), key(Key::S), Action::Split.into()),
        (Icon::Merge, format!("Merge the {it} with the next"), key(Key::M), Action::Merge.into()),
        (Icon::Delete, format!("Delete the {it}"), key(Key::Delete), Action::Delete.into()),
    ];
    for (icon, name, shortcut, command) in buttons {
        commands.extend(icon.button(&name).key(shortcut).show(ui).then_some(command));
    }
}

fn keys(ui: &mut Ui, editor: &Editor, commands: &mut Vec<Command>) {
    let (now, tracks) = (editor.playhead.position, editor.project.tracks.len());
    let next_track = Selection { track: (editor.selection.track + 1) % tracks, ..Selection::default() };
    let moves = [
        (shift(Key::ArrowLeft), Move::Seek(now.saturating_sub(JUMP))),
        (shift(Key::ArrowRight), Move::Seek(now + JUMP)),
        (alt(Key::ArrowLeft), Move::ToSign { later: false }),
        (alt(Key::ArrowRight), Move::ToSign { later: true }),
        (key(Key::ArrowUp), Move::ToLine { later: false }),
        (key(Key::ArrowDown), Move::ToLine { later: true }),
        (key(Key::Home), Move::Seek(Duration::ZERO)),
        (key(Key::End), Move::Seek(editor.project.duration)),
        (key(Key::T), Move::Select(next_track)),
        (key(Key::C), Move::Select(Selection { sign: None, ..editor.selection })),
    ];
    commands
        .extend(moves.into_iter().filter(|(shortcut, _)| pressed(ui, *shortcut)).map(|(_, movement)| movement.into()));

    for (own, edge) in [(Key::I, Edge::Start), (Key::O, Edge::End)] {
        commands.extend(pressed(ui, key(own)).then_some(Action::Retime(edge, now).into()));
    }
    // In a text field these move by words.
    let times = editor.picked().map(|sign| sign.start..sign.end).or_else(|| Some(editor.selected()?.times()));
    let Some(times) = times.filter(|_| !ui.ctx().text_edit_focused()) else { return };
    let edges =
        [(Modifiers::COMMAND, Edge::Start, times.start), (Modifiers::COMMAND | Modifiers::SHIFT, Edge::End, times.end)];
    for (modifiers, edge, time) in edges {
        for (own, time) in [(Key::ArrowLeft, time.saturating_sub(NUDGE)), (Key::ArrowRight, time + NUDGE)] {
            commands.extend(
                pressed(ui, KeyboardShortcut::new(modifiers, own)).then_some(Action::Retime(edge, time).into()),
            );
        }
    }
}
