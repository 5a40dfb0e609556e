//! Changes to a track, each of which can be undone. Captions stay in order and never overlap, and so do their signs.

mod arrivals;
mod captions;
mod history;
mod signs;

use std::time::Duration;

pub(super) use captions::Edit;
pub(super) use history::{Change, History};
pub(super) use signs::SignEdit;

/// Why an edit cannot be made, for the user.
pub(super) type Refusal = &'static str;

/// Of a caption.
const SHORTEST: Duration = Duration::from_millis(100);

/// To the millisecond, as files hold it.
pub(super) fn rounded(time: Duration) -> Duration {
    Duration::from_millis((time.as_secs_f64() * 1000.0).round() as u64)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use polysign_pipeline::{signs::Sign, utterance::Utterance};
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;
    use crate::review::project::{Line, Track};

    /// Three signs in the two seconds from a time.
    fn caption(start: u64) -> Utterance {
        let sign = |place: u64| {
            let [start, end] = [0, 600].map(|millis| Duration::from_millis(start + 700 * place + millis));
            Sign { word: Some(format!("w{}", start.as_millis())), start, end, ..Sign::default() }
        };
        Utterance::of_signs((0..3).map(sign).collect()).unwrap()
    }

    fn signs(track: &Track) -> Vec<Sign> {
        track.signs().map(|(_, sign)| sign.clone()).collect()
    }

    fn typed(track: &Track) -> Vec<String> {
        let texts = track.lines.iter().filter(|line| line.is_typed).map(|line| &line.caption.text);
        texts.flat_map(|text| text.split_whitespace().map(str::to_owned)).collect()
    }

    #[test]
    fn signs_that_arrive_under_a_typed_caption_join_it_and_outlast_an_undo() {
        let (mut tracks, mut history) = ([Track::default()], History::default());
        history.apply(0, tracks[0].addition(Duration::from_millis(650)).unwrap(), &mut tracks);
        history.apply(0, tracks[0].change(0, Edit::Text("Mine".into(), None)).unwrap(), &mut tracks);
        history.take_in(0, caption(0), &mut tracks);
        let held: Vec<_> =
            tracks[0].lines.iter().map(|it| (it.caption.text.as_str(), it.caption.signs.len())).collect();
        assert_eq!(held, [("W0.", 1), ("Mine", 2)]);
        history.step(true, &mut tracks);
        assert_eq!((signs(&tracks[0]), tracks[0].lines[1].caption.text.as_str()), (caption(0).signs, ""));
    }

    #[test]
    fn a_caption_can_be_added_at_the_very_end_of_one_that_was_read() {
        let (mut tracks, mut read) = ([Track::default()], caption(0));
        read.delay(Duration::from_micros(250));
        History::default().take_in(0, read, &mut tracks);
        assert!(tracks[0].addition(tracks[0].lines[0].caption.end).is_ok());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_edits_keep_the_timeline_in_order_lose_nothing_and_can_all_be_undone_and_redone(
            edits in prop::collection::vec((0..13, 0_usize..5, 0_usize..3, 0_u64..16_000, 0_u64..16_000), 0..40),
        ) {
            let lines = (0..5).map(|index| Arc::new(Line::of(caption(3000 * index)))).collect();
            let original = [Track { lines, ..Track::default() }];
            let (mut tracks, mut history) = (original.clone(), History::default());
            for (kind, index, place, from, to) in edits {
                let ([from, to], before) = ([from, to].map(Duration::from_millis), tracks[0].clone());
                let of_sign = |edit| before.sign_change(index, place, edit);
                let change = match kind {
                    0 => before.change(index, Edit::Split(from)),
                    1 => before.change(index, Edit::Merge),
                    2 => before.change(index, Edit::Times(from..to)),
                    3 => before.change(index, Edit::EndAt(from)),
                    4 => before.addition(from),
                    5 => before.change(index, Edit::Text(format!("{to:?} typed"), None)),
                    6 => before.change(index, Edit::Delete),
                    7 => before.sign_addition(from),
                    8 => of_sign(SignEdit::Split(from)),
                    9 => of_sign(SignEdit::Merge),
                    10 => of_sign(SignEdit::Times(from..to)),
                    11 => of_sign(SignEdit::Name(None)),
                    _ => of_sign(SignEdit::Delete),
                };
                if let Ok(change) = change {
                    history.apply(0, change, &mut tracks);
                }
                let [track] = &tracks;
                prop_assert!(track.lines.iter().flat_map(|line| [line.caption.start, line.caption.start + SHORTEST / 2, line.caption.end]).is_sorted());
                prop_assert!(signs(track).iter().flat_map(|sign| [sign.start, sign.start + Duration::from_millis(1), sign.end]).is_sorted());
                // A merge may add the other caption's sentence to what was typed.
                let mut now = typed(track).into_iter();
                prop_assert!(matches!(kind, 5 | 6) || typed(&before).iter().all(|word| now.any(|own| own == *word)));
                prop_assert!(matches!(kind, 1 | 5 | 6) || typed(track) == typed(&before));
                prop_assert!(kind > 5 || signs(track) == signs(&before));
            }
            let edited = tracks.clone();
            while history.step(true, &mut tracks).is_some() {}
            prop_assert_eq!(&tracks, &original);
            while history.step(false, &mut tracks).is_some() {}
            prop_assert_eq!(tracks, edited);
        }
    }
}
