//! What an operator can set. The words come from `--vocabulary`, as in every mode.

use std::{path::PathBuf, sync::Arc};

use anyhow::Result;
use clap::{
    Args,
    builder::{PathBufValueParser, TypedValueParser},
};
use eframe::egui::ColorImage;

/// A larger logo is shrunk to this many pixels, which is more than it is ever shown at.
const LOGO_SIDE: u32 = 512;

#[allow(missing_docs, reason = "it would become help text")]
#[derive(Debug, Clone, Default, Args)]
pub struct KioskArgs {
    /// The kiosk's heading
    #[arg(long, value_name = "TEXT")]
    pub(super) kiosk_title: Option<String>,
    /// A PNG or JPEG to show beside the kiosk's heading
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(read_logo))]
    pub(super) kiosk_logo: Option<Arc<ColorImage>>,
}

fn read_logo(path: PathBuf) -> Result<Arc<ColorImage>> {
    let mut logo = image::ImageReader::open(path)?.with_guessed_format()?.decode()?;
    if logo.width().max(logo.height()) > LOGO_SIDE {
        logo = logo.thumbnail(LOGO_SIDE, LOGO_SIDE);
    }
    let size = [logo.width(), logo.height()].map(|side| side as usize);
    Ok(Arc::new(ColorImage::from_rgba_unmultiplied(size, &logo.to_rgba8())))
}
