//! `polysign` with no command

use std::ffi::OsString;

use anyhow::Result;
use clap::{
    Args,
    builder::{OsStringValueParser, TypedValueParser},
};
use polysign_pipeline::{language::Language, source::ScreenArea};

use super::options::language;
use crate::{
    engine::ModelArgs,
    live::SourceChoice,
    shared::Mode,
    stored,
    window::{self, KioskArgs, Launch, Options},
};

#[derive(Debug, Clone, Args)]
pub struct WindowArgs {
    /// What to caption
    #[arg(long, value_name = "camera:N|screen[:WxH+X+Y]|FILE", value_parser = OsStringValueParser::new().try_map(parse_source))]
    source: Option<SourceChoice>,
    /// Caption the animated signer
    #[arg(long, conflicts_with = "source")]
    demo: bool,
    /// What the window is for
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    mode: Mode,
    /// The captions' language, in place of the one in the settings
    #[arg(long, value_parser = language(), ignore_case = true)]
    to: Option<Language>,
    #[command(flatten)]
    models: ModelArgs,
    #[command(flatten)]
    pub kiosk: KioskArgs,
}

fn parse_source(text: OsString) -> Result<SourceChoice, String> {
    if let Some(area) = text.to_str().filter(|text| ScreenArea::is_meant_by(text)) {
        return area.parse().map(SourceChoice::Screen);
    }
    match text.to_str().and_then(|text| text.strip_prefix("camera:")) {
        Some(number) => {
            number.parse().map(SourceChoice::Camera).map_err(|_| "a camera is a number, as in camera:0".into())
        }
        None => Ok(SourceChoice::File(text.into())),
    }
}

impl WindowArgs {
    pub fn options(&self) -> Options {
        let source = self.source.clone().unwrap_or(if self.demo { SourceChoice::Demo } else { SourceChoice::Usual });
        Options {
            mode: self.mode,
            source,
            language: self.to,
            models: self.models.clone(),
            feed: None,
            recogniser: None,
        }
    }
}

pub(super) fn run(args: &WindowArgs) -> Result<()> {
    window::run(Launch::new(args.options(), stored::home()?)?, args.kiosk.clone())
}
