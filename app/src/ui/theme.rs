//! The palettes, by role, and the fonts and spacing.
#![allow(clippy::disallowed_methods, reason = "this is where colours are made")]

use std::sync::Arc;

use eframe::egui::{
    self, Color32, Context, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, Frame, Id, Margin, Shadow,
    Stroke, TextStyle, Ui, Visuals, vec2,
};
use polysign_pipeline::channels::Channel;

use crate::stored::settings::Theme;

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

pub(crate) struct Palette {
    /// Behind everything.
    pub(crate) ground: Color32,
    pub(crate) panel: Color32,
    /// Buttons, and a heatmap with no attention on it.
    pub(crate) raised: Color32,
    pub(crate) line: Color32,
    pub(crate) text: Color32,
    /// Provisional captions, and labels.
    pub(crate) quiet: Color32,
    pub(crate) accent: Color32,
    pub(crate) on_accent: Color32,
    /// What is selected, and typed replies.
    pub(crate) tint: Color32,
    pub(crate) fault: Color32,
    pub(crate) good: Color32,
    /// A word that is offered though the model is not sure of it. It is also marked by more than its colour.
    pub(crate) guess: Color32,
    /// A sign that was not read, and whatever else should be checked.
    pub(crate) unsure: Color32,
    /// Behind the one item that the inspector is about, with an outline of `accent`.
    pub(crate) picked: Color32,
    /// The name, bar or track of the person who signs.
    pub(crate) signer: Color32,
    /// Likewise of the person who speaks or types.
    pub(crate) speaker: Color32,
    /// In the skeleton, the heatmaps and the shares. The hues are Okabe and Ito's, which colour-blind viewers can
    /// tell apart, and a heatmap varies only in how strong its hue is.
    channels: [Color32; 3],
}

const DARK: Palette = Palette {
    ground: rgb(0x0c_0d_0f),
    panel: rgb(0x15_17_1a),
    raised: rgb(0x25_28_2d),
    line: rgb(0x2b_2e_34),
    text: rgb(0xec_ee_f1),
    quiet: rgb(0xa3_a9_b3),
    accent: rgb(0x8c_b4_ff),
    on_accent: rgb(0x0b_14_28),
    tint: rgb(0x1b_2a_47),
    fault: rgb(0xff_9a_8f),
    good: rgb(0x6f_d9_a8),
    guess: rgb(0xc9_b8_ff),
    unsure: rgb(0xe6_c8_8f),
    picked: rgb(0x1d_35_66),
    signer: rgb(0x5f_d9_cb),
    speaker: rgb(0xff_b0_8a),
    channels: [rgb(0xf0_aa_1e), rgb(0xe0_8a_ba), rgb(0x56_b4_e9)],
};

const LIGHT: Palette = Palette {
    ground: rgb(0xf1_f3_f6),
    panel: rgb(0xff_ff_ff),
    raised: rgb(0xe6_e9_ef),
    line: rgb(0xd0_d5_de),
    text: rgb(0x14_18_20),
    quiet: rgb(0x51_59_68),
    accent: rgb(0x1c_53_c2),
    on_accent: rgb(0xff_ff_ff),
    tint: rgb(0xd9_e5_fd),
    fault: rgb(0xb0_22_18),
    good: rgb(0x0b_6b_43),
    guess: rgb(0x5f_3d_ba),
    unsure: rgb(0x73_52_00),
    picked: rgb(0xcf_df_fd),
    signer: rgb(0x00_65_5e),
    speaker: rgb(0x9a_3f_0c),
    channels: [rgb(0x8a_55_00), rgb(0x9c_33_70), rgb(0x00_62_9c)],
};

const HIGH_CONTRAST: Palette = Palette {
    ground: rgb(0),
    panel: rgb(0),
    raised: rgb(0x14_14_14),
    line: rgb(0xff_ff_ff),
    text: rgb(0xff_ff_ff),
    quiet: rgb(0xe6_e6_e6),
    accent: rgb(0xff_e6_00),
    on_accent: rgb(0),
    tint: rgb(0x00_2a_80),
    fault: rgb(0xff_b3_b3),
    good: rgb(0x7d_ff_b8),
    guess: rgb(0xe0_d4_ff),
    unsure: rgb(0xff_e3_ad),
    picked: rgb(0x00_2a_80),
    signer: rgb(0x80_ff_f0),
    speaker: rgb(0xff_d0_b5),
    channels: [rgb(0xff_c8_40), rgb(0xff_b0_e0), rgb(0x80_d8_ff)],
};

