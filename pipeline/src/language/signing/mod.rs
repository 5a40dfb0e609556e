//! From signs to an English sentence. The model may only write the signs' own words and a few words of grammar.

mod order;
mod reading;
mod roles;

use reading::Reading;

use super::{
    Engine, Failure, Glosses, Language, Refusal,
    glosses::Gloss,
    lexicon::Class,
    model::{Constraints, Hypothesis},
    placeholders::{Placeholders, Value},
    quantities::{self, Part},
    tokens::{is_among, tokenize},
    typed::is_only_a_word,
};
use crate::capitalised;

const BEAMS: usize = 8;
const MOST_SIGNS: usize = 24;
/// In log-probability: how much less likely than the best a hypothesis may be; and what each added word costs, so that
/// a sentence adds as little as it can.
const MOST_DOUBT: f32 = 4.0;
const WORD_COST: f32 = 0.2;
/// Below this, and this much more for each sign, the model is only guessing at a sentence.
const LEAST_LOG_PROB: [f32; 2] = [-3.0, -0.6];
/// These give the model the pieces of every contraction and mark.
const SPELLINGS: &str = "don't doesn't didn't isn't aren't wasn't weren't can't couldn't won't haven't hasn't cannot \
                         I'm you're it's I've I'll let's a, a. a? a!";
/// A second clause may start at one of these.
const CLAUSE_STARTS: &str = "i we he she they my please but";

/// Each sign's words, or its placeholder.
type Signs = [Vec<String>];

impl Engine {
    /// The sentence, and the names in it.
    pub(super) fn english(&self, glosses: &Glosses) -> Result<(String, Vec<String>), Failure> {
        let (mut placeholders, mut signs, mut names) = (Placeholders::default(), Vec::<Vec<String>>::new(), Vec::new());
        for gloss in &glosses.glosses {
            let is_named = signs.last().is_some_and(|last| last[0] == "name");
            let is_known =
                |word: &str| self.lexicon.words_of(word).iter().all(|it| self.lexicon.words.contains_key(it));
            signs.push(match gloss {
                // Another pack's words may be none that the model knows.
                Gloss::Words(words) if is_known(&words[0]) => words.iter().filter(|it| is_known(it)).cloned().collect(),
                Gloss::Spelled(word) if !is_named && is_only_a_word(&self.lexicon, &word.to_lowercase()) => {
                    vec![word.to_lowercase()]
                }
                kept => {
                    let parts = quantities::read(tokenize(kept.word()), Language::En).unwrap_or_default();
                    let value = if let [Part::Quantity(quantity, _)] = &parts[..] {
                        Value::Quantity(quantity.clone())
                    } else {
                        names.extend(kept.word().split(' ').map(str::to_owned));
                        Value::Text(kept.word().to_owned())
                    };
                    vec![placeholders.add(value)?.into()]
                }
            });
        }
        if signs.len() > MOST_SIGNS {
            return Err(Refusal::TooLong.into());
        }
        if glosses.is_one_word() {
            return Ok((glosses.as_made(), names));
        }
        let clauses = self.clauses(&signs, glosses.is_question)?;
        Ok((clauses.iter().map(|clause| placeholders.fill(clause, Language::En)).collect::<Vec<_>>().join(" "), names))
    }

    /// One sentence for all the signs or, failing that, one for each clause.
    fn clauses(&self, signs: &Signs, is_question: bool) -> Result<Vec<String>, Failure> {
        let whole = self.clause(signs, is_question);
        let word = |at: usize| signs[at][0].as_str();
        // Pointing after a verb may be its object, and a condition or a negation may reach into what follows.
        let is_boundary = |&at: &usize| {
            (is_among(word(at), CLAUSE_STARTS) || is_among(word(at), "need want") && word(0) == "i")
                && self.lexicon.class(word(at - 1)).is_some_and(|class| class != Class::Verb)
                && !is_among(word(at - 1), "not why because if when and or but to with for that")
                && !is_among(word(0), "if when suppose")
        };
        match ((2..signs.len().saturating_sub(1)).find(is_boundary), whole) {
            (Some(at), Err(Failure::Declined(Refusal::Unverified))) if !is_question => {
                Ok([vec![self.clause(&signs[..at], false)?], self.clauses(&signs[at..], false)?].concat())
            }
            (_, whole) => Ok(vec![whole?]),
        }
    }

    fn clause(&self, signs: &Signs, is_question: bool) -> Result<String, Failure> {
        let reading = Reading::new(&self.lexicon, signs, is_question);
        if reading.is_ambiguous() {
            return Err(Refusal::Ambiguous.into());
        }
        let mut model = self.model();
        let spelled = |word: &str| [model.pieces(word), model.pieces(&capitalised(word))];
        let allowed = reading.vocabulary().flat_map(spelled).chain([model.pieces(SPELLINGS)]).flatten().collect();
        let first_pieces =
            |forms: Vec<&str>| forms.into_iter().flat_map(spelled).filter_map(|it| it.first().copied()).collect();
        let constraints = Constraints { allowed, required: reading.required().map(first_pieces).collect() };
        let source = signs.iter().map(|words| words.join(" / ")).collect::<Vec<_>>().join(" ")
            + if is_question { " ?" } else { "" };
        let found = model.search(&self.lexicon, &source, [Language::Signs, Language::En], BEAMS, Some(&constraints))?;

        let log_prob = |it: &Hypothesis| it.log_probs.iter().sum::<f32>();
        let least = (found.first().map_or(0.0, log_prob) - MOST_DOUBT)
            .max(LEAST_LOG_PROB[0] + LEAST_LOG_PROB[1] * signs.len() as f32);
        let kept = found
            .iter()
            .filter(|it| log_prob(it) >= least)
            .filter_map(|it| Some((log_prob(it) - WORD_COST * reading.words_added_by(&it.text)? as f32, &it.text)));
        let (_, best) = kept.max_by(|a, b| a.0.total_cmp(&b.0)).ok_or(Refusal::Unverified)?;
        let best: String = best.split_inclusive(". ").map(capitalised).collect();
        // The model is unsure of "an" before a word that it has seldom met.
        let best = ['a', 'e', 'i', 'o']
            .iter()
            .fold(best, |text, vowel| text.replace(&format!(" a {vowel}"), &format!(" an {vowel}")));
        // "What's" may be "is" or "has" to a reader who is learning English.
        let questions = self.lexicon.signing.question_words.iter();
        Ok(questions.fold(best, |text, word| {
            [word.clone(), capitalised(word)]
                .iter()
                .fold(text, |text, word| text.replace(&format!("{word}'s"), &format!("{word} is")))
        }))
    }
}
