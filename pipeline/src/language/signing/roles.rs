//! The part that a sign can play in a sentence.

use crate::language::{
    lexicon::{Class, Lexicon},
    placeholders::Kind,
    tokens::is_among,
};

/// The nouns that can act.
const ANIMATE: &str = "accountant actor adult animal artist assistant attorney audience audiologist aunt author baby \
    babysitter bear bee bird boss boy boyfriend brother bull captain cat chicken child children coach company cop counselor \
    cousin cow customer dad dancer daughter deer dentist director doctor dog duck electrician elephant engineer everyone \
    family farmer father firefighter fish fox friend frog girl girlfriend goat god government grandfather grandma \
    grandmother group guest horse husband interpreter judge kid king lady lawyer leader librarian lion man manager \
    mechanic member mom monkey mother mouse neighbor nephew niece nurse painter parent parents patient people person \
    pharmacist photographer physician pig pilot player police policeman president priest principal professor psychologist \
    puppy queen rabbit rat roommate scientist secretary sheep singer sister snake soldier someone son staff student surgeon \
    teacher team tiger tutor uncle visitor waiter wife wolf woman worker";
const TIMES: &str = "yesterday today tomorrow tonight now everyday daily morning afternoon evening night noon week month year \
    last next time ago monday tuesday wednesday thursday friday saturday sunday please yet maybe";
pub(super) const DETERMINERS: &str = "my your his our their this that some many few all more most other another every each one two three \
    four five six seven eight nine ten";
const JOINING: &str = "and or but if because so when while than with without for to of in on at from about before after \
    during until since yes no";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Pronoun,
    /// A name, or a noun that can act.
    Person,
    Thing,
    Verb,
    /// An adjective, a number or a possessive.
    Modifier,
    /// A conjunction or a preposition.
    Joining,
    Negation,
    // The rest may stand anywhere.
    Adverb,
    Question,
    Modal,
    Tense,
}

impl Role {
    pub(super) fn of(lexicon: &Lexicon, word: &str) -> Self {
        let lists = [
            ("not never", Self::Negation),
            ("finish done future past", Self::Tense),
            ("can must should will", Self::Modal),
            // The words before these do not show what they are in signing.
            ("like hurt bite", Self::Verb),
            ("home", Self::Thing),
            (DETERMINERS, Self::Modifier),
            (TIMES, Self::Adverb),
            (ANIMATE, Self::Person),
            (JOINING, Self::Joining),
        ];
        let listed = lists.iter().find(|(words, _)| is_among(word, words)).map(|row| row.1);
        match (Kind::of(word), listed, lexicon.class(word)) {
            (Some(Kind::Name), ..) => Self::Person,
            (Some(Kind::Time | Kind::Date | Kind::Frequency), ..) => Self::Adverb,
            (Some(_), ..) => Self::Modifier,
            _ if lexicon.signing.question_words.contains(word) => Self::Question,
            (_, Some(role), _) => role,
            _ if lexicon.signing.persons.iter().flatten().any(|own| own == word) => Self::Pronoun,
            (.., Some(Class::Verb)) => Self::Verb,
            (.., Some(Class::Adjective)) => Self::Modifier,
            (.., Some(Class::Adverb)) => Self::Adverb,
            _ => Self::Thing,
        }
    }

    pub(super) fn is_free(self) -> bool {
        matches!(self, Self::Adverb | Self::Question | Self::Modal | Self::Tense)
    }

    pub(super) fn is_noun(self) -> bool {
        matches!(self, Self::Person | Self::Thing)
    }
}
