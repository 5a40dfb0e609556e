//! What an edit does to a caption.

use std::{ops::Range, time::Duration};

use polysign_pipeline::{
    captions::limits,
    language::Language,
    utterance::{Origin, Utterance},
};

use super::{Change, Refusal, SHORTEST, history::Gesture, rounded};
use crate::review::project::{Line, Track, middle};

const NEW_LENGTH: Duration = Duration::from_secs(2);
/// Captions that are closer than this are one run of signing.
const ADJOINING: Duration = Duration::from_millis(700);

#[derive(Debug, Clone, PartialEq)]
pub(in crate::review) enum Edit {
    /// With its language, if that is known.
    Text(String, Option<Language>),
    Times(Range<Duration>),
    /// At a time, with the words shared out in proportion.
    Split(Duration),
    /// Ends it at a time, with all its text. It takes in whatever comes before that, and passes on what comes after.
    EndAt(Duration),
    /// With the next.
    Merge,
    Delete,
}

impl Track {
    /// An empty caption in the gap at a time.
    pub(in crate::review) fn addition(&self, at: Duration) -> Result<Change, Refusal> {
        let (start, index) = (rounded(at), self.index_at(rounded(at)));
        let end = self.room(index..index).end.min(start + NEW_LENGTH);
        if end < start + SHORTEST {
            return Err("There is a caption here already. S splits it, and Enter edits it.");
        }
        let origin = if self.is_speech { Origin::Spoken } else { Origin::Signed };
        let line = Line { is_typed: true, ..Line::of(Utterance::of_text(origin, start..end, String::new())) };
        Ok(Change::of(&[], [line]))
    }

    pub(in crate::review) fn change(&self, index: usize, edit: Edit) -> Result<Change, Refusal> {
        let old = self.lines.get(index..=index).ok_or("There is no caption here. N adds one.")?;
        let mut line = Line::clone(&old[0]);
        Ok(match edit {
            Edit::Text(text, language) => {
                line.caption.set_text(text);
                (line.is_typed, line.caption.language) = (true, language);
                Change::of(old, [line]).during(Gesture::Typing)
            }
            Edit::Times(times) => {
                let (room, caption) = (self.room(index..index + 1), &mut line.caption);
                (caption.start, caption.end) = (rounded(times.start).max(room.start), rounded(times.end).min(room.end));
                if caption.end < caption.start + SHORTEST {
                    return Err("A caption must end after it starts.");
                }
                Change::of(old, [line]).during(Gesture::Retiming)
            }
            Edit::Split(at) if is_inside(&line, rounded(at)) => Change::of(old, split(&line, rounded(at))),
            Edit::Split(_) => return Err("Move the playhead into the caption, to where it should be split."),
            Edit::EndAt(at) => self.end_at(index, rounded(at))?,
            Edit::Merge => {
                let both = self.lines.get(index..index + 2).ok_or("There is no caption after this one.")?;
                Change::of(both, [merged(line, &both[1])])
            }
            Edit::Delete => Change::of(old, []),
        })
    }

    fn end_at(&self, index: usize, at: Duration) -> Result<Change, Refusal> {
        if at < self.lines[index].caption.start + SHORTEST {
            return Err("Play on to where the caption should end.");
        }
        let mut end = self.lines.partition_point(|line| line.caption.start < at);
        let mut taken: Vec<_> = self.lines[index..end].iter().map(|line| Line::clone(line)).collect();
        let mut rest = None;
        if let Some(last) = taken.pop_if(|last| at + SHORTEST <= last.caption.end) {
            let mut halves = split(&last, at);
            if last.is_typed {
                // The text stays whole, with the caption that it was typed for.
                let own = usize::from(!taken.is_empty());
                halves[own].caption.set_text(last.caption.text.clone());
                (halves[own].caption.language, halves[1 - own].is_typed) = (last.caption.language, false);
                halves[1 - own].caption.set_text(String::new());
                halves[1 - own].caption.words.clear();
                halves[1 - own].show_signs();
            }
            let [first, second] = halves;
            taken.push(first);
            rest = Some(second);
        }
        // What is left may be too short to stand alone.
        if let Some(next) = self.lines.get(end).filter(|next| !next.is_typed)
            && let Some(short) = rest.take_if(|rest| {
                !rest.is_typed
                    && rest.caption.end < at + limits::SHORTEST
                    && next.caption.start < rest.caption.end + ADJOINING
            })
        {
            (rest, end) = (Some(merged(short, next)), end + 1);
        }
        if self.lines[index].is_typed {
            // What was typed is for all of this time.
            for line in taken.iter_mut().filter(|line| line.is_from_signs()) {
                line.caption.set_text(String::new());
            }
        }
        let ended = taken.into_iter().reduce(|line, next| merged(line, &next)).map(|mut line| {
            line.caption.end = at;
            line
        });
        Ok(Change::of(&self.lines[index..end], ended.into_iter().chain(rest)))
    }
}

