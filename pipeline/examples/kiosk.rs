//! Measures the kiosk on WLASL100's held-out videos: what it accepts, and what it advises when one thing about a
//! right attempt is changed. Each trial is logged on standard error.
//!
//! `cargo run --release --example kiosk -- CLIPS_TSV FOLDER tune|score [EVERY [PACK]]`
//!
//! The folder holds each clip as `.pose` or `.mp4`. `score` takes the signers that the pack never learned from, and
//! `tune` the other signers' validation clips. With `EVERY`, only one clip in so many is changed.

use std::{collections::BTreeMap, env, error::Error, fs, ops::ControlFlow, path::Path, time::Duration};

use glam::Vec2;
use polysign_pipeline::{
    Event, Pipeline,
    coaching::{Advice, Attempt, Coach, Lifting, Verdict},
    inference::{DeviceRequest, Runtime},
    landmarks::{LEFT, Landmarks},
    signs::{Pack, Sign, Style},
    source::{
        self,
        animations::{self, Animation},
    },
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const UNSEEN_SIGNERS: [&str; 5] = ["20", "52", "56", "88", "118"];
/// Each clip is also shown when this many other words are asked for.
const OTHER_WORDS: usize = 5;
/// How far a sign is moved, in shoulder widths: about from the forehead to the neck.
const MOVED: f32 = 0.6;

#[derive(Default)]
struct Tally {
    trials: usize,
    accepted: usize,
    right_advice: usize,
    other_advice: usize,
}

#[derive(Default)]
struct Tallies(BTreeMap<&'static str, Tally>);

impl Tallies {
    fn add(
        &mut self,
        kind: &'static str,
        [clip, word]: [&str; 2],
        verdict: Option<&Verdict>,
        expected: Option<Advice>,
    ) {
        let tally = self.0.entry(kind).or_default();
        let (chance, advice) = verdict.map_or((0.0, None), |verdict| (verdict.chance, verdict.advice));
        let place = verdict.zip(animations::find(word)).map(|(verdict, model)| verdict.attempt.misplacement(model).y);
        eprintln!("{kind}\t{clip}\t{word}\t{chance}\t{}\t{advice:?}", place.unwrap_or(f32::NAN));
        tally.trials += 1;
        tally.accepted += usize::from(verdict.is_some_and(Verdict::is_right));
        if advice.is_some() {
            *if advice == expected { &mut tally.right_advice } else { &mut tally.other_advice } += 1;
        }
    }
}

/// The frames, and the tries in them: the reader's signs, and any other lifting of the hands.
fn watch(pipeline: &mut Pipeline, path: &Path) -> Result<(Vec<Landmarks>, Vec<Sign>)> {
    let (mut frames, mut signs) = (Vec::new(), Vec::new());
    pipeline.run(source::open(path)?, Style::Recording, |event| {
        match event {
            Event::Frame(_, landmarks) => frames.push(landmarks),
            Event::Utterance(utterance) if utterance.is_final => signs.extend(utterance.signs),
            Event::Utterance(_) => {}
        }
        ControlFlow::Continue(())
    })?;
    let (mut lifting, rest) = (Lifting::default(), Landmarks { time: Duration::from_hours(1), ..Landmarks::default() });
    for lifted in frames.iter().chain([&rest]).filter_map(|frame| lifting.watch(frame)) {
        if signs.iter().all(|sign| sign.end <= lifted.start || sign.start >= lifted.end) {
            signs.push(Sign { start: lifted.start, end: lifted.end, ..Sign::default() });
        }
    }
    signs.sort_by_key(|sign| sign.start);
    Ok((frames, signs))
}

/// As the kiosk does: each sign is judged as it ends, until one is right.
fn ask(coach: &mut Coach, word: &str, frames: &[Landmarks], signs: &[Sign]) -> Result<Option<Verdict>> {
    let mut best: Option<Verdict> = None;
    for count in 1..=signs.len() {
        let verdict = coach.judge(word, frames, &signs[..count])?;
        best = [best, verdict].into_iter().flatten().max_by(|a, b| a.chance.total_cmp(&b.chance));
        if best.as_ref().is_some_and(Verdict::is_right) {
            break;
        }
    }
    Ok(best)
}

/// The attempt with one thing changed, and the advice that would undo it. `other` is some other word's sign.
fn spoiled(attempt: &Attempt, other: &Animation) -> Vec<(&'static str, Attempt, Option<Advice>)> {
    let mut spoiled = vec![
        ("too low", attempt.moved(Vec2::Y * MOVED), Some(Advice::Higher)),
        ("too high", attempt.moved(Vec2::NEG_Y * MOVED), Some(Advice::Lower)),
        ("another sign's hand shape", attempt.shaped_like(other), Some(Advice::HandShape)),
        ("another sign's movement", attempt.moving_like(other), None),
        ("no mouthing", attempt.without_mouthing(), None),
    ];
    match (attempt.uses_both_hands(), other.at(0.0).hands[LEFT].is_some()) {
        (true, false) => spoiled.push(("a hand too few", attempt.with_other_hand_of(other), Some(Advice::BothHands))),
        (false, true) => spoiled.push(("a hand too many", attempt.with_other_hand_of(other), Some(Advice::OneHand))),
        _ => {}
    }
    spoiled
}

fn main() -> Result<()> {
    let args: Vec<_> = env::args().skip(1).collect();
    let [table, folder, part, rest @ ..] = &args[..] else { return Err("give CLIPS_TSV FOLDER tune|score".into()) };
    let every = rest.first().map_or(Ok(1), |every| every.parse())?;
    let table = fs::read_to_string(table)?;
    let rows = table.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let videos: Vec<_> = rows.filter(|row| row.get(8) == Some(&"1")).collect();
    let mut words: Vec<_> = videos.iter().map(|row| row[1]).collect();
    words.sort_unstable();
    words.dedup();
    let is_wanted = |row: &&Vec<&str>| {
        let is_unseen = UNSEEN_SIGNERS.contains(&row[3]);
        if part == "score" { is_unseen } else { !is_unseen && row[2] == "val" }
    };

    let (runtime, pack) = (
        Runtime::start(DeviceRequest::Auto)?,
        rest.get(1).map_or_else(Pack::bundled, |folder| Pack::open(folder.as_ref()))?,
    );
    let (mut pipeline, mut coach) = (Pipeline::new(&runtime, &pack)?, Coach::new(&runtime, &pack)?);
    pipeline.controls().set_measures_shares(false);
    let mut tallies = Tallies::default();
    for (index, row) in videos.iter().filter(is_wanted).enumerate() {
        let (clip, word) = (row[0], row[1]);
        let [pose, video] = ["pose", "mp4"].map(|kind| Path::new(folder).join(clip).with_extension(kind));
        let (frames, signs) = watch(&mut pipeline, if pose.exists() { &pose } else { &video })?;
        let verdict = ask(&mut coach, word, &frames, &signs)?;
        tallies.add("the sign", [clip, word], verdict.as_ref(), None);

        let others = words.iter().cycle().skip(31 * index % words.len()).step_by(7);
        let mut others = others.filter(|other| !pack.vocabulary.same_sign(word, other));
        for other in others.by_ref().take(OTHER_WORDS) {
            let verdict = ask(&mut coach, other, &frames, &signs)?;
            tallies.add("another sign", [clip, other], verdict.as_ref(), None);
        }
        let is_copy = |it: &Verdict| {
            it.is_right() && it.advice.is_none() && animations::find(word).is_some() && index % every == 0
        };
        if let Some((right, other)) = verdict.filter(is_copy).zip(others.find_map(|other| animations::find(other))) {
            for (kind, attempt, expected) in spoiled(&right.attempt, other) {
                tallies.add(kind, [clip, word], Some(&coach.compare(word, attempt)?), expected);
            }
        }
    }
    println!("| Shown | Trials | Accepted | Right advice | Other advice |\n|---|---|---|---|---|");
    for (kind, Tally { trials, accepted, right_advice, other_advice }) in tallies.0 {
        let share = 100.0 * accepted as f32 / trials as f32;
        println!("| {kind} | {trials} | {accepted} ({share:.1}%) | {right_advice} | {other_advice} |");
    }
    Ok(())
}
