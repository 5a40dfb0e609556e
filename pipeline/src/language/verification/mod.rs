//! Verify, then show. A hypothesis is accepted on evidence that does not depend on its wording.
//!
//! Some things must hold: placeholders, negations, contrasts and questions are kept. The rest is weighed: how likely the
//! model finds the hypothesis, how likely it finds the source given the hypothesis, and whether each content word on
//! either side has a partner in the lexicon.

mod contrasts;
mod negation;

use contrasts::Contrasts;
use serde::Serialize;

use super::{
    Language, Refusal,
    lexicon::{Class, Dictionary, Lexicon},
    placeholders::{Kind, placeholders_in},
    quantities::{self, Part},
    tokens::{CLOSING_MARKS, is_among, is_punctuation, tokenize},
};

/// The words of grammar, in English, Hindi and German, which need no partner.
const CLOSED_CLASSES: [&str; 3] = [
    "a an the am is are was were be been being do does did have has had will would to of at in on for with by from as \
     that this these those it its there i me my you your he him his she her we us our they them their and so some any",
    "है हैं हूँ हो था थी थे थीं होगा होगी होंगे होता होती होते होना हुआ हुई हुए का की के को ने से में पर पे तक एक कि क्या रहा रही \
     रहे कर करना करता करती करते करो करें करने किया किए करूँगा करेगा करेगी करेंगे करोगे कीजिए करनी गया गई गए गयी यह ये वह वो वे \
     इसे उसे इस उस इसका इसकी इसके उसका उसकी उसके उन उन्हें उनका उनकी उनके उसने उन्होंने ही तो भी लिए वाला वाली वाले मैं मुझे मैंने \
     मेरा मेरी मेरे आप आपको आपने आपका आपकी आपके तुम तुम्हें तुमने तुम्हारा तुम्हारी तुम्हारे हम हमें हमने अपना अपनी अपने और कोई",
    "der die das den dem des ein eine einen einem einer eines bin bist ist sind seid sein war warst waren gewesen habe \
     hab hast hat haben habt hatte hatten werde wirst wird werden werdet wurde wurden worden es zu zum zur in im ins an \
     am auf aus bei beim mit nach von vom für um dass da sich ab als so man ich mich mir du dich dir er ihn ihm sie ihr \
     ihnen wir uns euch mein meine meinen meinem dein deine deinen seine seinen ihre ihren und doch mal denn dies diese \
     dieser dieses diesen",
];
/// A word whose true translations lack a partner for it less often than this, in percent, must have one: out of
/// English, and into it. English needs fewer words of its own, so more can be asked of it.
const RARELY_MISSED: [u8; 2] = [12, 35];
/// Logistic regression on [`Evidence::features`], which `polysign_models.language.calibration` fits.
const WEIGHTS: [f32; 7] = [0.72, 0.97, 0.04, -0.05, -0.12, 0.18, 1.68];
/// The least log-odds that are accepted into Hindi and out of it, and the same for German. German's are high because
/// below them a word is too often taken in its other sense, as in "the train is falling off" for one that is cancelled.
const HINDI_THRESHOLDS: [f32; 2] = [-0.5, 0.0];
const GERMAN_THRESHOLDS: [f32; 2] = [0.7, 1.0];

pub(super) fn is_closed_class(word: &str, language: Language) -> bool {
    is_punctuation(word)
        || is_among(word, CLOSED_CLASSES[language as usize])
        || is_among(word, negation::NEGATIONS[language as usize])
}

/// What speaks for and against one hypothesis.
#[derive(Debug, Clone, Serialize)]
pub struct Evidence {
    /// The first thing that must hold and does not. If there is one, nothing else was weighed.
    pub broken: Option<&'static str>,
    /// The mean log-probability of the hypothesis's pieces; the mean and the least of the source's, given the
    /// hypothesis; the surprise at the source's and at the hypothesis's words that have no partner; and the logarithm
    /// of the weakest link.
    pub features: [f32; 6],
    /// The log-odds that it keeps the meaning, less those that are needed.
    pub margin: f32,
}

/// A source sentence and a hypothesis, as words.
struct Pair<'a> {
    lexicon: &'a Lexicon,
    dictionary: &'a Dictionary,
    english: Vec<String>,
    other: Vec<String>,
    /// That of `other`.
    language: Language,
}

/// Refuses a sentence that no translation could be sure of.
pub(super) fn check_source(lexicon: &Lexicon, source: &str, from: Language) -> Result<(), Refusal> {
    if from == Language::Hi && negation::may_be_a_tag(&lexicon.words_of(source)) {
        Err(Refusal::Ambiguous)
    } else {
        Ok(())
    }
}

