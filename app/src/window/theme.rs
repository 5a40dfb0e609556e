//! The palette, by role, and the sizes of text.
#![allow(clippy::disallowed_methods, reason = "this is where colours are made")]

use eframe::egui::{self, Color32, FontId, Frame, Margin, TextStyle, Theme};
use polysign_pipeline::channels::Channel;

pub(super) const STAGE: Color32 = Color32::from_rgb(13, 15, 19);
pub(super) const PANEL: Color32 = Color32::from_rgb(23, 26, 32);
/// A heatmap with no attention on it, and the unfilled part of a share.
pub(super) const TROUGH: Color32 = Color32::from_rgb(37, 41, 50);
pub(super) const TEXT: Color32 = Color32::from_rgb(240, 242, 246);
/// Captions that are past or provisional, and labels. It has 7:1 contrast with the panel.
pub(super) const QUIET_TEXT: Color32 = Color32::from_rgb(162, 170, 184);
pub(super) const FAULT: Color32 = Color32::from_rgb(255, 140, 128);

/// The animated signer, who is nobody in particular.
pub(super) const FIGURE_SKIN: Color32 = Color32::from_rgb(128, 138, 160);
pub(super) const FIGURE_SHIRT: Color32 = Color32::from_rgb(44, 52, 72);
pub(super) const FIGURE_SLEEVE: Color32 = Color32::from_rgb(58, 68, 92);

pub(super) const CAPTION_SIZE: f32 = 34.0;

/// A channel's colour in the skeleton, the heatmaps and the shares. These are from Okabe and Ito's palette,
/// which colour-blind viewers can tell apart.
pub(super) fn colour_of(channel: Channel) -> Color32 {
    match channel {
        Channel::Hand => Color32::from_rgb(240, 170, 30),
        Channel::Mouth => Color32::from_rgb(224, 138, 186),
        Channel::Pose => Color32::from_rgb(86, 180, 233),
    }
}

/// `heat` is from 0 to 1.
pub(super) fn heat_of(channel: Channel, heat: f32) -> Color32 {
    TROUGH.lerp_to_gamma(colour_of(channel), heat)
}

pub(super) fn bar() -> Frame {
    Frame::new().fill(PANEL).inner_margin(Margin::symmetric(20, 9))
}

pub(super) fn panel() -> Frame {
    Frame::new().fill(PANEL).inner_margin(Margin::symmetric(20, 14))
}

pub(super) fn apply(context: &egui::Context) {
    context.set_theme(Theme::Dark);
    context.all_styles_mut(|style| {
        style.visuals.override_text_color = Some(TEXT);
        style.visuals.weak_text_color = Some(QUIET_TEXT);
        style.visuals.widgets.noninteractive.bg_stroke.color = TROUGH;
        for (kind, size) in [(TextStyle::Small, 12.0), (TextStyle::Body, 14.0), (TextStyle::Heading, 20.0)] {
            style.text_styles.insert(kind, FontId::proportional(size));
        }
    });
}
