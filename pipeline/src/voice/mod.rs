//! From text to sound.
