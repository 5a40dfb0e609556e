//! All that the conversation's view can ask for.

use std::{io::Write, path::PathBuf, time::Duration};

use polysign_pipeline::{signs::Mark, source::ScreenArea};

use super::{
    corrections::Change,
    glosses::Starts,
    state::{Closing, FilePurpose, State},
    text,
};
use crate::{
    file_prompt,
    live::{LineId, LiveCommand},
    shared::{Lesson, Request, Shared},
};

pub(super) enum Command {
    /// Adds a line of the typist's.
    Type(String),
    SetTypist(usize),
    /// Picks the sign that starts then.
    Pick(Duration),
    PickNeighbour {
        later: bool,
    },
    /// Gives signs a word: an alternative, their guess, or one that was typed.
    Name(Starts, String),
    /// Opens the field in which a word is typed for these signs, or closes it.
    SetNaming(Option<Starts>),
    Remove(Starts),
    SetMark(Starts, Mark, bool),
    /// Teaches the corrected sign.
    AcceptOffer,
    DeclineOffer,
    Speak(LineId),
    SpeakLatest,
    StopSpeaking,
    FindInputs,
    OfferDownload,
    Download,
    CancelDownload,
    LookAtScreen,
    /// With `None`, the source stays as it is.
    UseScreen(Option<ScreenArea>),
    /// Asks first, if that would lose anything.
    Clear,
    ClearUnsaved,
    AskForFile(FilePurpose),
    UseFile(FilePurpose, PathBuf),
    SetStrip(bool),
    CloseUnsaved,
    KeepTranscript,
}

impl Command {
    pub(super) fn apply(self, state: &mut State, shared: &Shared) {
        match self {
            Self::Type(text) => state.add_typed(shared, &text),
            Self::SetTypist(typist) => state.typist = typist,
            Self::Pick(start) => state.picked = Some(start),
            Self::PickNeighbour { later } => state.pick_neighbour(later),
            Self::Name(starts, word) => state.name(shared, starts, &word),
            Self::SetNaming(starts) => {
                state.picked = starts.as_ref().map(|starts| *starts.start()).or(state.picked);
                state.naming = starts;
            }
            Self::Remove(starts) => state.remove(shared, starts),
            Self::SetMark(starts, mark, is_set) => state.change(starts, Change::SetMark(mark, is_set)),
            Self::AcceptOffer => {
                if let Some(take) = state.offer.take() {
                    shared.request(Request::Teach(Lesson::Take(take)));
                }
            }
            Self::DeclineOffer => state.offer = None,
            Self::Speak(id) => state.transcript.line(id).into_iter().for_each(|line| state.speaking.say_now(line)),
            Self::SpeakLatest => {
                if let Some(id) = state.line_to_speak().map(|line| line.id) {
                    Self::Speak(id).apply(state, shared);
                }
            }
            Self::StopSpeaking => state.speaking.stop(),
            Self::FindInputs => state.hearing.find_inputs(),
            Self::OfferDownload => state.download.is_asking = true,
            Self::Download => state.download.start(),
            Self::CancelDownload => state.give_up_download(shared),
            Self::LookAtScreen => state.region.look(),
            Self::UseScreen(area) => {
                state.region.close();
                if let Some(area) = area {
                    shared.request(Request::Live(LiveCommand::UseScreen(area)));
                }
            }
            Self::Clear if state.is_unsaved(shared) => state.is_asking_to_clear = true,
            Self::Clear | Self::ClearUnsaved => state.clear(shared),
            Self::AskForFile(purpose) => {
                let folder = dirs::document_dir().or_else(dirs::home_dir).unwrap_or_default();
                let name = match purpose {
                    FilePurpose::Caption => "caption.txt".to_owned(),
                    _ => jiff::ZonedDateTime::now().strftime("conversation %Y-%m-%d %H.%M.txt").to_string(),
                };
                state.closing = Closing::No;
                state.prompt.ask(purpose, &folder.join(name), None);
            }
            Self::UseFile(purpose, path) => {
                let mut text = String::new();
                if purpose != FilePurpose::Caption {
                    text = text::transcript(&state.transcript, shared.settings());
                    state.saving.clone_from(&text);
                }
                state.prompt.write(shared, (purpose, path), Vec::new(), move |_, file| file.write_all(text.as_bytes()));
            }
            Self::SetStrip(is_strip) => {
                (state.is_strip, state.naming, state.picked) = (is_strip, None, None);
                if is_strip && file_prompt::is_wayland() {
                    shared.tell("To keep this on top, use the desktop's window menu: often Alt+Space, Always on Top.");
                }
            }
            Self::CloseUnsaved => state.close(shared),
            Self::KeepTranscript => (state.closing, state.is_asking_to_clear) = (Closing::No, false),
        }
    }
}
