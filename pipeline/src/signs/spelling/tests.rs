//! The speller's rules, on scripted classes in place of the network's.

use std::{ops::Range, time::Duration};

use proptest::{prelude::*, test_runner::RngSeed};

use super::{
    Facts,
    classifier::{Classes, Row},
    merger::Merger,
    stretch::Decision,
    word::{Decoder, Prior},
};
use crate::signs::{Kind, Reading, Sign};

const TICK: Duration = Duration::from_micros(62_500);
const CHARACTERS: &str = "abcdefghijklmnopqrstuvwxyz0123456789";
const PAUSE: u32 = 5;

/// After a Q, its prior favours U. It favours nothing else.
fn merger() -> Merger {
    let mut letters = vec![vec![vec![-2.3; 26]; 27]; 27];
    letters[0][17][20] = 0.0;
    let prior = Prior { letters, number: -1.6, digit: -1.6 };
    let decision = Decision { pause: PAUSE as usize, log_odds: 2.0, brevity: -4.0, bias: -3.0 };
    Merger::new(Facts {
        reach: 16,
        decision,
        decoder: Decoder { characters: CHARACTERS.into(), threshold: 0.8, prior },
    })
}

fn showing(spelling: f32, shapes: &[(char, f32)]) -> Classes {
    let of = |character| shapes.iter().find(|shape| shape.0 == character).map_or(0.0, |shape| shape.1);
    let characters: Vec<_> = CHARACTERS.chars().map(of).collect();
    Classes { spelling, letter: characters.iter().sum(), characters }
}

/// A tick a character: `.` is not spelling, and `-` is between letters. `?` is U or V, `!` is more likely V,
/// `%` is O or zero, `~` may be a break in an L, `_` is a letter out of view, and `*` is only just an S.
fn script(ticks: &str) -> Vec<Classes> {
    let classes = |tick| match tick {
        '.' => showing(0.0, &[]),
        '-' => showing(1.0, &[]),
        '?' => showing(1.0, &[('u', 0.45), ('v', 0.55)]),
        '!' => showing(1.0, &[('u', 0.01), ('v', 0.99)]),
        '%' => showing(1.0, &[('o', 0.5), ('0', 0.5)]),
        '~' => showing(1.0, &[('l', 0.6)]),
        '_' => Classes { letter: 1.0, ..showing(1.0, &[]) },
        '*' => showing(0.6, &[('s', 0.6)]),
        letter => showing(1.0, &[(letter, 1.0)]),
    };
    ticks.chars().map(classes).collect()
}

fn rows(right_hand: &str) -> impl Iterator<Item = Row> {
    (0..).zip(script(right_hand)).map(|(index, hand)| Row { time: TICK * index, hands: [Classes::default(), hand] })
}

/// One of the pack's, which it finishes four ticks after its end.
fn sign(word: Option<&str>, ticks: Range<u32>) -> Sign {
    Sign { word: word.map(Into::into), ..Sign::during(&(TICK * ticks.start..TICK * ticks.end), TICK * (ticks.end + 4)) }
}

/// What each step gives, with a tick a step, and then rest.
fn steps(right_hand: &str, signs: &[Sign]) -> Vec<Reading> {
    let mut merger = merger();
    let step = |row: Row| {
        let now = row.time;
        merger.revise(1, vec![row]);
        let finished = signs.iter().filter(|sign| sign.decided == now).cloned().collect();
        let settled = signs.iter().find(|sign| sign.decided > now).map_or(now, |sign| sign.start.min(now));
        merger.merge(Reading { finished, provisional: None, settled }, now, true, false)
    };
    rows(&format!("{right_hand}{}", ".".repeat(20))).map(step).collect()
}

fn read(right_hand: &str, signs: &[Sign]) -> Vec<Sign> {
    steps(right_hand, signs).into_iter().flat_map(|step| step.finished).collect()
}

fn shown(signs: &[Sign]) -> Vec<&str> {
    signs.iter().map(Sign::shown).collect()
}

#[test]
fn a_word_replaces_the_signs_in_it_and_keeps_its_place_among_the_others() {
    let signs = [sign(Some("name"), 0..6), sign(None, 6..12), sign(Some("no"), 12..23), sign(Some("hello"), 23..29)];
    let read = read("......aaa-nnn-nnn-aaa........", &signs);
    assert_eq!(shown(&read), ["name", "Anna", "hello"]);
    assert_eq!((read[1].kind, read[1].decided), (Kind::Spelled, read[1].end + TICK * PAUSE));
}

#[test]
fn signs_do_not_wait_for_a_hand_that_only_looks_a_little_like_spelling() {
    let signs = [sign(Some("car"), 0..5), sign(None, 5..10), sign(Some("year"), 10..15)];
    assert_eq!(read("***.***.***.***.***.***", &signs), signs);
}

#[test]
fn a_sign_that_leads_into_a_name_is_not_taken_for_its_first_letter() {
    assert_eq!(shown(&read("??????-aaa-lll", &[sign(Some("need"), 0..6)])), ["need", "Al"]);
    assert_eq!(shown(&read("vvvvvv-aaa-lll", &[sign(Some("two"), 0..6)])), ["Val"]);
}

