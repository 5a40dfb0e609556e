//! From captions to cues that can be read in time.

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

/// On one line, without the characters that no format can hold as text.
pub(super) fn plain(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control() || ['\u{fffe}', '\u{ffff}'].contains(&c));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// One signer's cues. A short caption stays up longer, but never into the next. A long one becomes several cues.
pub(super) fn of(captions: &[&Utterance], name: Option<&str>) -> Vec<Cue> {
    let mut cues = Vec::new();
    for (index, caption) in captions.iter().enumerate() {
        let text = plain(&caption.marked_text());
        if text.is_empty() {
            continue;
        }
        let text = name.map_or(text.clone(), |name| format!("{name}: {text}"));
        let options = textwrap::Options::new(LINE_WIDTH).word_splitter(textwrap::WordSplitter::NoHyphenation);
        let parts: Vec<_> = textwrap::wrap(&text, options).chunks(LINES).map(|lines| lines.join("\n")).collect();
        let next = captions.get(index + 1).map_or(Duration::MAX, |next| next.start);
        let end = caption.end.max((caption.start + SHORTEST * parts.len() as u32).min(next));
        let each = end.saturating_sub(caption.start) / parts.len() as u32;
        let repeats = each.div_duration_f64(LONGEST).ceil().max(1.0) as u32;
        for (part, text) in (0..).zip(parts) {
            let time = |repeat| caption.start + each * (part * repeats + repeat) / repeats;
            cues.extend((0..repeats).map(|repeat| Cue {
                start: time(repeat),
                end: time(repeat + 1),
                text: text.clone(),
            }));
        }
    }
    cues
}
