//! The state behind the window, and every command that the window can give. Nothing here draws.

pub(crate) mod conversation;
mod feed;
pub(crate) mod files;
pub(crate) mod framing;
mod helper;
pub(crate) mod kiosk;
pub(crate) mod review;
pub(crate) mod session;
pub(crate) mod settings;
pub(crate) mod studio;

use std::{
    fmt::Display,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use conversation::Conversation;
pub use feed::Feed;
use files::Prompt;
use helper::{Helper, Workshop};
use kiosk::Kiosk;
use polysign_pipeline::{
    inference::Device,
    landmarks::Landmarks,
    language::Language,
    source::{self, camera},
};
use review::Review;
use session::Session;
use settings::{Settings, SettingsFile};
use studio::Studio;

use crate::{
    cli::{Mode, SourceChoice, WindowArgs},
    setup::{self, Engine},
};

/// Asks the window to draw again, from any thread.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

/// Something that the user should know, until they dismiss it.
pub(crate) struct Notice {
    pub(crate) text: String,
    pub(crate) is_fault: bool,
}

/// What has been opened and checked before any window appears.
pub struct Launch {
    home: PathBuf,
    args: WindowArgs,
    engine: Engine,
    warnings: Vec<String>,
    settings: (SettingsFile, Option<anyhow::Error>),
    feed: Option<Feed>,
}

impl Launch {
    /// A source or vocabulary that cannot be read fails here. `home` holds the user's data.
    pub fn new(args: &WindowArgs, home: PathBuf, feed: Option<Feed>) -> Result<Self> {
        let settings = SettingsFile::open(&home);
        let feed = match (args.mode, &args.source) {
            (Mode::Review, Some(SourceChoice::Camera(_))) => anyhow::bail!("review needs a recording, not a camera"),
            (Mode::Review, Some(SourceChoice::File(path))) if !review::is_project(path) => {
                source::open(path).map(|_| None)?
            }
            (Mode::Review, _) => None,
            _ => Some(feed.map_or_else(|| Feed::chosen(args, settings.0.current.camera), Ok)?),
        };
        let (engine, warnings) = Engine::start_in(Some(&home), &args.models)?;
        Ok(Self { home, args: args.clone(), engine, warnings, settings, feed })
    }
}

/// All that the window shows.
pub struct Desk {
    pub(crate) mode: Mode,
    pub(crate) engine: Engine,
    pub(crate) session: Session,
    pub(crate) conversation: Conversation,
    pub(crate) review: Option<Review>,
    pub(crate) kiosk: Kiosk,
    pub(crate) studio: Option<Studio>,
    /// The taught word that the list of signs is playing, and its frames.
    pub(crate) shown_take: Option<(String, Vec<Landmarks>)>,
    pub(crate) prompt: Option<Prompt>,
    pub(crate) notices: Vec<Notice>,
    pub(crate) cameras: Vec<(u32, String)>,
    settings: SettingsFile,
    /// The device that the user was last told of.
    device: Device,
    args: WindowArgs,
    home: PathBuf,
    wake: Wake,
    /// Runs models, and so may be slow.
    thinker: Helper<Workshop>,
    /// Writes files, and so must never wait behind a model.
    clerk: Helper<()>,
    /// Waits for the system's file dialog.
    usher: Helper<()>,
}

impl Desk {
    /// Starts captioning, or opens the recording to review.
    pub fn start(Launch { home, args, mut engine, warnings, settings, feed }: Launch, wake: Wake) -> Result<Self> {
        let (settings, fault) = settings;
        engine.pack.vocabulary.use_built_in(settings.current.built_in_signs && !args.models.taught_only);
        let workshop = Workshop { engine: engine.clone(), examiner: None, lessons: setup::lessons(&home) };
        let mut desk = Self {
            mode: args.mode,
            session: Session::start(engine.clone(), wake.clone())?,
            conversation: Conversation::default(),
            review: None,
            kiosk: Kiosk::new(&engine.pack.vocabulary),
            studio: None,
            shown_take: None,
            prompt: None,
            notices: Vec::new(),
            cameras: Vec::new(),
            thinker: Helper::start("thinker", workshop, wake.clone())?,
            clerk: Helper::start("clerk", (), wake.clone())?,
            usher: Helper::start("dialogs", (), wake.clone())?,
            device: engine.runtime.device(),
            engine,
            settings,
            args,
            home,
            wake,
        };
        if let Some(fault) = fault {
            desk.fault(fault);
        }
        warnings.iter().chain(feed.iter().flat_map(|feed| &feed.notice)).for_each(|warning| desk.tell(warning));
        desk.session.controls.set_languages(&desk.languages());
        desk.session.switch(feed);
        if desk.mode == Mode::Review {
            desk.open_first_recording();
        }
        Ok(desk)
    }

    fn open_first_recording(&mut self) {
        let path = match &self.args.source {
            Some(SourceChoice::File(path)) => Some(path.clone()),
            _ if self.args.demo => return self.open_demo(),
            // What was open last comes back, after a crash too.
            _ => self.settings().recent.first().map(|recent| recent.project.clone()).filter(|path| path.exists()),
        };
        if let Some(path) = &path {
            self.open(path);
        }
    }

    /// Takes in what the other threads have done since the last call.
    pub fn tick(&mut self) {
        for apply in [self.thinker.results(), self.clerk.results(), self.usher.results()].into_iter().flatten() {
            apply(self);
        }
        for update in self.session.poll() {
            if self.mode == Mode::Kiosk {
                self.kiosk.see(&update, self.session.now(), &self.engine.pack.vocabulary);
            }
            self.take_captions(update);
        }
        if self.mode == Mode::Kiosk {
            self.tick_kiosk();
        }
        if std::mem::replace(&mut self.device, self.engine.runtime.device()) != self.device {
            self.tell(self.engine.runtime.reason());
        }
        self.tick_studio();
        self.tick_review();
        self.session.controls.set_paused(self.conversation.is_paused || self.studio.is_some());
    }

    /// The camera is on only in the modes that show it. The kiosk starts with nothing of the conversation, and leaves nothing.
    pub(crate) fn set_mode(&mut self, mode: Mode) {
        if mode == Mode::Kiosk && !self.conversation.entries.is_empty() {
            return self.tell("Save or clear the transcript first: the kiosk shows nothing of a conversation.");
        }
        self.studio = None;
        self.review.iter_mut().for_each(Review::pause);
        match (std::mem::replace(&mut self.mode, mode), mode) {
            (_, Mode::Review) => self.session.switch(None),
            (Mode::Review, _) => {
                let is_live = self.args.mode != Mode::Review;
                let args =
                    WindowArgs { source: self.args.source.clone().filter(|_| is_live), mode, ..self.args.clone() };
                let camera = self.settings().camera;
                self.thinker.run(
                    move |_| Feed::chosen(&args, camera),
                    |desk, feed| match feed {
                        Ok(feed) if desk.mode != Mode::Review => desk.session.switch(Some(feed)),
                        feed => drop(desk.or_fault(feed)),
                    },
                );
            }
            _ => {}
        }
        if mode == Mode::Kiosk {
            self.conversation = Conversation::default();
        }
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.settings.current
    }

    /// Changes the settings, and saves them if that made a difference.
    pub(crate) fn change_settings(&mut self, change: impl FnOnce(&mut Settings)) {
        let before = self.settings().clone();
        change(&mut self.settings.current);
        if *self.settings() == before {
            return;
        }
        if self.settings().built_in_signs != before.built_in_signs {
            let on = self.settings().built_in_signs;
            self.change_lessons(move |workshop| {
                workshop.engine.pack.vocabulary.use_built_in(on);
                Ok(None)
            });
        }
        let file = self.settings.clone();
        self.clerk.run(move |()| file.save(), |desk, outcome| desk.or_fault(outcome).unwrap_or(()));
    }

    /// The captions' language, then any second one.
    pub(crate) fn languages(&self) -> Vec<Language> {
        if let Some(review) = self.review.as_ref().filter(|_| self.mode == Mode::Review) {
            return review.project.languages.clone();
        }
        self.args.to.map_or_else(|| self.settings().languages.clone(), |language| vec![language])
    }

    /// A conversation's final captions stay as they are. A review's are written again, unless a person typed them.
    pub(crate) fn set_languages(&mut self, languages: Vec<Language>) {
        self.args.to = None;
        self.session.controls.set_languages(&languages);
        if self.mode == Mode::Review {
            self.rewrite_review(languages.clone());
        }
        self.change_settings(|settings| settings.languages = languages);
    }

    pub(crate) fn find_cameras(&mut self) {
        self.thinker.run(|_| camera::list(), |desk, cameras| desk.cameras = cameras);
    }

    /// `None` is the demo.
    pub(crate) fn use_camera(&mut self, index: Option<u32>) {
        self.session.switch(Some(index.map_or_else(Feed::demo, |index| Feed::camera(Some(index)))));
        (self.args.source, self.args.demo) = (None, index.is_none());
        self.change_settings(|settings| settings.camera = index.or(settings.camera));
    }

    pub(crate) fn tell(&mut self, text: impl Display) {
        self.notify(&text.to_string(), false);
    }

    pub(crate) fn fault(&mut self, error: impl Into<anyhow::Error>) {
        self.notify(&format!("{:#}", error.into()), true);
    }

    fn or_fault<T>(&mut self, outcome: Result<T, impl Into<anyhow::Error>>) -> Option<T> {
        outcome.map_err(|error| self.fault(error)).ok()
    }

    /// Only the last few stay.
    fn notify(&mut self, text: &str, is_fault: bool) {
        let text = polysign_pipeline::capitalised(text);
        self.notices.retain(|old| old.text != text);
        self.notices.drain(..self.notices.len().saturating_sub(2));
        self.notices.push(Notice { text, is_fault });
    }

    pub(crate) fn home(&self) -> &Path {
        &self.home
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        // Edits since the last save began still get theirs.
        self.save_review(true);
        self.clerk.finish();
    }
}
