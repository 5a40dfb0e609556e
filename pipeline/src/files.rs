//! Files that appear whole or not at all, and names for their content.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, BufWriter},
    path::Path,
    sync::{PoisonError, RwLock},
};

use sha2::{Digest, Sha256};

/// Held for reading while any file is being written.
static WRITING: RwLock<()> = RwLock::new(());

/// Writes a draft beside `path`, and renames it into place once it is on the disk.
pub fn write_whole(path: &Path, fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> io::Result<()> {
    let _writing = WRITING.read().unwrap_or_else(PoisonError::into_inner);
    // Opened as any new file is, so that it gets the user's usual permissions.
    let draft = tempfile::Builder::new().make_in(folder_of(path), |path| File::create_new(path))?;
    // A file that was private stays so.
    if let Ok(existing) = path.metadata() {
        draft.as_file().set_permissions(existing.permissions()).ok();
    }
    let mut writer = BufWriter::new(draft.as_file());
    fill(&mut writer)?;
    writer.into_inner()?.sync_all()?;
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Waits until no file is half written, and lets no other be started while the result is held.
pub fn hold_writes() -> impl Sized {
    WRITING.write()
}

/// The folder that holds a file.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The SHA-256 of some parts, one after another, in lower-case hexadecimal as `sha256sum` prints it.
pub fn content_hash(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    hexadecimal(parts.into_iter().fold(Sha256::new(), Digest::chain_update))
}

/// The [`content_hash`] of a file of any size.
pub fn file_hash(path: &Path) -> io::Result<String> {
    let (mut file, mut hasher) = (BufReader::with_capacity(1 << 20, File::open(path)?), Sha256::new());
    while let bytes @ [_, ..] = file.fill_buf()? {
        hasher.update(bytes);
        let length = bytes.len();
        file.consume(length);
    }
    Ok(hexadecimal(hasher))
}

fn hexadecimal(hasher: Sha256) -> String {
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().concat()
}

/// Reads JSON that has a `format` number, which must be from 1 to `newest`.
///
/// The number is read alone first, so that a newer file is not called damaged: its error is `Unsupported`.
pub fn parse_versioned<T: serde::de::DeserializeOwned>(json: &[u8], newest: u32) -> io::Result<T> {
    #[derive(serde::Deserialize)]
    struct Version {
        format: u32,
    }
    let damaged = |cause| io::Error::new(io::ErrorKind::InvalidData, format!("it is damaged ({cause})"));
    let Version { format } = serde_json::from_slice(json).map_err(damaged)?;
    if !(1..=newest).contains(&format) {
        let cause = format!("it has format {format}, and this Polysign reads up to {newest}; update Polysign");
        return Err(io::Error::new(io::ErrorKind::Unsupported, cause));
    }
    serde_json::from_slice(json).map_err(damaged)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hash_is_sha256_however_the_content_comes() {
        let expected = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "abc").unwrap();
        assert_eq!([content_hash(["a", "bc"]), file_hash(file.path()).unwrap()], [expected; 2]);
    }
}
