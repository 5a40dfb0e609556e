//! The guard on meaning: a sentence keeps every sign's meaning, negation included, and adds no content word.

use std::collections::HashSet;

use super::{
    Language,
    lexicon::{CLOSING_MARKS, Lexicon},
};

/// Signs that a sentence may turn into a tense.
const TENSES: [&str; 3] = ["finish", "done", "future"];
const SEVERAL: &str = "many some few several all both most two three four five six seven eight nine ten";
const WEATHER: [&str; 5] = ["rain", "snow", "cool", "warm", "wind"];

/// What some signs allow an English sentence to say.
pub(super) struct Meaning<'a> {
    lexicon: &'a Lexicon,
    /// For each sign, each word that it may be, as its separate words.
    signs: Vec<Vec<Vec<String>>>,
    has_brows: bool,
    is_past: bool,
}

impl<'a> Meaning<'a> {
    /// `signs` has each sign's words, or its stand-in.
    pub(super) fn new(lexicon: &'a Lexicon, signs: &[Vec<String>], has_brows: bool) -> Self {
        let is_past = signs.iter().flatten().any(|word| lexicon.past_signs.contains(word));
        let signs = signs.iter().map(|words| words.iter().map(|word| lexicon.words_of(word)).collect()).collect();
        Self { lexicon, signs, has_brows, is_past }
    }

