//! Whether somebody is there, what they are asked to sign, and what they have signed.

use std::time::{Duration, Instant};

use polysign_pipeline::{signs::Vocabulary, source::animations, utterance::Utterance};

use crate::{
    live::{LiveCommand, Progress, Transcript},
    shared::{Request, Shared},
};

/// Somebody who only walks past is no visitor, and one who turns away for a moment has not left.
const ARRIVING: Duration = Duration::from_millis(500);
const LEAVING: Duration = Duration::from_secs(3);
/// How long praise is shown, and how long a suggestion waits to be signed.
const PRAISE: Duration = Duration::from_secs(3);
const TRYING: Duration = Duration::from_secs(25);
/// How long each sign is shown while nobody is there.
const INVITING: Duration = Duration::from_millis(6600);
/// A visitor who stays all day must not fill the memory.
const MOST_ENTRIES: usize = 6;
/// Signs that are easy to copy and that the pack reads well, suggested in this order where they are allowed.
const FAVOURITES: [&str; 12] =
    ["book", "help", "cow", "drink", "mother", "fish", "dance", "hat", "bird", "family", "pizza", "play"];

pub(super) struct State {
    pub(super) transcript: Transcript,
    pub(super) has_visitor: bool,
    /// The word that the visitor has just got right.
    pub(super) praised: Option<String>,
    pub(super) successes: usize,
    words: Vec<String>,
    turn: usize,
    /// When the suggestion or the praise began, in the source's time.
    since: Duration,
    /// Since when somebody has been in view while there was no visitor, or the other way round.
    changing: Option<Duration>,
    opened: Instant,
}

impl State {
    /// With a short list of the operator's, every word of it is suggested, whether or not the signer can show it.
    pub(super) fn new(shared: &Shared) -> Self {
        let vocabulary = &shared.engine.pack.vocabulary;
        let is_all = vocabulary.considered().len() == vocabulary.words().len();
        let favourites = FAVOURITES.into_iter().filter(|word| is_all && vocabulary.find(word).is_some());
        let mut words: Vec<_> = favourites.map(str::to_owned).collect();
        if words.is_empty() {
            words.extend(vocabulary.considered().map(str::to_owned));
            words.sort_by_key(|word| !animations::words().contains(word));
        }
        Self {
            transcript: Transcript::new(&shared.engine.translator, &shared.wake),
            has_visitor: false,
            praised: None,
            successes: 0,
            words,
            turn: 0,
            since: Duration::ZERO,
            changing: None,
            opened: Instant::now(),
        }
    }

    /// The word to try, or to invite people with.
    pub(super) fn suggestion(&self) -> Option<&str> {
        let turn = if self.has_visitor { self.turn } else { self.clock().div_duration_f32(INVITING) as usize };
        self.words.get(turn.checked_rem(self.words.len())?).map(String::as_str)
    }

    /// The animated signer's time.
    pub(super) fn clock(&self) -> Duration {
        self.opened.elapsed()
    }

    fn check(&mut self, utterance: &Utterance, now: Duration, vocabulary: &Vocabulary) {
        let Some(wanted) = self.suggestion().filter(|_| self.has_visitor && self.praised.is_none()) else { return };
        if utterance.signs.iter().any(|sign| {
            sign.end > self.since && sign.word.as_ref().is_some_and(|word| vocabulary.same_sign(word, wanted))
        }) {
            (self.praised, self.since, self.successes) = (Some(wanted.to_owned()), now, self.successes + 1);
        }
    }

    pub(super) fn tick(&mut self, shared: &Shared, signed: Vec<Utterance>) {
        let (now, is_running) = (shared.live.now(), shared.live.progress == Progress::Running);
        let is_in_view = is_running && shared.live.landmarks().is_some_and(|landmarks| landmarks.body.is_some());
        for utterance in signed {
            self.check(&utterance, now, &shared.engine.pack.vocabulary);
            self.transcript.take_signed(utterance);
        }
        self.changing = (is_in_view != self.has_visitor).then(|| self.changing.unwrap_or(now));
        // With the camera gone, its time stands still, and nobody can be seen to leave.
        if self.changing.is_some_and(|since| !is_running || now >= since + if is_in_view { ARRIVING } else { LEAVING })
        {
            (self.has_visitor, self.since, self.changing) = (is_in_view, now, None);
            (self.praised, self.successes, self.turn) = (None, 0, 0);
        }
        if now >= self.since + if self.praised.is_some() { PRAISE } else { TRYING } {
            (self.praised, self.turn, self.since) = (None, self.turn + 1, now);
        }
        if !self.has_visitor && !is_in_view {
            self.forget_visitor(shared);
        }
        let entries = &mut self.transcript.entries;
        entries.drain(..entries.len().saturating_sub(MOST_ENTRIES));
        shared.or_fault(self.transcript.translate(shared.languages()));
    }

    pub(super) fn forget_visitor(&mut self, shared: &Shared) {
        self.transcript.clear();
        shared.request(Request::Live(LiveCommand::Forget));
    }
}
