//! Asks for a file, whose path can be typed or chosen in the system's dialog, and writes it.

use std::{
    fs::File,
    io::{self, BufWriter},
    path::{Path, PathBuf},
};

use eframe::egui::Ui;
use polysign_pipeline::files;

use crate::{
    exchange::OutputFile,
    jobs::{self, Job, Wake, Worker},
    shared::Shared,
    ui::{
        dialog::{dialog, focus_first},
        theme,
        widgets::{at_right, entered, field, primary},
    },
};

/// Whether the window is a Wayland one, by winit's own rule. There it gets no dropped files, and cannot put
/// itself on top.
pub(crate) fn is_wayland() -> bool {
    let is_set = |name: &&str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(target_os = "linux") && ["WAYLAND_DISPLAY", "WAYLAND_SOCKET"].iter().any(is_set)
}

/// What a feature wants a file for.
pub(crate) trait Purpose: Copy {
    fn title(self) -> String;
    fn writes(self) -> bool;
}

struct Question<P> {
    purpose: P,
    path: String,
    /// The path that the user has been told exists.
    replacing: Option<String>,
    fault: Option<String>,
    browsing: Option<Job<Option<PathBuf>>>,
}

struct Writing<P> {
    purpose: P,
    path: PathBuf,
    job: Job<()>,
}

pub(crate) struct FilePrompt<P> {
    question: Option<Question<P>>,
    writing: Vec<Writing<P>>,
    dialogs: Worker,
}

impl<P: Purpose> FilePrompt<P> {
    pub(crate) fn new(wake: &Wake) -> Self {
        Self { question: None, writing: Vec::new(), dialogs: Worker::new("file dialog", (), wake).detached() }
    }

    /// `fault` says what was wrong with the last answer.
    pub(crate) fn ask(&mut self, purpose: P, suggestion: &Path, fault: Option<String>) {
        let path = suggestion.to_string_lossy().into_owned();
        self.question = Some(Question { purpose, path, replacing: None, fault, browsing: None });
    }

    pub(crate) fn close(&mut self) {
        self.question = None;
    }

    /// Draws the question, if there is one, and returns its answer once it is given.
    pub(crate) fn show(&mut self, ui: &Ui, shared: &Shared) -> Option<(P, PathBuf)> {
        let question = self.question.as_mut()?;
        let mut path = jobs::finished(&mut question.browsing).and_then(|chosen| shared.or_fault(chosen)?);
        let (purpose, title) = (question.purpose, question.purpose.title());
        let stays = dialog(ui, &title, 620.0, |ui| path = question.show(ui, &self.dialogs).or(path.take()));
        if !stays || path.is_some() {
            self.close();
        }
        path.map(|path| (purpose, path))
    }

    /// Writes a file that is none of `inputs`. `fill` is also given its folder.
    pub(crate) fn write(
        &mut self,
        shared: &Shared,
        (purpose, path): (P, PathBuf),
        inputs: Vec<PathBuf>,
        fill: impl FnOnce(&Path, &mut BufWriter<&File>) -> io::Result<()> + Send + 'static,
    ) {
        let paths = vec![path.clone()];
        let job = shared.files.run_to_end("write the file", move |()| {
            // The question has had any replacing confirmed.
            let output = &OutputFile::claim(paths, &inputs, true)?[0];
            output.write(|file| fill(output.folder(), file))
        });
        self.writing.push(Writing { purpose, path, job });
    }

    /// Returns a file that has now been written. After a failure the question comes back with the cause, so that
    /// another place can be tried.
    pub(crate) fn poll(&mut self, shared: &Shared) -> Option<(P, PathBuf)> {
        let outcome = self.writing.first()?.job.outcome()?;
        let Writing { purpose, path, .. } = self.writing.remove(0);
        match &outcome {
            Ok(()) => shared.tell(format_args!("Saved {}", path.display())),
            Err(error) => self.ask(purpose, &path, Some(format!("{error:#}"))),
        }
        outcome.ok().map(|()| (purpose, path))
    }
}

impl<P: Purpose> Question<P> {
    fn show(&mut self, ui: &mut Ui, dialogs: &Worker) -> Option<PathBuf> {
        let response = field(ui, &mut self.path, "Path of the file", f32::INFINITY);
        let (is_entered, is_replacing) = (entered(&response), self.replacing.as_ref() == Some(&self.path));
        focus_first(&response);
        if is_replacing {
            ui.label("That file exists. Replace it?");
        } else if let Some(fault) = &self.fault {
            ui.colored_label(theme::of(ui).fault, format!("Error: {fault}"));
        }
        let verb = if is_replacing {
            "Replace"
        } else if self.purpose.writes() {
            "Save"
        } else {
            "Open"
        };
        let buttons = |ui: &mut Ui| {
            if ui.button("Browse…").clicked() {
                self.browse(dialogs);
            }
            at_right(ui, |ui| ui.add(primary(ui, verb)).clicked())
        };
        if ui.horizontal(buttons).inner || is_entered { self.confirm() } else { None }
    }

    fn browse(&mut self, dialogs: &Worker) {
        let (title, writes, path) = (self.purpose.title(), self.purpose.writes(), PathBuf::from(&self.path));
        self.browsing.get_or_insert_with(|| {
            dialogs.run("show the file dialog", move |(), _| {
                let dialog = rfd::FileDialog::new().set_title(title).set_directory(files::folder_of(&path));
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                Ok(if writes { dialog.set_file_name(name).save_file() } else { dialog.pick_file() })
            })
        });
    }

    /// Takes the typed path. A file that exists is replaced only when that is confirmed.
    fn confirm(&mut self) -> Option<PathBuf> {
        let typed = self.path.trim().trim_matches(['"', '\'']);
        let path = typed.strip_prefix("~/").zip(dirs::home_dir()).map_or(typed.into(), |(rest, home)| home.join(rest));
        if typed.is_empty() {
            self.fault = Some("Type a path, or browse for the file.".into());
        } else if self.purpose.writes() && path.exists() && self.replacing.as_ref() != Some(&self.path) {
            self.replacing = Some(self.path.clone());
        } else {
            return Some(path);
        }
        None
    }
}
