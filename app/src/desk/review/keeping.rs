//! Opening a review, saving it as it changes, and exporting it.

use std::{
    fs::{self, File, TryLockError},
    path::{self, Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use polysign_pipeline::{files, language::Language, source};

use super::{
    EXTENSION, Review, is_project,
    player::Player,
    project::{Project, fingerprint},
};
use crate::{
    cli::Mode,
    desk::{
        Desk,
        files::{Errand, Prompt},
        settings::Recent,
    },
    documents::{self, Document},
};

/// How often captions that have only arrived are saved, and how often a save that failed is tried again.
const PATIENCE: Duration = Duration::from_secs(3);
const MOST_RECENT: usize = 8;

/// Where a review is saved, and how that stands.
pub(crate) struct Keeping {
    pub(crate) path: PathBuf,
    /// Why the last save failed.
    pub(crate) fault: Option<String>,
    /// When to save what has changed.
    pub(crate) due: Option<Instant>,
    is_saving: bool,
    /// Keeps a second copy of the app from saving over this one's work.
    _lock: Option<File>,
}

impl Keeping {
    pub(super) fn edited(&mut self) {
        self.due = Some(Instant::now());
    }

    pub(super) fn grew(&mut self) {
        self.due.get_or_insert(Instant::now() + PATIENCE);
    }

    pub(crate) fn is_saved(&self) -> bool {
        self.due.is_none() && !self.is_saving
    }
}

/// Where a lock cannot be made, neither can a save, and that will say so.
fn lock(path: &Path, home: &Path) -> Result<Option<File>> {
    let (folder, name) =
        (home.join("reviews"), format!("{:08x}.lock", crc32fast::hash(path.as_os_str().as_encoded_bytes())));
    let Ok(file) = fs::create_dir_all(&folder).and_then(|()| File::create(folder.join(name))) else { return Ok(None) };
    if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
        bail!("cannot open {}: another Polysign window has it open", path.display());
    }
    Ok(Some(file))
}

/// The review of a recording, or the one in a file; where it is saved; and anything that the user should know.
fn load(path: &Path, home: &Path, languages: Vec<Language>) -> Result<(Project, PathBuf, Option<String>)> {
    let path = path::absolute(path)?;
    if is_project(&path) {
        let (project, notice) = Project::open(&path, false)?;
        let mut project = project.context("it is empty")?;
        // A review and its recording are often moved together.
        let beside = path.with_file_name(project.recording.file_name().unwrap_or_default());
        if !project.recording.exists() && fingerprint(&beside).is_ok_and(|own| own == project.fingerprint) {
            project.recording = beside;
        }
        return Ok((project, path, notice));
    }
    let duration = source::open(&path)?.duration().unwrap_or_default();
    let print = fingerprint(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let saved = path::absolute(home)?.join("reviews").join(&print).with_extension(EXTENSION);
    let (project, notice) =
        Project::open(&saved, true).or_else(|error| if saved.is_file() { Err(error) } else { Ok((None, None)) })?;
    let mut project = project.unwrap_or_else(|| Project::new(path.clone(), print, duration, languages));
    project.recording = path;
    Ok((project, saved, notice))
}

impl Desk {
    /// Opens a recording, with whatever work was done on it before, wherever it was then; or a saved review.
    pub(crate) fn open(&mut self, path: &Path) {
        if self.review.as_ref().is_some_and(|review| review.keeping.fault.is_some()) {
            return self.tell("This review is not saved. Save a copy of it first.");
        }
        self.set_mode(Mode::Review);
        // The clerk does things in order, so this review is on the disk before any is read.
        self.save_review(true);
        let (path, home, languages) = (path.to_owned(), self.home().to_owned(), self.languages());
        self.clerk.run(
            move |()| load(&path, &home, languages),
            |desk, loaded| {
                let outcome = loaded.and_then(|(project, saved, notice)| {
                    if let Some(notice) = notice {
                        desk.fault(anyhow::anyhow!(notice));
                    }
                    desk.show_review(project, saved)
                });
                desk.or_fault(outcome);
            },
        );
    }

    pub(crate) fn open_demo(&mut self) {
        let path = self.home().join("reviews").join("demo.pose");
        let written = fs::create_dir_all(files::folder_of(&path)).and_then(|()| fs::write(&path, source::DEMO_FILE));
        if self.or_fault(written.with_context(|| format!("cannot write {}", path.display()))).is_some() {
            self.open(&path);
        }
    }

    fn show_review(&mut self, project: Project, path: PathBuf) -> Result<()> {
        if self.review.as_ref().is_some_and(|review| review.keeping.path == path) {
            self.find_recording(&project.recording);
            return Ok(());
        }
        ensure!(
            self.review.as_ref().is_none_or(|review| review.keeping.fault.is_none()),
            "this review is not saved; save a copy of it first"
        );
        self.save_review(true);
        let name = project.recording.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let keeping = Keeping {
            _lock: lock(&path, self.home())?,
            path: path.clone(),
            fault: None,
            due: Some(Instant::now()),
            is_saving: false,
        };
        let (history, selection, position, playing, is_looping, marked, still, comparison, reached, captioning) =
            <_>::default();
        let player = Player::start(project.recording.clone(), self.wake.clone())?;
        let is_missing = !fingerprint(&project.recording).is_ok_and(|own| own == project.fingerprint);
        let review = Review {
            project,
            keeping,
            history,
            is_missing,
            selection,
            position,
            playing,
            speed: 1.0,
            is_looping,
            marked,
            still,
            comparison,
            reached,
            player,
            captioning,
        };
        self.review.insert(review).seek(Duration::ZERO);
        self.resume_captioning();
        self.change_settings(|settings| {
            settings.recent.retain(|recent| recent.project != path);
            settings.recent.insert(0, Recent { name, project: path });
            settings.recent.truncate(MOST_RECENT);
        });
        Ok(())
    }

    /// Says where the open review's recording is now.
    pub(in crate::desk) fn find_recording(&mut self, path: &Path) {
        let Some(review) = &mut self.review else { return };
        let mut link = || {
            let print = fingerprint(path).with_context(|| format!("cannot read {}", path.display()))?;
            ensure!(
                print == review.project.fingerprint,
                "{} is not the recording that this review was made from",
                path.display()
            );
            review.project.recording = path::absolute(path)?;
            (review.player, review.is_missing) =
                (Player::start(review.project.recording.clone(), self.wake.clone())?, false);
            review.seek(review.position);
            review.keeping.edited();
            Ok(())
        };
        let outcome = link();
        if self.or_fault(outcome).is_some() {
            self.resume_captioning();
        }
    }

    /// Starts a save if one is due. `at_once` does not wait for its time, nor for a save that is under way.
    pub(in crate::desk) fn save_review(&mut self, at_once: bool) {
        let Some(Review { project, keeping, .. }) = &mut self.review else { return };
        if keeping.due.take_if(|due| at_once || (*due <= Instant::now() && !keeping.is_saving)).is_none() {
            return;
        }
        keeping.is_saving = true;
        let (project, path) = (project.clone(), keeping.path.clone());
        self.clerk.run(
            move |()| (project.save(&path), path),
            |desk, (outcome, path)| match desk
                .review
                .as_mut()
                .map(|review| &mut review.keeping)
                .filter(|keeping| keeping.path == path)
            {
                Some(keeping) => {
                    (keeping.is_saving, keeping.fault) = (false, outcome.err().map(|error| format!("{error:#}")));
                    if keeping.fault.is_some() {
                        keeping.grew();
                    }
                }
                None => desk.or_fault(outcome).unwrap_or(()),
            },
        );
    }

    pub(in crate::desk) fn export(&mut self, errand: Errand, path: PathBuf) {
        let Some(review) = &mut self.review else { return };
        let (project, device) = (review.project.clone(), self.engine.runtime.device());
        if let Errand::Export(format) = errand {
            return self.write(errand, path, move |folder, file| {
                let signers =
                    project.tracks.iter().map(|track| track.lines.iter().map(|line| &line.caption).collect()).collect();
                Document { input: &project.recording, duration: project.duration, device, signers }.write(
                    format,
                    Some(folder),
                    file,
                )
            });
        }
        if !is_project(&path) {
            let (path, fault) =
                (path.with_added_extension(EXTENSION), Some(format!("A review's name ends in .{EXTENSION}")));
            return self.prompt =
                Some(Prompt { errand, path: path.to_string_lossy().into_owned(), replacing: None, fault });
        }
        let is_rescue = review.keeping.fault.is_some();
        self.write(errand, path.clone(), move |_, file| project.write(file));
        // Where the usual place cannot be written, the work goes on in the copy.
        self.clerk.run(
            |()| (),
            move |desk, ()| {
                if let Some(review) = desk.review.as_mut().filter(|_| is_rescue && desk.prompt.is_none()) {
                    (review.keeping.path, review.keeping.fault, review.keeping.is_saving) = (path, None, false);
                    review.keeping.edited();
                }
            },
        );
    }

    pub(in crate::desk) fn compare(&mut self, path: PathBuf) {
        self.clerk.run(
            move |()| documents::read(&path),
            |desk, tiers| {
                if let Some((tiers, review)) = desk.or_fault(tiers).zip(desk.review.as_mut()) {
                    review.comparison = tiers;
                }
            },
        );
    }
}