#[test]
fn a_pause_parts_two_words_and_a_moment_out_of_view_does_not() {
    assert_eq!(shown(&read("aaa-lll.....bbb-ooo", &[])), ["Al", "Bo"]);
    assert_eq!(shown(&read("aaaa-llll...bbbb-aaaa", &[])), ["Alba"]);
}

#[test]
fn a_doubtful_word_is_a_guess_with_the_doubtful_letters_marked() {
    let cases =
        [("eee-???-aaa", "Eva", vec![1]), ("???-aaa-???", "Vav", vec![0, 2]), ("aaa-ll~ll-iii", "Ali", vec![1])];
    for (ticks, guess, unsure) in cases {
        let word = &read(ticks, &[])[0];
        assert_eq!((&word.word, word.guess.as_deref(), &word.unsure_letters), (&None, Some(guess), &unsure));
        assert_eq!(word.alternatives[0].word, guess);
    }
    let hidden = &read("bbb-___-nnn", &[])[0];
    assert_eq!((&hidden.word, &hidden.unsure_letters[..]), (&None, &[1][..]));
}

#[test]
fn the_prior_chooses_between_like_letters_and_does_not_outvote_a_clear_one() {
    assert_eq!(shown(&read("qqq-???-iii", &[])), ["Qui"]);
    assert_eq!(shown(&read("qqq-!!!-iii", &[])), ["Qvi"]);
}

#[test]
fn a_shape_that_is_both_a_letter_and_a_digit_follows_its_neighbours() {
    assert_eq!(shown(&read("%%%-lll-eee.....333-%%%", &[])), ["Ole", "30"]);
}

#[test]
fn a_lone_letter_replaces_only_a_sign_that_has_no_word() {
    assert_eq!(shown(&read("..cccccccc", &[sign(None, 1..12)])), ["c"]);
    assert_eq!(shown(&read("..cccccccc", &[sign(Some("cup"), 1..10)])), ["cup"]);
    assert!(read("..cccccccc", &[]).is_empty());
}

#[test]
fn a_taught_name_sign_wins_over_its_initials_but_not_over_a_whole_word() {
    let taught = [Sign { kind: Kind::Taught, ..sign(Some("Jo"), 0..7) }];
    assert_eq!(shown(&read("jjj-bbb", &taught)), ["Jo"]);
    assert_eq!(shown(&read("jjj-ooo-hhh-nnn", &taught)), ["John"]);
}

#[test]
fn a_hand_that_stays_up_does_not_keep_its_word_waiting() {
    let read = read(&format!("aaa-{}", "l".repeat(900)), &[]);
    assert_eq!(shown(&read), ["Al"]);
    assert!(read[0].decided < Duration::from_secs(4));
}

#[test]
fn spelling_that_never_pauses_is_given_out_in_parts_with_no_letter_lost() {
    let read = read(&"aaaaaaaaaaaaaaaaaaa-".repeat(30), &[]);
    assert_eq!(read.iter().map(|word| word.shown().len()).collect::<Vec<_>>(), [20, 10]);
}

#[test]
fn a_word_is_provisional_while_it_is_spelled() {
    let mut words: Vec<_> = steps("eee-vvv-aaa", &[]).into_iter().filter_map(|step| step.provisional?.word).collect();
    words.dedup();
    assert_eq!(words, ["Ev", "Eva"]);
}

#[test]
fn an_isolated_sign_is_spelling_only_if_that_fills_it_and_is_the_better_reading() {
    let rival = |ticks: &str, kind, confidence: f32| {
        let mut merger = merger();
        merger.revise(ticks.len(), rows(ticks).collect());
        merger.rival_of(Sign { confidence, kind, ..sign(Some("cup"), 0..15) }, confidence > 0.75).shown().to_owned()
    };
    assert_eq!(rival("..ccccccccccc..", Kind::Known, 0.8), "c");
    assert_eq!(rival("..ccccccccccc..", Kind::Taught, 0.8), "cup");
    assert_eq!(rival("..ccc..........", Kind::Known, 0.3), "cup");
    assert_eq!(rival("..???????????..", Kind::Known, 0.6), "cup");
    assert_eq!(rival("..***********..", Kind::Known, 0.1), "s");
    assert_eq!(rival("..55555555555..", Kind::Known, 0.3), "cup");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 48, ..ProptestConfig::default() })]

    #[test]
    fn whatever_the_hand_does_signs_come_in_order_and_none_starts_before_what_was_settled(
        ticks in "(\\.{1,7}|a{1,4}|\\?\\?|-|\\*{1,3}|_){1,16}",
        lengths in prop::collection::vec((2_u32..9, any::<bool>()), 0..6),
    ) {
        let (mut end, mut signs) = (0, Vec::new());
        for (length, is_named) in lengths {
            signs.push(sign(is_named.then_some("word"), end..end + length));
            end += length;
        }
        let mut reached = Duration::ZERO;
        for step in steps(&ticks, &signs) {
            for sign in step.finished {
                prop_assert!(reached <= sign.start && sign.start <= sign.end && sign.end <= sign.decided);
                prop_assert!((0.0..=1.0).contains(&sign.confidence));
                reached = sign.end;
            }
            reached = reached.max(step.settled);
        }
    }
}
