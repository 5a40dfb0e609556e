//! All that the kiosk's view can ask for.

use super::state::State;
use crate::shared::{Request, Shared};

pub(super) enum Command {
    /// The operator has pressed their keys.
    Leave,
}

impl Command {
    pub(super) fn apply(self, state: &mut State, shared: &Shared) {
        match self {
            Self::Leave => {
                state.forget_visitor(shared);
                shared.request(Request::LeaveKiosk);
            }
        }
    }
}
