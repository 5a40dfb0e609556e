//! The large captions: two lines, left-aligned, with what is still provisional in quiet italics.

use eframe::egui::{
    Align, FontId, RichText, ScrollArea, TextFormat, Ui, scroll_area::ScrollBarVisibility, text::LayoutJob,
};
use polysign_pipeline::language::Utterance;

use super::theme;
use crate::desk::conversation::{Conversation, Entry};

/// The height of a line, in font sizes, which leaves room for Devanagari's marks.
pub(super) const LEADING: f32 = 1.3;
/// About 37 characters, in font sizes.
const MOST_WIDTH: f32 = 21.0;

/// What is on show: the sentence that is being signed, or else the latest entry. The rest is history.
pub(super) fn current(conversation: &Conversation) -> Option<&Entry> {
    let is_signing =
        !conversation.growing.is_empty() || conversation.provisional.as_ref().is_some_and(|sign| sign.word.is_some());
    conversation.entries.last().filter(|_| !is_signing)
}

/// The two lines, and the translations that go under them.
pub(super) fn show<'a>(ui: &mut Ui, conversation: &'a Conversation, size: f32, hint: &str) -> Vec<&'a str> {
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
    let mut translations = Vec::new();
    match current(conversation) {
        Some(Entry::Signed(caption)) => {
            add(&caption.text, true);
            translations.extend(caption.translations.values().map(String::as_str));
        }
        Some(Entry::Typed { text, translations: own }) => {
            add(text, true);
            translations.extend(own.iter().map(String::as_str));
        }
        // Until the pause, the sentence may yet change, though its signs will not.
        None => {
            add(&Utterance::of(&conversation.growing).words(), false);
            for word in conversation.provisional.iter().flat_map(|sign| &sign.word) {
                add(&format!("{}({word})", if conversation.growing.is_empty() { "" } else { " " }), false);
            }
        }
    }
    // A longer text scrolls: signing to its newest words, and a reply to its first.
    let lines =
        ScrollArea::vertical().id_salt(("caption", conversation.entries.len())).auto_shrink(false).animated(false);
    let lines = lines
        .stick_to_bottom(current(conversation).is_none())
        .scroll_bar_visibility(ScrollBarVisibility::VisibleWhenNeeded);
    let height = 2.0 * LEADING * size + 2.0;
    lines.max_height(height).min_scrolled_height(height).show(ui, |ui| {
        ui.set_max_width(ui.available_width().min(MOST_WIDTH * size));
        if job.text.is_empty() { ui.label(RichText::new(hint).size(size * 0.5).weak()) } else { ui.label(job) }
    });
    translations
}

pub(super) fn translations(ui: &mut Ui, lines: &[&str], size: f32) {
    for line in lines {
        ui.label(RichText::new(*line).size(size * 0.65).color(theme::of(ui).accent));
    }
}
