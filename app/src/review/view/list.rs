//! The captions in order, and the search.

use eframe::egui::{Align, AtomExt, Button, Layout, Rect, RichText, ScrollArea, Ui};

use crate::{
    review::{
        commands::Command,
        editor::{Editor, Move, Selection},
        project::{Line, Track},
    },
    ui::{
        theme,
        widgets::{clock, entered, field},
    },
};

const ROW: f32 = 26.0;

#[derive(Default)]
pub(super) struct View {
    search: String,
    pub(super) wants_focus: bool,
    /// The row that was last brought into view.
    shown: Option<usize>,
}

pub(super) fn show(ui: &mut Ui, editor: &Editor, view: &mut View, commands: &mut Vec<Command>) {
    let search = field(ui, &mut view.search, "Search the captions", f32::INFINITY);
    if entered(&search) {
        commands.push(Move::Search(view.search.clone()).into());
        search.request_focus();
    } else if std::mem::take(&mut view.wants_focus) {
        search.request_focus();
    }
    if editor.not_found.as_ref() == Some(&view.search) {
        ui.weak("No caption has that.");
    }
    if editor.project.tracks.len() > 1 {
        ui.horizontal_wrapped(|ui| {
            for track in 0..editor.project.tracks.len() {
                if ui.selectable_label(track == editor.selection.track, editor.project.title_of(track)).clicked() {
                    commands.push(Move::Select(Selection { track, ..Selection::default() }).into());
                }
            }
        });
    }
    let track = editor.track();
    if track.lines.is_empty() {
        let nothing = if track.is_speech { "No speech was heard." } else { "No signing was seen." };
        ui.weak(if track.is_complete { nothing } else { "No captions yet." });
    }

    (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (1.0, ROW);
    ui.spacing_mut().button_padding.x = 6.0;
    let selected = editor.selected_index();
    let newly = selected.filter(|_| std::mem::replace(&mut view.shown, selected) != selected);
    ScrollArea::vertical().auto_shrink(false).animated(false).show_rows(ui, ROW, track.lines.len(), |ui, rows| {
        if let Some(index) = newly {
            let top = ui.max_rect().top() + (index as f32 - rows.start as f32) * (ROW + 1.0);
            ui.scroll_to_rect(Rect::from_x_y_ranges(ui.max_rect().x_range(), top..=top + ROW), None);
        }
        ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
            for (index, line) in rows.clone().zip(&track.lines[rows]) {
                if row(ui, track, line, selected == Some(index)) {
                    commands.push(
                        Move::GoTo(Selection { line: Some(line.caption.start), sign: None, ..editor.selection }).into(),
                    );
                }
            }
        });
    });
}

fn row(ui: &mut Ui, track: &Track, line: &Line, is_selected: bool) -> bool {
    let (caption, palette) = (&line.caption, theme::of(ui));
    let notes = [
        (!track.exports(line), "not in the file", palette.quiet),
        (line.is_declined() && !line.is_unread(), "not translated", palette.unsure),
        (line.is_unsure(), "unsure", palette.unsure),
    ];
    let note = notes.into_iter().find(|note| note.0).map(|(_, text, colour)| RichText::new(text).small().color(colour));
    let text = if caption.text.is_empty() { "(empty)".to_owned() } else { caption.text.replace('\n', " ") };
    let atoms = (RichText::new(clock(caption.start, 0)).small().weak(), text.atom_shrink(true));
    ui.add(Button::selectable(is_selected, atoms).right_text(note.unwrap_or_default()).truncate()).clicked()
}
