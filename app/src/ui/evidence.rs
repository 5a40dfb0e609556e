//! Why one sign was read as it was.

use eframe::egui::{Align2, Button, FontId, Key, Rect, Role, Sense, Ui, vec2};
use polysign_pipeline::{channels::Channel, signs::Sign};

use super::{
    heatmaps::GUTTER,
    theme,
    widgets::{alt, keyed, named, percent, section},
};

const ALTERNATIVE_KEYS: [Key; 4] = [Key::Num1, Key::Num2, Key::Num3, Key::Num4];
/// A word that is less likely than this is not worth a button.
const LEAST_OFFERED: f32 = 0.02;

/// A sign's gloss, or its guess with a question mark, and what the face added.
pub(crate) fn label_of(sign: &Sign) -> String {
    let gloss = sign.guess.as_ref().map_or_else(|| sign.gloss(), |guess| format!("{}?", guess.to_uppercase()));
    sign.marks.iter().fold(gloss, |label, mark| format!("{label} ({})", mark.title()))
}

/// A button for each likely alternative to what is shown. Returns the one that was chosen.
pub(crate) fn alternatives(ui: &mut Ui, sign: &Sign) -> Option<String> {
    let mut chosen = None;
    let likely = sign.alternatives.iter().filter(|other| other.confidence >= LEAST_OFFERED);
    let offered = likely.filter(|other| sign.word.iter().chain(&sign.guess).all(|shown| *shown != other.word));
    for (other, key) in offered.zip(ALTERNATIVE_KEYS) {
        if keyed(ui, Button::new(&other.word).shortcut_text(percent(other.confidence)), alt(key)) {
            chosen = Some(other.word.clone());
        }
    }
    chosen
}

/// How much each channel mattered.
pub(crate) fn shares(ui: &mut Ui, sign: &Sign) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        section(ui, &format!("SHARE OF THE EVIDENCE FOR {}", sign.gloss()));
        for (channel, evidence) in Channel::ALL.into_iter().zip(&sign.channels) {
            let ((rect, response), palette) =
                (ui.allocate_exact_size(vec2(ui.available_width(), 17.0), Sense::hover()), theme::of(ui));
            let share = if evidence.times.is_empty() { "not in view".to_owned() } else { percent(evidence.share) };
            let (painter, font) = (ui.painter(), FontId::proportional(12.5));
            painter.text(
                rect.left_center(),
                Align2::LEFT_CENTER,
                channel.title(),
                font.clone(),
                palette.channel(channel),
            );
            painter.text(rect.right_center(), Align2::RIGHT_CENTER, &share, font, palette.text);
            let bar = Rect::from_x_y_ranges(rect.left() + GUTTER..=rect.right() - 72.0, rect.shrink(5.0).y_range());
            painter.rect_filled(bar, 4.0, palette.raised);
            painter.rect_filled(
                bar.with_max_x(bar.left() + bar.width() * evidence.share),
                4.0,
                palette.channel(channel),
            );
            named(response, Role::Label, || format!("{}: {share}", channel.title()));
        }
    });
}
