//! Which review is open, and the files that come and go: recordings, saved reviews, imports and exports.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use polysign_pipeline::{files, source};

use super::{
    autosave::{self, Autosave},
    editor::Editor,
    exporting::{Doubts, Export},
    importing::Importing,
    opening::{Loaded, load},
};
use crate::{
    exchange::Import,
    file_prompt::{FilePrompt, Purpose},
    jobs::{self, Job},
    shared::{Mode, Request, Shared},
    stored::{
        self,
        review::{EXTENSION, is_review},
        settings::Recent,
    },
};

const MOST_RECENT: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum FilePurpose {
    Open,
    FindRecording,
    Import,
    Compare,
    SaveCopy,
    Export(Export),
}

impl Purpose for FilePurpose {
    fn title(self) -> String {
        match self {
            Self::Open => "Open a recording or a review".into(),
            Self::FindRecording => "Find the recording".into(),
            Self::Import => "Import an SRT, VTT or EAF file".into(),
            Self::Compare => "Compare with an SRT, VTT or EAF file".into(),
            Self::SaveCopy => "Save a copy of the review".into(),
            Self::Export(export) => format!("Export as {}", export.format.extension().to_uppercase()),
        }
    }

    fn writes(self) -> bool {
        matches!(self, Self::SaveCopy | Self::Export(_))
    }
}

/// What a dialog is asking.
pub(super) enum Question {
    /// The window was closed while the review could not be saved.
    CloseUnsaved,
    Import(Importing),
    Export(Export, Doubts),
    Delete {
        name: String,
        path: PathBuf,
    },
}

pub(super) struct State {
    pub(super) editor: Option<Editor>,
    pub(super) prompt: FilePrompt<FilePurpose>,
    pub(super) question: Option<Question>,
    loading: Option<Job<Loaded>>,
    reading: Option<Job<(FilePurpose, Import)>>,
    deleting: Option<Job<PathBuf>>,
    /// They wait until every caption is in the review's languages.
    exports: Vec<(Export, PathBuf)>,
    /// The last saves of reviews that are no longer open.
    last_saves: Vec<Job<()>>,
}

impl State {
    pub(super) fn new(shared: &Shared) -> Self {
        Self {
            editor: None,
            prompt: FilePrompt::new(&shared.wake),
            question: None,
            loading: None,
            reading: None,
            deleting: None,
            exports: Vec::new(),
            last_saves: Vec::new(),
        }
    }

    pub(super) fn tick(&mut self, shared: &Shared) {
        // An export that waits belongs to the review that is open now.
        if self.exports.is_empty()
            && let Some(loaded) = jobs::finished(&mut self.loading)
        {
            shared.or_fault(loaded.and_then(|loaded| self.show(shared, loaded)));
        }
        for outcome in jobs::all_finished(&mut self.last_saves) {
            shared.or_fault(outcome);
        }
        if let Some(path) = jobs::finished(&mut self.deleting).and_then(|deleted| shared.or_fault(deleted)) {
            shared.change_settings(move |settings| settings.recent.retain(|recent| recent.project != path));
            shared.tell("The review was deleted.");
        }
        if let Some((purpose, file)) = jobs::finished(&mut self.reading).and_then(|read| shared.or_fault(read)) {
            if purpose == FilePurpose::Compare {
                self.compare(shared, file);
            } else {
                self.question = Some(Question::Import(Importing::new(file)));
            }
        }
        let written = self.prompt.poll(shared);
        let Some(editor) = &mut self.editor else { return };
        editor.tick(shared);
        // Where the usual place cannot be written, the work goes on in the copy.
        if let Some((FilePurpose::SaveCopy, path)) = written.filter(|_| editor.autosave.fault.is_some())
            && let Some(autosave) = shared.or_fault(Autosave::new(path, &shared.home))
        {
            editor.autosave = autosave;
        }
        for (export, path) in self.exports.extract_if(.., |_| !editor.rewriting.is_busy()) {
            let (project, device) = (editor.project.clone(), shared.engine.runtime.device());
            self.prompt.write(shared, (FilePurpose::Export(export), path), editor.own_files(), move |folder, file| {
                export.write(&project, device, folder, file)
            });
        }
    }

    pub(super) fn is_opening(&self) -> bool {
        self.loading.is_some()
    }

    /// Why the open review could not be saved.
    pub(super) fn save_fault(&self) -> Option<&str> {
        self.editor.as_ref()?.autosave.fault.as_deref()
    }

    pub(super) fn save_now(&mut self, shared: &Shared) {
        if let Some(editor) = &mut self.editor {
            editor.autosave.flush(shared, &editor.project);
        }
    }

    pub(super) fn ask(&mut self, purpose: FilePurpose) {
        let beside =
            |extension| self.editor.as_ref().map(|editor| editor.project.recording.path.with_extension(extension));
        let suggestion = match purpose {
            FilePurpose::SaveCopy => beside(EXTENSION),
            FilePurpose::Export(export) => beside(export.format.extension()),
            FilePurpose::Open | FilePurpose::FindRecording | FilePurpose::Import | FilePurpose::Compare => None,
        };
        self.prompt.ask(purpose, &suggestion.unwrap_or_default(), None);
        self.question = None;
    }

    pub(super) fn export(&mut self, export: Export) {
        match self.editor.as_ref().map(|editor| export.doubts(&editor.project)) {
            Some(doubts) if doubts != Doubts::default() => self.question = Some(Question::Export(export, doubts)),
            _ => self.ask(FilePurpose::Export(export)),
        }
    }

