//! What an edit does to a sign.

use std::{ops::Range, time::Duration};

use polysign_pipeline::{
    signs::{Mark, Sign},
    utterance::{Origin, Utterance},
};

use super::{Change, Refusal, history::Gesture, rounded};
use crate::review::project::{Line, Track, is_named};

/// A frame of video.
const SHORTEST: Duration = Duration::from_millis(40);
const NEW_LENGTH: Duration = Duration::from_millis(400);

#[derive(Debug, Clone, PartialEq)]
pub(in crate::review) enum SignEdit {
    /// Gives it another word, or none.
    Name(Option<String>),
    Toggle(Mark),
    /// A neighbour in the same caption gives way.
    Times(Range<Duration>),
    Split(Duration),
    /// With the next in its caption.
    Merge,
    Delete,
}

impl Track {
    /// From the last sign before a caption to the first after it.
    fn room_for_signs(&self, indices: Range<usize>) -> Range<Duration> {
        let before = self.lines[..indices.start].iter().rev().find_map(|line| line.caption.signs.last());
        let after = self.lines[indices.end..].iter().find_map(|line| line.caption.signs.first());
        before.map_or(Duration::ZERO, |sign| sign.end)..after.map_or(Duration::MAX, |sign| sign.start)
    }

    /// A sign with no word at a time, in the caption that is there or else in a new one.
    pub(in crate::review) fn sign_addition(&self, at: Duration) -> Result<Change, Refusal> {
        let (start, first) = (rounded(at), self.index_at(rounded(at)));
        let indices = first..first + usize::from(self.line_at(start).is_some());
        let (old, room) = (&self.lines[indices.clone()], self.room_for_signs(indices.clone()));
        let new = || Line::of(Utterance::of_text(Origin::Signed, start..start, String::new()));
        let mut line = old.first().map_or_else(new, |line| Line::clone(line));
        let signs = &mut line.caption.signs;
        let place = signs.partition_point(|sign| sign.end <= start);
        let next = signs.get(place).map_or(room.end, |next| next.start);
        let end = (start + NEW_LENGTH).min(next).min(self.room(indices).end);
        if self.is_speech {
            return Err("Signs go on a signer's track, not on the speech.");
        } else if start < room.start || end < start + if old.is_empty() { super::SHORTEST } else { SHORTEST } {
            return Err("There is no room for a sign here. Pick the one that is there, and S splits it.");
        }
        signs.insert(place, Sign { start, end, decided: end, ..Sign::default() });
        (line.caption.end, line.is_glossed) = (line.caption.end.max(end), true);
        line.show_signs();
        Ok(Change::of(old, [line]))
    }

    /// Of the sign at a place in the caption at an index.
    pub(in crate::review) fn sign_change(&self, index: usize, place: usize, edit: SignEdit) -> Result<Change, Refusal> {
        let old = self.lines.get(index..=index).filter(|old| place < old[0].caption.signs.len());
        let old = old.ok_or("Pick a sign first: click it, or press Alt and an arrow.")?;
        let mut line = Line { is_glossed: true, ..Line::clone(&old[0]) };
        let signs = &mut line.caption.signs;
        match edit {
            SignEdit::Name(word) => signs[place].correct(word.as_deref()),
            SignEdit::Toggle(mark) => mark.toggle(&mut signs[place].marks),
            SignEdit::Times(times) => {
                self.retime(index, &mut line.caption, place, times)?;
                return Ok(Change::of(old, [line]).during(Gesture::RetimingSign));
            }
            SignEdit::Split(at) => {
                let (at, Sign { start, end, .. }) = (rounded(at), signs[place].clone());
                if at < start + SHORTEST || end < at + SHORTEST {
                    return Err("Move the playhead into the sign, to where it should be split.");
                }
                // The evidence was for the whole, so it stays with the word.
                signs[place].end = at;
                signs.insert(place + 1, Sign { start: at, end, decided: end, ..Sign::default() });
            }
            SignEdit::Merge if place + 1 == signs.len() => {
                return Err("This is its caption's last sign. Merge the captions first.");
            }
            SignEdit::Merge => {
                let (later, sign) = (signs.remove(place + 1), &mut signs[place]);
                let (start, end, mut marks) = (sign.start, later.end, sign.marks.clone());
                marks.extend(later.marks.iter().filter(|mark| !sign.marks.contains(mark)));
                let rank = |sign: &Sign| (is_named(sign), sign.word.is_some());
                let kept = if rank(&later) > rank(sign) { later } else { sign.clone() };
                *sign = Sign { start, end, marks, ..kept };
            }
            SignEdit::Delete => drop(signs.remove(place)),
        }
        line.show_signs();
        let is_left = !line.caption.text.is_empty() || !line.caption.signs.is_empty() || line.is_typed;
        Ok(Change::of(old, is_left.then_some(line)))
    }

    /// The caption grows to hold the sign, as far as its neighbours let it.
    fn retime(
        &self,
        index: usize,
        caption: &mut Utterance,
        place: usize,
        times: Range<Duration>,
    ) -> Result<(), Refusal> {
        let (room, own_room) = (self.room_for_signs(index..index + 1), self.room(index..index + 1));
        let (before, rest) = caption.signs.split_at_mut(place);
        let (own, after) = rest.split_at_mut(1);
        let start = rounded(times.start).max(before.last().map_or(room.start, |it| it.end.min(it.start + SHORTEST)));
        let latest = after.first().map_or(room.end, |it| it.start.max(it.end.saturating_sub(SHORTEST)));
        let end = rounded(times.end).min(latest);
        if end < start + SHORTEST {
            return Err("A sign must end after it starts.");
        }
        (own[0].start, own[0].end) = (start, end);
        if let Some(sign) = before.last_mut() {
            sign.end = sign.end.min(start);
        }
        if let Some(sign) = after.first_mut() {
            sign.start = sign.start.max(end);
        }
        (caption.start, caption.end) =
            (caption.start.min(start.max(own_room.start)), caption.end.max(end.min(own_room.end)));
        Ok(())
    }
}
