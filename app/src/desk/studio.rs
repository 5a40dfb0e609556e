//! Signing to the app instead of to a person: teaching it a sign, or looking one up.

use std::{ops::Range, path::PathBuf, time::Duration};

use anyhow::{Context, Result};
use polysign_pipeline::{
    landmarks::Landmarks,
    signs::{
        MAX_ISOLATED, Sign,
        lessons::{self, LessonError, Take},
    },
    source::{self, MAX_SIDE},
};

use super::{Desk, helper::Workshop, session::Progress};

const COUNTDOWN: Duration = Duration::from_secs(3);
const RECORDING: Duration = Duration::from_secs(3);
pub(crate) const MOST_TAKES: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Teach,
    LookUp,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Phase {
    Ready,
    /// The countdown, and then the recording of these times.
    Capturing(Range<Duration>),
    Thinking,
}

pub(crate) struct Studio {
    pub(crate) purpose: Purpose,
    pub(crate) word: String,
    pub(crate) phase: Phase,
    /// The takes of this word that were learned here, to play back.
    pub(crate) takes: Vec<Vec<Landmarks>>,
    /// What a look-up found.
    pub(crate) found: Option<Sign>,
    /// Which of its words the animated signer shows.
    pub(crate) shown: usize,
    /// How the last try went.
    pub(crate) outcome: Option<Result<String, String>>,
}

impl Desk {
    /// Captions pause while it is open.
    pub(crate) fn open_studio(&mut self, purpose: Purpose) {
        let (word, takes, found, shown, outcome) = <_>::default();
        self.studio = Some(Studio { purpose, word, phase: Phase::Ready, takes, found, shown, outcome });
    }

    pub(crate) fn start_countdown(&mut self) {
        let Some(studio) = &mut self.studio else { return };
        let (start, word) = (self.session.now() + COUNTDOWN, lessons::tidy_word(&studio.word));
        studio.outcome = word.err().filter(|_| studio.purpose == Purpose::Teach).map(|fault| Err(fault.to_string()));
        if studio.outcome.is_none() {
            (studio.phase, studio.found, studio.shown) = (Phase::Capturing(start..start + RECORDING), None, 0);
        }
    }

    pub(super) fn tick_studio(&mut self) {
        let Some(studio) = &mut self.studio else { return };
        let Phase::Capturing(times) = &studio.phase else { return };
        if self.session.now() < times.end && matches!(self.session.progress, Progress::Running | Progress::Starting) {
            return;
        }
        let (frames, word, purpose) = (self.session.frames_during(times), studio.word.clone(), studio.purpose);
        studio.phase = Phase::Thinking;
        let think = move |tools: &mut Workshop| match purpose {
            Purpose::Teach => Ok((None, Some(tools.learn(&Take::new(&word, &frames)?)?), frames)),
            Purpose::LookUp => {
                // A take is refused for the same reasons.
                let frames = Take::new("look-up", &frames)?.landmarks();
                anyhow::Ok((tools.engine.loaded(&mut tools.examiner)?.look_up(&frames)?, None, frames))
            }
        };
        self.thinker.run(think, |desk, outcome| {
            desk.change_lessons(|_| Ok(None));
            let Some(studio) = desk.studio.as_mut().filter(|studio| studio.phase == Phase::Thinking) else { return };
            studio.phase = Phase::Ready;
            match outcome {
                Ok((found, message, frames)) => {
                    (studio.found, studio.outcome) = (found, message.map(Ok));
                    studio.takes.push(frames);
                }
                Err(error) => studio.outcome = Some(Err(format!("{error:#}"))),
            }
        });
    }

    /// Teaches the corrected sign, now that the user has agreed.
    pub(crate) fn accept_offer(&mut self) {
        if let Some(take) = self.conversation.offer.take() {
            self.change_lessons(move |tools| tools.learn(&take).map(Some));
        }
    }

    /// Teaches a stretch of a recording, by the signer at `signer` if one was chosen.
    pub(super) fn teach_stretch(
        &mut self,
        word: String,
        path: PathBuf,
        times: Range<Duration>,
        signer: Option<glam::Vec2>,
    ) {
        self.change_lessons(move |tools| {
            let (word, length) = (lessons::tidy_word(&word)?, times.end.saturating_sub(times.start));
            anyhow::ensure!(
                length <= MAX_ISOLATED,
                "the stretch is longer than {} s, so it is not one sign",
                MAX_ISOLATED.as_secs()
            );
            let pipeline = tools.engine.loaded(&mut tools.examiner)?;
            if let Some(point) = signer {
                pipeline.controls().choose_signer(point);
            }
            let frames = pipeline.track(source::open_from(&path, times.start, MAX_SIDE)?);
            let frames: Vec<_> = frames
                .take_while(|frame| frame.as_ref().map_or(true, |it| it.time <= length))
                .collect::<Result<_, _>>()?;
            tools.learn(&Take::new(&word, &frames).context("cannot learn from that stretch")?).map(Some)
        });
    }

    /// Fetches a take of a taught word, to play back.
    pub(crate) fn show_take(&mut self, word: String) {
        if self.shown_take.as_ref().is_some_and(|take| take.0 == word) {
            return;
        }
        self.shown_take = Some((word.clone(), Vec::new()));
        let find = move |tools: &mut Workshop| {
            let is_own = |take: &Take| tools.engine.pack.vocabulary.find(&take.word) == Some(&word);
            Some((word.clone(), tools.lessons.each().ok()?.flatten().flatten().find(is_own)?.landmarks()))
        };
        self.thinker.run(find, |desk, found| {
            if let Some((shown, found)) =
                desk.shown_take.as_mut().zip(found).filter(|(shown, found)| shown.0 == found.0)
            {
                *shown = found;
            }
        });
    }

    pub(crate) fn forget_sign(&mut self, word: String) {
        self.change_lessons(move |tools| {
            Ok(tools.lessons.rename(&word, None).map(|_| Some(format!("Forgot “{word}”.")))?)
        });
    }

    /// Does something to the lessons, tells how it went, and has the running pipeline learn them as they then stand.
    pub(super) fn change_lessons(
        &mut self,
        change: impl FnOnce(&mut Workshop) -> Result<Option<String>> + Send + 'static,
    ) {
        let work = |tools: &mut Workshop| {
            let outcome = change(tools);
            // Lessons that cannot be read were named at the start.
            tools.engine.learn(&tools.lessons, &mut tools.examiner);
            (outcome, tools.engine.pack.vocabulary.clone())
        };
        self.thinker.run(work, |desk, (outcome, vocabulary)| {
            if let Some(message) = desk.or_fault(outcome).flatten() {
                desk.tell(message);
            }
            desk.session.controls.set_vocabulary(vocabulary.clone());
            desk.engine.pack.vocabulary = vocabulary;
        });
    }
}

impl Workshop {
    /// Stores a take, and says so, with a warning if it looks like another sign.
    fn learn(&mut self, take: &Take) -> Result<String> {
        anyhow::ensure!(self.engine.pack.vocabulary.can_learn(), LessonError::CannotLearn);
        let (named, _) = self.engine.loaded(&mut self.examiner)?.examine(take)?;
        self.lessons.add(take)?;
        let warning = self
            .engine
            .pack
            .lookalike(&named, &take.word)
            .map(|other| format!(" It looks like “{other}”, so the two may be confused."));
        Ok(format!("Learned “{}”.{}", take.word, warning.unwrap_or_default()))
    }
}
