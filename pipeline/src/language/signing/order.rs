//! Who does what to whom, and what each NOT denies. Signs show both by their order, so a sentence may change that order
//! only where ASL and English are known to differ.

use super::{
    reading::{Alignment, Reading},
    roles::{DETERMINERS, Role},
};
use crate::language::{
    Language,
    placeholders::Kind,
    tokens::{is_among, is_punctuation},
};

impl Reading<'_> {
    fn role(&self, index: usize) -> Option<Role> {
        self.signs.get(index).map(|sign| sign.role)
    }

    /// Whether the order allows two readings: in MOTHER FATHER CALL either may call, and in SMOKE NOT DRINK either may
    /// be denied.
    pub(super) fn is_ambiguous(&self) -> bool {
        let roles = self.signs.iter().map(|sign| sign.role).filter(|&role| !role.is_free() || role == Role::Question);
        let roles: Vec<_> = roles.skip_while(|&role| role == Role::Modifier).collect();
        let has_two_subjects = matches!(roles[..], [Role::Person, Role::Person, next, ..] if next != Role::Question);
        // In a request, the person may be the one who is asked, or the one to be called.
        let is_open_request =
            roles == [Role::Person, Role::Verb] && (0..self.signs.len()).any(|index| self.word(index) == "please");
        let is_between_verbs = |index: usize| {
            self.role(index - 1) == Some(Role::Verb)
                && self.role(index + 1) == Some(Role::Verb)
                && !is_among(self.word(index - 1), "do have")
        };
        has_two_subjects
            || is_open_request
            || (1..self.signs.len()).any(|index| is_among(self.word(index), "not finish") && is_between_verbs(index))
    }

    pub(super) fn keeps_roles(&self, alignment: &Alignment) -> bool {
        // The signs whose order matters, with their places. The words after HOW, WHAT and WHICH go with them.
        let is_fixed = |index: usize| {
            let role = self.signs[index].role;
            let is_asked = index > 0
                && self.role(index - 1) == Some(Role::Question)
                && index + 1 == self.signs.len()
                && role != Role::Verb;
            !role.is_free() && role != Role::Negation && !is_asked && !self.is_degree(index)
        };
        let placed = alignment.places.iter().enumerate().filter_map(|(index, place)| Some((index, (*place)?)));
        let fixed: Vec<_> = placed.clone().filter(|&(index, _)| is_fixed(index)).collect();
        let keeps_order =
            fixed.iter().all(|a| fixed.iter().all(|b| a.0 >= b.0 || a.1 < b.1 || self.may_follow(a.0, b.0)));
        let mut negations = placed.clone().filter(|&(index, _)| self.signs[index].role == Role::Negation);
        let asks_degree = |&(index, place): &(usize, usize)| {
            !self.is_degree(index) || place > 0 && alignment.words[place - 1] == "how"
        };
        keeps_order
            && placed.clone().all(|it| asks_degree(&it))
            && negations.all(|negation| self.keeps_scope(negation, &fixed))
            && self.links_are_plausible(alignment)
    }

    /// OLD HOW and HOW OLD both ask "how old".
    fn is_degree(&self, index: usize) -> bool {
        is_among(self.word(index), "old many much long far often")
            && (self.word(index + 1) == "how" || index > 0 && self.word(index - 1) == "how")
    }

    /// Whether English may put a sign after one that was made later.
    fn may_follow(&self, earlier: usize, later: usize) -> bool {
        let head = (earlier..later).find(|&index| self.role(index) != Some(Role::Modifier));
        let has_subject = || (earlier..=later).any(|index| self.role(index) == Some(Role::Pronoun));
        let is_one_clause = (earlier..later).all(|index| self.role(index) != Some(Role::Joining));
        is_one_clause
            && match (head.and_then(|index| self.role(index)), self.signs[later].role) {
                // CAR RED, and BOOK I WANT.
                (Some(Role::Person | Role::Thing), Role::Modifier) => later == earlier + 1,
                (Some(Role::Thing), Role::Verb | Role::Pronoun | Role::Person) => {
                    (0..earlier).all(|index| self.role(index) != Some(Role::Verb))
                }
                // DOCTOR I NEED: only pointing shows that the second is the subject.
                (Some(Role::Person), Role::Verb | Role::Pronoun) => {
                    has_subject() && (0..earlier).all(|index| self.role(index) == Some(Role::Modifier))
                }
                // HUNGRY I.
                (None, Role::Pronoun) => later + 1 == self.signs.len(),
                _ => false,
            }
    }

    /// NOT stays where it is among the other signs, or comes before the predicate that it followed.
    fn keeps_scope(&self, (index, place): (usize, usize), fixed: &[(usize, usize)]) -> bool {
        let crossed: Vec<_> = fixed.iter().filter(|it| (it.0 < index) != (it.1 < place)).map(|it| it.0).collect();
        let next = fixed.iter().find(|it| it.0 > index).map(|it| self.signs[it.0].role);
        let ends_clause = matches!(next, None | Some(Role::Pronoun | Role::Joining));
        let roles: Vec<_> = crossed.iter().map(|&own| self.signs[own].role).collect();
        // A topic that English puts last is no part of the predicate.
        let roles: Vec<_> =
            if self.role(0).is_some_and(Role::is_noun) && crossed.first() == Some(&0) && roles.len() <= 2 {
                roles[1..].to_vec()
            } else {
                roles
            };
        let verbs = roles.iter().take_while(|&&role| role == Role::Verb).count();
        let has_determiner = crossed.iter().any(|&own| is_among(self.word(own), DETERMINERS));
        crossed.iter().all(|&own| own < index)
            && match roles[verbs..] {
                [] => verbs < 2 || ends_clause,
                // "Why don't you" and "aren't you".
                [Role::Pronoun] => verbs == 0 || ends_clause,
                [Role::Modifier | Role::Thing] => ends_clause,
                [Role::Modifier, Role::Thing] => ends_clause && (verbs > 0 || has_determiner),
                // In SISTER COME BROTHER NOT, the brother is a second subject.
                [Role::Person] => verbs == 0 && ends_clause,
                [Role::Modifier, Role::Person] => verbs == 0 && ends_clause && has_determiner,
                _ => false,
            }
    }

    /// A sentence links each noun to the word after it: as its subject, in a compound, or by a preposition. For a
    /// thing, that link must be one that the training text has seen. So "medicine" eats nothing.
    fn links_are_plausible(&self, Alignment { words, places }: &Alignment) -> bool {
        let sign_at = |at: usize| places.iter().position(|&place| place == Some(at));
        let is_skipped = |index: usize| matches!(self.signs[index].role, Role::Negation | Role::Modal | Role::Adverb);
        (0..words.len()).filter_map(|at| Some((at, sign_at(at)?))).all(|(at, index)| {
            let clause = (at + 1..words.len())
                .take_while(|&own| !is_punctuation(&words[own]) && (words[own] != "and" || sign_at(own).is_some()));
            let next = clause.filter_map(|own| Some((own, sign_at(own)?))).find(|&(_, own)| !is_skipped(own));
            // An added "and" joins predicates, never two nouns: TEA COFFEE may be a choice.
            let joins_nouns = words.get(at + 1).is_some_and(|it| it == "and")
                && sign_at(at + 1).is_none()
                && self.role(index + 1).is_some_and(Role::is_noun);
            // In "is sick needs" one clause has run into the next.
            let runs_on = self.signs[index].role == Role::Modifier
                && !is_among(self.word(index), DETERMINERS)
                && next.is_some_and(|(own, next)| {
                    own == at + 1 && self.signs[next].role == Role::Verb && self.word(next) != words[own]
                        || own == at + 1 && is_among(&words[own], "need want have")
                });
            let Some((next_at, next)) = next.filter(|_| self.signs[index].role.is_noun()) else {
                return !joins_nouns && !runs_on;
            };
            let (between, head) =
                (&words[at + 1..next_at], |at: usize| self.lexicon.headword(&words[at], Language::En));
            let is_seen =
                self.lexicon.collocations.get(head(at)).is_some_and(|seen| seen.iter().any(|it| it == head(next_at)));
            let has = |list| between.iter().any(|word| is_among(word, list));
            is_seen
                || match (self.signs[index].role, self.signs[next].role) {
                    (Role::Thing, Role::Verb | Role::Tense) => {
                        has("to that for") || is_among(head(next_at), "have hurt")
                    }
                    (Role::Thing, Role::Thing) => has("in at on for of") && next == index + 1,
                    (Role::Thing, Role::Person) => {
                        has("to for of at") || has("is") && Kind::of(&words[next_at]).is_some()
                    }
                    (Role::Person, Role::Thing | Role::Person) => !between.is_empty(),
                    _ => true,
                }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{bundled, language::lexicon::Lexicon};

    #[test]
    fn a_sentence_passes_only_if_it_says_what_the_signs_do() {
        let lexicon: Lexicon = serde_json::from_slice(bundled::LEXICON).unwrap();
        for (signs, kept, changed) in [
            ("you name what", "what is your name?", "what is my name?"),
            ("i want not coffee", "i don't want coffee.", "i want coffee."),
            ("i want coffee", "i want a coffee.", "i don't want coffee."),
            ("i want coffee", "i want coffee.", "i want more coffee."),
            ("i want tea not coffee", "i want tea, not coffee.", "i don't want tea to coffee."),
            ("i like coffee not", "i don't like coffee.", "i like coffee."),
            ("mother sick father not", "mother is sick, father is not.", "mother is not sick father."),
            ("you help me", "you help me.", "i help you."),
            ("dog bite man", "the dog bites the man.", "the man bites the dog."),
            ("doctor i need", "i need a doctor.", "the doctor needs me."),
            ("baby medicine eat", "the baby eats the medicine.", "the baby's medicine eats."),
            ("i deaf need interpreter", "i am deaf and need an interpreter.", "my deaf needs an interpreter."),
            ("i finish tell", "i told.", "i was told."),
            ("you old how", "how old are you?", "how are you old?"),
            ("i go store", "i go to the store.", "i went to the store."),
            ("i finish eat i", "i ate.", "i eat."),
            ("i eat not yet", "i haven't eaten yet.", "i'm not eating yet."),
            ("i know why you cry", "i know why you cry.", "i know because you cry."),
            ("tomorrow ① come", "① will come tomorrow.", "① will come."),
            ("you hungry", "you're hungry.", "are you hungry?"),
            ("cold today", "it's cold today.", "it's a cold day."),
            ("i cannot hear", "i can't hear.", "i can't hear it."),
            ("want book", "want a book.", "i want a book."),
        ] {
            let signs: Vec<_> = signs.split(' ').map(|sign| vec![sign.to_owned()]).collect();
            let reading = Reading::new(&lexicon, &signs, false);
            assert!(reading.words_added_by(kept).is_some(), "{kept}");
            assert!(reading.words_added_by(changed).is_none(), "{changed}");
        }
    }
}
