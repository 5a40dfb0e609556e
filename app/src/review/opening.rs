//! Finds the review that belongs to a file.

use std::{
    fs,
    path::{self, Path, PathBuf},
};

use anyhow::{Context, Result};
use polysign_pipeline::{language::Language, source};

use super::project::{Project, Track};
use crate::stored::{
    self,
    review::{EXTENSION, Recording, StoredReview, is_review},
};

pub(super) struct Loaded {
    pub(super) project: Project,
    /// Where it is saved.
    pub(super) path: PathBuf,
    pub(super) is_missing: bool,
    /// What was wrong with the file, and what was done about it.
    pub(super) damage: Option<String>,
}

/// The review of a recording, or the one in a file.
pub(super) fn load(path: &Path, home: &Path, languages: Vec<Language>) -> Result<Loaded> {
    let path = path::absolute(path)?;
    if is_review(&path) {
        saved(path)
    } else {
        of_recording(&path, &stored::reviews(&path::absolute(home)?), languages)
    }
}

fn saved(path: PathBuf) -> Result<Loaded> {
    let (review, damage) = StoredReview::open(&path, false)?;
    let project = Project::from(review.context("it is empty")?);
    // A review and its recording are often moved together.
    let places = [project.recording.path.clone(), path.with_file_name(project.recording.name())];
    let found = places.iter().find_map(|place| project.recording.found_at(place).ok()?);
    let (is_missing, recording) = (found.is_none(), found.unwrap_or(project.recording));
    Ok(Loaded { project: Project { recording, ..project }, path, is_missing, damage })
}

/// Reviews are named by their recordings' fingerprints. Where several share one, the later ones are numbered.
fn of_recording(path: &Path, folder: &Path, languages: Vec<Language>) -> Result<Loaded> {
    let duration = source::open(path)?.duration().unwrap_or_default();
    let about = || format!("cannot read {}", path.display());
    let mut recording = Recording::at(path).with_context(about)?;
    let fingerprint = recording.fingerprint.clone();
    let numbered = |number: u32| {
        folder.join(if number == 1 {
            format!("{fingerprint}.{EXTENSION}")
        } else {
            format!("{fingerprint}-{number}.{EXTENSION}")
        })
    };
    let number_of =
        |name: &str| name.strip_prefix(&fingerprint)?.strip_prefix('-')?.split('.').next()?.parse::<u32>().ok();
    let names = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let mut numbers: Vec<_> = names.filter_map(|name| number_of(name.to_str()?)).chain([1]).collect();
    numbers.sort_unstable();
    numbers.dedup();

    let (mut saved, mut damages) = (Vec::new(), None);
    for number in numbers {
        let path = numbered(number);
        let (review, damage) = StoredReview::open(&path, true)
            .or_else(|error| if path.is_file() { Err(error) } else { Ok((None, None)) })?;
        damages = damages.or(damage);
        saved.extend(review.map(|review| (number, review)));
    }
    // One with no hash may have to be taken on trust, so it comes last.
    saved.sort_by_key(|(_, review)| (!review.recording.is_hashed(), review.recording.path != recording.path));
    let taken: Vec<_> = saved.iter().map(|(number, _)| *number).collect();
    for (number, review) in saved {
        if review.recording.is(&mut recording).with_context(about)? {
            return Ok(Loaded {
                project: Project { recording, ..review.into() },
                path: numbered(number),
                is_missing: false,
                damage: damages,
            });
        }
    }
    let free = (1..=taken.len() as u32).find(|number| !taken.contains(number)).unwrap_or(taken.len() as u32 + 1);
    let project = Project { recording, duration, languages, tracks: vec![Track::default()] };
    Ok(Loaded { project, path: numbered(free), is_missing: false, damage: damages })
}
