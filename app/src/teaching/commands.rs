//! All that teaching's dialogs, and the window, can ask for.

use super::state::{Purpose, Recorded, Recorder, State};
use crate::shared::{Lesson, Shared};

pub(crate) enum Command {
    OpenRecorder(Purpose),
    OpenSignList,
    Close,
    /// The word to teach, as typed so far.
    SetWord(String),
    /// Counts down, and records a take.
    Record,
    /// Forgets the take that was recorded last.
    DiscardTake,
    /// Has the animated signer show one of the words that a look-up found.
    ShowCandidate(usize),
    /// Fetches a take of a taught word, to play back.
    ShowTake(String),
    Teach(Lesson),
    Forget(String),
    UseBuiltInSigns(bool),
}

impl Command {
    pub(super) fn apply(self, state: &mut State, shared: &Shared) {
        match (self, &mut state.recorder) {
            (Self::OpenRecorder(purpose), _) => state.recorder = Some(Recorder::new(purpose)),
            (Self::OpenSignList, _) => state.is_list_open = true,
            (Self::Close, _) => (state.recorder, state.is_list_open) = (None, false),
            (Self::SetWord(word), Some(recorder)) => (recorder.word, recorder.takes) = (word, Vec::new()),
            (Self::Record, Some(recorder)) => recorder.start_countdown(shared.live.now()),
            (Self::DiscardTake, Some(recorder)) => {
                recorder.outcome = None;
                if let Some(Recorded { take, .. }) = recorder.takes.pop() {
                    state.change_lessons(move |tools| tools.discard(&take).map(Some));
                }
            }
            (Self::ShowCandidate(index), Some(recorder)) => recorder.shown = index,
            (Self::SetWord(_) | Self::Record | Self::DiscardTake | Self::ShowCandidate(_), None) => {}
            (Self::ShowTake(word), _) => state.show_take(word),
            (Self::Teach(lesson), _) => state.change_lessons(move |tools| tools.teach(lesson).map(Some)),
            (Self::Forget(word), _) => state.change_lessons(move |tools| tools.forget(&word).map(Some)),
            (Self::UseBuiltInSigns(on), _) => state.change_lessons(move |tools| {
                tools.use_built_in(on);
                Ok(None)
            }),
        }
    }
}
