//! The signs that a user has taught.
//!
//! Each take is a file of its own, named for what it holds and written whole. So two copies of the app never
//! overwrite each other's work, and a damaged file costs only itself.

mod take;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fs,
    io::{self, Read, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

use serde::{Deserialize, Serialize};
pub use take::{Take, tidy_word};
use unicode_normalization::UnicodeNormalization;

use super::{Pack, vocabulary::key};
use crate::{files, inference::InferenceError};

const FORMAT: u32 = 1;
const EXTENSION: &str = "lesson";
/// In hexadecimal digits.
const NAME_LENGTH: usize = 32;
const CACHE: &str = "embeddings.cache";
/// About five thousand takes.
const MOST_BYTES: u64 = 1 << 30;

/// Why a lesson could not be learned, stored or read.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum LessonError {
    #[error("no hands were seen; keep your head, shoulders and hands in view")]
    NoHands,
    #[error("{0}")]
    Refused(String),
    #[error("this pack cannot be taught: it does not name single signs")]
    CannotLearn,
    #[error("no sign {0:?} has been taught")]
    NotTaught(String),
    #[error("no sign is spelled exactly {word:?}; the lessons have {taught:?}")]
    OtherSpellings { word: String, taught: Vec<String> },
    #[error("only {stored} of {all} takes were stored: {cause}. Importing again will add the rest")]
    Unfinished { stored: usize, all: usize, cause: Box<Self> },
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error(transparent)]
    Inference(#[from] InferenceError),
}

fn about(path: &Path) -> impl FnOnce(io::Error) -> LessonError {
    move |cause| LessonError::File { path: path.to_owned(), cause }
}

/// A stored take and an exported set of them are the same format.
#[derive(Serialize, Deserialize)]
struct File<Takes> {
    format: u32,
    takes: Takes,
}

/// Each file's embeddings, by the pack and extractors that made them, so that they are not computed at each start.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Cache {
    pack: String,
    files: BTreeMap<PathBuf, Learned>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Learned {
    stamp: Option<(u64, SystemTime)>,
    takes: Vec<(String, Vec<f32>)>,
}

/// A folder of lessons.
#[derive(Debug, Clone)]
pub struct Lessons {
    folder: PathBuf,
}

impl Lessons {
    /// The folder need not exist yet.
    pub fn in_folder(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// Whether a file in the folder is a lesson.
    pub fn is_lesson(path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension == EXTENSION)
    }

    /// Whether a file in the folder is the cache.
    pub fn is_cache(path: &Path) -> bool {
        path.ends_with(CACHE)
    }

    /// The takes in one file: a stored one, or an export.
    pub fn read(path: &Path) -> Result<Vec<Take>, LessonError> {
        let read = || {
            let (file, mut json) = (fs::File::open(path)?, Vec::new());
            if file.metadata()?.len() > MOST_BYTES {
                return Err(io::Error::other(format!("it is larger than the limit of {} GiB", MOST_BYTES >> 30)));
            }
            file.take(MOST_BYTES).read_to_end(&mut json)?;
            let File::<Vec<Take>> { takes, .. } = files::parse_versioned(&json, FORMAT)?;
            takes.into_iter().map(Take::checked).collect::<Result<_, _>>().map_err(io::Error::other)
        };
        read().map_err(about(path))
    }

    /// Writes takes in the format that [`Self::read`] reads.
    pub fn write(takes: &[Take], output: impl Write) -> io::Result<()> {
        Ok(serde_json::to_writer(output, &File { format: FORMAT, takes })?)
    }

    /// Stores takes. Storing the same one again changes nothing.
    pub fn add(&self, takes: &[Take]) -> Result<(), LessonError> {
        // Earlier releases named their files by another hash, so a take is known by its content and not by its name.
        let mut by_length = HashMap::<_, Vec<_>>::new();
        for path in self.files()? {
            by_length.entry(fs::metadata(&path).map_or(0, |facts| facts.len() as usize)).or_default().push(path);
        }
        let add = |take| {
            let json = self.json_of(take)?;
            let mut alike = by_length.get(&json.len()).into_iter().flatten();
            if !alike.any(|path| fs::read(path).is_ok_and(|stored| stored == json)) {
                self.store(&json)?;
            }
            Ok(())
        };
        takes.iter().enumerate().try_for_each(|(stored, take)| {
            add(take).map_err(|cause| match takes.len() {
                1 => cause,
                all => LessonError::Unfinished { stored, all, cause: Box::new(cause) },
            })
        })
    }

