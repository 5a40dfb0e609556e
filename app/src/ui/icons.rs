//! The icons.

use eframe::egui::{Align2, Color32, Painter, Pos2, RichText, Ui, Vec2};

use super::theme;

/// Each is its code point in `assets/fonts/Lucide.ttf`, which is Lucide 1.94 cut down to these by `pyftsubset`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub(crate) enum Icon {
    Play = 0xe13c,
    Pause = 0xe12e,
    Stop = 0xe167,
    StepBack = 0xe3e9,
    StepOn = 0xe3ea,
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
    Keyboard = 0xe284,
    Hand = 0xe1d7,
    Speech = 0xe117,
    AddPerson = 0xe1a2,
    Open = 0xe247,
    Recent = 0xe1f5,
    Save = 0xe14d,
    Import = 0xe0c5,
    Export = 0xe0c8,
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
    Up = 0xe070,
    Down = 0xe06d,
    Right = 0xe06f,
    LeftPanel = 0xe12a,
    Shrink = 0xe11b,
    Grow = 0xe113,
    More = 0xe0b6,
    Settings = 0xe154,
    Signs = 0xe05f,
    Teach = 0xe234,
    Film = 0xe0d0,
    Evidence = 0xe068,
    Check = 0xe06c,
    Close = 0xe1b2,
    Info = 0xe0f9,
    Warning = 0xe193,
    Unsure = 0xe082,
    Tip = 0xe1c2,
}

impl Icon {
    fn glyph(self) -> char {
        char::from_u32(self as u32).unwrap_or(char::REPLACEMENT_CHARACTER)
    }

    pub(super) fn text(self, size: f32) -> RichText {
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
}
