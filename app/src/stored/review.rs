//! A review as it is saved. `docs/window.md` gives the format.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use polysign_pipeline::{files, language::Language, time};
use serde::{Deserialize, Serialize, Serializer};

use super::{caption::StoredCaption, set_aside};

const FORMAT: u32 = 2;
pub(crate) const EXTENSION: &str = "polysign";
/// Two days of unbroken signing take about half of this.
const MOST_BYTES: u64 = 1 << 30;
/// How much of each end of a recording tells it from others.
const SAMPLE_BYTES: u64 = 1 << 20;

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredReview {
    format: u32,
    #[serde(serialize_with = "lossy")]
    pub(crate) recording: PathBuf,
    /// By which the recording is known again after a move.
    pub(crate) fingerprint: String,
    #[serde(with = "time")]
    pub(crate) duration: Duration,
    /// The captions' language, then any second one.
    pub(crate) languages: Vec<Language>,
    /// One for each signer.
    pub(crate) tracks: Vec<StoredTrack>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredTrack {
    /// Where the signer was chosen, in fractions of the picture. With none, it is the most prominent person.
    pub(crate) signer: Option<[f32; 2]>,
    /// In order, and never overlapping.
    pub(crate) lines: Vec<StoredLine>,
    /// Where captioning goes on from.
    #[serde(with = "time")]
    pub(crate) read_to: Duration,
    pub(crate) is_complete: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredLine {
    pub(crate) caption: StoredCaption,
    /// Whether a person has written its text, which correcting a sign must then leave alone.
    pub(crate) is_typed: bool,
    /// What its text is in, where that is known.
    #[serde(default)]
    pub(crate) language: Option<Language>,
    /// The languages that it was last translated for. In format 1 those are always the review's.
    #[serde(default)]
    pub(crate) translated_for: Option<Vec<Language>>,
}

/// A name that is not Unicode must not stop the work from being saved. The recording can be found again.
fn lossy<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}

pub(crate) fn is_review(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(EXTENSION))
}

/// Its length, and a checksum of both its ends.
pub(crate) fn fingerprint(recording: &Path) -> io::Result<String> {
    let (mut file, mut bytes) = (File::open(recording)?, Vec::new());
    let length = file.metadata()?.len();
    for start in [0, length.saturating_sub(SAMPLE_BYTES)] {
        file.seek(SeekFrom::Start(start))?;
        file.by_ref().take(SAMPLE_BYTES).read_to_end(&mut bytes)?;
    }
    Ok(format!("{length:x}-{:08x}", crc32fast::hash(&bytes)))
}

/// The save before the latest.
fn backup_of(path: &Path) -> PathBuf {
    path.with_added_extension("previous")
}

impl StoredReview {
    pub(crate) fn new(
        recording: PathBuf,
        fingerprint: String,
        duration: Duration,
        languages: Vec<Language>,
        tracks: Vec<StoredTrack>,
    ) -> Self {
        Self { format: FORMAT, recording, fingerprint, duration, languages, tracks }
    }

    fn read(path: &Path) -> io::Result<Self> {
        if fs::metadata(path)?.len() > MOST_BYTES {
            return Err(io::Error::other(format!("it is larger than the limit of {} GiB", MOST_BYTES >> 30)));
        }
        let review: Self = files::parse_versioned(&fs::read(path)?, FORMAT)?;
        let is_in_order = |track: &StoredTrack| {
            track.lines.iter().flat_map(|line| [line.caption.start, line.caption.end]).is_sorted()
        };
        if review.tracks.is_empty() || review.languages.is_empty() || !review.tracks.iter().all(is_in_order) {
            return Err(io::Error::new(
                io::ErrorKind::InvalidData,
                "it is damaged (its captions are missing or out of order)",
            ));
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
            fs::create_dir_all(files::folder_of(path))?;
            files::write_whole(path, |file| {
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
