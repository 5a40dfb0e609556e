//! Choosing the part of the screen that a signer is in, on a picture of the whole.

use anyhow::bail;
use eframe::egui::ColorImage;
use polysign_pipeline::source::{Moment, Screen, ScreenArea};

use crate::{
    jobs::{self, Job, Wake, Worker},
    ui::picture::image_of,
};

pub(super) struct RegionChoice {
    pub(super) is_open: bool,
    /// Until the view takes it.
    pub(super) picture: Option<ColorImage>,
    /// Why the screen cannot be seen.
    pub(super) fault: Option<String>,
    looking: Option<Job<ColorImage>>,
    worker: Worker,
}

impl RegionChoice {
    pub(super) fn new(wake: &Wake) -> Self {
        Self { is_open: false, picture: None, fault: None, looking: None, worker: Worker::new("screen", (), wake) }
    }

    /// Takes a picture of the screen. The dialog opens only then, so that it is not in the picture.
    pub(super) fn look(&mut self) {
        self.close();
        self.looking = Some(self.worker.run("see the screen", |(), _| match Screen::open(ScreenArea::Whole)?.next() {
            Some(Ok(Moment::Picture(frame))) => Ok(image_of(&frame)),
            Some(Err(error)) => Err(error.into()),
            _ => bail!("the screen gave no picture"),
        }));
    }

    pub(super) fn close(&mut self) {
        (self.is_open, self.picture, self.fault, self.looking) = (false, None, None, None);
    }

    pub(super) fn tick(&mut self) {
        match jobs::finished(&mut self.looking) {
            Some(Ok(picture)) => (self.is_open, self.picture) = (true, Some(picture)),
            Some(Err(error)) => (self.is_open, self.fault) = (true, Some(format!("{error:#}"))),
            None => {}
        }
    }
}
