//! Phrases with fixed translations, which never go through the model. No native speaker has checked them.

use super::{
    Language,
    tokens::{CLOSING_MARKS, folded},
};

/// The built-in quick phrases, in English.
pub const QUICK_PHRASES: [&str; 6] =
    ["Yes.", "No.", "Please sign that again.", "More slowly, please.", "One moment.", "Thank you."];
const HINDI: [&str; 6] = ["हाँ।", "नहीं।", "कृपया उसे सांकेतिक भाषा में फिर से बताइए।", "कृपया थोड़ा धीरे।", "एक पल।", "धन्यवाद।"];
const GERMAN: [&str; 6] =
    ["Ja.", "Nein.", "Bitte gebärden Sie das noch einmal.", "Bitte langsamer.", "Einen Moment.", "Danke."];

/// A phrase is found in any letter case, and without its comma or its full stop. As a question it is another phrase.
pub(super) fn fixed(line: &str, from: Language, to: Language) -> Option<&'static str> {
    let plain =
        |text: &str| folded(text.trim().trim_end_matches(|c| c != '?' && CLOSING_MARKS.contains(&c))).replace(',', "");
    let (all, line) = ([QUICK_PHRASES, HINDI, GERMAN], plain(line));
    let index = all.get(from as usize)?.iter().position(|phrase| plain(phrase) == line)?;
    Some(all.get(to as usize)?[index])
}
