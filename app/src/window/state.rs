//! What the window draws.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use eframe::egui::ColorImage;
use polysign_pipeline::{
    captions::{Caption, Update},
    inference::{Device, Runtime},
    landmarks::Landmarks,
    signs::Sign,
};

/// How many finished captions are kept on screen.
const HISTORY: usize = 8;
/// The frame rate is measured over this long.
const RATE_WINDOW: Duration = Duration::from_secs(2);

pub(super) enum Progress {
    Loading,
    Running,
    Ended,
    Failed(String),
}

pub(super) struct State {
    pub(super) source: String,
    pub(super) notice: Option<String>,
    pub(super) device: Device,
    pub(super) device_reason: String,
    pub(super) progress: Progress,
    /// The newest picture, until the window takes it.
    pub(super) picture: Option<ColorImage>,
    pub(super) landmarks: Option<Landmarks>,
    pub(super) finished: VecDeque<Caption>,
    pub(super) growing: Vec<Sign>,
    pub(super) provisional: Option<Sign>,
    arrivals: VecDeque<Instant>,
}

impl State {
    pub(super) fn new(source: String, notice: Option<String>, runtime: &Runtime) -> Self {
        Self {
            source,
            notice,
            device: runtime.device(),
            device_reason: runtime.reason().to_owned(),
            progress: Progress::Loading,
            picture: None,
            landmarks: None,
            finished: VecDeque::new(),
            growing: Vec::new(),
            provisional: None,
            arrivals: VecDeque::new(),
        }
    }

    pub(super) fn show_frame(&mut self, picture: Option<ColorImage>, landmarks: Landmarks) {
        (self.picture, self.landmarks, self.progress) = (picture, Some(landmarks), Progress::Running);
        self.arrivals.retain(|arrival| arrival.elapsed() < RATE_WINDOW);
        self.arrivals.push_back(Instant::now());
    }

    pub(super) fn show_captions(&mut self, update: Update) {
        self.finished.extend(update.finished);
        self.finished.drain(..self.finished.len().saturating_sub(HISTORY));
        (self.growing, self.provisional) = (update.growing, update.provisional);
    }

    /// The source's time starts again, so what was said no longer has a place on it.
    pub(super) fn rewind(&mut self) {
        self.finished.clear();
    }

    /// The source's time.
    pub(super) fn now(&self) -> Duration {
        self.landmarks.as_ref().map_or(Duration::ZERO, |landmarks| landmarks.time)
    }

    /// The final signs, oldest first.
    pub(super) fn signs(&self) -> impl DoubleEndedIterator<Item = &Sign> {
        self.finished.iter().flat_map(|caption| &caption.signs).chain(&self.growing)
    }

    pub(super) fn frames_per_second(&self) -> Option<f32> {
        let span = (*self.arrivals.back()? - *self.arrivals.front()?).as_secs_f32();
        (span > 0.0).then(|| (self.arrivals.len() - 1) as f32 / span)
    }
}
