//! Scores where signs were found against where annotators marked them.

use polysign_pipeline::Transcript;
use serde_json::{Value, json};

use super::{manifest::Row, percent};
use crate::cli::output::percentile;

/// Seconds between the middles of a span and a sign that match.
const TOLERANCE: f64 = 0.1;

/// Pairs of indices into two ascending lists of times. No time is in two pairs.
fn matched(found: &[f64], marked: &[f64]) -> Vec<(usize, usize)> {
    let (mut i, mut j, mut pairs) = (0, 0, Vec::new());
    while let Some((ours, theirs)) = found.get(i).zip(marked.get(j)) {
        let is_match = (ours - theirs).abs() <= TOLERANCE;
        pairs.extend(is_match.then_some((i, j)));
        (i, j) = (i + usize::from(is_match || ours < theirs), j + usize::from(is_match || theirs < ours));
    }
    pairs
}

pub(super) fn score(rows: &[Row], transcripts: &[Transcript]) -> Value {
    let (mut spans, mut signs, mut words, mut delays) = (0, 0, 0, Vec::new());
    for (row, transcript) in rows.iter().zip(transcripts) {
        let found: Vec<_> = transcript.captions.iter().flat_map(|caption| &caption.signs).collect();
        let mut marked: Vec<_> =
            row.starts.iter().zip(&row.ends).map(|(start, &end)| (start.midpoint(end), end)).collect();
        marked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let middles: Vec<_> = found.iter().map(|sign| (sign.start + sign.end).as_secs_f64() / 2.0).collect();
        let pairs = matched(&middles, &marked.iter().map(|sign| sign.0).collect::<Vec<_>>());
        delays.extend(pairs.into_iter().map(|(i, j)| found[i].decided.as_secs_f64() - marked[j].1));
        (spans, signs) = (spans + found.len(), signs + marked.len());
        words += found.iter().filter(|sign| sign.word.is_some()).count();
    }
    json!({
        "inputs": rows.len(),
        "minutes": crate::cli::output::rounded(transcripts.iter().map(|it| it.duration.as_secs_f64() / 60.0).sum()),
        "signs": signs,
        "spans": spans,
        "words_shown": words,
        "span_precision": percent(delays.len(), spans),
        "span_recall": percent(delays.len(), signs),
        "span_f1": percent(2 * delays.len(), spans + signs),
        "delay_seconds_p95": percentile(&mut delays, 0.95),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn two_spans_cannot_both_match_one_sign() {
        assert_eq!(super::matched(&[0.5, 0.95, 1.05, 2.0, 3.0], &[1.0, 2.2, 3.0, 3.05]), [(1, 0), (4, 2)]);
    }
}
