//! Changes to a track's captions, each of which can be undone. Captions stay in order, and never overlap.

use std::{ops::Range, sync::Arc, time::Duration};

use polysign_pipeline::utterance::{Origin, Utterance};

use super::project::{Line, Track};

const SHORTEST: Duration = Duration::from_millis(100);
const NEW_LENGTH: Duration = Duration::from_secs(2);
const MOST_UNDOS: usize = 1000;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Edit {
    Text(String),
    Times(Range<Duration>),
    /// At a time, with the words shared out in proportion.
    Split(Duration),
    /// With the next.
    Merge,
    Delete,
    /// Gives the sign that starts then another word, or none.
    Sign {
        start: Duration,
        word: Option<String>,
    },
}

/// Some captions taken out of a track, and others put in. Captions that arrive meanwhile are no part of it.
pub(super) struct Change {
    pub(super) track: usize,
    removed: Vec<Arc<Line>>,
    pub(super) added: Vec<Arc<Line>>,
    /// Typing, or dragging a time, is one step to undo however many changes it makes.
    coalesces: Option<std::mem::Discriminant<Edit>>,
}

/// To the millisecond, as files hold it.
fn rounded(time: Duration) -> Duration {
    Duration::from_millis((time.as_secs_f64() * 1000.0).round() as u64)
}

impl Track {
    /// The first caption that ends after a time.
    pub(super) fn index_at(&self, time: Duration) -> usize {
        self.lines.partition_point(|line| line.caption.end <= time)
    }

    pub(super) fn line_at(&self, time: Duration) -> Option<&Arc<Line>> {
        self.lines.get(self.index_at(time)).filter(|line| line.caption.start <= time)
    }

    /// The captions that lie partly or wholly within some times.
    pub(super) fn during(&self, times: &Range<Duration>) -> &[Arc<Line>] {
        let later = &self.lines[self.index_at(times.start)..];
        &later[..later.partition_point(|line| line.caption.start < times.end)]
    }

    /// Adds a caption, unless another is in its way. What a person has made there stands.
    pub(super) fn insert(&mut self, line: Arc<Line>) {
        if self.during(&(line.caption.start..line.caption.end)).is_empty() {
            self.lines.insert(self.index_at(line.caption.start), line);
        }
    }

    /// An empty caption in the gap at a time, if there is one.
    pub(super) fn addition(&self, track: usize, at: Duration) -> Option<Change> {
        let start = rounded(at);
        let end = self
            .lines
            .get(self.index_at(start))
            .map_or(Duration::MAX, |next| next.caption.start)
            .min(start + NEW_LENGTH);
        let line = Line {
            caption: Utterance { speaker: track, ..Utterance::of_text(Origin::Signed, start..end, String::new()) },
            is_typed: true,
        };
        (end >= start + SHORTEST).then(|| Change {
            track,
            removed: Vec::new(),
            added: vec![Arc::new(line)],
            coalesces: None,
        })
    }

    /// What an edit does to one caption, unless it cannot be done.
    pub(super) fn change(&self, track: usize, index: usize, edit: Edit) -> Option<Change> {
        let (old, next) = (self.lines.get(index)?, self.lines.get(index + 1));
        let (mut removed, mut line) = (vec![Arc::clone(old)], Line::clone(old));
        let coalesces = matches!(edit, Edit::Text(_) | Edit::Times(_)).then_some(std::mem::discriminant(&edit));
        let caption = &mut line.caption;
        let added = match edit {
            Edit::Text(text) => {
                caption.set_text(text);
                line.is_typed = true;
                vec![line]
            }
            Edit::Times(times) => {
                let earliest = index.checked_sub(1).map_or(Duration::ZERO, |before| self.lines[before].caption.end);
                (caption.start, caption.end) = (
                    rounded(times.start).max(earliest),
                    rounded(times.end).min(next.map_or(Duration::MAX, |it| it.caption.start)),
                );
                (caption.end >= caption.start + SHORTEST).then_some(vec![line])?
            }
            Edit::Split(at) => {
                let at =
                    Some(rounded(at)).filter(|&at| caption.start + SHORTEST <= at && at + SHORTEST <= caption.end)?;
                split(&line, at).into()
            }
            Edit::Merge => {
                let next = next?;
                removed.push(Arc::clone(next));
                merge(caption, &next.caption);
                line.is_typed |= next.is_typed;
                vec![line]
            }
            Edit::Delete => Vec::new(),
            Edit::Sign { start, word } => {
                caption.signs.iter_mut().find(|sign| sign.start == start)?.correct(word.as_deref());
                if !line.is_typed {
                    caption.show_signs();
                }
                vec![line]
            }
        };
        Some(Change { track, removed, added: added.into_iter().map(Arc::new).collect(), coalesces })
    }
}

/// The words are shared out in proportion, and translations of the whole are dropped.
fn split(line: &Line, at: Duration) -> [Line; 2] {
    let whole = &line.caption;
    let share = at.saturating_sub(whole.start).div_duration_f32(whole.end.saturating_sub(whole.start));
    let first_part = |count: usize| (share * count as f32).round() as usize;
    let text: Vec<_> = whole.text.split_whitespace().collect();
    let (text, words) = (text.split_at(first_part(text.len())), whole.words.split_at(first_part(whole.words.len())));
    let signs: (Vec<_>, _) = whole.signs.iter().cloned().partition(|sign| sign.start + sign.end < 2 * at);
    [(whole.start..at, text.0, words.0, signs.0), (at..whole.end, text.1, words.1, signs.1)].map(
        |(times, text, words, signs)| {
            let caption = Utterance {
                speaker: whole.speaker,
                language: whole.language,
                signs,
                words: words.to_vec(),
                declined: whole.declined,
                translated_for: whole.translated_for.clone(),
                ..Utterance::of_text(whole.origin, times, text.join(" "))
            };
            Line { caption, is_typed: line.is_typed }
        },
    )
}

