//! A pack: the model and vocabulary of one sign language, as a folder with a versioned manifest.

use std::{
    borrow::Cow,
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

use serde::Deserialize;

use super::{Sign, Vocabulary, vocabulary::TaughtScale};
use crate::{
    bundled,
    channels::{Channel, Extractor},
    files,
    inference::{InferenceError, Network, Runtime, search::Search},
};

/// The newest version of the format.
const FORMAT: u32 = 3;
/// A pack of format 2 does not name its extractors, since there were only these.
const FORMAT_2_EXTRACTORS: [&str; 3] = [
    "e946b27e3db006a36b19c08ad4a09515d997a193e829ffe7fafa369b7957a42e",
    "44376ebfef79f0bf97c977cabb1910924cc50b3364d4b17de8279fa03c921c0a",
    "fe1fab887c4442a8f308e0ec391e1dfd389343ec19100a12458761a5a5bec4cc",
];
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
    /// The least at which it is offered as a guess.
    pub(super) guess_threshold: f32,
    pub(super) queries: Queries,
    /// The words that it reads, if it reads text and not signing.
    pub(super) source_words: Option<Vec<String>>,
    folder: PathBuf,
    networks: [Cow<'static, [u8]>; 2],
    extractors: [Cow<'static, [u8]>; 3],
}

#[derive(Deserialize)]
struct Manifest {
    format: u32,
    name: String,
    threshold: f32,
    guess_threshold: Option<f32>,
    /// The SHA-256 of each channel's extractor.
    #[serde(default)]
    extractors: BTreeMap<String, String>,
    #[serde(flatten)]
    queries: Queries,
}

impl Manifest {
    /// The built-in extractor if that is the one named, and otherwise the pack's own copy.
    fn extractor(
        &self,
        channel: Channel,
        folder: &Path,
        read: impl Fn(&str) -> io::Result<Cow<'static, [u8]>>,
    ) -> Result<Cow<'static, [u8]>, PackError> {
        let fault = |name: &str, cause: String| PackError { path: folder.join(name), cause: io::Error::other(cause) };
        let (name, file) = (channel.name(), format!("{}.onnx", channel.name()));
        let named = self.extractors.get(name).map(String::as_str);
        let hash = named.or((self.format == 2).then_some(FORMAT_2_EXTRACTORS[channel as usize]));
        let hash = hash.ok_or_else(|| fault(MANIFEST, format!("it does not name its {name} extractor")))?;
        let built_in = std::iter::once(bundled::EXTRACTORS[channel as usize].into());
        let mut found = built_in.chain(std::iter::once_with(|| read(&file)).flatten());
        found.find(|onnx| files::content_hash([onnx]) == hash).ok_or_else(|| {
            fault(
                &file,
                format!("the pack learned from another {name} extractor; put the one with SHA-256 {hash} here"),
            )
        })
    }
}

/// What queries the decoder.
#[derive(Debug, Clone, Deserialize)]
#[serde(tag = "queries", rename_all = "lowercase")]
pub(super) enum Queries {
    Spans { taught: TaughtScale },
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
        let manifest: Manifest = manifest.map_err(about(MANIFEST))?;
        let [hand, mouth, pose] = Channel::ALL.map(|channel| manifest.extractor(channel, folder, &read));
        let extractors = [hand?, mouth?, pose?];
        let Manifest { name, threshold, guess_threshold, queries, .. } = manifest;
        let (mut taught, mut source_words) = (None, None);
        match &queries {
            Queries::Spans { taught: scale } => taught = Some(*scale),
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
        let (guess_threshold, folder) = (guess_threshold.unwrap_or(threshold / 2.0), folder.to_owned());
        Ok(Self { name, vocabulary, threshold, guess_threshold, queries, source_words, folder, networks, extractors })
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

    /// Loads the extractors whose features it learned from, in the order of [`Channel::ALL`].
    pub fn extractors(&self, runtime: &Runtime) -> Result<[Extractor; 3], InferenceError> {
        let [hand, mouth, pose] = Channel::ALL.map(|it| Extractor::load(runtime, it, &self.extractors[it as usize]));
        Ok([hand?, mouth?, pose?])
    }

    /// Tells features that suit this pack from any others.
    pub fn extractors_hash(&self) -> String {
        files::content_hash(&self.extractors)
    }

    /// Whether the speller, which learned from the built-in hand extractor, can read this pack's ticks.
    pub(super) fn suits_speller(&self) -> bool {
        self.extractors[Channel::Hand as usize] == bundled::EXTRACTORS[Channel::Hand as usize]
    }

    /// Tells this pack's embeddings from another's.
    pub(super) fn fingerprint(&self) -> String {
        files::content_hash(self.networks.iter().chain(&self.extractors))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// The built-in pack, as if it had learned from a mouth extractor with these bytes.
    fn with_own_mouth(learned_from: &[u8], in_folder: Option<&'static [u8]>) -> Result<Pack, PackError> {
        Pack::read(Path::new("pack"), |name| {
            let built_in = bundled::ASL_PACK.iter().find(|file| file.0 == name).map(|file| file.1);
            let file = built_in.or(in_folder).ok_or(io::ErrorKind::NotFound)?;
            if name != MANIFEST {
                return Ok(file.into());
            }
            let mut manifest: Value = serde_json::from_slice(file)?;
            manifest["extractors"]["mouth"] = json!(files::content_hash([learned_from]));
            Ok(serde_json::to_vec(&manifest)?.into())
        })
    }

    #[test]
    fn a_pack_runs_only_on_the_extractors_that_it_names() {
        let (built_in, own) = (Pack::bundled().unwrap(), with_own_mouth(b"other", Some(b"other")).unwrap());
        assert_eq!(&*own.extractors[Channel::Mouth as usize], b"other");
        assert!(own.extractors_hash() != built_in.extractors_hash() && own.fingerprint() != built_in.fingerprint());
        for in_folder in [None, Some(&b"a third"[..])] {
            let message = with_own_mouth(b"other", in_folder).unwrap_err().to_string();
            assert!(message.contains("mouth.onnx") && message.contains("another mouth extractor"), "{message}");
        }
    }
}
