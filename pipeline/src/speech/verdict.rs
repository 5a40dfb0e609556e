//! What a phrase is taken for: noise, speech that is not understood, or words. Whisper writes words for anything.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use super::{LANGUAGES, NOT_UNDERSTOOD, phrases::Phrase, whisper::Whisper};
use crate::{
    inference::{
        InferenceError,
        search::{Hypothesis, log_sum_exp},
    },
    language::Language,
    utterance::{Origin, Utterance, Word},
};

/// A phrase is written if its score reaches this. The score is the language's log-probability, plus `WEIGHT` times
/// the mean log-probability of the text's tokens, less `WEIGHT` times the probability of no speech. No one of the three
/// will do: Whisper takes a strong accent for another language, translates Hindi fluently, and thanks an audience.
const LEAST_SCORE: f32 = -3.5;
const WEIGHT: f32 = 3.0;
/// A phrase is never written if one other language is this likely. Hindi with English loanwords can reach the score.
const MOST_OTHER_LANGUAGE: f32 = 0.6;
/// Added to the log-odds of the language that the user named.
const NAMED: f32 = 1.0;
/// Above this probability of no speech, a phrase is noise whatever its score.
const MOST_NO_SPEECH: f32 = 0.6;
/// What is not written is reported as not understood, if it is clearly speech.
const CLEARLY_SPEECH: f32 = 0.35;
const LEAST_VOICED: Duration = Duration::from_millis(400);
/// Speech has about 15 letters for each second of voice. A doubtful text with far fewer was invented for a noise.
/// The first second does not count, since one word, which may be written as one digit, can fill it.
const LEAST_LETTERS_A_SECOND: f32 = 3.0;
const DOUBTFUL: f32 = -0.5;
/// A word below this probability is marked as unsure.
const LEAST_SURE: f32 = 0.5;

/// Why a phrase has no verdict.
pub(super) enum Stopped {
    Cancelled,
    Failed(InferenceError),
}

impl From<InferenceError> for Stopped {
    fn from(error: InferenceError) -> Self {
        Self::Failed(error)
    }
}

/// The final utterance of a phrase, or `None` for noise. `named` is the language that the user expects.
pub(super) fn judge(
    whisper: &mut Whisper,
    phrase: &Phrase,
    named: Option<Language>,
    cancelled: &AtomicBool,
) -> Result<Option<Utterance>, Stopped> {
    let proceed = || if cancelled.load(Ordering::Relaxed) { Err(Stopped::Cancelled) } else { Ok(()) };
    proceed()?;
    let encoded = whisper.encode(&phrase.samples)?;
    let no_speech = whisper.no_speech(&encoded);
    if no_speech > MOST_NO_SPEECH {
        return Ok(None);
    }
    let unclear = || (no_speech < CLEARLY_SPEECH && phrase.voiced >= LEAST_VOICED).then(|| not_understood(phrase));
    let Some((language, log_prob)) = likeliest(whisper.languages(&encoded), named) else { return Ok(unclear()) };
    let score = log_prob - WEIGHT * no_speech;
    if score < LEAST_SCORE {
        return Ok(unclear());
    }
    let best = whisper.decode(&encoded, language.code(), proceed)?;
    if !best.has_ended {
        return Ok(unclear());
    }
    let (words, mean) = (words_of(whisper, &best), best.log_prob / (best.tokens.len() + 1) as f32);
    let letters = words.iter().flat_map(|word| word.text.matches(char::is_alphanumeric)).count();
    let is_sparse = (letters as f32) < LEAST_LETTERS_A_SECOND * (phrase.voiced.as_secs_f32() - 1.0);
    if letters == 0 || (mean < DOUBTFUL && is_sparse) {
        return Ok(None);
    } else if score + WEIGHT * mean < LEAST_SCORE {
        return Ok(unclear());
    }
    let text = words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
    Ok(Some(Utterance {
        language: Some(language),
        words,
        ..Utterance::of_text(Origin::Spoken, phrase.during.clone(), text)
    }))
}

pub(super) fn not_understood(phrase: &Phrase) -> Utterance {
    Utterance::of_text(Origin::Spoken, phrase.during.clone(), NOT_UNDERSTOOD.to_owned())
}

/// English or German, and its log-probability among all languages, unless the phrase is plainly in another.
fn likeliest<'a>(
    log_probs: impl Iterator<Item = (&'a str, f32)> + Clone,
    named: Option<Language>,
) -> Option<(Language, f32)> {
    let favour = |code| if named.map(Language::code) == Some(code) { NAMED } else { 0.0 };
    let favoured = log_probs.map(|(code, log_prob)| (code, log_prob + favour(code)));
    let whole = log_sum_exp(favoured.clone().map(|(_, log_prob)| log_prob));
    let mut others = favoured.clone().filter(|it| !LANGUAGES.map(Language::code).contains(&it.0));
    if others.any(|(_, log_prob)| (log_prob - whole).exp() > MOST_OTHER_LANGUAGE) {
        return None;
    }
    let own = |language: Language| Some((language, favoured.clone().find(|it| it.0 == language.code())?.1 - whole));
    LANGUAGES.into_iter().filter_map(own).max_by(|a, b| a.1.total_cmp(&b.1))
}

/// A word's probability is that of all its tokens, but for its punctuation, which is a matter of taste.
fn words_of(whisper: &Whisper, hypothesis: &Hypothesis) -> Vec<Word> {
    let tokens = hypothesis.tokens.iter().map(|&token| whisper.bytes_of(token)).zip(&hypothesis.log_probs);
    let tokens: Vec<_> = tokens.collect();
    let words = tokens.chunk_by(|_, (next, _)| !next.starts_with(b" ")).map(|own| {
        let bytes: Vec<_> = own.iter().flat_map(|(bytes, _)| *bytes).copied().collect();
        let lettered = own.iter().filter(|(bytes, _)| !bytes.iter().all(u8::is_ascii_punctuation));
        let confidence = lettered.map(|(_, log_prob)| **log_prob).sum::<f32>().exp();
        let text = String::from_utf8_lossy(&bytes).trim().replace(char::is_control, " ");
        Word { text, confidence, is_unsure: confidence < LEAST_SURE, ..Word::default() }
    });
    words.filter(|word| !word.text.is_empty()).collect()
}
