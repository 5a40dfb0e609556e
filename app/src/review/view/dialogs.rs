//! The questions that come before an import, an export, a deletion or a loss.

use eframe::egui::{ComboBox, ScrollArea, Ui};

use crate::{
    review::{
        commands::Command,
        exporting::{Doubts, Export},
        importing::Importing,
        state::{FilePurpose, Question, State},
    },
    ui::{
        dialog::{dialog, focus_first},
        theme,
        widgets::{labelled, primary},
    },
};

const WIDTH: f32 = 500.0;

pub(in crate::review) fn question(ui: &Ui, state: &State, commands: &mut Vec<Command>) {
    let stays = match &state.question {
        None => true,
        Some(Question::CloseUnsaved) => dialog(ui, "The review is not saved", WIDTH, |ui| {
            ui.label(state.save_fault().unwrap_or("It has now been saved."));
            let save = ("Save a copy elsewhere…", Command::Ask(FilePurpose::SaveCopy));
            answers(ui, [save, ("Close and lose the edits", Command::CloseUnsaved)], commands);
        }),
        Some(Question::Delete { name, path }) => dialog(ui, "Delete the review?", WIDTH, |ui| {
            ui.label(format!(
                "The captions, signs and edits of {name} are deleted for good. The recording and any exports stay."
            ));
            answers(ui, [("Keep it", Command::DropQuestion), ("Delete it", Command::Delete(path.clone()))], commands);
        }),
        Some(Question::Export(export, doubts)) => {
            dialog(ui, "Before you export", WIDTH, |ui| exporting(ui, *export, doubts, commands))
        }
        Some(Question::Import(importing)) => {
            dialog(ui, &format!("Import {}", importing.file.name), WIDTH, |ui| import(ui, state, importing, commands))
        }
    };
    commands.extend((!stays).then_some(Command::DropQuestion));
}

/// The first is the one that Enter gives.
fn answers<'a>(ui: &mut Ui, answers: impl IntoIterator<Item = (&'a str, Command)>, commands: &mut Vec<Command>) {
    ui.add_space(6.0);
    ui.horizontal(|ui| {
        for (place, (label, command)) in answers.into_iter().enumerate() {
            let response = if place == 0 { ui.add(primary(ui, label)) } else { ui.button(label) };
            if place == 0 {
                focus_first(&response);
            }
            commands.extend(response.clicked().then_some(command));
        }
    });
}

fn counted(count: usize) -> String {
    if count == 1 { "1 caption is".to_owned() } else { format!("{count} captions are") }
}

fn exporting(ui: &mut Ui, export: Export, doubts: &Doubts, commands: &mut Vec<Command>) {
    let notes = [
        (
            doubts.unread > 0,
            format!("{} unread, in whole or part. Viewers would see “…” or a note.", counted(doubts.unread)),
        ),
        (doubts.declined > 0, format!("{} not translated. Viewers would see the original.", counted(doubts.declined))),
        (doubts.is_unfinished, "Some of the recording has no captions yet.".to_owned()),
    ];
    for (_, note) in notes.into_iter().filter(|note| note.0) {
        ui.label(note);
    }
    let answer = |keeps_unread| Command::Ask(FilePurpose::Export(Export { keeps_unread, ..export }));
    let without = (doubts.unread > 0).then(|| ("Leave out the unread", answer(false)));
    answers(ui, without.into_iter().chain([("Export everything", answer(true))]), commands);
}

fn import(ui: &mut Ui, state: &State, importing: &Importing, commands: &mut Vec<Command>) {
    let Some(editor) = &state.editor else { return };
    let (file, mut tiers) = (&importing.file, importing.tiers);
    let name_of = |index: Option<usize>| {
        index
            .map_or("None".to_owned(), |index| format!("{} ({})", file.tiers[index].name, file.tiers[index].cues.len()))
    };
    if file.eaf.is_some() {
        let roles = [("Tier of captions", &mut tiers.captions), ("Tier of signs", &mut tiers.signs)];
        for (role, chosen) in roles.into_iter().take(if editor.track().is_speech { 1 } else { 2 }) {
            ui.horizontal(|ui| {
                let choices = |ui: &mut Ui| {
                    let filled = (0..file.tiers.len()).filter(|&index| !file.tiers[index].cues.is_empty());
                    for choice in [None].into_iter().chain(filled.map(Some)) {
                        ui.selectable_value(chosen, choice, name_of(choice));
                    }
                };
                let shown =
                    name_of(if role == "Tier of signs" { importing.tiers.signs } else { importing.tiers.captions });
                labelled(
                    ComboBox::from_id_salt(role).width(260.0).selected_text(shown).show_ui(ui, choices).response,
                    role,
                );
                ui.label(role);
            });
        }
        ui.weak("Every other tier is kept, and goes out again in an EAF export.");
    } else {
        ui.label(format!("{} in it. Their styles and positions are not kept.", counted(file.tiers[0].cues.len())));
    }
    // One tier cannot be written back as both.
    if tiers.captions == tiers.signs {
        *if tiers.captions == importing.tiers.captions { &mut tiers.captions } else { &mut tiers.signs } = None;
    }
    tiers.signs = tiers.signs.filter(|_| !editor.track().is_speech);
    commands.extend((tiers != importing.tiers).then_some(Command::ChooseTiers(tiers)));

    let warnings: Vec<_> = importing.chosen().into_iter().flatten().flat_map(|tier| &tier.warnings).collect();
    ScrollArea::both().max_height(140.0).show_rows(ui, 18.0, warnings.len(), |ui, rows| {
        for warning in &warnings[rows] {
            ui.colored_label(theme::of(ui).unsure, polysign_pipeline::capitalised(warning));
        }
    });
    if editor.track().lines.iter().any(|line| line.is_typed || line.is_glossed) {
        ui.label("Editing it takes the place of your work on this track. Undo brings that back.");
    }
    let edit = importing.chosen().iter().any(Option::is_some).then_some(("Edit it", Command::Import { to_edit: true }));
    answers(ui, edit.into_iter().chain([("Only compare", Command::Import { to_edit: false })]), commands);
}
