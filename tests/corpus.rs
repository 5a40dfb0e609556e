//! `polysign corpus`. The training package's tests go on from here to a pack.

use std::{fs, path::Path, process::Command};

use tempfile::tempdir;

use crate::support::{DEMO, Run, assert_says, book, corpus, demo_between, ffmpeg, polysign, write_pose};

fn prepare(folder: &Path, list: &str, text: &str) -> Command {
    fs::write(folder.join(list), text).unwrap();
    let mut command = polysign("corpus");
    command.current_dir(folder).args([list, "--out", "prepared"]);
    command
}

fn table(folder: &Path) -> Vec<Vec<String>> {
    let text = fs::read_to_string(folder.join("prepared/corpus.tsv")).unwrap();
    text.lines().skip(1).map(|line| line.split('\t').map(str::to_owned).collect()).collect()
}

#[test]
fn a_manifest_reads_the_same_however_it_was_saved_and_nothing_is_tracked_twice() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    write_pose(folder.join("one.pose"), demo_between(0.0, 5.0));
    write_pose(folder.join("two é.pose"), demo_between(6.0, 11.0));
    prepare(folder, "list.tsv", "video\tsentence\none.pose\tWell, who?\ntwo é.pose\tHelp.\n").succeeds();
    let (clean, changed) = (table(folder), || {
        fs::metadata(folder.join("prepared").join(&table(folder)[0][1])).unwrap().modified().unwrap()
    });
    let first = changed();
    assert_eq!((clean.len(), clean[0][2].as_str()), (2, "Well, who?"));
    for untidy in [
        "\u{feff}My corpus\r\n\r\nVIDEO;Sentence\r\n;\r\none;Well, who?\r\n two é ; Help.\r\n",
        "Sentence,Input\n\"Well,  who?\",one.pose\n\nHelp.,two é.pose",
    ] {
        prepare(folder, "list.csv", untidy).succeeds();
        assert_eq!((table(folder), changed()), (clean.clone(), first));
    }
}

#[test]
fn every_bad_row_is_listed_before_any_work_starts() {
    let folder = tempdir().unwrap();
    let list = format!("video,sentence\n{DEMO},Fine.\ngone.mp4,Lost.\n\n{DEMO},\n{DEMO},Well, no.\n");
    let errors = prepare(folder.path(), "list.csv", &list).fails().1;
    for fault in [
        "line 3: the video gone.mp4 is missing",
        "line 5: its sentence is empty",
        "line 6: it has more cells",
        "3 of 4 rows",
    ] {
        assert_says(&errors, fault);
    }
    assert!(!folder.path().join("prepared").exists());
    prepare(folder.path(), "list.csv", &list).arg("--skip-missing").succeeds();
    assert_eq!(table(folder.path()).len(), 1);
}

#[test]
fn a_quotation_mark_that_swallows_rows_is_refused_by_its_line() {
    let folder = tempdir().unwrap();
    let list = format!("video,sentence\n{DEMO},\"Hello she said\n{DEMO},Second\n");
    let errors = prepare(folder.path(), "list.csv", &list).arg("--skip-missing").fails().1;
    assert_says(&errors, "line 2 opens a quotation mark");
}

#[test]
fn whatever_is_left_out_of_an_annotation_file_is_named() {
    let folder = tempdir().unwrap();
    fs::copy(DEMO, folder.path().join("talk.pose")).unwrap();
    let annotation = |id: u8, start: &str, end: &str, text: &str| {
        format!(
            r#"<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{id}" TIME_SLOT_REF1="{start}" TIME_SLOT_REF2="{end}">
            <ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>"#
        )
    };
    let first = [annotation(1, "t0", "t1", "Who?"), annotation(2, "t1", "t2", ""), annotation(3, "t8", "t9", "Lost")];
    let eaf = format!(
        r#"<ANNOTATION_DOCUMENT><TIME_ORDER><TIME_SLOT TIME_SLOT_ID="t0" TIME_VALUE="0"/>
        <TIME_SLOT TIME_SLOT_ID="t1" TIME_VALUE="5000"/><TIME_SLOT TIME_SLOT_ID="t2" TIME_VALUE="6000"/></TIME_ORDER>
        <TIER TIER_ID="Sentences A">{}</TIER><TIER TIER_ID="Sentences B">{}</TIER></ANNOTATION_DOCUMENT>"#,
        first.concat(),
        annotation(4, "t1", "t2", "Me."),
    );
    let warnings = prepare(folder.path(), "talk.eaf", &eaf).given("").1;
    for left_out in ["Lost", "at 5.0 s has no text", "\"Sentences B\" is left out"] {
        assert_says(&warnings, left_out);
    }
    assert!(matches!(&table(folder.path())[..], [row] if row[2] == "Who?"));
}

#[test]
fn a_long_recording_is_cut_by_its_subtitles_or_annotations() {
    let folder = tempdir().unwrap();
    fs::copy(DEMO, folder.path().join("talk.pose")).unwrap();
    for format in ["srt", "vtt", "eaf"] {
        let captions = polysign("translate").args([DEMO, "--to", "signs", "--format", format]).succeeds();
        prepare(folder.path(), &format!("talk.en.{format}"), &captions).succeeds();
        assert_eq!(
            table(folder.path()).iter().map(|row| &row[2]).collect::<Vec<_>>(),
            ["Who want book.", "Man need help.", "Finish cook now."]
        );
    }
    assert_eq!(fs::read_dir(folder.path().join("prepared/clips")).unwrap().count(), 3);
}

#[test]
fn phoenix_and_how2sign_are_read_as_they_are_distributed() {
    let (folder, Some((data, book))) = (tempdir().unwrap(), corpus().zip(book())) else { return };
    let (folder, phoenix) =
        (folder.path(), fs::read_to_string(data.join("phoenix/PHOENIX-2014-T.dev.corpus.csv")).unwrap());
    let frames = folder.join("features/dev").join(phoenix.lines().nth(1).unwrap().split('|').next().unwrap());
    fs::create_dir_all(&frames).unwrap();
    ffmpeg("", &book, "", frames.join("images%04d.png"));
    prepare(folder, "PHOENIX-2014-T.dev.corpus.csv", &phoenix)
        .args(["--videos", "features", "--skip-missing"])
        .succeeds();
    assert!(matches!(&table(folder)[..], [row] if row[0] == "dev" && row[2].starts_with("tiefer luftdruck")));

    fs::copy(&book, folder.join("v_0-rgb_front.mp4")).unwrap();
    fs::copy(DEMO, folder.join("w-rgb_front.pose")).unwrap();
    let how2sign = "VIDEO_ID\tVIDEO_NAME\tSENTENCE_ID\tSENTENCE_NAME\tSTART_REALIGNED\tEND_REALIGNED\tSENTENCE\n\
                    v\tv-rgb_front\tv_0\tv_0-rgb_front\t90.1\t92.5\t\"A book, she said.\n\
                    w\tw-rgb_front\tw_1\tw_1-rgb_front\t6.2\t10.5\tHelp.\n";
    prepare(folder, "how2sign_realigned_test.csv", how2sign).succeeds();
    assert_eq!(
        table(folder).iter().map(|row| row[0].clone() + " " + &row[2]).collect::<Vec<_>>(),
        ["test \"\"\"A book, she said.\"", "test Help."]
    );
}
