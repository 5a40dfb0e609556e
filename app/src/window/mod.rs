//! The window: it holds the features, gives each its turn, and carries out their requests.

mod frame;
mod launch;
mod memory;
mod settings;
mod storage;
mod top_bar;

use std::{cell::RefCell, mem, path::Path, sync::Arc};

use anyhow::{Result, anyhow};
use eframe::egui::{self, Context, Event, Ui, ViewportCommand};
use frame::{Frame, LEAST_SIZE, SIZE, Shape};
pub use launch::{Launch, Options};
use polysign_pipeline::inference::Device;
use settings::SettingsDialog;
use storage::Storage;

pub use crate::kiosk::KioskArgs;
use crate::{
    conversation::{self, Conversation},
    engine::MakeListener,
    jobs::{self, Job, Wake, Worker},
    kiosk::Kiosk,
    live::{LiveCommand, Session, SourceChoice},
    review::Review,
    shared::{Mode, Request, Shared},
    stored::{Stored, settings::Settings},
    teaching::{self, Purpose, Teaching},
    ui::{dialog::dialog, notices::Notices, picture::Picture, theme},
};

/// Opens the window, and returns when it closes.
pub(crate) fn run(launch: Launch, kiosk_args: KioskArgs) -> Result<()> {
    let icon = eframe::icon_data::from_png_bytes(include_bytes!("../../../assets/polysign.png"))?;
    let viewport = egui::ViewportBuilder::default().with_inner_size(SIZE).with_min_inner_size(LEAST_SIZE);
    let options =
        eframe::NativeOptions { viewport: viewport.with_app_id("polysign").with_icon(icon), ..Default::default() };
    let create: eframe::AppCreator<'_> =
        Box::new(move |creation| Ok(Box::new(Window::new(&creation.egui_ctx, launch, kiosk_args))));
    eframe::run_native("Polysign", options, create)
        .map_err(|error| anyhow!("cannot open a window: {error}; `polysign translate` needs no display"))
}

impl Launch {
    /// Has recordings' speech written by this, in place of the speech model.
    pub fn set_listener(&mut self, make: MakeListener) {
        self.engine.make_listener = Some(make);
    }
}

/// The three modes, and their dialogs.
pub struct Window {
    mode: Mode,
    conversation: Conversation,
    review: Review,
    /// It exists only in its own mode.
    kiosk: Option<Kiosk>,
    kiosk_args: KioskArgs,
    teaching: Teaching,
    shared: Shared,
    notices: Notices,
    frame: Frame,
    started_as: Mode,
    settings_dialog: Option<SettingsDialog>,
    storage: Storage,
    is_closing: bool,
    /// The device that the user was last told of.
    device: Device,
    settings_saves: Vec<Job<()>>,
}

impl Window {
    /// Starts captioning, or opens the recording to review.
    pub fn new(context: &Context, launch: Launch, kiosk_args: KioskArgs) -> Self {
        let Launch { options, home, engine, settings, settings_fault, warnings } = launch;
        let Options { mode, source, language, feed, .. } = options;
        theme::install_fonts(context);
        let own = context.clone();
        let wake: Wake = Arc::new(move || own.request_repaint());
        // A recording that was given to review is not also the live source.
        let is_reviewed = mode == Mode::Review && matches!(source, SourceChoice::File(_));
        let mut live = Session::new(&engine, if is_reviewed { SourceChoice::Usual } else { source.clone() }, &wake);
        live.switch(feed.filter(|_| mode != Mode::Review));
        let shared = Shared {
            engine,
            live,
            preview: Picture::default(),
            settings_file: settings,
            language_option: language,
            home,
            files: Worker::new("files", (), &wake),
            wake,
            requests: RefCell::default(),
        };
        if let Some(fault) = settings_fault {
            shared.fault(fault);
        }
        for warning in warnings.iter().filter(|_| mode != Mode::Kiosk) {
            shared.tell(warning);
        }
        let mut review = Review::new(&shared);
        if mode == Mode::Review {
            review.open_first(&shared, &source);
        }
        Self {
            mode,
            conversation: Conversation::new(&shared),
            review,
            kiosk: (mode == Mode::Kiosk).then(|| Kiosk::open(&shared, &kiosk_args, &warnings)),
            kiosk_args,
            teaching: Teaching::new(&shared),
            notices: Notices::default(),
            frame: Frame::new(),
            started_as: mode,
            settings_dialog: None,
            storage: Storage::default(),
            is_closing: false,
            device: shared.engine.runtime.device(),
            settings_saves: Vec::new(),
            shared,
        }
    }