/// Pictures are shown on a dark stage in every theme, and what is drawn over them has the dark theme's colours.
pub(crate) const STAGE: &Palette = &DARK;

/// The animated signer, who is nobody in particular, and wears a plain dark top as interpreters do.
pub(crate) struct Figure {
    pub(crate) backdrop: Color32,
    pub(crate) shirt: Color32,
    pub(crate) sleeve: Color32,
    pub(crate) seam: Color32,
    pub(crate) face: Color32,
    pub(crate) skin: Color32,
    pub(crate) shade: Color32,
    pub(crate) light: Color32,
    pub(crate) palm: Color32,
    pub(crate) nail: Color32,
    pub(crate) outline: Color32,
    pub(crate) hair: Color32,
    pub(crate) eye: Color32,
    pub(crate) lips: Color32,
}

pub(crate) const FIGURE: Figure = Figure {
    backdrop: rgb(0x1c_20_27),
    shirt: rgb(0x2a_5f_73),
    sleeve: rgb(0x2d_65_7a),
    seam: rgb(0x17_38_46),
    face: rgb(0xd3_a0_7c),
    skin: rgb(0xe3_b2_8d),
    shade: rgb(0xb0_7f_5e),
    light: rgb(0xf7_d3_b4),
    palm: rgb(0xf6_cd_b6),
    nail: rgb(0xfb_e9_e0),
    outline: rgb(0x4a_2a_1c),
    hair: rgb(0x4b_32_26),
    eye: rgb(0xf7_f3_ee),
    lips: rgb(0xb8_64_5c),
};

pub(crate) const RADIUS: u8 = 4;

impl Palette {
    fn named(theme: Theme) -> &'static Self {
        match theme {
            Theme::Dark => &DARK,
            Theme::Light => &LIGHT,
            Theme::HighContrast => &HIGH_CONTRAST,
        }
    }

    pub(crate) fn channel(&self, channel: Channel) -> Color32 {
        self.channels[channel as usize]
    }

    /// `heat` is from 0 to 1.
    pub(crate) fn heat(&self, channel: Channel, heat: f32) -> Color32 {
        self.raised.lerp_to_gamma(self.channel(channel), heat)
    }

    pub(crate) fn panel(&self, x: i8, y: i8) -> Frame {
        Frame::new().fill(self.panel).inner_margin(Margin::symmetric(x, y))
    }

    pub(crate) fn ground(&self, margin: i8) -> Frame {
        Frame::new().fill(self.ground).inner_margin(margin)
    }

    pub(crate) fn card(&self) -> Frame {
        self.panel(18, 14).corner_radius(2 * RADIUS).stroke(Stroke::new(1.0, self.line))
    }

    /// Of what hangs over the rest of the window.
    pub(crate) fn floating(&self) -> Frame {
        let shadow = Shadow { offset: [0, 4], blur: 16, spread: 0, color: Color32::from_black_alpha(96) };
        self.card().inner_margin(10).fill(self.panel.lerp_to_gamma(self.raised, 0.6)).shadow(shadow)
    }

    /// A fill with a hint of `colour`, behind a speaker's words or a marked sign.
    pub(crate) fn wash(&self, colour: Color32) -> Color32 {
        self.panel.lerp_to_gamma(colour, 0.1)
    }
}

fn applied(context: &Context) -> Option<Theme> {
    context.data(|data| data.get_temp(Id::unique("theme")))
}

pub(crate) fn of(ui: &Ui) -> &'static Palette {
    Palette::named(applied(ui.ctx()).unwrap_or_default())
}

pub(crate) fn bold(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("bold".into()))
}

pub(super) fn icons(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("icons".into()))
}

pub(crate) fn install_fonts(context: &Context) {
    let mut fonts = FontDefinitions::default();
    for (name, bytes) in [
        ("regular", &include_bytes!("../../../assets/fonts/Inter-Regular.otf")[..]),
        ("bold", include_bytes!("../../../assets/fonts/Inter-SemiBold.otf")),
        ("devanagari", include_bytes!("../../../assets/fonts/NotoSansDevanagari-Regular.ttf")),
        ("icons", include_bytes!("../../../assets/fonts/Lucide.ttf")),
    ] {
        fonts.font_data.insert(name.to_owned(), Arc::new(FontData::from_static(bytes)));
    }
    let rest = fonts.families.remove(&FontFamily::Proportional).unwrap_or_default();
    for (family, first) in [(FontFamily::Proportional, "regular"), (bold(1.0).family, "bold")] {
        fonts
            .families
            .insert(family, [first, "devanagari"].map(str::to_owned).into_iter().chain(rest.clone()).collect());
    }
    // Inter has glyphs of its own at the icons' code points.
    fonts.families.insert(icons(1.0).family, ["icons", "regular"].map(str::to_owned).into());
    context.set_fonts(fonts);
    // Ctrl and plus change the captions' size instead.
    context.options_mut(|options| options.zoom_with_keyboard = false);
}

