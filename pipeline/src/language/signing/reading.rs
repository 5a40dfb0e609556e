//! What some signs allow a sentence to say: each sign's word in some form, and no content word of its own.

use std::collections::HashSet;

use super::{Signs, roles::Role};
use crate::language::{
    lexicon::Lexicon,
    placeholders::{Kind, placeholders_in},
    tokens::{CLOSING_MARKS, is_among, is_punctuation},
};

const SEVERAL: &str = "many some few several all both most two three four five six seven eight nine ten";
const WEATHER: &str = "rain snow cool warm wind";
/// After one of these, WHY starts a question and gives no reason.
const ASKING: &str = "know understand ask tell wonder explain remember forget me not that reason idea";

/// One word of a sign. "Not yet" has two.
pub(super) struct Signed {
    /// Its word, then any others of the same sign.
    pub(super) choices: Vec<String>,
    pub(super) role: Role,
}

pub(super) struct Reading<'a> {
    pub(super) lexicon: &'a Lexicon,
    pub(super) signs: Vec<Signed>,
    has_brows: bool,
    is_past: bool,
}

/// A sentence's words, and the place of each sign among them.
pub(super) struct Alignment {
    pub(super) words: Vec<String>,
    pub(super) places: Vec<Option<usize>>,
}

impl<'a> Reading<'a> {
    pub(super) fn new(lexicon: &'a Lexicon, signs: &Signs, has_brows: bool) -> Self {
        let signed = |choices: Vec<String>| Signed { role: Role::of(lexicon, &choices[0]), choices };
        let split = |choices: &Vec<String>| match &lexicon.words_of(&choices[0].replace("don't", "not"))[..] {
            [_] => vec![signed(
                choices.iter().filter(|it| lexicon.words_of(it).len() == 1).map(|it| it.to_lowercase()).collect(),
            )],
            words => words.iter().map(|word| signed(vec![word.clone()])).collect(),
        };
        let signs: Vec<_> = signs.iter().flat_map(split).collect();
        let is_past = signs.iter().flat_map(|sign| &sign.choices).any(|word| lexicon.signing.past.contains(word));
        Self { lexicon, signs, has_brows, is_past }
    }

    /// A sign's first word. It is empty beyond either end.
    pub(super) fn word(&self, index: usize) -> &str {
        self.signs.get(index).map_or("", |sign| &sign.choices[0])
    }

