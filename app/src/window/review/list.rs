//! The captions in order, and the search.

use eframe::egui::{Align, Button, Key, Layout, RichText, ScrollArea, Ui};
use polysign_pipeline::captions::Caption;

use crate::{
    desk::review::{Review, Selection, is_unsure},
    window::widgets::{clock, ctrl, entered, field, pressed},
};

const ROW: f32 = 27.0;

#[derive(Default)]
pub(super) struct View {
    search: String,
    is_not_found: bool,
    /// The row that was last brought into view.
    shown: Option<usize>,
}

pub(super) fn show(ui: &mut Ui, review: &mut Review, view: &mut View) {
    let search = field(ui, &mut view.search, "Search the captions", f32::INFINITY);
    view.is_not_found &= !search.changed();
    if entered(&search) {
        let wanted = view.search.trim().to_lowercase();
        let holds = |it: &Caption| {
            it.signs
                .iter()
                .map(polysign_pipeline::signs::Sign::shown)
                .chain([&*it.text])
                .any(|text| text.to_lowercase().contains(&wanted))
        };
        view.is_not_found = !review.go_to_line(true, true, holds);
        search.request_focus();
    } else if pressed(ui, ctrl(Key::F)) {
        search.request_focus();
    }
    if view.is_not_found {
        ui.weak("No caption has that.");
    }
    if review.project.tracks.len() > 1 {
        ui.horizontal_wrapped(|ui| {
            for track in 0..review.project.tracks.len() {
                if ui.selectable_label(track == review.selection.track, format!("Signer {}", track + 1)).clicked() {
                    review.selection = Selection { track, ..Selection::default() };
                }
            }
            if review.can_remove_signer() && ui.button("Remove this signer").clicked() {
                review.remove_signer();
            }
        });
    }
    if review.track().lines.is_empty() {
        ui.weak(if review.track().is_complete { "No signing was seen." } else { "No captions yet." });
    }

    ui.spacing_mut().item_spacing.y = 1.0;
    let (selected, mut chosen) = (review.selected_index(), None);
    let followed = if review.playing.is_some() { Some(review.track().index_at(review.position)) } else { selected };
    let newly = followed.filter(|_| std::mem::replace(&mut view.shown, followed) != followed);
    ScrollArea::vertical().auto_shrink(false).animated(false).show_rows(
        ui,
        ROW,
        review.track().lines.len(),
        |ui, rows| {
            if let Some(index) = newly {
                let top = ui.max_rect().top() + (index as f32 - rows.start as f32) * (ROW + 1.0);
                ui.scroll_to_rect(eframe::egui::Rect::from_x_y_ranges(ui.max_rect().x_range(), top..=top + ROW), None);
            }
            ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
                for (index, line) in rows.clone().zip(&review.track().lines[rows]) {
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
        review.select(Selection { line: chosen, sign: None, ..review.selection });
    }
}
