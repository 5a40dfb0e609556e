//! The selected caption: its text, how that will read, its times and its signs.

use std::time::Duration;

use eframe::egui::{
    Button, DragValue, Event, Id, Key, RichText, TextEdit, Ui,
    text::{CCursor, CCursorRange},
    text_edit::TextEditState,
    vec2,
};
use polysign_pipeline::{
    captions::limits::{FASTEST, LINE_WIDTH, LINES, SHORTEST},
    utterance::Utterance,
};

use crate::{
    exchange::{self, Cue},
    review::{
        commands::Command,
        editor::{Action, Edge, Editor, Move, Selection},
        project::{Line, is_unsure},
    },
    ui::{
        captions, evidence, theme,
        widgets::{alt, at_right, clock, ctrl, key, labelled, percent, pressed, shift},
    },
};

#[derive(Default)]
pub(super) struct View {
    /// Enter was pressed in this frame. The field takes the focus in the next, when its caption is known.
    is_starting: bool,
    wants_focus: bool,
    /// The track and the start of the caption that the field was last filled with.
    shown: Option<(usize, Duration)>,
}

pub(super) fn show(ui: &mut Ui, editor: &Editor, view: &mut View, commands: &mut Vec<Command>) {
    let wants_focus = std::mem::replace(&mut view.wants_focus, std::mem::take(&mut view.is_starting));
    if let Some((index, line)) = editor.selected_index().zip(editor.selected()) {
        text(ui, editor, line, view, wants_focus, commands);
        details(ui, editor, index, line, commands);
    } else {
        ui.weak("Enter edits the caption at the playhead. Pick a sign to name it, or to see why it was read so.");
    }
}

/// Call it before any field is drawn: Enter takes the focus from one, and would then seem to be meant for this.
pub(super) fn start_on_enter(ui: &Ui, view: &mut View, commands: &mut Vec<Command>) {
    if pressed(ui, key(Key::Enter)) {
        view.is_starting = true;
        commands.push(Move::StartTyping.into());
    }
}

fn text(ui: &mut Ui, editor: &Editor, line: &Line, view: &mut View, wants_focus: bool, commands: &mut Vec<Command>) {
    let (id, own) = (Id::unique("caption text"), &line.caption.text);
    let has_words = line.is_typed || own.chars().any(char::is_alphanumeric);
    let mut text = if has_words { own.clone() } else { String::new() };
    let place = (editor.selection.track, line.caption.start);
    // Typing replaces what the models wrote, and adds to a person's text. Another caption's undo must not reach it.
    if view.shown.replace(place) != Some(place) || wants_focus {
        let (mut state, end) = (TextEditState::default(), CCursor::new(text.chars().count()));
        state.cursor.set_char_range(Some(CCursorRange::two(if line.is_typed { end } else { CCursor::default() }, end)));
        state.store(ui.ctx(), id);
    }
    if wants_focus {
        ui.memory_mut(|memory| memory.request_focus(id));
    }
    let is_typing = ui.memory(|memory| memory.has_focus(id));
    let mut keys = Vec::<Command>::new();
    if is_typing {
        let is_enter = |event: &Event| matches!(event, Event::Key { key: Key::Enter, pressed: true, modifiers, .. } if modifiers.is_none());
        keys.extend(ui.input(|input| input.events.iter().any(is_enter)).then_some(Move::TypeOn { later: true }.into()));
        keys.extend(pressed(ui, alt(Key::ArrowUp)).then_some(Move::TypeOn { later: false }.into()));
        keys.extend(pressed(ui, ctrl(Key::Space)).then_some(Move::PlayOn.into()));
    }
    keys.extend(pressed(ui, ctrl(Key::Enter)).then_some(Action::EndHere.into()));
    keys.extend(pressed(ui, ctrl(Key::M)).then_some(Action::MergeAndPlay.into()));

    let hint = if editor.track().is_speech { "Type what was said" } else { "Type what was signed" };
    let edit = TextEdit::multiline(&mut text).id(id).hint_text(hint).return_key(shift(Key::Enter));
    let response =
        labelled(ui.add(edit.desired_rows(LINES).margin(vec2(8.0, 5.0)).desired_width(f32::INFINITY)), "Caption text");
    if response.changed() {
        commands.push(Action::Type(text).into());
    } else if response.gained_focus() && !wants_focus {
        commands.push(Move::StartTyping.into());
    }
    commands.append(&mut keys);
    if is_typing {
        ui.label(RichText::new("Enter: next · Ctrl+M: merge · Ctrl+Enter: end here").small().weak());
    }
}

