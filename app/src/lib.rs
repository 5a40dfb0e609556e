//! Polysign's command line and window. This is a library only so that tests can drive the window; other
//! programs use `polysign-pipeline`. `docs/architecture.md` gives each module a line.

pub mod cli;
mod conversation;
pub mod engine;
pub mod exchange;
mod file_prompt;
mod jobs;
mod kiosk;
pub mod live;
mod review;
mod shared;
mod stored;
mod teaching;
pub mod terminal;
mod ui;
pub mod window;
