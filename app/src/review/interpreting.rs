//! How the signing keeps up with the speech.

use std::{ops::Range, time::Duration};

use polysign_pipeline::{
    signs::{Sign, stems},
    utterance::Utterance,
};

use super::project::Track;

/// Signing that comes later than this is not taken for the same words.
const MOST_LAG: Duration = Duration::from_secs(6);
/// Signing that starts after this much rest starts something new.
const REST: Duration = Duration::from_secs(1);
/// A line is not called unsigned if there is signing within this of where the usual lag puts it.
const SLACK: Duration = Duration::from_secs(1);
/// They are in most lines, so a sign for one says nothing of which line it is from.
const COMMON: [&str; 12] = ["a", "the", "i", "you", "it", "and", "that", "this", "we", "my", "to", "have"];

#[derive(Debug, Default, PartialEq)]
pub(super) struct Interpreting {
    /// For each spoken line whose lag can be told: its start, and that lag.
    pub(super) lags: Vec<(Duration, Duration)>,
    /// Their median.
    pub(super) usual_lag: Option<Duration>,
    /// The spoken lines that no signing goes with.
    pub(super) unsigned: Vec<Range<Duration>>,
}

fn median(mut lags: Vec<Duration>) -> Option<Duration> {
    lags.sort();
    lags.get(lags.len() / 2).copied()
}

/// From each word to the first sign for it, taking the words as evenly spread. A sign that was read so only because
/// of the speech would find itself, and is passed over.
fn lag_by_words(line: &Utterance, later: &[&Sign]) -> Option<Duration> {
    let words: Vec<_> = stems(&line.text).collect();
    let near = later.iter().take_while(|sign| sign.start < line.end + MOST_LAG).filter(|sign| !sign.rests_on_speech);
    let signed: Vec<_> = near.filter_map(|sign| Some((stems(sign.word.as_deref()?).last()?, sign.start))).collect();
    let lags = (0..).zip(&words).filter(|(_, word)| !COMMON.contains(&word.as_str())).filter_map(|(place, word)| {
        let spoken = line.start + line.end.saturating_sub(line.start) * place / words.len() as u32;
        signed.iter().filter(|(stem, _)| stem == word).find_map(|(_, start)| start.checked_sub(spoken))
    });
    median(lags.filter(|&lag| lag <= MOST_LAG).collect())
}

impl Interpreting {
    /// Any of the signers may be the one who interprets a line.
    pub(super) fn of(tracks: &[Track]) -> Self {
        let (speech, signers): (Vec<_>, Vec<_>) = tracks.iter().partition(|track| track.is_speech);
        let lines: Vec<_> = speech.iter().flat_map(|track| &track.lines).map(|line| &line.caption).collect();
        if lines.is_empty() {
            return Self::default();
        }
        let mut signs: Vec<_> = signers.iter().flat_map(|track| track.signs()).map(|(_, sign)| sign).collect();
        signs.sort_by_key(|sign| sign.start);
        let lag = |line: &Utterance| {
            let (earlier, later) = signs.split_at(signs.partition_point(|sign| sign.start < line.start));
            let is_at_rest = earlier.last().is_none_or(|last| last.end + REST <= line.start);
            let by_onset = later.first().filter(|_| is_at_rest).map(|first| first.start.saturating_sub(line.start));
            lag_by_words(line, later).or(by_onset.filter(|&lag| lag <= MOST_LAG && line.start + lag < line.end + REST))
        };
        let lags: Vec<_> = lines.iter().filter_map(|line| Some((line.start, lag(line)?))).collect();
        let usual_lag = median(lags.iter().map(|lag| lag.1).collect());

        let read_to = signers.iter().filter(|track| !track.is_complete).map(|track| track.read_to).min();
        let is_unsigned = |line: &&&Utterance| {
            let lag = usual_lag.unwrap_or_default();
            let (start, end) = (line.start + lag.saturating_sub(SLACK), line.end + lag + SLACK);
            read_to.is_none_or(|read_to| end <= read_to)
                && lags.binary_search_by_key(&line.start, |lag| lag.0).is_err()
                && signs.get(signs.partition_point(|sign| sign.end <= start)).is_none_or(|next| next.start >= end)
        };
        Self { unsigned: lines.iter().filter(is_unsigned).map(|line| line.start..line.end).collect(), lags, usual_lag }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use polysign_pipeline::utterance::Origin;

    use super::*;
    use crate::review::project::Line;

    #[test]
    fn lag_is_told_by_words_or_else_by_onsets_and_speech_with_no_signing_is_found() {
        let seconds = Duration::from_secs;
        let track = |is_speech, captions: Vec<Utterance>| {
            let lines = captions.into_iter().map(|it| Arc::new(Line::of(it))).collect();
            Track { is_speech, lines, is_complete: true, ..Track::default() }
        };
        let said = [(0, "Hello there"), (4, "Eat some rice now"), (20, "Take one tablet"), (40, "Goodbye")];
        let said = said.map(|(at, text)| Utterance::of_text(Origin::Spoken, seconds(at)..seconds(at + 4), text.into()));
        let signed = [(2, None), (4, None), (9, Some("rice")), (42, None)].map(|(at, word)| {
            let sign =
                Sign { word: word.map(str::to_owned), start: seconds(at), end: seconds(at + 1), ..Sign::default() };
            Utterance::of_signs(vec![sign]).unwrap()
        });
        let mut tracks = [track(false, signed.into()), track(true, said.into())];
        let found = Interpreting::of(&tracks);
        assert_eq!(found.lags, [(0, 2), (4, 3), (40, 2)].map(|(at, lag)| (seconds(at), seconds(lag))));
        assert_eq!(
            (found.usual_lag, &found.unsigned[..]),
            (Some(seconds(2)), std::slice::from_ref(&(seconds(20)..seconds(24))))
        );
        (tracks[0].is_complete, tracks[0].read_to) = (false, seconds(10));
        assert!(Interpreting::of(&tracks).unsigned.is_empty(), "what has not been read yet is not called unsigned");
    }
}
