//! BLEU, chrF, ROUGE-L and word error rate of sentences.

use std::{collections::HashMap, sync::LazyLock};

use anyhow::{Result, ensure};
use regex_lite::Regex;
use serde_json::{Value, json};

use super::{alignment, percent};
use crate::cli::output::rounded;

/// WMT's "13a" rules, which sacreBLEU uses by default: punctuation stands apart, except inside numbers.
fn tokens(line: &str) -> Vec<String> {
    static RULES: LazyLock<[(Regex, &str); 4]> = LazyLock::new(|| {
        [
            (r"([{-~\[-`!-&(-+:-@/])", " $1 "),
            (r"([^0-9])([.,])", "$1 $2 "),
            (r"([.,])([^0-9])", " $1 $2"),
            (r"([0-9])(-)", "$1 $2 "),
        ]
        .map(|(pattern, spaced)| (Regex::new(pattern).expect("the pattern is valid"), spaced))
    });
    let entities = [("<skipped>", ""), ("&quot;", "\""), ("&amp;", "&"), ("&lt;", "<"), ("&gt;", ">")];
    let line = entities.iter().fold(format!(" {line} "), |line, (entity, plain)| line.replace(entity, plain));
    let line = RULES.iter().fold(line, |line, (pattern, spaced)| pattern.replace_all(&line, *spaced).into_owned());
    line.split_whitespace().map(str::to_owned).collect()
}

/// Counts of the runs of one length.
#[derive(Clone, Copy, Default)]
struct Overlap {
    matched: u32,
    offered: u32,
    wanted: u32,
}

impl Overlap {
    fn add<T: Eq + std::hash::Hash>(&mut self, ours: &[T], theirs: &[T], length: usize) {
        let mut unused = HashMap::<_, usize>::new();
        theirs.windows(length).for_each(|run| *unused.entry(run).or_default() += 1);
        self.wanted += theirs.windows(length).len() as u32;
        for run in ours.windows(length) {
            self.offered += 1;
            if let Some(left @ 1..) = unused.get_mut(run) {
                *left -= 1;
                self.matched += 1;
            }
        }
    }
}

/// The F-score of runs of characters, with recall weighed twice as much as precision.
fn chrf(overlaps: &[Overlap]) -> f64 {
    let counted: Vec<_> = overlaps.iter().filter(|it| it.offered > 0 && it.wanted > 0).collect();
    let mean = |of: fn(&Overlap) -> u32| {
        counted.iter().map(|it| f64::from(it.matched) / f64::from(of(it))).sum::<f64>() / counted.len().max(1) as f64
    };
    let (precision, recall) = (mean(|it| it.offered), mean(|it| it.wanted));
    5.0 * precision * recall / (4.0 * precision + recall).max(f64::MIN_POSITIVE)
}

/// Scores lines against their references, in percent.
pub(super) fn score(said: &[impl AsRef<str>], meant: &[&str]) -> Result<Value> {
    let (mut words, mut characters) = ([Overlap::default(); 4], [Overlap::default(); 6]);
    let (mut meant_words, mut edits, mut rouge) = (0, 0, 0.0);
    for (number, (said, meant)) in (1..).zip(said.iter().map(AsRef::as_ref).zip(meant.iter().copied())) {
        let (ours, theirs) = (tokens(said), tokens(meant));
        let longest = alignment::LONGEST;
        ensure!(ours.len().max(theirs.len()) <= longest, "line {number} is longer than the limit of {longest} words");
        for (order, overlap) in (1..).zip(&mut words) {
            overlap.add(&ours, &theirs, order);
        }
        let letters = [said, meant].map(|line| line.chars().filter(|c| !c.is_whitespace()).collect::<Vec<_>>());
        // As in sacreBLEU, a run longer than the reference is not held against the line.
        for (order, overlap) in (1..=letters[1].len()).zip(&mut characters) {
            overlap.add(&letters[0], &letters[1], order);
        }
        rouge += 2.0 * alignment::common(&ours, &theirs) as f64 / (ours.len() + theirs.len()).max(1) as f64;
        let [ours, theirs] = [said, meant].map(|line| line.split_whitespace().collect::<Vec<_>>());
        edits += alignment::edits(&ours, &theirs);
        meant_words += theirs.len();
    }

    let mut report = json!({"lines": said.len()});
    let brevity = (1.0 - f64::from(words[0].wanted) / f64::from(words[0].offered)).min(0.0).exp();
    let (mut product, mut smoothing) = (1.0, 1.0);
    for (order, Overlap { matched, offered, .. }) in (1..).zip(words) {
        // An order with no match counts as half a match, the next as a quarter, and so on.
        smoothing /= if matched == 0 { 2.0 } else { 1.0 };
        let hits = if matched == 0 && order > 1 { smoothing } else { f64::from(matched) };
        product *= if offered == 0 { 0.0 } else { hits / f64::from(offered) };
        report[format!("bleu{order}")] = rounded(100.0 * brevity * product.powf(1.0 / f64::from(order))).into();
    }
    report["chrf"] = rounded(100.0 * chrf(&characters)).into();
    report["rouge_l"] = rounded(100.0 * rouge / said.len() as f64).into();
    report["word_error_rate"] = percent(edits, meant_words).into();
    Ok(report)
}
