//! All that the kiosk's view can ask for.

use super::state::State;
use crate::shared::{Request, Shared};

pub(super) enum Command {
    /// Skips the word, or cuts the praise or the score short.
    MoveOn,
    ToggleSlowMotion,
    /// The operator has pressed their keys.
    Leave,
}

impl Command {
    pub(super) fn apply(self, state: &mut State, shared: &Shared) {
        match self {
            Self::MoveOn => state.move_on(shared),
            Self::ToggleSlowMotion => state.visit.iter_mut().for_each(|visit| visit.is_slow = !visit.is_slow),
            Self::Leave => {
                state.forget_visitor(shared);
                shared.request(Request::LeaveKiosk);
            }
        }
    }
}
