//! What is opened and checked before any window appears.

use std::path::PathBuf;

use anyhow::{Result, bail};
use polysign_pipeline::{language::Language, source};

use crate::{
    engine::{Engine, MakeRecogniser, ModelArgs},
    live::{Feed, SourceChoice},
    shared::Mode,
    stored::{review::is_review, settings::SettingsFile},
};

/// How the window is to start.
pub struct Options {
    pub(crate) mode: Mode,
    pub(crate) source: SourceChoice,
    pub(crate) language: Option<Language>,
    pub(crate) models: ModelArgs,
    /// A feed to caption in place of the source.
    pub feed: Option<Feed>,
    /// What reads signing in place of the models.
    pub recogniser: Option<MakeRecogniser>,
}

/// All that the window starts with.
pub struct Launch {
    pub(super) options: Options,
    pub(super) home: PathBuf,
    pub(super) engine: Engine,
    pub(super) settings: SettingsFile,
    pub(super) settings_fault: Option<anyhow::Error>,
    pub(super) warnings: Vec<String>,
}

impl Launch {
    /// A source or vocabulary that cannot be read fails here. `home` holds the user's data.
    pub fn new(mut options: Options, home: PathBuf) -> Result<Self> {
        super::memory::return_freed_blocks();
        let (settings, settings_fault) = SettingsFile::open(&home);
        match (options.mode, &options.source) {
            (Mode::Review, SourceChoice::Camera(_) | SourceChoice::Screen(_)) => {
                bail!("review needs a recording, not a camera or the screen")
            }
            (Mode::Review, SourceChoice::File(path)) if !is_review(path) => drop(source::open(path)?),
            (Mode::Conversation | Mode::Kiosk, source) if options.feed.is_none() => {
                options.feed = Some(Feed::chosen(source, settings.current.camera, options.mode == Mode::Kiosk)?);
            }
            _ => {}
        }
        let (mut engine, mut warnings) = Engine::start_in(Some(&home), &options.models)?;
        engine.pack.vocabulary.use_built_in(settings.current.built_in_signs && !options.models.taught_only);
        engine.make_recogniser = options.recogniser.take();
        warnings.extend(options.feed.as_ref().and_then(|feed| feed.notice.clone()));
        Ok(Self { options, home, engine, settings, settings_fault, warnings })
    }
}
