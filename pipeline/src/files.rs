//! Files that appear whole or not at all, and names for their content.

use std::{
    fs::{self, DirBuilder, File, TryLockError},
    io::{self, BufRead, BufReader, BufWriter},
    path::{Path, PathBuf},
    sync::{PoisonError, RwLock},
};

use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

/// What a draft's name starts with.
const DRAFT: &str = ".tmp-polysign-";

/// Held for reading while any file is being written.
static WRITING: RwLock<()> = RwLock::new(());

/// Writes a draft beside `path`, and renames it into place once it is on the disk. A file that it replaces keeps its
/// permissions.
pub fn write_whole(path: &Path, fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> io::Result<()> {
    write(path, false, fill, |draft| Ok(draft.persist(path).map(drop)?))
}

/// The same for a user's own data, which no other account may read. Makes the folder if need be.
pub fn write_private(path: &Path, fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> io::Result<()> {
    create_private_folder(folder_of(path))?;
    write(path, true, fill, |draft| Ok(draft.persist(path).map(drop)?))
}

/// Like [`write_whole`], but replaces nothing that has content: it takes the first of `others` that is free instead.
/// Those must be in the same folder. Returns the path that it wrote.
pub fn write_new(
    path: &Path,
    others: impl IntoIterator<Item = PathBuf>,
    fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> io::Result<PathBuf> {
    write(path, false, fill, |mut draft| {
        for path in [path.to_owned()].into_iter().chain(others) {
            draft = match draft.persist_noclobber(&path) {
                Ok(_) => return Ok(path),
                Err(refusal) => refusal.file,
            };
            // The file may be an empty one, as from `mktemp`, and some file systems have no such rename.
            if !path.metadata().is_ok_and(|existing| existing.len() > 0 || !existing.is_file()) {
                draft.persist(&path)?;
                return Ok(path);
            }
        }
        Err(io::ErrorKind::AlreadyExists.into())
    })
}

fn write<T>(
    path: &Path,
    is_private: bool,
    fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
    finish: impl FnOnce(NamedTempFile) -> io::Result<T>,
) -> io::Result<T> {
    let _writing = WRITING.read().unwrap_or_else(PoisonError::into_inner);
    let existing = path.metadata().ok().filter(|existing| existing.is_file() && !is_private);
    let draft = locked_draft(folder_of(path), is_private || existing.is_some())?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions()).ok();
    }
    let mut writer = BufWriter::new(draft.as_file());
    fill(&mut writer)?;
    writer.into_inner()?.sync_all()?;
    finish(draft)
}

/// The lock tells a draft in use from one that a killed process left.
fn locked_draft(folder: &Path, is_private: bool) -> io::Result<NamedTempFile> {
    let mut options = File::options();
    options.read(true).write(true).create_new(true);
    if is_private {
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    loop {
        let draft = tempfile::Builder::new().prefix(DRAFT).make_in(folder, |path| options.open(path))?;
        // Not every file system has locks.
        draft.as_file().lock().ok();
        // Another process may have removed it before it was locked.
        if draft.path().try_exists()? {
            return Ok(draft);
        }
    }
}

/// Makes a folder, and any above it, that no other account may enter. One that exists is left as it is.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Removes a file, unless a running process has it locked.
pub fn remove_unless_locked(path: &Path) -> io::Result<()> {
    let removed = File::open(path).and_then(|file| match file.try_lock() {
        Err(TryLockError::WouldBlock) => Ok(()),
        _ => fs::remove_file(path),
    });
    removed.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// Removes the drafts that killed processes left in a folder, which may hold other programs' files too.
pub fn remove_drafts(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(DRAFT.as_bytes())
            && entry.file_type().is_ok_and(|kind| kind.is_file())
        {
            remove_unless_locked(&entry.path()).ok();
        }
    }
}

/// Whether a file in a folder of Polysign's own is a draft. Those that 0.2.0 left have the shorter prefix.
pub fn is_draft(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".tmp")) && path.is_file()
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

/// Reads JSON that has a `format` number, which must be from 1 to `newest`. It may have a byte order mark.
///
/// The number is read alone first, so that a newer file is not called damaged: its error is `Unsupported`.
pub fn parse_versioned<T: serde::de::DeserializeOwned>(json: &[u8], newest: u32) -> io::Result<T> {
    #[derive(serde::Deserialize)]
    struct Version {
        format: u32,
    }
    fn damaged(cause: impl std::fmt::Display) -> io::Error {
        io::Error::new(io::ErrorKind::InvalidData, format!("it is damaged ({cause})"))
    }
    let (json, _, is_malformed) = encoding_rs::UTF_8.decode(json);
    if is_malformed {
        return Err(damaged("it is not UTF-8 text"));
    }
    let Version { format } = serde_json::from_str(&json).map_err(damaged)?;
    if !(1..=newest).contains(&format) {
        let cause = format!("it has format {format}, and this Polysign reads up to {newest}; update Polysign");
        return Err(io::Error::new(io::ErrorKind::Unsupported, cause));
    }
    serde_json::from_str(&json).map_err(damaged)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_draft_is_removed_only_once_its_writer_has_gone() {
        let folder = tempfile::tempdir().unwrap();
        let [file, abandoned, foreign] =
            ["file", &format!("{DRAFT}abcdef"), ".tmpabcdef"].map(|name| folder.path().join(name));
        fs::write(&abandoned, "half").and_then(|()| fs::write(&foreign, "not ours")).unwrap();
        write_whole(&file, |draft| {
            remove_drafts(folder.path());
            draft.write_all(b"whole")
        })
        .unwrap();
        assert_eq!((fs::read(file).unwrap(), abandoned.exists(), foreign.exists()), (b"whole".into(), false, true));
    }

    #[test]
    fn a_hash_is_sha256_however_the_content_comes() {
        let expected = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "abc").unwrap();
        assert_eq!([content_hash(["a", "bc"]), file_hash(file.path()).unwrap()], [expected; 2]);
    }
}