    /// Each file's takes, or what is wrong with it.
    pub fn each(&self) -> Result<impl Iterator<Item = Result<Vec<Take>, LessonError>>, LessonError> {
        Ok(self.files()?.into_iter().map(|path| Self::read(&path)))
    }

    /// Gives a word's takes another word, or with `None` forgets them. Returns how many there were.
    ///
    /// Case and hyphens may differ from the lessons', as long as only one taught word can be meant.
    pub fn rename(&self, word: &str, to: Option<&str>) -> Result<usize, LessonError> {
        let to = to.map(tidy_word).transpose()?;
        match self.change_word(word, to.as_deref()) {
            Err(LessonError::OtherSpellings { taught, .. }) if taught.len() == 1 => {
                self.change_word(&taught[0], to.as_deref())
            }
            outcome => outcome,
        }
    }

    /// Deletes the takes of the word that is spelled exactly so. Returns how many there were.
    pub fn forget(&self, word: &str) -> Result<usize, LessonError> {
        self.change_word(word, None)
    }

    /// Deletes one take.
    pub fn discard(&self, take: &Take) -> Result<(), LessonError> {
        self.change(|other| other == take, None)?;
        self.remove_traces()
    }

    fn change_word(&self, word: &str, to: Option<&str>) -> Result<usize, LessonError> {
        let (word, mut alike) = (tidy_word(word)?, BTreeSet::new());
        let is_own = |take: &Take| {
            if key(&take.word) == key(&word) {
                alike.insert(take.word.clone());
            }
            take.word.nfc().eq(word.nfc())
        };
        let mut count = self.change(is_own, to)?;
        if to.is_none() {
            count += self.remove_damaged(&word)?;
        }
        self.remove_traces()?;
        match count {
            0 if alike.is_empty() => Err(LessonError::NotTaught(word)),
            0 => Err(LessonError::OtherSpellings { word, taught: alike.into_iter().collect() }),
            _ => Ok(count),
        }
    }

    /// Gives some takes another word, or with `None` deletes them. Returns how many there were.
    fn change(&self, mut is_own: impl FnMut(&Take) -> bool, to: Option<&str>) -> Result<usize, LessonError> {
        let mut count = 0;
        for path in self.files()? {
            let takes = Self::read(&path).unwrap_or_default();
            let (own, mut kept): (Vec<_>, Vec<_>) = takes.into_iter().partition(&mut is_own);
            if own.is_empty() {
                continue;
            }
            count += own.len();
            for mut take in own {
                let Some(to) = to else { break };
                to.clone_into(&mut take.word);
                kept.push(take);
            }
            // The new files come first, so that a crash between the two loses nothing.
            let stored = kept.iter().map(|take| self.store(&self.json_of(take)?)).collect::<Result<Vec<_>, _>>()?;
            if !stored.contains(&path) {
                fs::remove_file(&path).map_err(about(&path))?;
            }
        }
        Ok(count)
    }

    /// A damaged lesson still holds its signer's landmarks. Removes those that name this word and no other.
    fn remove_damaged(&self, word: &str) -> Result<usize, LessonError> {
        let is_own = |path: &PathBuf| {
            let json = fs::read(path).unwrap_or_default();
            let (text, field) = (String::from_utf8_lossy(&json), format!("\"word\":{}", serde_json::json!(word)));
            text.contains(&field)
                && text.matches("\"word\":").count() == 1
                && matches!(Self::read(path), Err(LessonError::File { cause, .. }) if cause.kind() == io::ErrorKind::InvalidData)
        };
        let damaged: Vec<_> = self.files()?.into_iter().filter(is_own).collect();
        damaged.iter().try_for_each(|path| fs::remove_file(path).map_err(about(path)))?;
        Ok(damaged.len())
    }