    fn forms(&self, word: &'a str) -> Vec<&'a str> {
        let Some(forms) = self.lexicon.forms.get(word) else { return vec![word] };
        forms.present.iter().chain(forms.past.iter().filter(|_| self.is_past)).map(String::as_str).collect()
    }

    fn all_words(&'a self) -> impl Iterator<Item = &'a String> {
        self.signs.iter().flatten().flatten()
    }

    /// The words that may be added.
    fn free(&'a self) -> HashSet<&'a str> {
        let names = self.signs.iter().flatten().map(|words| words.join(" "));
        let licensed = names.filter_map(|name| self.lexicon.licensed.get(&name)).flatten();
        let persons =
            self.all_words().filter_map(|word| self.person(word)).flat_map(|person| &self.lexicon.persons[person]);
        self.lexicon.of(Language::En).free.iter().chain(licensed).chain(persons).map(String::as_str).collect()
    }

    /// Every word that a sentence may hold.
    pub(super) fn vocabulary(&'a self) -> HashSet<&'a str> {
        self.all_words().flat_map(|word| self.forms(word)).chain(self.free()).collect()
    }

    fn person(&self, word: &str) -> Option<usize> {
        self.lexicon.persons.iter().position(|words| words.iter().any(|own| own == word))
    }

    /// Whether an English sentence says what the signs do.
    pub(super) fn is_kept_by(&'a self, sentence: &str) -> bool {
        let said = self.lexicon.words_of(sentence);
        let mut unused: Vec<_> = said.iter().map(|word| Some(word.as_str())).collect();
        // Where each sign's word stands in the sentence.
        let mut places = Vec::new();
        for (index, choices) in self.signs.iter().enumerate() {
            let place_of = |word: &'a String| {
                let forms = self.forms(word);
                unused.iter().position(|said| said.is_some_and(|said| forms.contains(&said)))
            };
            let found = choices.iter().find_map(|words| words.iter().map(place_of).collect::<Option<Vec<_>>>());
            let first = choices[0].first().map_or("", String::as_str);
            let is_repeat = self.signs[..index].iter().any(|earlier| {
                let earlier = earlier[0].first().map_or("", String::as_str);
                self.person(first).is_some_and(|person| self.person(earlier) == Some(person))
            });
            let is_tense =
                choices.iter().any(|words| TENSES.contains(&words.join(" ").as_str())) && self.has_past(&said);
            match found {
                Some(own) => {
                    for &place in &own {
                        unused[place] = None;
                    }
                    places.extend(own.first().map(|&place| (first, place)));
                }
                None if is_repeat || (is_tense && self.is_past) => {}
                None => return false,
            }
        }
        let free = self.free();
        let asks = self.has_brows || self.all_words().any(|word| self.lexicon.question_words.contains(word));
        unused.iter().flatten().all(|word| free.contains(word))
            && !self.stands_for_a_thing(&said, &places)
            && !self.hides_a_verb(&said, &places)
            && !self.lacks_a_noun(&said)
            && self.keeps_roles(&places)
            && sentence.ends_with(CLOSING_MARKS)
            && if sentence.contains('?') { asks } else { !self.has_brows }
    }

    fn has_past(&self, said: &[String]) -> bool {
        let auxiliaries = self.lexicon.licensed.get(TENSES[0]).into_iter().flatten();
        let forms = self.all_words().filter_map(|word| self.lexicon.forms.get(word)).flat_map(|forms| &forms.past);
        auxiliaries.chain(forms).any(|past| said.contains(past))
    }

    /// How many words of a sentence are such as "men" for MAN, where no sign says that there are several.
    pub(super) fn irregular_plurals(&'a self, said: &[String]) -> usize {
        if self.all_words().any(|word| SEVERAL.split(' ').any(|own| own == word)) {
            return 0;
        }
        let is_irregular = |word: &&String| !word.ends_with('s') && !word.ends_with("ing") && !is_copula(word);
        let is_form = |word: &&String| {
            let has_form = |own: &String| self.lexicon.forms.get(own).is_some_and(|forms| forms.present.contains(word));
            self.all_words().all(|own| own != *word && self.person(word).is_none()) && self.all_words().any(has_form)
        };
        said.iter().filter(is_irregular).filter(is_form).count()
    }

    fn may_be_verb(&self, sign: &str) -> bool {
        self.lexicon.forms.get(sign).is_some_and(|forms| !forms.past.is_empty())
    }

    /// "It" may be the empty subject of "it is cold", but not an object, nor what does or undergoes something: nobody
    /// signed that.
    fn stands_for_a_thing(&self, said: &[String], places: &[(&str, usize)]) -> bool {
        (0..said.len()).filter(|&place| said[place] == "it" && places.iter().all(|own| own.1 != place)).any(|place| {
            let beside = &said[place.saturating_sub(1)..said.len().min(place + 2)];
            let is_subject = place == 0 || beside.iter().any(|word| is_copula(word) || word == "will");
            let next = places.iter().filter(|own| own.1 > place).min_by_key(|own| own.1);
            !is_subject || next.is_some_and(|(sign, _)| self.may_be_verb(sign) && !WEATHER.contains(sign))
        })
    }

    /// Whether a sign that may be the verb between two others has become half of a compound, as in "is a bite man".
    fn hides_a_verb(&self, said: &[String], places: &[(&str, usize)]) -> bool {
        places.windows(3).any(|three| {
            let [(_, subject), (sign, place), (_, object)] = [three[0], three[1], three[2]];
            let is_compound = place == subject + 3 && object == place + 1;
            is_compound && is_copula(&said[subject + 1]) && self.may_be_verb(sign) && !said[place].ends_with("ing")
        })
    }

    /// Whether "a" is left with no noun, as in "please again a slow".
    fn lacks_a_noun(&self, said: &[String]) -> bool {
        (0..said.len()).filter(|&place| ["a", "an"].contains(&said[place].as_str())).any(|place| {
            let noun = said[place + 1..].iter().find(|word| !self.lexicon.adjectives.contains(*word));
            noun.is_none_or(|word| self.lexicon.of(Language::En).free.contains(word))
        })
    }

    /// Who does what to whom: people and names keep their order, and no three other words are turned round.
    fn keeps_roles(&self, places: &[(&str, usize)]) -> bool {
        let (mut people, mut things, mut met) = (Vec::new(), Vec::new(), HashSet::new());
        for &(word, place) in places {
            let person = self.person(word).map(|person| &self.lexicon.persons[person]);
            let is_grammar = self.lexicon.question_words.contains(word)
                || self.lexicon.licensed.contains_key(word)
                || self.lexicon.of(Language::En).negations.contains(word);
            match person {
                Some(words) if words[2..].iter().any(|own| own == word) || word == "your" || !met.insert(&words[0]) => {
                }
                Some(_) => people.push(place),
                None if self.lexicon.stand_ins.contains(word) => people.push(place),
                None if is_grammar => {}
                None => things.push(place),
            }
        }
        people.is_sorted() && !things.windows(3).any(|three| three[0] > three[1] && three[1] > three[2])
    }
}

fn is_copula(word: &str) -> bool {
    ["am", "is", "are", "was", "were"].contains(&word)
}

/// Whether a translation of a guarded English sentence has a word for each of its content words, and no other.
pub(super) fn says_the_same(lexicon: &Lexicon, english: &str, other: &str, language: Language) -> bool {
    let (ours, theirs, words) = (lexicon.words_of(english), lexicon.words_of(other), lexicon.of(language));
    let is_light = |word: &String| {
        let own = lexicon.of(Language::En);
        (word == "you" && english.contains("thank you"))
            || own.free.contains(word)
            || own.negations.contains(word)
            || lexicon.licensed.values().flatten().any(|it| it == word)
    };
    let translations = |word: &String| -> Vec<&String> {
        let is_own = |forms: &&super::lexicon::Forms| forms.present.contains(word) || forms.past.contains(word);
        let forms = lexicon.forms.values().filter(is_own).flat_map(|forms| forms.present.iter().chain(&forms.past));
        let known = forms.filter_map(|form| words.translations.get(form)).flatten();
        known.chain(words.translations.get(word).into_iter().flatten()).collect()
    };
    let each: Vec<_> = ours.iter().map(|word| (word, translations(word))).collect();
    let gives = |(word, translations): &(&String, Vec<&String>), said: &String| {
        translations.iter().any(|known| shares_stem(known, said, language))
            || (*word == said && lexicon.stand_ins.contains(said.as_str()))
    };
    let is_free = |said: &String| words.free.contains(said) || words.negations.contains(said);
    each.iter().all(|own| is_light(own.0) || theirs.iter().any(|said| gives(own, said)))
        && theirs.iter().all(|said| is_free(said) || each.iter().any(|own| gives(own, said)))
        && english.contains('?') == other.contains('?')
}

/// The lexicon lacks most inflections, and both languages inflect at the end of a word.
pub(super) fn shares_stem(known: &str, said: &str, language: Language) -> bool {
    let (shared, length) = (known.chars().zip(said.chars()).take_while(|(a, b)| a == b).count(), known.chars().count());
    let least = if language == Language::Hi { length.clamp(2, 3) } else { 4 };
    known == said || (shared >= least.max(length.saturating_sub(2)) && said.chars().count() <= shared + 4)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bundled;

    #[test]
    fn a_sentence_passes_only_if_it_says_what_the_signs_do() {
        let lexicon: Lexicon = serde_json::from_slice(bundled::LEXICON).unwrap();
        for (signs, kept, changed) in [
            ("you name what", "what is your name?", "what is my name?"),
            ("i want not coffee", "i don't want coffee.", "i want coffee."),
            ("i want coffee", "i want a coffee.", "i don't want coffee."),
            ("i want coffee", "i want coffee.", "i want more coffee."),
            ("you help me", "you help me.", "i help you."),
            ("dog bite man", "the dog bites the man.", "the man bites the dog."),
            ("dog bite man", "a dog is biting a man.", "the dog is a bite man."),
            ("finish cook now", "finished cooking now.", "it was cooked now."),
            ("i go store", "i go to the store.", "i went to the store."),
            ("i finish eat i", "i ate.", "i eat."),
            ("tomorrow ① come", "① will come tomorrow.", "① will come."),
            ("you hungry", "you're hungry.", "are you hungry?"),
            ("cold today", "it's cold today.", "it's a cold day."),
            ("i cannot hear", "i can't hear.", "i can't hear it."),
            ("please again slow", "please, again, slow.", "please again a slow."),
            ("want book", "want a book.", "i want a book."),
        ] {
            let signs: Vec<_> = signs.split(' ').map(|sign| vec![sign.to_owned()]).collect();
            let meaning = Meaning::new(&lexicon, &signs, false);
            assert!(meaning.is_kept_by(kept), "{kept}");
            assert!(!meaning.is_kept_by(changed), "{changed}");
        }
        for (other, language, is_same) in [
            ("ich will ein Buch.", Language::De, true),
            ("ich will ein Auto.", Language::De, false),
            ("ich will ein neues Buch.", Language::De, false),
            ("मुझे एक किताब चाहिए।", Language::Hi, true),
            ("मुझे एक गाड़ी चाहिए।", Language::Hi, false),
        ] {
            assert_eq!(says_the_same(&lexicon, "i want a book.", other, language), is_same, "{other}");
        }
    }
}
