//! The conversation as plain text: the whole transcript, and the current caption.

use std::fmt::Write;

use polysign_pipeline::{
    captions::limits::LINE_WIDTH,
    language::Language,
    utterance::{Origin, Utterance},
};

use super::glosses::Gloss;
use crate::{live::Transcript, stored::settings::Settings, ui::captions};

/// How an utterance came.
pub(super) fn manner(origin: Origin) -> &'static str {
    match origin {
        Origin::Signed => "signed",
        Origin::Spoken => "spoken",
        Origin::Typed => "typed",
    }
}

/// Each line has its time, its speaker, how it came and the language that it is really in. Under it stand its
/// translations and its signs.
pub(super) fn transcript(transcript: &Transcript, settings: &Settings) -> String {
    let (mut text, mut date) = (String::new(), None);
    for line in transcript.lines().filter(|line| !line.text.is_empty()) {
        if date.replace(line.began.date()) != date {
            let gap = if text.is_empty() { "" } else { "\n" };
            writeln!(text, "{gap}Conversation of {}\n", line.began.strftime("%A %Y-%m-%d (UTC%:z)")).ok();
        }
        let language = line.language.map(|it| if it == Language::Signs { "signs as made" } else { it.title() });
        let notes = [Some(manner(line.origin)), language, (!line.is_final).then_some("unfinished")];
        let notes = notes.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let (time, name) = (line.began.strftime("%H:%M:%S"), settings.name(line.speaker));
        writeln!(text, "{time} {name} ({notes}): {}", captions::marked(line)).ok();
        for under in captions::translation_lines(line).into_iter().chain(signs(line)) {
            writeln!(text, "    {under}").ok();
        }
    }
    text
}

/// A guess that nobody accepted is a gap here.
fn signs(utterance: &Utterance) -> Option<String> {
    let mut signs = utterance.signs.clone();
    for sign in &mut signs {
        sign.guess = None;
    }
    (!signs.is_empty()).then(|| format!("[{}]", Gloss::row(&signs).map(Gloss::label).collect::<Vec<_>>().join(" ")))
}

/// The latest final line that has words, with its translations, in lines as long as a subtitle's.
pub(super) fn caption(transcript: &Transcript) -> String {
    let Some(line) = transcript.lines().rfind(|line| line.is_settled() && line.has_words()) else {
        return String::new();
    };
    let paragraphs = [captions::marked(line)].into_iter().chain(captions::translation_lines(line));
    paragraphs.map(|paragraph| textwrap::fill(&paragraph, LINE_WIDTH)).collect::<Vec<_>>().join("\n")
}
