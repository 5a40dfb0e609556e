//! Reading and writing `.pose` files.

use std::{fs, io::Cursor, path::Path, time::Duration};

use polysign_pipeline::{landmarks::Landmarks, source::pose_file::Reader};
use proptest::{prelude::*, test_runner::RngSeed};
use tempfile::tempdir;

use crate::support::{
    DEMO, DEMO_SIGNS, Run, assert_says, book, corpus, landmarks_of, polysign, signs, words, write_pose,
};

#[test]
fn a_tracked_file_reads_as_its_video_does() {
    let Some(book) = book() else { return };
    let folder = tempdir().unwrap();
    let pose = folder.path().join("book.pose");
    polysign("track").arg(&book).arg("--out").arg(&pose).succeeds();
    let results = polysign("translate").args([book, pose]).json();
    let [video, tracked] = [0, 1].map(|index| signs(&results[index])[0]);
    assert_eq!(
        [&video["sign"], &video["start"], &video["end"]],
        [&tracked["sign"], &tracked["start"], &tracked["end"]]
    );
    assert!((video["confidence"].as_f64().unwrap() - tracked["confidence"].as_f64().unwrap()).abs() < 1e-3);
}

#[test]
fn body_and_hands_alone_are_enough_and_the_mouth_channel_is_then_empty() {
    let folder = tempdir().unwrap();
    let faceless = landmarks_of(DEMO).into_iter().map(|frame| Landmarks { face: None, ..frame });
    let result = &polysign("translate").arg(write_pose(folder.path().join("faceless.pose"), faceless)).json()[0];
    assert_eq!(words(result), DEMO_SIGNS);
    assert_eq!(signs(result)[0]["channels"]["mouth"], serde_json::json!({"share": 0.0, "times": [], "attention": []}));
}

#[test]
fn depth_in_pixels_reads_as_depth_in_widths_does() {
    let (folder, frames) = (tempdir().unwrap(), landmarks_of(DEMO));
    // The writer divides depth by the width, so this leaves pixels in the file.
    let deep = frames.iter().map(|frame| {
        let scale = glam::Vec3::new(1.0, 1.0, frame.size.x as f32);
        Landmarks { hands: frame.hands.map(|hand| hand.map(|hand| hand.map(|point| point * scale))), ..frame.clone() }
    });
    let read = landmarks_of(write_pose(folder.path().join("pixels.pose"), deep));
    let points =
        |frames: &[Landmarks]| frames.iter().flat_map(|frame| frame.hands).flatten().flatten().collect::<Vec<_>>();
    assert!(points(&frames).iter().any(|point| point.z.abs() > 10.0));
    assert!(points(&read).iter().zip(points(&frames)).all(|(a, b)| a.distance(b) < 0.01));
}

#[test]
fn an_uneven_recording_keeps_its_timing() {
    let (folder, frames) = (tempdir().unwrap(), landmarks_of(DEMO));
    let uneven =
        frames.into_iter().enumerate().filter(|(index, frame)| index % 2 == 0 || frame.time > Duration::from_secs(8));
    let uneven = write_pose(folder.path().join("uneven.pose"), uneven.map(|(_, frame)| frame));
    let results = polysign("translate").arg(DEMO).arg(uneven).json();
    assert_eq!(words(&results[1]), DEMO_SIGNS);
    for (even, uneven) in signs(&results[0]).into_iter().zip(signs(&results[1])) {
        assert!((even["start"].as_f64().unwrap() - uneven["start"].as_f64().unwrap()).abs() < 0.2);
    }
}

#[test]
fn frames_too_far_apart_give_the_reason_and_no_invented_words() {
    let (folder, frames) = (tempdir().unwrap(), landmarks_of(DEMO));
    let every = |step| write_pose(folder.path().join(format!("{step}.pose")), frames.iter().step_by(step).cloned());
    for step in [24, 12, 8, 6] {
        let (captions, notes) = polysign("translate").arg(every(step)).given("");
        assert_eq!(captions, "", "every {step}");
        assert_says(&notes, "its frames are too far apart to show signing, which needs 5 or more a second");
    }
    assert_eq!(words(&polysign("translate").arg(every(2)).json()[0]), DEMO_SIGNS);
}

#[test]
fn other_peoples_files_are_read_or_refused_by_their_layout() {
    let Some(data) = corpus() else { return };
    let partial = landmarks_of(data.join("formats/mediapipe.pose"));
    assert_eq!((partial.len(), partial[24].time), (170, Duration::from_secs(1)));
    assert!((partial[85].body.as_ref().unwrap().points[11].x - 872.234).abs() < 0.01);
    assert_eq!(landmarks_of(data.join("letters/moving/j.pose")).len(), 25);
    for name in ["openpose", "example"] {
        let error = polysign("translate").arg(data.join(format!("formats/{name}.pose"))).fails().1;
        assert_says(&error, "its layout (pose_keypoints_2d, ");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_file_is_refused_or_read_to_its_end(
        damage in prop::collection::vec((0_usize..1400, any::<u8>()), 0..4), cut in prop::option::of(0_usize..5000),
    ) {
        let mut bytes = fs::read(DEMO).unwrap();
        for &(at, byte) in &damage {
            bytes[at] = byte;
        }
        bytes.truncate(cut.unwrap_or(usize::MAX));
        match Reader::new(Cursor::new(bytes), Path::new("damaged.pose")) {
            Ok(mut frames) => prop_assert!(frames.all(|frame| frame.is_ok()) && (cut.is_none() || !damage.is_empty())),
            Err(_) => prop_assert!(cut.is_some() || !damage.is_empty()),
        }
    }
}
