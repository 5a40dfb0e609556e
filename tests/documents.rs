//! Subtitle and annotation files, written and read.

use std::{fs, path::Path, process::Command, time::Duration};

use polysign::exchange::{self, Document, Format};
use polysign_pipeline::{inference::Device, signs::Sign, utterance::Utterance};
use proptest::{prelude::*, test_runner::RngSeed};
use tempfile::tempdir;

use crate::support::{DEMO, DEMO_SENTENCE, Run, assert_says, corpus, ffmpeg, polysign};

const HOSTILE: &str = "<b>a</b> & &amp; --> {\\an8}\n\n1\n00:00:01,000 --> \u{0}\u{1b}\u{fffe} ]]> שלום किताब";

fn written(captions: &[Utterance], format: Format) -> String {
    let (mut bytes, signers) = (Vec::new(), vec![captions.iter().collect()]);
    let document =
        Document { input: Path::new("a <b> & é.mp4"), duration: Duration::from_mins(1), device: Device::Cpu, signers };
    document.write(format, Some(Path::new("out")), &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn caption(start: u64, end: u64, text: &str) -> Utterance {
    let [start, end] = [start, end].map(Duration::from_millis);
    Utterance {
        start,
        end,
        text: text.to_owned(),
        signs: vec![Sign { word: Some(text.to_owned()), start, end, ..Sign::default() }],
        ..Utterance::default()
    }
}

fn validate(eaf: &Path) {
    if let Some(data) = corpus() {
        Command::new("xmllint").args(["--noout", "--schema"]).arg(data.join("formats/EAFv3.0.xsd")).arg(eaf).succeeds();
    }
}

#[test]
fn translate_writes_subtitles_and_an_eaf_that_validates() {
    let folder = tempdir().unwrap();
    let made = |format: &str| polysign("translate").args([DEMO, "--format", format]).succeeds();
    let first = &polysign("translate").arg(DEMO).json()[0]["captions"][0];
    let times =
        format!("00:00:{:06.3} --> 00:00:{:06.3}", first["start"].as_f64().unwrap(), first["end"].as_f64().unwrap());
    assert!(made("srt").starts_with(&format!("1\n{}\n{DEMO_SENTENCE}\n\n2\n", times.replace('.', ","))));
    assert!(made("vtt").starts_with(&format!("WEBVTT\n\n{times}\n{DEMO_SENTENCE}\n\n")));
    polysign("translate").args([DEMO, "--format", "eaf", "--to", "hi", "--out"]).arg(folder.path()).succeeds();
    let eaf = folder.path().join("demo.eaf");
    validate(&eaf);
    assert_says(&fs::read_to_string(&eaf).unwrap(), "/assets/demo.pose\" MIME_TYPE");
    let tiers = exchange::read(&eaf).unwrap();
    assert_eq!(
        tiers.iter().map(|tier| &tier.name).collect::<Vec<_>>(),
        ["Sentences", "Signs", "Hand shapes", "Mouthings"]
    );
    assert_says(&tiers[0].cues[0].text, "किताब");
    assert_eq!((tiers[1].cues[2].text.as_str(), tiers[2].cues[2].start), ("book", tiers[1].cues[2].start));
    assert_says(&polysign("translate").args([DEMO, DEMO, "--format", "srt"]).fails().1, "name a folder with --out");
}

#[test]
fn markup_in_a_caption_stays_text_for_other_programs() {
    let (folder, captions) = (tempdir().unwrap(), [caption(0, 4000, HOSTILE), caption(5000, 5000, "next")]);
    for format in [Format::Srt, Format::Vtt, Format::Eaf] {
        let file = folder.path().join("in").with_extension(format.extension());
        fs::write(&file, written(&captions, format)).unwrap();
        if format == Format::Eaf {
            validate(&file);
            continue;
        }
        let played = ffmpeg("", &file, "-y", folder.path().join("out.ass"));
        let played = fs::read_to_string(played).unwrap().replace('\u{2060}', "");
        assert!(
            played.matches("Dialogue:").count() == 2
                && played.contains("<b>a</b> & &amp; -->")
                && played.contains("किताब"),
            "{played}"
        );
    }
    assert_eq!(written(&captions, Format::Txt).lines().count(), 2);
}

#[test]
fn subtitles_as_people_type_them_read_as_clean_ones_do() {
    let (folder, clean) = (
        tempdir().unwrap(),
        "1\n00:00:01,500 --> 00:00:03,000\nHello\nthere\n\n2\n00:01:00,000 --> 00:01:02,000\n42\n",
    );
    let read = |text: &str| {
        fs::write(folder.path().join("a.srt"), text).unwrap();
        exchange::read(&folder.path().join("a.srt")).map_err(|error| format!("{error:#}"))
    };
    let expected = read(clean).unwrap();
    assert_eq!((expected[0].cues[0].text.as_str(), expected[0].cues[1].start), ("Hello there", Duration::from_mins(1)));
    for untidy in [
        format!("\u{feff}My film\r\n\r\n{}", clean.replace('\n', " \r\n")),
        clean.replace('\n', "\r"),
        clean.replace("\n\n", "\n"),
        clean.replace("Hello\n", "H&#101;ll&#x6f;&nbsp;"),
        "WEBVTT\n\nNOTE mine\n\nintro\n0:01.5-->0:03 align:left\n<v Ann><i>Hello</i> there\n\n\n01:00.000 --> 01:02.000\n\n42".into(),
    ] {
        assert_eq!(read(&untidy).unwrap(), expected, "{untidy:?}");
    }
    assert_says(&read(&clean.replace("01:02", "xx:02")).unwrap_err(), "line 7: \"00:xx:02,000\" is not a time");
    assert_says(&read("<ANNOTATION_DOCUMENT><TIER>").unwrap_err(), "its XML is damaged");
}

#[test]
fn elans_own_file_is_read() {
    let Some(data) = corpus() else { return };
    let text = Command::new("gzip").arg("-dc").arg(data.join("formats/sample_3.0.eaf.gz")).succeeds();
    let tiers = exchange::parse(&text, "sample").unwrap();
    assert!(["text", "gestures", "words-pos"].iter().all(|name| tiers.iter().any(|tier| tier.name == *name)));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_captions_make_readable_cues_and_keep_their_text(
        plan in prop::collection::vec((1300_u64..3000, 100_u64..15_000, r"x([<>&{}\\a-c;#\n\x07 ]|-->|&lt;|<i>|[א-ת]|[क-ह]){0,70}"), 1..6),
        format in prop::sample::select(&[Format::Srt, Format::Vtt, Format::Eaf][..]),
    ) {
        let mut time = 0;
        let captions: Vec<_> = plan.iter().map(|(gap, length, text)| {
            time += gap + length;
            caption(time - length, time, text)
        }).collect();
        let file = written(&captions, format);
        let mut cues = exchange::parse(&file, "").unwrap().remove(0).cues;
        prop_assert!(cues.iter().flat_map(|cue| [cue.start, cue.end]).is_sorted());
        if format != Format::Eaf {
            prop_assert!(cues.iter().all(|cue| cue.end <= cue.start + Duration::from_millis(6001) && cue.text.chars().count() <= 75));
            prop_assert!(file.split("\n\n").all(|cue| cue.lines().count() <= 4));
        }
        let letters = |text: &str| text.replace(|c: char| c.is_whitespace() || c.is_control(), "");
        cues.dedup_by(|later, earlier| later.text == earlier.text && later.start == std::mem::replace(&mut earlier.end, later.end));
        for caption in &captions {
            prop_assert!(cues.iter().map(|cue| letters(&cue.text)).collect::<String>().contains(&letters(&caption.text)));
        }
    }

    #[test]
    fn a_damaged_file_is_refused_or_gives_cues_in_order(
        damage in prop::collection::vec((any::<prop::sample::Index>(), "[-0-9:.,<>&\"e\n]{0,24}"), 1..4),
        format in prop::sample::select(&[Format::Srt, Format::Vtt, Format::Eaf][..]),
    ) {
        let mut text = written(&[caption(0, 2000, "one"), caption(3000, 4000, "two")], format);
        for (place, noise) in damage {
            text.insert_str(text.floor_char_boundary(place.index(text.len())), &noise);
        }
        for tier in exchange::parse(&text, "").unwrap_or_default() {
            prop_assert!(tier.cues.is_sorted_by_key(|cue| cue.start) && tier.cues.iter().all(|cue| cue.start <= cue.end));
        }
    }
}
