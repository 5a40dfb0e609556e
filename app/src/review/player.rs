//! Finds the picture for a moment of the recording, in the background. Only the latest request counts.

use std::{collections::VecDeque, path::PathBuf, time::Duration};

use anyhow::Result;
use eframe::egui::ColorImage;
use polysign_pipeline::{
    landmarks::Landmarks,
    source::{self, Moment, Source, SourceError},
};

use crate::{
    jobs::{Job, Link, Wake, Worker},
    ui::picture::image_of,
};

const MOST_SIDE: u32 = 1280;
/// The frames that are kept, so that stepping back decodes nothing. At 720p they take 100 MB.
const KEPT: usize = 72;
/// While paused with fewer than this many frames behind the playhead, the ones before them are decoded.
const LEAST_BEHIND: usize = 24;
/// How much is decoded then. At 60 frames/s it still fits.
const BEHIND: Duration = Duration::from_millis(750);
/// Up to this far ahead, decoding on is quicker than seeking.
const REACH: Duration = Duration::from_secs(1);
/// The exact frame may lie hundreds after a key frame. So a jump further than this shows that key frame meanwhile.
const LONG_JUMP: Duration = Duration::from_secs(15);
/// How far before the wanted time a seek lands: enough for the frame that is showing then, or for some steps back.
const LEADS: [Duration; 2] = [Duration::from_millis(45), Duration::from_millis(700)];
const SETTLING: Duration = Duration::from_millis(60);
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
    /// Whether the frames before the last request have been asked for.
    is_filled: bool,
    filling: Option<Job<()>>,
    worker: Worker<FrameCache>,
}

