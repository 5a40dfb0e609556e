//! Reviewing a recording: where the playhead and the selection are, and what moves them.

mod captioning;
mod edits;
mod keeping;
mod player;
mod project;

use std::{
    ops::Range,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use captioning::Captioning;
pub(crate) use edits::Edit;
use edits::{Change, History};
use glam::Vec2;
use keeping::Keeping;
pub(crate) use player::Still;
use player::{Player, Request};
use polysign_pipeline::{captions::Caption, language::Language, signs::Sign};
pub(crate) use project::{EXTENSION, Line, is_project};
use project::{Project, Track};

use super::{Desk, helper::Workshop};
use crate::documents::Tier;

pub(crate) const SPEEDS: [f32; 5] = [0.25, 0.5, 0.75, 1.0, 2.0];
/// A sign below this confidence is worth a look, though its word is shown.
const SURE: f32 = 0.9;
/// A loop starts and ends this far outside its caption.
const LOOP_MARGIN: Duration = Duration::from_millis(200);

pub(crate) fn is_unsure(sign: &Sign) -> bool {
    sign.word.is_none() || sign.confidence < SURE
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Selection {
    pub(crate) track: usize,
    /// The start of the caption, and of the sign.
    pub(crate) line: Option<Duration>,
    pub(crate) sign: Option<Duration>,
}

pub(crate) struct Review {
    pub(crate) project: Project,
    pub(crate) keeping: Keeping,
    pub(crate) history: History,
    pub(crate) is_missing: bool,
    pub(crate) selection: Selection,
    pub(crate) position: Duration,
    /// While playing, when the position was last moved on.
    pub(crate) playing: Option<Instant>,
    pub(crate) speed: f32,
    pub(crate) is_looping: bool,
    /// The stretch that is marked to be taught.
    pub(crate) marked: Range<Duration>,
    pub(crate) still: Option<Still>,
    pub(crate) comparison: Vec<Tier>,
    /// How far captioning has got, while it runs.
    pub(crate) reached: Option<Duration>,
    player: Player,
    captioning: Option<Captioning>,
}

impl Review {
    pub(crate) fn track(&self) -> &Track {
        &self.project.tracks[self.selection.track]
    }

    pub(crate) fn selected(&self) -> Option<&Arc<Line>> {
        self.track().lines.get(self.selected_index()?)
    }

    pub(crate) fn selected_index(&self) -> Option<usize> {
        let start = self.selection.line?;
        self.track().lines.binary_search_by_key(&start, |line| line.caption.start).ok()
    }

    pub(crate) fn selected_sign(&self) -> Option<&Sign> {
        self.selected()?.caption.signs.iter().find(|sign| Some(sign.start) == self.selection.sign)
    }

    /// Selects a caption and perhaps one of its signs, and moves the playhead there.
    pub(crate) fn select(&mut self, selection: Selection) {
        self.selection = selection;
        if let Some(time) = selection.sign.or(selection.line) {
            self.seek(time);
        }
    }

    pub(crate) fn seek(&mut self, time: Duration) {
        self.position = time.min(self.project.duration);
        self.ask(Request::At(self.position));
    }

    pub(crate) fn step(&mut self, forward: bool) {
        self.pause();
        self.ask(Request::Step(self.position, forward));
    }

    fn ask(&self, request: Request) {
        if !self.is_missing {
            self.player.ask(request);
        }
    }

    pub(crate) fn pause(&mut self) {
        self.playing = None;
    }

    pub(crate) fn play_or_pause(&mut self) {
        if self.playing.is_none() && self.position >= self.project.duration {
            self.seek(Duration::ZERO);
        }
        self.playing = self.playing.xor(Some(Instant::now()));
    }

    pub(crate) fn change_speed(&mut self, faster: bool) {
        let mut speeds = SPEEDS.into_iter();
        self.speed = if faster { speeds.find(|&it| it > self.speed) } else { speeds.rfind(|&it| it < self.speed) }
            .unwrap_or(self.speed);
    }

    /// Loops the selected caption, or else the one at the playhead.
    pub(crate) fn toggle_loop(&mut self) {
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
    pub(crate) fn go_to_line(&mut self, later: bool, round: bool, is_wanted: impl Fn(&Caption) -> bool) -> bool {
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
    pub(crate) fn go_to_sign(&mut self, later: bool, round: bool, is_wanted: impl Fn(&Sign) -> bool) -> bool {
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
    pub(crate) fn edit(&mut self, edit: Edit) {
        if matches!(edit, Edit::Split(_)) {
            self.selection.line = None;
        }
        self.select_at_playhead();
        self.apply(self.selected_index().and_then(|index| self.track().change(self.selection.track, index, edit)));
    }

    pub(crate) fn add_line(&mut self) {
        self.apply(self.track().addition(self.selection.track, self.position));
    }

    fn apply(&mut self, change: Option<Change>) {
        let Some(change) = change else { return };
        self.selection.line = change.added.last().map(|line| line.caption.start);
        // A caption that starts at the playhead does so to the nearest millisecond.
        self.position =
            self.selection.line.filter(|start| start.abs_diff(self.position).as_millis() == 0).unwrap_or(self.position);
        self.history.apply(change, &mut self.project.tracks);
        self.keeping.edited();
    }

    pub(crate) fn undo_or_redo(&mut self, undo: bool) {
        if let Some((track, line)) = self.history.step(undo, &mut self.project.tracks) {
            self.selection = Selection { track, line, sign: None };
            self.keeping.edited();
        }
    }

    /// Only the last signer that was added can be taken away, and only while that loses nobody's edits.
    pub(crate) fn can_remove_signer(&self) -> bool {
        let (index, is_typed) = (self.selection.track, self.track().lines.iter().any(|line| line.is_typed));
        index > 0 && index + 1 == self.project.tracks.len() && !is_typed && !self.history.touches(index)
    }

    pub(crate) fn remove_signer(&mut self) {
        if self.captioning.as_ref().is_some_and(|captioning| captioning.track == self.selection.track) {
            self.cancel_captioning();
        }
        self.project.tracks.pop();
        self.selection = Selection::default();
        self.keeping.edited();
    }

    pub(crate) fn cancel_captioning(&mut self) {
        (self.captioning, self.reached) = (None, None);
    }

    pub(super) fn own_files(&self) -> [PathBuf; 2] {
        [self.project.recording.clone(), self.keeping.path.clone()]
    }

    fn play_on(&mut self) {
        let Some(since) = self.playing.as_mut().map(|since| std::mem::replace(since, Instant::now())) else { return };
        let mut time = self.position + since.elapsed().mul_f32(self.speed);
        if let Some(Caption { start, end, .. }) = self.selected().filter(|_| self.is_looping).map(|line| &line.caption)
        {
            let times = start.saturating_sub(LOOP_MARGIN)..(*end + LOOP_MARGIN).min(self.project.duration);
            time = if times.contains(&time) { time } else { times.start };
        } else if time >= self.project.duration {
            self.pause();
        }
        self.seek(time);
    }
}

impl Desk {
    pub(super) fn tick_review(&mut self) {
        let Some(review) = &mut self.review else { return };
        review.play_on();
        match review.player.answer() {
            Some((request, Ok(Some(still)))) => {
                if matches!(request, Request::Step(..)) {
                    review.position = still.time;
                }
                review.still = Some(still);
            }
            Some((_, Err(error))) => {
                (review.is_missing, review.playing) = (!review.project.recording.exists(), None);
                return self.fault(error);
            }
            _ => {}
        }
        self.take_in_captioning();
        self.save_review(false);
    }

    fn take_in_captioning(&mut self) {
        let Some(review) = &mut self.review else { return };
        let Some((index, news)) = review.captioning.as_ref().map(|it| (it.track, it.news())) else { return };
        let (project, has_news) = (&mut review.project, !news.captions.is_empty() || news.outcome.is_some());
        // Some files do not say how long they are.
        (project.duration, review.reached) = (project.duration.max(news.reached), Some(news.reached));
        for caption in news.captions {
            project.tracks[index].read_to = caption.end;
            project.tracks[index].insert(Arc::new(Line { caption, is_typed: false }));
        }
        if has_news {
            review.keeping.grew();
        }
        let Some(outcome) = news.outcome else { return };
        project.tracks[index].is_complete = outcome.is_ok();
        review.keeping.edited();
        review.cancel_captioning();
        if self.or_fault(outcome).is_some() {
            self.resume_captioning();
        }
    }

    /// Captions what is left, one signer after another.
    pub(crate) fn resume_captioning(&mut self) {
        let Some(review) = self.review.as_mut().filter(|review| !review.is_missing && review.captioning.is_none())
        else {
            return;
        };
        let Some((index, track)) = review.project.tracks.iter().enumerate().find(|(_, track)| !track.is_complete)
        else {
            return;
        };
        let (controls, path) = (self.engine.controls(), review.project.recording.clone());
        controls.set_languages(&review.project.languages);
        if let Some(point) = track.signer {
            controls.choose_signer(point);
        }
        match Captioning::start(self.engine.clone(), controls, path, index, track.read_to, self.wake.clone()) {
            Ok(captioning) => (review.reached, review.captioning) = (Some(track.read_to), Some(captioning)),
            Err(error) => self.fault(error),
        }
    }

    /// Gives whoever is at a point, in fractions of the picture, tracks of their own.
    pub(crate) fn add_signer(&mut self, point: Vec2) {
        let Some(review) = &mut self.review else { return };
        review.project.tracks.push(Track { signer: Some(point), ..Track::default() });
        review.selection = Selection { track: review.project.tracks.len() - 1, ..Selection::default() };
        review.keeping.edited();
        self.resume_captioning();
    }

    /// Gives the selected sign another word, or none, and writes its sentence again.
    pub(crate) fn correct_reviewed_sign(&mut self, word: Option<&str>) {
        let Some((review, line)) = self.review.as_ref().and_then(|review| Some((review, review.selected()?))) else {
            return;
        };
        let (selection, languages, mut signs) =
            (review.selection, review.project.languages.clone(), line.caption.signs.clone());
        signs.iter_mut().filter(|sign| Some(sign.start) == selection.sign).for_each(|sign| sign.correct(word));
        let (Some(mut caption), line) = (Caption::of(signs), Arc::clone(line)) else { return };
        let write = move |tools: &mut Workshop| caption.write(&tools.engine.translator, &languages).map(|()| caption);
        self.thinker.run(write, move |desk, caption| {
            let Some((caption, review)) = desk.or_fault(caption).zip(desk.review.as_mut()) else { return };
            let Some(track) = review.project.tracks.get(selection.track) else { return };
            let index = track.lines.iter().position(|own| own.caption.signs == line.caption.signs);
            let (change, selected) = (
                index.and_then(|index| track.change(selection.track, index, Edit::Rewrite(caption))),
                review.selection,
            );
            review.apply(change);
            review.selection = selected;
        });
    }

    /// Writes every caption that nobody has typed in other languages, and has the rest captioned in them.
    pub(super) fn rewrite_review(&mut self, languages: Vec<Language>) {
        let Some(review) = &mut self.review else { return };
        review.project.languages.clone_from(&languages);
        review.keeping.edited();
        let (tracks, was_captioning) = (review.project.tracks.clone(), review.captioning.take().is_some());
        if was_captioning {
            self.resume_captioning();
        }
        let write = move |tools: &mut Workshop| {
            let lines = tracks.into_iter().flat_map(|track| track.lines).filter(|line| !line.is_typed);
            let rewritten = |old: Arc<Line>| {
                let mut line = Line::clone(&old);
                line.caption.write(&tools.engine.translator, &languages).map(|()| (old, Arc::new(line)))
            };
            lines.map(rewritten).collect::<Result<Vec<_>, _>>()
        };
        self.thinker.run(write, |desk, pairs| {
            let Some((pairs, review)) = desk.or_fault(pairs).zip(desk.review.as_mut()) else { return };
            review.history.substitute(&pairs, &mut review.project.tracks);
            review.keeping.edited();
        });
    }

    /// Teaches the marked stretch, or else the selected sign.
    pub(crate) fn teach_marked(&mut self, word: String) {
        let Some(review) = &self.review else { return };
        let marked = Some(review.marked.clone()).filter(|times| !times.is_empty());
        match marked.or_else(|| review.selected_sign().map(|sign| sign.start..sign.end)) {
            Some(times) => self.teach_stretch(word, review.project.recording.clone(), times, review.track().signer),
            None => self.tell("Mark where the sign starts and ends first, or select a sign."),
        }
    }
}
