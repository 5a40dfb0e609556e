//! The window. It only draws the [`Desk`] and gives it commands, and `theme` holds every colour.

mod bars;
mod captions;
mod conversation;
mod dialogs;
mod evidence;
mod figure;
mod heatmaps;
mod kiosk;
mod picture;
mod review;
mod settings;
mod signs;
mod studio;
mod theme;
mod widgets;

use std::sync::Arc;

use anyhow::{Result, anyhow};
use eframe::egui::{self, Context, Ui, ViewportCommand, WindowLevel};

use crate::{
    cli::{Mode, WindowArgs},
    desk::{Desk, Launch},
    setup,
};

const SIZE: [f32; 2] = [1280.0, 720.0];
const LEAST_SIZE: [f32; 2] = [960.0, 600.0];
const STRIP_WIDTH: f32 = 980.0;

/// Opens the window. A source or vocabulary that cannot be read fails here, before any window appears.
pub(crate) fn run(args: &WindowArgs) -> Result<()> {
    let launch = Launch::new(args, setup::home()?, None)?;
    let icon = eframe::icon_data::from_png_bytes(include_bytes!("../../../assets/polysign.png"))?;
    let viewport = egui::ViewportBuilder::default().with_inner_size(SIZE).with_min_inner_size(LEAST_SIZE);
    let options =
        eframe::NativeOptions { viewport: viewport.with_app_id("polysign").with_icon(icon), ..Default::default() };
    let create: eframe::AppCreator<'_> =
        Box::new(move |creation| Ok(Box::new(Window::new(&creation.egui_ctx, launch)?)));
    eframe::run_native("Polysign", options, create)
        .map_err(|error| anyhow!("cannot open a window: {error}; `polysign translate` needs no display"))
}

/// The dialog that is open, of those that only the window knows about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Dialog {
    Settings,
    Signs,
    /// The window was closed while a review could not be saved.
    Unsaved,
}

/// What the window's frame is like.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Shape {
    #[default]
    Ordinary,
    /// Small, and above all other windows.
    Strip,
    FullScreen,
}

/// What is being looked at and typed, none of which outlasts the window.
#[derive(Default)]
struct View {
    dialog: Option<Dialog>,
    is_strip: bool,
    may_close: bool,
    live: picture::Picture,
    conversation: conversation::View,
    review: review::View,
    signs: signs::View,
}

/// The three modes, and their dialogs.
pub struct Window {
    /// What it shows.
    pub desk: Desk,
    view: View,
    shape: Shape,
    ordinary_size: egui::Vec2,
    started_as: Mode,
    /// Held while the kiosk keeps the screen awake.
    awake: Option<keepawake::KeepAwake>,
}

impl Window {
    /// Starts the work, and sets the look.
    pub fn new(context: &Context, launch: Launch) -> Result<Self> {
        theme::install_fonts(context);
        let own = context.clone();
        let desk = Desk::start(launch, Arc::new(move || own.request_repaint()))?;
        Ok(Self {
            started_as: desk.mode,
            desk,
            view: View::default(),
            shape: Shape::Ordinary,
            ordinary_size: SIZE.into(),
            awake: None,
        })
    }

    /// How many pictures have been put on show, by which the benchmark times a seek.
    pub fn pictures_shown(&self) -> usize {
        self.view.live.taken + self.view.review.picture.taken
    }

    fn reshape(&mut self, context: &Context) {
        let shape = match self.desk.mode {
            Mode::Kiosk => Shape::FullScreen,
            Mode::Conversation if self.view.is_strip => Shape::Strip,
            _ => Shape::Ordinary,
        };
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
        let strip = egui::vec2(STRIP_WIDTH, conversation::strip_height(self.desk.settings().caption_size));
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

    fn guard_closing(&mut self, context: &Context) {
        if !context.input(|input| input.viewport().close_requested()) || self.view.may_close {
            return;
        }
        let is_unsaved = self.desk.review.as_ref().is_some_and(|review| review.keeping.fault.is_some());
        if is_unsaved || self.desk.mode == Mode::Kiosk {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.view.dialog = is_unsaved.then_some(Dialog::Unsaved);
        }
    }
}

impl eframe::App for Window {
    fn logic(&mut self, context: &Context, _frame: &mut eframe::Frame) {
        for file in context.input(|input| input.raw.dropped_files.clone()).iter().take(1) {
            self.desk.receive(file.path());
        }
        self.desk.tick();
        self.guard_closing(context);
    }

    fn ui(&mut self, ui: &mut Ui, _frame: &mut eframe::Frame) {
        theme::apply(ui, self.desk.settings().theme);
        self.reshape(ui.ctx());
        let Self { desk, view, .. } = self;
        view.live.take(ui.ctx(), desk.session.picture.take(), desk.session.has_pictures);
        match desk.mode {
            Mode::Kiosk => {
                if kiosk::show(ui, desk, view) {
                    view.may_close = self.started_as == Mode::Kiosk;
                    if view.may_close {
                        ui.send_viewport_cmd(ViewportCommand::Close);
                    } else {
                        desk.set_mode(Mode::Conversation);
                    }
                }
                return;
            }
            Mode::Conversation if view.is_strip => return conversation::strip(ui, desk, view),
            Mode::Conversation => {
                bars::show(ui, desk, view);
                conversation::show(ui, desk, view);
            }
            Mode::Review => {
                bars::show(ui, desk, view);
                review::show(ui, desk, &mut view.review);
            }
        }
        dialogs::show(ui, desk, view);
    }
}
