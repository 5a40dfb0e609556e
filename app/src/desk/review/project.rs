//! A review as it is saved. `docs/window.md` gives the format.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use glam::Vec2;
use polysign_pipeline::{captions::Caption, files, language::Language, time};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::desk::files::set_aside;

const FORMAT: u32 = 1;
pub(crate) const EXTENSION: &str = "polysign";
/// Two days of unbroken signing take about half of this.
const MOST_BYTES: u64 = 1 << 30;
/// How much of each end of a recording tells it from others.
const SAMPLE_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Project {
    format: u32,
    #[serde(serialize_with = "lossy")]
    pub(crate) recording: PathBuf,
    /// By which the recording is known again after a move.
    pub(super) fingerprint: String,
    #[serde(with = "time")]
    pub(crate) duration: Duration,
    /// The captions' language, then any second one.
    pub(crate) languages: Vec<Language>,
    /// One for each signer.
    pub(crate) tracks: Vec<Track>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Track {
    /// Where the signer was chosen, in fractions of the picture. With none, it is the most prominent person.
    pub(super) signer: Option<Vec2>,
    /// In order, and never overlapping. They are shared, so that a copy to save or undo costs next to nothing.
    #[serde(serialize_with = "unshared", deserialize_with = "shared")]
    pub(crate) lines: Vec<Arc<Line>>,
    /// Where captioning goes on from.
    #[serde(with = "time")]
    pub(super) read_to: Duration,
    pub(crate) is_complete: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Line {
    pub(crate) caption: Caption,
    /// Whether a person has written its text, which correcting a sign must then leave alone.
    pub(super) is_typed: bool,
}

/// A name that is not Unicode must not stop the work from being saved. The recording can be found again.
fn lossy<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}

fn unshared<S: Serializer>(lines: &[Arc<Line>], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(lines.iter().map(Arc::as_ref))
}

fn shared<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Arc<Line>>, D::Error> {
    Ok(Vec::deserialize(deserializer)?.into_iter().map(Arc::new).collect())
}

pub(crate) fn is_project(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(EXTENSION))
}

/// Its length, and a checksum of both its ends.
pub(super) fn fingerprint(recording: &Path) -> io::Result<String> {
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

impl Project {
    pub(super) fn new(recording: PathBuf, fingerprint: String, duration: Duration, languages: Vec<Language>) -> Self {
        Self { format: FORMAT, recording, fingerprint, duration, languages, tracks: vec![Track::default()] }
    }

    fn read(path: &Path) -> io::Result<Self> {
        if fs::metadata(path)?.len() > MOST_BYTES {
            return Err(io::Error::other(format!("it is larger than the limit of {} GiB", MOST_BYTES >> 30)));
        }
        let project: Self = files::parse_versioned(&fs::read(path)?, FORMAT)?;
        let is_in_order =
            |track: &Track| track.lines.iter().flat_map(|line| [line.caption.start, line.caption.end]).is_sorted();
        if project.tracks.is_empty() || project.languages.is_empty() || !project.tracks.iter().all(is_in_order) {
            return Err(io::Error::new(
                io::ErrorKind::InvalidData,
                "it is damaged (its captions are missing or out of order)",
            ));
        }
        Ok(project)
    }

    /// Reads a saved review. If it is damaged, the save before it takes its place, and the second value says so.
    /// One that is `disposable` is set aside even with no such save, which gives `None`.
    pub(super) fn open(path: &Path, disposable: bool) -> Result<(Option<Self>, Option<String>)> {
        let about = || format!("cannot open {}", path.display());
        match Self::read(path) {
            Ok(project) => Ok((Some(project), None)),
            Err(error) if error.kind() == io::ErrorKind::NotFound && disposable => {
                Ok((Self::read(&backup_of(path)).ok(), None))
            }
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                let backup = Self::read(&backup_of(path)).ok();
                if backup.is_none() && !disposable {
                    bail!("{}: {error}", about());
                }
                let (aside, cure) = (
                    set_aside(path).with_context(about)?,
                    if backup.is_some() { "the save before it is back" } else { "captioning starts again" },
                );
                Ok((backup, Some(format!("{}: {error}. It is kept as {}, and {cure}.", about(), aside.display()))))
            }
            Err(error) => Err(error).with_context(about),
        }
    }

    pub(super) fn write(&self, output: impl io::Write) -> io::Result<()> {
        Ok(serde_json::to_writer(output, self)?)
    }

    pub(super) fn save(&self, path: &Path) -> Result<()> {
        let save = || {
            fs::create_dir_all(files::folder_of(path))?;
            files::write_whole(path, |file| {
                self.write(&mut *file)?;
                io::Write::flush(file)?;
                // A second name for the old file, which the new one is about to take the first from.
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
