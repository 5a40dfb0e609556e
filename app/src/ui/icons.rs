//! Icons, and buttons that show one and still have a name for screen readers.
#![allow(dead_code)]

use eframe::egui::{
    Align2, Button, Color32, KeyboardShortcut, Painter, Pos2, Response, RichText, Ui, Vec2, Widget, vec2,
};

use super::{
    theme,
    widgets::{labelled, pressed},
};

/// Each is its code point in `assets/fonts/Lucide.ttf`, which is Lucide 1.94 cut down to these by `pyftsubset`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub(crate) enum Icon {
    Play = 0xe13c,
    Pause = 0xe12e,
    Stop = 0xe167,
    StepBack = 0xe3e9,
    StepOn = 0xe3ea,
    SkipBack = 0xe15f,
    SkipOn = 0xe160,
    Slower = 0xe4f9,
    Faster = 0xe4f6,
    Loop = 0xe146,
    Replay = 0xe148,
    ZoomIn = 0xe1b6,
    ZoomOut = 0xe1b7,
    Microphone = 0xe118,
    MicrophoneOff = 0xe119,
    Speaker = 0xe1ab,
    SpeakerOff = 0xe1ac,
    Camera = 0xe1a5,
    CameraOff = 0xe1a6,
    Screen = 0xe11d,
    Keyboard = 0xe284,
    Hand = 0xe1d7,
    Speech = 0xe117,
    Waveform = 0xe55a,
    Captions = 0xe3a4,
    Languages = 0xe0fe,
    Person = 0xe19f,
    AddPerson = 0xe1a2,
    Open = 0xe247,
    Recent = 0xe1f5,
    Save = 0xe14d,
    Import = 0xe0c5,
    Export = 0xe0c8,
    Download = 0xe0b2,
    Copy = 0xe09e,
    Compare = 0xe359,
    Undo = 0xe2a1,
    Redo = 0xe2a0,
    Add = 0xe13d,
    Edit = 0xe1f9,
    Split = 0xe14e,
    Merge = 0xe43f,
    Delete = 0xe18e,
    Search = 0xe151,
    Send = 0xe4f2,
    Up = 0xe070,
    Down = 0xe06d,
    Left = 0xe06e,
    Right = 0xe06f,
    LeftPanel = 0xe12a,
    RightPanel = 0xe431,
    BottomPanel = 0xe42c,
    Shrink = 0xe11b,
    Grow = 0xe113,
    More = 0xe0b6,
    Settings = 0xe154,
    Signs = 0xe05f,
    Teach = 0xe234,
    Film = 0xe0d0,
    Kiosk = 0xe4ae,
    Evidence = 0xe068,
    Check = 0xe06c,
    Close = 0xe1b2,
    Info = 0xe0f9,
    Warning = 0xe193,
    Unsure = 0xe082,
    Tip = 0xe1c2,
    Star = 0xe176,
}

impl Icon {
    fn glyph(self) -> char {
        char::from_u32(self as u32).unwrap_or(char::REPLACEMENT_CHARACTER)
    }

    fn text(self, size: f32) -> RichText {
        RichText::new(self.glyph()).font(theme::icons(size))
    }

    pub(crate) fn paint(self, painter: &Painter, centre: Pos2, size: f32, colour: Color32) {
        painter.text(centre, Align2::CENTER_CENTER, self.glyph(), theme::icons(size), colour);
    }

    /// Beside words that say the same, so screen readers pass over it.
    pub(crate) fn show(self, ui: &mut Ui, size: f32, colour: Color32) {
        let (_, rect) = ui.allocate_space(Vec2::splat(size));
        self.paint(ui.painter(), rect.center(), size, colour);
    }

    /// Screen readers say the name, and so does the tooltip.
    pub(crate) fn button(self, name: &str) -> IconButton<'_> {
        IconButton { icon: self, name, shortcut: None, selected: None, is_titled: false, is_primary: false, scale: 1.0 }
    }
}

#[must_use]
#[derive(Clone, Copy)]
pub(crate) struct IconButton<'a> {
    icon: Icon,
    name: &'a str,
    shortcut: Option<KeyboardShortcut>,
    selected: Option<bool>,
    is_titled: bool,
    is_primary: bool,
    scale: f32,
}

impl IconButton<'_> {
    pub(crate) fn key(self, shortcut: KeyboardShortcut) -> Self {
        Self { shortcut: Some(shortcut), ..self }
    }

    /// Makes it a switch, which is lit while it is on.
    pub(crate) fn selected(self, is_on: bool) -> Self {
        Self { selected: Some(is_on), ..self }
    }

    /// Writes the name beside the icon.
    pub(crate) fn titled(self) -> Self {
        Self { is_titled: true, ..self }
    }

    pub(crate) fn primary(self) -> Self {
        Self { is_primary: true, ..self }
    }

    pub(crate) fn scaled(self, scale: f32) -> Self {
        Self { scale, ..self }
    }

    /// Whether it was clicked or its shortcut pressed.
    pub(crate) fn show(self, ui: &mut Ui) -> bool {
        ui.add(self).clicked() || self.shortcut.is_some_and(|shortcut| pressed(ui, shortcut))
    }
}

impl Widget for IconButton<'_> {
    fn ui(self, ui: &mut Ui) -> Response {
        let palette = theme::of(ui);
        let ink = |text: RichText| if self.is_primary { text.color(palette.on_accent) } else { text };
        let (glyph, side) = (16.0 * self.scale, ui.spacing().interact_size.y * self.scale);
        let padding = ui.spacing().button_padding;
        let icon = ink(self.icon.text(glyph));
        let mut button = if self.is_titled {
            ui.spacing_mut().button_padding.x *= self.scale;
            Button::new((icon, ink(RichText::new(self.name).size(13.0 * self.scale)))).gap(6.0 * self.scale)
        } else {
            ui.spacing_mut().button_padding = vec2((side - glyph) / 2.0, 0.0);
            Button::new(icon).frame_when_inactive(self.is_primary || self.selected == Some(true))
        };
        if let Some(is_on) = self.selected {
            button = button.selected(is_on);
        }
        if self.is_primary {
            button = button.fill(palette.accent);
        }
        let response = labelled(ui.add(button.min_size(Vec2::splat(side))), self.name);
        ui.spacing_mut().button_padding = padding;
        if self.is_titled && self.shortcut.is_none() {
            return response;
        }
        let tip = |ui: &mut Ui| {
            ui.horizontal(|ui| {
                ui.label(self.name);
                if let Some(shortcut) = self.shortcut {
                    ui.weak(ui.ctx().format_shortcut(&shortcut));
                }
            });
        };
        response.on_hover_ui(tip).on_disabled_hover_ui(tip)
    }
}
