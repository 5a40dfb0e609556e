//! Captions: left-aligned, with what is provisional in quiet italics and what is unsure marked. None is ever cut.

use eframe::egui::{
    Align, Align2, FontId, Rect, RichText, Role, ScrollArea, Sense, Stroke, TextFormat, Ui, Vec2,
    scroll_area::ScrollAreaOutput, style::ScrollStyle, text::LayoutJob, vec2,
};
use polysign_pipeline::{
    language::Language,
    utterance::{DOUBT, Origin, Utterance},
};

use super::{icons::Icon, theme, widgets::named};

/// The height of a line, in font sizes, which leaves room for Devanagari's marks.
pub(crate) const LEADING: f32 = 1.3;
/// A long line shrinks to fit, but no further than this.
pub(crate) const LEAST_SIZE: f32 = 16.0;
/// The sizes of a translation and of a refusal, beside their caption's.
const TRANSLATION: f32 = 0.65;
const REFUSAL: f32 = 0.4;
/// Room for a scroll bar.
const BAR: f32 = 14.0;

/// Two lines of `size`, and room for each translation, or else a hint.
pub(crate) fn show(ui: &mut Ui, utterance: &Utterance, size: f32, hint: &str) {
    let lines = 2.0 + TRANSLATION * translation_lines(utterance).len() as f32;
    let height = lines * LEADING * size + 2.0;
    if text(ui, utterance, size).is_empty() {
        ui.allocate_ui(vec2(ui.available_width(), height), |ui| {
            ui.set_min_height(height);
            ui.label(RichText::new(hint).size(size * 0.5).weak());
        });
    } else {
        within(ui, utterance, size, height);
    }
}

/// Fills `height`. A line that is too long for that shrinks, and then scrolls: to its newest words while it grows.
pub(crate) fn within(ui: &mut Ui, utterance: &Utterance, size: f32, height: f32) {
    let size = fitting_size(ui, utterance, size, vec2(ui.available_width() - BAR, height));
    let area = ScrollArea::vertical().id_salt(("caption", utterance.start, utterance.is_final));
    let area = area.stick_to_bottom(!utterance.is_final).max_height(height).min_scrolled_height(height);
    scrolling(ui, area, |ui| whole(ui, utterance, size));
}

/// With a scroll bar that is always seen while there is more, and a mark when there is more below.
pub(crate) fn scrolling(ui: &mut Ui, area: ScrollArea, contents: impl FnOnce(&mut Ui)) {
    let shown = ui.scope(|ui| {
        ui.spacing_mut().scroll = ScrollStyle { foreground_color: true, ..ScrollStyle::solid() };
        area.auto_shrink(false).animated(false).show(ui, contents)
    });
    let ScrollAreaOutput { id, state, content_size, inner_rect, .. } = shown.inner;
    if content_size.y - state.clamped_offset().y > inner_rect.height() + 4.0 {
        let (palette, mark) =
            (theme::of(ui), Align2::RIGHT_BOTTOM.align_size_within_rect(vec2(62.0, 20.0), inner_rect));
        ui.painter().rect_filled(mark, theme::RADIUS, palette.accent);
        let icon = Rect::from_min_size(mark.min, Vec2::splat(mark.height()));
        Icon::Down.paint(ui.painter(), icon.center() + vec2(2.0, 0.0), 14.0, palette.on_accent);
        ui.painter().text(icon.right_center(), Align2::LEFT_CENTER, "More", theme::bold(12.5), palette.on_accent);
        named(ui.interact(mark, id.with("more"), Sense::hover()), Role::Label, || "There is more below".to_owned());
    }
}

/// The largest size, up to `size`, at which [`whole`] fits in `room`.
pub(crate) fn fitting_size(ui: &Ui, utterance: &Utterance, mut size: f32, room: Vec2) -> f32 {
    let height = |mut job: LayoutJob| {
        job.wrap.max_width = room.x;
        ui.painter().layout_job(job).size().y
    };
    while size > LEAST_SIZE && paragraphs(ui, utterance, size).map(height).sum::<f32>() > room.y {
        size = (size * 0.9).floor().max(LEAST_SIZE);
    }
    size
}

/// All of its text, with its translations under it, however much room that takes.
pub(crate) fn whole(ui: &mut Ui, utterance: &Utterance, size: f32) {
    let paragraphs: Vec<_> = paragraphs(ui, utterance, size).collect();
    ui.vertical(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for paragraph in paragraphs {
            ui.add(eframe::egui::Label::new(paragraph).wrap());
        }
    });
}

