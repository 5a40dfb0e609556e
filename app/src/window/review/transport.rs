//! Playing, stepping and jumping, and the edits that are made at the playhead.

use std::time::Duration;

use eframe::egui::{Button, Key, RichText, Ui};

use super::timeline;
use crate::{
    desk::review::{Edit, Review, is_unsure},
    window::{
        theme,
        widgets::{action, alt, at_right, clock, key, keyed, pressed, primary, shift},
    },
};

const JUMP: Duration = Duration::from_secs(5);

pub(super) fn show(ui: &mut Ui, review: &mut Review, timeline: &mut timeline::View) {
    ui.horizontal_wrapped(|ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (4.0, 8.0);
        if keyed(
            ui,
            primary(ui, if review.playing.is_some() { "Pause" } else { "Play" }).min_size([60.0, 0.0].into()),
            key(Key::Space),
        ) {
            review.play_or_pause();
        }
        for (label, own, forward) in [("Frame back", Key::ArrowLeft, false), ("Frame on", Key::ArrowRight, true)] {
            if action(ui, label, key(own)) {
                review.step(forward);
            } else if pressed(ui, shift(own)) {
                review.seek(if forward { review.position + JUMP } else { review.position.saturating_sub(JUMP) });
            } else if pressed(ui, alt(own)) {
                review.go_to_sign(forward, false, |_| true);
            }
        }
        for (label, own, faster) in [("Slower", Key::OpenBracket, false), ("Faster", Key::CloseBracket, true)] {
            if action(ui, label, key(own)) {
                review.change_speed(faster);
            }
        }
        if keyed(ui, Button::new("Loop").selected(review.is_looping), key(Key::L)) {
            review.toggle_loop();
        }
        let time =
            format!("{} of {} at {}×", clock(review.position, 2), clock(review.project.duration, 0), review.speed);
        ui.add_sized([168.0, 20.0], eframe::egui::Label::new(RichText::new(time).font(theme::bold(12.5))));
        edits(ui, review);
        at_right(ui, |ui| timeline.controls(ui, review));
    });
    for (own, later) in [(Key::ArrowUp, false), (Key::ArrowDown, true)] {
        if pressed(ui, key(own)) {
            review.go_to_line(later, false, |_| true);
        }
    }
    for (own, time) in [(Key::Home, Duration::ZERO), (Key::End, review.project.duration)] {
        if pressed(ui, key(own)) {
            review.seek(time);
        }
    }
    // Otherwise an arrow key would also move the focus onto some button, which would then keep the arrows.
    if ui.memory(|memory| memory.focused().is_none()) && !ui.input(|input| input.key_pressed(Key::Tab)) {
        ui.memory_mut(|memory| memory.move_focus(eframe::egui::FocusDirection::None));
    }
}

fn edits(ui: &mut Ui, review: &mut Review) {
    if action(ui, "Next unsure", key(Key::U)) {
        review.go_to_sign(true, true, is_unsure);
    }
    if action(ui, "Add", key(Key::N)) {
        review.add_line();
    }
    for (label, own, edit) in [
        ("Split", Key::S, Edit::Split(review.position)),
        ("Merge", Key::M, Edit::Merge),
        ("Delete", Key::Delete, Edit::Delete),
    ] {
        if action(ui, label, key(own)) {
            review.edit(edit);
        }
    }
    if let Some((start, end)) = review.selected().map(|line| (line.caption.start, line.caption.end)) {
        for (own, times) in [(Key::I, review.position..end), (Key::O, start..review.position)] {
            if pressed(ui, key(own)) {
                review.edit(Edit::Times(times));
            }
        }
    }
}
