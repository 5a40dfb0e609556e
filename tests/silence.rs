//! What must get no caption.

use std::time::Duration;

use polysign_pipeline::landmarks::Landmarks;
use tempfile::tempdir;

use crate::support::{DEMO, Run, corpus, ffmpeg, landmarks_of, polysign, words, write_pose};

#[test]
fn an_empty_picture_gets_no_caption() {
    let folder = tempdir().unwrap();
    for (index, picture) in ["color=black", "color=gray", "testsrc2"].into_iter().enumerate() {
        let video = ffmpeg("-f lavfi", picture, "-t 3", folder.path().join(format!("{index}.mp4")));
        assert_eq!(polysign("translate").arg(&video).succeeds(), "");
        assert_eq!(polysign("translate").arg(&video).arg("--isolated").succeeds(), "");
    }
}

#[test]
fn a_creased_curtain_is_not_a_person() {
    let Some(data) = corpus() else { return };
    let folder = tempdir().unwrap();
    let studio = data.join("how2sign/20g7MG8K1U_1-8.mp4");
    let curtain = ffmpeg("", studio, "-t 3 -vf crop=400:720:0:0", folder.path().join("curtain.mp4"));
    assert_eq!(polysign("translate").arg(curtain).arg("--isolated").succeeds(), "");
}

#[test]
fn a_signer_at_rest_gets_no_caption() {
    let Some(data) = corpus() else { return };
    let folder = tempdir().unwrap();
    // Signers whose hands rest out of view, in view at their sides, and clasped.
    for clip in ["07099", "57935", "07091", "50051"] {
        let hold = "-vf trim=end_frame=2,loop=60:2,setpts=N/25/TB,noise=alls=6:allf=t";
        let video =
            ffmpeg("", data.join(format!("wlasl/video/{clip}.mp4")), hold, folder.path().join(format!("{clip}.mp4")));
        assert_eq!(polysign("translate").arg(video).succeeds(), "", "{clip}");
    }
}

#[test]
fn hands_that_stay_raised_and_still_get_no_caption() {
    let (folder, demo) = (tempdir().unwrap(), landmarks_of(DEMO));
    let raised = demo.iter().filter(|frame| frame.hands[1].is_some()).step_by(25);
    let held = raised.enumerate().map(|(index, frame)| {
        let frames = (0..150).map(|tick| Landmarks { time: Duration::from_millis(40 * tick), ..frame.clone() });
        write_pose(folder.path().join(format!("{index}.pose")), frames)
    });
    let results = polysign("translate").args(held).json();
    assert!(results.len() > 5);
    assert_eq!(results.iter().flat_map(words).collect::<Vec<_>>(), [""; 0]);
}
