//! `polysign teach`

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::{Context, Result, ensure};
use polysign_pipeline::{
    Pipeline,
    signs::{
        MAX_ISOLATED,
        lessons::{self, LessonError, Lessons, Take},
    },
    source,
};

use crate::{
    batch,
    cli::{ModelArgs, TeachArgs},
    output::{self, OutputFile},
    setup::{self, Engine},
    terminal::say,
};

pub(super) fn run(args: &TeachArgs) -> Result<bool> {
    let lessons = setup::lessons(&setup::home()?);
    if let Some(word) = &args.word {
        return teach(&lessons, &lessons::tidy_word(word)?, args);
    } else if let [word, to] = &args.rename[..] {
        say(format_args!("renamed {} take(s) of {word:?} to {to:?}", lessons.rename(word, Some(to))?));
    } else if let Some(word) = &args.forget {
        say(format_args!("forgot {} take(s) of {word:?}", lessons.rename(word, None)?));
    } else if let Some(path) = &args.import {
        let takes = Lessons::read(path)?;
        takes.iter().try_for_each(|take| lessons.add(take))?;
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
    let watch = |pipeline: &mut Pipeline, input: &PathBuf| -> Result<_> {
        let (source, refused) = (source::open(input)?, || format!("cannot learn from {}", input.display()));
        let is_short = |time| time <= MAX_ISOLATED;
        let too_long =
            || format!("{}: it is longer than {} s, so it is not one sign", refused(), MAX_ISOLATED.as_secs());
        ensure!(source.duration().is_none_or(is_short), too_long());
        let mut frames = Vec::new();
        for frame in pipeline.track(source) {
            frames.push(frame.map_err(|error| batch::naming(input, error))?);
            ensure!(frames.last().is_some_and(|last| is_short(last.time)), too_long());
        }
        let take = Take::new(word, &frames).with_context(refused)?;
        Ok((pipeline.examine(&take).with_context(refused)?.0, take))
    };
    let (mut learned, mut examiner) = (0, None);
    for input in &args.inputs {
        match watch(engine.loaded(&mut examiner)?, input) {
            Ok((sign, take)) => {
                lessons.add(&take)?;
                learned += 1;
                if let Some(other) = engine.pack.lookalike(&sign, word) {
                    say(format_args!("warning: {} looks like the sign for {other:?}", input.display()));
                }
            }
            Err(error) => say(format_args!("error: {error:#}")),
        }
    }
    if learned > 0 {
        // This spares the next start from watching the new takes. Any faults were told at this one.
        engine.learn(lessons, &mut examiner);
        say(format_args!("learned {word:?} from {learned} take(s)"));
    }
    Ok(learned == args.inputs.len())
}