    /// What was deleted must not linger in the cache, or in the draft of a run that was killed.
    fn remove_traces(&self) -> Result<(), LessonError> {
        for draft in self.entries()?.iter().filter(|path| files::is_draft(path)) {
            files::remove_unless_locked(draft).map_err(about(draft))?;
        }
        let path = self.folder.join(CACHE);
        if !path.exists() {
            return Ok(());
        }
        let mut cache = self.cache().unwrap_or_default();
        cache.files.retain(|name, _| self.folder.join(name).exists());
        self.save_cache(&cache).or_else(|_| fs::remove_file(&path)).map_err(about(&path))
    }

    /// Teaches a pack every lesson, calling `embed` for those that it has not seen. Returns what had to be skipped.
    pub fn teach(
        &self,
        pack: &mut Pack,
        mut embed: impl FnMut(&Take) -> Result<Vec<f32>, LessonError>,
    ) -> Vec<LessonError> {
        let paths = match self.files() {
            Ok(paths) if pack.vocabulary.can_learn() => paths,
            other => return other.err().into_iter().collect(),
        };
        let (mut cache, mut faults) = (Cache::default(), Vec::new());
        if !paths.is_empty() {
            cache.pack = pack.fingerprint();
            let mut old = self.cache().filter(|old| old.pack == cache.pack).unwrap_or_default().files;
            let mut has_changed = false;
            for path in paths {
                let stamp = fs::metadata(&path).ok().and_then(|facts| Some((facts.len(), facts.modified().ok()?)));
                let name = PathBuf::from(path.file_name().unwrap_or_default());
                let known = old.remove(&name).filter(|known| known.stamp == stamp);
                let learned = known.map_or_else(
                    || {
                        let learn = |take: &Take| {
                            Ok((take.word.clone(), embed(take).map_err(io::Error::other).map_err(about(&path))?))
                        };
                        let takes = Self::read(&path)?.iter().map(learn).collect::<Result<_, LessonError>>()?;
                        has_changed = true;
                        Ok(Learned { stamp, takes })
                    },
                    Ok,
                );
                faults.extend(learned.map(|learned| cache.files.insert(name, learned)).err());
            }
            if has_changed || !old.is_empty() {
                // Without the cache the next start is only slower.
                self.save_cache(&cache).ok();
            }
        }
        let takes = cache.files.values().flat_map(|learned| &learned.takes);
        pack.vocabulary.set_taught(takes.map(|(word, embedding)| (word.as_str(), embedding.as_slice())));
        faults
    }

    fn cache(&self) -> Option<Cache> {
        serde_json::from_slice(&fs::read(self.folder.join(CACHE)).ok()?).ok()
    }

    fn save_cache(&self, cache: &Cache) -> io::Result<()> {
        files::write_private(&self.folder.join(CACHE), |file| Ok(serde_json::to_writer(file, cache)?))
    }

    fn json_of(&self, take: &Take) -> Result<Vec<u8>, LessonError> {
        let mut json = Vec::new();
        Self::write(std::slice::from_ref(take), &mut json).map(|()| json).map_err(about(&self.folder))
    }

    /// Writes a file that is named for its content, and returns its path.
    fn store(&self, json: &[u8]) -> Result<PathBuf, LessonError> {
        let path = self.folder.join(&files::content_hash([json])[..NAME_LENGTH]).with_extension(EXTENSION);
        files::write_private(&path, |file| file.write_all(json)).map_err(about(&self.folder))?;
        Ok(path)
    }

    fn files(&self) -> Result<Vec<PathBuf>, LessonError> {
        let mut paths = self.entries()?;
        paths.retain(|path| Self::is_lesson(path));
        paths.sort();
        Ok(paths)
    }

    fn entries(&self) -> Result<Vec<PathBuf>, LessonError> {
        match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            entries => Ok(entries.map_err(about(&self.folder))?.flatten().map(|entry| entry.path()).collect()),
        }
    }
}
