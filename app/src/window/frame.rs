//! The window's own size, place and level, which follow the mode.

use std::time::{Duration, Instant};

use eframe::egui::{self, Context, ViewportCommand, WindowLevel};

/// With a title bar and a desktop's panel, this fits a 720p screen.
pub(super) const SIZE: [f32; 2] = [1180.0, 630.0];
pub(super) const LEAST_SIZE: [f32; 2] = [800.0, 600.0];
/// On a screen that is much larger than this, everything is scaled up.
const COMMON_SCREEN: egui::Vec2 = egui::vec2(1280.0, 720.0);
const STRIP_WIDTH: f32 = 980.0;
const LEAST_STRIP: egui::Vec2 = egui::vec2(720.0, 200.0);
/// How long a window manager may take to give up a maximised size.
const UNMAXIMISING: Duration = Duration::from_millis(1500);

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
    was_maximised: bool,
    changed: Instant,
    /// Held while the kiosk keeps the screen awake.
    awake: Option<keepawake::KeepAwake>,
}

impl Frame {
    pub(super) fn new() -> Self {
        let changed = Instant::now();
        Self { shape: Shape::Ordinary, ordinary_size: SIZE.into(), was_maximised: false, changed, awake: None }
    }

    pub(super) fn set_shape(&mut self, context: &Context, shape: Shape, strip_height: f32) {
        let (zoom, viewport) = (context.zoom_factor(), context.input(|input| input.viewport().clone()));
        let size = context.content_rect().size() * zoom;
        let fit = (size / COMMON_SCREEN).min_elem() / if shape == Shape::FullScreen { 1.0 } else { 1.25 };
        context.set_zoom_factor(((fit * 8.0).floor() / 8.0).max(1.0));

        let (is_strip, screen) = (shape == Shape::Strip, viewport.monitor_size.map(|screen| screen * zoom));
        let strip = egui::vec2(STRIP_WIDTH, strip_height).min(screen.unwrap_or(egui::Vec2::INFINITY));
        let before = std::mem::replace(&mut self.shape, shape);
        if before == shape {
            // A maximised window ignores a new size, and is then given back its old one.
            if is_strip && self.was_maximised && self.changed.elapsed() < UNMAXIMISING {
                context.send_viewport_cmd(ViewportCommand::InnerSize(strip / zoom));
                context.request_repaint_after(UNMAXIMISING / 15);
            }
            return;
        } else if before == Shape::Ordinary {
            self.was_maximised = viewport.maximized == Some(true);
            if !self.was_maximised {
                self.ordinary_size = size;
            }
        }
        self.changed = Instant::now();
        let wanted = match shape {
            Shape::Ordinary => self.ordinary_size,
            Shape::Strip => strip,
            // A kiosk often has no window manager to make it full screen.
            Shape::FullScreen => screen.unwrap_or(self.ordinary_size),
        };
        for command in [
            ViewportCommand::Fullscreen(shape == Shape::FullScreen),
            ViewportCommand::WindowLevel(if is_strip { WindowLevel::AlwaysOnTop } else { WindowLevel::Normal }),
            ViewportCommand::MinInnerSize(if is_strip { LEAST_STRIP } else { LEAST_SIZE.into() } / zoom),
            ViewportCommand::InnerSize(wanted / zoom),
            ViewportCommand::Maximized(self.was_maximised && !is_strip),
        ] {
            context.send_viewport_cmd(command);
        }
        // Without a desktop to ask there is usually no screen saver either.
        let stay_awake =
            || keepawake::Builder::default().display(true).reason("Kiosk").app_name("Polysign").create().ok();
        self.awake = (shape == Shape::FullScreen).then(stay_awake).flatten();
    }
}
