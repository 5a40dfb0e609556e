//! What a corpus holds: tables of clips and their sentences, or long recordings with their subtitles.

use std::{
    collections::HashMap,
    ffi::OsStr,
    fs,
    ops::Range,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use polysign_pipeline::files::folder_of;

use super::CorpusArgs;
use crate::{
    exchange::{
        self, Import, Tier,
        table::{self, Column, Row},
    },
    terminal::say,
};

/// With How2Sign's and PHOENIX14T's names.
const INPUT: Column = &["input", "sentence_name", "name", "video", "file", "path", "clip"];
pub(in crate::cli) const SENTENCE: Column = &["sentence", "translation", "text"];
const SUBTITLES: [&str; 3] = ["srt", "vtt", "eaf"];
const RECORDINGS: [&str; 11] = ["mp4", "mkv", "webm", "mov", "avi", "m4v", "mpg", "mpeg", "ts", "mts", "pose"];
const LONGEST_SENTENCE: usize = 1000;

pub(super) struct Entry {
    /// The file and line that it comes from.
    pub(super) origin: String,
    pub(super) input: PathBuf,
    /// The part of the input, if not all of it.
    pub(super) stretch: Option<Range<Duration>>,
    pub(super) sentence: String,
    pub(super) split: &'static str,
}

/// Every row, or what is wrong with it.
pub(super) fn read(args: &CorpusArgs) -> Result<Vec<Result<Entry>>> {
    let (mut entries, mut folders) = (Vec::new(), Folders::default());
    for list in &args.lists {
        let folder = args.videos.as_deref().unwrap_or(folder_of(list));
        let stem = list.file_stem().unwrap_or_default().to_string_lossy();
        let split = stem.split(|c: char| !c.is_alphanumeric()).find_map(split_named).unwrap_or("train");
        if !has_extension(list, &SUBTITLES) {
            let entry = |row: &Row| {
                let origin = format!("{} line {}", list.display(), row.line);
                entry_of(row, origin.clone(), split, |name| folders.find(folder, name, split)).context(origin)
            };
            entries.extend(table::read(list, [INPUT, SENTENCE])?.iter().map(entry));
            continue;
        }
        // As in talk.en.srt, a language may come before the extension.
        let stems = [&*stem, stem.rsplit_once('.').map_or(&stem, |(start, _)| start)];
        let input = stems.iter().find_map(|stem| folders.find(folder, stem, split));
        let input = input
            .with_context(|| format!("{} has no recording of the same name in {}", list.display(), folder.display()))?;
        let tier = sentences_in(list, &input, args.tier.as_deref())?;
        entries.extend(tier.cues.iter().map(|cue| {
            let (origin, sentence) =
                (format!("{} at {:.1} s", list.display(), cue.start.as_secs_f32()), cue.text.clone());
            Ok(Entry { origin, input: input.clone(), stretch: Some(cue.start..cue.end), sentence, split })
        }));
    }
    Ok(entries)
}

/// The tier that holds a file's sentences. Whatever is left out of them is named.
fn sentences_in(list: &Path, recording: &Path, chosen: Option<&str>) -> Result<Tier> {
    let import = Import::read(list, recording)?;
    let mut tiers = import.clone().into_texts().with_context(|| format!("cannot use {}", list.display()))?;
    let names: Vec<_> = tiers.iter().map(|tier| tier.name.clone()).collect();
    tiers.retain(|tier| {
        let is_clear = ["sentence", "translation"].iter().any(|word| tier.name.to_lowercase().contains(word));
        names.len() == 1 || chosen.map_or(is_clear, |name| name.eq_ignore_ascii_case(&tier.name))
    });
    ensure!(!tiers.is_empty(), "{} has the tiers {names:?}; choose one with --tier", list.display());
    let tier = tiers.remove(0);

    let cues = import.tiers.iter().filter(|own| own.name == tier.name).flat_map(|own| &own.cues);
    let empty = cues.filter(|cue| cue.text.is_empty());
    let empty =
        empty.map(|cue| format!("the caption at {:.1} s has no text, and is left out", cue.start.as_secs_f32()));
    let others = tiers.iter().map(|other| format!("the tier {:?} is left out; --tier chooses it", other.name));
    for warning in tier.warnings.iter().cloned().chain(empty).chain(others) {
        say(format_args!("warning: {}: {warning}", list.display()));
    }
    Ok(tier)
}

fn entry_of(
    row: &Row,
    origin: String,
    split: &'static str,
    mut find: impl FnMut(&str) -> Option<PathBuf>,
) -> Result<Entry> {
    ensure!(!row.overflows(), "it has more cells than the header; put quotation marks around its sentence");
    let name = row.get(INPUT).context("it names no video")?;
    let time = |column: Column| {
        // PHOENIX14T writes -1 for no time.
        let cell = row.get(column).filter(|&cell| cell != "-1");
        cell.map(|cell| exchange::time_of(cell).with_context(|| format!("{cell:?} is not a time"))).transpose()
    };
    let (start, end) = (time(&["start_realigned", "start"])?, time(&["end_realigned", "end"])?);
    let stretch = start.or(end).map(|_| start.unwrap_or_default()..end.unwrap_or(Duration::MAX));
    // How2Sign names each sentence's own clip, and the long video that its times are of.
    let found = match row.get(&["video_name"]).filter(|_| row.has(&["sentence_name"])) {
        Some(long) => find(name).map(|clip| (clip, None)).or_else(|| Some((find(long)?, stretch))),
        None => find(name).map(|input| (input, stretch)),
    };
    let sentence = row.get(SENTENCE).map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "));
    let ((input, stretch), sentence) = match (found, sentence) {
        (Some(found), Some(sentence)) => (found, sentence),
        (None, Some(_)) => bail!("the video {name} is missing"),
        (Some(_), None) => bail!("its sentence is empty"),
        (None, None) => bail!("the video {name} is missing, and its sentence is empty"),
    };
    ensure!(
        sentence.chars().count() <= LONGEST_SENTENCE,
        "its sentence is longer than the limit of {LONGEST_SENTENCE} characters"
    );
    ensure!(stretch.as_ref().is_none_or(|stretch| stretch.start < stretch.end), "it ends before it starts");
    let own = row
        .get(&["split"])
        .map(|name| split_named(name).with_context(|| format!("its split {name:?} is not train, dev or test")));
    Ok(Entry { origin, input, stretch, sentence, split: own.transpose()?.unwrap_or(split) })
}

fn split_named(name: &str) -> Option<&'static str> {
    match name.to_lowercase().as_str() {
        "train" | "training" => Some("train"),
        "dev" | "val" | "valid" | "validation" => Some("dev"),
        "test" => Some("test"),
        _ => None,
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

/// The recordings in each folder that has been looked in, by their names without the extension.
#[derive(Default)]
struct Folders(HashMap<PathBuf, HashMap<std::ffi::OsString, PathBuf>>);

impl Folders {
    /// A file or a folder of pictures of that name, or a recording of that stem; here, or under the split's name.
    fn find(&mut self, folder: &Path, name: &str, split: &str) -> Option<PathBuf> {
        [folder.join(name), folder.join(split).join(name)].into_iter().find_map(|path| {
            if path.exists() {
                return Some(path);
            }
            let stems = self.0.entry(folder_of(&path).to_owned()).or_insert_with_key(|folder| {
                let mut paths: Vec<_> =
                    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
                paths.retain(|path| has_extension(path, &RECORDINGS));
                paths.sort();
                paths.into_iter().filter_map(|path| Some((path.file_stem().map(OsStr::to_owned)?, path))).collect()
            });
            stems.get(path.file_name()?).cloned()
        })
    }
}
