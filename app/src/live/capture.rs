//! The job that runs a recogniser on a feed, through whatever faults its camera has.

use std::{collections::VecDeque, mem, ops::ControlFlow, time::Duration};

use eframe::egui::ColorImage;
use polysign_pipeline::{
    Controls, Event, Recogniser, RecogniserError, landmarks::Landmarks, signs::Style, utterance::Utterance,
};

use super::feed::{Feed, FeedKind};
use crate::{engine::Engine, jobs::Link, ui::picture::image_of};

/// How much of the signer's movement is remembered, so that a corrected sign can be taught.
const MEMORY: Duration = Duration::from_secs(45);
const RETRY: Duration = Duration::from_secs(1);
/// Between one source's last frame and the next one's first.
const FRAME_TIME: Duration = Duration::from_millis(40);

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum Progress {
    #[default]
    Starting,
    Running,
    Ended,
    Failed(String),
}

pub(super) struct Preview {
    pub(super) image: ColorImage,
    pub(super) brightness: f32,
}

/// What the job has for the window.
#[derive(Default)]
pub(super) struct Inbox {
    pub(super) progress: Progress,
    /// Only the newest waits.
    pub(super) picture: Option<Preview>,
    pub(super) frames: VecDeque<Landmarks>,
    pub(super) utterances: Vec<Utterance>,
}

impl Inbox {
    /// Leaves only the progress.
    pub(super) fn take(&mut self) -> Self {
        mem::replace(self, Self { progress: self.progress.clone(), ..Self::default() })
    }
}

pub(super) struct Capture {
    engine: Engine,
    controls: Controls,
    /// Loaded with the first source that opens.
    recogniser: Option<Box<dyn Recogniser>>,
    /// The session's time, which the next source's counts on from.
    elapsed: Duration,
}

impl Capture {
    pub(super) fn new(engine: Engine, controls: Controls) -> Self {
        Self { engine, controls, recogniser: None, elapsed: Duration::ZERO }
    }

    /// Captions a feed until the job is cancelled, or the feed is over for good.
    pub(super) fn follow(&mut self, mut feed: Feed, link: &Link<Inbox>) {
        while !link.is_cancelled() {
            let (progress, retry) = match (self.caption(&mut feed, link), feed.kind) {
                (Ok(()), FeedKind::Camera | FeedKind::Demo) => continue,
                (Ok(()), FeedKind::File) => (Progress::Ended, false),
                (Err(error), FeedKind::Camera) => (Progress::Failed(format!("{error}. Trying again…")), true),
                (Err(error), _) => (Progress::Failed(error.to_string()), false),
            };
            link.news().progress = progress;
            link.wake();
            if !retry {
                break;
            }
            link.sleep(RETRY);
        }
    }

    fn caption(&mut self, feed: &mut Feed, link: &Link<Inbox>) -> Result<(), RecogniserError> {
        let source = feed.open()?;
        let recogniser = match &mut self.recogniser {
            Some(recogniser) => recogniser,
            empty => empty.insert(self.engine.recogniser(self.controls.clone())?),
        };
        recogniser.recognise(source, Style::Live, self.elapsed, &mut |event| {
            match event {
                Event::Frame(frame, landmarks) => {
                    let picture =
                        frame.map(|frame| Preview { image: image_of(&frame), brightness: frame.brightness() });
                    self.elapsed = landmarks.time + FRAME_TIME;
                    let mut inbox = link.news();
                    (inbox.picture, inbox.progress) = (picture, Progress::Running);
                    inbox.frames.push_back(landmarks);
                    forget_old(&mut inbox.frames);
                }
                Event::Utterance(utterance) => {
                    let mut inbox = link.news();
                    // A provisional one is replaced by whatever comes next.
                    inbox.utterances.retain(|earlier| earlier.is_final);
                    inbox.utterances.push(utterance);
                }
            }
            link.wake();
            if link.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })
    }
}

pub(super) fn forget_old(frames: &mut VecDeque<Landmarks>) {
    let now = frames.back().map_or(Duration::ZERO, |last| last.time);
    frames.drain(..frames.partition_point(|frame| frame.time + MEMORY < now));
}
