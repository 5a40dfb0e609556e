//! A folder of numbered pictures as a recording, which is how PHOENIX14T is distributed.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use super::{Frame, MAX_SIDE, Moment, Source, SourceError};

const FRAME_TIME: Duration = Duration::from_millis(40);

/// The PNG and JPEG files of a folder, in the order of their names, at 25 frames/s.
pub struct Pictures {
    files: Vec<PathBuf>,
    next: usize,
}

impl Pictures {
    /// Lists the folder.
    pub fn open(folder: &Path) -> Result<Self, SourceError> {
        let entries = fs::read_dir(folder).map_err(|cause| SourceError::file(folder, cause))?;
        let is_picture =
            |path: &PathBuf| image::ImageFormat::from_path(path).is_ok_and(|format| format.reading_enabled());
        let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).filter(is_picture).collect();
        files.sort_by(|a, b| (a.as_os_str().len(), a).cmp(&(b.as_os_str().len(), b)));
        if files.is_empty() {
            return Err(SourceError::file(folder, "it is a folder with no pictures in it"));
        }
        Ok(Self { files, next: 0 })
    }
}

impl Iterator for Pictures {
    type Item = Result<Moment, SourceError>;

    fn next(&mut self) -> Option<Self::Item> {
        let (path, time) = (self.files.get(self.next)?, FRAME_TIME * self.next as u32);
        self.next += 1;
        Some(image::open(path).map_err(|cause| SourceError::file(path, cause)).and_then(|image| {
            let image = Some(image.into_rgb8()).filter(|image| image.width().max(image.height()) <= MAX_SIDE);
            let frame = image.and_then(|image| Frame::from_rgb(time, image.dimensions().into(), &image));
            frame
                .map(Moment::Picture)
                .ok_or_else(|| SourceError::file(path, format_args!("the limit is {MAX_SIDE} a side")))
        }))
    }
}

impl Source for Pictures {
    fn duration(&self) -> Option<Duration> {
        Some(FRAME_TIME * self.files.len() as u32)
    }
}
