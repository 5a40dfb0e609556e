//! The words that the kiosk asks for, and those that it never shows, unless the operator gives a list.

use polysign_pipeline::{
    coaching::model_of,
    language::Language,
    signs::{Kind, Pack, Sign},
    source::animations::Animation,
};

use super::phrases::Phrase;

/// Signs that are easy to copy, and whose brows and mouth the signer has, in the order in which they are asked for.
const FAVOURITES: [[&str; 3]; 18] = [
    ["book", "Buch", "किताब"],
    ["help", "Hilfe", "मदद"],
    ["cow", "Kuh", "गाय"],
    ["drink", "trinken", "पीना"],
    ["mother", "Mutter", "माँ"],
    ["fish", "Fisch", "मछली"],
    ["dance", "tanzen", "नाचना"],
    ["hat", "Hut", "टोपी"],
    ["bird", "Vogel", "चिड़िया"],
    ["family", "Familie", "परिवार"],
    ["apple", "Apfel", "सेब"],
    ["play", "spielen", "खेलना"],
    ["school", "Schule", "स्कूल"],
    ["yes", "ja", "हाँ"],
    ["eat", "essen", "खाना"],
    ["blue", "blau", "नीला"],
    ["time", "Zeit", "समय"],
    ["paint", "malen", "रंगना"],
];

/// Violence, insults, drugs, sex, the toilet, and words that would label whoever is misread as signing them.
const UNFIT: &str = "alcohol amputate arrest arrogant beer blood bra bribe bully burp choke cigarette clueless cruel \
    curse dead death devil diarrhea die drug drunk dumb fat flirt fool gamble gang gay gun hate jail kill lesbian lousy \
    murder poop pregnant prison prostitute punish revenge rob robber shoot sin skinny slave smoking snob stink stupid \
    tobacco torture ugly underwear vomit war wine worthless";

pub(super) struct Word {
    pub(super) name: String,
    pub(super) model: Option<&'static Animation>,
}

impl Word {
    /// As it is asked for: translated if it is a favourite, and in capitals.
    pub(super) fn shown(&self, language: Language) -> String {
        let favourite = FAVOURITES.iter().find(|all| all[0] == self.name);
        favourite.map_or(&*self.name, |&all| Phrase(all).text(language)).to_uppercase()
    }
}

pub(super) struct Words {
    asked: Vec<Word>,
    /// Whether they, and all that can be read, are from a list of the operator's.
    is_listed: bool,
}

impl Words {
    /// Every word of an operator's list is asked for, and first those that the signer can show.
    pub(super) fn new(pack: &Pack) -> Self {
        let vocabulary = &pack.vocabulary;
        let is_listed = vocabulary.considered().len() < vocabulary.words().len();
        let mut words = Self { asked: Vec::new(), is_listed };
        let mut asked: Vec<_> = if is_listed {
            vocabulary.considered().collect()
        } else {
            FAVOURITES.iter().filter_map(|[word, ..]| vocabulary.find(word)).collect()
        };
        if asked.is_empty() {
            asked.extend(vocabulary.considered().filter(|word| words.is_fit(word)));
        }
        // Nothing can check a sign for a pack that writes sentences.
        asked.retain(|_| !pack.writes_sentences());
        words.asked =
            asked.into_iter().map(|name| Word { name: name.to_owned(), model: model_of(pack, name) }).collect();
        words.asked.sort_by_key(|word| word.model.is_none());
        words
    }

    pub(super) fn count(&self) -> usize {
        self.asked.len()
    }

    /// They come round again.
    pub(super) fn get(&self, turn: usize) -> Option<&Word> {
        Some(&self.asked[turn.checked_rem(self.asked.len())?])
    }

    /// What the operator should know of their list.
    pub(super) fn warning(&self) -> Option<String> {
        let unshown = self.asked.iter().filter(|word| self.is_listed && word.model.is_none());
        let unshown: Vec<_> = unshown.map(|word| &word.name).collect();
        let some = &unshown[..unshown.len().min(10)];
        (!some.is_empty()).then(|| format!("the signer cannot show or coach {} of the words: {some:?}", unshown.len()))
    }

    fn is_fit(&self, word: &str) -> bool {
        self.is_listed || !UNFIT.split(' ').any(|unfit| unfit.eq_ignore_ascii_case(word))
    }

    /// Leaves no unfit word in a sign, nor one that was spelled, which could be anything.
    pub(super) fn screen(&self, sign: &mut Sign) {
        if sign.kind == Kind::Spelled {
            *sign = Sign { start: sign.start, end: sign.end, channels: sign.channels.clone(), ..Sign::default() };
        } else if sign.word.iter().chain(&sign.guess).any(|word| !self.is_fit(word)) {
            sign.correct(None);
        }
        sign.alternatives.retain(|other| self.is_fit(&other.word));
        sign.same_sign.retain(|word| self.is_fit(word));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_default_word_is_shown_with_a_face_and_no_unfit_one_is_misspelled() {
        let pack = Pack::bundled().unwrap();
        let words = Words::new(&pack);
        assert_eq!(words.count(), FAVOURITES.len());
        for Word { name, model } in &words.asked {
            assert!(words.is_fit(name) && model.is_some_and(|it| it.at(0.0).face.is_some()), "{name}");
        }
        assert_eq!(UNFIT.split(' ').find(|word| pack.vocabulary.find(word).is_none()), None);
    }
}
