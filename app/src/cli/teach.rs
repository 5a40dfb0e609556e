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
    stored,
    terminal::say,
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
    /// Delete every take of a word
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
    let lessons = stored::lessons(&stored::home()?);
    if let Some(word) = &args.word {
        return teach(&lessons, &lessons::tidy_word(word)?, args);
    } else if let [word, to] = &args.rename[..] {
        say(format_args!("renamed {} take(s) of {word:?} to {to:?}", lessons.rename(word, Some(to))?));
    } else if let Some(word) = &args.forget {
        say(format_args!("forgot {} take(s) of {word:?}", lessons.rename(word, None)?));
    } else if let Some(path) = &args.import {
        let takes = Lessons::read(path)?;
        lessons.add(&takes)?;
        say(format_args!("imported {} take(s)", takes.len()));
    } else {
        let skipping = |takes: Result<_, LessonError>| {
            takes.inspect_err(|fault| say(format_args!("warning: a lesson was skipped: {fault}")))
        };
        let takes = lessons.each()?.flat_map(skipping).flatten();
        if let Some(path) = &args.export {
            let (files, takes) = (OutputFile::claim(vec![path.clone()], &[], args.force)?, takes.collect::<Vec<_>>());
            files[0].write(|file| Lessons::write(&takes, file))?;
            say(format_args!("exported {} take(s)", takes.len()));
        } else {
            let mut counts = BTreeMap::<_, usize>::new();
            takes.for_each(|take| *counts.entry(take.word).or_default() += 1);
            counts.iter().try_for_each(|(word, count)| output::print(&format!("{word}\t{count}\n")))?;
        }
    }
    Ok(true)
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
            Err(error) => say(format_args!("error: {error:#}")),
        }
    }
    if learned > 0 {
        // This spares the next start from examining the new takes. Any faults were told at this one.
        engine.learn(lessons, &mut examiner);
        say(format_args!("learned {word:?} from {learned} take(s)"));
    }
    Ok(learned == args.inputs.len())
}
