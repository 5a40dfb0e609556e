//! What the live modes caption, and how to open it again.

use std::path::PathBuf;

use anyhow::Result;
use polysign_pipeline::source::{self, Paced, Screen, ScreenArea, Source, SourceError, camera::Camera};

use crate::terminal::say;

type Opened = Result<Box<dyn Source>, SourceError>;

/// What the user asked to have captioned.
#[derive(Debug, Clone)]
pub enum SourceChoice {
    /// The camera that was used last, any camera, or failing those the demo.
    Usual,
    /// The animated signer.
    Demo,
    /// A camera, by its number.
    Camera(u32),
    /// The screen, or a region of it.
    Screen(ScreenArea),
    /// A video or a `.pose` file.
    File(PathBuf),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FeedKind {
    /// It is opened again whenever it fails.
    Camera,
    /// It plays again when it ends.
    Demo,
    /// It plays once.
    File,
}

/// A camera, the screen, a file or the demo.
pub struct Feed {
    pub(super) name: String,
    pub(super) kind: FeedKind,
    pub(super) is_screen: bool,
    /// Why this is not what was asked for.
    pub(crate) notice: Option<String>,
    first: Option<Box<dyn Source>>,
    again: Box<dyn FnMut() -> Opened + Send>,
}

impl Feed {
    /// Anything that behaves as a camera does: `open` is called again after each fault.
    pub fn reconnecting(name: &str, open: impl FnMut() -> Opened + Send + 'static) -> Self {
        let (name, again) = (name.to_owned(), Box::new(open));
        Self { name, kind: FeedKind::Camera, is_screen: false, notice: None, first: None, again }
    }

    /// With no index, the first camera that works.
    pub(super) fn camera(index: Option<u32>) -> Self {
        let name = index.map_or("Camera".to_owned(), |index| format!("Camera {index}"));
        Self::reconnecting(&name, move || Ok(Box::new(Camera::open(index)?)))
    }

    pub(super) fn screen(area: ScreenArea) -> Self {
        Self { is_screen: true, ..Self::reconnecting("Screen", move || Ok(Box::new(Screen::open(area)?))) }
    }

    pub(super) fn demo() -> Self {
        Self { kind: FeedKind::Demo, ..Self::reconnecting("Demo", || Ok(Box::new(Paced::new(source::demo()?)))) }
    }

    /// Opens the chosen source. `usual` is the camera that was used last.
    pub(crate) fn chosen(choice: &SourceChoice, usual: Option<u32>, is_unattended: bool) -> Result<Self> {
        Ok(match choice {
            SourceChoice::File(path) => {
                let (name, path) = (path.file_name().unwrap_or_default().to_string_lossy(), path.clone());
                let feed = Self::reconnecting(&name, move || Ok(Box::new(Paced::new(source::open(&path)?))));
                Self { kind: FeedKind::File, ..feed }.opened()?
            }
            SourceChoice::Demo => Self::demo(),
            SourceChoice::Screen(area) => Self::screen(*area).opened()?,
            // A kiosk starts at login, perhaps before its camera does, and has nobody to tell.
            SourceChoice::Camera(index) if is_unattended => Self::camera(Some(*index)),
            SourceChoice::Usual if is_unattended => Self::camera(None),
            SourceChoice::Camera(index) => Self::camera(Some(*index)).opened()?,
            SourceChoice::Usual => match usual
                .and_then(|index| Self::camera(Some(index)).opened().ok())
                .map_or_else(|| Self::camera(None).opened(), Ok)
            {
                Ok(camera) => camera,
                Err(error) => {
                    let notice = format!("Showing the demo: {error}");
                    say(&notice);
                    Self { notice: Some(notice), ..Self::demo() }
                }
            },
        })
    }

    fn opened(mut self) -> Result<Self, SourceError> {
        self.first = Some((self.again)()?);
        Ok(self)
    }

    pub(super) fn open(&mut self) -> Opened {
        self.first.take().map_or_else(&mut self.again, Ok)
    }
}
