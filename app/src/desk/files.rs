//! Asking for a file, and what is then done with it.

use std::{
    fs, io,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use polysign_pipeline::files;

use super::Desk;
use crate::{cli::Mode, documents::Format};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Errand {
    Open,
    FindRecording,
    Compare,
    SaveTranscript,
    SaveCopy,
    Export(Format),
}

impl Errand {
    pub(crate) fn title(self) -> String {
        match self {
            Self::Open => "Open a recording or a review".into(),
            Self::FindRecording => "Find the recording".into(),
            Self::Compare => "Compare with an SRT, VTT or EAF file".into(),
            Self::SaveTranscript => "Save the transcript".into(),
            Self::SaveCopy => "Save a copy of the review".into(),
            Self::Export(format) => format!("Export as {}", format.extension().to_uppercase()),
        }
    }

    pub(crate) fn writes(self) -> bool {
        matches!(self, Self::SaveTranscript | Self::SaveCopy | Self::Export(_))
    }
}

/// A question about a file. Its path can be typed, or chosen in the system's dialog.
pub(crate) struct Prompt {
    pub(crate) errand: Errand,
    pub(crate) path: String,
    /// The path that the user has been told exists.
    pub(crate) replacing: Option<String>,
    pub(crate) fault: Option<String>,
}

/// Renames a damaged file to a name that is free, so that nothing is written over it.
pub(super) fn set_aside(path: &Path) -> io::Result<PathBuf> {
    let mut names = (1..1000).map(|number| path.with_added_extension(format!("damaged-{number}")));
    let free = names.find(|name| !name.exists()).ok_or(io::ErrorKind::AlreadyExists)?;
    fs::rename(path, &free).map(|()| free)
}

impl Desk {
    pub(crate) fn ask(&mut self, errand: Errand) {
        let recording = self.review.as_ref().map(|review| &review.project.recording);
        let suggestion = match errand {
            Errand::SaveTranscript => {
                dirs::document_dir().or_else(dirs::home_dir).map(|folder| folder.join("transcript.txt"))
            }
            Errand::SaveCopy => recording.map(|path| path.with_extension(super::review::EXTENSION)),
            Errand::Export(format) => recording.map(|path| path.with_extension(format.extension())),
            Errand::Open | Errand::FindRecording | Errand::Compare => None,
        };
        let path = suggestion.unwrap_or_default().to_string_lossy().into_owned();
        self.prompt = Some(Prompt { errand, path, replacing: None, fault: None });
    }

    pub(crate) fn browse(&mut self) {
        let Some(Prompt { errand, path, .. }) = &self.prompt else { return };
        let (errand, path) = (*errand, PathBuf::from(path));
        let choose = move |(): &mut ()| {
            let dialog = rfd::FileDialog::new().set_title(errand.title()).set_directory(files::folder_of(&path));
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if errand.writes() { dialog.set_file_name(name).save_file() } else { dialog.pick_file() }
        };
        self.usher.run(choose, move |desk, path| {
            if let Some(path) = path.filter(|_| desk.prompt.as_ref().is_some_and(|prompt| prompt.errand == errand)) {
                desk.carry_out(errand, path);
            }
        });
    }

    /// Takes the typed path. A file that exists is replaced only on the second asking.
    pub(crate) fn confirm(&mut self) {
        let Some(prompt) = &mut self.prompt else { return };
        let typed = prompt.path.trim().trim_matches(['"', '\'']);
        let path = typed.strip_prefix("~/").zip(dirs::home_dir()).map_or(typed.into(), |(rest, home)| home.join(rest));
        if typed.is_empty() {
            prompt.fault = Some("Type a path, or browse for the file.".into());
        } else if prompt.errand.writes() && path.exists() && prompt.replacing.as_ref() != Some(&prompt.path) {
            prompt.replacing = Some(prompt.path.clone());
        } else {
            let errand = prompt.errand;
            self.carry_out(errand, path);
        }
    }

    /// A file that was dropped on the window.
    pub fn receive(&mut self, path: &Path) {
        let is_subtitles =
            path.extension().is_some_and(|own| ["srt", "vtt", "eaf"].iter().any(|it| own.eq_ignore_ascii_case(it)));
        let errand = match &self.review {
            _ if self.mode == Mode::Kiosk => return,
            Some(_) if is_subtitles => Errand::Compare,
            Some(review) if review.is_missing && !super::review::is_project(path) => Errand::FindRecording,
            _ => Errand::Open,
        };
        self.carry_out(errand, path.to_owned());
    }

    fn carry_out(&mut self, errand: Errand, path: PathBuf) {
        self.prompt = None;
        match errand {
            Errand::Open => self.open(&path),
            Errand::FindRecording => self.find_recording(&path),
            Errand::Compare => self.compare(path),
            Errand::SaveTranscript => {
                let text = self.conversation.transcript();
                self.write(errand, path, move |_, file| file.write_all(text.as_bytes()));
            }
            Errand::SaveCopy | Errand::Export(_) => self.export(errand, path),
        }
    }

    /// After a failure the question comes back with the cause, so that another place can be tried.
    pub(super) fn write(
        &mut self,
        errand: Errand,
        path: PathBuf,
        fill: impl FnOnce(&Path, &mut io::BufWriter<&fs::File>) -> io::Result<()> + Send + 'static,
    ) {
        let (own, typed) = (
            self.review.iter().flat_map(super::Review::own_files).collect::<Vec<_>>(),
            path.to_string_lossy().into_owned(),
        );
        let write = move |(): &mut ()| -> Result<()> {
            let real = path.canonicalize().unwrap_or_else(|_| path.clone());
            let is_own = own.iter().any(|own| own.canonicalize().is_ok_and(|own| own == real));
            ensure!(!is_own, "cannot write {}: it is the recording, or its review", path.display());
            ensure!(
                fs::metadata(&real).map_or(true, |it| it.is_file()),
                "cannot write {}: it is not a regular file",
                path.display()
            );
            files::write_whole(&real, |file| fill(files::folder_of(&real), file))
                .with_context(|| format!("cannot write {}", path.display()))
        };
        self.clerk.run(write, move |desk, outcome| match outcome {
            Ok(()) => desk.tell(format_args!("Saved {typed}")),
            Err(error) => {
                desk.prompt = Some(Prompt { errand, path: typed, replacing: None, fault: Some(format!("{error:#}")) });
            }
        });
    }
}
