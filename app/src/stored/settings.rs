//! What the user has chosen, from one run to the next.

use std::{
    fs, io,
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow};
use polysign_pipeline::{
    files,
    language::{Language, QUICK_PHRASES},
};
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;
/// Of the two people in a conversation, until they are given others.
pub(crate) const NAMES: [&str; 2] = ["Signer", "Speaker"];
pub(crate) const CAPTION_SIZES: RangeInclusive<f32> = 22.0..=72.0;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Theme {
    #[default]
    Dark,
    Light,
    HighContrast,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Recent {
    pub(crate) name: String,
    pub(crate) project: PathBuf,
}

/// A field that a file lacks gets its default, so adding one needs no new format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[allow(clippy::struct_excessive_bools, reason = "each is a switch of its own")]
pub(crate) struct Settings {
    format: u32,
    pub(crate) theme: Theme,
    pub(crate) caption_size: f32,
    /// The captions' language, then any second one.
    pub(crate) languages: Vec<Language>,
    pub(crate) quick_phrases: [String; 6],
    pub(crate) camera: Option<u32>,
    /// What the signer is called in a conversation, then the other person.
    pub(crate) names: [String; 2],
    pub(crate) is_microphone_on: bool,
    /// The input's id, or `None` for the system's default.
    pub(crate) microphone: Option<String>,
    /// The folder of a Whisper to use in place of the one that is downloaded.
    pub(crate) speech_model: Option<PathBuf>,
    /// Whether the signer's lines are spoken after a pause, with no key.
    pub(crate) speaks_automatically: bool,
    pub(crate) shows_heatmaps: bool,
    /// Where the current caption is kept, for OBS.
    pub(crate) caption_file: Option<PathBuf>,
    pub(crate) built_in_signs: bool,
    /// Whether the user has been told that this does not replace an interpreter.
    pub(crate) knows_limits: bool,
    /// The reviews that were open last, newest first.
    pub(crate) recent: Vec<Recent>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            format: FORMAT,
            theme: Theme::default(),
            caption_size: 40.0,
            languages: vec![Language::En],
            quick_phrases: QUICK_PHRASES.map(str::to_owned),
            camera: None,
            names: Default::default(),
            is_microphone_on: false,
            microphone: None,
            speech_model: None,
            speaks_automatically: false,
            shows_heatmaps: true,
            caption_file: None,
            built_in_signs: true,
            knows_limits: false,
            recent: Vec::new(),
        }
    }
}

impl Settings {
    /// What a person in a conversation is called, by their number.
    pub(crate) fn name(&self, speaker: usize) -> &str {
        Some(self.names[speaker].trim()).filter(|name| !name.is_empty()).unwrap_or(NAMES[speaker])
    }
}

#[derive(Clone)]
pub(crate) struct SettingsFile {
    pub(crate) current: Settings,
    /// `None` if the file there could not be read, and so must not be replaced.
    path: Option<PathBuf>,
}

impl SettingsFile {
    /// Gives the defaults where the file cannot be used, with the reason. A damaged file is set aside.
    pub(crate) fn open(home: &Path) -> (Self, Option<anyhow::Error>) {
        let path = home.join("settings.json");
        let defaults = |path| Self { current: Settings::default(), path };
        match fs::read(&path).and_then(|json| files::parse_versioned::<Settings>(&json, FORMAT)) {
            Ok(mut current) => {
                current.caption_size = current.caption_size.clamp(*CAPTION_SIZES.start(), *CAPTION_SIZES.end());
                current.languages = current
                    .languages
                    .get(..current.languages.len().clamp(1, 2))
                    .map_or(vec![Language::En], <[_]>::to_vec);
                (Self { current, path: Some(path) }, None)
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => (defaults(Some(path)), None),
            Err(error) => {
                let is_aside = error.kind() == io::ErrorKind::InvalidData && super::set_aside(&path).is_ok();
                let fault = anyhow!("cannot use {}: {error}. The default settings are in use.", path.display());
                (defaults(is_aside.then_some(path)), Some(fault))
            }
        }
    }

    pub(crate) fn save(&self) -> Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        let outcome = files::write_private(path, |file| Ok(serde_json::to_writer_pretty(file, &self.current)?));
        outcome.with_context(|| format!("cannot save the settings in {}", path.display()))
    }
}