    fn person(&self, word: &str) -> Option<&'a [String]> {
        self.lexicon.signing.persons.iter().find(|words| words.iter().any(|own| own == word)).map(Vec::as_slice)
    }

    /// The words that may stand for a sign.
    fn forms(&self, index: usize) -> Vec<&str> {
        let is_allowed = |form: &&str| match self.person(form) {
            // "I DEAF" is not "my deaf".
            Some(person) if self.signs[index].role == Role::Pronoun && !person[..2].iter().any(|own| own == form) => {
                self.lexicon.signing.owned.contains(self.word(index + 1))
            }
            _ if *form == "because" && self.word(index) == "why" => {
                index > 1 && !is_among(self.word(index - 1), ASKING)
            }
            // "NOT YET EAT" is "has not eaten", and never "is not eating".
            _ => {
                !(form.ends_with("ing")
                    && *form != self.word(index)
                    && self.signs.iter().any(|it| it.choices[0] == "yet"))
            }
        };
        let others = self.signs[index].choices.iter().filter_map(|word| self.lexicon.words.get(word));
        let others = others.flat_map(|word| word.present.iter().chain(word.past.iter().filter(|_| self.is_past)));
        self.signs[index].choices.iter().chain(others).map(String::as_str).filter(is_allowed).collect()
    }

    /// The words that may be added.
    fn free(&self) -> HashSet<&str> {
        let words = || self.signs.iter().flat_map(|sign| &sign.choices);
        let licensed = words().filter_map(|word| self.lexicon.signing.licensed.get(word)).flatten();
        // One who was named may be named again, as the subject of another clause.
        let subjects = words().filter_map(|word| Some(&self.person(word)?[0]));
        self.lexicon.signing.unsigned.iter().chain(licensed).chain(subjects).map(String::as_str).collect()
    }

    /// Every word that a sentence may hold.
    pub(super) fn vocabulary(&self) -> impl Iterator<Item = &str> {
        (0..self.signs.len()).flat_map(|index| self.forms(index)).chain(self.free())
    }

    /// The forms of each content word that a sentence must hold.
    pub(super) fn required(&self) -> impl Iterator<Item = Vec<&str>> {
        let is_content = |role| matches!(role, Role::Person | Role::Thing | Role::Verb | Role::Modifier | Role::Adverb);
        let required = (0..self.signs.len())
            .filter(move |&index| is_content(self.signs[index].role) && !is_among(self.word(index), "do have let"));
        required.map(|index| self.forms(index))
    }

    /// Whether a sign may go without a word: signers repeat pronouns and question words, and point at a subject that
    /// they have just named.
    fn is_redundant(&self, index: usize) -> bool {
        let (word, role, before) = (self.word(index), self.signs[index].role, &self.signs[..index]);
        let is_same = |own: &Signed| {
            own.choices[0] == word || self.person(word).is_some() && self.person(&own.choices[0]) == self.person(word)
        };
        let resumes = is_among(word, "he she they")
            && before.last().is_some_and(|it| it.role == Role::Person)
            && before.iter().all(|it| it.role != Role::Verb);
        resumes || matches!(role, Role::Pronoun | Role::Question | Role::Modal) && before.iter().any(is_same)
    }

    /// How many words a sentence adds to the signs, if it says what they do.
    pub(super) fn words_added_by(&self, sentence: &str) -> Option<usize> {
        let words = self.lexicon.words_of(sentence);
        let (mut unused, mut places): (Vec<_>, _) =
            (words.iter().map(|word| Some(word.as_str())).collect(), Vec::new());
        for index in 0..self.signs.len() {
            let forms = self.forms(index);
            let place = unused.iter().position(|word| word.is_some_and(|word| forms.contains(&word)));
            match place {
                Some(place) => unused[place] = None,
                None if self.is_redundant(index) || self.is_tense(index, &words) => {}
                None => return None,
            }
            places.push(place);
        }
        let (free, added): (_, Vec<_>) =
            (self.free(), unused.into_iter().flatten().filter(|word| !is_punctuation(word)).collect());
        let asks = self.has_brows || self.signs.iter().any(|sign| sign.role == Role::Question);
        let count = added.len();
        let adds_only_grammar = added.iter().all(|word| free.contains(word));
        let alignment = Alignment { words, places };
        let is_faithful = adds_only_grammar
            && placeholders_in(sentence).len()
                == self.signs.iter().map(|sign| placeholders_in(&sign.choices[0]).len()).sum::<usize>()
            && sentence.ends_with(CLOSING_MARKS)
            && if sentence.contains('?') { asks } else { !self.has_brows }
            && self.adds_no_meaning(&alignment)
            && self.keeps_roles(&alignment);
        is_faithful.then(|| count + 8 * self.unsigned_plurals(&alignment))
    }

    /// Whether FINISH has become the sentence's tense. Before WANT or NEED it says that something has run out.
    fn is_tense(&self, index: usize, words: &[String]) -> bool {
        let auxiliaries = self.lexicon.signing.licensed.get("finish").into_iter().flatten();
        let forms = self.signs.iter().flat_map(|sign| &sign.choices).filter_map(|word| self.lexicon.words.get(word));
        self.signs[index].role == Role::Tense
            && self.lexicon.signing.past.contains(self.word(index))
            && !is_among(self.word(index + 1), "want need")
            && self.signs.iter().any(|sign| sign.role == Role::Verb)
            && auxiliaries.chain(forms.flat_map(|word| &word.past)).any(|past| words.contains(past))
    }

    /// How many signs have become plurals, where no sign says that there are several.
    fn unsigned_plurals(&self, Alignment { words, places }: &Alignment) -> usize {
        let is_counted = |sign: &Signed| {
            is_among(&sign.choices[0], SEVERAL)
                || sign.role == Role::Modifier && !placeholders_in(&sign.choices[0]).is_empty()
        };
        let is_plural = |(sign, place): &(&Signed, &Option<usize>)| {
            matches!(sign.role, Role::Person | Role::Thing)
                && place.is_some_and(|at| !sign.choices.contains(&words[at]) && !words[at].ends_with("ing"))
        };
        if self.signs.iter().any(is_counted) { 0 } else { self.signs.iter().zip(places).filter(is_plural).count() }
    }

    /// Words of grammar may not say what nobody signed: "it" is only the empty subject of "it is cold", an article
    /// needs a noun, which a name is not, and "do" and "be" only help a verb.
    fn adds_no_meaning(&self, Alignment { words, places }: &Alignment) -> bool {
        let sign_at = |at: usize| places.iter().position(|&place| place == Some(at));
        let sentence_asks = words.last().is_some_and(|last| last == "?");
        (0..words.len()).filter(|&at| sign_at(at).is_none()).all(|at| {
            let mut later = (at + 1..words.len()).take_while(|&own| !is_punctuation(&words[own])).filter_map(sign_at);
            match words[at].as_str() {
                "it" => {
                    let next = later
                        .find(|&index| !matches!(self.signs[index].role, Role::Negation | Role::Modal | Role::Tense));
                    let is_weather = next.is_some_and(|index| is_among(self.word(index), WEATHER));
                    let beside = &words[at.saturating_sub(1)..words.len().min(at + 2)];
                    is_weather
                        || beside.iter().any(|word| is_among(word, "is was will"))
                            && next.is_none_or(|index| self.signs[index].role != Role::Verb)
                }
                "a" | "an" | "the" => {
                    let is_name = Kind::of(words.get(at + 1).map_or("", String::as_str)).is_some();
                    !is_name
                        && later.any(|index| {
                            matches!(self.signs[index].role, Role::Person | Role::Thing | Role::Verb | Role::Adverb)
                                || words[at] == "the"
                        })
                }
                "do" | "does" | "did" => {
                    sentence_asks
                        || later.any(|index| matches!(self.signs[index].role, Role::Verb | Role::Negation))
                            && !is_among(&words[at + 1], "a an the")
                }
                // A person who does something is not one to whom it is done.
                "am" | "is" | "are" | "was" | "were" | "be" | "been" => {
                    let verb = later
                        .find(|&index| !self.signs[index].role.is_free() && self.signs[index].role != Role::Negation);
                    let verb = verb.filter(|&index| {
                        self.signs[index].role == Role::Verb && !is_among(self.word(index), "hurt like")
                    });
                    let has_agent = |index: usize| {
                        self.signs[..index].iter().any(|it| matches!(it.role, Role::Person | Role::Pronoun))
                    };
                    verb.and_then(|index| Some((index, places[index]?))).is_none_or(|(index, place)| {
                        words[place].ends_with("ing")
                            || !has_agent(index)
                            || words[at + 1..place].iter().any(|it| is_among(it, "to a an the"))
                    })
                }
                _ => true,
            }
        })
    }
}
