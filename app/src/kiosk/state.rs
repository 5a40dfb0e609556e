//! Whether somebody is there, what they have signed, and the jobs that judge it.

use std::{
    mem,
    time::{Duration, Instant},
};

use anyhow::Result;
use polysign_pipeline::{coaching::Coach, signs::Sign, source::animations::Animation, utterance::Utterance};

use super::{
    visit::{Judged, Visit},
    words::{Word, Words},
};
use crate::{
    engine::Engine,
    jobs::{self, Worker},
    live::{LiveCommand, Progress, Transcript},
    shared::{Request, Shared},
    ui::signer::SLOW_MOTION,
};

/// Somebody who only walks past is no visitor, and one who turns away for a moment has not left.
const ARRIVING: Duration = Duration::from_millis(500);
const LEAVING: Duration = Duration::from_secs(3);
/// How long a word that the signer cannot show stays while nobody is there.
const INVITING: Duration = Duration::from_secs(6);
/// A visitor who stays all day must not fill the memory.
const MOST_ENTRIES: usize = 6;

struct Judge {
    engine: Engine,
    coach: Option<Coach>,
}

impl Judge {
    fn coach(&mut self) -> Result<&mut Coach> {
        Ok(match &mut self.coach {
            Some(coach) => coach,
            empty => empty.insert(Coach::new(&self.engine.runtime, &self.engine.pack)?),
        })
    }
}

pub(super) struct State {
    pub(super) words: Words,
    pub(super) transcript: Transcript,
    pub(super) visit: Option<Visit>,
    /// The animated signer's time, from when it began this word.
    pub(super) clock: Duration,
    /// The turn of the word that invites people.
    inviting: usize,
    /// The start of the last sign that was accepted, and the word that was asked for.
    accepted: Option<(Duration, String)>,
    /// Captions wait for the verdict on their signs, so that an accepted one never shows as unread.
    waiting: Vec<Utterance>,
    /// Since when somebody has been in view while there was no visitor, or the other way round.
    changing: Option<Duration>,
    ticked: Instant,
    judge: Worker<Judge>,
}

impl State {
    pub(super) fn new(shared: &Shared) -> Self {
        let judge = Worker::new("coach", Judge { engine: shared.engine.clone(), coach: None }, &shared.wake);
        // So that the first visitor does not wait. If it fails, their first sign says why.
        drop(judge.run_to_end("load the coach", |judge| judge.coach().map(drop)));
        Self {
            words: Words::new(&shared.engine.pack),
            transcript: Transcript::new(&shared.engine.translator, &shared.wake),
            visit: None,
            clock: Duration::ZERO,
            inviting: 0,
            accepted: None,
            waiting: Vec::new(),
            changing: None,
            ticked: Instant::now(),
            judge,
        }
    }

    /// The word to try, or to invite people with.
    pub(super) fn word(&self) -> Option<&Word> {
        self.words.get(self.visit.as_ref().map_or(self.inviting, |visit| visit.turn))
    }

