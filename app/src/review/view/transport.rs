//! Playing, stepping and jumping, and the edits that are made at the playhead.

use std::time::Duration;

use eframe::egui::{Button, Key, RichText, Ui};

use super::timeline;
use crate::{
    review::{commands::Command, editor::Editor, edits::Edit},
    ui::{
        theme,
        widgets::{action, alt, at_right, clock, key, keyed, pressed, primary, shift},
    },
};

const JUMP: Duration = Duration::from_secs(5);

pub(super) fn show(ui: &mut Ui, editor: &Editor, timeline: &mut timeline::View, commands: &mut Vec<Command>) {
    ui.horizontal_wrapped(|ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (4.0, 8.0);
        if keyed(
            ui,
            primary(ui, if editor.playing.is_some() { "Pause" } else { "Play" }).min_size([60.0, 0.0].into()),
            key(Key::Space),
        ) {
            commands.push(Command::PlayOrPause);
        }
        for (label, own, forward) in [("Frame back", Key::ArrowLeft, false), ("Frame on", Key::ArrowRight, true)] {
            if action(ui, label, key(own)) {
                commands.push(Command::Step { forward });
            } else if pressed(ui, shift(own)) {
                commands.push(Command::Seek(if forward {
                    editor.position + JUMP
                } else {
                    editor.position.saturating_sub(JUMP)
                }));
            } else if pressed(ui, alt(own)) {
                commands.push(Command::GoToSign { later: forward });
            }
        }
        for (label, own, faster) in [("Slower", Key::OpenBracket, false), ("Faster", Key::CloseBracket, true)] {
            if action(ui, label, key(own)) {
                commands.push(Command::ChangeSpeed { faster });
            }
        }
        if keyed(ui, Button::new("Loop").selected(editor.is_looping), key(Key::L)) {
            commands.push(Command::ToggleLoop);
        }
        let time =
            format!("{} of {} at {}×", clock(editor.position, 2), clock(editor.project.duration, 0), editor.speed);
        ui.add_sized([168.0, 20.0], eframe::egui::Label::new(RichText::new(time).font(theme::bold(12.5))));
        edits(ui, editor, commands);
        at_right(ui, |ui| timeline.controls(ui, editor));
    });
    for (own, later) in [(Key::ArrowUp, false), (Key::ArrowDown, true)] {
        if pressed(ui, key(own)) {
            commands.push(Command::GoToLine { later });
        }
    }
    for (own, time) in [(Key::Home, Duration::ZERO), (Key::End, editor.project.duration)] {
        if pressed(ui, key(own)) {
            commands.push(Command::Seek(time));
        }
    }
    // Otherwise an arrow key would also move the focus onto some button, which would then keep the arrows.
    if ui.memory(|memory| memory.focused().is_none()) && !ui.input(|input| input.key_pressed(Key::Tab)) {
        ui.memory_mut(|memory| memory.move_focus(eframe::egui::FocusDirection::None));
    }
}

fn edits(ui: &mut Ui, editor: &Editor, commands: &mut Vec<Command>) {
    if action(ui, "Next unsure", key(Key::U)) {
        commands.push(Command::GoToUnsure);
    }
    if action(ui, "Add", key(Key::N)) {
        commands.push(Command::AddLine);
    }
    for (label, own, edit) in [
        ("Split", Key::S, Edit::Split(editor.position)),
        ("Merge", Key::M, Edit::Merge),
        ("Delete", Key::Delete, Edit::Delete),
    ] {
        if action(ui, label, key(own)) {
            commands.push(Command::Edit(edit));
        }
    }
    if let Some((start, end)) = editor.selected().map(|line| (line.caption.start, line.caption.end)) {
        for (own, times) in [(Key::I, editor.position..end), (Key::O, start..editor.position)] {
            if pressed(ui, key(own)) {
                commands.push(Command::Edit(Edit::Times(times)));
            }
        }
    }
}
