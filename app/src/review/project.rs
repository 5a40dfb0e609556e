//! A review's content, and how it is turned to and from its stored form.

use std::{ops::Range, sync::Arc, time::Duration};

use glam::Vec2;
use polysign_pipeline::{
    language::Language,
    signs::{Sign, UNRECOGNISED},
    utterance::{Origin, Utterance},
};

use crate::stored::review::{Imported, Recording, StoredLine, StoredReview, StoredTrack};

/// A sign below this confidence is worth a look, though its word is shown.
const SURE: f32 = 0.9;

pub(super) fn is_unsure(sign: &Sign) -> bool {
    sign.word.is_none() || sign.confidence < SURE || !sign.unsure_letters.is_empty()
}

/// Whether a person gave it its word.
pub(super) fn is_named(sign: &Sign) -> bool {
    sign.word.is_some() && sign.confidence >= 1.0
}

/// A sign belongs to the caption that this is in.
pub(super) fn middle(sign: &Sign) -> Duration {
    (sign.start + sign.end) / 2
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Project {
    pub(super) recording: Recording,
    pub(super) duration: Duration,
    /// The captions' language, then any second one.
    pub(super) languages: Vec<Language>,
    /// One for each signer, and one for the speech if it has been captioned. The first is a signer's.
    pub(super) tracks: Vec<Track>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Track {
    pub(super) is_speech: bool,
    /// Where the signer was chosen, in fractions of the picture. With none, it is whoever signs.
    pub(super) signer: Option<Vec2>,
    /// In order, and never overlapping. They are shared, so that a copy to save or undo costs next to nothing.
    pub(super) lines: Vec<Arc<Line>>,
    /// Where captioning goes on from.
    pub(super) read_to: Duration,
    pub(super) is_complete: bool,
    pub(super) imported: Option<Arc<Imported>>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Line {
    pub(super) caption: Utterance,
    /// Whether a person has written its text, which correcting a sign must then leave alone.
    pub(super) is_typed: bool,
    /// Whether a person has changed its signs.
    pub(super) is_glossed: bool,
}

impl Line {
    /// As a recogniser gave it.
    pub(super) fn of(caption: Utterance) -> Self {
        Self { caption, ..Self::default() }
    }

    pub(super) fn times(&self) -> Range<Duration> {
        self.caption.start..self.caption.end
    }

    /// Whether its text follows from its signs.
    pub(super) fn is_from_signs(&self) -> bool {
        !self.is_typed && self.caption.words.is_empty() && self.caption.origin == Origin::Signed
    }

    /// Whether its text stands, in whole or part, for something that was not read or understood.
    pub(super) fn is_unread(&self) -> bool {
        let Utterance { text, origin, language, .. } = &self.caption;
        !self.is_typed && (text.contains(UNRECOGNISED) || (*origin == Origin::Spoken && language.is_none()))
    }

    /// What a person has typed is sure, whatever its signs are.
    pub(super) fn is_unsure(&self) -> bool {
        let Utterance { signs, words, .. } = &self.caption;
        self.is_unread() || (!self.is_typed && (signs.iter().any(is_unsure) || words.iter().any(|word| word.is_unsure)))
    }

    pub(super) fn is_declined(&self) -> bool {
        self.caption.declined.is_some() || self.caption.translations.values().any(|it| it.declined.is_some())
    }
}

impl Track {
    /// The first caption that ends after a time.
    pub(super) fn index_at(&self, time: Duration) -> usize {
        self.lines.partition_point(|line| line.caption.end <= time)
    }

    pub(super) fn line_at(&self, time: Duration) -> Option<&Arc<Line>> {
        self.lines.get(self.index_at(time)).filter(|line| line.caption.start <= time)
    }

    /// The captions that lie partly or wholly within some times.
    pub(super) fn during(&self, times: &Range<Duration>) -> &[Arc<Line>] {
        let later = &self.lines[self.index_at(times.start)..];
        &later[..later.partition_point(|line| line.caption.start < times.end)]
    }

    /// The time between the caption before an index and the one at another.
    pub(super) fn room(&self, indices: Range<usize>) -> Range<Duration> {
        let start = indices.start.checked_sub(1).map_or(Duration::ZERO, |before| self.lines[before].caption.end);
        start..self.lines.get(indices.end).map_or(Duration::MAX, |next| next.caption.start)
    }

    /// Each sign, with its caption.
    pub(super) fn signs(&self) -> impl DoubleEndedIterator<Item = (&Line, &Sign)> + Clone {
        self.lines.iter().flat_map(|line| line.caption.signs.iter().map(move |sign| (&**line, sign)))
    }

    /// What the models read between imported captions is no part of them, until a person has worked on it.
    pub(super) fn exports(&self, line: &Line) -> bool {
        line.is_typed || line.is_glossed || self.imported.as_ref().is_none_or(|it| it.captions.is_none())
    }
}

impl Project {
    pub(super) fn speech(&self) -> Option<&Track> {
        self.tracks.iter().find(|track| track.is_speech)
    }

    /// A signer's name, where there are several to tell apart.
    pub(super) fn signer_name(&self, track: usize) -> Option<String> {
        let signers = |tracks: &[Track]| tracks.iter().filter(|track| !track.is_speech).count();
        (signers(&self.tracks) > 1 && !self.tracks[track].is_speech)
            .then(|| format!("Signer {}", signers(&self.tracks[..=track])))
    }

    pub(super) fn title_of(&self, track: usize) -> String {
        self.signer_name(track)
            .unwrap_or_else(|| if self.tracks[track].is_speech { "Speech" } else { "Captions" }.into())
    }

    pub(super) fn stored(&self) -> StoredReview {
        let line = |line: &Arc<Line>| StoredLine {
            caption: (&line.caption).into(),
            is_typed: line.is_typed,
            is_glossed: line.is_glossed,
            language: line.caption.language,
            translated_for: line.caption.translated_for.clone(),
        };
        let track = |track: &Track| StoredTrack {
            is_speech: track.is_speech,
            signer: track.signer.map(Into::into),
            lines: track.lines.iter().map(line).collect(),
            read_to: track.read_to,
            is_complete: track.is_complete,
            imported: track.imported.as_deref().cloned(),
        };
        StoredReview::new(
            self.recording.clone(),
            self.duration,
            self.languages.clone(),
            self.tracks.iter().map(track).collect(),
        )
    }
}

impl From<StoredReview> for Project {
    fn from(StoredReview { recording, duration, languages, tracks, .. }: StoredReview) -> Self {
        let line = |speaker, StoredLine { caption, is_typed, is_glossed, language, translated_for }| {
            Arc::new(Line {
                caption: Utterance { speaker, language, translated_for, ..caption.into() },
                is_typed,
                is_glossed,
            })
        };
        let track = |(speaker, StoredTrack { is_speech, signer, lines, read_to, is_complete, imported })| Track {
            is_speech,
            signer: signer.map(Vec2::from),
            lines: lines.into_iter().map(|own| line(speaker, own)).collect(),
            read_to,
            is_complete,
            imported: imported.map(Arc::new),
        };
        Self { recording, duration, languages, tracks: tracks.into_iter().enumerate().map(track).collect() }
    }
}