    pub(super) fn import(&mut self, shared: &Shared, to_edit: bool) {
        match (self.question.take(), &mut self.editor) {
            (Some(Question::Import(importing)), Some(editor)) if to_edit => editor.import(shared, &importing),
            (Some(Question::Import(importing)), _) => self.compare(shared, importing.file),
            _ => {}
        }
    }

    fn compare(&mut self, shared: &Shared, file: Import) {
        let name = file.name.clone();
        let Some((editor, tiers)) = self.editor.as_mut().zip(shared.or_fault(file.into_texts())) else { return };
        match &tiers.iter().flat_map(|tier| &tier.warnings).collect::<Vec<_>>()[..] {
            [] => {}
            [only] => shared.tell(format_args!("In {name}, {only}")),
            [first, more @ ..] => shared.tell(format_args!("In {name}, {first}. Import lists {} more.", more.len())),
        }
        editor.comparison = tiers;
    }

    /// Closes it first, if it is open. The recording is left alone.
    pub(super) fn delete(&mut self, shared: &Shared, path: PathBuf) {
        if self.editor.take_if(|editor| editor.autosave.path == path).is_some() {
            self.exports.clear();
        }
        let home = shared.home.clone();
        self.question = None;
        // Files are worked on in order, so no save that is under way brings it back.
        self.deleting = Some(shared.files.run_to_end("delete the review", move |()| {
            let _lock = autosave::lock(&path, &home)?;
            stored::review::delete(&path).map(|()| path)
        }));
    }

    /// What a dropped file is most likely for.
    pub(super) fn purpose_of(&self, path: &Path) -> FilePurpose {
        let is_subtitles =
            path.extension().is_some_and(|own| ["srt", "vtt", "eaf"].iter().any(|it| own.eq_ignore_ascii_case(it)));
        match &self.editor {
            Some(_) if is_subtitles => FilePurpose::Import,
            Some(editor) if editor.playhead.is_missing() && !is_review(path) => FilePurpose::FindRecording,
            _ => FilePurpose::Open,
        }
    }

    pub(super) fn use_file(&mut self, shared: &Shared, purpose: FilePurpose, path: PathBuf) {
        self.prompt.close();
        match (purpose, &mut self.editor) {
            (FilePurpose::Open, _) => self.open(shared, &path),
            (_, None) => {}
            (FilePurpose::FindRecording, Some(editor)) => editor.find_recording(&path),
            (FilePurpose::Import | FilePurpose::Compare, Some(editor)) => {
                let recording = editor.project.recording.path.clone();
                let read = move || Ok((purpose, Import::read(&path, &recording)?));
                self.reading = Some(shared.files.run("read the file", move |(), _| read()));
            }
            (FilePurpose::Export(export), _) => self.exports.push((export, path)),
            (FilePurpose::SaveCopy, _) if !is_review(&path) => {
                let fault = format!("A review's name ends in .{EXTENSION}");
                self.prompt.ask(purpose, &path.with_added_extension(EXTENSION), Some(fault));
            }
            (FilePurpose::SaveCopy, Some(editor)) => {
                let project = editor.project.clone();
                self.prompt
                    .write(shared, (purpose, path), editor.own_files(), move |_, file| project.stored().write(file));
            }
        }
    }

    /// Opens a recording, with whatever work was done on it before, wherever it was then; or a saved review.
    pub(super) fn open(&mut self, shared: &Shared, path: &Path) {
        if self.save_fault().is_some() {
            return shared.tell("This review is not saved. Save a copy of it first.");
        }
        shared.request(Request::SetMode(Mode::Review));
        // Files are worked on in order, so this review is on the disk before any is read.
        self.save_now(shared);
        let languages = self.editor.as_ref().map_or(shared.languages(), |editor| &editor.project.languages).to_vec();
        let (path, home) = (path.to_owned(), shared.home.clone());
        self.loading = Some(shared.files.run("open the review", move |(), _| load(&path, &home, languages)));
    }

    pub(super) fn open_demo(&mut self, shared: &Shared) {
        let path = stored::reviews(&shared.home).join("demo.pose");
        let written = files::write_private(&path, |file| std::io::Write::write_all(file, source::DEMO_FILE));
        if shared.or_fault(written.with_context(|| format!("cannot write {}", path.display()))).is_some() {
            self.open(shared, &path);
        }
    }

    fn show(&mut self, shared: &Shared, Loaded { project, path, is_missing, damage }: Loaded) -> Result<()> {
        if let Some(damage) = damage {
            shared.fault(anyhow!(damage));
        }
        if let Some(editor) = self.editor.as_mut().filter(|editor| editor.autosave.path == path) {
            editor.find_recording(&project.recording.path);
            return Ok(());
        }
        ensure!(self.save_fault().is_none(), "this review is not saved; save a copy of it first");
        self.save_now(shared);
        let name = project.recording.name();
        let editor = Editor::new(shared, project, is_missing, Autosave::new(path.clone(), &shared.home)?);
        self.question = None;
        if let Some(mut old) = self.editor.replace(editor) {
            self.last_saves.append(&mut old.autosave.saves);
        }
        shared.change_settings(|settings| {
            settings.recent.retain(|recent| recent.project != path);
            settings.recent.insert(0, Recent { name, project: path });
            settings.recent.truncate(MOST_RECENT);
        });
        Ok(())
    }
}
