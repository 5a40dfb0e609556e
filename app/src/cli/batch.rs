//! Works on many inputs side by side, and hands the results over in order.

use std::{
    collections::BTreeMap,
    num::NonZero,
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

use anyhow::{Result, anyhow};
use polysign_pipeline::{Controls, Error, Pipeline, Transcript, inference::Runtime, signs::Style, source};

use crate::{
    engine::{self, Engine},
    terminal::{Progress, fault},
};

/// On a CPU each worker holds its own copy of the models. On a GPU this many fill its batches.
const MOST_WORKERS: usize = 8;

/// Calls `work` on each item, with a pipeline and a way to say how much of it is done; and `on_result` in order.
pub(super) fn each<Item: Sync, Outcome: Send>(
    engine: &Engine,
    controls: &Controls,
    items: &[Item],
    work: impl Fn(&mut Pipeline, &Item, &mut dyn FnMut(f32)) -> Outcome + Sync,
    on_result: impl FnMut(usize, Outcome) -> Result<()>,
) -> Result<()> {
    each_with(&engine.runtime, || Ok(engine.pipeline(controls.clone())?), items, work, on_result)
}

/// The same with any kind of worker, of which `start` makes one for each thread.
pub(super) fn each_with<Worker, Item: Sync, Outcome: Send>(
    runtime: &Runtime,
    start: impl Fn() -> Result<Worker> + Sync,
    items: &[Item],
    work: impl Fn(&mut Worker, &Item, &mut dyn FnMut(f32)) -> Outcome + Sync,
    mut on_result: impl FnMut(usize, Outcome) -> Result<()>,
) -> Result<()> {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let (next, progress, work) = (&AtomicUsize::new(0), &Progress::new(items.len()), &work);
    let (start, mut device) = (&start, runtime.device());
    thread::scope(|scope| {
        let (send, results) = crossbeam_channel::bounded(0);
        for _ in 0..cores.min(MOST_WORKERS).min(items.len()) {
            let send = send.clone();
            thread::Builder::new().name("batch".into()).spawn_scoped(scope, move || {
                let mut worker = match start() {
                    Ok(worker) => worker,
                    Err(error) => return drop(send.send(Err(error))),
                };
                loop {
                    let index = next.fetch_add(1, Ordering::Relaxed);
                    let (Some(item), mut report) = (items.get(index), progress.reporter()) else { break };
                    let outcome = work(&mut worker, item, &mut report);
                    report(1.0);
                    if send.send(Ok((index, outcome))).is_err() {
                        break;
                    }
                }
            })?;
        }
        drop(send);

        let (mut waiting, mut due) = (BTreeMap::new(), 0);
        for result in results {
            if std::mem::replace(&mut device, runtime.device()) != device {
                engine::say_device(runtime);
            }
            waiting.extend([result?]);
            while let Some(outcome) = waiting.remove(&due) {
                on_result(due, outcome)?;
                due += 1;
            }
        }
        Ok(())
    })
}

/// Calls `on_result` with each input's index and transcript, and returns whether all were read to their ends.
pub(super) fn transcribe(
    engine: &Engine,
    controls: &Controls,
    inputs: &[PathBuf],
    style: Style,
    mut on_result: impl FnMut(usize, Transcript) -> Result<()>,
) -> Result<bool> {
    transcribe_each(engine, controls, inputs, style, |index, transcript, _| on_result(index, transcript))
}

/// The same, also telling `on_result` whether that input was read to its end.
///
/// An input that fails is reported at once, in case its turn never comes, and does not stop the others. One that
/// fails part of the way through still has a transcript.
pub(super) fn transcribe_each(
    engine: &Engine,
    controls: &Controls,
    inputs: &[PathBuf],
    style: Style,
    mut on_result: impl FnMut(usize, Transcript, bool) -> Result<()>,
) -> Result<bool> {
    let work = |pipeline: &mut Pipeline, input: &PathBuf, report: &mut dyn FnMut(f32)| {
        let (transcript, outcome) = match source::open(input) {
            Ok(source) => {
                let duration = source.duration();
                pipeline
                    .transcribe(source, style, |time| report(duration.map_or(0.0, |all| time.div_duration_f32(all))))
            }
            Err(error) => (Transcript::default(), Err(error.into())),
        };
        (transcript, outcome.map_err(|error| fault(naming(input, error))).is_ok())
    };
    let mut all_read = true;
    each(engine, controls, inputs, work, |index, (transcript, is_whole)| {
        all_read &= is_whole;
        if transcript.frames > 0 { on_result(index, transcript, is_whole) } else { Ok(()) }
    })?;
    Ok(all_read)
}

/// A source's errors name it already.
fn naming(input: &Path, error: Error) -> anyhow::Error {
    match error {
        Error::Source(error) => error.into(),
        other => anyhow!("cannot caption {}: {other}", input.display()),
    }
}
