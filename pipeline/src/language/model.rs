//! The translator's networks and subwords, and the way of one sentence through them.

use kitoken::Kitoken;

use super::{
    Glosses, Language,
    glosses::Gloss,
    guard::{Meaning, says_the_same},
    lexicon::Lexicon,
    stand_ins::StandIns,
};
use crate::{
    bundled, capitalised,
    inference::{
        InferenceError, Network, Runtime,
        beam::{Bounds, END, Search, Writer},
    },
    threads::beside,
};

pub(super) const SEARCH: Search = Search { beams: 4, length_penalty: 1.0 };
/// The guard refuses more of what is proposed for signs, so more is proposed.
const WIDE_SEARCH: Search = Search { beams: 6, ..SEARCH };
/// In log-probability: how much less likely than the best a proposal may be; and what each added word costs a sentence
/// made from signs, so that it adds as little as it can.
const MOST_DOUBT: f32 = 2.0;
const WORD_COST: f32 = 0.5;
/// Below this, and this much more for each sign, the model is only guessing at a sentence.
const LEAST_LOG_CHANCE: [f32; 2] = [-3.5, -0.4];
const COUNTS: [&str; 3] = ["three", "five", "seven"];
/// The piece for a character that the model has never seen.
pub(super) const UNKNOWN: usize = 1;
/// A longer sentence is translated in parts, since the model learned from short ones.
pub(super) const MOST_WORDS: usize = 32;
/// These give the model the pieces of every contraction and mark.
const SPELLINGS: &str = "don't doesn't didn't isn't aren't wasn't weren't can't couldn't won't haven't hasn't cannot \
                         I'm you're it's I've I'll let's a, a. a? a!";

/// A sentence and its log-probability.
type Proposal = (String, f32);

pub(super) struct Model {
    writer: Writer,
    subwords: Kitoken,
    pub(super) lexicon: Lexicon,
}

impl Model {
    pub(super) fn load(runtime: &Runtime) -> Result<Self, InferenceError> {
        let (decoder, others) = beside(
            || Network::load(runtime, "text decoder", bundled::TEXT_DECODER),
            || {
                let encoder = Network::load(runtime, "text encoder", bundled::TEXT_ENCODER)?;
                let subwords =
                    Kitoken::from_sentencepiece_slice(bundled::SUBWORDS).map_err(|cause| encoder.failure(cause))?;
                let lexicon = serde_json::from_slice(bundled::LEXICON).map_err(|cause| encoder.failure(cause))?;
                Ok::<_, InferenceError>((encoder, subwords, lexicon))
            },
        );
        let (encoder, subwords, lexicon) = others?;
        let writer = Writer::new(encoder, decoder?)?;
        Ok(Self { writer, subwords, lexicon })
    }

    pub(super) fn sentence(&mut self, signs: &Glosses, to: Language) -> Result<Option<String>, InferenceError> {
        let mut stand_ins = StandIns::new(&self.lexicon.stand_ins);
        let is_unused = |word: &&str| {
            !signs.glosses.iter().any(|gloss| matches!(gloss, Gloss::Words(own) if own.iter().any(|it| it == word)))
        };
        let (mut counts, mut numbers) = (COUNTS.into_iter().filter(is_unused), Vec::new());
        let mut choices = |gloss: &Gloss| match gloss {
            // Another pack's words may be none that the model knows.
            Gloss::Words(words)
                if self.lexicon.words_of(&words[0]).iter().all(|word| self.lexicon.forms.contains_key(word)) =>
            {
                Some(words.clone())
            }
            // The model knows the grammar of counting only from number words, so one goes in a number's place.
            Gloss::Kept(number) if number.parse::<u64>().is_ok_and(|number| number != 1) => {
                numbers.push((counts.next()?, stand_ins.take(number)?));
                Some(vec![numbers.last()?.0.to_owned()])
            }
            kept => Some(vec![stand_ins.take(kept.word())?.into()]),
        };
        let glosses: Option<Vec<_>> = signs.glosses.iter().map(&mut choices).collect();
        let Some(glosses) = glosses.filter(|glosses| glosses.len() <= MOST_WORDS) else { return Ok(None) };

        let proposals = if signs.is_one_word() {
            let words: Vec<_> = glosses.iter().map(|words| words[0].as_str()).collect();
            vec![words.join(" ") + if signs.is_question { "?" } else { "." }]
        } else {
            self.english(&glosses, signs.is_question)?
        };
        let with_numbers = |text: String| {
            numbers.iter().fold(text, |text, (word, stand_in)| text.replace(word, &stand_in.to_string()))
        };
        let english = proposals
            .into_iter()
            .map(with_numbers)
            .find(|it| stand_ins.are_kept_in(it) && !stand_ins.puts_article_before_name(it));
        let sentence = match english {
            Some(english) if to != Language::En => {
                let proposals = self.faithful(&english, Language::En, to, WIDE_SEARCH, &stand_ins)?;
                // One that passes the guard but is far less likely is a word-for-word rendering of an idiom.
                let least = proposals.first().map_or(0.0, |best| best.1 - MOST_DOUBT);
                let is_good = |(other, log_chance): &Proposal| {
                    *log_chance >= least && says_the_same(&self.lexicon, &english, other, to)
                };
                proposals.into_iter().find(is_good).map(|(other, _)| other)
            }
            english => english,
        };
        Ok(sentence.map(|sentence| stand_ins.put_back(&sentence)))
    }