/// Characters a second, and what a viewer would find hard.
fn reading(cues: &[Cue]) -> Option<(f32, Vec<String>)> {
    let shown = cues.last()?.end.saturating_sub(cues.first()?.start);
    // A short text that is shown for long is repeated in several cues.
    let parts: Vec<_> =
        cues.chunk_by(|one, other| one.text == other.text).map(|same| same[0].text.chars().count()).collect();
    let speed = parts.iter().sum::<usize>() as f32 / shown.as_secs_f32().max(0.001);
    let warnings = [
        (parts.len() > 1, format!("Longer than {LINES} lines of {LINE_WIDTH}: it is shown in {} parts.", parts.len())),
        (speed > FASTEST, format!("Too fast to read: the limit is {FASTEST} characters a second.")),
        (shown < SHORTEST, format!("Shown for only {:.1} s.", shown.as_secs_f32())),
    ];
    Some((speed, warnings.into_iter().filter(|it| it.0).map(|it| it.1).collect()))
}

fn details(ui: &mut Ui, editor: &Editor, index: usize, line: &Line, commands: &mut Vec<Command>) {
    let (caption, palette) = (&line.caption, theme::of(ui));
    let reading = reading(&editor.project.cues_of(editor.selection.track, index)).filter(|_| !line.is_unread());
    ui.horizontal(|ui| {
        for (edge, name, time) in [(Edge::Start, "Start", caption.start), (Edge::End, "End", caption.end)] {
            commands.extend(time_field(ui, name, time).map(|time| Action::RetimeLine(edge, time).into()));
        }
        if let Some((speed, _)) = &reading {
            at_right(ui, |ui| ui.label(RichText::new(format!("{speed:.0} characters/s")).small().weak()));
        }
    });
    for warning in reading.into_iter().flat_map(|it| it.1) {
        ui.label(RichText::new(warning).small().color(palette.unsure));
    }
    if !editor.track().exports(line) {
        ui.label(RichText::new("Not in the imported file. Type in it to add it.").small().weak());
    }
    for translation in captions::translation_lines(caption) {
        ui.weak(translation);
    }
    beside(ui, editor, caption);
    ui.horizontal_wrapped(|ui| {
        (ui.spacing_mut().item_spacing, ui.spacing_mut().button_padding) = (vec2(3.0, 3.0), vec2(6.0, 2.0));
        ui.spacing_mut().interact_size.y = 22.0;
        for sign in &caption.signs {
            let (label, is_picked) =
                (RichText::new(evidence::label_of(sign)), editor.selection.sign == Some(sign.start));
            let label = match sign.guess {
                Some(_) => label.italics().color(palette.guess),
                None => label.color(if is_unsure(sign) { palette.unsure } else { palette.text }),
            };
            let chip = Button::new(label).selected(is_picked);
            if ui.add(if is_picked { chip.fill(palette.picked).stroke((1.5, palette.accent)) } else { chip }).clicked()
            {
                commands.push(Move::GoTo(Selection { sign: Some(sign.start), ..editor.selection }).into());
            }
        }
        for word in caption.words.iter().filter(|word| word.is_unsure || !word.alternatives.is_empty()) {
            let others =
                word.alternatives.iter().map(|other| format!(", or {} {}", other.word, percent(other.confidence)));
            let evidence = format!("{} sure{}", percent(word.confidence), others.collect::<String>());
            ui.colored_label(
                if word.is_unsure { palette.unsure } else { palette.quiet },
                format!("{} {}", word.text, percent(word.confidence)),
            )
            .on_hover_text(evidence);
        }
    });
}

/// What was spoken for it, and what the compared file has at its time.
fn beside(ui: &mut Ui, editor: &Editor, caption: &Utterance) {
    let lag = editor.interpreting.usual_lag.unwrap_or_default();
    let spoken = caption.start.saturating_sub(lag)..caption.end.saturating_sub(lag);
    let speech = editor.project.speech().filter(|_| !editor.track().is_speech);
    let speech =
        speech.map(|track| ("Speech", track.during(&spoken).iter().map(|line| line.caption.marked_text()).collect()));
    let compared = editor.comparison.iter().map(|tier| {
        let cues = tier.cues.iter().take_while(|cue| cue.start < caption.end).filter(|cue| cue.end > caption.start);
        (tier.name.as_str(), cues.take(20).map(|cue| cue.text.clone()).collect::<Vec<_>>())
    });
    for (name, texts) in speech.into_iter().chain(compared).filter(|(_, texts)| !texts.is_empty()) {
        ui.weak(format!("{name}: {}", texts.join(" ")));
    }
}

/// A time that can be dragged or typed. Returns it when it has changed.
fn time_field(ui: &mut Ui, name: &str, time: Duration) -> Option<Duration> {
    let mut seconds = time.as_secs_f64();
    let value = DragValue::new(&mut seconds).speed(0.02).range(0.0..=172_800.0).update_while_editing(false);
    let value = value.custom_formatter(|seconds, _| clock(Duration::from_secs_f64(seconds + 1e-6), 2));
    let value = value.custom_parser(|text| Some(exchange::time_of(text)?.as_secs_f64()));
    labelled(ui.add(value), name).changed().then(|| Duration::from_secs_f64(seconds))
}
