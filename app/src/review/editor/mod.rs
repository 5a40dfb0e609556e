//! An open review, and the jobs that work on it.

mod editing;
mod navigation;

use std::{
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Context;
pub(super) use editing::{Action, Edge, Offers};
use glam::Vec2;
pub(super) use navigation::{Move, Selection};
use polysign_pipeline::{language::Language, signs::Sign};

use super::{
    autosave::Autosave,
    captioning::{Advance, Captioning},
    edits::History,
    interpreting::Interpreting,
    listening::Listening,
    playhead::Playhead,
    project::{Line, Project, Track},
    rewriting::Rewriting,
};
use crate::{
    exchange::Tier,
    jobs::{self, Job, Worker},
    shared::{Lesson, Shared},
    stored::review::Recording,
};

/// How often the lag is worked out again while captions change.
const COMPARING: Duration = Duration::from_secs(1);

pub(super) struct Editor {
    pub(super) project: Project,
    pub(super) autosave: Autosave,
    pub(super) history: History,
    pub(super) playhead: Playhead,
    pub(super) selection: Selection,
    /// Whether the selection stays while the playhead moves on, as it must under someone who is typing.
    is_pinned: bool,
    pub(super) is_looping: bool,
    /// The stretch that is marked to be taught.
    pub(super) marked: Range<Duration>,
    pub(super) comparison: Vec<Tier>,
    /// The last search, if it found nothing.
    pub(super) not_found: Option<String>,
    pub(super) offers: Option<Offers>,
    pub(super) interpreting: Interpreting,
    /// When to work that out again.
    pub(super) comparing_due: Option<Instant>,
    pub(super) captioning: Captioning,
    pub(super) listening: Listening,
    pub(super) rewriting: Rewriting,
    identifying: Option<Job<Recording>>,
    identifier: Worker,
}

impl Editor {
    pub(super) fn new(shared: &Shared, project: Project, is_missing: bool, autosave: Autosave) -> Self {
        let recording = Some(project.recording.path.clone()).filter(|_| !is_missing);
        let mut editor = Self {
            autosave,
            history: History::default(),
            listening: Listening::new(shared, recording.as_deref()),
            playhead: Playhead::new(shared, recording.clone(), Duration::ZERO),
            selection: Selection::default(),
            is_pinned: false,
            is_looping: false,
            marked: Duration::ZERO..Duration::ZERO,
            comparison: Vec::new(),
            not_found: None,
            offers: None,
            interpreting: Interpreting::of(&project.tracks),
            comparing_due: None,
            captioning: Captioning::new(&shared.wake),
            rewriting: Rewriting::new(&shared.engine.translator, &shared.wake),
            identifying: None,
            // Reading a long recording cannot be cancelled, and closing need not wait for it.
            identifier: Worker::new("identify", (), &shared.wake).detached(),
            project,
        };
        if let Some(path) = recording.filter(|_| !editor.project.recording.is_hashed()) {
            editor.find_recording(&path);
        }
        editor.resume_captioning(shared);
        editor
    }

    pub(super) fn track(&self) -> &Track {
        &self.project.tracks[self.selection.track]
    }

    /// The selected track if it is a signer's, or else the first.
    pub(super) fn signer(&self) -> usize {
        if self.track().is_speech { 0 } else { self.selection.track }
    }

    pub(super) fn selected(&self) -> Option<&Arc<Line>> {
        self.track().lines.get(self.selected_index()?)
    }

    pub(super) fn selected_index(&self) -> Option<usize> {
        let start = self.selection.line?;
        self.track().lines.binary_search_by_key(&start, |line| line.caption.start).ok()
    }

    fn picked_place(&self) -> Option<usize> {
        self.selected()?.caption.signs.iter().position(|sign| Some(sign.start) == self.selection.sign)
    }

    pub(super) fn picked(&self) -> Option<&Sign> {
        self.selected()?.caption.signs.get(self.picked_place()?)
    }

    /// What an export must never replace.
    pub(super) fn own_files(&self) -> Vec<PathBuf> {
        vec![self.project.recording.path.clone(), self.autosave.path.clone()]
    }

    /// After a person's change.
    fn changed(&mut self) {
        self.autosave.save_at_once();
        self.comparing_due.get_or_insert(Instant::now() + COMPARING);
    }

    pub(super) fn tick(&mut self, shared: &Shared) {
        self.play_on(shared);
        if let Some(recording) = jobs::finished(&mut self.identifying).and_then(|found| shared.or_fault(found)) {
            self.use_recording(shared, recording);
        }
        let heard = self.listening.take_in(shared, &mut self.project, &mut self.history);
        self.captioning.hear(&self.project, self.listening.reached(&self.project));
        for advance in [heard, self.captioning.take_in(&mut self.project, &mut self.history)] {
            match advance {
                Advance::Nothing => {}
                Advance::Captions => {
                    self.autosave.save_soon();
                    self.comparing_due.get_or_insert(Instant::now() + COMPARING);
                }
                Advance::Ended(outcome) => {
                    self.autosave.save_at_once();
                    self.comparing_due = Some(Instant::now());
                    if shared.or_fault(outcome).is_some() {
                        self.captioning.resume(&shared.engine, &self.project, self.listening.reached(&self.project));
                    }
                }
            }
        }
        if self.comparing_due.take_if(|due| *due <= Instant::now()).is_some() {
            self.interpreting = Interpreting::of(&self.project.tracks);
        }
        let rewritten = self.rewriting.finished().and_then(|rewritten| shared.or_fault(rewritten));
        if let Some(rewritten) = &rewritten {
            self.history.substitute(rewritten, &mut self.project.tracks);
            self.autosave.save_soon();
        }
        self.rewriting.go_on(&self.project);
        if rewritten.is_some() && !self.rewriting.is_busy() && self.captioning.reached().is_none() {
            self.autosave.save_at_once();
        }
        self.autosave.tick(shared, &self.project);
    }

    /// Captions what is left: the speech, and one signer after another.
    pub(super) fn resume_captioning(&mut self, shared: &Shared) {
        if !self.playhead.is_missing() {
            self.listening.resume(shared);
            self.captioning.resume(&shared.engine, &self.project, self.listening.reached(&self.project));
        }
    }

    pub(super) fn cancel_captioning(&mut self) {
        self.captioning.cancel();
        self.listening.cancel();
    }

    pub(super) fn add_signer(&mut self, shared: &Shared, point: Vec2) {
        if self.project.tracks[0].signer.is_none() {
            shared.tell(
                "Signer 1 follows whoever is signing. To keep it to one person, select it and use the More menu.",
            );
        }
        self.project.tracks.push(Track { signer: Some(point), ..Track::default() });
        self.selection = Selection { track: self.project.tracks.len() - 1, ..Selection::default() };
        self.changed();
        self.resume_captioning(shared);
    }

    /// Only the last signer that was added can be taken away, and only while that loses nobody's edits.
    pub(super) fn can_remove_signer(&self) -> bool {
        let (index, track) = (self.selection.track, self.track());
        let is_edited = track.lines.iter().any(|line| line.is_typed || line.is_glossed) || self.history.touches(index);
        track.signer.is_some() && index > 0 && index + 1 == self.project.tracks.len() && !is_edited
    }

    pub(super) fn remove_signer(&mut self) {
        if self.captioning.track() == Some(self.selection.track) {
            self.captioning.cancel();
        }
        self.project.tracks.pop();
        (self.selection, self.offers) = (Selection::default(), None);
        self.changed();
    }

    pub(super) fn set_languages(&mut self, languages: &[Language]) {
        self.project.languages = languages.to_vec();
        self.rewriting.restart();
        self.autosave.save_at_once();
    }

    /// The marked stretch, or else the picked sign.
    pub(super) fn lesson(&self, word: String) -> Option<Lesson> {
        let marked = Some(self.marked.clone()).filter(|times| !times.is_empty());
        let times = marked.or_else(|| self.picked().map(|sign| sign.start..sign.end))?;
        let (path, signer) = (self.project.recording.path.clone(), self.project.tracks[self.signer()].signer);
        Some(Lesson::Stretch { word, path, times, signer })
    }

    /// Says where the recording is now. It is used once all of it is known to be the same.
    pub(super) fn find_recording(&mut self, path: &Path) {
        let (recording, path) = (self.project.recording.clone(), path.to_owned());
        self.identifying = Some(self.identifier.run("read the recording", move |(), _| {
            let about = || format!("cannot read {}", path.display());
            let found = recording.found_at(&path).with_context(about)?;
            let mut found = found
                .with_context(|| format!("{} is not the recording that this review was made from", path.display()))?;
            found.hash().with_context(about)?;
            Ok(found)
        }));
    }

    pub(super) fn is_identifying(&self) -> bool {
        self.identifying.is_some()
    }

    fn use_recording(&mut self, shared: &Shared, recording: Recording) {
        let has_moved = self.playhead.is_missing() || recording.path != self.project.recording.path;
        self.project.recording = recording;
        self.autosave.save_at_once();
        if has_moved {
            let path = &self.project.recording.path;
            self.playhead = Playhead::new(shared, Some(path.clone()), self.playhead.position);
            self.listening = Listening::new(shared, Some(path));
            self.resume_captioning(shared);
        }
    }
}
