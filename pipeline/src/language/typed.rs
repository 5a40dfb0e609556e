//! From a line as people type it to sentences as the model reads them: plainly spelled, with placeholders.

use unicode_segmentation::UnicodeSegmentation;

use super::{
    Language, Refusal,
    lexicon::{Class, Lexicon},
    placeholders::{Placeholders, Value},
    quantities::{self, Part},
    tokens::{Token, folded, is_among, is_devanagari, is_letter, is_punctuation, joined, tokenize},
    verification::is_closed_class,
};
use crate::capitalised;

/// The model learned from short sentences.
const MOST_TOKENS: usize = 36;
/// A name follows these, and their point ends no sentence.
const TITLES: &str = "mr mrs ms dr prof st herr herrn frau डॉ श्री श्रीमती";
const NAMING: &str = "heiße heisse heißt नाम";
/// Contractions that are no other word without their apostrophe.
const CONTRACTIONS: &str = "can't won't don't doesn't didn't isn't aren't wasn't weren't haven't hasn't hadn't couldn't \
                            shouldn't wouldn't mustn't needn't I'm I've you're you've they're that's what's there's";
const ANSWERS: &str = "no yes nein ja नहीं हाँ";
/// An answer before one of these is a clause of its own, with or without its comma.
const CLAUSE_STARTS: &str = "i you he she it we they that this there my your his her the please thanks thank not do \
                             ich du er sie es wir ihr das mein meine danke bitte nicht \
                             मैं मुझे मैंने मेरा मेरी मेरे हम हमें आप आपको तुम वह वो यह ये उसे धन्यवाद";
/// Names that are also common words, which a sentence's first capital does not tell apart.
const WORDLIKE_NAMES: &str = "amber art bill bob brook carol chase cliff daisy dawn drew faith frank gene grace grant guy \
                              heather holly hope hunter iris ivy jack jade joy june lily mark mason max may miles nick pat \
                              pearl penny ray rich rob robin rose ruby sandy sue summer victor violet wade will";
const AUXILIARIES: &str = "is was has had does did will would can could must should may and";
/// A proper noun that the model has met less often than this is kept as it is.
const LEAST_USES: u32 = 4;

/// One sentence, ready for the model.
pub(super) struct Source {
    pub(super) text: String,
    pub(super) placeholders: Placeholders,
}

pub(super) struct Reader<'a> {
    pub(super) lexicon: &'a Lexicon,
    pub(super) from: Language,
    pub(super) to: Language,
    /// Words that are known to be names.
    pub(super) names: &'a [String],
}

