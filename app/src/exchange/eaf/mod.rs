//! ELAN's annotation format, version 3.0.

mod media;
mod nodes;
mod read;
mod update;
mod write;

pub(super) use read::parse;
pub(super) use update::update;
pub(super) use write::write;
