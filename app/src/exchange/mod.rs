//! Files that pass between Polysign and other programs: subtitles, annotations, JSON, tables and plain text.

mod cues;
mod eaf;
mod json;
mod output_file;
mod subtitles;
pub(crate) mod table;
pub(crate) mod text_file;

use std::{
    io::{self, Write},
    path::Path,
    time::Duration,
};

use anyhow::{Context, Result};
use clap::ValueEnum;
pub use cues::Cue;
pub(crate) use output_file::OutputFile;
use polysign_pipeline::{inference::Device, utterance::Utterance};
pub(crate) use subtitles::time_of;

/// A way of writing captions.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// One caption a line
    #[default]
    Txt,
    /// SubRip subtitles
    Srt,
    /// WebVTT subtitles
    Vtt,
    /// ELAN annotations, with tiers for sentences, signs, hand shapes and mouthings
    Eaf,
    /// One input a line, with all the evidence
    Json,
}

impl Format {
    /// What its files end with.
    pub fn extension(self) -> &'static str {
        ["txt", "srt", "vtt", "eaf", "json"][self as usize]
    }
}

/// One recording's captions.
pub struct Document<'a> {
    /// The recording, as the user named it.
    pub input: &'a Path,
    /// How long it is.
    pub duration: Duration,
    /// What it was tracked on.
    pub device: Device,
    /// Each signer's captions, in order.
    pub signers: Vec<Vec<&'a Utterance>>,
}

impl Document<'_> {
    /// Writes it. `folder` is where the file will be, if that is known.
    pub fn write(&self, format: Format, folder: Option<&Path>, output: &mut impl Write) -> io::Result<()> {
        match format {
            Format::Txt => self.in_order().iter().try_for_each(|(signer, caption)| {
                let name = signer.as_ref().map_or(String::new(), |name| format!("{name}: "));
                writeln!(output, "{name}{}", cues::plain(&caption.marked_text()))
            }),
            Format::Srt | Format::Vtt => subtitles::write(self, format, output),
            Format::Eaf => eaf::write(self, folder, output),
            Format::Json => json::write(self, output),
        }
    }

    /// A signer's name, where there are several to tell apart.
    fn name_of(&self, signer: usize) -> Option<String> {
        (self.signers.len() > 1).then(|| format!("Signer {}", signer + 1))
    }

    fn in_order(&self) -> Vec<(Option<String>, &Utterance)> {
        let each = self.signers.iter().enumerate();
        let mut all: Vec<_> =
            each.flat_map(|(signer, own)| own.iter().map(move |&it| (self.name_of(signer), it))).collect();
        all.sort_by_key(|(_, caption)| caption.start);
        all
    }
}

/// A run of cues from someone else's file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tier {
    /// Its name in an EAF file, or else the file's.
    pub name: String,
    /// In order of their starts.
    pub cues: Vec<Cue>,
}

/// Reads an SRT, WebVTT or EAF file. Each tier has some cues, and one of sentences comes first if there is one.
pub fn read(path: &Path) -> Result<Vec<Tier>> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    parse(&text_file::read(path)?, &name).with_context(|| format!("cannot use {}", path.display()))
}

/// The same, from a file's text and name.
pub fn parse(text: &str, name: &str) -> Result<Vec<Tier>> {
    let mut tiers = if text.trim_start().starts_with('<') {
        eaf::parse(text)?
    } else {
        vec![Tier { name: name.to_owned(), cues: subtitles::parse(text)? }]
    };
    for tier in &mut tiers {
        tier.cues.retain(|cue| !cue.text.is_empty());
        tier.cues.sort_by_key(|cue| cue.start);
    }
    tiers.retain(|tier| !tier.cues.is_empty());
    tiers.sort_by_key(|tier| !["sentence", "translation"].iter().any(|word| tier.name.to_lowercase().contains(word)));
    anyhow::ensure!(!tiers.is_empty(), "it holds no captions");
    Ok(tiers)
}