    pub(super) fn model(&self) -> Option<&'static Animation> {
        self.word()?.model
    }

    pub(super) fn tick(&mut self, shared: &Shared, signed: Vec<Utterance>) -> Result<()> {
        self.watch_for_visitor(shared);
        for utterance in signed {
            self.judge_new_signs(shared, &utterance.signs);
            self.waiting.push(utterance);
        }
        let unread =
            self.visit.as_mut().zip(shared.live.landmarks()).and_then(|(visit, frame)| visit.unread_try(frame));
        self.judge_new_signs(shared, unread.as_slice());
        self.take_verdicts(shared.live.now())?;
        if self.visit.as_ref().is_none_or(|visit| visit.judging.is_empty()) {
            for utterance in mem::take(&mut self.waiting) {
                self.transcript.take_signed(self.revised(utterance));
            }
        }
        if self.visit.is_none() && self.changing.is_none() {
            self.forget_visitor(shared);
        }
        self.animate();
        let entries = &mut self.transcript.entries;
        entries.drain(..entries.len().saturating_sub(MOST_ENTRIES));
        if self.visit.as_ref().is_some_and(|visit| visit.is_due(shared.live.now())) {
            self.move_on(shared);
        }
        self.transcript.translate(shared.languages())
    }

    fn watch_for_visitor(&mut self, shared: &Shared) {
        let (now, is_running) = (shared.live.now(), shared.live.progress == Progress::Running);
        let is_in_view = is_running && shared.live.landmarks().is_some_and(|landmarks| landmarks.body.is_some());
        self.changing = (is_in_view != self.visit.is_some()).then(|| self.changing.unwrap_or(now));
        // With the camera gone, its time stands still, and nobody can be seen to leave.
        if self.changing.is_some_and(|since| !is_running || now >= since + if is_in_view { ARRIVING } else { LEAVING })
        {
            self.visit = is_in_view.then(|| Visit::new(now, self.words.count()));
            (self.changing, self.clock) = (None, Duration::ZERO);
        }
    }

    fn animate(&mut self) {
        let passed = mem::replace(&mut self.ticked, Instant::now()).elapsed();
        let is_slow = self.visit.as_ref().is_some_and(|visit| visit.is_slow);
        self.clock += if is_slow { passed.mul_f32(SLOW_MOTION) } else { passed };
        if self.visit.is_none() && self.clock >= self.model().map_or(INVITING, |model| 2 * model.period()) {
            (self.inviting, self.clock) = (self.inviting + 1, Duration::ZERO);
        }
    }

    fn judge_new_signs(&mut self, shared: &Shared, signs: &[Sign]) {
        let Some(visit) = &mut self.visit else { return };
        let Some(word) = self.words.get(visit.turn) else { return };
        for sign in signs {
            if visit.take_sign(sign) {
                let (word, signs, start) = (word.name.clone(), visit.signs.clone(), sign.start);
                let frames = shared.live.frames_during(&(Duration::ZERO..Duration::MAX));
                visit.judging.push(self.judge.run("judge a sign", move |judge, _| {
                    Ok(Judged { start, verdict: judge.coach()?.judge(&word, &frames, &signs)? })
                }));
            }
        }
    }

    fn take_verdicts(&mut self, now: Duration) -> Result<()> {
        let Some(visit) = &mut self.visit else { return Ok(()) };
        for judged in jobs::all_finished(&mut visit.judging) {
            let Judged { start, verdict: Some(verdict) } = judged? else { continue };
            visit.take_verdict(verdict, now);
            if !visit.is_trying() {
                self.accepted = self.words.get(visit.turn).map(|word| (start, word.name.clone()));
                break;
            }
        }
        Ok(())
    }

    pub(super) fn move_on(&mut self, shared: &Shared) {
        if let Some(visit) = &mut self.visit {
            visit.move_on(shared.live.now());
            self.clock = Duration::ZERO;
        }
    }

    pub(super) fn forget_visitor(&mut self, shared: &Shared) {
        self.transcript.clear();
        (self.accepted, self.waiting) = (None, Vec::new());
        shared.request(Request::Live(LiveCommand::Forget));
    }

    /// Without unfit words, and with an unread sign as the word that it was accepted as.
    fn revised(&self, mut utterance: Utterance) -> Utterance {
        for sign in utterance.signs.iter_mut().chain(&mut utterance.sign_in_progress) {
            self.words.screen(sign);
            if let Some((_, word)) = self.accepted.as_ref().filter(|it| it.0 == sign.start && sign.word.is_none()) {
                sign.correct(Some(word));
            }
        }
        if !utterance.is_final {
            return Utterance::provisional(utterance.signs, utterance.sign_in_progress);
        } else if !utterance.signs.is_empty() {
            utterance.show_signs();
        }
        utterance
    }
}
