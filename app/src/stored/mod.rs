//! What Polysign stores for a user. Each format has a version, and types apart from those that the program runs on,
//! so that changing the program changes no file. `tests/fixtures/released/` holds a file of each from each release.

pub(crate) mod caption;
pub(crate) mod review;
pub(crate) mod settings;

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use polysign_pipeline::{files, signs::lessons::Lessons};

/// Where the user's settings, lessons and reviews are kept. What is there already is made private first.
pub(crate) fn home() -> Result<PathBuf> {
    let chosen = std::env::var_os("POLYSIGN_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
    let home = chosen.or_else(|| Some(dirs::data_dir()?.join("polysign")));
    home.inspect(|home| protect(home)).context("this user has no data folder; set POLYSIGN_HOME")
}

pub(crate) fn lessons(home: &Path) -> Lessons {
    Lessons::in_folder(Stored::Lessons.folder(home))
}

pub(crate) fn reviews(home: &Path) -> PathBuf {
    Stored::Reviews.folder(home)
}

/// Renames a damaged file to a name that is free, so that nothing is written over it.
fn set_aside(path: &Path) -> io::Result<PathBuf> {
    let mut names = (1..1000).map(|number| path.with_added_extension(format!("damaged-{number}")));
    let free = names.find(|name| !name.exists()).ok_or(io::ErrorKind::AlreadyExists)?;
    fs::rename(path, &free).map(|()| free)
}

const SETTINGS: &str = "settings.json";
/// Of a review. Its backup and its damaged copies add another extension.
const REVIEW: &str = ".polysign";

/// A kind of stored data. `POLYSIGN_HOME` may name a folder that holds other things too, so its files are known by
/// their names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stored {
    Lessons,
    Reviews,
    Settings,
}

impl Stored {
    pub(crate) const ALL: [Self; 3] = [Self::Lessons, Self::Reviews, Self::Settings];

    pub(crate) fn folder(self, home: &Path) -> PathBuf {
        match self {
            Self::Lessons => home.join("lessons"),
            Self::Reviews => home.join("reviews"),
            Self::Settings => home.to_owned(),
        }
    }

    /// Its files, with their backups, damaged copies, caches, locks and drafts.
    pub(crate) fn files(self, home: &Path) -> Vec<PathBuf> {
        let is_own = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_lock = path.extension().is_some_and(|extension| extension == "lock");
            match self {
                Self::Lessons => Lessons::is_lesson(path) || Lessons::is_cache(path) || files::is_draft(path),
                Self::Reviews => name.contains(REVIEW) || is_lock || files::is_draft(path),
                Self::Settings => name.starts_with(SETTINGS),
            }
        };
        entries(&self.folder(home)).filter(is_own).collect()
    }

    /// How many takes, reviews or files of settings there are.
    pub(crate) fn count(self, home: &Path) -> usize {
        let is_counted = |path: &&PathBuf| match self {
            Self::Lessons => Lessons::is_lesson(path),
            Self::Reviews => path.to_string_lossy().ends_with(REVIEW),
            Self::Settings => path.ends_with(SETTINGS),
        };
        self.files(home).iter().filter(is_counted).count()
    }

    /// Deletes all its files. A review that is open is saved again at its next change, so close it first.
    pub(crate) fn delete(self, home: &Path) -> Result<()> {
        let delete = |path: PathBuf| {
            files::remove_unless_locked(&path).with_context(|| format!("cannot delete {}", path.display()))
        };
        // One file that cannot be deleted does not spare the others.
        let outcomes: Vec<_> = self.files(home).into_iter().map(delete).collect();
        outcomes.into_iter().collect()
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Closes what is stored to other accounts, as 0.2.0 did not, and removes the drafts of runs that were killed.
///
/// Failures are passed over: the files may be on a read-only disk, or an administrator's.
fn protect(home: &Path) {
    let folders = Stored::ALL.map(|kind| kind.folder(home));
    for (kind, folder) in Stored::ALL.into_iter().zip(&folders) {
        let mut own = kind.files(home);
        let others: Vec<_> = entries(folder).filter(|path| !folders.contains(path)).collect();
        let drafts: Vec<_> = others.iter().filter(|path| files::is_draft(path)).collect();
        own.retain(|path| !drafts.contains(&path));
        let is_ours_alone = own.len() + drafts.len() == others.len();
        if is_ours_alone && entries(folder).count() > drafts.len() {
            make_private(folder);
        }
        if kind == Stored::Settings && !is_ours_alone {
            files::remove_drafts(folder);
        } else {
            for draft in drafts {
                files::remove_unless_locked(draft).ok();
            }
        }
        for path in own.iter().filter(|path| !path.is_symlink()) {
            make_private(path);
        }
    }
}

#[cfg(unix)]
fn make_private(path: &Path) {
    use std::os::unix::fs::PermissionsExt;

    let mode = fs::metadata(path).map_or(0, |facts| facts.permissions().mode());
    if mode & 0o077 != 0 {
        fs::set_permissions(path, fs::Permissions::from_mode(mode & !0o077)).ok();
    }
}

/// Windows closes a user's profile to other accounts, and files inherit that.
#[cfg(not(unix))]
fn make_private(_: &Path) {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deleting_one_kind_takes_its_backups_and_drafts_and_nothing_else() {
        let home = tempfile::tempdir().unwrap();
        let lessons = ["lessons/a.lesson", "lessons/b.lesson", "lessons/embeddings.cache", "lessons/.tmpAbCdEf"];
        let reviews =
            ["reviews/a.polysign", "reviews/a.polysign.previous", "reviews/b.polysign.damaged-1", "reviews/0.lock"];
        let (settings, foreign) = (["settings.json", "settings.json.damaged-1"], ["lessons/plan.txt", "notes.txt"]);
        let mut left = [&lessons[..], &reviews, &settings, &foreign].concat();
        let all = left.clone();
        for path in all.iter().map(|name| home.path().join(name)) {
            files::write_private(&path, |_| Ok(())).unwrap();
        }
        assert_eq!(Stored::ALL.map(|kind| kind.count(home.path())), [2, 1, 1]);
        for (kind, own) in Stored::ALL.into_iter().zip([&lessons[..], &reviews, &settings]) {
            kind.delete(home.path()).unwrap();
            left.retain(|name| !own.contains(name));
            assert_eq!(all.iter().copied().filter(|name| home.path().join(name).exists()).collect::<Vec<_>>(), left);
        }
    }
}
