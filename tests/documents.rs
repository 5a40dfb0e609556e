//! Subtitle and annotation files, written and read.

use std::{fs, path::Path, process::Command, time::Duration};

use polysign::exchange::{self, Cue, Document, Format, Import, Tier};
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
    assert_says(&fs::read_to_string(&eaf).unwrap(), "/assets/demo.pose\" RELATIVE_MEDIA_URL=\"../");
    let tiers = exchange::read(&eaf).unwrap();
    assert_eq!(
        tiers.iter().map(|tier| &tier.name).take(4).collect::<Vec<_>>(),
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
            played.matches("Dialogue:").count() == 3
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
        clean.replace("Hello\n", "Hello\n\n"),
        clean.replace("Hello\n", "H&#101;ll&#x6f;&nbsp;"),
        "WEBVTT\n\nNOTE mine\n\nintro\n0:01.5-->0:03 align:left\n<v Ann><i>Hello</i> there\n\n\n01:00.000 --> 01:02.000\n\n42".into(),
    ] {
        assert_eq!(read(&untidy).unwrap(), expected, "{untidy:?}");
    }
    assert_says(&read(&clean.replace("01:02", "xx:02")).unwrap_err(), "line 7: \"00:xx:02,000\" is not a time");
    assert_says(&read("<ANNOTATION_DOCUMENT><TIER>").unwrap_err(), "its XML is damaged");
}

