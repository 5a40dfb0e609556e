//! What is read aloud for a line. A listener cannot see a gap or a guess, so each is put into words.

use crate::{language::Language, signs::UNRECOGNISED, utterance::Utterance};

/// A longer clause is spoken in parts, which bounds the wait for its first sound and the memory that it takes.
const MOST_WORDS: usize = 28;
const MOST_LETTERS: usize = 60;
/// The system's voice takes this many clauses at once.
const PASSAGE: usize = 8;
const CLAUSE_MARKS: [char; 7] = [',', ';', ':', '.', '!', '?', '।'];

/// Words that are ready to be spoken, and their language.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Script {
    text: String,
    language: Language,
}

impl Script {
    /// Each "…" is spoken as a missing word. `None` if there is nothing else to say.
    pub fn of_text(text: &str, language: Language) -> Option<Self> {
        let gap = match language {
            Language::De => "Wort fehlt",
            Language::Hi => "शब्द छूटा है",
            Language::En | Language::Signs => "word missing",
        };
        // Voices take what is in double brackets, or follows a control character, as phonemes and commands.
        let plain = text.replace(|character: char| character.is_control() || "[]".contains(character), " ");
        let words = plain.split(UNRECOGNISED).map(|part| part.split_whitespace().collect::<Vec<_>>().join(" "));
        let spoken = words.collect::<Vec<_>>().join(&format!(", {gap}, "));
        let language = if language == Language::Signs { Language::En } else { language };
        let script = Self { text: spoken.trim_matches([',', ' ']).to_owned(), language };
        plain.contains(char::is_alphanumeric).then_some(script)
    }

    /// A final utterance as it is shown, after a warning if it rests on anything unsure that its text does not show
    /// as a gap. One with no language is taken for English.
    pub fn of(utterance: &Utterance) -> Option<Self> {
        let mut script = Self::of_text(&utterance.text, utterance.language.unwrap_or_default())?;
        let hides_gap =
            !utterance.text.contains(UNRECOGNISED) && utterance.signs.iter().any(|sign| sign.word.is_none());
        let is_unsure = utterance.words.iter().any(|word| word.is_unsure)
            || utterance.signs.iter().any(|sign| sign.word.is_some() && !sign.unsure_letters.is_empty());
        if hides_gap || is_unsure {
            let warning = match script.language {
                Language::De => "Teilweise unsicher",
                Language::Hi => "कुछ हिस्सा पक्का नहीं है",
                Language::En | Language::Signs => "Partly unsure",
            };
            script.text = format!("{warning}: {}", script.text);
        }
        utterance.is_final.then_some(script)
    }

    /// Exactly what will be spoken.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn language(&self) -> Language {
        self.language
    }

    /// Each with its closing mark, if it has one.
    pub(super) fn clauses(&self) -> Vec<String> {
        let letters: Vec<Vec<_>> = self.text.split(' ').map(|word| word.chars().collect()).collect();
        let words: Vec<_> = letters.iter().flat_map(|word| word.chunks(MOST_LETTERS).map(String::from_iter)).collect();
        let clauses = words.split_inclusive(|word| word.ends_with(CLAUSE_MARKS) && !is_abbreviation(word));
        let parts = clauses.flat_map(|clause| clause.chunks(clause.len().div_ceil(clause.len().div_ceil(MOST_WORDS))));
        parts.map(|words| words.join(" ")).collect()
    }

    pub(super) fn passages(&self) -> Vec<String> {
        self.clauses().chunks(PASSAGE).map(|clauses| clauses.join(" ")).collect()
    }
}

/// Such as "Dr." and "Mrs.", which have no vowel, and "a.m.".
fn is_abbreviation(word: &str) -> bool {
    let Some(stem) = word.strip_suffix('.').filter(|stem| stem.starts_with(char::is_alphabetic)) else { return false };
    stem.contains('.')
        || (stem.starts_with(char::is_uppercase) && !stem.to_lowercase().contains(['a', 'e', 'i', 'o', 'u', 'y']))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::signs::Sign;

    fn spoken(text: &str) -> Option<String> {
        Script::of_text(text, Language::En).map(|script| script.text)
    }

    #[test]
    fn a_gap_or_a_guess_is_never_passed_over() {
        assert_eq!(spoken("I … allergic").unwrap(), "I, word missing, allergic");
        assert_eq!(spoken("…"), None);
        let name = Sign { word: Some("Ana".to_owned()), unsure_letters: vec![1], ..Sign::default() };
        let unsure = Utterance::of_signs(vec![name.clone()]).unwrap();
        assert!(Script::of(&unsure).unwrap().text().starts_with("Partly unsure: "));
        let sure = Utterance::of_signs(vec![Sign { unsure_letters: Vec::new(), ..name }]).unwrap();
        assert_eq!(Script::of(&sure).unwrap().text(), "Ana.");
        let hidden = Utterance { signs: vec![sure.signs[0].clone(), Sign::default()], ..sure.clone() };
        assert!(Script::of(&hidden).unwrap().text().starts_with("Partly unsure: "));
        assert_eq!(Script::of(&Utterance { is_final: false, ..sure }), None);
    }

    #[test]
    fn text_gives_a_voice_no_commands_and_its_clauses_lose_no_word() {
        assert_eq!(spoken("[[volm 0]] a\u{1}0A").unwrap(), "volm 0 a 0A");
        let script = Script::of_text(&format!("Dr. Lee, take 2.5 mg. {}", "on ".repeat(30)), Language::En).unwrap();
        let half = ["on"; 15].join(" ");
        assert_eq!(script.clauses(), ["Dr. Lee,", "take 2.5 mg.", &half, &half]);
    }
}
