//! What moves the playhead and the selection. The selection follows the playhead, so that a key never acts on a
//! caption or a sign that is out of sight.

use std::{ops::Range, time::Duration};

use polysign_pipeline::signs::Sign;

use super::Editor;
use crate::{
    review::project::{Line, is_unsure},
    shared::Shared,
};

/// A loop, or a look at a sign, starts and ends this far outside it.
const MARGIN: Duration = Duration::from_millis(200);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::review) struct Selection {
    pub(in crate::review) track: usize,
    /// The start of the caption, and of the sign that is picked in it.
    pub(in crate::review) line: Option<Duration>,
    pub(in crate::review) sign: Option<Duration>,
}

#[derive(Debug, Clone, PartialEq)]
pub(in crate::review) enum Move {
    PlayOrPause,
    /// The same, but the selection stays.
    PlayOn,
    /// Plays the picked sign, or else the caption, and stops at its end.
    Replay,
    Seek(Duration),
    Step {
        forward: bool,
    },
    ChangeSpeed {
        faster: bool,
    },
    ToggleLoop,
    ToggleMute,
    /// Selects, and moves the playhead there.
    GoTo(Selection),
    /// Selects, and leaves the playhead.
    Select(Selection),
    ToLine {
        later: bool,
    },
    ToSign {
        later: bool,
    },
    ToUnsure,
    /// To the next speech that no signing goes with.
    ToUnsigned,
    Search(String),
    /// Pauses on the caption at the playhead, or else the next, to type in it.
    StartTyping,
    /// Goes on to the next caption or back to the one before, and plays it.
    TypeOn {
        later: bool,
    },
}

impl Editor {
    pub(in crate::review) fn go(&mut self, shared: &Shared, movement: Move) {
        match movement {
            Move::PlayOrPause | Move::PlayOn => {
                self.is_pinned = movement == Move::PlayOn;
                self.play_or_pause();
            }
            Move::Replay => self.replay(),
            Move::Seek(time) => {
                self.playhead.seek(time.min(self.project.duration));
                self.is_pinned = false;
                self.follow();
            }
            Move::Step { forward } => {
                self.is_pinned = false;
                self.playhead.step(forward);
            }
            Move::ChangeSpeed { faster } => self.playhead.change_speed(faster),
            Move::ToggleLoop => {
                self.is_looping = !self.is_looping && self.select_at_playhead();
                if self.is_looping {
                    self.playhead.play_until(Duration::MAX);
                }
            }
            Move::ToggleMute => self.playhead.toggle_mute(),
            Move::GoTo(selection) => self.go_to(selection),
            Move::Select(selection) => self.selection = selection,
            Move::ToLine { later } => _ = self.go_to_line(later, false, |_| true),
            Move::ToSign { later } => _ = self.go_to_sign(later, false, |_, _| true),
            Move::ToUnsure => {
                if !(self.go_to_sign(true, true, |line, sign| !line.is_typed && is_unsure(sign))
                    || self.go_to_line(true, true, Line::is_unsure))
                {
                    shared.tell("Nothing here is unsure.");
                }
            }
            Move::ToUnsigned => self.go_to_unsigned(),
            Move::Search(text) => self.search(text),
            Move::StartTyping => {
                self.playhead.pause();
                if !self.select_at_playhead()
                    && !self.go_to_line(true, false, |_| true)
                    && !self.go_to_line(false, false, |_| true)
                {
                    shared.tell("There is no caption yet. N adds one.");
                }
                (self.selection.sign, self.is_pinned) = (None, true);
            }
            Move::TypeOn { later } => {
                let index =
                    self.selected_index().and_then(|index| index.checked_add_signed(if later { 1 } else { -1 }));
                match index.and_then(|index| self.track().lines.get(index)) {
                    Some(line) => {
                        self.selection = Selection { line: Some(line.caption.start), sign: None, ..self.selection };
                        self.replay();
                    }
                    None => {
                        shared.tell(if later { "That was the last caption." } else { "That was the first caption." });
                    }
                }
            }
        }
    }

    pub(super) fn go_to(&mut self, selection: Selection) {
        (self.selection, self.is_pinned) = (selection, false);
        if let Some(time) = selection.sign.or(selection.line) {
            self.playhead.seek(time.min(self.project.duration));
        }
    }

    fn play_or_pause(&mut self) {
        if self.playhead.is_playing() {
            return self.playhead.pause();
        } else if self.playhead.position >= self.project.duration && !self.is_pinned {
            self.playhead.seek(Duration::ZERO);
        }
        self.playhead.play_until(Duration::MAX);
    }

