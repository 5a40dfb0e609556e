//! Finding and keeping one signer in pictures that make it hard.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use glam::Vec2;
use polysign_pipeline::{
    Pipeline,
    landmarks::{Landmarks, joint},
    signs::Pack,
    source,
};
use tempfile::tempdir;

use crate::support::{Run, book, corpus, polysign, runtime, video, words};

/// Makes a video from BOOK, which is input 0, and DRINK by another signer.
fn composed(folder: &Path, name: &str, filters: &str) -> Option<PathBuf> {
    let (mut command, output) = (Command::new("ffmpeg"), folder.join(name));
    command.args(["-nostdin", "-v", "error", "-i"]).arg(book()?).arg("-i").arg(video("69302")?);
    command.args(["-filter_complex", filters, "-crf", "12", "-preset", "ultrafast"]).arg(&output).succeeds();
    Some(output)
}

/// The larger, on the left, signs BOOK, and the other DRINK.
pub fn two_signers(folder: &Path) -> Option<PathBuf> {
    composed(folder, "two.mp4", "[0]scale=480:480[a];[1]scale=380:380,pad=400:480:10:100[b];[a][b]hstack")
}

fn tracked(video: &Path, choice: Option<Vec2>) -> Vec<Landmarks> {
    let mut pipeline = Pipeline::new(&runtime(), &Pack::bundled().unwrap()).unwrap();
    choice.inspect(|&point| pipeline.controls().choose_signer(point));
    pipeline.track(source::open(video).unwrap()).map(Result::unwrap).collect()
}

#[test]
fn a_signer_in_an_inset_a_dim_room_or_after_a_cut_is_found_and_followed() {
    let folder = tempdir().unwrap();
    for (index, (filters, expected)) in [
        ("[0]tpad=start=50:start_mode=clone,pad=1920:1080:1640:800:darkblue", &["book"][..]),
        ("[0]tpad=start=50:start_mode=clone,pad=1280:720:20:20:gray", &["book"]),
        ("[0]scale=512:512,lutrgb=r=val/6:g=val/6:b=val/6,noise=alls=4:allf=t", &["book"]),
        ("[0]scale=480:480,pad=960:480:0:0[a];[1]scale=400:400,pad=960:480:540:80[b];[a][b]concat", &["book", "drink"]),
    ]
    .into_iter()
    .enumerate()
    {
        let Some(video) = composed(folder.path(), &format!("{index}.mp4"), filters) else { return };
        assert_eq!(words(&polysign("translate").arg(video).json()[0]), expected, "{filters}");
    }
}

#[test]
fn the_signer_is_kept_when_another_enters_or_stands_behind_until_the_other_is_chosen() {
    let folder = tempdir().unwrap();
    let enters = "[0]scale=400:400,pad=1000:520:0:120[a];[1]scale=520:520[b];[a][b]overlay=x='max(420,1000-1200*t)'";
    let behind = "[1]scale=330:330,pad=760:480:400:0[b];[0]scale=480:480[a];[b][a]overlay";
    for (name, filters) in [("enters.mp4", enters), ("behind.mp4", behind)] {
        let Some(video) = composed(folder.path(), name, filters) else { return };
        let across =
            |frame: &Landmarks| frame.body.as_ref().map(|body| body.points[joint::NOSE].x / frame.size.x as f32);
        assert!(tracked(&video, None).iter().all(|frame| across(frame).is_some_and(|x| x < 0.45)), "{name}");
        assert_eq!(words(&polysign("translate").arg(&video).json()[0]), ["book"], "{name}");
        let chosen = tracked(&video, Some(Vec2::new(0.72, 0.4)));
        assert!(
            chosen.iter().filter_map(across).all(|x| x > 0.55) && across(chosen.last().unwrap()).is_some(),
            "{name}"
        );
    }
}

#[test]
fn hands_that_were_hidden_are_back_within_three_frames_and_on_their_own_sides() {
    let (folder, Some(book)) = (tempdir().unwrap(), book()) else { return };
    let plain = tracked(&book, None);
    let middle = plain.iter().position(|frame| frame.hands.iter().all(Option::is_some)).unwrap() + 8;
    for (index, cover) in ["y=100:h=156", "y=0:h=256"].iter().enumerate() {
        let filters =
            format!("[0]drawbox=x=0:w=256:{cover}:color=black:t=fill:enable='between(n,{middle},{})'", middle + 3);
        let frames = tracked(&composed(folder.path(), &format!("{index}.mp4"), &filters).unwrap(), None);
        let wrists = |frame: &Landmarks| frame.hands.map(|hand| hand.map(|hand| hand[0].truncate()));
        for (ours, expected) in wrists(&frames[middle + 6]).into_iter().zip(wrists(&plain[middle + 6])) {
            assert!(ours.is_some_and(|ours| ours.distance(expected.unwrap()) < 12.0), "{cover}: {ours:?}");
        }
    }
}

#[test]
fn hands_that_cross_and_touch_in_fluent_signing_never_swap() {
    let Some(data) = corpus() else { return };
    let frames = tracked(&data.join("how2sign/0-JkwZ9o4Q_11-5.mp4"), None);
    let middles = |frame: &Landmarks| Some([frame.hands[0]?[9].truncate(), frame.hands[1]?[9].truncate()]);
    let pairs: Vec<_> = frames.windows(2).filter_map(|pair| middles(&pair[0]).zip(middles(&pair[1]))).collect();
    assert!(pairs.len() * 10 > frames.len() * 8);
    for ([left, right], [next_left, next_right]) in pairs {
        assert!(
            left.distance(next_left) + right.distance(next_right)
                < left.distance(next_right) + right.distance(next_left) + 20.0
        );
    }
}
