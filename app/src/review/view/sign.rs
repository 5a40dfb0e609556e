//! The picked sign: naming it, the others that look like it, and why it was read as it was.

use std::time::Duration;

use eframe::egui::{Button, Key, Modifiers, RichText, Ui, vec2};
use polysign_pipeline::signs::{Mark, Sign};

use super::pose;
use crate::{
    review::{
        commands::Command,
        editor::{Action, Editor},
        project::is_named,
    },
    shared::Shared,
    ui::{
        evidence,
        heatmaps::{self, Span},
        icons::Icon,
        theme,
        widgets::{action, alt, badge, entered, field, fold, key, keyed, percent, pressed, section},
    },
};

/// How much is shown on each side of a sign's heatmaps.
const MARGIN: Duration = Duration::from_millis(300);
const MOST_COMPLETIONS: usize = 5;

#[derive(Default)]
pub(super) struct View {
    turn: pose::Turn,
    word: String,
    /// Which completion Enter takes, in place of what was typed.
    highlighted: Option<usize>,
    hides_evidence: bool,
}

pub(super) fn show(ui: &mut Ui, editor: &Editor, shared: &Shared, view: &mut View, commands: &mut Vec<Command>) {
    let Some(sign) = editor.picked() else { return offers(ui, editor, commands) };
    ui.separator();
    ui.horizontal_wrapped(|ui| heading(ui, sign, commands));
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().button_padding.x = 6.0;
        let chosen = naming(ui, editor, shared, view)
            .or_else(|| view.word.is_empty().then(|| evidence::alternatives(ui, sign))?);
        commands.extend(chosen.map(|word| Action::Name(Some(word)).into()));
    });
    offers(ui, editor, commands);
    if sign.channels.iter().any(|channel| !channel.times.is_empty()) {
        view.hides_evidence ^= fold(ui, "Evidence", !view.hides_evidence);
        if !view.hides_evidence {
            details(ui, sign, view);
        }
    }
}

fn heading(ui: &mut Ui, sign: &Sign, commands: &mut Vec<Command>) {
    let palette = theme::of(ui);
    ui.spacing_mut().button_padding.x = 6.0;
    match (&sign.word, &sign.guess) {
        (Some(word), _) => {
            ui.heading(word);
            ui.weak(if is_named(sign) {
                "named by you".to_owned()
            } else {
                format!("{} sure", percent(sign.confidence))
            });
        }
        (None, Some(guess)) => {
            ui.label(RichText::new(format!("{guess}?")).heading().italics().color(palette.guess));
            if Icon::Check.button("Accept the guess").titled().key(key(Key::A)).show(ui) {
                commands.push(Action::Name(Some(guess.clone())).into());
            }
        }
        (None, None) => drop(ui.heading("Not recognised")),
    }
    if sign.rests_on_speech {
        badge(ui, "rests on the speech", palette.speaker);
    }
    for (mark, label, own) in [(Mark::Negation, "Not", Key::X), (Mark::Question, "Question", Key::Q)] {
        if keyed(ui, Button::new(label).selected(sign.marks.contains(&mark)), key(own)) {
            commands.push(Action::Toggle(mark).into());
        }
    }
    if (sign.word.is_some() || sign.guess.is_some()) && Icon::Unsure.button("Unsure").key(alt(Key::Num0)).show(ui) {
        commands.push(Action::Name(None).into());
    }
}

/// The words that begin so: first those that were given in this review, then the pack's, the shortest first.
fn completions<'a>(editor: &'a Editor, shared: &'a Shared, typed: &str) -> Vec<&'a str> {
    let typed = typed.trim().to_lowercase();
    if typed.is_empty() {
        return Vec::new();
    }
    let own = editor.track().signs().filter(|(_, sign)| is_named(sign)).map(|(_, sign)| (false, sign.shown()));
    let all = own.chain(shared.engine.pack.vocabulary.words().map(|word| (true, word)));
    let mut found: Vec<_> = all.filter(|(_, word)| word.to_lowercase().starts_with(&typed)).collect();
    found.sort_unstable_by_key(|&(is_packs, word)| (is_packs, word.len(), word));
    let mut seen = std::collections::HashSet::new();
    found.into_iter().map(|it| it.1).filter(|&word| seen.insert(word)).take(MOST_COMPLETIONS).collect()
}

/// Returns the word that was entered or chosen.
fn naming(ui: &mut Ui, editor: &Editor, shared: &Shared, view: &mut View) -> Option<String> {
    let wants_focus = pressed(ui, key(Key::G));
    let response = field(ui, &mut view.word, "Name this sign", 120.0);
    if wants_focus {
        response.request_focus();
    }
    let words = completions(editor, shared, &view.word);
    if response.changed() {
        view.highlighted = None;
    } else if response.has_focus() && !words.is_empty() {
        for (own, step) in [(Key::ArrowDown, 1), (Key::ArrowUp, words.len() - 1)] {
            if ui.input_mut(|input| input.consume_key(Modifiers::NONE, own)) {
                view.highlighted = Some(view.highlighted.map_or(0, |place| (place + step) % words.len()));
            }
        }
    }
    let typed = view.word.trim();
    let typed = shared.engine.pack.vocabulary.find(typed).unwrap_or(typed);
    let mut chosen =
        entered(&response).then(|| view.highlighted.and_then(|place| words.get(place).copied()).unwrap_or(typed));
    for (place, word) in words.into_iter().enumerate() {
        if ui.add(Button::new(word).selected(view.highlighted == Some(place))).clicked() {
            chosen = Some(word);
        }
    }
    let chosen = chosen.filter(|word| !word.is_empty())?.to_owned();
    (view.word, view.highlighted) = (String::new(), None);
    Some(chosen)
}

fn offers(ui: &mut Ui, editor: &Editor, commands: &mut Vec<Command>) {
    let Some(offers) = &editor.offers else { return };
    let (palette, word, count) = (theme::of(ui), offers.word.to_uppercase(), offers.signs.len());
    palette.panel(8, 5).fill(palette.wash(palette.accent)).corner_radius(theme::RADIUS).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.horizontal_wrapped(|ui| {
            if editor.is_offering() {
                ui.label(format!("Is this {word} too? {count} left"));
                commands.extend(action(ui, "Yes", key(Key::Y)).then_some(Action::Offer { accept: true }.into()));
                commands.extend(action(ui, "Skip", key(Key::K)).then_some(Action::Offer { accept: false }.into()));
            } else {
                ui.label(if count == 1 {
                    format!("1 other looks like {word}")
                } else {
                    format!("{count} others look like {word}")
                });
                commands.extend(action(ui, "Show", key(Key::K)).then_some(Action::Offer { accept: false }.into()));
            }
            commands.extend(Icon::Close.button("No more offers").show(ui).then_some(Action::DropOffers.into()));
        });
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
