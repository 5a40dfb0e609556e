//! What users stored with an earlier release still opens.

use std::{fs, io::Write, process::Command};

use tempfile::tempdir;

use crate::support::{DEMO, DEMO_SIGNS, Run, assert_says, polysign, words};

/// The commit that released pack format 1.
const PACK_1: &str = "0970e35";

#[test]
fn a_pack_of_format_1_still_reads_signs() {
    let pack = tempdir().unwrap();
    for name in ["pack.json", "vocabulary.json", "encoder.onnx", "decoder.onnx"] {
        let show = Command::new("git")
            .args(["-C", env!("CARGO_MANIFEST_DIR"), "show", &format!("{PACK_1}:models/asl/{name}")])
            .output();
        let Some(file) = show.ok().filter(|output| output.status.success()) else {
            return writeln!(std::io::stderr().lock(), "skipped: this checkout has no commit {PACK_1}").unwrap();
        };
        fs::write(pack.path().join(name), file.stdout).unwrap();
    }
    assert_eq!(words(&polysign("translate").args([DEMO, "--pack"]).arg(pack.path()).json()[0]), DEMO_SIGNS);
    assert_says(&polysign("teach").args(["word", DEMO, "--pack"]).arg(pack.path()).fails().1, "cannot be taught");
}
