//! A sentence's way from one language into another: search, verify, and fill in its placeholders.

use super::{
    Engine, Failure, Language, Refusal, phrases,
    tokens::{CLOSING_MARKS, is_letter},
    typed::{Reader, Source},
    verification::{self, Evidence},
};
use crate::inference::InferenceError;

const BEAMS: usize = 5;
/// Translating back is the costly check, so only so many hypotheses get it.
const MOST_WEIGHED: usize = 3;
/// In log-probability, how much less likely than the best a hypothesis may be. One that passes the checks but is far
/// less likely is a word-for-word rendering of an idiom.
const MOST_DOUBT: f32 = 3.0;
/// The model's own choice is the most fluent, so a later hypothesis must have this much more evidence for each place.
const PLACE_COST: f32 = 0.5;

impl Engine {
    /// `names` are kept as they are. Hindi and German meet through English.
    pub(super) fn text(&self, line: &str, [from, to]: [Language; 2], names: &[String]) -> Result<String, Failure> {
        if let Some(fixed) = phrases::fixed(line, from, to) {
            return Ok(fixed.to_owned());
        }
        if from != Language::En && to != Language::En {
            return self.text(&self.text(line, [from, Language::En], names)?, [Language::En, to], names);
        }
        let sources = Reader { lexicon: &self.lexicon, from, to, names }.sentences(line)?;
        Ok(sources.iter().map(|source| self.sentence(source, [from, to])).collect::<Result<Vec<_>, _>>()?.join(" "))
    }

    fn sentence(&self, Source { text, placeholders }: &Source, [from, to]: [Language; 2]) -> Result<String, Failure> {
        if let Some(fixed) = phrases::fixed(text, from, to) {
            return Ok(fixed.to_owned());
        }
        if !text.contains(is_letter) {
            return Ok(placeholders.fill(text, to));
        }
        verification::check_source(&self.lexicon, text, from)?;
        let accepted = self.hypotheses(text, [from, to])?.into_iter().enumerate().filter(|(_, it)| it.1.margin >= 0.0);
        let ranked = accepted.map(|(place, (text, evidence))| (evidence.margin - PLACE_COST * place as f32, text));
        let (_, best) = ranked.max_by(|a, b| a.0.total_cmp(&b.0)).ok_or(Refusal::Unverified)?;
        Ok(placeholders.fill(&best, to))
    }

    /// The model's hypotheses in its own order, each with its evidence.
    pub(super) fn hypotheses(
        &self,
        source: &str,
        languages: [Language; 2],
    ) -> Result<Vec<(String, Evidence)>, InferenceError> {
        let found = self.model().search(&self.lexicon, source, languages, BEAMS, None)?;
        let least = found.first().map_or(0.0, |best| best.log_probs.iter().sum::<f32>() - MOST_DOUBT);
        let (mut judged, mut weighed) = (Vec::new(), 0);
        for hypothesis in found.into_iter().filter(|it| it.log_probs.iter().sum::<f32>() >= least) {
            if weighed < MOST_WEIGHED {
                let evidence = self.evidence([source, &hypothesis.text], languages, &hypothesis.log_probs)?;
                weighed += usize::from(evidence.broken.is_none());
                judged.push((hypothesis.text, evidence));
            }
        }
        Ok(judged)
    }

    pub(super) fn evidence(
        &self,
        [source, hypothesis]: [&str; 2],
        [from, to]: [Language; 2],
        forward: &[f32],
    ) -> Result<Evidence, InferenceError> {
        let mut evidence = Evidence::of(&self.lexicon, [source, hypothesis], [from, to]);
        if evidence.broken.is_none() {
            // A closing mark that was not typed is no sign of a fault.
            let mark = match hypothesis
                .chars()
                .last()
                .filter(|last| CLOSING_MARKS.contains(last) && !source.contains(CLOSING_MARKS))
            {
                Some('.' | '।') => if from == Language::Hi { "।" } else { "." }.to_owned(),
                other => other.into_iter().collect(),
            };
            let backward = self.model().score(&self.lexicon, [hypothesis, &format!("{source}{mark}")], [to, from])?;
            evidence.weigh(forward, &backward, [from, to]);
        }
        Ok(evidence)
    }
}
