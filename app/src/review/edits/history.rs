//! Undo and redo.

use std::{
    collections::{HashMap, HashSet},
    mem,
    sync::Arc,
    time::Duration,
};

use crate::review::project::{Line, Track};

const MOST_UNDOS: usize = 1000;

/// It is one step to undo, however many changes it makes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Gesture {
    Typing,
    Retiming,
    RetimingSign,
}

/// Some captions taken out of a track, and others put in. Captions that arrive meanwhile are no part of it.
#[derive(Default)]
pub(in crate::review) struct Change {
    track: usize,
    removed: Vec<Arc<Line>>,
    pub(in crate::review) added: Vec<Arc<Line>>,
    gesture: Option<Gesture>,
    /// Or else a track to take its place, with how far that one had been captioned.
    whole: Option<Track>,
}

impl Change {
    pub(super) fn of(removed: &[Arc<Line>], added: impl IntoIterator<Item = Line>) -> Self {
        Self { removed: removed.to_vec(), added: added.into_iter().map(Arc::new).collect(), ..Self::default() }
    }

    pub(in crate::review) fn of_track(track: Track) -> Self {
        Self { whole: Some(track), ..Self::default() }
    }

    pub(super) fn during(self, gesture: Gesture) -> Self {
        Self { gesture: Some(gesture), ..self }
    }

    /// Returns the change that takes it back. Captions that have since arrived in its way go, and come back with that.
    fn apply(mut self, tracks: &mut [Track]) -> Self {
        let track = &mut tracks[self.track];
        if let Some(other) = &mut self.whole {
            mem::swap(track, other);
        }
        let removed: HashSet<_> = self.removed.iter().map(Arc::as_ptr).collect();
        track.lines.retain(|line| !removed.contains(&Arc::as_ptr(line)));
        for line in &self.added {
            let (first, count) = (track.index_at(line.caption.start), track.during(&line.times()).len());
            self.removed.extend(track.lines.splice(first..first + count, [Arc::clone(line)]));
        }
        Self { removed: self.added, added: self.removed, ..self }
    }
}

/// What a step of undo or redo touched.
pub(in crate::review) struct Step {
    pub(in crate::review) track: usize,
    /// The start of the first caption that it put there.
    pub(in crate::review) line: Option<Duration>,
    pub(in crate::review) is_whole: bool,
}

#[derive(Default)]
pub(in crate::review) struct History {
    done: Vec<Change>,
    undone: Vec<Change>,
}

impl History {
    pub(in crate::review) fn apply(&mut self, track: usize, change: Change, tracks: &mut [Track]) {
        let mut inverse = Change { track, ..change }.apply(tracks);
        let continues = |last: &mut Change| {
            inverse.gesture.is_some()
                && last.gesture == inverse.gesture
                && Arc::ptr_eq(&last.removed[0], &inverse.added[0])
        };
        if let Some(last) = self.done.pop_if(continues) {
            inverse.added = last.added;
        }
        self.done.drain(..self.done.len().saturating_sub(MOST_UNDOS));
        self.done.push(inverse);
        self.undone.clear();
    }

    /// The captions of a track that an undo or a redo may bring back.
    pub(super) fn remembered(&self, track: usize) -> impl Iterator<Item = &Arc<Line>> {
        let own = self.done.iter().chain(&self.undone).filter(move |change| change.track == track);
        own.flat_map(|change| change.removed.iter().chain(&change.added))
    }

    /// Puts new captions in the places of old ones, wherever those stand, so that earlier edits can still be undone.
    pub(in crate::review) fn substitute(&mut self, pairs: &[(Arc<Line>, Arc<Line>)], tracks: &mut [Track]) {
        let new: HashMap<_, _> = pairs.iter().map(|(old, new)| (Arc::as_ptr(old), new)).collect();
        let remembered = self.done.iter_mut().chain(&mut self.undone).flat_map(|it| {
            it.removed.iter_mut().chain(&mut it.added).chain(it.whole.iter_mut().flat_map(|track| &mut track.lines))
        });
        for line in tracks.iter_mut().flat_map(|track| &mut track.lines).chain(remembered) {
            if let Some(&new) = new.get(&Arc::as_ptr(line)) {
                *line = Arc::clone(new);
            }
        }
    }

    pub(in crate::review) fn touches(&self, track: usize) -> bool {
        self.done.iter().chain(&self.undone).any(|change| change.track == track)
    }

    pub(in crate::review) fn can(&self, undo: bool) -> bool {
        !if undo { &self.done } else { &self.undone }.is_empty()
    }

    pub(in crate::review) fn step(&mut self, undo: bool, tracks: &mut [Track]) -> Option<Step> {
        let (from, to) = if undo { (&mut self.done, &mut self.undone) } else { (&mut self.undone, &mut self.done) };
        let inverse = Change { gesture: None, ..from.pop()?.apply(tracks) };
        let line = inverse.removed.first().map(|line| line.caption.start);
        let step = Step { track: inverse.track, line, is_whole: inverse.whole.is_some() };
        to.push(inverse);
        Some(step)
    }
}