    /// Takes a file that was dropped on the window.
    pub fn receive(&mut self, path: &Path) {
        if self.mode != Mode::Kiosk {
            self.review.receive(&self.shared, path);
        }
    }

    /// How many pictures have been put on show, by which the benchmark times a seek.
    pub fn pictures_shown(&self) -> usize {
        self.shared.preview.taken + self.review.pictures_shown()
    }

    /// Takes in what the jobs have done since the last frame.
    fn tick(&mut self) {
        let signed = self.shared.live.poll();
        let shared = &self.shared;
        let mut signed = shared.or_fault(signed).unwrap_or_default();
        if let Some(kiosk) = &mut self.kiosk {
            kiosk.tick(shared, mem::take(&mut signed));
        }
        self.conversation.tick(shared, signed, self.mode == Mode::Conversation);
        self.review.tick(shared);
        self.teaching.tick(shared);
        if self.storage.tick(shared) {
            // This also has the lessons read again.
            self.teaching.apply(teaching::Command::UseBuiltInSigns(shared.settings().built_in_signs), shared);
        }
        for outcome in jobs::all_finished(&mut self.settings_saves) {
            shared.or_fault(outcome);
        }
        if mem::replace(&mut self.device, shared.engine.runtime.device()) != self.device {
            shared.tell(shared.engine.runtime.reason());
        }
    }

    fn carry_out_requests(&mut self, context: &Context) {
        // Carrying one out may make another.
        while !self.shared.requests.get_mut().is_empty() {
            for request in self.shared.requests.take() {
                self.carry_out(context, request);
            }
        }
        self.shared.live.hold(self.teaching.is_recording());
    }

    fn carry_out(&mut self, context: &Context, request: Request) {
        let shared = &mut self.shared;
        match request {
            Request::Notify(notice) => self.notices.add(&notice),
            Request::ChangeSettings(change) => self.change_settings(change),
            Request::SetMode(mode) => self.set_mode(mode),
            // A conversation's final captions stay as they are.
            Request::SetLanguages(languages) => {
                shared.language_option = None;
                if self.mode == Mode::Review {
                    self.review.set_languages(&languages);
                }
                self.change_settings(|settings| settings.languages = languages);
            }
            Request::Live(command) => shared.live.apply(command),
            Request::Teach(lesson) => self.teaching.apply(teaching::Command::Teach(lesson), shared),
            Request::SetVocabulary(vocabulary) => {
                shared.live.set_vocabulary((*vocabulary).clone());
                shared.engine.pack.vocabulary = *vocabulary;
            }
            Request::OpenTeaching => self.teaching.apply(teaching::Command::OpenRecorder(Purpose::Teach), shared),
            Request::OpenLookUp => self.teaching.apply(teaching::Command::OpenRecorder(Purpose::LookUp), shared),
            Request::OpenSignList => self.teaching.apply(teaching::Command::OpenSignList, shared),
            Request::OpenSettings => self.settings_dialog = Some(SettingsDialog::default()),
            Request::Delete(kind) => self.delete(kind),
            Request::LeaveKiosk if self.started_as != Mode::Kiosk => self.set_mode(Mode::Conversation),
            Request::Close if !self.conversation.may_close(shared) => {}
            Request::LeaveKiosk | Request::Close => {
                self.is_closing = true;
                context.send_viewport_cmd(ViewportCommand::Close);
            }
        }
    }

    /// The camera is on only in the modes that show it.
    fn set_mode(&mut self, mode: Mode) {
        let shared = &mut self.shared;
        if mode == Mode::Kiosk && self.conversation.has_transcript() {
            return shared.tell("Save or clear the transcript first: the kiosk shows nothing of a conversation.");
        }
        self.teaching.apply(teaching::Command::Close, shared);
        self.review.pause();
        match (mem::replace(&mut self.mode, mode), mode) {
            (_, Mode::Review) => shared.live.switch(None),
            (Mode::Review, _) => shared.live.reopen(shared.settings_file.current.camera, mode == Mode::Kiosk),
            _ => {}
        }
        self.kiosk = (mode == Mode::Kiosk).then(|| {
            self.conversation.clear(shared);
            shared.request(Request::Live(LiveCommand::SetPaused(false)));
            Kiosk::open(shared, &self.kiosk_args, &[])
        });
    }

