//! Cues: from captions to those that can be read in time, and from a file's to those that can be edited.

use std::time::Duration;

use polysign_pipeline::{
    captions::limits::{LINE_WIDTH, LINES, LONGEST, SHORTEST},
    utterance::Utterance,
};

/// Some text, and when it is shown.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Cue {
    /// When it appears.
    pub start: Duration,
    /// When it goes.
    pub end: Duration,
    /// What it says.
    pub text: String,
}

/// A run of cues from someone else's file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Tier {
    /// Its name in an EAF file, or else the file's.
    pub name: String,
    /// In order of their starts.
    pub cues: Vec<Cue>,
    /// What was left out or changed in reading it, for the user.
    pub warnings: Vec<String>,
}

impl Tier {
    /// With each cue ended by the start of the next. One that would then take no time is joined to the next.
    #[must_use]
    pub fn without_overlaps(mut self) -> Self {
        self.cues.sort_by_key(|cue| cue.start);
        let (mut cues, mut changed) = (Vec::<Cue>::new(), 0);
        for cue in self.cues {
            match cues.last_mut() {
                Some(last) if last.start == cue.start => {
                    (last.end, last.text) = (last.end.max(cue.end), tidy(&format!("{}\n{}", last.text, cue.text)));
                    changed += 1;
                    continue;
                }
                Some(last) if last.end > cue.start => (last.end, changed) = (cue.start, changed + 1),
                _ => {}
            }
            cues.push(cue);
        }
        self.warnings
            .extend((changed > 0).then(|| format!("{changed} cues overlapped the next, and were cut or joined")));
        Self { cues, ..self }
    }
}

/// With its line breaks, and each line [`plain`].
pub(super) fn tidy(text: &str) -> String {
    text.lines().map(plain).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

/// On one line, without the characters that no format can hold as text.
pub(super) fn plain(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control() || ['\u{fffe}', '\u{ffff}'].contains(&c));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// One signer's cues.
pub(super) fn of(captions: &[&Utterance], name: Option<&str>) -> Vec<Cue> {
    let nexts = captions.iter().skip(1).map(|next| next.start).chain([Duration::MAX]);
    captions.iter().zip(nexts).flat_map(|(caption, next)| cues_of(caption, next, name)).collect()
}

/// A short caption stays up longer, but never into the next. A long one becomes several cues, which share its time by
/// their lengths.
pub(crate) fn cues_of(caption: &Utterance, next: Duration, name: Option<&str>) -> Vec<Cue> {
    let text = tidy(&caption.marked_text());
    if text.is_empty() {
        return Vec::new();
    }
    // It breaks where its writer broke it, and wherever else it must.
    let text = name.map_or(text.clone(), |name| format!("{name}: {text}"));
    let options = textwrap::Options::new(LINE_WIDTH).word_splitter(textwrap::WordSplitter::NoHyphenation);
    let parts: Vec<_> = textwrap::wrap(&text, options).chunks(LINES).map(|lines| lines.join("\n")).collect();
    let (count, characters) = (parts.len() as u32, parts.iter().map(|part| part.chars().count() as u32).sum::<u32>());
    let length = caption.end.max((caption.start + SHORTEST * count).min(next)).saturating_sub(caption.start);
    let (least, mut cues, mut start, mut before) = (SHORTEST.min(length / count), Vec::new(), caption.start, 0);
    for (done, text) in (1..).zip(parts) {
        before += text.chars().count() as u32;
        let end = caption.start + least * done + length.saturating_sub(least * count) * before / characters;
        let own = end.saturating_sub(start);
        let repeats = own.div_duration_f64(LONGEST).ceil().max(1.0) as u32;
        let time = |repeat| start + own * repeat / repeats;
        cues.extend((0..repeats).map(|repeat| Cue { start: time(repeat), end: time(repeat + 1), text: text.clone() }));
        start = end;
    }
    cues
}