fn format(size: f32, color: eframe::egui::Color32) -> TextFormat {
    let (font_id, line_height) = (FontId::proportional(size), Some((LEADING * size).round()));
    TextFormat { font_id, color, line_height, valign: Align::Center, ..TextFormat::default() }
}

fn paragraphs(ui: &Ui, utterance: &Utterance, size: f32) -> impl Iterator<Item = LayoutJob> {
    let palette = theme::of(ui);
    let under = beside(utterance).into_iter().map(move |line| match line {
        Beside::Words(words) => (words, format((size * TRANSLATION).max(15.0).floor(), palette.accent)),
        Beside::Refusal(note) => (note, format((size * REFUSAL).max(13.0).floor(), palette.unsure)),
    });
    [text(ui, utterance, size)].into_iter().chain(under.map(|(text, format)| LayoutJob::single_section(text, format)))
}

fn text(ui: &Ui, utterance: &Utterance, size: f32) -> LayoutJob {
    let (palette, mut job) = (theme::of(ui), LayoutJob::default());
    let provisional = TextFormat { italics: true, ..format(size, palette.quiet) };
    // Until the pause and its translation, the sentence may yet change, though its signs will not.
    let is_settled = utterance.is_final && (utterance.signs.is_empty() || !utterance.translated_for.is_empty());
    let plain = if is_settled { format(size, palette.text) } else { provisional.clone() };
    let unsure = TextFormat { color: palette.unsure, underline: Stroke::new(1.0, palette.unsure), ..plain.clone() };
    let doubt = TextFormat { font_id: FontId::proportional(size * 0.6), color: palette.unsure, ..plain.clone() };
    for part in marked(utterance).split_inclusive(DOUBT) {
        let Some(before) = part.strip_suffix(DOUBT).filter(|_| utterance.origin != Origin::Typed) else {
            job.append(part, 0.0, plain.clone());
            continue;
        };
        let (sure, word) = before.split_at(before.rfind(' ').map_or(0, |space| space + 1));
        for (text, format) in [(sure, &plain), (word, &unsure), (DOUBT, &doubt)] {
            job.append(text, 0.0, format.clone());
        }
    }
    for word in utterance.sign_in_progress.iter().flat_map(|sign| &sign.word) {
        job.append(&format!("{}({word})", if utterance.signs.is_empty() { "" } else { " " }), 0.0, provisional.clone());
    }
    job
}

/// Its text, with a mark for any doubt about a word or a spelled letter.
pub(crate) fn marked(utterance: &Utterance) -> String {
    let has_unsure_letter = utterance.signs.iter().any(|sign| sign.word.is_some() && !sign.unsure_letters.is_empty());
    if has_unsure_letter { format!("{} {DOUBT}", utterance.text) } else { utterance.marked_text() }
}

enum Beside {
    /// The original, or a translation.
    Words(String),
    Refusal(String),
}

fn beside(utterance: &Utterance) -> Vec<Beside> {
    let refusal = |to: Language, reason| {
        let which = if utterance.translated_for.len() > 1 { format!(" ({})", to.title()) } else { String::new() };
        Beside::Refusal(format!("Not translated: {reason}{which}"))
    };
    let is_unsure = marked(utterance) != utterance.text;
    let mut shown = vec![&utterance.text];
    shown.extend(utterance.original.iter().map(|original| &original.text));
    let mut lines: Vec<_> = shown[1..].iter().map(|&original| Beside::Words(original.clone())).collect();
    lines.extend(utterance.translated_for.first().zip(utterance.declined).map(|(&to, reason)| refusal(to, reason)));
    for (&to, translation) in &utterance.translations {
        if !shown.contains(&&translation.text) {
            shown.push(&translation.text);
            lines.push(Beside::Words(if is_unsure {
                format!("{} {DOUBT}", translation.text)
            } else {
                translation.text.clone()
            }));
        }
        lines.extend(translation.declined.map(|reason| refusal(to, reason)));
    }
    lines
}

/// What goes under an utterance's text: its original, its translations, and a note for each that was declined.
pub(crate) fn translation_lines(utterance: &Utterance) -> Vec<String> {
    beside(utterance).into_iter().map(|(Beside::Words(line) | Beside::Refusal(line))| line).collect()
}
