//! Live captioning, which the conversation, the kiosk and teaching all stand on.

mod capture;
mod feed;
mod framing;
mod session;
mod transcript;

pub(crate) use capture::Progress;
pub(crate) use feed::FeedKind;
pub use feed::{Feed, SourceChoice};
pub(crate) use session::{LiveCommand, Session};
pub(crate) use transcript::{Line, LineId, Transcript};
