//! What goes into an export, and what a subtitle of it looks like.

use std::{
    io::{self, Write},
    path::Path,
    time::Duration,
};

use polysign_pipeline::{inference::Device, utterance::Utterance};

use super::project::{Line, Project, Track};
use crate::{
    exchange::{self, Cue, Document, Format, Import, Tier},
    stored::review::Imported,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Export {
    pub(super) format: Format,
    /// Subtitles are of the signing or of the speech. Annotations hold both.
    pub(super) is_speech: bool,
    pub(super) keeps_unread: bool,
}

/// What a viewer of the subtitles would not expect.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Doubts {
    pub(super) unread: usize,
    pub(super) declined: usize,
    pub(super) is_unfinished: bool,
}

impl Export {
    pub(super) fn of(format: Format) -> Self {
        Self { format, is_speech: false, keeps_unread: true }
    }

    fn is_subtitles(self) -> bool {
        matches!(self.format, Format::Srt | Format::Vtt | Format::Txt)
    }

    /// The signers' come first.
    fn tracks(self, project: &Project) -> Vec<&Track> {
        let mut tracks: Vec<_> =
            project.tracks.iter().filter(|it| !self.is_subtitles() || it.is_speech == self.is_speech).collect();
        tracks.retain(|track| !(track.is_speech && track.lines.is_empty()));
        tracks.sort_by_key(|track| track.is_speech);
        tracks
    }

    fn lines(self, track: &Track) -> impl Iterator<Item = &Line> {
        let is_wanted = move |line: &&Line| {
            !self.is_subtitles() || (track.exports(line) && (self.keeps_unread || !line.is_unread()))
        };
        track.lines.iter().map(|line| &**line).filter(is_wanted)
    }

    pub(super) fn doubts(self, project: &Project) -> Doubts {
        let tracks = if self.is_subtitles() { self.tracks(project) } else { Vec::new() };
        let lines = || tracks.iter().flat_map(|track| self.lines(track));
        Doubts {
            unread: lines().filter(|line| line.is_unread()).count(),
            declined: lines().filter(|line| line.caption.declined.is_some() && !line.is_unread()).count(),
            is_unfinished: tracks.iter().any(|track| !track.is_complete && track.imported.is_none()),
        }
    }

    pub(super) fn write(
        self,
        project: &Project,
        device: Device,
        folder: &Path,
        file: &mut impl Write,
    ) -> io::Result<()> {
        let (tracks, input, duration) = (self.tracks(project), &*project.recording.path, project.duration);
        let imported = tracks.iter().find_map(|track| track.imported.as_deref().filter(|it| it.eaf.is_some()));
        let Some(Imported { eaf: Some(eaf), .. }) = imported.filter(|_| self.format == Format::Eaf) else {
            let signers = tracks.iter().map(|track| self.lines(track).map(|line| &line.caption).collect()).collect();
            return Document { input, duration, device, signers }.write(self.format, Some(folder), file);
        };

        let own_import = |track: &Track| track.imported.as_deref().filter(|it| it.eaf.as_ref() == Some(eaf)).cloned();
        let before = Import::parse(eaf, "", input).map_err(io::Error::other)?.tiers;
        let (mut edited, mut rest, mut has_more) = (Vec::new(), Vec::new(), false);
        for track in tracks {
            let Imported { captions, signs, .. } = own_import(track).unwrap_or_default();
            let kept = |line: &Line| {
                let mut caption = line.caption.clone();
                if captions.is_some() || !track.exports(line) {
                    caption.text.clear();
                }
                caption.translations.retain(|_, _| track.exports(line));
                caption.signs.retain(|_| signs.is_none());
                caption
            };
            rest.push(track.lines.iter().map(|line| kept(line)).collect::<Vec<_>>());
            has_more |= (track.signer.is_some() && track.imported.is_none())
                || track
                    .lines
                    .iter()
                    .any(|line| (line.is_typed && captions.is_none()) || (line.is_glossed && signs.is_none()));
            edited.extend(captions.map(|name| captions_tier(track, name)));
            edited.extend(
                signs.and_then(|name| before.iter().find(|tier| tier.name == name)).map(|old| signs_tier(track, old)),
            );
        }
        // A file gains tiers only to hold a person's work that its own have no place for.
        let signers = rest.iter().filter(|_| has_more).map(|own| own.iter().collect()).collect();
        Document { input, duration, device, signers }
            .write_into(eaf, &edited, Some(folder), file)
            .map_err(io::Error::other)
    }
}

fn captions_tier(track: &Track, name: String) -> Tier {
    let lines = track.lines.iter().filter(|line| line.is_typed || (line.is_glossed && !line.is_unread()));
    let cue = |Utterance { start, end, text, .. }: &Utterance| Cue { start: *start, end: *end, text: text.clone() };
    Tier { name, cues: lines.map(|line| cue(&line.caption)).collect(), ..Tier::default() }
}

/// A sign that has no word keeps whatever stood for that in the file.
fn signs_tier(track: &Track, old: &Tier) -> Tier {
    let was_empty =
        |start| old.cues.binary_search_by_key(&start, |cue| cue.start).is_ok_and(|it| old.cues[it].text.is_empty());
    let cues = track.signs().map(|(_, sign)| Cue {
        start: sign.start,
        end: sign.end,
        text: if sign.word.is_none() && was_empty(sign.start) { "" } else { sign.shown() }.to_owned(),
    });
    Tier { name: old.name.clone(), cues: cues.collect(), ..Tier::default() }
}

impl Project {
    /// The cues that an export makes of the caption at an index.
    pub(super) fn cues_of(&self, track: usize, index: usize) -> Vec<Cue> {
        let (own, name) = (&self.tracks[track], self.signer_name(track));
        let Some((line, later)) = own.lines[index..].split_first().filter(|(line, _)| own.exports(line)) else {
            return Vec::new();
        };
        let next = later.iter().find(|line| own.exports(line)).map_or(Duration::MAX, |next| next.caption.start);
        exchange::cues_of(&line.caption, next, name.as_deref())
    }

    /// The subtitle that an export shows at a time. A short caption's may outlast it.
    pub(super) fn cue_at(&self, track: usize, time: Duration) -> Option<Cue> {
        let own = &self.tracks[track];
        let begun = &own.lines[..own.lines.partition_point(|line| line.caption.start <= time)];
        let cues = self.cues_of(track, begun.iter().rposition(|line| own.exports(line))?);
        cues.into_iter().find(|cue| (cue.start..cue.end).contains(&time))
    }
}