impl Evidence {
    /// What the words alone show. [`Self::weigh`] adds what the model does.
    pub(super) fn of(lexicon: &Lexicon, [source, hypothesis]: [&str; 2], [from, to]: [Language; 2]) -> Self {
        let [english, other] = if from == Language::En { [source, hypothesis] } else { [hypothesis, source] }
            .map(|it| lexicon.words_of(it));
        let pair = Pair { lexicon, dictionary: lexicon.dictionary(from, to), english, other, language: from.max(to) };
        let [given, written] =
            [from, to].map(|language| pair.coverage(language, RARELY_MISSED[usize::from(to == Language::En)]));
        let has_own_quantity = || {
            let spaced: String =
                hypothesis.chars().map(|c| if Kind::of(&c.to_string()).is_some() { '~' } else { c }).collect();
            quantities::read(tokenize(&spaced.replace('~', "xx")), to)
                .map_or(true, |parts| parts.iter().any(|it| matches!(it, Part::Quantity(..))))
        };
        let sentences =
            |text: &str| text.trim_end_matches(|c: char| !c.is_alphanumeric()).matches(CLOSING_MARKS).count();
        let rules: [(_, &dyn Fn() -> bool); 6] = [
            ("placeholders", &|| pair.keeps_placeholders(source, hypothesis)),
            ("quantities", &|| !has_own_quantity()),
            ("sentence", &|| {
                let is_open = !source.contains(CLOSING_MARKS);
                sentences(hypothesis) <= sentences(source)
                    && (is_open || source.contains('?') == hypothesis.contains('?'))
            }),
            ("negation", &|| pair.keeps_negation()),
            ("contrasts", &|| {
                Contrasts::of(&pair.english, Language::En).agree_with(&Contrasts::of(&pair.other, pair.language))
            }),
            ("coverage", &|| given.is_whole && written.is_whole && hypothesis.contains(char::is_alphanumeric)),
        ];
        let features = [0.0, 0.0, 0.0, given.surprise, written.surprise, given.weakest.min(written.weakest).ln()];
        Self { broken: rules.iter().find(|(_, holds)| !holds()).map(|rule| rule.0), features, margin: f32::MIN }
    }

    /// `forward` has the log-probability of each piece of the hypothesis, and `backward` those of the source.
    pub(super) fn weigh(&mut self, forward: &[f32], backward: &[f32], [from, to]: [Language; 2]) {
        let mean = |values: &[f32]| values.iter().sum::<f32>() / values.len() as f32;
        self.features[..3].copy_from_slice(&[
            mean(forward),
            mean(backward),
            backward.iter().copied().fold(0.0, f32::min),
        ]);
        let log_odds: f32 =
            self.features.iter().chain(&[1.0]).zip(WEIGHTS).map(|(feature, weight)| feature * weight).sum();
        let thresholds = if from.max(to) == Language::Hi { HINDI_THRESHOLDS } else { GERMAN_THRESHOLDS };
        self.margin = log_odds - thresholds[usize::from(to == Language::En)];
    }
}

/// How well one side's content words are accounted for.
struct Coverage {
    /// Whether each word that needs a partner has one.
    is_whole: bool,
    /// The negative log-probability that a true translation leaves out the words that have none.
    surprise: f32,
    weakest: f32,
}

