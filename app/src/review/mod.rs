//! Reviewing a recording: captioning it, playing it, editing its captions, and exporting them.

mod autosave;
mod captioning;
mod commands;
mod editor;
mod edits;
mod exporting;
mod importing;
mod interpreting;
mod likeness;
mod listening;
mod opening;
mod player;
mod playhead;
mod project;
mod rewriting;
mod state;
mod view;

use std::path::Path;

use commands::Command;
use eframe::egui::Ui;
use polysign_pipeline::language::Language;
use state::{Question, State};

use crate::{live::SourceChoice, shared::Shared};

pub(crate) struct Review {
    state: State,
    view: view::View,
}

impl Review {
    pub(crate) fn new(shared: &Shared) -> Self {
        Self { state: State::new(shared), view: view::View::default() }
    }

    /// Opens what the command line named, or else what was open last, so that work comes back after a crash.
    pub(crate) fn open_first(&mut self, shared: &Shared, source: &SourceChoice) {
        let last = shared.settings().recent.first().map(|recent| &recent.project).filter(|path| path.exists());
        match (source, last) {
            (SourceChoice::Demo, _) => self.state.open_demo(shared),
            (SourceChoice::File(path), _) | (_, Some(path)) => self.state.open(shared, path),
            _ => {}
        }
    }

    /// Takes a file that was dropped on the window.
    pub(crate) fn receive(&mut self, shared: &Shared, path: &Path) {
        self.state.use_file(shared, self.state.purpose_of(path), path.to_owned());
    }

    /// The open review's languages.
    pub(crate) fn languages(&self) -> Option<&[Language]> {
        Some(&self.state.editor.as_ref()?.project.languages)
    }

    /// Every caption that nobody has typed is then written in them.
    pub(crate) fn set_languages(&mut self, languages: &[Language]) {
        if let Some(editor) = &mut self.state.editor {
            editor.set_languages(languages);
        }
    }

    pub(crate) fn pause(&mut self) {
        if let Some(editor) = &mut self.state.editor {
            editor.playhead.pause();
        }
    }

    /// Whether the window may close. If that would lose edits, the user is asked what to do.
    pub(crate) fn may_close(&mut self) -> bool {
        self.state.question = self.state.save_fault().map(|_| Question::CloseUnsaved);
        self.state.question.is_none()
    }

    /// Queues a save of any edits since the last one began.
    pub(crate) fn save_now(&mut self, shared: &Shared) {
        self.state.save_now(shared);
    }

    pub(crate) fn pictures_shown(&self) -> usize {
        self.view.picture.taken
    }

    pub(crate) fn tick(&mut self, shared: &Shared) {
        self.state.tick(shared);
    }

    /// Its dialogs are drawn even in another mode, which `is_current` rules out.
    pub(crate) fn show(&mut self, ui: &mut Ui, shared: &Shared, is_current: bool) {
        let mut commands = Vec::new();
        if is_current {
            let still = self.state.editor.as_mut().and_then(|editor| editor.playhead.still.as_mut());
            let (image, is_video) =
                still.map_or((None, false), |still| (still.picture.take(), still.landmarks.is_none()));
            self.view.picture.take(ui.ctx(), image, is_video);
            view::show(ui, &self.state, shared, &mut self.view, &mut commands);
        }
        view::question(ui, &self.state, &mut commands);
        commands.extend(self.state.prompt.show(ui, shared).map(|(purpose, path)| Command::UseFile(purpose, path)));
        for command in commands {
            command.apply(&mut self.state, shared);
            (shared.wake)();
        }
    }
}