impl Reader<'_> {
    pub(super) fn sentences(&self, line: &str) -> Result<Vec<Source>, Refusal> {
        let parts = quantities::read(self.respelled(tokenize(line)), self.from)?;
        // The points of "3. Mai", "p.m." and "Dr." are inside parts by now, so the splitter cannot stop at them.
        let shown = |part: &Part| match part {
            Part::Token(token) if is_punctuation(&token.text) => token.text.clone() + " ",
            _ => "X ".to_owned(),
        };
        let outline: String = parts.iter().map(shown).collect();
        let (mut parts, mut sentences) = (parts.into_iter(), Vec::new());
        for sentence in outline.split_sentence_bounds() {
            sentences.push(parts.by_ref().take(sentence.matches(' ').count()).collect::<Vec<_>>());
        }
        sentences.into_iter().map(|parts| self.source(parts)).collect()
    }

    /// Puts back the apostrophes, commas and small letters that people leave out.
    fn respelled(&self, tokens: Vec<Token>) -> Vec<Token> {
        let words = || tokens.iter().filter(|token| token.text.starts_with(is_letter));
        let is_shouted = !words().any(|token| token.text.contains(char::is_lowercase));
        let is_title = self.from == Language::En
            && words().all(Token::is_capitalised)
            && !words().any(|it| it.text.contains('\''));
        let mut plain: Vec<Token> = Vec::new();
        for mut token in tokens {
            let word = folded(&token.text);
            let before =
                |back: usize| plain.len().checked_sub(back).map_or(String::new(), |at| folded(&plain[at].text));
            let is_initial =
                || plain.last().is_some_and(|it| it.is_capitalised() && it.text.len() == 1 && it.text != "I");
            if word == "." && (is_among(&before(1), TITLES) || is_initial() && is_among(&before(2), TITLES)) {
                plain.last_mut().into_iter().for_each(|title| title.text.push('.'));
                continue;
            }
            let is_loud =
                is_shouted || is_title || word.len() > 1 && !token.text.contains(char::is_lowercase) && word != "who";
            let contraction = CONTRACTIONS
                .split_whitespace()
                .find(|it| it.to_lowercase().replace('\'', "") == word.replace('\'', ""));
            if let Some(contraction) = contraction.filter(|_| self.from == Language::En) {
                contraction.clone_into(&mut token.text);
            } else if self.from == Language::En && (word == "i" || word.starts_with("i'")) {
                token.text = capitalised(&word);
            } else if is_loud
                && self.is_common(&word)
                && !self.names.contains(&token.text)
                && !is_among(before(1).trim_end_matches('.'), TITLES)
            {
                token.text = token.text.to_lowercase();
            }
            let starts_clause =
                self.lexicon.words_of(&token.text).first().is_some_and(|it| is_among(it, CLAUSE_STARTS));
            if starts_clause && is_among(&before(1), ANSWERS) && (is_punctuation(&before(2)) || before(2) == "जी") {
                plain.push(Token::new(",", true));
            }
            plain.push(token);
        }
        plain
    }

    fn source(&self, parts: Vec<Part>) -> Result<Source, Refusal> {
        if parts.len() > MOST_TOKENS {
            return Err(Refusal::TooLong);
        }
        let word = |part: &Part| if let Part::Token(token) = part { folded(&token.text) } else { "0".to_owned() };
        let words: Vec<_> = parts.iter().map(word).collect();
        let (mut placeholders, mut tokens) = (Placeholders::default(), Vec::new());
        for (index, part) in parts.into_iter().enumerate() {
            let token = match part {
                Part::Quantity(quantity, is_attached) => {
                    Token::new(placeholders.add(Value::Quantity(quantity))?, is_attached)
                }
                Part::Token(token) if self.is_kept(&token, &words, index) => {
                    let name = token.text.strip_suffix("'s").unwrap_or(&token.text);
                    // "Dr. Smith" is one name.
                    let title = tokens.pop_if(|last: &mut Token| is_title(&folded(&last.text)) && last.text != "Frau");
                    let whole = title.map_or(name.to_owned(), |title| format!("{} {name}", title.text));
                    Token::new(
                        format!("{}{}", placeholders.add(Value::Text(whole))?, &token.text[name.len()..]),
                        token.is_attached,
                    )
                }
                Part::Token(token) if is_title(&words[index]) || self.is_known(&token.text) => token,
                Part::Token(_) => return Err(Refusal::UnknownWord),
            };
            tokens.push(token);
        }
        Ok(Source { text: joined(&tokens), placeholders })
    }

    /// Whether a token is a name, a code or a gap. `words` is its sentence, folded.
    fn is_kept(&self, token: &Token, words: &[String], index: usize) -> bool {
        let (text, lexicon) = (token.text.strip_suffix("'s").unwrap_or(&token.text), self.lexicon);
        let word = folded(text);
        let is_foreign =
            |c: char| if self.from == Language::Hi { c.is_ascii_alphabetic() } else { is_letter(c) && c > 'ɏ' };
        // A word in another script may be the one that matters, so only what looks like a name or a code is kept.
        let is_code =
            text.contains(|c: char| c.is_numeric() || "…@/<>_.".contains(c)) && text != "." && !is_title(&word);
        if is_code
            || text.contains(is_foreign) && !text.starts_with(char::is_lowercase) && !text.contains(is_devanagari)
            || self.names.iter().any(|it| it == text)
        {
            return true;
        }
        if is_punctuation(text)
            || is_title(&word)
            || lexicon.words_of(text).iter().all(|it| is_closed_class(it, self.from))
                && !is_among(&word, WORDLIKE_NAMES)
                && word != "who"
        {
            return false;
        }
        let before = index.checked_sub(1).map_or("", |at| words[at].as_str());
        let is_first = words[..index].iter().all(|word| is_punctuation(word));
        // "Meine Frau" is a wife.
        let is_titled =
            is_title(before) && !(before == "frau" && index > 1 && is_closed_class(&words[index - 2], self.from));
        let is_named =
            is_titled || is_among(before, NAMING) || before == "ist" && index > 1 && words[index - 2] == "name";
        if is_named
            && !text.starts_with(char::is_lowercase)
            && (self.from == Language::De || before != "नाम" || words.get(index + 1).is_some_and(|it| it == "है"))
        {
            return true;
        }
        let uses = lexicon.dictionary(self.from, self.to).usage(&word, self.from).map_or(0, |usage| usage.count);
        match self.from {
            Language::En if !token.is_capitalised() => false,
            Language::En if lexicon.proper_nouns.contains(&word) && !is_among(&word, WORDLIKE_NAMES) => {
                uses < LEAST_USES
                    || self.to == Language::De && lexicon.names.contains(&word) && !self.is_calendar(&word)
            }
            // The first capital says nothing, but a verb that follows shows a subject.
            Language::En if is_first => {
                let next =
                    words.get(index + 1).and_then(|it| lexicon.words_of(it).into_iter().next()).unwrap_or_default();
                let is_finite = lexicon.headword(&next, Language::En) != next
                    && lexicon.class(&next) == Some(Class::Verb)
                    && !next.ends_with("ing");
                (is_among(&word, WORDLIKE_NAMES) || !self.is_known(text) && lexicon.class(&word).is_none())
                    && (is_finite || is_among(&next, AUXILIARIES) || text != token.text || next == ",")
            }
            Language::En => !self.is_calendar(&word) && (word != "who" || text == "WHO"),
            // Every German noun has a capital.
            Language::De => token.is_capitalised() && lexicon.names.contains(&word) && !self.is_calendar(&word),
            _ => false,
        }
    }

    fn is_calendar(&self, word: &str) -> bool {
        quantities::month(word, self.from).is_some()
    }

    /// Whether the model has learned a token's words, between these two languages.
    fn is_known(&self, text: &str) -> bool {
        let dictionary = self.lexicon.dictionary(self.from, self.to);
        let is_known = |word: &String| {
            is_punctuation(word) || dictionary.usage(self.lexicon.headword(word, self.from), self.from).is_some()
        };
        self.lexicon.words_of(text).iter().all(is_known)
    }

    fn is_common(&self, word: &str) -> bool {
        self.is_known(word) && !self.lexicon.proper_nouns.contains(word)
    }
}

fn is_title(word: &str) -> bool {
    is_among(word.trim_end_matches('.'), TITLES)
}

/// Whether a lower-case English word is a common one, and nobody's name.
pub(super) fn is_only_a_word(lexicon: &Lexicon, word: &str) -> bool {
    word.len() > 1
        && lexicon.words.contains_key(word)
        && !lexicon.proper_nouns.contains(word)
        && !is_among(word, WORDLIKE_NAMES)
}
