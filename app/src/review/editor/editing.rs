//! A person's edits. Those that suit both act on the picked sign if there is one, and otherwise on the caption.

use std::{collections::VecDeque, ops::Range, sync::Arc, time::Duration};

use glam::Vec2;
use polysign_pipeline::{language::Language, signs::Mark};

use super::{Editor, Selection};
use crate::{
    review::{
        edits::{Change, Edit, Refusal, SignEdit, rounded},
        importing::Importing,
        likeness::look_alikes,
        project::{Track, is_named},
    },
    shared::Shared,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::review) enum Edge {
    Start,
    End,
}

#[derive(Debug, Clone, PartialEq)]
pub(in crate::review) enum Action {
    Type(String),
    AddLine,
    AddSign,
    Split,
    Merge,
    /// Merges the next caption into this one, and plays it.
    MergeAndPlay,
    /// Ends the caption at the playhead, and passes on the rest.
    EndHere,
    Delete,
    /// Of the sign if there is one, or else of the caption.
    Retime(Edge, Duration),
    RetimeLine(Edge, Duration),
    /// Gives the picked sign another word, or none.
    Name(Option<String>),
    Toggle(Mark),
    /// Shows the next sign that is on offer. If it is on show, it is first accepted or passed over.
    Offer {
        accept: bool,
    },
    DropOffers,
    Undo,
    Redo,
}

/// The signs that look like the one that was named last.
pub(in crate::review) struct Offers {
    pub(in crate::review) word: String,
    track: usize,
    /// Their starts, likest first.
    pub(in crate::review) signs: VecDeque<Duration>,
}

fn with_edge(times: Range<Duration>, edge: Edge, time: Duration) -> Range<Duration> {
    if edge == Edge::Start { time..times.end } else { times.start..time }
}

impl Editor {
    /// One that cannot be made says why.
    pub(in crate::review) fn act(&mut self, shared: &Shared, action: Action) {
        self.select_at_playhead();
        if let Err(refusal) = self.try_to(shared, action) {
            shared.tell(refusal);
        }
    }

    fn try_to(&mut self, shared: &Shared, action: Action) -> Result<(), Refusal> {
        let (now, picked) = (self.playhead.position, self.picked().map(|sign| sign.start..sign.end));
        match (action, picked) {
            (Action::Type(text), _) => {
                self.playhead.pause();
                let own = self.selected().and_then(|line| line.caption.language.filter(|_| self.track().is_speech));
                let language = own.or(self.project.languages.first().copied()).filter(|&it| it != Language::Signs);
                self.edit(Edit::Text(text, language))?;
            }
            (Action::AddLine, _) => self.apply(self.track().addition(now)?, 0),
            (Action::AddSign, _) => {
                self.apply(self.track().sign_addition(now)?, 0);
                self.selection.sign = Some(rounded(now));
            }
            (Action::Split, Some(_)) => self.edit_sign(SignEdit::Split(now))?,
            (Action::Split, None) => self.edit(Edit::Split(now))?,
            (Action::Merge, Some(_)) => self.edit_sign(SignEdit::Merge)?,
            (Action::Merge, None) => self.edit(Edit::Merge)?,
            (Action::MergeAndPlay, _) => {
                self.edit(Edit::Merge)?;
                self.play_pinned_until(self.selected().map_or(now, |line| line.caption.end));
            }
            (Action::EndHere, _) => {
                self.playhead.pause();
                self.edit(Edit::EndAt(now))?;
            }
            (Action::Delete, Some(_)) => self.edit_sign(SignEdit::Delete)?,
            (Action::Delete, None) => self.edit(Edit::Delete)?,
            (Action::Retime(edge, time), Some(times)) => {
                self.edit_sign(SignEdit::Times(with_edge(times, edge, time)))?;
                self.show_edge(time);
            }
            (Action::Retime(edge, time) | Action::RetimeLine(edge, time), _) => {
                let (times, sign) = (self.selected().map(|line| line.times()).unwrap_or_default(), self.selection.sign);
                self.edit(Edit::Times(with_edge(times, edge, time)))?;
                self.selection.sign = sign;
                self.show_edge(time);
            }
            (Action::Name(word), _) => {
                self.edit_sign(SignEdit::Name(word.clone()))?;
                let signs = self.picked().map(|sign| look_alikes(self.track(), sign)).filter(|signs| !signs.is_empty());
                self.offers = word.zip(signs).map(|(word, signs)| Offers {
                    word,
                    track: self.selection.track,
                    signs: signs.into(),
                });
            }
            (Action::Toggle(mark), _) => self.edit_sign(SignEdit::Toggle(mark))?,
            (Action::Offer { accept }, _) => self.answer_offer(accept)?,
            (Action::DropOffers, _) => self.offers = None,
            (Action::Undo, _) => self.undo_or_redo(shared, true),
            (Action::Redo, _) => self.undo_or_redo(shared, false),
        }
        Ok(())
    }

