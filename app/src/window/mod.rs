//! The window. It only draws state: [`Session`] runs the pipeline, and `theme` holds every colour.

mod captions;
mod figure;
mod heatmaps;
mod preview;
mod session;
mod state;
mod status;
mod theme;

use anyhow::{Result, anyhow};
use eframe::egui::{self, CentralPanel, Panel};
use preview::Preview;
pub use session::{Feed, Session};

use crate::{cli::WindowArgs, setup};

/// Opens the window. A source or vocabulary that cannot be read fails here, before any window appears.
pub(crate) fn run(args: &WindowArgs) -> Result<()> {
    let (pack, feed, device) = (setup::pack(&args.models)?, Feed::open(args)?, args.models.device);
    let runtime = setup::runtime(device)?;
    let viewport =
        egui::ViewportBuilder::default().with_inner_size([1280.0, 720.0]).with_min_inner_size([860.0, 560.0]);
    let options = eframe::NativeOptions { viewport: viewport.with_app_id("polysign"), ..Default::default() };
    let create: eframe::AppCreator<'_> = Box::new(move |creation| {
        let session = Session::start(&creation.egui_ctx, runtime, pack, feed)?;
        Ok(Box::new(Window::new(&creation.egui_ctx, session)))
    });
    eframe::run_native("Polysign", options, create)
        .map_err(|error| anyhow!("cannot open a window: {error}; `polysign translate` needs no display"))
}

/// The picture, its captions, and the evidence for them.
pub struct Window {
    session: Session,
    preview: Preview,
}

impl Window {
    /// A window onto a running session.
    pub fn new(context: &egui::Context, session: Session) -> Self {
        theme::apply(context);
        Self { session, preview: Preview::default() }
    }
}

impl eframe::App for Window {
    fn ui(&mut self, ui: &mut egui::Ui, _frame: &mut eframe::Frame) {
        let mut state = self.session.state();
        Panel::top("status").frame(theme::bar()).show(ui, |ui| status::top(ui, &state));
        Panel::bottom("limits").frame(theme::bar()).show(ui, status::bottom);
        let evidence = Panel::right("evidence").resizable(false).exact_size((ui.available_width() * 0.36).max(340.0));
        evidence.frame(theme::panel()).show(ui, |ui| heatmaps::show(ui, &state));
        Panel::bottom("captions").frame(theme::panel()).show(ui, |ui| captions::show(ui, &state));
        let picture = state.picture.take();
        CentralPanel::no_frame().show(ui, |ui| self.preview.show(ui, picture, state.landmarks.as_ref()));
    }
}
