//! A caption as a review and `translate`'s JSON hold it. `docs/command-line.md` gives the fields.

use std::{collections::BTreeMap, time::Duration};

use polysign_pipeline::{
    language::{Language, Refusal, Translation},
    signs::{Alternative, Evidence, Kind, Mark, Observed, Sign, UNRECOGNISED},
    time,
    utterance::{Origin, Original, Utterance, Word},
};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredCaption {
    #[serde(with = "time")]
    pub(super) start: Duration,
    #[serde(with = "time")]
    pub(super) end: Duration,
    text: String,
    pub(super) signs: Vec<StoredSign>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    translations: BTreeMap<Language, String>,
    /// By the language that was asked for.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    declined: BTreeMap<Language, Declined>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    original: Option<StoredOriginal>,
    /// With none, it was signed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    origin: Option<StoredOrigin>,
    /// Of speech.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    words: Vec<StoredWord>,
}

#[derive(Serialize, Deserialize)]
struct Declined {
    reason: Refusal,
    shown_in: Language,
}

#[derive(Serialize, Deserialize)]
struct StoredOriginal {
    text: String,
    language: Language,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredOrigin {
    Spoken,
    Typed,
}

#[derive(Serialize, Deserialize)]
struct StoredWord {
    word: String,
    confidence: f32,
    unsure: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct StoredSign {
    pub(super) sign: Option<String>,
    #[serde(with = "time")]
    start: Duration,
    #[serde(with = "time")]
    end: Duration,
    #[serde(with = "time")]
    decided: Duration,
    confidence: f32,
    alternatives: Vec<StoredAlternative>,
    channels: StoredChannels,
    kind: StoredKind,
    same_sign: Vec<String>,
    pub(super) marks: Vec<Mark>,
    observed: StoredObserved,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    guess: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unsure_letters: Vec<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    repeats: Option<StoredTime>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    rests_on_speech: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredTime(#[serde(with = "time")] Duration);

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredKind {
    #[default]
    Known,
    Taught,
    Spelled,
    /// The format lists a sentence pack's words among the signs, each with an equal share of the sentence's time.
    Written,
}

#[derive(Serialize, Deserialize)]
struct StoredAlternative {
    sign: String,
    confidence: f32,
}

#[derive(Default, Serialize, Deserialize)]
struct StoredChannels {
    hand: StoredEvidence,
    mouth: StoredEvidence,
    pose: StoredEvidence,
}

#[derive(Default, Serialize, Deserialize)]
struct StoredEvidence {
    share: f32,
    times: Vec<f64>,
    attention: Vec<f32>,
}

#[derive(Default, Serialize, Deserialize)]
struct StoredObserved {
    hand_shapes: [Option<String>; 2],
    mouthing: Vec<String>,
    pose: Vec<[i16; 3]>,
}

impl From<&Utterance> for StoredCaption {
    fn from(utterance: &Utterance) -> Self {
        let Utterance { start, end, .. } = *utterance;
        let (mut signs, mut words) = (utterance.signs.iter().map(StoredSign::from).collect::<Vec<_>>(), Vec::new());
        let each = end.saturating_sub(start) / utterance.words.len().max(1) as u32;
        for (place, word) in (0..).zip(&utterance.words) {
            if utterance.origin == Origin::Signed {
                signs.push(StoredSign { start: start + each * place, end: start + each * (place + 1), ..word.into() });
            } else {
                words.push(StoredWord { word: word.text.clone(), confidence: word.confidence, unsure: word.is_unsure });
            }
        }
        let first = utterance.translated_for.first().zip(utterance.declined).zip(utterance.language);
        let others = utterance.translations.iter().filter_map(|(to, own)| Some(((to, own.declined?), own.language)));
        let declined = |((&to, reason), shown_in)| (to, Declined { reason, shown_in });
        Self {
            start,
            end,
            text: utterance.text.clone(),
            signs,
            translations: utterance.translations.iter().map(|(&to, own)| (to, own.text.clone())).collect(),
            declined: first.into_iter().chain(others).map(declined).collect(),
            original: utterance.original.clone().map(|Original { text, language }| StoredOriginal { text, language }),
            origin: match utterance.origin {
                Origin::Signed => None,
                Origin::Spoken => Some(StoredOrigin::Spoken),
                Origin::Typed => Some(StoredOrigin::Typed),
            },
            words,
        }
    }
}

impl From<StoredCaption> for Utterance {
    fn from(mut stored: StoredCaption) -> Self {
        let (written, signs): (Vec<_>, _) = stored.signs.into_iter().partition(|sign| sign.kind == StoredKind::Written);
        let spoken = |StoredWord { word, confidence, unsure }| Word {
            text: word,
            confidence,
            is_unsure: unsure,
            ..Word::default()
        };
        let translation = |(to, text)| {
            let declined = stored.declined.remove(&to);
            let language = declined.as_ref().map_or(to, |it| it.shown_in);
            (to, Translation { text, language, declined: declined.map(|it| it.reason) })
        };
        let translations = stored.translations.into_iter().map(translation).collect();
        let origin = match stored.origin {
            None => Origin::Signed,
            Some(StoredOrigin::Spoken) => Origin::Spoken,
            Some(StoredOrigin::Typed) => Origin::Typed,
        };
        Self {
            signs: signs.into_iter().map(Sign::from).collect(),
            words: written.into_iter().map(Word::from).chain(stored.words.into_iter().map(spoken)).collect(),
            translations,
            declined: stored.declined.values().next().map(|it| it.reason),
            original: stored.original.map(|StoredOriginal { text, language }| Original { text, language }),
            ..Self::of_text(origin, stored.start..stored.end, stored.text)
        }
    }
}

impl From<&Sign> for StoredSign {
    fn from(sign: &Sign) -> Self {
        let Observed { hand_shapes, mouthing, pose } = sign.observed.clone();
        Self {
            sign: sign.word.clone(),
            start: sign.start,
            end: sign.end,
            decided: sign.decided,
            confidence: sign.confidence,
            alternatives: sign.alternatives.iter().map(Into::into).collect(),
            channels: sign.channels.clone().into(),
            kind: match sign.kind {
                Kind::Known => StoredKind::Known,
                Kind::Taught => StoredKind::Taught,
                Kind::Spelled => StoredKind::Spelled,
            },
            same_sign: sign.same_sign.clone(),
            marks: sign.marks.clone(),
            observed: StoredObserved { hand_shapes, mouthing, pose },
            guess: sign.guess.clone(),
            unsure_letters: sign.unsure_letters.clone(),
            repeats: sign.repeats.map(StoredTime),
            rests_on_speech: sign.rests_on_speech,
        }
    }
}

impl From<StoredSign> for Sign {
    fn from(stored: StoredSign) -> Self {
        let StoredObserved { hand_shapes, mouthing, pose } = stored.observed;
        Self {
            word: stored.sign,
            start: stored.start,
            end: stored.end,
            decided: stored.decided,
            confidence: stored.confidence,
            alternatives: stored.alternatives.into_iter().map(Into::into).collect(),
            channels: stored.channels.into(),
            kind: match stored.kind {
                StoredKind::Known | StoredKind::Written => Kind::Known,
                StoredKind::Taught => Kind::Taught,
                StoredKind::Spelled => Kind::Spelled,
            },
            same_sign: stored.same_sign,
            marks: stored.marks,
            observed: Observed { hand_shapes, mouthing, pose },
            guess: stored.guess,
            unsure_letters: stored.unsure_letters,
            repeats: stored.repeats.map(|time| time.0),
            rests_on_speech: stored.rests_on_speech,
        }
    }
}

impl From<&Word> for StoredSign {
    fn from(word: &Word) -> Self {
        Self {
            sign: Some(word.text.clone()).filter(|text| text != UNRECOGNISED),
            decided: word.decided,
            confidence: word.confidence,
            alternatives: word.alternatives.iter().map(Into::into).collect(),
            channels: word.channels.clone().into(),
            kind: StoredKind::Written,
            ..Self::default()
        }
    }
}

impl From<StoredSign> for Word {
    fn from(stored: StoredSign) -> Self {
        let Sign { word, confidence, decided, alternatives, channels, .. } = stored.into();
        let text = word.unwrap_or_else(|| UNRECOGNISED.to_owned());
        Self { text, confidence, is_unsure: false, decided, alternatives, channels }
    }
}

impl From<&Alternative> for StoredAlternative {
    fn from(other: &Alternative) -> Self {
        Self { sign: other.word.clone(), confidence: other.confidence }
    }
}

impl From<StoredAlternative> for Alternative {
    fn from(stored: StoredAlternative) -> Self {
        Self { word: stored.sign, confidence: stored.confidence }
    }
}

impl From<[Evidence; 3]> for StoredChannels {
    fn from(channels: [Evidence; 3]) -> Self {
        let [hand, mouth, pose] =
            channels.map(|Evidence { share, times, attention }| StoredEvidence { share, times, attention });
        Self { hand, mouth, pose }
    }
}

impl From<StoredChannels> for [Evidence; 3] {
    fn from(StoredChannels { hand, mouth, pose }: StoredChannels) -> Self {
        [hand, mouth, pose].map(|StoredEvidence { share, times, attention }| Evidence { share, times, attention })
    }
}
