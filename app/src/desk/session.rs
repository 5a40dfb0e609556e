//! Runs the live pipeline behind the window, through whatever faults its camera has.

use std::{
    collections::VecDeque,
    io,
    ops::{ControlFlow, Range},
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use eframe::egui::{Color32, ColorImage};
use polysign_pipeline::{
    Controls, Event, Pipeline,
    captions::Update,
    landmarks::Landmarks,
    signs::Style,
    source::{Frame, Source},
};

pub(crate) use super::feed::FeedKind;
use super::{Feed, Wake, framing::Framing};
use crate::setup::Engine;

/// How much of the signer's movement is remembered, so that a corrected sign can be taught.
const MEMORY: Duration = Duration::from_secs(45);
const RETRY: Duration = Duration::from_secs(1);
/// The frame rate is measured over this long.
const RATE_WINDOW: Duration = Duration::from_secs(2);
/// Every graphics card takes a texture of this side.
const MOST_PIXELS: usize = 2048;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum Progress {
    #[default]
    Starting,
    Running,
    Ended,
    Failed(String),
}

/// What the worker has for the window.
#[derive(Default)]
struct Inbox {
    progress: Progress,
    /// Only the newest waits, with its brightness.
    picture: Option<(ColorImage, f32)>,
    frames: VecDeque<Landmarks>,
    updates: Vec<Update>,
    /// A feed to change to, or `Some(None)` to go without.
    #[allow(clippy::option_option, reason = "no order differs from an order to stop")]
    order: Option<Option<Feed>>,
    is_closing: bool,
}

struct Shared {
    inbox: Mutex<Inbox>,
    ordered: Condvar,
    wake: Wake,
}

/// A pipeline at work. Its time goes on from one feed to the next. Dropping it stops the source.
pub(crate) struct Session {
    pub(crate) controls: Controls,
    pub(crate) feed: Option<(String, FeedKind)>,
    pub(crate) progress: Progress,
    /// The newest picture, until the window takes it.
    pub(crate) picture: Option<ColorImage>,
    pub(crate) has_pictures: bool,
    pub(crate) framing: Framing,
    frames: VecDeque<Landmarks>,
    arrivals: VecDeque<Instant>,
    shared: Arc<Shared>,
    worker: Option<JoinHandle<()>>,
}

impl Session {
    pub(super) fn start(engine: Engine, wake: Wake) -> io::Result<Self> {
        let (controls, shared) =
            (engine.controls(), Arc::new(Shared { inbox: Mutex::default(), ordered: Condvar::new(), wake }));
        let (own, own_controls) = (Arc::clone(&shared), controls.clone());
        let worker = thread::Builder::new().name("session".into()).spawn(move || own.work(&engine, &own_controls))?;
        let (feed, progress, picture, has_pictures, framing, frames, arrivals) = <_>::default();
        Ok(Self {
            controls,
            feed,
            progress,
            picture,
            has_pictures,
            framing,
            frames,
            arrivals,
            shared,
            worker: Some(worker),
        })
    }

    pub(super) fn switch(&mut self, feed: Option<Feed>) {
        self.feed = feed.as_ref().map(|feed| (feed.name.clone(), feed.kind));
        let mut inbox = self.shared.inbox();
        (inbox.order, inbox.progress) = (Some(feed), Progress::Starting);
        self.shared.ordered.notify_one();
    }

    /// Takes in the frames that have come, and returns the changes to the captions.
    pub(super) fn poll(&mut self) -> Vec<Update> {
        let mut inbox = self.shared.inbox();
        let (picture, frames, updates) =
            (inbox.picture.take(), std::mem::take(&mut inbox.frames), std::mem::take(&mut inbox.updates));
        self.progress.clone_from(&inbox.progress);
        drop(inbox);
        if let Some(last) = frames.back() {
            self.framing.watch(last, picture.as_ref().map(|picture| picture.1));
            (self.has_pictures, self.picture) = (picture.is_some(), picture.map(|picture| picture.0));
        }
        self.arrivals.retain(|arrival| arrival.elapsed() < RATE_WINDOW);
        self.arrivals.extend(frames.iter().map(|_| Instant::now()));
        self.frames.extend(frames);
        forget_old(&mut self.frames);
        updates
    }

    pub(crate) fn landmarks(&self) -> Option<&Landmarks> {
        self.frames.back()
    }

    pub(crate) fn now(&self) -> Duration {
        self.landmarks().map_or(Duration::ZERO, |landmarks| landmarks.time)
    }

    /// The frames that are still remembered, with their times counted from the start of `times`.
    pub(super) fn frames_during(&self, times: &Range<Duration>) -> Vec<Landmarks> {
        let during = self.frames.iter().filter(|frame| times.contains(&frame.time));
        during.map(|frame| Landmarks { time: frame.time.saturating_sub(times.start), ..frame.clone() }).collect()
    }

    pub(super) fn forget_frames(&mut self) {
        self.frames.drain(..self.frames.len().saturating_sub(1));
    }

    pub(crate) fn frames_per_second(&self) -> Option<f32> {
        let span = (*self.arrivals.back()? - *self.arrivals.front()?).as_secs_f32();
        (span > 0.2).then(|| (self.arrivals.len() - 1) as f32 / span)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.shared.inbox().is_closing = true;
        self.shared.ordered.notify_one();
        // A panic there has been printed already.
        self.worker.take().map(JoinHandle::join);
    }
}

fn forget_old(frames: &mut VecDeque<Landmarks>) {
    let now = frames.back().map_or(Duration::ZERO, |last| last.time);
    frames.drain(..frames.partition_point(|frame| frame.time + MEMORY < now));
}

pub(super) fn image_of(frame: &Frame) -> ColorImage {
    let ([width, height], rgba) = (frame.size.to_array().map(|side| side as usize), frame.rgba());
    let step = width.max(height).div_ceil(MOST_PIXELS);
    let rows = rgba.as_chunks().0.chunks(width).step_by(step);
    let mut pixels = Vec::with_capacity(rgba.len() / 4 / step);
    for row in rows {
        pixels.extend(row.iter().step_by(step).map(|&[r, g, b, a]| Color32::from_rgba_premultiplied(r, g, b, a)));
    }
    ColorImage::new([width.div_ceil(step), height.div_ceil(step)], pixels)
}

impl Shared {
    fn inbox(&self) -> MutexGuard<'_, Inbox> {
        self.inbox.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn work(&self, engine: &Engine, controls: &Controls) {
        let (mut pipeline, mut feed, mut elapsed, mut wait) = (None, None::<Feed>, Duration::ZERO, Duration::MAX);
        loop {
            let is_idle = |inbox: &mut Inbox| inbox.order.is_none() && !inbox.is_closing;
            let (mut inbox, _) =
                self.ordered.wait_timeout_while(self.inbox(), wait, is_idle).unwrap_or_else(PoisonError::into_inner);
            if inbox.is_closing {
                return;
            }
            feed = inbox.order.take().unwrap_or(feed);
            drop(inbox);
            wait = Duration::MAX;
            let Some(feed) = &mut feed else { continue };

            let mut caption = || {
                let (source, pipeline) = match &mut pipeline {
                    Some(pipeline) => (feed.open()?, pipeline),
                    empty => (feed.open()?, empty.insert(engine.pipeline(controls.clone())?)),
                };
                self.caption(pipeline, source, &mut elapsed)
            };
            let outcome = caption();
            let progress = match (outcome, feed.kind) {
                (Err(error), FeedKind::Camera) => Progress::Failed(format!("{error}. Trying again…")),
                (Err(error), _) => Progress::Failed(error.to_string()),
                (Ok(()), FeedKind::File) => Progress::Ended,
                (Ok(()), _) => Progress::Running,
            };
            wait = match (&progress, feed.kind) {
                (Progress::Running, _) => Duration::ZERO,
                (_, FeedKind::Camera) => RETRY,
                _ => Duration::MAX,
            };
            let mut inbox = self.inbox();
            if inbox.order.is_none() {
                inbox.progress = progress;
            }
            (self.wake)();
        }
    }

    /// `elapsed` is the session's time, which this source's counts on from.
    fn caption(
        &self,
        pipeline: &mut Pipeline,
        source: Box<dyn Source>,
        elapsed: &mut Duration,
    ) -> Result<(), polysign_pipeline::Error> {
        let start = *elapsed;
        pipeline.run(source, Style::Live, |event| {
            let mut inbox;
            match event {
                Event::Frame(frame, mut landmarks) => {
                    let picture = frame.map(|frame| (image_of(&frame), frame.brightness()));
                    landmarks.time += start;
                    *elapsed = landmarks.time + Duration::from_millis(40);
                    inbox = self.inbox();
                    (inbox.picture, inbox.progress) = (picture, Progress::Running);
                    inbox.frames.push_back(landmarks);
                    forget_old(&mut inbox.frames);
                }
                Event::Captions(mut update) => {
                    update.finished.iter_mut().for_each(|caption| caption.delay(start));
                    update.growing.iter_mut().chain(&mut update.provisional).for_each(|sign| sign.delay(start));
                    inbox = self.inbox();
                    // A later update says all that this one does, unless this one finished a caption.
                    inbox.updates.retain(|earlier| !earlier.finished.is_empty());
                    inbox.updates.push(update);
                }
            }
            let is_over = inbox.is_closing || inbox.order.is_some();
            drop(inbox);
            (self.wake)();
            if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })
    }
}
