//! Text files that people write.

use std::{fs::File, io::Read, path::Path};

use anyhow::{Context, Result, ensure};

const MOST_BYTES: u64 = 64 << 20;

/// Reads UTF-8, or whatever a byte order mark says. Every line ends as on Unix.
pub(crate) fn read(path: &Path) -> Result<String> {
    let read = || {
        let mut bytes = Vec::new();
        File::open(path)?.take(MOST_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= MOST_BYTES, "it is larger than the limit of {} MiB", MOST_BYTES >> 20);
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        ensure!(!is_malformed, "it is not UTF-8 text; save it as UTF-8");
        Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}
