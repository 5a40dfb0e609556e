//! One visitor's turns: the word that is asked for, how their tries went, and their score.

use std::time::Duration;

use polysign_pipeline::{
    coaching::{Lifting, Verdict},
    landmarks::Landmarks,
    signs::Sign,
};

use crate::jobs::Job;

/// The score is shown after this many words.
const ROUND: usize = 6;
/// How long praise is shown, and praise with advice or the score, and how long a word waits to be signed.
const PRAISING: Duration = Duration::from_secs(3);
const EXPLAINING: Duration = Duration::from_secs(8);
const TRYING: Duration = Duration::from_secs(30);
/// One sign is cut into no more parts than this.
const MOST_PARTS: usize = 4;

#[derive(Default)]
pub(super) enum Stage {
    #[default]
    Asking,
    /// Still asking, after this try.
    Coaching(Verdict),
    /// With the try, if it could be better still.
    Praising(Option<Verdict>),
    Scoring,
}

/// How the sign that began at a time was judged.
pub(super) struct Judged {
    pub(super) start: Duration,
    pub(super) verdict: Option<Verdict>,
}

/// Dropping it forgets the visitor's tries.
pub(super) struct Visit {
    pub(super) stage: Stage,
    /// How many words have been asked for before this one.
    pub(super) turn: usize,
    /// Whether each word of this round was signed.
    pub(super) results: Vec<bool>,
    pub(super) round: usize,
    pub(super) is_slow: bool,
    pub(super) judging: Vec<Job<Judged>>,
    /// The last few signs of this turn.
    pub(super) signs: Vec<Sign>,
    lifting: Lifting,
    /// When the word was asked for, or the praise or the score began, in the source's time.
    since: Duration,
}

impl Visit {
    pub(super) fn new(now: Duration, words: usize) -> Self {
        Self {
            stage: Stage::Asking,
            turn: 0,
            results: Vec::new(),
            round: words.min(ROUND),
            is_slow: false,
            judging: Vec::new(),
            signs: Vec::new(),
            lifting: Lifting::default(),
            since: now,
        }
    }

    pub(super) fn is_trying(&self) -> bool {
        matches!(self.stage, Stage::Asking | Stage::Coaching(_))
    }

    /// The try that is being replayed.
    pub(super) fn verdict(&self) -> Option<&Verdict> {
        match &self.stage {
            Stage::Coaching(verdict) | Stage::Praising(Some(verdict)) => Some(verdict),
            _ => None,
        }
    }

    pub(super) fn score(&self) -> usize {
        self.results.iter().filter(|&&is_right| is_right).count()
    }

    /// Takes in a sign, and says whether it is a new try. The recogniser gives each again as its sentence grows.
    pub(super) fn take_sign(&mut self, sign: &Sign) -> bool {
        let is_new = self.is_trying() && sign.end > self.tried_until();
        if is_new {
            self.signs.drain(..self.signs.len().saturating_sub(MOST_PARTS - 1));
            self.signs.push(sign.clone());
        }
        is_new
    }

    /// A try in which the reader found no sign, if one has just ended.
    pub(super) fn unread_try(&mut self, frame: &Landmarks) -> Option<Sign> {
        let lifted = self.lifting.watch(frame).filter(|lifted| lifted.start >= self.tried_until())?;
        Some(Sign { start: lifted.start, end: lifted.end, ..Sign::default() })
    }

    fn tried_until(&self) -> Duration {
        self.signs.last().map_or(self.since, |last| last.end)
    }

    pub(super) fn take_verdict(&mut self, verdict: Verdict, now: Duration) {
        if verdict.is_right() {
            self.results.push(true);
            self.begin(Stage::Praising(verdict.advice.is_some().then_some(verdict)), now);
        } else {
            (self.stage, self.is_slow) = (Stage::Coaching(verdict), true);
        }
    }

    pub(super) fn is_due(&self, now: Duration) -> bool {
        let length = match self.stage {
            Stage::Asking | Stage::Coaching(_) => TRYING,
            Stage::Praising(None) => PRAISING,
            Stage::Praising(Some(_)) | Stage::Scoring => EXPLAINING,
        };
        self.round > 0 && now >= self.since + length
    }

    /// To the next word, or to the score. A word that is still being tried is skipped.
    pub(super) fn move_on(&mut self, now: Duration) {
        match self.stage {
            Stage::Asking | Stage::Coaching(_) => self.results.push(false),
            Stage::Praising(_) => {}
            Stage::Scoring => self.results.clear(),
        }
        let is_over = self.results.len() == self.round;
        self.turn += usize::from(!is_over);
        self.begin(if is_over { Stage::Scoring } else { Stage::Asking }, now);
    }

    fn begin(&mut self, stage: Stage, now: Duration) {
        (self.stage, self.since, self.is_slow) = (stage, now, false);
        self.judging.clear();
        self.signs.clear();
    }
}
