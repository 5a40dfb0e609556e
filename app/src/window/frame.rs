//! The window's own size, place and level, which follow the mode.

use eframe::egui::{self, Context, ViewportCommand, WindowLevel};

pub(super) const SIZE: [f32; 2] = [1280.0, 720.0];
pub(super) const LEAST_SIZE: [f32; 2] = [960.0, 600.0];
const STRIP_WIDTH: f32 = 980.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Ordinary,
    /// Small, and above all other windows.
    Strip,
    FullScreen,
}

pub(super) struct Frame {
    shape: Shape,
    ordinary_size: egui::Vec2,
    /// Held while the kiosk keeps the screen awake.
    awake: Option<keepawake::KeepAwake>,
}

impl Frame {
    pub(super) fn new() -> Self {
        Self { shape: Shape::Ordinary, ordinary_size: SIZE.into(), awake: None }
    }

    pub(super) fn set_shape(&mut self, context: &Context, shape: Shape, strip_height: f32) {
        // On a very large screen everything grows, as if the screen were a common one.
        let (size, base) = (context.content_rect().size() * context.zoom_factor(), egui::Vec2::from(SIZE));
        let fit = (size / base).min_elem() / if shape == Shape::FullScreen { 1.0 } else { 1.25 };
        context.set_zoom_factor(((fit * 8.0).floor() / 8.0).max(1.0));

        let before = std::mem::replace(&mut self.shape, shape);
        if before == shape {
            return;
        } else if before == Shape::Ordinary {
            self.ordinary_size = size;
        }
        let is_strip = shape == Shape::Strip;
        let strip = egui::vec2(STRIP_WIDTH, strip_height);
        let screen = context.input(|input| input.viewport().monitor_size).filter(|_| shape == Shape::FullScreen);
        for command in [
            ViewportCommand::Fullscreen(shape == Shape::FullScreen),
            ViewportCommand::WindowLevel(if is_strip { WindowLevel::AlwaysOnTop } else { WindowLevel::Normal }),
            ViewportCommand::MinInnerSize(
                if is_strip { strip / 2.0 } else { LEAST_SIZE.into() } / context.zoom_factor(),
            ),
            // A kiosk often has no window manager to make it full screen.
            ViewportCommand::InnerSize(
                screen.unwrap_or(if is_strip { strip } else { self.ordinary_size } / context.zoom_factor()),
            ),
        ] {
            context.send_viewport_cmd(command);
        }
        // Without a desktop to ask there is usually no screen saver either.
        let stay_awake =
            || keepawake::Builder::default().display(true).reason("Kiosk").app_name("Polysign").create().ok();
        self.awake = (shape == Shape::FullScreen).then(stay_awake).flatten();
    }
}