impl Player {
    pub(super) fn new(path: PathBuf, wake: &Wake) -> Self {
        let cache = FrameCache {
            path,
            source: None,
            has_first: false,
            has_last: false,
            start: Duration::ZERO,
            frames: VecDeque::new(),
            given: None,
        };
        Self {
            wanted: None,
            decoding: None,
            last_time: Duration::ZERO,
            is_jumping: false,
            is_filled: false,
            filling: None,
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
    pub(super) fn poll(&mut self, is_playing: bool) -> Option<Result<(Request, Still)>> {
        let answer = self.answer();
        if !is_playing && self.decoding.is_none() && !std::mem::replace(&mut self.is_filled, true) {
            let time = self.last_time;
            self.filling = Some(self.worker.run("look back", move |cache, link| Ok(cache.fill_behind(time, link)?)));
        }
        answer
    }

    fn answer(&mut self) -> Option<Result<(Request, Still)>> {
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
        // A step back may need the frames that are being decoded. Nothing else should wait for them.
        self.filling.take_if(|_| !matches!(request, Request::Step(_, false)));
        self.is_filled = false;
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
    /// It gives the frame after the last that is held.
    source: Option<Box<dyn Source>>,
    /// Whether the recording's own first frame is held, and its last.
    has_first: bool,
    has_last: bool,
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
        let reaches =
            |last: Duration| self.has_last || time < last + if self.source.is_some() { REACH } else { Duration::ZERO };
        let is_held = self.frames.back().is_some_and(|last| reaches(last.0))
            && (showing(&self.frames) + step.min(0) >= 0 || self.has_first);
        // Near the end, or at a low frame rate, the first seek may land after the frame that is wanted.
        for lead in LEADS.into_iter().skip(usize::from(step < 0)).filter(|_| !is_held) {
            self.start = time.saturating_sub(lead);
            self.frames.clear();
            (self.has_first, self.has_last) = (self.start.is_zero(), false);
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

    /// Decodes the frames before those that are held, if a few steps back from a time would run out of them.
    fn fill_behind(&mut self, time: Duration, link: &Link) -> Result<(), SourceError> {
        let behind = self.frames.partition_point(|frame| frame.0 < time);
        let Some(first) = self.frames.front().map(|frame| frame.0).filter(|_| behind < LEAST_BEHIND && !self.has_first)
        else {
            return Ok(());
        };
        // Someone who is dragging the playhead will have moved on by then.
        link.sleep(SETTLING);
        let start = first.saturating_sub(BEHIND);
        if link.is_cancelled() {
            return Ok(());
        }
        let moments =
            source::open_from(&self.path, start, MOST_SIDE)?.map_while(Result::ok).map(|it| (start + it.time(), it));
        let earlier: Vec<_> = moments.take_while(|frame| frame.0 + TOLERANCE < first && !link.is_cancelled()).collect();
        if link.is_cancelled() {
            return Ok(());
        }
        let room = KEPT - behind - 2;
        self.has_first = start.is_zero() && earlier.len() <= room;
        earlier.into_iter().rev().take(room).for_each(|frame| self.frames.push_front(frame));
        if self.frames.len() > KEPT {
            // The decoder no longer follows on from the last frame.
            self.frames.truncate(KEPT);
            (self.source, self.has_last) = (None, false);
        }
        Ok(())
    }

    /// Where a recording breaks off, captioning says so.
    fn read_past(&mut self, time: Duration) {
        while self.frames.back().is_none_or(|last| last.0 <= time) {
            let Some(Ok(moment)) = self.source.as_mut().and_then(Iterator::next) else {
                return (self.source, self.has_last) = (None, true);
            };
            if self.frames.len() >= KEPT {
                self.frames.pop_front();
                self.has_first = false;
            }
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
        let options = "-v error -f lavfi -i testsrc=s=64x48:r=10:d=30 -c:v mpeg4 -g 600 -pix_fmt yuv420p";
        assert!(Command::new("ffmpeg").args(options.split(' ')).arg(&video).status().unwrap().success());
        let mut player = Player::new(video, &(Arc::new(|| ()) as Wake));
        // As in playback, the next request is always waiting by the time that a frame is ready.
        let mut next_picture = |tenths: u64| loop {
            player.ask(Request::At(Duration::from_millis(100 * tenths)));
            if let Some(answer) = player.poll(true) {
                break answer.unwrap().1.picture.unwrap();
            }
            thread::sleep(Duration::from_millis(1));
        };
        let first = next_picture(0);
        let [key_frame, later @ ..] = [200, 202, 204, 206].map(&mut next_picture);
        assert!(key_frame == first, "the only key frame is the first frame");
        assert!(later[0] != first && later[1] != later[0] && later[2] != later[1]);
    }

    #[test]
    fn stepping_back_and_on_again_misses_no_frame_and_finds_them_decoded() {
        let folder = tempfile::tempdir().unwrap();
        let video = folder.path().join("steps.mp4");
        let options = "-v error -f lavfi -i testsrc=s=64x48:r=25:d=6 -pix_fmt yuv420p";
        assert!(Command::new("ffmpeg").args(options.split(' ')).arg(&video).status().unwrap().success());
        let mut player = Player::new(video.clone(), &(Arc::new(|| ()) as Wake));
        let answer = |player: &mut Player, request| {
            player.ask(request);
            std::iter::repeat_with(|| player.poll(false))
                .inspect(|_| thread::yield_now())
                .flatten()
                .next()
                .unwrap()
                .unwrap()
                .1
                .time
        };
        let mut time = answer(&mut player, Request::At(Duration::from_secs(5)));
        for (forward, frame) in (25..125).rev().map(|it| (false, it)).chain((26..130).map(|it| (true, it))) {
            time = answer(&mut player, Request::Step(time, forward));
            assert!(time.abs_diff(Duration::from_millis(40 * frame)) < TOLERANCE, "{time:?} for frame {frame}");
        }
        let time = answer(&mut player, Request::At(Duration::from_secs(1)));
        while player.filling.as_ref().unwrap().outcome().is_none() {
            thread::yield_now();
        }
        std::fs::remove_file(video).unwrap();
        assert!(
            (0..10).fold(time, |time, _| answer(&mut player, Request::Step(time, false))) < Duration::from_millis(610)
        );
    }
}
