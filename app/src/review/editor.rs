//! An open review: where the playhead and the selection are, what moves them, and the jobs that work on it.

use std::{
    ops::Range,
    path::{self, Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use glam::Vec2;
use polysign_pipeline::{language::Language, signs::Sign, utterance::Utterance};

use super::{
    autosave::Autosave,
    captioning::{Advance, Captioning},
    edits::{Change, Edit, History},
    player::{Player, Request, Still},
    project::{Line, Project, Track},
    rewriting::Rewriting,
};
use crate::{
    exchange::Tier,
    shared::{Lesson, Shared},
    stored::review::fingerprint,
};

const SPEEDS: [f32; 5] = [0.25, 0.5, 0.75, 1.0, 2.0];
/// A sign below this confidence is worth a look, though its word is shown.
const SURE: f32 = 0.9;
/// A loop starts and ends this far outside its caption.
const LOOP_MARGIN: Duration = Duration::from_millis(200);

pub(super) fn is_unsure(sign: &Sign) -> bool {
    sign.word.is_none() || sign.confidence < SURE
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Selection {
    pub(super) track: usize,
    /// The start of the caption, and of the sign.
    pub(super) line: Option<Duration>,
    pub(super) sign: Option<Duration>,
}

pub(super) struct Editor {
    pub(super) project: Project,
    pub(super) autosave: Autosave,
    pub(super) history: History,
    pub(super) is_missing: bool,
    pub(super) selection: Selection,
    pub(super) position: Duration,
    /// While playing, when the position was last moved on.
    pub(super) playing: Option<Instant>,
    pub(super) speed: f32,
    pub(super) is_looping: bool,
    /// The stretch that is marked to be taught.
    pub(super) marked: Range<Duration>,
    pub(super) still: Option<Still>,
    pub(super) comparison: Vec<Tier>,
    /// The last search, if it found nothing.
    pub(super) not_found: Option<String>,
    pub(super) captioning: Captioning,
    pub(super) rewriting: Rewriting,
    player: Player,
}

impl Editor {
    pub(super) fn new(shared: &Shared, project: Project, autosave: Autosave) -> Self {
        let mut editor = Self {
            autosave,
            history: History::default(),
            is_missing: !fingerprint(&project.recording).is_ok_and(|own| own == project.fingerprint),
            selection: Selection::default(),
            position: Duration::ZERO,
            playing: None,
            speed: 1.0,
            is_looping: false,
            marked: Duration::ZERO..Duration::ZERO,
            still: None,
            comparison: Vec::new(),
            not_found: None,
            captioning: Captioning::new(&shared.wake),
            rewriting: Rewriting::new(&shared.engine.translator, &shared.wake),
            player: Player::new(project.recording.clone(), &shared.wake),
            project,
        };
        editor.seek(Duration::ZERO);
        editor.resume_captioning(shared);
        editor
    }

    pub(super) fn track(&self) -> &Track {
        &self.project.tracks[self.selection.track]
    }

    pub(super) fn selected(&self) -> Option<&Arc<Line>> {
        self.track().lines.get(self.selected_index()?)
    }

    pub(super) fn selected_index(&self) -> Option<usize> {
        let start = self.selection.line?;
        self.track().lines.binary_search_by_key(&start, |line| line.caption.start).ok()
    }

    pub(super) fn selected_sign(&self) -> Option<&Sign> {
        self.selected()?.caption.signs.iter().find(|sign| Some(sign.start) == self.selection.sign)
    }

    /// Selects a caption and perhaps one of its signs, and moves the playhead there.
    pub(super) fn select(&mut self, selection: Selection) {
        self.selection = selection;
        if let Some(time) = selection.sign.or(selection.line) {
            self.seek(time);
        }
    }

    pub(super) fn seek(&mut self, time: Duration) {
        self.position = time.min(self.project.duration);
        self.ask(Request::At(self.position));
    }

    pub(super) fn step(&mut self, forward: bool) {
        self.pause();
        self.ask(Request::Step(self.position, forward));
    }

    fn ask(&mut self, request: Request) {
        if !self.is_missing {
            self.player.ask(request);
        }
    }

    pub(super) fn pause(&mut self) {
        self.playing = None;
    }

    pub(super) fn play_or_pause(&mut self) {
        if self.playing.is_none() && self.position >= self.project.duration {
            self.seek(Duration::ZERO);
        }
        self.playing = self.playing.xor(Some(Instant::now()));
    }

    pub(super) fn change_speed(&mut self, faster: bool) {
        let mut speeds = SPEEDS.into_iter();
        self.speed = if faster { speeds.find(|&it| it > self.speed) } else { speeds.rfind(|&it| it < self.speed) }
            .unwrap_or(self.speed);
    }

    /// Loops the selected caption, or else the one at the playhead.
    pub(super) fn toggle_loop(&mut self) {
        self.select_at_playhead();
        self.is_looping = !self.is_looping && self.selected().is_some();
        if self.is_looping {
            self.playing = Some(Instant::now());
        }
    }

    fn select_at_playhead(&mut self) {
        if self.selected().is_none() {
            self.selection.line = self.track().line_at(self.position).map(|line| line.caption.start);
        }
    }

    /// The next caption after the playhead that `is_wanted`, or the last before it. A search goes round.
    pub(super) fn go_to_line(&mut self, later: bool, round: bool, is_wanted: impl Fn(&Utterance) -> bool) -> bool {
        let mut starts =
            self.track().lines.iter().filter(|line| is_wanted(&line.caption)).map(|line| line.caption.start);
        let is_new =
            |start: Duration| start > self.position || (start == self.position && self.selection.line != Some(start));
        let found = if later {
            starts.clone().find(|&start| is_new(start))
        } else {
            starts.clone().rfind(|&start| start < self.position)
        };
        let line = found.or_else(|| starts.next().filter(|_| round));
        line.inspect(|_| self.select(Selection { line, sign: None, ..self.selection })).is_some()
    }

    /// The same for signs.
    pub(super) fn go_to_sign(&mut self, later: bool, round: bool, is_wanted: impl Fn(&Sign) -> bool) -> bool {
        let all =
            self.track().lines.iter().flat_map(|line| line.caption.signs.iter().map(|sign| (line.caption.start, sign)));
        let mut places = all.filter(|(_, sign)| is_wanted(sign)).map(|(line, sign)| (line, sign.start));
        let is_new =
            |start: Duration| start > self.position || (start == self.position && self.selection.sign != Some(start));
        let found = if later {
            places.clone().find(|place| is_new(place.1))
        } else {
            places.clone().rfind(|place| place.1 < self.position)
        };
        let found = found.or_else(|| places.next().filter(|_| round));
        found
            .map(|(line, sign)| self.select(Selection { line: Some(line), sign: Some(sign), ..self.selection }))
            .is_some()
    }

    /// Edits the selected caption. A split is of the one at the playhead.
    pub(super) fn edit(&mut self, edit: Edit) {
        if matches!(edit, Edit::Split(_)) {
            self.selection.line = None;
        }
        self.select_at_playhead();
        self.apply(self.selected_index().and_then(|index| self.track().change(self.selection.track, index, edit)));
    }

    pub(super) fn add_line(&mut self) {
        self.apply(self.track().addition(self.selection.track, self.position));
    }

    fn apply(&mut self, change: Option<Change>) {
        let Some(change) = change else { return };
        self.selection.line = change.added.last().map(|line| line.caption.start);
        // A caption that starts at the playhead does so to the nearest millisecond.
        self.position =
            self.selection.line.filter(|start| start.abs_diff(self.position).as_millis() == 0).unwrap_or(self.position);
        self.history.apply(change, &mut self.project.tracks);
        self.autosave.save_at_once();
    }

    pub(super) fn undo_or_redo(&mut self, undo: bool) {
        if let Some((track, line)) = self.history.step(undo, &mut self.project.tracks) {
            self.selection = Selection { track, line, sign: None };
            self.autosave.save_at_once();
        }
    }

    /// Only the last signer that was added can be taken away, and only while that loses nobody's edits.
    pub(super) fn can_remove_signer(&self) -> bool {
        let (index, is_typed) = (self.selection.track, self.track().lines.iter().any(|line| line.is_typed));
        index > 0 && index + 1 == self.project.tracks.len() && !is_typed && !self.history.touches(index)
    }

    pub(super) fn remove_signer(&mut self) {
        if self.captioning.track() == Some(self.selection.track) {
            self.captioning.cancel();
        }
        self.project.tracks.pop();
        self.selection = Selection::default();
        self.autosave.save_at_once();
    }

    /// What an export must never replace.
    pub(super) fn own_files(&self) -> Vec<PathBuf> {
        vec![self.project.recording.clone(), self.autosave.path.clone()]
    }

    fn play_on(&mut self) {
        let Some(since) = self.playing.as_mut().map(|since| std::mem::replace(since, Instant::now())) else { return };
        // The clock waits for a jump to land, or the pictures would never catch up with it.
        if self.player.is_jumping() {
            return;
        }
        let mut time = self.position + since.elapsed().mul_f32(self.speed);
        if let Some(Utterance { start, end, .. }) =
            self.selected().filter(|_| self.is_looping).map(|line| &line.caption)
        {
            let times = start.saturating_sub(LOOP_MARGIN)..(*end + LOOP_MARGIN).min(self.project.duration);
            time = if times.contains(&time) { time } else { times.start };
        } else if time >= self.project.duration {
            self.pause();
        }
        self.seek(time);
    }

    pub(super) fn tick(&mut self, shared: &Shared) {
        self.play_on();
        match self.player.poll() {
            Some(Ok((request, still))) => {
                if matches!(request, Request::Step(..)) {
                    self.position = still.time;
                }
                self.still = Some(still);
            }
            Some(Err(error)) => {
                (self.is_missing, self.playing) = (!self.project.recording.exists(), None);
                shared.fault(error);
            }
            None => {}
        }
        match self.captioning.take_in(&mut self.project) {
            Advance::Nothing => {}
            Advance::Captions => self.autosave.save_soon(),
            Advance::Ended(outcome) => {
                self.autosave.save_at_once();
                if shared.or_fault(outcome).is_some() {
                    self.resume_captioning(shared);
                }
            }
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

    /// Captions what is left, one signer after another.
    pub(super) fn resume_captioning(&mut self, shared: &Shared) {
        if !self.is_missing {
            self.captioning.resume(&shared.engine, &self.project);
        }
    }

    pub(super) fn add_signer(&mut self, shared: &Shared, point: Vec2) {
        self.project.tracks.push(Track { signer: Some(point), ..Track::default() });
        self.selection = Selection { track: self.project.tracks.len() - 1, ..Selection::default() };
        self.autosave.save_at_once();
        self.resume_captioning(shared);
    }

    /// Gives the selected sign another word, or none. Its sentence is then out of date, and is translated again.
    pub(super) fn correct_sign(&mut self, word: Option<String>) {
        let selection = self.selection;
        if let Some(start) = self.selected_sign().map(|sign| sign.start) {
            self.edit(Edit::Sign { start, word });
            self.selection = selection;
        }
    }

    pub(super) fn set_languages(&mut self, languages: &[Language]) {
        self.project.languages = languages.to_vec();
        self.rewriting.restart();
        self.autosave.save_at_once();
    }

    /// Goes to the next caption that has some text in it, or in its signs.
    pub(super) fn search(&mut self, text: String) {
        let wanted = text.trim().to_lowercase();
        let holds = |it: &Utterance| {
            it.signs.iter().map(Sign::shown).chain([&*it.text]).any(|own| own.to_lowercase().contains(&wanted))
        };
        self.not_found = (!self.go_to_line(true, true, holds)).then_some(text);
    }

    /// The marked stretch, or else the selected sign.
    pub(super) fn lesson(&self, word: String) -> Option<Lesson> {
        let marked = Some(self.marked.clone()).filter(|times| !times.is_empty());
        let times = marked.or_else(|| self.selected_sign().map(|sign| sign.start..sign.end))?;
        Some(Lesson::Stretch { word, path: self.project.recording.clone(), times, signer: self.track().signer })
    }

    /// Says where the recording is now.
    pub(super) fn find_recording(&mut self, shared: &Shared, path: &Path) -> Result<()> {
        let found = fingerprint(path).with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(
            found == self.project.fingerprint,
            "{} is not the recording that this review was made from",
            path.display()
        );
        self.project.recording = path::absolute(path)?;
        (self.player, self.is_missing) = (Player::new(self.project.recording.clone(), &shared.wake), false);
        self.seek(self.position);
        self.autosave.save_at_once();
        self.resume_captioning(shared);
        Ok(())
    }
}