pub(crate) fn apply(ui: &mut Ui, theme: Theme) {
    if applied(ui.ctx()) == Some(theme) {
        return;
    }
    let (palette, context) = (Palette::named(theme), ui.ctx().clone());
    let (base, mut visuals) = if theme == Theme::Light {
        (egui::Theme::Light, Visuals::light())
    } else {
        (egui::Theme::Dark, Visuals::dark())
    };
    let outline = Stroke::new(1.0, palette.line);
    let widgets = &mut visuals.widgets;
    for (look, fill, stroke) in [
        (&mut widgets.noninteractive, palette.panel, Stroke::new(1.0, palette.line)),
        (&mut widgets.inactive, palette.raised, outline),
        (&mut widgets.open, palette.raised, Stroke::new(1.0, palette.quiet)),
        (&mut widgets.hovered, palette.raised.lerp_to_gamma(palette.text, 0.1), outline),
        // This is also the look of the keyboard's focus.
        (&mut widgets.active, palette.tint, Stroke::new(2.0, palette.accent)),
    ] {
        (look.bg_fill, look.weak_bg_fill, look.bg_stroke, look.expansion) = (fill, fill, stroke, 0.0);
        (look.fg_stroke.color, look.corner_radius) = (palette.text, CornerRadius::same(RADIUS));
    }
    (visuals.selection.bg_fill, visuals.selection.stroke) = (palette.tint, Stroke::new(1.5, palette.accent));
    (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) =
        (palette.panel, palette.panel, palette.ground);
    (visuals.weak_text_color, visuals.window_stroke) = (Some(palette.quiet), Stroke::new(1.0, palette.line));
    // A cursor that blinks would keep an idle window drawing.
    (visuals.text_cursor.blink, visuals.slider_trailing_fill) = (false, true);
    context.set_theme(base);
    context.all_styles_mut(|style| {
        style.visuals = visuals.clone();
        (style.spacing.item_spacing, style.spacing.button_padding) = (vec2(6.0, 6.0), vec2(9.0, 4.0));
        (style.spacing.interact_size.y, style.interaction.selectable_labels) = (26.0, false);
        (style.spacing.icon_width, style.spacing.icon_width_inner) = (16.0, 10.0);
        let plain = [(TextStyle::Small, 11.5), (TextStyle::Body, 13.5), (TextStyle::Button, 13.0)];
        style.text_styles.extend(plain.map(|(kind, size)| (kind, FontId::proportional(size))));
        style.text_styles.insert(TextStyle::Heading, bold(16.0));
    });
    context.data_mut(|data| data.insert_temp(Id::unique("theme"), theme));
    ui.set_style(context.global_style());
}

#[cfg(test)]
mod tests {
    use super::*;

    fn contrast(one: Color32, other: Color32) -> f32 {
        let [one, other] =
            [one, other].map(egui::Rgba::from).map(|it| 0.2126 * it.r() + 0.7152 * it.g() + 0.0722 * it.b() + 0.05);
        one.max(other) / one.min(other)
    }

    #[test]
    fn all_text_has_the_contrast_that_captions_need() {
        for (palette, least) in [(&DARK, 4.5), (&LIGHT, 4.5), (&HIGH_CONTRAST, 7.0)] {
            let washes = [palette.signer, palette.speaker, palette.guess, palette.unsure].map(|it| palette.wash(it));
            for behind in
                [palette.ground, palette.panel, palette.raised, palette.tint, palette.picked].into_iter().chain(washes)
            {
                for text in [palette.text, palette.quiet, palette.accent, palette.fault, palette.good]
                    .into_iter()
                    .chain([palette.guess, palette.unsure, palette.signer, palette.speaker])
                    .chain(palette.channels)
                {
                    assert!(contrast(text, behind) >= least, "{text:?} on {behind:?}");
                }
            }
            assert!(contrast(palette.on_accent, palette.accent) >= least);
        }
    }
}
