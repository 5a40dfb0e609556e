//! What the window knows of the live source: its frames, its state, and the utterances that it gives.

use std::{
    collections::VecDeque,
    mem,
    ops::Range,
    time::{Duration, Instant},
};

use anyhow::Result;
use eframe::egui::ColorImage;
use glam::Vec2;
use polysign_pipeline::{
    Controls,
    landmarks::Landmarks,
    signs::{Context, Sign, Vocabulary},
    source::{ScreenArea, camera},
    utterance::Utterance,
};

use super::{
    capture::{Capture, Inbox, Progress, forget_old},
    feed::{Feed, FeedKind, SourceChoice},
    framing::Framing,
};
use crate::{
    engine::Engine,
    jobs::{self, Job, Wake, Worker},
};

/// The frame rate is measured over this long.
const RATE_WINDOW: Duration = Duration::from_secs(2);

pub(crate) enum LiveCommand {
    FindCameras,
    /// With `None`, the demo.
    UseCamera(Option<u32>),
    UseScreen(ScreenArea),
    /// Changes what makes some signs likelier than others.
    UpdateContext(Box<dyn FnOnce(&mut Context)>),
    /// Follows whoever is at a point, in fractions of the unmirrored picture.
    ChooseSigner(Vec2),
    SetPaused(bool),
    /// Forgets all signing so far, even what the recogniser has yet to finish.
    Forget,
}

/// A recogniser at work. Its time goes on from one feed to the next. Dropping it stops the source.
pub(crate) struct Session {
    pub(crate) feed: Option<(String, FeedKind)>,
    pub(crate) progress: Progress,
    /// The newest picture, until the window takes it.
    pub(crate) picture: Option<ColorImage>,
    pub(crate) has_pictures: bool,
    /// Whether the pictures are of the screen, and so of someone other than the user.
    pub(crate) is_screen: bool,
    /// Whether the user has paused the captions.
    pub(crate) is_paused: bool,
    pub(crate) cameras: Vec<(u32, String)>,
    choice: SourceChoice,
    controls: Controls,
    framing: Framing,
    frames: VecDeque<Landmarks>,
    arrivals: VecDeque<Instant>,
    /// Signing that began before this has been forgotten.
    forgotten_before: Duration,
    /// The signs of the sentence that is growing, and a sentence that its source left unfinished.
    growing: Vec<Sign>,
    cut_short: Option<Utterance>,
    opening: Option<Job<Feed>>,
    captioning: Option<Job<(), Inbox>>,
    listing: Option<Job<Vec<(u32, String)>>>,
    /// One worker opens and reads every feed, so that a camera is closed before the next is opened.
    capture: Worker<Capture>,
    lister: Worker,
}

impl Session {
    /// It has no feed yet. `choice` is what [`Self::reopen`] opens.
    pub(crate) fn new(engine: &Engine, choice: SourceChoice, wake: &Wake) -> Self {
        let controls = engine.controls();
        Self {
            feed: None,
            progress: Progress::Starting,
            picture: None,
            has_pictures: false,
            is_screen: false,
            is_paused: false,
            cameras: Vec::new(),
            choice,
            framing: Framing::default(),
            frames: VecDeque::new(),
            arrivals: VecDeque::new(),
            forgotten_before: Duration::ZERO,
            growing: Vec::new(),
            cut_short: None,
            opening: None,
            captioning: None,
            listing: None,
            capture: Worker::new("capture", Capture::new(engine.clone(), controls.clone()), wake),
            lister: Worker::new("cameras", (), wake),
            controls,
        }
    }

    pub(crate) fn apply(&mut self, command: LiveCommand) {
        match command {
            LiveCommand::FindCameras => {
                self.listing = Some(self.lister.run("list the cameras", |(), _| Ok(camera::list())));
            }
            LiveCommand::UseCamera(index) => {
                self.choice = index.map_or(SourceChoice::Demo, |_| SourceChoice::Usual);
                self.switch(Some(index.map_or_else(Feed::demo, |index| Feed::camera(Some(index)))));
            }
            LiveCommand::UseScreen(area) => {
                self.choice = SourceChoice::Screen(area);
                self.switch(Some(Feed::screen(area)));
            }
            LiveCommand::UpdateContext(change) => self.controls.update_context(change),
            LiveCommand::ChooseSigner(point) => self.controls.choose_signer(point),
            LiveCommand::SetPaused(is_paused) => self.is_paused = is_paused,
            LiveCommand::Forget => {
                self.forgotten_before = self.now();
                self.frames.drain(..self.frames.len().saturating_sub(1));
            }
        }
    }

    /// Changes to a feed, or goes without one.
    pub(crate) fn switch(&mut self, feed: Option<Feed>) {
        (self.opening, self.captioning, self.progress) = (None, None, Progress::Starting);
        self.end_sentence();
        self.feed = feed.as_ref().map(|feed| (feed.name.clone(), feed.kind));
        self.is_screen = feed.as_ref().is_some_and(|feed| feed.is_screen);
        self.captioning = feed.map(|feed| {
            self.capture.run("caption the source", |capture, link| {
                capture.follow(feed, link);
                Ok(())
            })
        });
    }