    /// What a replay or a loop covers.
    fn stretch(&self) -> Option<Range<Duration>> {
        let sign = self.picked().map(|sign| sign.start.saturating_sub(MARGIN)..sign.end + MARGIN);
        sign.or_else(|| Some(self.selected()?.times()))
    }

    pub(super) fn replay(&mut self) {
        if let Some(times) = self.stretch() {
            self.playhead.seek(times.start);
            self.play_pinned_until(times.end);
        }
    }

    pub(super) fn play_pinned_until(&mut self, end: Duration) {
        self.is_pinned = true;
        self.playhead.play_until(end);
    }

    pub(super) fn play_on(&mut self, shared: &Shared) {
        let was_playing = self.playhead.is_playing();
        if !self.playhead.tick(shared, self.project.duration, self.listening.has_sound == Some(true)) {
            return;
        }
        let Some(line) = self.selected().filter(|_| self.is_looping && was_playing) else { return self.follow() };
        let times = line.caption.start.saturating_sub(MARGIN)..(line.caption.end + MARGIN).min(self.project.duration);
        if !times.contains(&self.playhead.position) {
            self.playhead.seek(times.start);
            self.playhead.play_until(Duration::MAX);
        }
    }

    /// In a gap, a caption beside it stays selected, so that its start or end can be moved out to the playhead.
    fn follow(&mut self) {
        if self.is_pinned {
            return;
        }
        let (time, next) = (self.playhead.position, self.track().index_at(self.playhead.position));
        let beside = self.selected_index().filter(|&index| index == next || index + 1 == next).and(self.selection.line);
        self.selection.line = self.track().line_at(time).map(|line| line.caption.start).or(beside);
        let signs =
            self.selected().filter(|_| self.selection.sign.is_some()).map_or(&[][..], |line| &line.caption.signs);
        let under = signs.iter().find(|sign| (sign.start..sign.end).contains(&time));
        self.selection.sign = under.or(self.picked()).map(|sign| sign.start);
    }

    /// Returns whether a caption is then selected. A caption may have arrived under a playhead that has not moved.
    pub(super) fn select_at_playhead(&mut self) -> bool {
        if self.selected().is_none() {
            self.is_pinned = false;
            self.follow();
        }
        self.selected().is_some()
    }

    /// The next of some places after the playhead, or the last before it. A search goes round.
    fn next_of(
        &self,
        mut places: impl DoubleEndedIterator<Item = Selection> + Clone,
        later: bool,
        round: bool,
    ) -> Option<Selection> {
        let (now, time) = (self.playhead.position, |place: &Selection| place.sign.or(place.line).unwrap_or_default());
        let is_selected = |place: &Selection| {
            place.line == self.selection.line && place.sign.is_none_or(|it| self.selection.sign == Some(it))
        };
        let found = if later {
            places.clone().find(|place| time(place) > now || (time(place) == now && !is_selected(place)))
        } else {
            places.clone().rfind(|place| time(place) < now)
        };
        found.or_else(|| places.next().filter(|_| round))
    }

    fn go_to_line(&mut self, later: bool, round: bool, is_wanted: impl Fn(&Line) -> bool) -> bool {
        let lines = self.track().lines.iter().filter(|line| is_wanted(line));
        let places = lines.map(|line| Selection { line: Some(line.caption.start), sign: None, ..self.selection });
        self.next_of(places, later, round).map(|place| self.go_to(place)).is_some()
    }

    pub(super) fn go_to_sign(&mut self, later: bool, round: bool, is_wanted: impl Fn(&Line, &Sign) -> bool) -> bool {
        let signs = self.track().signs().filter(|(line, sign)| is_wanted(line, sign));
        let places = signs.map(|(line, sign)| Selection {
            line: Some(line.caption.start),
            sign: Some(sign.start),
            ..self.selection
        });
        self.next_of(places, later, round).map(|place| self.go_to(place)).is_some()
    }

    fn go_to_unsigned(&mut self) {
        let Some(track) = self.project.tracks.iter().position(|track| track.is_speech) else { return };
        let places =
            self.interpreting.unsigned.iter().map(|times| Selection { track, line: Some(times.start), sign: None });
        if let Some(place) = self.next_of(places, true, true) {
            self.go_to(place);
        }
    }

    /// Goes to the next caption that has some text in it, or in its signs.
    fn search(&mut self, text: String) {
        let wanted = text.trim().to_lowercase();
        let holds = |Line { caption, .. }: &Line| {
            let mut texts = caption.signs.iter().map(Sign::shown).chain([&*caption.text]);
            texts.any(|own| own.to_lowercase().replace('\n', " ").contains(&wanted))
        };
        self.not_found = (!self.go_to_line(true, true, holds)).then_some(text);
    }
}
