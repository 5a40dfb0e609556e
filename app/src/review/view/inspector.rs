//! The selected caption, to edit; the selected sign, with all its evidence; and teaching from the recording.

use std::time::Duration;

use eframe::egui::{Button, DragValue, Key, RichText, ScrollArea, TextEdit, Ui, vec2};
use polysign_pipeline::signs::Sign;

use super::pose;
use crate::{
    exchange,
    review::{
        commands::Command,
        editor::{Editor, Selection},
        edits::Edit,
    },
    ui::{
        captions, evidence,
        heatmaps::{self, Span},
        widgets::{action, alt, clock, entered, field, key, labelled, percent, pressed, section, shift},
    },
};

/// How much is shown on each side of a sign's heatmaps.
const MARGIN: Duration = Duration::from_millis(300);

#[derive(Default)]
pub(super) struct View {
    turn: pose::Turn,
    word: String,
    lesson: String,
}

pub(super) fn show(ui: &mut Ui, editor: &Editor, view: &mut View, commands: &mut Vec<Command>) {
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        caption(ui, editor, commands);
        if let Some(sign) = editor.selected_sign() {
            ui.separator();
            correction(ui, sign, view, commands);
            details(ui, sign, view);
        }
        ui.separator();
        teaching(ui, editor, view, commands);
    });
}

fn caption(ui: &mut Ui, editor: &Editor, commands: &mut Vec<Command>) {
    let Some(line) = editor.selected() else {
        ui.weak("Select a caption to edit it, or a sign to see why it was read so.");
        return;
    };
    let (caption, mut text) = (&line.caption, line.caption.text.clone());
    let edit =
        TextEdit::singleline(&mut text).id_salt(caption.start).margin(vec2(8.0, 5.0)).desired_width(f32::INFINITY);
    let response = labelled(ui.add(edit), "Caption text");
    if response.changed() {
        commands.push(Command::Edit(Edit::Text(text)));
    } else if !response.lost_focus() && pressed(ui, key(Key::Enter)) {
        response.request_focus();
    }
    for translation in captions::translation_lines(caption) {
        ui.weak(translation);
    }
    for tier in &editor.comparison {
        let cues = tier.cues.iter().take_while(|cue| cue.start < caption.end).filter(|cue| cue.end > caption.start);
        let texts: Vec<_> = cues.take(20).map(|cue| cue.text.as_str()).collect();
        if !texts.is_empty() {
            ui.weak(format!("{}: {}", tier.name, texts.join(" ")));
        }
    }
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().button_padding.x = 6.0;
        let mut times = [caption.start, caption.end].map(|time| time.as_secs_f64());
        let mut has_changed = false;
        for (time, name) in times.iter_mut().zip(["Start", "End"]) {
            let value = DragValue::new(time).speed(0.02).range(0.0..=172_800.0).update_while_editing(false);
            let value = value.custom_formatter(|seconds, _| clock(Duration::from_secs_f64(seconds + 1e-6), 2));
            has_changed |=
                labelled(ui.add(value.custom_parser(|text| Some(exchange::time_of(text)?.as_secs_f64()))), name)
                    .changed();
        }
        if has_changed {
            commands
                .push(Command::Edit(Edit::Times(Duration::from_secs_f64(times[0])..Duration::from_secs_f64(times[1]))));
        }
        for sign in &caption.signs {
            if ui
                .add(Button::new(evidence::label_of(sign)).selected(editor.selection.sign == Some(sign.start)))
                .clicked()
            {
                commands.push(Command::GoTo(Selection { sign: Some(sign.start), ..editor.selection }));
            }
        }
    });
}

fn correction(ui: &mut Ui, sign: &Sign, view: &mut View, commands: &mut Vec<Command>) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().button_padding.x = 6.0;
        ui.heading(sign.word.as_deref().unwrap_or("Not recognised"));
        ui.weak(if sign.word.is_some() {
            format!("{} sure, or", percent(sign.confidence))
        } else {
            "but perhaps".to_owned()
        });
        let mut chosen = evidence::alternatives(ui, sign);
        if entered(&field(ui, &mut view.word, "Another word", 120.0)) && !view.word.trim().is_empty() {
            chosen = Some(std::mem::take(&mut view.word).trim().to_owned());
        }
        if (sign.word.is_some() && action(ui, "Unsure", alt(Key::Num0))) || chosen.is_some() {
            commands.push(Command::Correct(chosen));
        }
    });
}

fn details(ui: &mut Ui, sign: &Sign, view: &mut View) {
    ui.horizontal_top(|ui| {
        pose::show(ui, &sign.observed.pose, &mut view.turn, vec2(140.0, 112.0));
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            let marks: Vec<_> = sign.marks.iter().map(|mark| mark.title()).collect();
            for (name, read) in [
                ("HAND SHAPE", sign.observed.hands_text()),
                ("MOUTHING", sign.observed.mouthing.join(" ")),
                ("FACE", marks.join(", ")),
            ] {
                section(ui, name);
                ui.label(RichText::new(if read.is_empty() { "none was read" } else { &read }).size(13.0));
            }
        });
    });
    evidence::shares(ui, sign);
    let times = sign
        .channels
        .iter()
        .flat_map(|evidence| &evidence.times)
        .filter_map(|&time| Duration::try_from_secs_f64(time).ok());
    let times = times.clone().fold(sign.start.saturating_sub(MARGIN), Duration::min)
        ..times.fold(sign.end + MARGIN, Duration::max);
    heatmaps::around(ui, &[Span::Sign(sign)], times, 16.0);
}

fn teaching(ui: &mut Ui, editor: &Editor, view: &mut View, commands: &mut Vec<Command>) {
    section(ui, "TEACH FROM THIS RECORDING");
    ui.horizontal_wrapped(|ui| {
        if action(ui, "Mark start", shift(Key::I)) {
            commands.push(Command::Mark(editor.position..editor.marked.end));
        }
        if action(ui, "Mark end", shift(Key::O)) {
            commands.push(Command::Mark(editor.marked.start..editor.position));
        }
        if !editor.marked.is_empty()
            && ui
                .button(format!("Unmark {} to {}", clock(editor.marked.start, 1), clock(editor.marked.end, 1)))
                .clicked()
        {
            commands.push(Command::Mark(Duration::ZERO..Duration::ZERO));
        }
    });
    ui.horizontal(|ui| {
        if entered(&field(ui, &mut view.lesson, "The word to teach", 170.0)) | ui.button("Teach it").clicked() {
            commands.push(Command::Teach(view.lesson.clone()));
        }
    });
}
