//! Subtitles one talk from its known English, by keyboard, and counts what that costs.

use std::{
    fs::{self, File},
    ops::Range,
    path::Path,
    time::Duration,
};

use eframe::egui::{Event, Key, Modifiers};
use egui_kittest::kittest::{NodeT, Queryable};
use polysign_pipeline::{
    landmarks::Landmarks,
    source::{self, Moment, pose_file::Writer},
};
use serde_json::Value;

use crate::driver::App;

/// A boundary that is this near, in seconds, needs no move.
const NEAR: f64 = 0.5;

/// Joins the talk's clips in their order. Each sentence's times are its clip's.
fn stitch(table: &Path, talk: &str, poses: &Path, output: &Path) -> Vec<(Range<f64>, String)> {
    let table = fs::read_to_string(table).unwrap();
    let mut rows: Vec<Vec<_>> =
        table.lines().map(|row| row.split('\t').collect()).filter(|row: &Vec<_>| row[2] == talk).collect();
    rows.sort_by_key(|row| {
        row[0].split_once(talk).unwrap().1.split(['_', '-']).nth(1).unwrap().parse::<u32>().unwrap()
    });
    let (mut writer, mut start, mut sentences) = (Writer::new().unwrap(), Duration::ZERO, Vec::new());
    for row in rows {
        let clip = source::open(&poses.join(Path::new(row[0]).with_extension("pose").file_name().unwrap())).unwrap();
        let end = start + clip.duration().unwrap();
        for moment in clip {
            let Ok(Moment::Tracked(landmarks)) = moment else { panic!("{} is not tracked", row[0]) };
            writer.push(&Landmarks { time: start + landmarks.time, ..landmarks }).unwrap();
        }
        sentences.push((start.as_secs_f64()..end.as_secs_f64(), row[4].to_owned()));
        start = end;
    }
    writer.finish(&mut File::create(output).unwrap()).unwrap();
    sentences
}

/// Each caption's start, end and text, once the review is saved.
fn captions(app: &mut App, home: &Path) -> Vec<(f64, f64, String)> {
    app.wait_until("a save", |app| app.0.query_by_label("Saved").is_some());
    let json = |path: &Path| serde_json::from_slice::<Value>(&fs::read(path).unwrap()).unwrap();
    let review = json(Path::new(json(&home.join("settings.json"))["recent"][0]["project"].as_str().unwrap()));
    let captions = review["tracks"][0]["lines"].as_array().unwrap().iter().map(|line| &line["caption"]);
    captions
        .map(|it| (it["start"].as_f64().unwrap(), it["end"].as_f64().unwrap(), it["text"].as_str().unwrap().to_owned()))
        .collect()
}

fn position(app: &App) -> f64 {
    let label = app.0.get_by_label_contains("Position: ").accesskit_node().label().unwrap();
    label["Position: ".len()..].split(':').fold(0.0, |total, part| 60.0 * total + part.parse::<f64>().unwrap())
}

pub fn run(home: &Path, table: &Path, talk: &str, poses: &Path) {
    let recording = home.join("talk.pose");
    let sentences = stitch(table, talk, poses, &recording);
    let mut app = App::open(home, &["--mode", "review", "--source", recording.to_str().unwrap()]);
    app.wait_for("Captioning");
    while app.shows("Captioning") {
        std::thread::sleep(Duration::from_millis(200));
        app.0.step();
    }
    let cut = captions(&mut app, home);
    let in_place = |(times, _): &(Range<f64>, String)| {
        usize::from(cut.iter().any(|it| (it.0 - times.start).abs() <= NEAR))
            + usize::from(cut.iter().any(|it| (it.1 - times.end).abs() <= NEAR))
    };
    let (unmoved, boundaries) = (sentences.iter().map(in_place).sum::<usize>(), 2 * sentences.len());
    println!(
        "{} sentences, cut into {} captions: {unmoved} of {boundaries} boundaries need no move",
        sentences.len(),
        cut.len()
    );

    let mut keys = 0;
    let mut press = |app: &mut App, modifiers, key| {
        keys += 1;
        // The playhead moves on in each frame, so the key must come in the next.
        app.press_for_one_frame(modifiers, key);
        app.0.run_steps(3);
    };
    for (place, (times, text)) in sentences.iter().enumerate() {
        let mut typed = captions(&mut app, home);
        let mut later = typed.split_off(place);
        let start = typed.last().map_or(0.0, |last| last.1);
        if later.first().is_none_or(|next| next.0 > (times.start + NEAR).max(start + 0.1)) {
            // The playhead must be at the end of the sentence before, where this one starts.
            if position(&app) < start - 0.15 {
                press(&mut app, Modifiers::NONE, Key::F5);
                app.wait_until("the caption's end", |app| !app.shows("Pause"));
            }
            if place > 0 {
                press(&mut app, Modifiers::NONE, Key::Escape);
            }
            press(&mut app, Modifiers::NONE, Key::N);
            later = captions(&mut app, home).split_off(place);
        }
        press(&mut app, Modifiers::NONE, Key::Enter);
        let is_near = |index: usize| later.get(index).is_some_and(|it| (it.1 - times.end).abs() <= NEAR);
        if is_near(1) && !is_near(0) {
            press(&mut app, Modifiers::COMMAND, Key::M);
        } else if !is_near(0) {
            let has_ended = |app: &App| position(app) >= times.end - 0.15;
            while !has_ended(&app) {
                if !app.shows("Pause") {
                    press(&mut app, Modifiers::COMMAND, Key::Space);
                }
                app.wait_until("the sentence's end", |app| has_ended(app) || !app.shows("Pause"));
            }
            press(&mut app, Modifiers::COMMAND, Key::Enter);
        }
        app.wait_until("the caption's end", |app| !app.shows("Pause"));
        app.0.input_mut().events.push(Event::Text(text.clone()));
        app.0.run_steps(3);
    }
    let done = captions(&mut app, home);
    let is_right = |((times, text), it): &(&(Range<f64>, String), &(f64, f64, String))| {
        *text == it.2 && (it.0 - times.start).abs() <= NEAR && (it.1 - times.end).abs() <= NEAR
    };
    let (right, each) =
        (sentences.iter().zip(&done).filter(is_right).count(), f64::from(keys) / sentences.len() as f64);
    println!(
        "{each:.2} keys a caption besides its text; {right} of {} captions then have their text and times",
        sentences.len()
    );
}