/// Only the translations that both have are kept.
fn merge(caption: &mut Utterance, next: &Utterance) {
    let joined = |one: &str, other: &str| format!("{one} {other}").trim().to_owned();
    (caption.end, caption.text, caption.original) = (next.end, joined(&caption.text, &next.text), None);
    caption.declined = caption.declined.or(next.declined);
    caption.signs.extend_from_slice(&next.signs);
    caption.words.extend_from_slice(&next.words);
    caption.translations.retain(|language, own| {
        let Some(other) = next.translations.get(language) else { return false };
        (own.text, own.declined) = (joined(&own.text, &other.text), own.declined.or(other.declined));
        true
    });
    if caption.translated_for != next.translated_for {
        caption.translated_for.clear();
    }
}

#[derive(Default)]
pub(super) struct History {
    done: Vec<Change>,
    undone: Vec<Change>,
}

impl Change {
    /// Returns the change that takes it back. Captions that have since arrived in its way go, and come back with that.
    fn apply(mut self, tracks: &mut [Track]) -> Self {
        let track = &mut tracks[self.track];
        track.lines.retain(|line| !self.removed.iter().any(|removed| Arc::ptr_eq(line, removed)));
        for line in &self.added {
            let first = track.index_at(line.caption.start);
            let count = track.during(&(line.caption.start..line.caption.end)).len();
            self.removed.extend(track.lines.splice(first..first + count, [Arc::clone(line)]));
        }
        Self { removed: self.added, added: self.removed, ..self }
    }
}

impl History {
    pub(super) fn apply(&mut self, change: Change, tracks: &mut [Track]) {
        let mut inverse = change.apply(tracks);
        let continues = |last: &mut Change| {
            inverse.coalesces.is_some()
                && last.coalesces == inverse.coalesces
                && Arc::ptr_eq(&last.removed[0], &inverse.added[0])
        };
        if let Some(last) = self.done.pop_if(continues) {
            inverse.added = last.added;
        }
        self.done.drain(..self.done.len().saturating_sub(MOST_UNDOS));
        self.done.push(inverse);
        self.undone.clear();
    }

    /// Puts new captions in the places of old ones, wherever those stand, so that earlier edits can still be undone.
    pub(super) fn substitute(&mut self, pairs: &[(Arc<Line>, Arc<Line>)], tracks: &mut [Track]) {
        let new: std::collections::HashMap<_, _> = pairs.iter().map(|(old, new)| (Arc::as_ptr(old), new)).collect();
        let remembered =
            self.done.iter_mut().chain(&mut self.undone).flat_map(|it| it.removed.iter_mut().chain(&mut it.added));
        for line in tracks.iter_mut().flat_map(|track| &mut track.lines).chain(remembered) {
            if let Some(&new) = new.get(&Arc::as_ptr(line)) {
                *line = Arc::clone(new);
            }
        }
    }

    pub(super) fn touches(&self, track: usize) -> bool {
        self.done.iter().chain(&self.undone).any(|change| change.track == track)
    }

    pub(super) fn can(&self, undo: bool) -> bool {
        !if undo { &self.done } else { &self.undone }.is_empty()
    }

    /// Undoes or redoes one step. Returns its track, and the start of the first caption that it put there.
    pub(super) fn step(&mut self, undo: bool, tracks: &mut [Track]) -> Option<(usize, Option<Duration>)> {
        let (from, to) = if undo { (&mut self.done, &mut self.undone) } else { (&mut self.undone, &mut self.done) };
        let inverse = Change { coalesces: None, ..from.pop()?.apply(tracks) };
        let place = (inverse.track, inverse.removed.first().map(|line| line.caption.start));
        to.push(inverse);
        Some(place)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn words(track: &Track) -> String {
        track.lines.iter().flat_map(|line| line.caption.text.split_whitespace()).collect::<Vec<_>>().join(" ")
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_edits_keep_the_timeline_in_order_and_can_all_be_undone_and_redone(
            edits in prop::collection::vec((0..6, 0_usize..5, 0_u64..16_000, 0_u64..16_000), 0..40),
        ) {
            let line = |index: u64| {
                let (start, text) = (Duration::from_secs(3 * index), format!("a{index} b{index} c{index}"));
                Arc::new(Line { caption: Utterance::of_text(Origin::Signed, start..start + NEW_LENGTH, text), is_typed: false })
            };
            let original = [Track { lines: (0..5).map(line).collect(), ..Track::default() }];
            let (mut tracks, mut history) = (original.clone(), History::default());
            for (kind, index, from, to) in edits {
                let ([from, to], before) = ([from, to].map(Duration::from_millis), words(&tracks[0]));
                let edit = [Edit::Split(from), Edit::Merge, Edit::Times(from..to), Edit::Text(format!("{to:?}")), Edit::Delete].get(kind as usize).cloned();
                let change = edit.map_or_else(|| tracks[0].addition(0, from), |edit| tracks[0].change(0, index, edit));
                if let Some(change) = change {
                    history.apply(change, &mut tracks);
                }
                prop_assert!(tracks[0].lines.iter().flat_map(|line| [line.caption.start + SHORTEST / 2, line.caption.end]).is_sorted());
                prop_assert!(matches!(kind, 3 | 4) || words(&tracks[0]) == before);
            }
            let edited = tracks.clone();
            while history.step(true, &mut tracks).is_some() {}
            prop_assert_eq!(&tracks, &original);
            while history.step(false, &mut tracks).is_some() {}
            prop_assert_eq!(tracks, edited);
        }
    }
}
