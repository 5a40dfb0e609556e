//! Finds the picture for a moment of the recording, on a thread of its own. Only the latest request counts.

use std::{
    collections::VecDeque,
    io,
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
    thread,
    time::Duration,
};

use crossbeam_channel::{Receiver, Sender, bounded};
use eframe::egui::ColorImage;
use polysign_pipeline::{
    landmarks::Landmarks,
    source::{self, Moment, Source, SourceError},
};

use crate::desk::{Wake, session::image_of};

const MOST_SIDE: u32 = 1280;
/// The frames that are kept, so that stepping back seldom decodes again.
const KEPT: usize = 24;
/// Up to this far ahead, decoding on is quicker than seeking.
const REACH: Duration = Duration::from_secs(1);
/// The exact frame may lie hundreds after a key frame. So a jump further than this shows that key frame meanwhile.
const LEAP: Duration = Duration::from_secs(15);
/// How far before the wanted time a seek lands: enough for the frame that is showing then, or for some steps back.
const LEADS: [Duration; 2] = [Duration::from_millis(45), Duration::from_millis(700)];
/// Frames whose times differ by less than this are the same.
const HAIR: Duration = Duration::from_millis(2);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Request {
    At(Duration),
    /// The frame after the one that is showing at a time, or before it.
    Step(Duration, bool),
}

/// One frame, ready to draw.
pub(crate) struct Still {
    pub(crate) time: Duration,
    pub(crate) picture: Option<ColorImage>,
    /// A `.pose` file has these in place of a picture.
    pub(crate) landmarks: Option<Landmarks>,
}

impl Still {
    fn of(time: Duration, moment: &Moment) -> Self {
        match moment {
            Moment::Picture(frame) => Self { time, picture: Some(image_of(frame)), landmarks: None },
            Moment::Tracked(landmarks) => Self { time, picture: None, landmarks: Some(landmarks.clone()) },
        }
    }
}

type Answer = (Request, Result<Option<Still>, SourceError>);

pub(super) struct Player {
    requests: (Sender<Request>, Receiver<Request>),
    answer: Arc<Mutex<Option<Answer>>>,
}

impl Player {
    pub(super) fn start(path: PathBuf, wake: Wake) -> io::Result<Self> {
        let (requests, answer) = (bounded(1), Arc::<Mutex<Option<Answer>>>::default());
        let (asked, answered) = (requests.1.clone(), Arc::clone(&answer));
        let mut reel = Reel { path, source: None, start: Duration::ZERO, frames: VecDeque::new(), given: None };
        thread::Builder::new().name("player".into()).spawn(move || {
            let give = |request, still| {
                *answered.lock().unwrap_or_else(PoisonError::into_inner) = Some((request, still));
                wake();
            };
            for request in &asked {
                if let Some(still) = reel.glimpse(request) {
                    give(request, Ok(Some(still)));
                    // Someone who is scrubbing has moved on already.
                    if !asked.is_empty() {
                        continue;
                    }
                }
                let still = reel.find(request);
                // The same frame again needs no drawing, and must not replace one that has not been drawn yet.
                if !matches!(still, Ok(None)) {
                    give(request, still);
                }
            }
        })?;
        Ok(Self { requests, answer })
    }

    pub(super) fn ask(&self, request: Request) {
        self.requests.1.try_recv().ok();
        self.requests.0.try_send(request).ok();
    }

    pub(super) fn answer(&self) -> Option<Answer> {
        self.answer.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

struct Reel {
    path: PathBuf,
    /// `None` once it has ended.
    source: Option<Box<dyn Source>>,
    start: Duration,
    frames: VecDeque<(Duration, Moment)>,
    given: Option<Duration>,
}

impl Reel {
    fn glimpse(&mut self, request: Request) -> Option<Still> {
        let Request::At(time) = request else { return None };
        self.frames.back().filter(|last| last.0.abs_diff(time) > LEAP)?;
        self.given = None;
        Some(Still::of(time, &source::glimpse(&self.path, time, MOST_SIDE)?))
    }

    /// `None` if that is the frame that was given last.
    fn find(&mut self, request: Request) -> Result<Option<Still>, SourceError> {
        let (time, step) = match request {
            Request::At(time) => (time + HAIR, 0),
            Request::Step(time, forward) => (time + HAIR, if forward { 1 } else { -1 }),
        };
        let showing =
            |frames: &VecDeque<(Duration, Moment)>| frames.partition_point(|frame| frame.0 <= time) as isize - 1;
        let is_held = self.frames.back().is_some_and(|last| time <= last.0 + REACH || self.source.is_none())
            && (showing(&self.frames) + step.min(0) >= 0 || (self.start.is_zero() && self.frames.len() < KEPT));
        // Near the end, or at a low frame rate, the first seek may land after the frame that is wanted.
        for lead in LEADS.into_iter().skip(usize::from(step < 0)).filter(|_| !is_held) {
            self.start = time.saturating_sub(lead);
            self.frames.clear();
            self.source = Some(source::open_from(&self.path, self.start, MOST_SIDE)?);
            self.read_past(time);
            if !self.frames.is_empty() {
                break;
            }
        }
        self.read_past(time);
        let index = (showing(&self.frames) + step).min(self.frames.len() as isize - 1).max(0) as usize;
        let found = self
            .frames
            .get(index)
            .filter(|frame| self.given.replace(frame.0).is_none_or(|given| given.abs_diff(frame.0) >= HAIR));
        Ok(found.map(|(time, moment)| Still::of(*time, moment)))
    }

    /// Where a recording breaks off, captioning says so.
    fn read_past(&mut self, time: Duration) {
        while self.frames.back().is_none_or(|last| last.0 <= time) {
            let Some(Ok(moment)) = self.source.as_mut().and_then(Iterator::next) else { return self.source = None };
            self.frames.drain(..self.frames.len().saturating_sub(KEPT - 1));
            self.frames.push_back((self.start + moment.time(), moment));
        }
    }
}
