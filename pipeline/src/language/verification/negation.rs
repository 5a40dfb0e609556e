//! Each negation stays with its word.

use std::ops::Range;

use super::{Pair, is_closed_class};
use crate::language::{
    Language,
    tokens::{is_among, is_punctuation},
};

/// In English, Hindi and German.
pub(super) const NEGATIONS: [&str; 3] = [
    "not no never nothing none nobody nowhere neither nor",
    "नहीं नही मत न ना",
    "nicht nein nie niemals nichts niemand niemanden niemandem nirgends nirgendwo nirgendwohin weder kein keine keinen \
     keinem keiner keines keins keinerlei",
];
/// These start a clause.
const CONJUNCTIONS: [&str; 3] = [
    "but and if because when unless although so",
    "लेकिन मगर परंतु किंतु बल्कि और अगर यदि क्योंकि कि जब",
    "aber sondern und wenn falls weil denn dass obwohl",
];

/// One "not" or "no", by its place and its clause.
struct Negation {
    at: usize,
    clause: Range<usize>,
    /// Whether it is a clause by itself, as in "No, I want it".
    is_answer: bool,
}

fn negations(words: &[String], language: Language) -> Vec<Negation> {
    let is_boundary =
        |at: &usize| is_punctuation(&words[*at]) || is_among(&words[*at], CONJUNCTIONS[language as usize]);
    let negation = |at: usize| {
        let clause = (0..at).rfind(is_boundary).map_or(0, |it| it + 1)
            ..(at..words.len()).find(is_boundary).unwrap_or(words.len());
        let is_alone = words[clause.clone()].iter().all(|word| is_among(word, "no नहीं नही जी"));
        Negation { at, is_answer: words[at] == "nein" || is_alone && clause.start == 0, clause }
    };
    (0..words.len()).filter(|&at| is_among(&words[at], NEGATIONS[language as usize])).map(negation).collect()
}

/// After its verb, Hindi's "ना" urges or asks, and denies nothing: "आओ ना" is "do come".
pub(super) fn may_be_a_tag(words: &[String]) -> bool {
    (1..words.len()).filter(|&at| is_among(&words[at], "ना न")).any(|at| {
        let before = &words[at - 1];
        let is_verb =
            ["ो", "िए", "िये", "इए", "इये", "है", "हैं"].iter().any(|end| before.ends_with(end)) && !before.ends_with("को");
        is_verb && !is_among(before, "तो जो वो फोटो") || words.get(at + 1).is_none_or(|next| is_punctuation(next))
    })
}

impl Pair<'_> {
    /// Both sides deny as often, and what each English negation governs is in a clause that is denied.
    pub(super) fn keeps_negation(&self) -> bool {
        let (ours, theirs) = (negations(&self.english, Language::En), negations(&self.other, self.language));
        let answers = |all: &[Negation]| all.iter().filter(|it| it.is_answer).count();
        let keeps_focus = |negation: &Negation| {
            let is_content = |at: &usize| !is_closed_class(&self.english[*at], Language::En);
            let focus = (negation.at..negation.clause.end)
                .find(is_content)
                .or_else(|| (negation.clause.start..negation.at).rfind(is_content));
            let Some(focus) = focus.filter(|_| !negation.is_answer) else { return true };
            let best =
                |places: &mut dyn Iterator<Item = usize>| places.map(|at| self.link(focus, at)).fold(0.0, f32::max);
            let denied = best(&mut theirs.iter().filter(|it| !it.is_answer).flat_map(|it| it.clause.clone()));
            2.0 * denied >= best(&mut (0..self.other.len()))
        };
        // In "tea, not coffee" the first clause is not denied, nor may its words be.
        let spares = |at: usize| {
            let is_denied = |all: &[Negation], at| all.iter().any(|it| it.clause.contains(&at));
            let partners = || (0..self.other.len()).filter(move |&own| self.link(at, own) > 0.3);
            is_denied(&ours, at)
                || is_closed_class(&self.english[at], Language::En)
                || partners().count() == 0
                || partners().any(|own| !is_denied(&theirs, own))
        };
        ours.len() == theirs.len()
            && answers(&ours) == answers(&theirs)
            && ours.iter().all(keeps_focus)
            && (0..self.english.len()).all(spares)
    }
}
