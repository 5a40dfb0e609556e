//! A pack: the model and vocabulary of one sign language, as a folder with a versioned manifest.

use std::{
    borrow::Cow,
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    io,
    path::{Path, PathBuf},
};

use serde::Deserialize;

use super::{Sign, Vocabulary, vocabulary::TaughtScale};
use crate::{
    bundled, files,
    inference::{InferenceError, Network, Runtime, beam::Search},
};

/// The newest version of the format.
const FORMAT: u32 = 2;
const MANIFEST: &str = "pack.json";
const NETWORKS: [&str; 2] = ["encoder.onnx", "decoder.onnx"];
const MOST_BEAMS: usize = 64;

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
    pub(super) queries: Queries,
    /// The words that it reads, if it reads text and not signing.
    pub(super) source_words: Option<Vec<String>>,
    folder: PathBuf,
    networks: [Cow<'static, [u8]>; 2],
}

#[derive(Deserialize)]
struct Manifest {
    name: String,
    threshold: f32,
    #[serde(flatten)]
    queries: Queries,
}

/// What queries the decoder.
#[derive(Debug, Clone, Deserialize)]
#[serde(tag = "queries", rename_all = "lowercase")]
pub(super) enum Queries {
    Spans { taught: Option<TaughtScale> },
    Words { channels: Vec<String>, search: Search },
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
        let about = |name: &'static str| move |cause| PackError { path: folder.join(name), cause };
        let manifest = read(MANIFEST).and_then(|json| files::parse_versioned(&json, FORMAT));
        let Manifest { name, threshold, queries } = manifest.map_err(about(MANIFEST))?;
        let (mut taught, mut source_words) = (None, None);
        match &queries {
            Queries::Spans { taught: scale } => taught = *scale,
            Queries::Words { search, .. } if !(1..=MOST_BEAMS).contains(&search.beams) => {
                return Err(about(MANIFEST)(io::Error::other(format!("its beams must be from 1 to {MOST_BEAMS}"))));
            }
            Queries::Words { channels, .. } if channels == &["text"] => {
                let words = read("source.json").and_then(|json| Ok(serde_json::from_slice(&json)?));
                source_words = Some(words.map_err(about("source.json"))?);
            }
            Queries::Words { .. } => {}
        }
        let vocabulary =
            read("vocabulary.json").and_then(|json| Vocabulary::new(serde_json::from_slice(&json)?, taught));
        let [encoder, decoder] = NETWORKS.map(|name| read(name).map_err(about(name)));
        let (vocabulary, networks) = (vocabulary.map_err(about("vocabulary.json"))?, [encoder?, decoder?]);
        Ok(Self { name, vocabulary, threshold, queries, source_words, folder: folder.to_owned(), networks })
    }

    /// Whether it writes sentences, and does not name single signs.
    pub fn writes_sentences(&self) -> bool {
        matches!(self.queries, Queries::Words { .. })
    }

    /// Whether it reads text, such as glosses, and not signing.
    pub fn reads_text(&self) -> bool {
        self.source_words.is_some()
    }

    /// The other sign that a take of `word` is likelier than not to be, given what it was named in isolation.
    pub fn lookalike<'a>(&self, named: &'a Sign, word: &str) -> Option<&'a str> {
        named.word.as_deref().filter(|other| named.confidence >= 0.5 && !self.vocabulary.same_sign(word, other))
    }

    /// The encoder and the decoder.
    pub(super) fn networks(&self, runtime: &Runtime) -> Result<[Network; 2], InferenceError> {
        let load = |index: usize| {
            Network::load(runtime, &self.folder.join(NETWORKS[index]).to_string_lossy(), &self.networks[index])
        };
        let (encoder, decoder) = crate::threads::beside(|| load(0), || load(1));
        Ok([encoder?, decoder?])
    }

    /// Tells this pack's embeddings from another's.
    pub(super) fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (&self.networks, bundled::EXTRACTORS, env!("CARGO_PKG_VERSION")).hash(&mut hasher);
        hasher.finish()
    }
}
