//! Typed text in another language. A word that the model cannot be trusted with stays as it was typed.

use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;

use super::{
    Language,
    guard::shares_stem,
    lexicon::{CLOSING_MARKS, Words, is_devanagari},
    model::{MOST_WORDS, Model, SEARCH, UNKNOWN},
    stand_ins::StandIns,
};
use crate::{capitalised, inference::InferenceError};

const LONGEST_WORD: usize = 40;
/// The subwords were chosen by frequency, so a word of this many is one that the model has seldom met.
const RARE_PIECES: usize = 3;
/// In log-probability, how much less likely than the best a proposal may be, if it keeps more of the words.
const MOST_DOUBT: f32 = 0.7;
const TRIES: usize = 3;
/// A name follows these, and their point ends no sentence.
const TITLES: [&str; 12] =
    ["Mr.", "Mrs.", "Ms.", "Dr.", "Prof.", "St.", "Herr", "Herrn", "Frau", "डॉ.", "श्री", "श्रीमती"];
/// After one of these, a capital marks a name even if every word has one.
const GREETINGS: [&str; 7] = ["I'm", "Hi", "Hello", "Hey", "Thanks", "Bye", "Dear"];
const NUMBERS: [&str; 9] = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

/// How far the model is trusted with a word.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Trust {
    Common,
    /// Until the model makes up a word.
    Rare,
    /// A name or a number: only if the lexicon finds it in the result.
    Checked,
    None,
}

#[derive(Clone)]
struct Word<'a> {
    typed: &'a str,
    /// Without its punctuation.
    inner: &'a str,
    trust: Trust,
}

/// A sentence that cannot be translated faithfully is left as it is.
pub(super) fn translate(model: &mut Model, text: &str, from: Language, to: Language) -> Result<String, InferenceError> {
    let text = text.nfc().collect::<String>().replace('’', "'");
    let ends_sentence = |word: &&str| word.ends_with(CLOSING_MARKS) && !is_abbreviation(word);
    let (words, mut sentences) = (text.split_whitespace().collect::<Vec<_>>(), Vec::new());
    for given in words.split_inclusive(ends_sentence).flat_map(|sentence| sentence.chunks(MOST_WORDS)) {
        let mut sentence = Some(given.join(" "));
        // Hindi and German meet through English.
        for [from, to] in [[from, Language::En], [Language::En, to]].into_iter().filter(|[from, to]| from != to) {
            let Some(source) = sentence else { break };
            sentence = Leg { model, from, to }.sentence(&source)?;
        }
        sentences.push(sentence.unwrap_or_else(|| given.join(" ")));
    }
    Ok(sentences.join(" "))
}

/// One translation, into English or out of it.
struct Leg<'a> {
    model: &'a mut Model,
    from: Language,
    to: Language,
}

