//! Speech to captions, and text to speech.