    /// English sentences that pass the guard, best first. `glosses` has each sign's words.
    fn english(&mut self, glosses: &[Vec<String>], is_question: bool) -> Result<Vec<String>, InferenceError> {
        let meaning = Meaning::new(&self.lexicon, glosses, is_question);
        let spelled = meaning.vocabulary().into_iter().flat_map(|word| [word.to_owned(), capitalised(word)]);
        let mut allowed = self.pieces(&spelled.chain([SPELLINGS.to_owned()]).collect::<Vec<_>>().join(" "));
        allowed.push(END);
        allowed.sort_unstable();
        allowed.dedup();
        let source = glosses.iter().map(|words| words.join(" / ")).collect::<Vec<_>>().join(" ")
            + if is_question { " ?" } else { "" };
        let mut proposals = self.propose(&source, self.lexicon.signs_tag, Language::En, WIDE_SEARCH, Some(&allowed))?;

        let meaning = Meaning::new(&self.lexicon, glosses, is_question);
        let least = proposals.first().map_or(0.0, |best| best.1 - MOST_DOUBT);
        proposals.retain(|(sentence, log_chance)| *log_chance >= least && meaning.is_kept_by(sentence));
        for (sentence, score) in &mut proposals {
            let said = self.lexicon.words_of(sentence);
            *score -=
                WORD_COST * (said.len().saturating_sub(glosses.len()) + 3 * meaning.irregular_plurals(&said)) as f32;
            // "What's" may be "is" or "has" to a reader who is learning English.
            *sentence = self
                .lexicon
                .question_words
                .iter()
                .fold(sentence.clone(), |text, word| text.replace(&format!("{word}'s"), &format!("{word} is")));
        }
        proposals.retain(|(_, score)| *score >= LEAST_LOG_CHANCE[0] + LEAST_LOG_CHANCE[1] * glosses.len() as f32);
        proposals.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(proposals.into_iter().map(|(sentence, _)| sentence).collect())
    }

    /// Translations that keep the stand-ins and the negation, best first.
    pub(super) fn faithful(
        &mut self,
        source: &str,
        from: Language,
        to: Language,
        search: Search,
        stand_ins: &StandIns,
    ) -> Result<Vec<Proposal>, InferenceError> {
        let mut proposals = self.propose(source, self.lexicon.of(from).tag, to, search, None)?;
        let negates = self.lexicon.negates(source, from);
        proposals
            .retain(|(it, _)| !it.is_empty() && stand_ins.are_kept_in(it) && self.lexicon.negates(it, to) == negates);
        Ok(proposals)
    }

    /// The model reads and writes sentences without their first capital.
    fn propose(
        &mut self,
        source: &str,
        tag: usize,
        to: Language,
        search: Search,
        allowed: Option<&[usize]>,
    ) -> Result<Vec<Proposal>, InferenceError> {
        let mut characters = source.chars();
        let source: String = characters.next().into_iter().flat_map(char::to_lowercase).chain(characters).collect();
        let (pieces, target) = (self.pieces(&source), self.lexicon.of(to));
        let memory = self.writer.encode_words(&[&[tag], &pieces[..], &[END]].concat())?;
        let bounds =
            Bounds { start: target.tag, longest: 2 * pieces.len() + 8, language: Some(&target.pieces), allowed };
        let mut found = self.writer.search(&memory, search, &bounds)?;
        // One that never came to an end has lost its way.
        found.retain(|(sentence, _)| sentence.len() < bounds.longest);
        let texts = found.iter().filter_map(|(sentence, log_chance)| {
            let pieces: Vec<_> = sentence.iter().map(|chosen| chosen.word as u32).collect();
            Some((String::from_utf8(self.subwords.decode(pieces, false).ok()?).ok()?.trim().to_owned(), *log_chance))
        });
        Ok(texts.collect())
    }

    pub(super) fn pieces(&self, text: &str) -> Vec<usize> {
        let pieces = self.subwords.encode(text, false);
        pieces.map_or(vec![UNKNOWN], |pieces| pieces.into_iter().map(|piece| piece as usize).collect())
    }
}

#[cfg(test)]
mod tests {
    use safetensors::SafeTensors;

    use super::*;
    use crate::inference::{DeviceRequest, beam::log_sum_exp};

    /// The exporter saves PyTorch's pieces and probabilities for one pair, which it decoded all at once.
    #[test]
    fn subwords_and_cached_decoding_in_rust_agree_with_pytorch() {
        let saved = SafeTensors::deserialize(include_bytes!("../../../tests/fixtures/language.safetensors")).unwrap();
        let floats = |name| -> Vec<f32> {
            saved.tensor(name).unwrap().data().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
        };
        let [source, target] =
            ["source", "target"].map(|name| floats(name).iter().map(|&it| it as usize).collect::<Vec<_>>());
        let mut model = Model::load(&Runtime::start(DeviceRequest::Auto).unwrap()).unwrap();
        assert_eq!(model.pieces("my grandmother's neighbour isn't ①, is she?"), source[1..source.len() - 1]);

        let memory = model.writer.encode_words(&source).unwrap();
        let steps = model.writer.follow(&memory, target[0], &target[1..]).unwrap();
        for ((step, &piece), expected) in steps.iter().zip(&target[1..]).zip(floats("log_chances")) {
            let whole = log_sum_exp(model.lexicon.of(Language::De).pieces.iter().map(|&piece| step.log_chances[piece]));
            assert!((step.log_chances[piece] - whole - expected).abs() < 0.2);
        }
    }
}
