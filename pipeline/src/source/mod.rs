//! Where signing comes from: a camera, the screen, a video file or a `.pose` file, each frame with its true time.

pub mod animations;
pub mod camera;
mod colour;
pub(crate) mod ffmpeg;
mod frame;
mod paced;
mod pictures;
pub mod pose_file;
mod screen;
mod video;

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

pub use frame::Frame;
pub use paced::Paced;
pub use pictures::Pictures;
pub use screen::{Desktop, Screen, ScreenArea};
use video::Landing;
pub use video::ffmpeg_version;

use crate::landmarks::Landmarks;

/// The demo, as a `.pose` file.
pub static DEMO_FILE: &[u8] = crate::bundled::DEMO;
/// The longest side of a picture that is accepted.
pub const MAX_SIDE: u32 = 8192;
/// The longest recording that is accepted.
pub const MAX_DURATION: Duration = Duration::from_hours(48);

/// What a source gives for one moment.
#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "only a few are in flight")]
pub enum Moment {
    /// A picture, still to be tracked.
    Picture(Frame),
    /// A signer who was tracked already.
    Tracked(Landmarks),
}

impl Moment {
    /// Time since the source began.
    pub fn time(&self) -> Duration {
        match self {
            Self::Picture(frame) => frame.time,
            Self::Tracked(landmarks) => landmarks.time,
        }
    }
}

/// A stream of moments, in order of time.
pub trait Source: Iterator<Item = Result<Moment, SourceError>> + Send {
    /// The length of a recording, where its header gives one.
    fn duration(&self) -> Option<Duration> {
        None
    }

    /// Whether time goes on without the reader, so that stale frames are better dropped.
    fn is_live(&self) -> bool {
        false
    }
}

/// Why a source could not be opened, or stopped early.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum SourceError {
    #[error("cannot read {}: {cause}", path.display())]
    File { path: PathBuf, cause: String },
    #[error("no camera was found; connect one, or use --source FILE or --demo")]
    NoCamera,
    #[error("cannot use camera {index}: {cause}")]
    Camera { index: u32, cause: String },
    #[error("cannot capture the screen: {0}")]
    Screen(String),
}

impl SourceError {
    fn file(path: &Path, cause: impl std::fmt::Display) -> Self {
        Self::File { path: path.to_owned(), cause: cause.to_string() }
    }
}

/// The animated signer, who makes a few signs and then rests.
pub fn demo() -> Result<Box<dyn Source>, SourceError> {
    Ok(Box::new(pose_file::Reader::new(std::io::Cursor::new(crate::bundled::DEMO), Path::new("the demo"))?))
}

/// Opens a `.pose` file or a video.
pub fn open(path: &Path) -> Result<Box<dyn Source>, SourceError> {
    open_from(path, Duration::ZERO, MAX_SIDE)
}

/// Opens a recording at `start`, which its times then count from. Pictures are shrunk to `most_side` or less.
pub fn open_from(path: &Path, start: Duration, most_side: u32) -> Result<Box<dyn Source>, SourceError> {
    open_near(path, start, Landing::Exact, most_side)
}

/// A moment from up to some seconds before `time`, which comes much sooner than the exact one.
pub fn glimpse(path: &Path, time: Duration, most_side: u32) -> Option<Moment> {
    open_near(path, time, Landing::KeyFrame, most_side).ok()?.next()?.ok()
}

fn open_near(path: &Path, start: Duration, landing: Landing, most_side: u32) -> Result<Box<dyn Source>, SourceError> {
    let metadata = fs::metadata(path).map_err(|cause| SourceError::file(path, cause))?;
    if metadata.is_dir() {
        return Err(SourceError::file(path, "it is a folder"));
    } else if !metadata.is_file() {
        return Err(SourceError::file(path, "it is not a regular file"));
    } else if metadata.len() == 0 {
        return Err(SourceError::file(path, "it is empty"));
    }
    let file = fs::File::open(path).map_err(|cause| SourceError::file(path, cause))?;
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pose")) {
        Ok(Box::new(pose_file::Reader::new(file, path)?.starting_at(start)))
    } else {
        Ok(Box::new(video::Video::open(path, start, landing, most_side)?))
    }
}
