//! Which review is open, and the files that come and go: recordings, saved reviews, comparisons and exports.

use std::{
    fs,
    path::{self, Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use polysign_pipeline::{files, language::Language, source};

use super::{
    autosave::Autosave,
    editor::Editor,
    project::{Project, Track},
};
use crate::{
    exchange::{self, Document, Format, Tier},
    file_prompt::{FilePrompt, Purpose},
    jobs::{self, Job},
    shared::{Mode, Request, Shared},
    stored::{
        self,
        review::{EXTENSION, StoredReview, fingerprint, is_review},
        settings::Recent,
    },
};

const MOST_RECENT: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum FilePurpose {
    Open,
    FindRecording,
    Compare,
    SaveCopy,
    Export(Format),
}

impl Purpose for FilePurpose {
    fn title(self) -> String {
        match self {
            Self::Open => "Open a recording or a review".into(),
            Self::FindRecording => "Find the recording".into(),
            Self::Compare => "Compare with an SRT, VTT or EAF file".into(),
            Self::SaveCopy => "Save a copy of the review".into(),
            Self::Export(format) => format!("Export as {}", format.extension().to_uppercase()),
        }
    }

    fn writes(self) -> bool {
        matches!(self, Self::SaveCopy | Self::Export(_))
    }
}

struct Loaded {
    project: Project,
    /// Where it is saved.
    path: PathBuf,
    /// What was wrong with the file, and what was done about it.
    damage: Option<String>,
}

pub(super) struct State {
    pub(super) editor: Option<Editor>,
    pub(super) prompt: FilePrompt<FilePurpose>,
    /// The window was closed while the review could not be saved.
    pub(super) is_asking_to_close: bool,
    loading: Option<Job<Loaded>>,
    comparing: Option<Job<Vec<Tier>>>,
    /// They wait until every caption is in the review's languages.
    exports: Vec<(Format, PathBuf)>,
    /// The last saves of reviews that are no longer open.
    last_saves: Vec<Job<()>>,
}

impl State {
    pub(super) fn new(shared: &Shared) -> Self {
        Self {
            editor: None,
            prompt: FilePrompt::new(&shared.wake),
            is_asking_to_close: false,
            loading: None,
            comparing: None,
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
        let written = self.prompt.poll(shared);
        let Some(editor) = &mut self.editor else { return };
        editor.tick(shared);
        if let Some(tiers) = jobs::finished(&mut self.comparing).and_then(|tiers| shared.or_fault(tiers)) {
            editor.comparison = tiers;
        }
        // Where the usual place cannot be written, the work goes on in the copy.
        if let Some((FilePurpose::SaveCopy, path)) = written.filter(|_| editor.autosave.fault.is_some())
            && let Some(autosave) = shared.or_fault(Autosave::new(path, &shared.home))
        {
            editor.autosave = autosave;
        }
        for (format, path) in self.exports.extract_if(.., |_| !editor.rewriting.is_busy()) {
            let (project, device) = (editor.project.clone(), shared.engine.runtime.device());
            self.prompt.write(shared, (FilePurpose::Export(format), path), editor.own_files(), move |folder, file| {
                let signers =
                    project.tracks.iter().map(|track| track.lines.iter().map(|line| &line.caption).collect()).collect();
                Document { input: &project.recording, duration: project.duration, device, signers }.write(
                    format,
                    Some(folder),
                    file,
                )
            });
        }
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
        let beside = |extension| self.editor.as_ref().map(|editor| editor.project.recording.with_extension(extension));
        let suggestion = match purpose {
            FilePurpose::SaveCopy => beside(EXTENSION),
            FilePurpose::Export(format) => beside(format.extension()),
            FilePurpose::Open | FilePurpose::FindRecording | FilePurpose::Compare => None,
        };
        self.prompt.ask(purpose, &suggestion.unwrap_or_default(), None);
        self.is_asking_to_close = false;
    }

    /// What a dropped file is most likely for.
    pub(super) fn purpose_of(&self, path: &Path) -> FilePurpose {
        let is_subtitles =
            path.extension().is_some_and(|own| ["srt", "vtt", "eaf"].iter().any(|it| own.eq_ignore_ascii_case(it)));
        match &self.editor {
            Some(_) if is_subtitles => FilePurpose::Compare,
            Some(editor) if editor.is_missing && !is_review(path) => FilePurpose::FindRecording,
            _ => FilePurpose::Open,
        }
    }

    pub(super) fn use_file(&mut self, shared: &Shared, purpose: FilePurpose, path: PathBuf) {
        self.prompt.close();
        match (purpose, &mut self.editor) {
            (FilePurpose::Open, _) => self.open(shared, &path),
            (_, None) => {}
            (FilePurpose::FindRecording, Some(editor)) => _ = shared.or_fault(editor.find_recording(shared, &path)),
            (FilePurpose::Compare, _) => {
                self.comparing = Some(shared.files.run("read the comparison", move |(), _| exchange::read(&path)));
            }
            (FilePurpose::Export(format), _) => self.exports.push((format, path)),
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
        let written = fs::create_dir_all(files::folder_of(&path)).and_then(|()| fs::write(&path, source::DEMO_FILE));
        if shared.or_fault(written.with_context(|| format!("cannot write {}", path.display()))).is_some() {
            self.open(shared, &path);
        }
    }

    fn show(&mut self, shared: &Shared, Loaded { project, path, damage }: Loaded) -> Result<()> {
        if let Some(damage) = damage {
            shared.fault(anyhow!(damage));
        }
        if let Some(editor) = self.editor.as_mut().filter(|editor| editor.autosave.path == path) {
            return editor.find_recording(shared, &project.recording);
        }
        ensure!(self.save_fault().is_none(), "this review is not saved; save a copy of it first");
        self.save_now(shared);
        let name = project.recording.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let editor = Editor::new(shared, project, Autosave::new(path.clone(), &shared.home)?);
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

/// The review of a recording, or the one in a file.
fn load(path: &Path, home: &Path, languages: Vec<Language>) -> Result<Loaded> {
    let path = path::absolute(path)?;
    if is_review(&path) {
        let (review, damage) = StoredReview::open(&path, false)?;
        let mut project = Project::from(review.context("it is empty")?);
        // A review and its recording are often moved together.
        let beside = path.with_file_name(project.recording.file_name().unwrap_or_default());
        if !project.recording.exists() && fingerprint(&beside).is_ok_and(|own| own == project.fingerprint) {
            project.recording = beside;
        }
        return Ok(Loaded { project, path, damage });
    }
    let duration = source::open(&path)?.duration().unwrap_or_default();
    let fingerprint = fingerprint(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let saved = stored::reviews(&path::absolute(home)?).join(&fingerprint).with_extension(EXTENSION);
    let (review, damage) = StoredReview::open(&saved, true)
        .or_else(|error| if saved.is_file() { Err(error) } else { Ok((None, None)) })?;
    let project = match review {
        Some(review) => Project { recording: path, ..review.into() },
        None => Project { recording: path, fingerprint, duration, languages, tracks: vec![Track::default()] },
    };
    Ok(Loaded { project, path: saved, damage })
}
