//! The captions in order, and the search.

use eframe::egui::{Align, Button, Key, Layout, RichText, ScrollArea, Ui};

use crate::{
    review::{
        commands::Command,
        editor::{Editor, Selection, is_unsure},
    },
    ui::widgets::{clock, ctrl, entered, field, pressed},
};

const ROW: f32 = 27.0;

#[derive(Default)]
pub(super) struct View {
    search: String,
    /// The row that was last brought into view.
    shown: Option<usize>,
}

pub(super) fn show(ui: &mut Ui, editor: &Editor, view: &mut View, commands: &mut Vec<Command>) {
    let search = field(ui, &mut view.search, "Search the captions", f32::INFINITY);
    if entered(&search) {
        commands.push(Command::Search(view.search.clone()));
        search.request_focus();
    } else if pressed(ui, ctrl(Key::F)) {
        search.request_focus();
    }
    if editor.not_found.as_ref() == Some(&view.search) {
        ui.weak("No caption has that.");
    }
    if editor.project.tracks.len() > 1 {
        ui.horizontal_wrapped(|ui| {
            for track in 0..editor.project.tracks.len() {
                if ui.selectable_label(track == editor.selection.track, format!("Signer {}", track + 1)).clicked() {
                    commands.push(Command::Select(Selection { track, ..Selection::default() }));
                }
            }
            if editor.can_remove_signer() && ui.button("Remove this signer").clicked() {
                commands.push(Command::RemoveSigner);
            }
        });
    }
    if editor.track().lines.is_empty() {
        ui.weak(if editor.track().is_complete { "No signing was seen." } else { "No captions yet." });
    }

    ui.spacing_mut().item_spacing.y = 1.0;
    let (selected, mut chosen) = (editor.selected_index(), None);
    let followed = if editor.playing.is_some() { Some(editor.track().index_at(editor.position)) } else { selected };
    let newly = followed.filter(|_| std::mem::replace(&mut view.shown, followed) != followed);
    ScrollArea::vertical().auto_shrink(false).animated(false).show_rows(
        ui,
        ROW,
        editor.track().lines.len(),
        |ui, rows| {
            if let Some(index) = newly {
                let top = ui.max_rect().top() + (index as f32 - rows.start as f32) * (ROW + 1.0);
                ui.scroll_to_rect(eframe::egui::Rect::from_x_y_ranges(ui.max_rect().x_range(), top..=top + ROW), None);
            }
            ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
                for (index, line) in rows.clone().zip(&editor.track().lines[rows]) {
                    let (caption, time) = (&line.caption, RichText::new(clock(line.caption.start, 0)).small().weak());
                    let note =
                        RichText::new(if caption.signs.iter().any(is_unsure) { "unsure" } else { "" }).small().weak();
                    let text = eframe::egui::AtomExt::atom_shrink(
                        if caption.text.is_empty() { "(empty)" } else { &caption.text },
                        true,
                    );
                    if ui
                        .add(Button::selectable(selected == Some(index), (time, text)).right_text(note).truncate())
                        .clicked()
                    {
                        chosen = Some(caption.start);
                    }
                }
            });
        },
    );
    if chosen.is_some() {
        commands.push(Command::GoTo(Selection { line: chosen, sign: None, ..editor.selection }));
    }
}
