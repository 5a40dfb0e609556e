//! A review's content, and how it is turned to and from its stored form.

use std::{path::PathBuf, sync::Arc, time::Duration};

use glam::Vec2;
use polysign_pipeline::{language::Language, utterance::Utterance};

use crate::stored::review::{StoredLine, StoredReview, StoredTrack};

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Project {
    pub(super) recording: PathBuf,
    /// By which the recording is known again after a move.
    pub(super) fingerprint: String,
    pub(super) duration: Duration,
    /// The captions' language, then any second one.
    pub(super) languages: Vec<Language>,
    /// One for each signer.
    pub(super) tracks: Vec<Track>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Track {
    /// Where the signer was chosen, in fractions of the picture. With none, it is the most prominent person.
    pub(super) signer: Option<Vec2>,
    /// In order, and never overlapping. They are shared, so that a copy to save or undo costs next to nothing.
    pub(super) lines: Vec<Arc<Line>>,
    /// Where captioning goes on from.
    pub(super) read_to: Duration,
    pub(super) is_complete: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Line {
    pub(super) caption: Utterance,
    /// Whether a person has written its text, which correcting a sign must then leave alone.
    pub(super) is_typed: bool,
}

impl Project {
    pub(super) fn stored(&self) -> StoredReview {
        let line = |line: &Arc<Line>| StoredLine {
            caption: (&line.caption).into(),
            is_typed: line.is_typed,
            language: line.caption.language,
            translated_for: Some(line.caption.translated_for.clone()),
        };
        let track = |track: &Track| StoredTrack {
            signer: track.signer.map(Into::into),
            lines: track.lines.iter().map(line).collect(),
            read_to: track.read_to,
            is_complete: track.is_complete,
        };
        let tracks = self.tracks.iter().map(track).collect();
        StoredReview::new(
            self.recording.clone(),
            self.fingerprint.clone(),
            self.duration,
            self.languages.clone(),
            tracks,
        )
    }
}

impl From<StoredReview> for Project {
    fn from(StoredReview { recording, fingerprint, duration, languages, tracks, .. }: StoredReview) -> Self {
        let line = |speaker, StoredLine { caption, is_typed, language, translated_for }| {
            let translated_for = translated_for.unwrap_or_else(|| languages.clone());
            Arc::new(Line { caption: Utterance { speaker, language, translated_for, ..caption.into() }, is_typed })
        };
        let track = |(speaker, StoredTrack { signer, lines, read_to, is_complete })| Track {
            signer: signer.map(Vec2::from),
            lines: lines.into_iter().map(|own| line(speaker, own)).collect(),
            read_to,
            is_complete,
        };
        let tracks = tracks.into_iter().enumerate().map(track).collect();
        Self { recording, fingerprint, duration, languages, tracks }
    }
}