impl Pair<'_> {
    /// How strongly the words at two places translate each other, from 0 to 1.
    fn link(&self, english: usize, other: usize) -> f32 {
        let (english, other) = (&self.english[english], &self.other[other]);
        if Kind::of(english).is_some() {
            return f32::from(english == other);
        }
        self.dictionary.link(self.lexicon.headword(english, Language::En), other)
    }

    fn coverage(&self, language: Language, rarely_missed: u8) -> Coverage {
        let is_english = language == Language::En;
        let (own, opposite) = if is_english { (&self.english, &self.other) } else { (&self.other, &self.english) };
        let mut coverage = Coverage { is_whole: true, surprise: 0.0, weakest: 1.0 };
        for (at, word) in own.iter().enumerate().filter(|(_, word)| !is_closed_class(word, language)) {
            let links = (0..opposite.len()).map(|it| if is_english { self.link(at, it) } else { self.link(it, at) });
            let strongest = links.fold(0.0, f32::max);
            if strongest > 0.0 {
                coverage.weakest = coverage.weakest.min(strongest);
            } else {
                let missed = self
                    .dictionary
                    .usage(self.lexicon.headword(word, language), language)
                    .map_or(0, |usage| usage.missed);
                coverage.is_whole &= missed >= rarely_missed;
                coverage.surprise -= (f32::from(missed.max(1)) / 100.0).ln();
            }
        }
        coverage
    }

    /// Each placeholder is there once. A number stays before the noun that it counts, as in all three languages, and
    /// any others of one kind keep their order.
    fn keeps_placeholders(&self, source: &str, hypothesis: &str) -> bool {
        let sorted = |mut all: Vec<char>| {
            all.sort_unstable();
            all
        };
        let place = |words: &[String], placeholder| words.iter().position(|word| word.starts_with(placeholder));
        let mut loose = Vec::new();
        for placeholder in placeholders_in(source) {
            let (Some(ours), Some(theirs)) = (place(&self.english, placeholder), place(&self.other, placeholder))
            else {
                return false;
            };
            let kind = Kind::of(&self.english[ours]);
            let noun =
                self.english.get(ours + 1).filter(|it| !is_closed_class(it, Language::En) && Kind::of(it).is_none());
            let is_counted = |noun: &String| {
                self.lexicon.class(noun) == Some(Class::Noun)
                    && (kind == Some(Kind::Single) || self.lexicon.headword(noun, Language::En) != noun)
            };
            if matches!(kind, Some(Kind::Number | Kind::Single)) && noun.is_some_and(is_counted) {
                // Hindi puts "more than" between them, and a range has its other end there.
                let after = (theirs + 1..self.other.len()).filter(|&at| {
                    !is_closed_class(&self.other[at], self.language) && !is_among(&self.other[at], "ज़्यादा अधिक कम")
                });
                if !after
                    .take(2)
                    .take_while(|&at| Kind::of(&self.other[at]).is_none())
                    .any(|at| self.link(ours + 1, at) > 0.0)
                {
                    return false;
                }
            } else {
                loose.push((kind, ours, theirs));
            }
        }
        let keeps_order = loose.iter().all(|a| loose.iter().all(|b| a.0 != b.0 || (a.1 < b.1) == (a.2 < b.2)));
        keeps_order && sorted(placeholders_in(source)) == sorted(placeholders_in(hypothesis))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bundled;
    use Language::{De, En, Hi};

    #[test]
    fn a_spoiled_translation_breaks_the_rule_for_its_kind_of_fault() {
        let lexicon: Lexicon = serde_json::from_slice(bundled::LEXICON).unwrap();
        for (english, language, right, wrong, rule) in [
            (
                "take ❶ tablets for ❷ days.",
                De,
                "nimm ❷ Tage lang ❶ Tabletten.",
                "nimm ❶ Tage lang ❷ Tabletten.",
                "placeholders",
            ),
            ("① called ②.", De, "① hat ② angerufen.", "② hat ① angerufen.", "placeholders"),
            ("i need a room.", De, "ich brauche ein Zimmer.", "ich brauche zwei Zimmer.", "quantities"),
            ("you are tired.", De, "du bist müde.", "bist du müde?", "sentence"),
            (
                "i want tea, not coffee.",
                De,
                "ich will Tee, keinen Kaffee.",
                "ich will keinen Tee, sondern Kaffee.",
                "negation",
            ),
            ("no, i want it.", De, "nein, ich will es.", "ich will es nicht.", "negation"),
            ("i can swim.", Hi, "मैं तैर सकता हूँ।", "मैं नहीं तैर सकता।", "negation"),
            ("turn left, then right.", De, "biege links ab, dann rechts.", "biege rechts ab, dann links.", "contrasts"),
            ("you must not eat.", De, "du darfst nicht essen.", "du musst nicht essen.", "contrasts"),
            ("he came yesterday.", Hi, "वह कल आया था।", "वह कल आएगा।", "contrasts"),
            ("i want a book.", De, "ich will ein Buch.", "ich will ein Auto.", "coverage"),
            ("i want a book.", Hi, "मुझे एक किताब चाहिए।", "मुझे एक लाल किताब चाहिए।", "coverage"),
        ] {
            for (other, broken) in [(right, None), (wrong, Some(rule))] {
                assert_eq!(Evidence::of(&lexicon, [english, other], [En, language]).broken, broken, "{other}");
            }
            assert!(Evidence::of(&lexicon, [wrong, english], [language, En]).broken.is_some(), "{wrong}");
        }
    }
}
