//! All that the conversation's view can ask for.

use std::{io::Write, path::PathBuf, time::Duration};

use super::state::{SaveTranscript, State};
use crate::shared::{Lesson, Request, Shared};

pub(super) enum Command {
    Reply(String),
    /// Picks the sign that starts then.
    Pick(Duration),
    PickNeighbour {
        later: bool,
    },
    /// Swaps the selected sign's word, or with `None` removes the sign.
    Correct(Option<String>),
    /// Teaches the corrected sign.
    AcceptOffer,
    DeclineOffer,
    Clear,
    AskToSave,
    Save(PathBuf),
    SetStrip(bool),
}

impl Command {
    pub(super) fn apply(self, state: &mut State, shared: &Shared) {
        match self {
            Self::Reply(text) => state.reply(&text, shared.live.now()),
            Self::Pick(start) => state.picked = Some(start),
            Self::PickNeighbour { later } => state.pick_neighbour(later),
            Self::Correct(word) => state.correct(shared, word),
            Self::AcceptOffer => {
                if let Some(take) = state.offer.take() {
                    shared.request(Request::Teach(Lesson::Take(take)));
                }
            }
            Self::DeclineOffer => state.offer = None,
            Self::Clear => state.clear(shared),
            Self::AskToSave => {
                let folder = dirs::document_dir().or_else(dirs::home_dir).unwrap_or_default();
                state.prompt.ask(SaveTranscript, &folder.join("transcript.txt"), None);
            }
            Self::Save(path) => {
                let text = state.plain_text();
                state
                    .prompt
                    .write(shared, (SaveTranscript, path), Vec::new(), move |_, file| file.write_all(text.as_bytes()));
            }
            Self::SetStrip(is_strip) => state.is_strip = is_strip,
        }
    }
}