impl Line {
    /// After a change to its signs. Its sentence is then out of date, and is translated again.
    pub(super) fn show_signs(&mut self) {
        match (self.is_from_signs(), self.caption.signs.is_empty()) {
            (false, _) => {}
            (true, true) => self.caption.set_text(String::new()),
            (true, false) => self.caption.show_signs(),
        }
    }
}

fn is_inside(line: &Line, at: Duration) -> bool {
    line.caption.start + SHORTEST <= at && at + SHORTEST <= line.caption.end
}

/// Words are shared out in proportion, and a sentence that came from signs is written again for each half.
fn split(line: &Line, at: Duration) -> [Line; 2] {
    let whole = &line.caption;
    let share = at.saturating_sub(whole.start).div_duration_f32(whole.end.saturating_sub(whole.start));
    let first_part = |count: usize| (share * count as f32).round() as usize;
    let text: Vec<_> = whole.text.split_whitespace().collect();
    let (text, words) = (text.split_at(first_part(text.len())), whole.words.split_at(first_part(whole.words.len())));
    let signs: (Vec<_>, _) = whole.signs.iter().cloned().partition(|sign| middle(sign) < at);
    [(whole.start..at, text.0, words.0, signs.0), (at..whole.end, text.1, words.1, signs.1)].map(
        |(times, text, words, signs)| {
            let caption = Utterance {
                speaker: whole.speaker,
                language: whole.language,
                signs,
                words: words.to_vec(),
                ..Utterance::of_text(whole.origin, times, text.join(" "))
            };
            let mut half = Line { caption, ..*line };
            half.show_signs();
            half
        },
    )
}

/// Sentences that are whole are joined, with the translations that both have. Typed text takes in none that is unsure.
fn merged(mut line: Line, next: &Line) -> Line {
    let joined = |one: &str, other: &str| format!("{one} {other}").trim().to_owned();
    let (is_typed, has_gaps) = (line.is_typed || next.is_typed, line.is_unread() || next.is_unread());
    let kept = |line: &Line| {
        if is_typed && (line.is_unread() || (line.is_from_signs() && line.is_unsure())) {
            String::new()
        } else {
            line.caption.text.clone()
        }
    };
    let text = joined(&kept(&line), &kept(next));
    let (caption, later) = (&mut line.caption, &next.caption);
    (caption.end, caption.text, caption.original) = (later.end, text, None);
    caption.declined = caption.declined.or(later.declined);
    caption.signs.extend_from_slice(&later.signs);
    caption.words.extend_from_slice(&later.words);
    caption.translations.retain(|language, own| {
        let Some(other) = later.translations.get(language) else { return false };
        (own.text, own.declined) = (joined(&own.text, &other.text), own.declined.or(other.declined));
        true
    });
    if caption.translated_for != later.translated_for {
        caption.translated_for.clear();
    }
    if line.is_typed != next.is_typed {
        let (text, language) = (caption.text.clone(), if line.is_typed { caption.language } else { later.language });
        caption.set_text(text);
        caption.language = language;
    }
    (line.is_typed, line.is_glossed) = (is_typed, line.is_glossed || next.is_glossed);
    if has_gaps {
        line.show_signs();
    }
    line
}
