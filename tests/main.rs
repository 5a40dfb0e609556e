//! End-to-end tests of the program and its window, with the real models.
#![allow(clippy::unwrap_used, reason = "a test's helper fails the test by panicking")]

mod camera;
mod eval;
mod faults;
mod pose_files;
mod silence;
mod support;
mod translate;
mod window;
