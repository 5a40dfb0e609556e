//! What changes when a review of format 1 is opened.

use polysign_pipeline::signs::Mark;

use super::StoredReview;

/// The signs that a headshake went with, and did not negate.
const SHAKEN: [&str; 16] = [
    "not",
    "no",
    "never",
    "nothing",
    "none",
    "cannot",
    "don't want",
    "not yet",
    "without",
    "what",
    "who",
    "where",
    "when",
    "why",
    "how",
    "which",
];

/// In format 1 a headshake or raised brows changed a sentence by themselves. Now only a negation or a question mark
/// does, so those are added where the old rule applied: a sentence must mean the same when it is written again.
pub(super) fn migrate(review: &mut StoredReview) {
    for line in review.tracks.iter_mut().flat_map(|track| &mut track.lines) {
        line.translated_for.clone_from(&review.languages);
        let signs = &mut line.caption.signs;
        let is_explained = signs.iter().filter_map(|it| it.sign.as_deref()).any(|word| SHAKEN.contains(&word));
        let shaken = signs.iter_mut().rfind(|it| it.sign.is_some() && it.marks.contains(&Mark::Headshake));
        if let Some(sign) = shaken.filter(|_| !is_explained) {
            sign.marks.push(Mark::Negation);
        }
        if let Some(sign) = signs.last_mut().filter(|it| it.marks.contains(&Mark::RaisedBrows)) {
            sign.marks.push(Mark::Question);
        }
    }
}
