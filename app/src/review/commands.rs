//! All that the review's view can ask for.

use std::{ops::Range, path::PathBuf, time::Duration};

use glam::Vec2;

use super::{
    editor::{Action, Editor, Move},
    exporting::Export,
    importing::Tiers,
    state::{FilePurpose, Question, State},
};
use crate::shared::{Request, Shared};

pub(super) enum Command {
    // Files.
    Ask(FilePurpose),
    UseFile(FilePurpose, PathBuf),
    OpenDemo,
    /// Asks first if the subtitles would hold something unexpected.
    Export(Export),
    ChooseTiers(Tiers),
    /// Uses the file that has been read: to edit it, or else to compare with.
    Import {
        to_edit: bool,
    },
    AskToDelete {
        name: String,
        path: PathBuf,
    },
    Delete(PathBuf),
    DropQuestion,
    CloseUnsaved,
    // The open review.
    Move(Move),
    Act(Action),
    Mark(Range<Duration>),
    /// Gives whoever is at a point, in fractions of the picture, a track of their own.
    AddSigner(Vec2),
    /// Captions the selected track again, from whoever is at a point alone.
    ChooseSigner(Vec2),
    RemoveSigner,
    CancelCaptioning,
    ResumeCaptioning,
    DownloadSpeech,
    /// Teaches the marked stretch, or else the picked sign.
    Teach(String),
}

impl From<Move> for Command {
    fn from(movement: Move) -> Self {
        Self::Move(movement)
    }
}

impl From<Action> for Command {
    fn from(action: Action) -> Self {
        Self::Act(action)
    }
}

impl Command {
    pub(super) fn apply(self, state: &mut State, shared: &Shared) {
        match self {
            Self::Ask(purpose) => state.ask(purpose),
            Self::UseFile(purpose, path) => state.use_file(shared, purpose, path),
            Self::OpenDemo => state.open_demo(shared),
            Self::Export(export) => state.export(export),
            Self::ChooseTiers(tiers) => {
                if let Some(Question::Import(importing)) = &mut state.question {
                    importing.tiers = tiers;
                }
            }
            Self::Import { to_edit } => state.import(shared, to_edit),
            Self::AskToDelete { name, path } => state.question = Some(Question::Delete { name, path }),
            Self::Delete(path) => state.delete(shared, path),
            Self::DropQuestion => state.question = None,
            Self::CloseUnsaved => shared.request(Request::Close),
            other => {
                if let Some(editor) = &mut state.editor {
                    other.apply_to(editor, shared);
                }
            }
        }
    }

    fn apply_to(self, editor: &mut Editor, shared: &Shared) {
        match self {
            Self::Move(movement) => editor.go(shared, movement),
            Self::Act(action) => editor.act(shared, action),
            Self::Mark(times) => editor.marked = times,
            Self::AddSigner(point) => editor.add_signer(shared, point),
            Self::ChooseSigner(point) => editor.choose_signer(shared, point),
            Self::RemoveSigner => editor.remove_signer(),
            Self::CancelCaptioning => editor.cancel_captioning(),
            Self::ResumeCaptioning => editor.resume_captioning(shared),
            Self::DownloadSpeech => editor.listening.download(),
            Self::Teach(word) => match editor.lesson(word) {
                Some(lesson) => shared.request(Request::Teach(lesson)),
                None => shared.tell("Mark where the sign starts and ends first, or select a sign."),
            },
            _ => {}
        }
    }
}