impl Leg<'_> {
    fn sentence(&mut self, sentence: &str) -> Result<Option<String>, InferenceError> {
        let sentence = self.with_plain_capitals(sentence);
        let typed: Vec<_> = sentence.split(' ').collect();
        let mut words: Vec<_> = (0..typed.len()).map(|index| self.word(&typed, index)).collect();
        if let Some(whole) = self.part(&mut words.clone())? {
            return Ok(Some(whole));
        }
        // The model learned from short sentences with few names.
        let clauses = words.split_inclusive_mut(|word| word.typed.ends_with([',', ';', ':'])).collect::<Vec<_>>();
        if clauses.len() == 1 {
            return Ok(None);
        }
        let mut said = Vec::new();
        for clause in clauses {
            let Some(text) = self.part(clause)? else { return Ok(None) };
            said.push(text);
        }
        Ok(Some(said.join(" ")))
    }

    /// Capitals mark names, unless every word has one, or they stress a negation.
    fn with_plain_capitals(&self, sentence: &str) -> String {
        let (lexicon, is_shouted) = (&self.model.lexicon, !sentence.contains(char::is_lowercase));
        let is_title = self.from == Language::En
            && sentence
                .split(' ')
                .all(|word| !word.starts_with(char::is_lowercase) && !GREETINGS.contains(&inner_of(word)));
        let plain = |typed: &str| {
            let (lower, known) = (inner_of(typed).to_lowercase(), self.known(self.from));
            let is_contraction = lower.contains('\'') && lexicon.words_of(&lower).len() > 1;
            let is_common = is_contraction || (known.contains(&lower) && !lexicon.proper_nouns.contains(&lower));
            match stem_of(&lower) {
                "i" if is_shouted => capitalised(&typed.to_lowercase()),
                "i" => typed.to_owned(),
                _ if ((is_shouted || is_title) && is_common) || self.is_negation(&lower) => typed.to_lowercase(),
                _ if is_shouted && known.contains(&capitalised(&lower)) => capitalised(&typed.to_lowercase()),
                _ => typed.to_owned(),
            }
        };
        sentence.split(' ').map(plain).collect::<Vec<_>>().join(" ")
    }

    fn word<'a>(&self, sentence: &[&'a str], index: usize) -> Word<'a> {
        let typed = sentence[index];
        let (inner, trust) = (inner_of(typed), self.trust(typed, sentence[..index].last().copied()));
        // German has no "'s", so the model never saw one after a stand-in, and would drop what is owned.
        let owner = typed.find(&format!("{inner}'s")).filter(|_| {
            trust == Trust::None
                && self.to == Language::De
                && !sentence.get(index + 1).is_some_and(|it| self.follows_is(it))
        });
        Word { typed, inner: owner.map_or(inner, |start| &typed[start..start + inner.len() + 2]), trust }
    }

    fn trust(&self, typed: &str, before: Option<&str>) -> Trust {
        let (inner, proper_nouns) = (inner_of(typed), &self.model.lexicon.proper_nouns);
        let (pieces, lower, stem) = (self.model.pieces(inner), inner.to_lowercase(), stem_of(inner));
        let is_foreign = |c: char| c.is_alphabetic() && is_devanagari(c) != (self.from == Language::Hi);
        let is_no_word = inner.chars().any(|c| c.is_numeric() || is_foreign(c) || "…@/<>_".contains(c))
            || inner.chars().count() > LONGEST_WORD
            || pieces.contains(&UNKNOWN)
            || is_abbreviation(typed);
        let has_capital = stem.starts_with(char::is_uppercase) && stem != "I";
        let is_known = !stem.contains(char::is_alphabetic)
            || self.known(self.from).contains(stem)
            || (before.is_none() && self.known(self.from).contains(&stem.to_lowercase()));
        let translations = &self.pair().translations;
        let renders_a_name =
            || proper_nouns.iter().filter_map(|name| translations.get(name)).any(|own| own.contains(&lower));
        match self.from {
            // Kept in its own language, it would not be read.
            _ if self.is_negation(inner) => Trust::Common,
            _ if is_no_word
                || (!stem.starts_with(char::is_lowercase) && before.is_some_and(|word| TITLES.contains(&word))) =>
            {
                Trust::None
            }
            Language::En if proper_nouns.contains(&lower) || NUMBERS.contains(&lower.as_str()) => {
                if translations.contains_key(&lower) { Trust::Checked } else { Trust::None }
            }
            Language::En if has_capital && before.is_some() => Trust::None,
            _ if !is_known => Trust::None,
            Language::Hi if pieces.len() > 1 && renders_a_name() => Trust::Checked,
            _ if self.model.pieces(&lower).len().min(pieces.len()) >= RARE_PIECES => Trust::Rare,
            _ => Trust::Common,
        }
    }

    /// Not an address or a number that only holds one, as "No.5" does.
    fn is_negation(&self, word: &str) -> bool {
        stem_of(word).len() == word.strip_suffix("'t").unwrap_or(word).len()
            && self.model.lexicon.negates(word, self.from)
    }

    /// Whether an English word shows that the "'s" before it is a verb.
    fn follows_is(&self, typed: &str) -> bool {
        let (word, english) = (inner_of(typed), self.model.lexicon.of(Language::En));
        word == "here" || word.ends_with("ing") || english.free.contains(word) || english.negations.contains(word)
    }

    /// Where a try drops a name or makes up a word, the next keeps that name, or the rarest word, as it was typed.
    /// A less likely proposal is no cure for a made-up word: it has a real word there, which is wrong less plainly.
    fn part(&mut self, words: &mut [Word<'_>]) -> Result<Option<String>, InferenceError> {
        let mut best = None;
        for _ in 0..TRIES {
            let mut stand_ins = StandIns::new(&self.model.lexicon.stand_ins);
            let masked = |word: &Word<'_>| match word.trust {
                Trust::None => Some(word.typed.replacen(word.inner, &stand_ins.take(word.inner)?.to_string(), 1)),
                _ => Some(word.typed.to_owned()),
            };
            let Some(source) = words.iter().map(masked).collect::<Option<Vec<_>>>() else { break };
            let source = source.join(" ");
            if !source.contains(char::is_alphabetic) {
                return Ok(Some(stand_ins.put_back(&source)));
            }
            let proposals = self.model.faithful(&source, self.from, self.to, SEARCH, &stand_ins)?;
            let least = proposals.first().map_or(0.0, |best| best.1 - MOST_DOUBT);
            let judged = proposals.iter().map(|(proposal, log_chance)| {
                let said = self.model.lexicon.words_of(proposal);
                let lost: Vec<_> = (0..words.len()).filter(|&index| !self.is_among(&words[index], &said)).collect();
                let is_faulty = is_garbled(proposal) || lost.iter().any(|&index| words[index].trust == Trust::Checked);
                ((is_faulty, *log_chance < least, lost.len()), lost, proposal)
            });
            let Some(((is_faulty, ..), lost, proposal)) = judged.min_by_key(|it| it.0) else { break };
            if !is_faulty {
                best = Some(stand_ins.put_back(proposal));
            }
            let lost_with =
                |trust| lost.iter().copied().filter(|&index| words[index].trust == trust).collect::<Vec<_>>();
            let mut suspects = lost_with(Trust::Checked);
            if self.makes_up_a_word(proposal, &source) {
                let rare = lost_with(Trust::Rare).into_iter();
                suspects.extend(rare.max_by_key(|&index| self.model.pieces(words[index].inner).len()));
            }
            if suspects.is_empty() {
                break;
            }
            for index in suspects {
                words[index].trust = Trust::None;
            }
        }
        Ok(best)
    }

    /// Whether the lexicon finds a word of the source among a proposal's. It knows only signs' words and names.
    fn is_among(&self, word: &Word<'_>, said: &[String]) -> bool {
        let (lower, pair) = (word.inner.to_lowercase(), self.pair());
        let translations = |english: &str| pair.translations.get(english).into_iter().flatten();
        // A word with no meaning of its own is in the lexicon beside many others. Hindi's "two" is spelled as one is.
        let counts = |other: &String| word.trust == Trust::Checked || !pair.free.contains(other);
        said.iter().any(|said| match self.from {
            Language::En => counts(said) && translations(&lower).any(|own| shares_stem(own, said, self.to)),
            _ => counts(&lower) && translations(said).any(|own| *own == lower),
        })
    }

    fn makes_up_a_word(&self, proposal: &str, source: &str) -> bool {
        let is_word = |word: &str| {
            let cases = [word.to_owned(), word.to_lowercase(), capitalised(word)];
            cases.iter().any(|word| self.known(self.to).contains(word) || source.contains(word.as_str()))
        };
        // The text that the model learned from lacks many of a German adjective's endings.
        let inflects =
            |word: &str| self.to == Language::De && word.strip_suffix(['n', 'm', 'r', 's']).is_some_and(is_word);
        !spelled_words(proposal).all(|word| is_word(word) || inflects(word))
    }

    fn other(&self) -> Language {
        if self.from == Language::En { self.to } else { self.from }
    }

    fn pair(&self) -> &Words {
        self.model.lexicon.of(self.other())
    }

    /// The words that the model learned from, in one of the two languages.
    fn known(&self, language: Language) -> &HashSet<String> {
        if language == Language::En { &self.pair().from_english } else { &self.pair().to_english }
    }
}

/// A title or an initial.
fn is_abbreviation(typed: &str) -> bool {
    let is_initial =
        |letter: &str| letter != "I" && letter.chars().count() == 1 && letter.starts_with(char::is_uppercase);
    typed.strip_suffix('.').is_some_and(|letters| TITLES.contains(&typed) || is_initial(letters))
}

fn inner_of(typed: &str) -> &str {
    if is_abbreviation(typed) {
        return typed;
    }
    let inner =
        typed.trim_start_matches(['"', '(', '\'']).trim_end_matches(['.', ',', '?', '!', '।', ';', ':', '"', ')']);
    inner.strip_suffix("'s").unwrap_or(inner)
}

fn stem_of(word: &str) -> &str {
    spelled_words(word).next().unwrap_or(word)
}

fn spelled_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !(c.is_alphabetic() || is_devanagari(c)) || c == '।').filter(|word| !word.is_empty())
}

/// Whether a word is in two scripts.
fn is_garbled(text: &str) -> bool {
    spelled_words(text).any(|word| word.chars().any(is_devanagari) && !word.chars().all(is_devanagari))
}
