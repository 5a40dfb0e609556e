//! Scores the words read from fluent signing against its English, where there are no glosses.
//!
//! English is not a gloss, so these figures are lower bounds, and each is given with what chance would get.

use std::collections::HashSet;

use polysign_pipeline::{
    Transcript,
    signs::{Sign, Vocabulary, stems},
};
use serde_json::{Value, json};

use super::{manifest::Row, percent};
use crate::cli::output::rounded;

const LEFT_OUT: &str = "a an the i you it is are was be to of in on and that this for with so we he she they my your \
                        me do at as or but if s t";
/// Chance is the score against up to this many sentences of other talks.
const OTHER_SENTENCES: usize = 20;

type Stems = HashSet<String>;
type WordOf = fn(&Sign) -> Option<&str>;

fn content_stems(text: &str) -> Stems {
    let words = text.split(|letter: char| !letter.is_alphabetic());
    words.filter(|word| !LEFT_OUT.split(' ').any(|other| other.eq_ignore_ascii_case(word))).flat_map(stems).collect()
}

/// A sentence's stems, and those with its neighbours'.
struct Reference {
    own: Stems,
    nearby: Stems,
}

#[derive(Default)]
struct Counts {
    given: usize,
    right: usize,
    wanted: usize,
    recalled: usize,
}

impl Counts {
    /// Each of `given` is the stems of each word for one sign.
    fn add(&mut self, given: &[Vec<Stems>], Reference { own, nearby }: &Reference) {
        self.given += given.len();
        self.right += given.iter().filter(|words| words.iter().any(|stems| stems.is_subset(nearby))).count();
        self.wanted += own.len();
        self.recalled += own.iter().filter(|stem| given.iter().flatten().any(|stems| stems.contains(*stem))).count();
    }
}

pub(super) fn score(rows: &[Row], transcripts: &[Transcript], vocabulary: &Vocabulary) -> Value {
    let references: Vec<_> = (rows.iter())
        .map(|row| [&row.sentence, &row.nearby].map(|text| content_stems(text.as_deref().unwrap_or(""))))
        .map(|[own, others]| Reference { nearby: &own | &others, own })
        .collect();
    let signs: Vec<Vec<_>> =
        transcripts.iter().map(|it| it.captions.iter().flat_map(|caption| &caption.signs).collect()).collect();
    let seconds: f64 = transcripts.iter().map(|it| it.duration.as_secs_f64()).sum();
    let mut report = json!({
        "inputs": rows.len(),
        "spans_per_second": rounded(signs.iter().flatten().count() as f64 / seconds),
    });
    let kinds: [(&str, WordOf); 3] = [
        ("shown", |sign| sign.word.as_deref()),
        ("guessed", |sign| sign.guess.as_deref()),
        ("likeliest", |sign| sign.candidates().next()),
    ];
    for (kind, word_of) in kinds {
        let (mut real, mut chance) = (Counts::default(), Counts::default());
        for (index, (row, signs)) in rows.iter().zip(&signs).enumerate() {
            let words = signs.iter().filter_map(|sign| word_of(sign)).filter(|word| !content_stems(word).is_empty());
            let for_sign = |word| vocabulary.words_for_sign(word).map(content_stems).filter(|it| !it.is_empty());
            let given: Vec<Vec<_>> = words.map(|word| for_sign(word).collect()).collect();
            real.add(&given, &references[index]);
            let others = (1..rows.len()).map(|step| (index + step) % rows.len());
            for other in others.filter(|&it| row.talk.is_none() || rows[it].talk != row.talk).take(OTHER_SENTENCES) {
                chance.add(&given, &references[other]);
            }
        }
        report[format!("{kind}_words")] = json!(real.given);
        for (suffix, counts) in [("", real), ("_by_chance", chance)] {
            report[format!("{kind}_right{suffix}")] = json!(percent(counts.right, counts.given));
            report[format!("{kind}_recall{suffix}")] = json!(percent(counts.recalled, counts.wanted));
        }
    }
    report
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_right_by_its_stem_in_a_neighbour_too_but_recalled_only_in_its_own_sentence() {
        let own = content_stems("I'd be COOKING the rice, and cooks it's said.");
        assert_eq!(own, ["d", "cook", "rice", "said"].map(str::to_owned).into());
        let (reference, mut counts) =
            (Reference { nearby: &own | &content_stems("Mom eats."), own }, Counts::default());
        let given = [&["cook"][..], &["cook"], &["mother", "mom"], &["rice cake"], &["dog"]];
        counts.add(&given.map(|words| words.iter().copied().map(content_stems).collect()), &reference);
        assert_eq!([counts.given, counts.right, counts.wanted, counts.recalled], [5, 3, 4, 2]);
    }
}
