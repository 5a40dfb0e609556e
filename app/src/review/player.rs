//! Finds the picture for a moment of the recording, in the background. Only the latest request counts.

use std::{collections::VecDeque, path::PathBuf, time::Duration};

use anyhow::Result;
use eframe::egui::ColorImage;
use polysign_pipeline::{
    landmarks::Landmarks,
    source::{self, Moment, Source, SourceError},
};

use crate::{
    jobs::{Job, Wake, Worker},
    ui::picture::image_of,
};

const MOST_SIDE: u32 = 1280;
/// The frames that are kept, so that stepping back seldom decodes again.
const KEPT: usize = 24;
/// Up to this far ahead, decoding on is quicker than seeking.
const REACH: Duration = Duration::from_secs(1);
/// The exact frame may lie hundreds after a key frame. So a jump further than this shows that key frame meanwhile.
const LONG_JUMP: Duration = Duration::from_secs(15);
/// How far before the wanted time a seek lands: enough for the frame that is showing then, or for some steps back.
const LEADS: [Duration; 2] = [Duration::from_millis(45), Duration::from_millis(700)];
/// Frames whose times differ by less than this are the same.
const TOLERANCE: Duration = Duration::from_millis(2);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Request {
    At(Duration),
    /// The frame after the one that is showing at a time, or before it.
    Step(Duration, bool),
}

/// One frame, ready to draw.
pub(super) struct Still {
    pub(super) time: Duration,
    pub(super) picture: Option<ColorImage>,
    /// A `.pose` file has these in place of a picture.
    pub(super) landmarks: Option<Landmarks>,
}

impl Still {
    fn of(time: Duration, moment: &Moment) -> Self {
        match moment {
            Moment::Picture(frame) => Self { time, picture: Some(image_of(frame)), landmarks: None },
            Moment::Tracked(landmarks) => Self { time, picture: None, landmarks: Some(landmarks.clone()) },
        }
    }
}

struct Decoding {
    request: Request,
    is_key_frame: bool,
    job: Job<Option<Still>>,
}

pub(super) struct Player {
    /// The latest request, until it is started on.
    wanted: Option<Request>,
    decoding: Option<Decoding>,
    /// The time of the request that was started last. A jump is measured from this and not from the decoded frames, so
    /// that a key frame is followed by the exact one unless the user has jumped again.
    last_time: Duration,
    is_jumping: bool,
    worker: Worker<FrameCache>,
}

impl Player {
    pub(super) fn new(path: PathBuf, wake: &Wake) -> Self {
        let cache = FrameCache { path, source: None, start: Duration::ZERO, frames: VecDeque::new(), given: None };
        Self {
            wanted: None,
            decoding: None,
            last_time: Duration::ZERO,
            is_jumping: false,
            worker: Worker::new("player", cache, wake),
        }
    }

    pub(super) fn ask(&mut self, request: Request) {
        self.wanted = Some(request);
        self.start_next();
    }

    /// Whether the exact frame of a long jump is still to come.
    pub(super) fn is_jumping(&self) -> bool {
        self.is_jumping
    }

    /// A new frame, with the request that it answers.
    pub(super) fn poll(&mut self) -> Option<Result<(Request, Still)>> {
        let outcome = self.decoding.as_ref()?.job.outcome()?;
        let Decoding { request, is_key_frame, .. } = self.decoding.take()?;
        self.is_jumping = is_key_frame;
        self.wanted = self.wanted.or(is_key_frame.then_some(request));
        self.start_next();
        outcome.transpose().map(|still| Ok((request, still?)))
    }

    fn start_next(&mut self) {
        let Some(request) = self.wanted.take_if(|_| self.decoding.is_none()) else { return };
        let (Request::At(time) | Request::Step(time, _)) = request;
        let is_key_frame = request == Request::At(time) && self.last_time.abs_diff(time) > LONG_JUMP;
        (self.last_time, self.is_jumping) = (time, self.is_jumping || is_key_frame);
        let job = self.worker.run("show the recording", move |cache, _| {
            Ok(if is_key_frame { cache.key_frame(time) } else { cache.find(request)? })
        });
        self.decoding = Some(Decoding { request, is_key_frame, job });
    }
}

/// The frames that were decoded last, and the decoder that goes on from them.
struct FrameCache {
    path: PathBuf,
    /// `None` once it has ended.
    source: Option<Box<dyn Source>>,
    start: Duration,
    frames: VecDeque<(Duration, Moment)>,
    given: Option<Duration>,
}

impl FrameCache {
    fn key_frame(&mut self, time: Duration) -> Option<Still> {
        self.given = None;
        Some(Still::of(time, &source::glimpse(&self.path, time, MOST_SIDE)?))
    }

    /// `None` if that is the frame that was given last.
    fn find(&mut self, request: Request) -> Result<Option<Still>, SourceError> {
        let (time, step) = match request {
            Request::At(time) => (time + TOLERANCE, 0),
            Request::Step(time, forward) => (time + TOLERANCE, if forward { 1 } else { -1 }),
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
            .filter(|frame| self.given.replace(frame.0).is_none_or(|given| given.abs_diff(frame.0) >= TOLERANCE));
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

#[cfg(test)]
mod tests {
    use std::{process::Command, sync::Arc, thread};

    use super::*;

    #[test]
    fn playback_goes_on_with_exact_frames_after_a_long_jump() {
        let folder = tempfile::tempdir().unwrap();
        let video = folder.path().join("one key frame.mp4");
        let options = "-v error -f lavfi -i testsrc=s=64x48:r=10:d=30 -g 1000 -sc_threshold 0 -pix_fmt yuv420p";
        assert!(Command::new("ffmpeg").args(options.split(' ')).arg(&video).status().unwrap().success());
        let mut player = Player::new(video, &(Arc::new(|| ()) as Wake));
        // As in playback, the next request is always waiting by the time that a frame is ready.
        let mut next_picture = |tenths: u64| loop {
            player.ask(Request::At(Duration::from_millis(100 * tenths)));
            if let Some(answer) = player.poll() {
                break answer.unwrap().1.picture.unwrap();
            }
            thread::sleep(Duration::from_millis(1));
        };
        let first = next_picture(0);
        let [key_frame, later @ ..] = [200, 202, 204, 206].map(&mut next_picture);
        assert!(key_frame == first, "the only key frame is the first frame");
        assert!(later[0] != first && later[1] != later[0] && later[2] != later[1]);
    }
}
