//! Polysign's command line and window. This is a library only so that tests can drive the window; other
//! programs use `polysign-pipeline`.

mod batch;
pub mod cli;
pub mod commands;
pub mod desk;
pub mod documents;
mod output;
mod setup;
mod table;
pub mod terminal;
mod text_file;
pub mod window;
