//! The kiosk's heading and foot, and its invitation while nobody is there.

mod lesson;

use std::sync::Arc;

use eframe::egui::{
    Align, Align2, CentralPanel, ColorImage, CursorIcon, Image, Key, KeyboardShortcut, Label, Layout, Modifiers, Panel,
    RichText, TextureFilter, TextureHandle, TextureOptions, Ui, Vec2, vec2,
};
use polysign_pipeline::{language::Language, source::animations};

use super::{KioskArgs, commands::Command, phrases, state::State};
use crate::{
    live::{FeedKind, Progress},
    shared::Shared,
    ui::{
        icons::Icon,
        picture::overlay,
        signer::{self, FRAME_TIME},
        theme,
        widgets::{at_right, pressed},
    },
};

const LEAVE: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::Q);
/// Sizes are given for a screen this large, and shrink on a smaller one.
const FULL_SIZE: Vec2 = vec2(1280.0, 720.0);
const MARGIN: i8 = 20;
/// Seconds after which a pointer that lies still is hidden.
const POINTER_LINGERS: f32 = 3.0;

pub(super) struct View {
    title: Option<String>,
    logo: Option<Arc<ColorImage>>,
    logo_texture: Option<TextureHandle>,
}

impl View {
    pub(super) fn new(args: &KioskArgs) -> Self {
        Self { title: args.kiosk_title.clone(), logo: args.kiosk_logo.clone(), logo_texture: None }
    }
}

/// What every part of the screen is drawn from.
struct Screen<'a> {
    state: &'a State,
    shared: &'a Shared,
    language: Language,
    scale: f32,
}

pub(super) fn show(ui: &mut Ui, state: &State, shared: &Shared, view: &mut View, commands: &mut Vec<Command>) {
    let (palette, scale) = (theme::of(ui), (ui.available_size() / FULL_SIZE).min_elem().clamp(0.72, 1.0));
    let screen = Screen { state, shared, language: shared.languages()[0], scale };
    ui.ctx().request_repaint_after(FRAME_TIME);
    if ui.input(|input| input.pointer.time_since_last_movement()) > POINTER_LINGERS {
        ui.ctx().set_cursor_icon(CursorIcon::None);
    }
    Panel::top("heading").frame(palette.panel(MARGIN, 10)).show(ui, |ui| screen.heading(ui, view));
    Panel::bottom("privacy").frame(palette.panel(MARGIN, 6)).show(ui, |ui| screen.foot(ui));
    match &state.visit {
        Some(visit) => screen.lesson(ui, visit, commands),
        None => screen.invitation(ui),
    }
    if pressed(ui, LEAVE) {
        commands.push(Command::Leave);
    }
}

impl Screen<'_> {
    fn bold(&self, text: impl Into<String>, size: f32) -> RichText {
        RichText::new(text).font(theme::bold(size * self.scale))
    }

    fn plain(&self, text: impl Into<String>, size: f32) -> RichText {
        RichText::new(text).size(size * self.scale)
    }

    fn sign_language(&self) -> &str {
        let name = &self.shared.engine.pack.name;
        if name == animations::LANGUAGE { phrases::ASL.text(self.language) } else { name }
    }

    fn heading(&self, ui: &mut Ui, view: &mut View) {
        let (palette, height) = (theme::of(ui), 34.0 * self.scale);
        if let Some(logo) = view.logo.take() {
            let smooth = TextureOptions::LINEAR.with_mipmap_mode(Some(TextureFilter::Linear));
            view.logo_texture = Some(ui.ctx().load_texture("logo", logo, smooth));
        }
        ui.spacing_mut().interact_size.y = height;
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 12.0;
            if let Some(logo) = &view.logo_texture {
                ui.add(Image::new(logo).fit_to_exact_size(vec2(6.0, 1.0) * height).alt_text("Logo"));
            } else {
                Icon::Hand.show(ui, 24.0 * self.scale, palette.accent);
            }
            at_right(ui, |ui| {
                ui.label(self.bold(self.sign_language(), 17.0).color(palette.accent));
                let title = view.title.as_deref().unwrap_or(phrases::TITLE.text(self.language));
                let from_left = Layout::left_to_right(Align::Center);
                ui.with_layout(from_left, |ui| ui.add(Label::new(self.bold(title, 21.0)).truncate()));
            });
        });
    }

    fn foot(&self, ui: &mut Ui) {
        let (icon, camera) = match (&self.shared.live.feed, &self.shared.live.progress) {
            (Some((_, FeedKind::Camera)), Progress::Running) => (Icon::Camera, phrases::CAMERA_ON),
            (Some((_, FeedKind::Camera)), _) => (Icon::CameraOff, phrases::CAMERA_NOT_READY),
            _ => (Icon::CameraOff, phrases::CAMERA_OFF),
        };
        ui.horizontal(|ui| {
            icon.show(ui, 18.0 * self.scale, theme::of(ui).text);
            ui.label(self.bold(phrases::NOT_RECORDED.about(self.language, camera.text(self.language)), 15.0));
            at_right(ui, |ui| ui.label(self.plain(phrases::LIMITS.text(self.language), 14.0).weak()));
        });
    }

    /// The animated signer, or the word alone where it has no sign to show.
    fn model(&self, ui: &mut Ui, size: Vec2) {
        let signer = self.state.model().map(|model| model.repeated(self.state.clock));
        let stage = signer::stage(ui, size, signer.as_ref(), "The animated signer");
        if let Some(word) = self.state.word() {
            let (place, size) = if signer.is_some() { (Align2::LEFT_TOP, 18.0) } else { (Align2::CENTER_CENTER, 44.0) };
            overlay(ui, stage, place, &word.shown(self.language), theme::bold(size * self.scale));
        }
    }

    fn invitation(&self, ui: &mut Ui) {
        let palette = theme::of(ui);
        let signer =
            Panel::right("model").resizable(false).show_separator_line(false).exact_size(ui.available_width() * 0.52);
        signer.frame(palette.ground(MARGIN)).show(ui, |ui| self.model(ui, ui.available_size()));
        CentralPanel::default().frame(palette.ground(2 * MARGIN)).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 22.0 * self.scale;
            ui.add_space(ui.available_height() * 0.22);
            ui.label(self.bold(phrases::INVITATION.text(self.language), 56.0));
            ui.label(self.plain(phrases::STEP_IN.text(self.language), 28.0));
            ui.label(self.plain(phrases::WHICH_LANGUAGE.about(self.language, self.sign_language()), 19.0).weak());
            if let Progress::Failed(cause) = &self.shared.live.progress {
                ui.colored_label(palette.fault, format!("Error: {cause}"));
            }
        });
    }
}
