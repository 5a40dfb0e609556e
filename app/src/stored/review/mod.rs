//! A review as it is saved. `docs/review.md` gives the format.

mod format_1;
mod recording;

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use polysign_pipeline::{files, language::Language, time};
pub(crate) use recording::Recording;
use serde::{Deserialize, Serialize};

use super::{caption::StoredCaption, set_aside};

const FORMAT: u32 = 2;
pub(crate) const EXTENSION: &str = "polysign";
/// Two days of unbroken signing take about half of this.
const MOST_BYTES: u64 = 1 << 30;

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredReview {
    format: u32,
    #[serde(flatten)]
    pub(crate) recording: Recording,
    #[serde(with = "time")]
    pub(crate) duration: Duration,
    /// The captions' language, then any second one.
    pub(crate) languages: Vec<Language>,
    /// One for each signer, and one for the speech.
    pub(crate) tracks: Vec<StoredTrack>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredTrack {
    #[serde(default)]
    pub(crate) is_speech: bool,
    /// Where the signer was chosen, in fractions of the picture. With none, it is whoever signs.
    pub(crate) signer: Option<[f32; 2]>,
    /// In order, and never overlapping.
    pub(crate) lines: Vec<StoredLine>,
    /// Where captioning goes on from.
    #[serde(with = "time")]
    pub(crate) read_to: Duration,
    pub(crate) is_complete: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) imported: Option<Imported>,
}

/// The file that a track's captions or signs came from.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Imported {
    /// The whole of it, if it was an EAF file, so that it can go out again with all its tiers.
    pub(crate) eaf: Option<String>,
    /// The names of the tiers.
    pub(crate) captions: Option<String>,
    pub(crate) signs: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredLine {
    pub(crate) caption: StoredCaption,
    /// Whether a person has written its text, which correcting a sign must then leave alone.
    pub(crate) is_typed: bool,
    /// Whether a person has changed its signs.
    #[serde(default)]
    pub(crate) is_glossed: bool,
    /// What its text is in, where that is known.
    #[serde(default)]
    pub(crate) language: Option<Language>,
    /// The languages that it was last translated for.
    #[serde(default)]
    pub(crate) translated_for: Vec<Language>,
}

pub(crate) fn is_review(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(EXTENSION))
}

/// Deletes a review, with the save before it and any damaged ones that were set aside.
pub(crate) fn delete(path: &Path) -> Result<()> {
    let delete = || {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        for entry in fs::read_dir(files::folder_of(path))? {
            let other = entry?.file_name();
            let is_own = |rest: &str| ["", ".previous"].contains(&rest) || rest.starts_with(".damaged-");
            if other.to_string_lossy().strip_prefix(&*name).is_some_and(is_own) {
                fs::remove_file(path.with_file_name(other))?;
            }
        }
        io::Result::Ok(())
    };
    delete().with_context(|| format!("cannot delete {}", path.display()))
}

/// The save before the latest.
fn backup_of(path: &Path) -> PathBuf {
    path.with_added_extension("previous")
}

impl StoredReview {
    pub(crate) fn new(
        recording: Recording,
        duration: Duration,
        languages: Vec<Language>,
        tracks: Vec<StoredTrack>,
    ) -> Self {
        Self { format: FORMAT, recording, duration, languages, tracks }
    }

    fn read(path: &Path) -> io::Result<Self> {
        if fs::metadata(path)?.len() > MOST_BYTES {
            return Err(io::Error::other(format!("it is larger than the limit of {} GiB", MOST_BYTES >> 30)));
        }
        let mut review: Self = files::parse_versioned(&fs::read(path)?, FORMAT)?;
        let is_in_order = |track: &StoredTrack| {
            track.lines.iter().flat_map(|line| [line.caption.start, line.caption.end]).is_sorted()
        };
        if review.tracks.first().is_none_or(|first| first.is_speech)
            || review.languages.is_empty()
            || !review.tracks.iter().all(is_in_order)
        {
            return Err(io::Error::new(
                io::ErrorKind::InvalidData,
                "it is damaged (its captions are missing or out of order)",
            ));
        }
        if review.format == 1 {
            format_1::migrate(&mut review);
        }
        Ok(review)
    }

    /// Reads a saved review. If it is damaged, the save before it takes its place, and the second value says so.
    /// One that is `disposable` is set aside even with no such save, which gives `None`.
    pub(crate) fn open(path: &Path, disposable: bool) -> Result<(Option<Self>, Option<String>)> {
        let about = || format!("cannot open {}", path.display());
        match Self::read(path) {
            Ok(review) => Ok((Some(review), None)),
            Err(error) if error.kind() == io::ErrorKind::NotFound && disposable => {
                Ok((Self::read(&backup_of(path)).ok(), None))
            }
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                let backup = Self::read(&backup_of(path)).ok();
                if backup.is_none() && !disposable {
                    bail!("{}: {error}", about());
                }
                let (aside, remedy) = (
                    set_aside(path).with_context(about)?,
                    if backup.is_some() { "the save before it is back" } else { "captioning starts again" },
                );
                Ok((backup, Some(format!("{}: {error}. It is kept as {}, and {remedy}.", about(), aside.display()))))
            }
            Err(error) => Err(error).with_context(about),
        }
    }

    pub(crate) fn write(&self, output: impl io::Write) -> io::Result<()> {
        Ok(serde_json::to_writer(output, self)?)
    }

    pub(crate) fn save(&self, path: &Path) -> Result<()> {
        let save = || {
            files::write_private(path, |file| {
                self.write(&mut *file)?;
                io::Write::flush(file)?;
                // Keep a hard link to the old file as a backup.
                if path.exists() {
                    fs::remove_file(backup_of(path)).ok();
                    fs::hard_link(path, backup_of(path)).ok();
                }
                Ok(())
            })
        };
        save().with_context(|| format!("cannot save the review in {}", path.display()))
    }
}
