//! Finding and keeping the signer in pictures that make it hard.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use glam::Vec2;
use polysign_pipeline::{
    Pipeline,
    landmarks::{LEFT, Landmarks, RIGHT, joint},
    signs::Pack,
    source,
};
use tempfile::tempdir;

use crate::support::{Run, assert_says, book, corpus, polysign, runtime, video, words};

/// Makes a video from BOOK, which is input 0, and DRINK by another signer.
fn composed(folder: &Path, name: &str, filters: &str) -> Option<PathBuf> {
    let (mut command, output) = (Command::new("ffmpeg"), folder.join(name));
    command.args(["-nostdin", "-v", "error", "-i"]).arg(book()?).arg("-i").arg(video("69302")?);
    command.args(["-filter_complex", filters, "-crf", "12", "-preset", "ultrafast"]).arg(&output).succeeds();
    Some(output)
}

/// The larger, on the left, signs BOOK, and the other DRINK at the same time.
pub fn two_signers(folder: &Path) -> Option<PathBuf> {
    composed(
        folder,
        "two.mp4",
        "[0]trim=0.6,setpts=PTS-STARTPTS,scale=480:480[a];[1]scale=380:380,pad=400:480:10:100[b];[a][b]hstack",
    )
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
    // The other begins to sign half a second sooner.
    let enters = "[0]scale=400:400,pad=1000:520:0:120[a];[1]scale=520:520[b];[a][b]overlay=x='max(420,1000-1200*t)'";
    let behind = "[1]scale=330:330,pad=760:480:400:0[b];[0]scale=480:480[a];[b][a]overlay";
    for (name, filters) in [("enters.mp4", enters), ("behind.mp4", behind)] {
        let Some(video) = composed(folder.path(), name, filters) else { return };
        let across =
            |frame: &Landmarks| frame.body.as_ref().map(|body| body.points[joint::NOSE].x / frame.size.x as f32);
        assert!(tracked(&video, None)[31..48].iter().all(|frame| across(frame).is_some_and(|x| x < 0.45)), "{name}");
        let chosen = tracked(&video, Some(Vec2::new(0.72, 0.4)));
        assert!(
            chosen.iter().filter_map(across).all(|x| x > 0.55) && across(chosen.last().unwrap()).is_some(),
            "{name}"
        );
    }
}

/// Filters that make a signer stand still for some seconds, sign, and stand still again.
fn waiting(before: f32, after: f32) -> String {
    format!("tpad=start_mode=clone:start_duration={before}:stop_mode=clone:stop_duration={after}")
}

/// Each caption's words.
fn captions(command: &mut Command) -> Vec<String> {
    command.args(["--to", "signs"]).succeeds().lines().map(str::to_owned).collect()
}

#[test]
fn whoever_signs_is_followed_past_larger_people_who_do_not() {
    let folder = tempdir().unwrap();
    let (signer, idle) = (format!("[0]{}", waiting(0.4, 0.0)), "[1]trim=end_frame=1,tpad=stop=-1:stop_mode=clone");
    let news = format!("{idle},scale=720:720,pad=1280:720[a];{signer}[b];[a][b]overlay=980:430:shortest=1");
    let call = format!(
        "{idle},scale=340:340,pad=640:360:150:10,split=3[a][b][c];{signer},scale=300:300,pad=640:360:170:30[d];\
         [a][b][d][c]xstack=4:layout=0_0|w0_0|0_h0|w0_h0:shortest=1"
    );
    for (name, filters) in [("news.mp4", news), ("call.mp4", call)] {
        let Some(video) = composed(folder.path(), name, &filters) else { return };
        assert_eq!(captions(polysign("translate").arg(video)), ["Book."], "{name}");
    }
}

#[test]
fn people_who_take_turns_get_a_caption_each_unless_one_is_chosen() {
    let folder = tempdir().unwrap();
    let (first, second) = (waiting(0.0, 1.6), waiting(2.0, 0.0));
    let filters = format!("[0]{first},scale=400:400[a];[1]{second},scale=400:400[b];[a][b]hstack");
    let Some(video) = composed(folder.path(), "turns.mp4", &filters) else { return };
    assert_eq!(captions(polysign("translate").arg(&video)), ["Book.", "Drink."]);
    assert_eq!(captions(polysign("translate").arg(&video).args(["--signer", "25,30"])), ["Book."]);
    // The choice holds for every input.
    let results = polysign("translate").args([&video; 3]).args(["--signer", "75,30"]).json();
    assert_eq!(results.iter().map(words).collect::<Vec<_>>(), [["drink"]; 3]);
}

#[test]
fn a_hand_that_is_out_of_the_picture_is_not_laid_on_the_other() {
    let Some(data) = corpus() else { return };
    let frames = tracked(&data.join("../cases/edge.mp4"), None);
    // The left hand shows for a moment before these frames, at the picture's edge.
    assert!(frames[16..56].iter().all(|frame| frame.hands[LEFT].is_none() && frame.hands[RIGHT].is_some()));
}

#[test]
fn a_person_whose_hands_cannot_be_seen_is_not_said_to_have_made_no_sign() {
    let folder = tempdir().unwrap();
    // Everything from the chest down is one dark colour, as black gloves are before a black shirt.
    let filters = "[0]drawbox=y=ih*0.45:color=0x202020:t=fill";
    let Some(video) = composed(folder.path(), "gloves.mp4", filters) else { return };
    assert_says(&polysign("translate").arg(video).given("").1, "a person was seen, but not their hands");
    let nobody = composed(folder.path(), "nobody.mp4", "[0]drawbox=color=gray:t=fill").unwrap();
    assert_says(&polysign("translate").arg(nobody).given("").1, "no signing was seen");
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
