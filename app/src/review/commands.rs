//! All that the review's view can ask for.

use std::{ops::Range, path::PathBuf, time::Duration};

use glam::Vec2;

use super::{
    editor::{Editor, Selection, is_unsure},
    edits::Edit,
    state::{FilePurpose, State},
};
use crate::shared::{Request, Shared};

pub(super) enum Command {
    // Files.
    Ask(FilePurpose),
    UseFile(FilePurpose, PathBuf),
    OpenDemo,
    StayOpen,
    CloseUnsaved,
    // The playhead and the selection.
    PlayOrPause,
    Seek(Duration),
    Step {
        forward: bool,
    },
    ChangeSpeed {
        faster: bool,
    },
    ToggleLoop,
    /// Selects, and moves the playhead there.
    GoTo(Selection),
    /// Selects, and leaves the playhead.
    Select(Selection),
    GoToLine {
        later: bool,
    },
    GoToSign {
        later: bool,
    },
    GoToUnsure,
    Search(String),
    Mark(Range<Duration>),
    // Changes.
    Edit(Edit),
    AddLine,
    /// Gives the selected sign another word, or none.
    Correct(Option<String>),
    Undo,
    Redo,
    /// Gives whoever is at a point, in fractions of the picture, a track of their own.
    AddSigner(Vec2),
    RemoveSigner,
    CancelCaptioning,
    ResumeCaptioning,
    /// Teaches the marked stretch, or else the selected sign.
    Teach(String),
}

impl Command {
    pub(super) fn apply(self, state: &mut State, shared: &Shared) {
        match self {
            Self::Ask(purpose) => state.ask(purpose),
            Self::UseFile(purpose, path) => state.use_file(shared, purpose, path),
            Self::OpenDemo => state.open_demo(shared),
            Self::StayOpen => state.is_asking_to_close = false,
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
            Self::Ask(_) | Self::UseFile(..) | Self::OpenDemo | Self::StayOpen | Self::CloseUnsaved => {}
            Self::PlayOrPause => editor.play_or_pause(),
            Self::Seek(time) => editor.seek(time),
            Self::Step { forward } => editor.step(forward),
            Self::ChangeSpeed { faster } => editor.change_speed(faster),
            Self::ToggleLoop => editor.toggle_loop(),
            Self::GoTo(selection) => editor.select(selection),
            Self::Select(selection) => editor.selection = selection,
            Self::GoToLine { later } => _ = editor.go_to_line(later, false, |_| true),
            Self::GoToSign { later } => _ = editor.go_to_sign(later, false, |_| true),
            Self::GoToUnsure => _ = editor.go_to_sign(true, true, is_unsure),
            Self::Search(text) => editor.search(text),
            Self::Mark(times) => editor.marked = times,
            Self::Edit(edit) => editor.edit(edit),
            Self::AddLine => editor.add_line(),
            Self::Correct(word) => editor.correct_sign(word),
            Self::Undo => editor.undo_or_redo(true),
            Self::Redo => editor.undo_or_redo(false),
            Self::AddSigner(point) => editor.add_signer(shared, point),
            Self::RemoveSigner => editor.remove_signer(),
            Self::CancelCaptioning => editor.captioning.cancel(),
            Self::ResumeCaptioning => editor.resume_captioning(shared),
            Self::Teach(word) => match editor.lesson(word) {
                Some(lesson) => shared.request(Request::Teach(lesson)),
                None => shared.tell("Mark where the sign starts and ends first, or select a sign."),
            },
        }
    }
}
