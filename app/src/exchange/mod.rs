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
pub(crate) use cues::cues_of;
pub use cues::{Cue, Tier};
pub(crate) use output_file::OutputFile;
use polysign_pipeline::{
    inference::Device,
    utterance::{Origin, Utterance},
};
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
    /// Each signer's captions, in order. Spoken ones that come after a signer's are the speech beside the signing.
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

    /// Writes an imported EAF file again, with some of its tiers as they were edited, and this document's added.
    pub fn write_into(&self, eaf: &str, edited: &[Tier], folder: Option<&Path>, output: &mut impl Write) -> Result<()> {
        eaf::update(self, eaf, edited, folder, output)
    }

    fn is_speech(&self, track: usize) -> bool {
        track > 0 && self.signers[track].first().is_some_and(|caption| caption.origin == Origin::Spoken)
    }

    /// A signer's name, where there are several to tell apart.
    fn name_of(&self, track: usize) -> Option<String> {
        let signers: Vec<_> = (0..self.signers.len()).filter(|&other| !self.is_speech(other)).collect();
        let place = signers.iter().position(|&other| other == track).filter(|_| signers.len() > 1)?;
        Some(format!("Signer {}", place + 1))
    }

    fn in_order(&self) -> Vec<(Option<String>, &Utterance)> {
        let each = self.signers.iter().enumerate();
        let mut all: Vec<_> =
            each.flat_map(|(signer, own)| own.iter().map(move |&it| (self.name_of(signer), it))).collect();
        all.sort_by_key(|(_, caption)| caption.start);
        all
    }
}

/// An SRT, WebVTT or EAF file, with the line breaks and the empty cues that an editor needs.
#[derive(Debug, Clone)]
pub struct Import {
    /// The file's name.
    pub name: String,
    /// Each has cues or warnings, and one of sentences comes first if there is one.
    pub tiers: Vec<Tier>,
    /// The whole of an EAF file, for [`Document::write_into`].
    pub eaf: Option<String>,
}

impl Import {
    /// Its times are those of `recording`, since an EAF file may give each of its media another origin.
    pub fn read(path: &Path, recording: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Self::parse(&text_file::read(path)?, &name, recording).with_context(|| format!("cannot use {}", path.display()))
    }

    /// The same, from a file's text and name.
    pub fn parse(text: &str, name: &str, recording: &Path) -> Result<Self> {
        let eaf = text.trim_start().starts_with('<').then(|| text.to_owned());
        let mut tiers = if eaf.is_some() { eaf::parse(text, recording)? } else { vec![subtitles::parse(text, name)?] };
        for tier in &mut tiers {
            tier.cues.sort_by_key(|cue| cue.start);
        }
        tiers.sort_by_key(|tier| {
            !["sentence", "translation"].iter().any(|word| tier.name.to_lowercase().contains(word))
        });
        Ok(Self { name: name.to_owned(), tiers: worth_having(tiers)?, eaf })
    }

    /// Only the cues that say something, each on one line.
    pub fn into_texts(mut self) -> Result<Vec<Tier>> {
        for tier in &mut self.tiers {
            tier.cues.retain(|cue| !cue.text.is_empty());
            tier.cues.iter_mut().for_each(|cue| cue.text = cues::plain(&cue.text));
        }
        worth_having(self.tiers)
    }
}

fn worth_having(mut tiers: Vec<Tier>) -> Result<Vec<Tier>> {
    tiers.retain(|tier| !tier.cues.is_empty() || !tier.warnings.is_empty());
    let cause = tiers.iter().flat_map(|tier| &tier.warnings).next().map_or(String::new(), |it| format!(": {it}"));
    anyhow::ensure!(tiers.iter().any(|tier| !tier.cues.is_empty()), "it holds no captions{cause}");
    Ok(tiers)
}

/// The texts of an SRT, WebVTT or EAF file that is named as its recording is.
pub fn read(path: &Path) -> Result<Vec<Tier>> {
    Import::read(path, path)?.into_texts().with_context(|| format!("cannot use {}", path.display()))
}

/// The same, from a file's text and name.
pub fn parse(text: &str, name: &str) -> Result<Vec<Tier>> {
    Import::parse(text, name, Path::new(name))?.into_texts()
}
