//! End-to-end tests of the program and its window, with the real models.
#![allow(clippy::unwrap_used, reason = "a test's helper fails the test by panicking")]

mod align;
mod camera;
mod corpus;
#[cfg(target_os = "linux")]
mod desktop;
mod documents;
mod eval;
mod faults;
mod fluent;
mod imports;
mod language;
mod pose_files;
mod recordings;
mod released;
mod silence;
mod speech;
mod spelling;
mod support;
mod teach;
mod tracking;
mod translate;
mod window;
