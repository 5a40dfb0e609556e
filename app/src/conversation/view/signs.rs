//! A line's signs, and the ways to correct the one that is picked.

use eframe::egui::{Button, Key, RichText, Stroke, Ui, vec2};
use polysign_pipeline::signs::Mark;

use super::View;
use crate::{
    conversation::{
        commands::Command,
        glosses::{Gloss, Starts},
        state::State,
    },
    live::Line,
    ui::{
        evidence,
        icons::Icon,
        theme,
        widgets::{alt, entered, field, key, keyed, pressed, primary},
    },
};

fn ink(ui: &Ui, gloss: Gloss<'_>) -> eframe::egui::Color32 {
    let (palette, sign) = (theme::of(ui), gloss.sign());
    match gloss.guess() {
        Some(_) => palette.guess,
        None if sign.word.is_none() || !sign.unsure_letters.is_empty() => palette.unsure,
        None => palette.quiet,
    }
}

pub(super) fn row(ui: &mut Ui, line: &Line, state: &State, view: &mut View, commands: &mut Vec<Command>) {
    if line.signs.is_empty() {
        return;
    }
    let (palette, selected) = (theme::of(ui), state.selected().map(Gloss::starts));
    ui.horizontal_wrapped(|ui| {
        (ui.spacing_mut().item_spacing, ui.spacing_mut().button_padding) = (vec2(4.0, 4.0), vec2(7.0, 3.0));
        for gloss in Gloss::row(&line.signs) {
            let (is_selected, mut colour) = (selected == Some(gloss.starts()), ink(ui, gloss));
            if is_selected && colour == palette.quiet {
                colour = palette.text;
            }
            let text = RichText::new(gloss.label()).font(theme::bold(12.5)).color(colour);
            let button = Button::new(if gloss.guess().is_some() { text.italics() } else { text }).selected(is_selected);
            let button =
                if is_selected { button.fill(palette.picked).stroke(Stroke::new(1.0, palette.accent)) } else { button };
            let response = ui.add(button);
            if response.clicked() {
                commands.push(Command::Pick(*gloss.starts().start()));
            }
            if is_selected && std::mem::replace(&mut view.revealed, state.picked) != state.picked {
                response.scroll_to_me(None);
            }
        }
    });
}

pub(super) fn corrections(ui: &mut Ui, state: &State, view: &mut View, commands: &mut Vec<Command>) {
    if let Some(word) = state.offer.as_ref().map(|take| &take.word) {
        ui.horizontal_wrapped(|ui| {
            ui.label(format!("Remember how you sign “{word}”? Only the movement is kept."));
            if keyed(ui, primary(ui, "Remember it"), alt(Key::R)) {
                commands.push(Command::AcceptOffer);
            } else if ui.button("No thanks").clicked() {
                commands.push(Command::DeclineOffer);
            }
        });
    }
    let Some(gloss) = state.selected() else { return };
    ui.horizontal_wrapped(|ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (4.0, 7.0);
        let name = if gloss.guess().is_some() { "the guess".to_owned() } else { gloss.name() };
        ui.label(RichText::new(format!("Change {name}")).font(theme::bold(12.5)).color(ink(ui, gloss)));
        ui.add_space(4.0);
        if let Some(starts) = &state.naming {
            return naming(ui, starts, view, commands);
        }
        accept(ui, state, commands);
        commands.extend(evidence::alternatives(ui, gloss.sign()).map(|word| Command::Name(gloss.starts(), word)));
        if Icon::Edit.button("Type a word").key(alt(Key::W)).titled().show(ui) {
            view.word.clear();
            commands.push(Command::SetNaming(Some(gloss.starts())));
        }
        marks(ui, gloss, commands);
        remove(ui, gloss, commands);
    });
    for (key, later) in [(Key::ArrowLeft, false), (Key::ArrowRight, true)] {
        if state.naming.is_none() && pressed(ui, alt(key)) {
            commands.push(Command::PickNeighbour { later });
        }
    }
}

/// For the latest sign, laid out from the right.
pub(super) fn brief_corrections(ui: &mut Ui, state: &State, commands: &mut Vec<Command>) {
    let Some(gloss) = state.selected() else { return };
    remove(ui, gloss, commands);
    marks(ui, gloss, commands);
    accept(ui, state, commands);
    let label = RichText::new(gloss.label()).font(theme::bold(12.5)).color(ink(ui, gloss));
    ui.add(eframe::egui::Label::new(label).truncate());
}

fn accept(ui: &mut Ui, state: &State, commands: &mut Vec<Command>) {
    let Some((gloss, guess)) = state.guess_to_accept().and_then(|gloss| Some((gloss, gloss.guess()?))) else { return };
    let text = RichText::new(format!("Accept “{guess}”")).color(theme::of(ui).guess);
    if keyed(ui, Button::new(text).shortcut_text(RichText::new("F7").size(11.0)), key(Key::F7)) {
        commands.push(Command::Name(gloss.starts(), guess.to_owned()));
    }
}

fn marks(ui: &mut Ui, gloss: Gloss<'_>, commands: &mut Vec<Command>) {
    for (mark, label, own) in [(Mark::Negation, "Not", Key::N), (Mark::Question, "Question", Key::Q)] {
        if keyed(ui, Button::new(label).selected(gloss.has(mark)), alt(own)) {
            commands.push(Command::SetMark(gloss.starts(), mark, !gloss.has(mark)));
        }
    }
}

fn remove(ui: &mut Ui, gloss: Gloss<'_>, commands: &mut Vec<Command>) {
    if Icon::Close.button("Remove").key(alt(Key::Num0)).show(ui) {
        commands.push(Command::Remove(gloss.starts()));
    }
}

/// The field has the focus for as long as it is open, and closes when it loses it.
fn naming(ui: &mut Ui, starts: &Starts, view: &mut View, commands: &mut Vec<Command>) {
    let response = field(ui, &mut view.word, "The word for this sign", 220.0);
    ui.weak("Enter, or Escape to leave it");
    if entered(&response) {
        commands.push(Command::Name(starts.clone(), std::mem::take(&mut view.word)));
    } else if response.lost_focus() {
        commands.push(Command::SetNaming(None));
    } else if !response.has_focus() {
        response.request_focus();
    }
}
