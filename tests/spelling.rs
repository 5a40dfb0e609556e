//! Fingerspelling, joined from one signer's single letters.

use glam::Vec3;
use polysign_pipeline::landmarks::{HAND_POINTS, Landmarks};
use serde_json::json;
use tempfile::tempdir;

use crate::support::{Run, corpus, demo_between, landmarks_of, polysign, retimed, signs, words, write_pose};

type Hand = [Vec3; HAND_POINTS];

/// That signer's hand in the middle of a letter, from its wrist and in shoulder widths.
fn shape_of(letter: char) -> Option<Hand> {
    let frames = landmarks_of(corpus()?.join(format!("letters/moving/{letter}.pose")));
    let hand = frames[frames.len() / 2].hands.into_iter().flatten().min_by(|a, b| a[0].y.total_cmp(&b[0].y))?;
    Some(hand.map(|point| (point - hand[0]) / hand[0].distance(hand[9]) * 0.26))
}

fn shapes_of(word: &str) -> Option<Vec<Hand>> {
    word.chars().map(shape_of).collect()
}

/// The demo's signer spells with these shapes, at three letters a second. A doubled letter slides.
fn spelled(letters: &[Hand], side: usize) -> Vec<Landmarks> {
    let rest = demo_between(0.0, 0.1).remove(0);
    let body = rest.body.as_ref().unwrap();
    let (neck, width) = (body.points[11].midpoint(body.points[12]), body.shoulder_width());
    let (mirror, mut shapes, mut outward) = (Vec3::new(if side == 1 { 1.0 } else { -1.0 }, 1.0, 1.0), Vec::new(), 0.0);
    for (index, hand) in letters.iter().enumerate() {
        outward += if letters[..index].last() == Some(hand) { 0.14 } else { 0.0 };
        shapes.push(hand.map(|point| neck + (point + Vec3::new(-0.5 - outward, 0.15, 0.0)) * mirror * width));
    }
    let frames = (0..8 * shapes.len() + 4).map(|frame| {
        let (index, phase) = ((frame / 8).min(shapes.len() - 1), (frame % 8) as f32);
        let (from, to, mut hands) = (shapes[index], shapes[(index + 1).min(shapes.len() - 1)], [None; 2]);
        hands[side] = Some(std::array::from_fn(|joint| from[joint].lerp(to[joint], ((phase - 4.0) / 4.0).max(0.0))));
        Landmarks { hands, ..rest.clone() }
    });
    frames.collect()
}

#[test]
fn a_name_is_read_among_signs_from_either_hand_and_never_made_a_common_word() {
    let folder = tempdir().unwrap();
    for (word, side, name) in [("bella", 1, "Bella"), ("bella", 0, "Bella"), ("helpo", 1, "Helpo")] {
        let Some(letters) = shapes_of(word) else { return };
        let frames = [demo_between(6.0, 8.9), spelled(&letters, side), demo_between(4.6, 6.2)].concat();
        let file = write_pose(folder.path().join(format!("{word}{side}.pose")), retimed(frames, 24));
        let result = &polysign("translate").arg(&file).json()[0];
        assert_eq!(words(result), ["man", "need", name]);
        assert_eq!(signs(result)[2]["kind"], "spelled");
        assert!(
            result["captions"][0]["text"].as_str().unwrap().ends_with(&format!(" {name}.")),
            "{}",
            result["captions"][0]["text"]
        );
    }
}

#[test]
fn a_letter_halfway_between_two_makes_a_guess_that_marks_it_and_enters_no_sentence() {
    let (Some(mut letters), Some(b), Some(w)) = (shapes_of("alban"), shape_of('b'), shape_of('w')) else {
        return;
    };
    let folder = tempdir().unwrap();
    let files = (0..=12_u8).map(|step| {
        letters[2] = std::array::from_fn(|joint| b[joint].lerp(w[joint], f32::from(step) / 12.0));
        write_pose(folder.path().join(format!("{step}.pose")), retimed(spelled(&letters, 1), 24))
    });
    let results = polysign("translate").args(files).json();
    assert_eq!([words(&results[0]), words(&results[12])], [["Alban"], ["Alwan"]]);
    let unsure = results.iter().find(|result| words(result) == ["…"]).unwrap();
    let (sign, text) = (signs(unsure)[0], unsure["captions"][0]["text"].as_str().unwrap());
    assert!(sign["guess"].as_str().unwrap().starts_with("Al") && !text.contains("Al"), "{unsure}");
    assert_eq!(sign["unsure_letters"], json!([2]));
}

#[test]
fn the_moving_letters_are_read_within_a_word() {
    let (Some(data), folder) = (corpus(), tempdir().unwrap()) else { return };
    // The middle of each letter's own recording, with its real movement.
    let letter = |(letter, from, to): (char, f32, f32)| {
        let frames = landmarks_of(data.join(format!("letters/moving/{letter}.pose")));
        frames[(from * frames.len() as f32) as usize..(to * frames.len() as f32) as usize].to_vec()
    };
    // This signer's own Z is not read, so one is drawn with the finger of their D.
    let pointing = letter(('d', 0.5, 0.6)).remove(0);
    let (corners, width) =
        ([[0.0, 0.0], [-0.25, 0.0], [0.0, 0.22], [-0.25, 0.22]], pointing.body.as_ref().unwrap().shoulder_width());
    let z = corners.windows(2).flat_map(|stroke| {
        let [from, to] = [stroke[0], stroke[1]].map(|[x, y]| Vec3::new(x, y, 0.0) * width);
        (0..4_u8).map(move |step| from.lerp(to, f32::from(step) / 4.0))
    });
    let z = z.map(|moved| Landmarks {
        hands: pointing.hands.map(|hand| Some(hand?.map(|point| point + moved))),
        ..pointing.clone()
    });
    let [start, end] = [[('j', 0.15, 0.85), ('a', 0.4, 0.7)], [('e', 0.4, 0.7), ('l', 0.4, 0.8)]];
    let frames = start.into_iter().flat_map(letter).chain(z).chain(end.into_iter().flat_map(letter));
    let result = &polysign("translate").arg(write_pose(folder.path().join("name.pose"), retimed(frames, 25))).json()[0];
    // The hand's way up to the J may be final, as unread signing, before it is known to be spelling.
    assert!(matches!(words(result)[..], ["Jazel"] | ["…", "Jazel"]), "{:?}", words(result));
}

#[test]
fn alone_a_held_letter_is_spelling_and_a_sign_that_passes_through_its_shape_is_not() {
    let Some(data) = corpus() else { return };
    let inputs = ["letters/moving/c.pose", "letters/moving/l.pose", "wlasl/video/08929.mp4", "wlasl/video/36934.mp4"];
    let results = polysign("translate").arg("--isolated").args(inputs.map(|input| data.join(input))).json();
    assert_eq!(results.iter().flat_map(words).collect::<Vec<_>>(), ["c", "l", "candy", "mother"]);
}
