//! The large captions: two lines, left-aligned, with what is still provisional in quiet italics.

use eframe::egui::{
    Align, FontId, RichText, ScrollArea, TextFormat, Ui, scroll_area::ScrollBarVisibility, text::LayoutJob,
};
use polysign_pipeline::{
    language::Language,
    utterance::{Origin, Utterance},
};

use super::theme;

/// The height of a line, in font sizes, which leaves room for Devanagari's marks.
pub(crate) const LEADING: f32 = 1.3;
/// About 37 characters, in font sizes.
const MOST_WIDTH: f32 = 21.0;

/// The two lines, with the translations under them, or else a hint.
pub(crate) fn show(ui: &mut Ui, utterance: &Utterance, size: f32, hint: &str) {
    let (palette, mut job) = (theme::of(ui), LayoutJob::default());
    let mut add = |text: &str, is_final: bool| {
        let (font_id, color) = (FontId::proportional(size), if is_final { palette.text } else { palette.quiet });
        job.append(
            text,
            0.0,
            TextFormat {
                font_id,
                color,
                italics: !is_final,
                line_height: Some(LEADING * size),
                valign: Align::Center,
                ..TextFormat::default()
            },
        );
    };
    // Until the pause and its translation, the sentence may yet change, though its signs will not.
    let is_settled = utterance.is_final && (utterance.signs.is_empty() || !utterance.translated_for.is_empty());
    add(&utterance.text, is_settled);
    for word in utterance.sign_in_progress.iter().flat_map(|sign| &sign.word) {
        add(&format!("{}({word})", if utterance.signs.is_empty() { "" } else { " " }), false);
    }
    // A longer text scrolls: signing to its newest words, and a reply to its first.
    let lines = ScrollArea::vertical()
        .id_salt(("caption", utterance.start, utterance.is_final))
        .auto_shrink(false)
        .animated(false);
    let lines =
        lines.stick_to_bottom(!utterance.is_final).scroll_bar_visibility(ScrollBarVisibility::VisibleWhenNeeded);
    let height = 2.0 * LEADING * size + 2.0;
    lines.max_height(height).min_scrolled_height(height).show(ui, |ui| {
        ui.set_max_width(ui.available_width().min(MOST_WIDTH * size));
        if job.text.is_empty() { ui.label(RichText::new(hint).size(size * 0.5).weak()) } else { ui.label(job) }
    });
    translations(ui, utterance, size);
}

pub(crate) fn translations(ui: &mut Ui, utterance: &Utterance, size: f32) {
    for line in translation_lines(utterance) {
        ui.label(RichText::new(line).size(size * 0.65).color(theme::of(ui).accent));
    }
}

/// What goes under an utterance's text: its original, its translations, and a note for each that was declined.
pub(crate) fn translation_lines(utterance: &Utterance) -> Vec<String> {
    let note = |to: Language, reason| format!("Not translated into {}: {reason}", to.title());
    let mut lines: Vec<_> = utterance.original.iter().map(|original| original.text.clone()).collect();
    lines.extend(utterance.translated_for.first().zip(utterance.declined).map(|(&to, reason)| note(to, reason)));
    for (&to, translation) in &utterance.translations {
        if translation.text != utterance.text && !lines.contains(&translation.text) {
            lines.push(translation.text.clone());
        }
        lines.extend(translation.declined.map(|reason| note(to, reason)));
    }
    lines
}

pub(crate) fn origin_title(origin: Origin) -> &'static str {
    match origin {
        Origin::Signed => "Signed",
        Origin::Spoken => "Spoken",
        Origin::Typed => "Typed",
    }
}