    /// The picture shows where an edge has been moved to.
    fn show_edge(&mut self, time: Duration) {
        if !self.playhead.is_playing() {
            self.playhead.seek(time.min(self.project.duration));
        }
    }

    fn edit(&mut self, edit: Edit) -> Result<(), Refusal> {
        let selected = usize::from(matches!(edit, Edit::Split(_)));
        self.apply(self.track().change(self.selected_index().unwrap_or(usize::MAX), edit)?, selected);
        Ok(())
    }

    fn edit_sign(&mut self, edit: SignEdit) -> Result<(), Refusal> {
        let (index, place) = self.selected_index().zip(self.picked_place()).unwrap_or((usize::MAX, 0));
        let picked = match edit {
            SignEdit::Split(_) => place + 1,
            _ => place,
        };
        self.apply(self.track().sign_change(index, place, edit)?, 0);
        // After a deletion the next sign is picked, so that the same key does not go on to the whole caption.
        let signs = self.selected().map_or(&[][..], |line| &line.caption.signs);
        self.selection.sign = signs.get(picked).or(signs.last()).map(|sign| sign.start);
        Ok(())
    }

    /// Then selects one of the captions that it adds.
    fn apply(&mut self, change: Change, selected: usize) {
        (self.selection.line, self.selection.sign) = (change.added.get(selected).map(|line| line.caption.start), None);
        // A caption that starts at the playhead does so to the nearest millisecond.
        let position = &mut self.playhead.position;
        *position = self.selection.line.filter(|start| start.abs_diff(*position).as_millis() == 0).unwrap_or(*position);
        self.history.apply(self.selection.track, change, &mut self.project.tracks);
        self.changed();
    }

    fn undo_or_redo(&mut self, shared: &Shared, undo: bool) {
        let Some(step) = self.history.step(undo, &mut self.project.tracks) else { return };
        self.go_to(Selection { track: step.track, line: step.line, sign: None });
        self.changed();
        if step.is_whole {
            self.restart_captioning(shared);
        }
    }

    /// Puts a file's captions or signs on the selected track.
    pub(in crate::review) fn import(&mut self, shared: &Shared, importing: &Importing) {
        self.apply(Change::of_track(importing.onto(self.track(), self.selection.track)), 0);
        self.restart_captioning(shared);
    }

    /// Captions the selected track again, from whoever is at a point. What a person has made stays.
    pub(in crate::review) fn choose_signer(&mut self, shared: &Shared, point: Vec2) {
        let mut track =
            Track { signer: Some(point), read_to: Duration::ZERO, is_complete: false, ..self.track().clone() };
        track.lines.retain(|line| line.is_typed || line.is_glossed);
        for line in track.lines.iter_mut().filter(|line| !line.is_glossed) {
            Arc::make_mut(line).caption.signs.clear();
        }
        self.apply(Change::of_track(track), 0);
        self.restart_captioning(shared);
    }

    /// From wherever the track that is there now had been read to.
    fn restart_captioning(&mut self, shared: &Shared) {
        self.cancel_captioning();
        self.resume_captioning(shared);
    }

    /// Whether the picked sign is the one on offer.
    pub(in crate::review) fn is_offering(&self) -> bool {
        let offers = self.offers.as_ref().filter(|offers| offers.track == self.selection.track);
        offers.and_then(|offers| offers.signs.front()).is_some_and(|&start| self.selection.sign == Some(start))
    }

    fn answer_offer(&mut self, accept: bool) -> Result<(), Refusal> {
        let is_answered = self.is_offering();
        let Some(mut offers) = self.offers.take() else { return Ok(()) };
        if is_answered {
            offers.signs.pop_front();
            if accept {
                self.edit_sign(SignEdit::Name(Some(offers.word.clone())))?;
            }
        }
        self.selection.track = offers.track;
        // One may have been moved, deleted or named since.
        while let Some(&start) = offers.signs.front() {
            if self.go_to_sign(true, true, |_, sign| sign.start == start && !is_named(sign)) {
                self.replay();
                self.offers = Some(offers);
                break;
            }
            offers.signs.pop_front();
        }
        Ok(())
    }
}
