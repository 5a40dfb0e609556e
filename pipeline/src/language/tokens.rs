//! A line as words and punctuation marks.

use unicode_normalization::UnicodeNormalization;

pub(super) const CLOSING_MARKS: [char; 4] = ['.', '?', '!', '।'];
const OPENING: &str = "\"'([„“‘«»¿";
const TRAILING: &str = "\"')]“”«».,;:?!।";

/// A word, a number or a punctuation mark.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Token {
    pub(super) text: String,
    /// Whether it follows the token before it without a space.
    pub(super) is_attached: bool,
}

impl Token {
    pub(super) fn new(text: impl Into<String>, is_attached: bool) -> Self {
        Self { text: text.into(), is_attached }
    }

    pub(super) fn is_capitalised(&self) -> bool {
        self.text.starts_with(char::is_uppercase)
    }
}

/// Marks are split from the ends of words only, so "9:30", "1,500" and an address each stay whole.
pub(super) fn tokenize(text: &str) -> Vec<Token> {
    let text = text.nfc().collect::<String>().replace(['’', '`', '´'], "'").replace('|', "।").replace("...", "…");
    let mut tokens = Vec::new();
    for chunk in text.replace('…', " … ").split_whitespace() {
        let has_digits = chunk.contains(char::is_numeric);
        for part in chunk.split_inclusive(|c| c == ',' && !has_digits) {
            let rest = part.trim_start_matches(|c| OPENING.contains(c));
            let word = rest.trim_end_matches(|c| TRAILING.contains(c));
            let marks = |marks: &str| marks.chars().map(String::from).collect::<Vec<_>>();
            let pieces = [marks(&part[..part.len() - rest.len()]), vec![word.to_owned()], marks(&rest[word.len()..])];
            let pieces = pieces.into_iter().flatten().filter(|piece| !piece.is_empty());
            tokens.extend(pieces.enumerate().map(|(index, piece)| Token::new(piece, index > 0)));
        }
    }
    tokens
}

pub(super) fn joined(tokens: &[Token]) -> String {
    let text: String =
        tokens.iter().flat_map(|token| [if token.is_attached { "" } else { " " }, &token.text]).collect();
    text.trim_start().to_owned()
}

/// In lower case, with Western digits, and with one spelling of the dots that Hindi's writers use freely.
pub(super) fn folded(text: &str) -> String {
    text.chars().flat_map(char::to_lowercase).filter_map(fold).collect()
}

fn fold(character: char) -> Option<char> {
    match character {
        '\u{93c}' | '\u{200c}' | '\u{200d}' => None,
        '\u{901}' => Some('\u{902}'),
        '०'..='९' => char::from_digit(character as u32 - '०' as u32, 10),
        _ => Some(character),
    }
}

/// Whether a folded word is one that the code spells out, in lower case.
pub(super) fn spells(word: &str, spelling: &str) -> bool {
    spelling.chars().filter_map(fold).eq(word.chars())
}

/// Whether a folded word is in a list that is separated by spaces.
pub(super) fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|spelling| spells(word, spelling))
}

pub(super) fn is_devanagari(character: char) -> bool {
    ('\u{900}'..='\u{963}').contains(&character)
}

pub(super) fn is_letter(character: char) -> bool {
    character.is_alphabetic() || is_devanagari(character)
}

pub(super) fn is_punctuation(word: &str) -> bool {
    !word.chars().any(|c| is_letter(c) || c.is_numeric())
}
