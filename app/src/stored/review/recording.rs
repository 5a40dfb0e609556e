//! How a review knows its recording: after a move, and from another that begins and ends alike.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom},
    path::{self, Path, PathBuf},
    time::{Duration, UNIX_EPOCH},
};

use polysign_pipeline::files::file_hash;
use serde::{Deserialize, Serialize, Serializer};

/// How much of each end of a recording goes into its fingerprint.
const SAMPLE_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Recording {
    #[serde(rename = "recording", serialize_with = "lossy")]
    pub(crate) path: PathBuf,
    /// It is quick to take, and names the review's file. Two recordings may share one.
    pub(crate) fingerprint: String,
    /// Of all its bytes. Format 1 has none, and nor has a new review until they have been read.
    #[serde(default)]
    sha256: Option<String>,
    /// When the file at `path` was last written. While that stays, it need not be read whole again.
    #[serde(default)]
    modified: Option<Duration>,
}

/// A name that is not Unicode must not stop the work from being saved. The recording can be found again.
fn lossy<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}

/// Its length, and a checksum of both its ends.
fn fingerprint(recording: &Path) -> io::Result<String> {
    let (mut file, mut bytes) = (File::open(recording)?, Vec::new());
    let length = file.metadata()?.len();
    for start in [0, length.saturating_sub(SAMPLE_BYTES)] {
        file.seek(SeekFrom::Start(start))?;
        file.by_ref().take(SAMPLE_BYTES).read_to_end(&mut bytes)?;
    }
    Ok(format!("{length:x}-{:08x}", crc32fast::hash(&bytes)))
}

impl Recording {
    /// Reads only its ends.
    pub(crate) fn at(path: &Path) -> io::Result<Self> {
        let modified = fs::metadata(path)?.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        Ok(Self { path: path::absolute(path)?, fingerprint: fingerprint(path)?, sha256: None, modified })
    }

    pub(crate) fn is_hashed(&self) -> bool {
        self.sha256.is_some()
    }

    /// Reads all of it, unless that has been done.
    pub(crate) fn hash(&mut self) -> io::Result<&str> {
        Ok(match &mut self.sha256 {
            Some(hash) => hash,
            unknown => unknown.insert(file_hash(&self.path)?),
        })
    }

    /// Whether a file that is on the disk now is this recording. It is read whole only where that is in doubt, and
    /// keeps the hash if it is.
    pub(crate) fn is(&self, file: &mut Self) -> io::Result<bool> {
        if file.fingerprint != self.fingerprint {
            return Ok(false);
        }
        let is_untouched = file.path == self.path && self.modified.is_none_or(|time| Some(time) == file.modified);
        match &self.sha256 {
            Some(own) if is_untouched => file.sha256 = Some(own.clone()),
            Some(own) => return Ok(file.hash()? == own),
            // With no hash, the file that is still in the old place is the one to compare with.
            None if file.path != self.path && fingerprint(&self.path).is_ok_and(|own| own == self.fingerprint) => {
                return Ok(file.hash()? == file_hash(&self.path)?);
            }
            None => {}
        }
        Ok(true)
    }

    /// This recording at a path, if that is where it is.
    pub(crate) fn found_at(&self, path: &Path) -> io::Result<Option<Self>> {
        let mut file = Self::at(path)?;
        Ok(self.is(&mut file)?.then_some(file))
    }

    pub(crate) fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}