    /// What is in use is let go first, or it would be saved again.
    fn delete(&mut self, kind: Stored) {
        match kind {
            Stored::Lessons => {}
            Stored::Reviews => {
                self.review.save_now(&self.shared);
                self.review = Review::new(&self.shared);
                self.change_settings(|settings| settings.recent.clear());
            }
            Stored::Settings => {
                self.shared.settings_file.current = Settings::default();
                self.settings_dialog = None;
            }
        }
        self.storage.delete(&self.shared, kind);
    }

    fn change_settings(&mut self, change: impl FnOnce(&mut Settings)) {
        let before = self.shared.settings().clone();
        change(&mut self.shared.settings_file.current);
        let (shared, settings) = (&self.shared, self.shared.settings());
        if settings.built_in_signs != before.built_in_signs {
            self.teaching.apply(teaching::Command::UseBuiltInSigns(settings.built_in_signs), shared);
        }
        if *settings != before {
            let file = shared.settings_file.clone();
            self.settings_saves.push(shared.files.run_to_end("save the settings", move |()| file.save()));
        }
    }

    fn show(&mut self, ui: &mut Ui, shape: Shape) {
        let shared = &self.shared;
        if let Some(kiosk) = &mut self.kiosk {
            return kiosk.show(ui, shared);
        } else if shape == Shape::Strip {
            self.notices.show(ui);
            return self.conversation.show(ui, shared, true);
        }
        let languages = self.review.languages().filter(|_| self.mode == Mode::Review).unwrap_or(shared.languages());
        top_bar::show(ui, shared, self.mode, languages);
        self.notices.show(ui);
        self.conversation.show(ui, shared, self.mode == Mode::Conversation);
        self.review.show(ui, shared, self.mode == Mode::Review);
        self.teaching.show(ui, shared);
        self.settings_dialog
            .take_if(|own| !dialog(ui, "Settings", 620.0, |ui| own.show(ui, shared, &mut self.storage)));
    }
}

impl eframe::App for Window {
    fn logic(&mut self, context: &Context, _frame: &mut eframe::Frame) {
        for file in context.input(|input| input.raw.dropped_files.clone()).iter().take(1) {
            self.receive(file.path());
        }
        self.tick();
        self.carry_out_requests(context);
        let is_asked_to_close = context.input(|input| input.viewport().close_requested()) && !self.is_closing;
        if is_asked_to_close
            && (self.mode == Mode::Kiosk || !self.review.may_close() || !self.conversation.may_close(&self.shared))
        {
            // The question must be seen.
            self.conversation.leave_strip();
            for command in [ViewportCommand::CancelClose, ViewportCommand::Minimized(false), ViewportCommand::Focus] {
                context.send_viewport_cmd(command);
            }
        }
    }

    fn ui(&mut self, ui: &mut Ui, _frame: &mut eframe::Frame) {
        let shared = &mut self.shared;
        ui.input_mut(|input| drop_text_of_shortcuts(&mut input.events));
        theme::apply(ui, shared.settings().theme);
        let shape = match self.mode {
            Mode::Kiosk => Shape::FullScreen,
            Mode::Conversation if self.conversation.is_strip() => Shape::Strip,
            _ => Shape::Ordinary,
        };
        self.frame.set_shape(ui.ctx(), shape, conversation::strip_height(shared.settings().caption_size));
        shared.preview.is_screen = shared.live.is_screen;
        shared.preview.take(ui.ctx(), shared.live.picture.take(), shared.live.has_pictures);
        self.show(ui, shape);
        if !self.shared.requests.get_mut().is_empty() {
            ui.ctx().request_repaint();
        }
        self.carry_out_requests(ui.ctx());
    }
}

/// A key that is pressed with Alt also arrives as text, which a field would take even if no shortcut is there for it.
/// macOS types characters with that key, so there only a shortcut that is taken loses its text.
fn drop_text_of_shortcuts(events: &mut Vec<Event>) {
    let mut is_shortcut = false;
    events.retain(|event| {
        if let Event::Key { modifiers, pressed: true, .. } = event {
            // Windows gives AltGr, which types, as Ctrl with Alt.
            is_shortcut = modifiers.alt && !modifiers.ctrl && !cfg!(target_os = "macos");
        }
        !(matches!(event, Event::Text(_)) && mem::take(&mut is_shortcut))
    });
}

impl Drop for Window {
    fn drop(&mut self) {
        // The worker of files finishes this when it is dropped in its turn.
        self.review.save_now(&self.shared);
        self.conversation.end(&self.shared);
    }
}
