//! BLEU, ROUGE-L and word error rate of sentences.

use std::{collections::HashMap, sync::LazyLock};

use anyhow::{Result, ensure};
use regex_lite::Regex;
use serde_json::{Value, json};

use super::{alignment, percent};
use crate::output::rounded;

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

/// Scores lines against their references, in percent.
pub(super) fn score(said: &[&str], meant: &[&str]) -> Result<Value> {
    let (mut matched, mut offered) = ([0; 4], [0; 4]);
    let (mut meant_tokens, mut meant_words, mut edits, mut rouge) = (0, 0, 0, 0.0);
    for (number, (said, meant)) in (1..).zip(said.iter().zip(meant)) {
        let (ours, theirs) = (tokens(said), tokens(meant));
        let longest = alignment::LONGEST;
        ensure!(ours.len().max(theirs.len()) <= longest, "line {number} is longer than the limit of {longest} words");
        for order in 0..4 {
            let mut unused = HashMap::<_, usize>::new();
            theirs.windows(order + 1).for_each(|gram| *unused.entry(gram).or_default() += 1);
            for gram in ours.windows(order + 1) {
                offered[order] += 1;
                if let Some(left @ 1..) = unused.get_mut(gram) {
                    *left -= 1;
                    matched[order] += 1;
                }
            }
        }
        meant_tokens += theirs.len();
        rouge += 2.0 * alignment::common(&ours, &theirs) as f64 / (ours.len() + theirs.len()).max(1) as f64;
        let [ours, theirs] = [said, meant].map(|line| line.split_whitespace().collect::<Vec<_>>());
        edits += alignment::edits(&ours, &theirs);
        meant_words += theirs.len();
    }

    let mut report = json!({"lines": said.len()});
    let brevity = (1.0 - meant_tokens as f64 / f64::from(offered[0])).min(0.0).exp();
    let (mut product, mut smoothing) = (1.0, 1.0);
    for (order, (matched, offered)) in (1..).zip(matched.into_iter().zip(offered)) {
        // An order with no match counts as half a match, the next as a quarter, and so on.
        smoothing /= if matched == 0 { 2.0 } else { 1.0 };
        let hits = if matched == 0 && order > 1 { smoothing } else { f64::from(matched) };
        product *= if offered == 0 { 0.0 } else { hits / f64::from(offered) };
        report[format!("bleu{order}")] = rounded(100.0 * brevity * product.powf(1.0 / f64::from(order))).into();
    }
    report["rouge_l"] = rounded(100.0 * rouge / said.len() as f64).into();
    report["word_error_rate"] = percent(edits, meant_words).into();
    Ok(report)
}