    /// What was read before a source stopped is not lost, nor joined to what the next one gives.
    fn end_sentence(&mut self) {
        self.cut_short = Utterance::of_signs(mem::take(&mut self.growing)).or(self.cut_short.take());
    }

    /// Opens the user's choice again, as [`Feed::chosen`] does.
    pub(crate) fn reopen(&mut self, usual: Option<u32>, is_unattended: bool) {
        self.switch(None);
        let choice = self.choice.clone();
        self.opening =
            Some(self.capture.run("open the source", move |_, _| Feed::chosen(&choice, usual, is_unattended)));
    }

    /// Nothing is read while the user has paused, nor while `is_held`.
    pub(crate) fn hold(&self, is_held: bool) {
        self.controls.set_paused(self.is_paused || is_held);
    }

    pub(crate) fn set_vocabulary(&self, vocabulary: Vocabulary) {
        self.controls.set_vocabulary(vocabulary);
    }

    /// Takes in the frames that have come, and returns the utterances.
    pub(crate) fn poll(&mut self) -> Result<Vec<Utterance>> {
        if let Some(cameras) = jobs::finished(&mut self.listing) {
            self.cameras = cameras?;
        }
        if let Some(feed) = jobs::finished(&mut self.opening) {
            self.switch(Some(feed?));
        }
        let mut utterances = Vec::from_iter(self.cut_short.take());
        utterances.append(&mut self.take_news());
        Ok(utterances.into_iter().map(|utterance| self.without_forgotten(utterance)).collect())
    }

    fn take_news(&mut self) -> Vec<Utterance> {
        let Some(job) = &self.captioning else { return Vec::new() };
        let outcome = job.outcome();
        let Inbox { progress, picture, frames, utterances } = job.news().take();
        if let Some(Err(error)) = outcome {
            (self.progress, self.captioning) = (Progress::Failed(format!("{error:#}")), None);
        } else {
            self.progress = progress;
        }
        for frame in &frames {
            // Much of a call's window may be dark, however well its signer is lit.
            self.framing.watch(frame, picture.as_ref().filter(|_| !self.is_screen).map(|picture| picture.brightness));
        }
        if !frames.is_empty() {
            (self.has_pictures, self.picture) = (picture.is_some(), picture.map(|picture| picture.image));
        }
        self.arrivals.retain(|arrival| arrival.elapsed() < RATE_WINDOW);
        self.arrivals.extend(frames.iter().map(|_| Instant::now()));
        self.frames.extend(frames);
        forget_old(&mut self.frames);
        if let Some(last) = utterances.last() {
            self.growing = if last.is_final { Vec::new() } else { last.signs.clone() };
        }
        if self.progress != Progress::Running {
            self.end_sentence();
        }
        utterances
    }

    /// The recogniser still holds the sentence that was growing, and gives it again.
    fn without_forgotten(&self, mut utterance: Utterance) -> Utterance {
        if utterance.start >= self.forgotten_before {
            return utterance;
        }
        utterance.signs.retain(|sign| sign.start >= self.forgotten_before);
        if utterance.is_final {
            Utterance::of_signs(utterance.signs).unwrap_or_default()
        } else {
            Utterance::provisional(
                utterance.signs,
                utterance.sign_in_progress.filter(|sign| sign.start >= self.forgotten_before),
            )
        }
    }

    /// What stands between the signer and captions, if anything does.
    pub(crate) fn trouble(&self) -> Option<String> {
        let is_camera = matches!(self.feed, Some((_, FeedKind::Camera)));
        match &self.progress {
            Progress::Failed(cause) => Some(format!("Error: {cause}")),
            _ if self.is_paused => Some("Captions are paused.".to_owned()),
            Progress::Running if is_camera || self.has_pictures => {
                self.framing.advice.map(|advice| advice.text().to_owned())
            }
            _ => None,
        }
    }

    pub(crate) fn landmarks(&self) -> Option<&Landmarks> {
        self.frames.back()
    }

    pub(crate) fn now(&self) -> Duration {
        self.landmarks().map_or(Duration::ZERO, |landmarks| landmarks.time)
    }

    /// The frames that are still remembered, with their times counted from the start of `times`.
    pub(crate) fn frames_during(&self, times: &Range<Duration>) -> Vec<Landmarks> {
        let during = self.frames.iter().filter(|frame| times.contains(&frame.time));
        during.map(|frame| Landmarks { time: frame.time.saturating_sub(times.start), ..frame.clone() }).collect()
    }

    pub(crate) fn frames_per_second(&self) -> Option<f32> {
        let span = (*self.arrivals.back()? - *self.arrivals.front()?).as_secs_f32();
        (span > 0.2).then(|| (self.arrivals.len() - 1) as f32 / span)
    }
}
