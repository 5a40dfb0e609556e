//! The unattended mode: invites people, suggests signs, and forgets each visitor.

use std::time::{Duration, Instant};

use polysign_pipeline::{captions::Update, signs::Vocabulary, source::animations};

use super::{Desk, session::Progress};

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

pub(crate) struct Kiosk {
    pub(crate) has_visitor: bool,
    /// The word that the visitor has just got right.
    pub(crate) praised: Option<String>,
    pub(crate) successes: usize,
    words: Vec<String>,
    turn: usize,
    /// When the suggestion or the praise began, in the source's time.
    since: Duration,
    /// Since when somebody has been in view while there was no visitor, or the other way round.
    changing: Option<Duration>,
    opened: Instant,
}

impl Kiosk {
    /// With a short list of the operator's, every word of it is suggested, whether or not the signer can show it.
    pub(super) fn new(vocabulary: &Vocabulary) -> Self {
        let is_all = vocabulary.considered().len() == vocabulary.words().len();
        let favourites = FAVOURITES.into_iter().filter(|word| is_all && vocabulary.find(word).is_some());
        let mut words: Vec<_> = favourites.map(str::to_owned).collect();
        if words.is_empty() {
            words.extend(vocabulary.considered().map(str::to_owned));
            words.sort_by_key(|word| !animations::words().contains(word));
        }
        let (has_visitor, praised, successes, turn, since, changing) = <_>::default();
        Self { has_visitor, praised, successes, words, turn, since, changing, opened: Instant::now() }
    }

    /// The word to try, or to invite people with.
    pub(crate) fn suggestion(&self) -> Option<&str> {
        let turn = if self.has_visitor { self.turn } else { self.clock().div_duration_f32(INVITING) as usize };
        self.words.get(turn.checked_rem(self.words.len())?).map(String::as_str)
    }

    /// The animated signer's time.
    pub(crate) fn clock(&self) -> Duration {
        self.opened.elapsed()
    }

    pub(super) fn see(&mut self, update: &Update, now: Duration, vocabulary: &Vocabulary) {
        let Some(wanted) = self.suggestion().filter(|_| self.has_visitor && self.praised.is_none()) else { return };
        let mut signs = update.finished.iter().flat_map(|caption| &caption.signs).chain(&update.growing);
        if signs.any(|sign| {
            sign.end > self.since && sign.word.as_ref().is_some_and(|word| vocabulary.same_sign(word, wanted))
        }) {
            (self.praised, self.since, self.successes) = (Some(wanted.to_owned()), now, self.successes + 1);
        }
    }
}

impl Desk {
    pub(super) fn tick_kiosk(&mut self) {
        let (kiosk, now, is_running) =
            (&mut self.kiosk, self.session.now(), self.session.progress == Progress::Running);
        let is_in_view = is_running && self.session.landmarks().is_some_and(|landmarks| landmarks.body.is_some());
        kiosk.changing = (is_in_view != kiosk.has_visitor).then(|| kiosk.changing.unwrap_or(now));
        // With the camera gone, its time stands still, and nobody can be seen to leave.
        if kiosk.changing.is_some_and(|since| !is_running || now >= since + if is_in_view { ARRIVING } else { LEAVING })
        {
            (kiosk.has_visitor, kiosk.since) = (is_in_view, now);
            (kiosk.praised, kiosk.successes, kiosk.turn, kiosk.changing) = <_>::default();
        }
        if now >= kiosk.since + if kiosk.praised.is_some() { PRAISE } else { TRYING } {
            (kiosk.praised, kiosk.turn, kiosk.since) = (None, kiosk.turn + 1, now);
        }
        if !kiosk.has_visitor {
            self.clear_conversation();
        }
        let entries = &mut self.conversation.entries;
        entries.drain(..entries.len().saturating_sub(MOST_ENTRIES));
    }
}
