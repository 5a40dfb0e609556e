//! A pack: the sign model and vocabulary of one language, as a folder with a versioned manifest.

use std::{
    borrow::Cow,
    fs, io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, de::DeserializeOwned};

use super::Vocabulary;
use crate::bundled;

/// The newest version of the format.
const FORMAT: u32 = 1;
const MANIFEST: &str = "pack.json";

/// A file of a pack is missing or unusable.
#[derive(Debug, thiserror::Error)]
#[error("cannot use the pack file {}: {cause}", path.display())]
pub struct PackError {
    path: PathBuf,
    cause: io::Error,
}

/// A pack's files, read but not yet running.
#[derive(Debug, Clone)]
pub struct Pack {
    /// What the pack calls itself.
    pub name: String,
    /// The words that it knows.
    pub vocabulary: Vocabulary,
    /// The least confidence at which a word is shown.
    pub(super) threshold: f32,
    pub(super) encoder: Cow<'static, [u8]>,
    pub(super) decoder: Cow<'static, [u8]>,
}

#[derive(Deserialize)]
struct Version {
    format: u32,
}

#[derive(Deserialize)]
struct Manifest {
    name: String,
    threshold: f32,
    #[serde(rename = "queries")]
    _queries: Queries,
}

/// What queries the decoder.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Queries {
    Spans,
}

impl Pack {
    /// The ASL pack that is built into the program.
    pub fn bundled() -> Result<Self, PackError> {
        Self::read(Path::new(""), |name| {
            let file = bundled::ASL_PACK.iter().find(|file| file.0 == name).ok_or(io::ErrorKind::NotFound)?;
            Ok(file.1.into())
        })
    }

    /// The pack in a folder.
    pub fn open(folder: &Path) -> Result<Self, PackError> {
        Self::read(folder, |name| fs::read(folder.join(name)).map(Cow::Owned))
    }

    fn read(folder: &Path, read: impl Fn(&str) -> io::Result<Cow<'static, [u8]>>) -> Result<Self, PackError> {
        fn parsed<T: DeserializeOwned>(bytes: io::Result<Cow<'_, [u8]>>) -> io::Result<T> {
            Ok(serde_json::from_slice(&bytes?)?)
        }
        let about = |name: &'static str| move |cause| PackError { path: folder.join(name), cause };
        let bytes = |name| read(name).map_err(about(name));

        // The version is read alone, so that a newer pack is not called damaged.
        let Version { format } = parsed(read(MANIFEST)).map_err(about(MANIFEST))?;
        if format != FORMAT {
            let cause = format!("it has format {format}, and this Polysign reads format {FORMAT}; update Polysign");
            return Err(about(MANIFEST)(io::Error::other(cause)));
        }
        let Manifest { name, threshold, .. } = parsed(read(MANIFEST)).map_err(about(MANIFEST))?;
        let vocabulary = parsed(read("vocabulary.json")).and_then(Vocabulary::new).map_err(about("vocabulary.json"))?;
        Ok(Self { name, vocabulary, threshold, encoder: bytes("encoder.onnx")?, decoder: bytes("decoder.onnx")? })
    }
}
