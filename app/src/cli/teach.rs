//! `polysign teach`

use std::{collections::BTreeMap, path::PathBuf, slice, time::Duration};

use anyhow::{Context, Result, ensure};
use clap::{ArgGroup, Args};
use polysign_pipeline::{
    Error, Pipeline,
    signs::lessons::{self, LessonError, Lessons, Take},
    source,
};

use super::output;
use crate::{
    engine::{DeviceChoice, Engine, ModelArgs},
    exchange::OutputFile,
    stored::{self, Stored},
    terminal::{fault, say},
};

#[derive(Debug, Args)]
#[command(group = ArgGroup::new("task").required(true).args(["word", "list", "rename", "forget", "export", "import"]))]
pub(super) struct TeachArgs {
    /// The word or phrase to show for the sign
    #[arg(requires = "inputs")]
    word: Option<String>,
    /// Videos or .pose files, each of the sign made once
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Print each taught word, and its number of takes
    #[arg(long)]
    list: bool,
    /// Show a taught sign as another word
    #[arg(long, num_args = 2, value_names = ["WORD", "NEW"])]
    rename: Vec<String>,
    /// Delete every take of a word, spelled exactly as --list shows it
    #[arg(long, value_name = "WORD")]
    forget: Option<String>,
    /// Write all the lessons into one file
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
    /// Add the lessons of an exported file
    #[arg(long, value_name = "FILE")]
    import: Option<PathBuf>,
    /// Replace the exported file if it exists
    #[arg(long, requires = "export")]
    force: bool,
    /// Compare with this pack's signs instead of the built-in ones
    #[arg(long, value_name = "DIR")]
    pack: Option<PathBuf>,
    /// Where the networks run
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    device: DeviceChoice,
}

pub(super) fn run(args: &TeachArgs) -> Result<bool> {
    let home = stored::home()?;
    let lessons = stored::lessons(&home);
    if let Some(word) = &args.word {
        return teach(&lessons, &lessons::tidy_word(word)?, args);
    } else if let [word, to] = &args.rename[..] {
        say(format_args!("renamed {} take(s) of {word:?} to {to:?}", lessons.rename(word, Some(to))?));
        each_take(&lessons, drop)?;
    } else if let Some(word) = &args.forget {
        let forgotten = lessons.forget(word);
        // One that cannot be read may hold the word too.
        each_take(&lessons, drop)?;
        say(format_args!("forgot {} take(s) of {word:?}", forgotten?));
    } else if let Some(path) = &args.import {
        let takes = Lessons::read(path)?;
        lessons.add(&takes)?;
        say(format_args!("imported {} take(s)", takes.len()));
    } else if let Some(path) = &args.export {
        let stored = Stored::ALL.map(|kind| kind.files(&home)).concat();
        let (files, mut takes) = (OutputFile::claim(vec![path.clone()], &stored, args.force)?, Vec::new());
        let skipped = each_take(&lessons, |take| takes.push(take))?;
        files[0].write_result(skipped == 0, |file| Lessons::write(&takes, file))?;
        say(format_args!("exported {} take(s)", takes.len()));
        ensure!(skipped == 0, "the export lacks the {skipped} lesson(s) that could not be read");
    } else {
        let mut counts = BTreeMap::<_, usize>::new();
        each_take(&lessons, |take| *counts.entry(take.word).or_default() += 1)?;
        counts.iter().try_for_each(|(word, count)| output::print(&format!("{word}\t{count}\n")))?;
    }
    Ok(true)
}

/// Names each lesson that cannot be read, and returns how many those are.
fn each_take(lessons: &Lessons, mut on_take: impl FnMut(Take)) -> Result<usize> {
    let mut skipped = 0;
    for takes in lessons.each()? {
        match takes {
            Ok(takes) => takes.into_iter().for_each(&mut on_take),
            Err(cause) => {
                say(format_args!("warning: a lesson was skipped: {cause}"));
                skipped += 1;
            }
        }
    }
    Ok(skipped)
}

/// An input that is refused does not stop the others.
fn teach(lessons: &Lessons, word: &str, args: &TeachArgs) -> Result<bool> {
    let mut engine =
        Engine::start(&ModelArgs { pack: args.pack.clone(), device: args.device, ..ModelArgs::default() })?;
    ensure!(engine.pack.vocabulary.can_learn(), LessonError::CannotLearn);
    let examine = |pipeline: &mut Pipeline, input: &PathBuf| -> Result<_> {
        let (source, refused) = (source::open(input)?, || format!("cannot learn from {}", input.display()));
        let frames = pipeline.track_stretch(source, Duration::MAX, "sign").map_err(|error| match error {
            // A source's errors name it already.
            Error::Source(error) => error.into(),
            other => anyhow::Error::from(other).context(refused()),
        })?;
        let take = Take::new(word, &frames).with_context(refused)?;
        Ok((pipeline.examine(&take).with_context(refused)?.0, take))
    };
    let (mut learned, mut examiner) = (0, None);
    for input in &args.inputs {
        match examine(engine.loaded(&mut examiner)?, input) {
            Ok((sign, take)) => {
                lessons.add(slice::from_ref(&take))?;
                learned += 1;
                if let Some(other) = engine.pack.lookalike(&sign, word) {
                    say(format_args!("warning: {} looks like the sign for {other:?}", input.display()));
                }
            }
            Err(error) => fault(error),
        }
    }
    if learned > 0 {
        // This spares the next start from examining the new takes. Any faults were told at this one.
        engine.learn(lessons, &mut examiner);
        say(format_args!("learned {word:?} from {learned} take(s)"));
        if let Some(shown) = engine.pack.vocabulary.find(word).filter(|shown| *shown != word) {
            say(format_args!("warning: it will show as {shown:?}, since case and hyphens do not tell signs apart"));
        }
    }
    Ok(learned == args.inputs.len())
}