/// A file whose media link has some more attributes, with a slot `t0`, `t1`… for each value, and these tiers.
fn eaf(media: &str, slots: &[&str], tiers: &str) -> String {
    let slot = |(place, value): (usize, &&str)| match *value {
        "" => format!(r#"<TIME_SLOT TIME_SLOT_ID="t{place}"/>"#),
        _ => format!(r#"<TIME_SLOT TIME_SLOT_ID="t{place}" TIME_VALUE="{value}"/>"#),
    };
    let slots = slots.iter().enumerate().map(slot).collect::<Vec<_>>().concat();
    format!(
        r#"<ANNOTATION_DOCUMENT AUTHOR="" DATE="2020-01-01T00:00:00Z" FORMAT="3.0" VERSION="3.0"><HEADER>
        <MEDIA_DESCRIPTOR MEDIA_URL="file:///a.wav" MIME_TYPE="audio/x-wav" TIME_ORIGIN="77"/>
        <MEDIA_DESCRIPTOR MEDIA_URL="file:///a.mp4" MIME_TYPE="video/mp4" {media}/></HEADER>
        <TIME_ORDER>{slots}</TIME_ORDER>{tiers}<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="a"/></ANNOTATION_DOCUMENT>"#
    )
}

/// A tier of annotations, each from one slot to another, whose texts are their names.
fn tier(name: &str, ends: &[(usize, usize)]) -> String {
    let annotation = |(place, (start, end)): (usize, &(usize, usize))| {
        format!(
            r#"<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="{name}{place}" TIME_SLOT_REF1="t{start}" TIME_SLOT_REF2="t{end}">
            <ANNOTATION_VALUE>{name}{place}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>"#
        )
    };
    let annotations = ends.iter().enumerate().map(annotation).collect::<Vec<_>>().concat();
    format!(r#"<TIER TIER_ID="{name}" LINGUISTIC_TYPE_REF="a">{annotations}</TIER>"#)
}

fn timed(tier: &Tier) -> Vec<(u128, u128, &str)> {
    tier.cues.iter().map(|cue| (cue.start.as_millis(), cue.end.as_millis(), cue.text.as_str())).collect()
}

#[test]
fn annotations_are_timed_as_elan_shows_them_or_else_named_as_left_out() {
    let read = |media, slots: &[&str], ends: &[_]| {
        exchange::parse(&eaf(media, slots, &tier("a", ends)), "a.eaf").unwrap().remove(0)
    };
    assert_eq!(timed(&read(r#"TIME_ORIGIN="1000""#, &["0", "1000"], &[(0, 1)])), [(1000, 2000, "a0")]);
    assert_eq!(timed(&read("", &["100.0", "1000.5"], &[(0, 1)])), [(100, 1001, "a0")]);
    // The slot at 1100 is another tier's, and must not decide where these meet.
    let chained = read("", &["0", "1000", "", "1100", "", "2500"], &[(0, 1), (1, 2), (2, 4), (4, 5)]);
    assert_eq!(timed(&chained), [(0, 1000, "a0"), (1000, 1500, "a1"), (1500, 2000, "a2"), (2000, 2500, "a3")]);
    assert_eq!(timed(&read("", &["0", "", "", "3000"], &[(1, 2)])), [(1000, 2000, "a0")]);

    let odd = read(
        "",
        &["-900", "-500", "1000", "soon", "1e12", ""],
        &[(0, 1), (1, 2), (2, 1), (2, 3), (2, 4), (2, 5), (2, 9)],
    );
    assert_eq!(timed(&odd), [(0, 1000, "a1")]);
    assert_eq!(odd.warnings.len(), 7);
    for (place, warning) in odd.warnings.iter().enumerate() {
        assert_says(warning, &format!("a{place}"));
    }
    let error = exchange::parse(&eaf("", &["5", "1"], &tier("a", &[(0, 1)])), "").unwrap_err();
    assert_says(&error.to_string(), "it ends before it starts");
}

#[test]
fn rolling_captions_give_each_line_once_and_a_line_said_twice_stays() {
    let read = |texts: &[&str]| {
        let cue = |(place, text)| format!("00:0{place}.000 --> 00:0{}.000 align:start\n{text}\n\n", place + 1);
        let cues = texts.iter().enumerate().map(cue).collect::<Vec<_>>().concat();
        let tier = exchange::parse(&format!("WEBVTT\nKind: captions\n\n{cues}"), "").unwrap().remove(0);
        (tier.cues.into_iter().map(|cue| cue.text).collect::<Vec<_>>().join("|"), tier.warnings.len())
    };
    let automatic = [" \nthe<00:00.300><c> bus</c>", "the bus\n ", "the bus\nat<00:02.500><c> noon</c>", "at noon\n "];
    assert_eq!(read(&automatic), ("the bus|at noon".into(), 1));
    assert_eq!(read(&["a", "a\nb", "a\nb\nc", "b\nc\nd"]), ("a|b|c|d".into(), 1));
    assert_eq!(read(&["the", "the bus", "the bus is", "the bus is late"]), ("the bus is late".into(), 1));
    assert_eq!(read(&["No.", "No.", "No. Not that."]), ("No.|No.|No. Not that.".into(), 0));
}

fn elans_sample() -> Option<String> {
    Some(Command::new("gzip").arg("-dc").arg(corpus()?.join("formats/sample_3.0.eaf.gz")).succeeds())
}

#[test]
fn every_annotation_of_elans_own_file_is_read() {
    let Some(text) = elans_sample() else { return };
    let tiers = Import::parse(&text, "sample", Path::new("")).unwrap().tiers;
    assert_eq!(tiers.iter().map(|tier| tier.cues.len()).sum::<usize>(), text.matches("<ANNOTATION>").count());
    for tier in tiers {
        assert!(
            tier.warnings.is_empty() && tier.cues.iter().flat_map(|cue| [cue.start, cue.end]).is_sorted(),
            "{}",
            tier.name
        );
    }
}

/// The file, and its tiers, after it has gone out again with some tiers edited and some captions added.
fn exported(imported: &str, edited: &[Tier], captions: &[Utterance]) -> (String, Vec<Tier>) {
    let (mut bytes, input, folder) = (Vec::new(), Path::new("a.mp4"), tempdir().unwrap());
    let document =
        Document { input, duration: Duration::ZERO, device: Device::Cpu, signers: vec![captions.iter().collect()] };
    document.write_into(imported, edited, None, &mut bytes).unwrap();
    fs::write(folder.path().join("a.eaf"), &bytes).unwrap();
    validate(&folder.path().join("a.eaf"));
    let text = String::from_utf8(bytes).unwrap();
    (text.clone(), Import::parse(&text, "", input).unwrap().tiers)
}

#[test]
fn an_imported_eaf_goes_out_with_its_edits_and_every_other_tier() {
    let Some(text) = elans_sample() else { return };
    let before = Import::parse(&text, "", Path::new("")).unwrap().tiers;
    let place = |name| before.iter().position(|tier| tier.name == name).unwrap();
    assert!(exported(&text, &before, &[]).0.trim() == text.trim());

    // A text can change anywhere. Times can where no other tier hangs on them.
    let mut wanted = before.clone();
    wanted[place("text")].cues[1].text = "<new> & किताब".into();
    wanted[place("words-pos")].cues[0].text = "adverb".into();
    wanted[place("gestures")].cues.remove(2);
    wanted[place("gestures")].cues[0].start += Duration::from_millis(10);
    assert!(exported(&text, &wanted, &[]).1 == wanted);

    let mut moved = before[place("text")].clone();
    moved.cues[0].end -= Duration::from_millis(100);
    let after = exported(&text, std::slice::from_ref(&moved), &[caption(0, 500, "book")]).1;
    let own = |name: &str| after.iter().find(|tier| tier.name == name).unwrap();
    assert!(before.iter().all(|tier| own(&tier.name) == tier) && own("text (edited)").cues == moved.cues);
    assert_eq!(timed(own("Signs")), [(0, 500, "book")]);
}

#[test]
fn edits_go_out_on_the_imported_files_own_clock_under_names_that_are_free() {
    let text = eaf(r#"TIME_ORIGIN="1000""#, &["0", "1000"], &tier("Signs", &[(0, 1)]));
    let mut edited = exchange::parse(&text, "a.eaf").unwrap();
    edited[0].cues.push(Cue { start: Duration::from_secs(3), end: Duration::from_secs(4), text: "more".into() });
    let (file, tiers) = exported(&text, &edited, &[caption(1500, 2500, "book")]);
    assert_says(&file, r#"TIME_VALUE="3000""#);
    assert_eq!((&tiers[1], tiers[2].name.as_str()), (&edited[0], "Signs (Polysign)"));
    assert_eq!(timed(&tiers[2]), [(1500, 2500, "book")]);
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
