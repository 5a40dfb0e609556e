//! Captions many inputs side by side, and hands the results over in order.

use std::{
    collections::BTreeMap,
    num::NonZero,
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

use anyhow::{Result, anyhow};
use polysign_pipeline::{
    Error, Pipeline, Transcript,
    inference::{Device, Runtime},
    signs::{Pack, Style},
    source,
};

use crate::terminal::{Progress, say};

/// Each worker holds its own copy of the models.
const MOST_WORKERS: usize = 8;

/// Calls `on_result` with each input's index and transcript, and returns whether all were read to their ends.
///
/// An input that fails is reported and does not stop the others. One that fails part of the way through still
/// has a transcript.
pub(crate) fn transcribe(
    runtime: &Runtime,
    pack: &Pack,
    inputs: &[PathBuf],
    style: Style,
    mut on_result: impl FnMut(usize, Transcript) -> Result<()>,
) -> Result<bool> {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    // On a GPU each copy compiles its own kernels, and several are no faster together than one alone.
    let most = if runtime.device() == Device::Cuda { 1 } else { cores };
    let (next, progress) = (&AtomicUsize::new(0), &Progress::new(inputs.len()));
    thread::scope(|scope| {
        let (send, results) = crossbeam_channel::bounded(0);
        for _ in 0..most.min(MOST_WORKERS).min(inputs.len()) {
            let send = send.clone();
            thread::Builder::new().name("batch".into()).spawn_scoped(scope, move || {
                let mut pipeline = match Pipeline::new(runtime, pack) {
                    Ok(pipeline) => pipeline,
                    Err(error) => return drop(send.send(Err(error))),
                };
                loop {
                    let index = next.fetch_add(1, Ordering::Relaxed);
                    let Some(input) = inputs.get(index) else { break };
                    if send.send(Ok((index, transcribe_one(&mut pipeline, input, style, progress)))).is_err() {
                        break;
                    }
                }
            })?;
        }
        drop(send);

        let (mut waiting, mut due, mut all_read) = (BTreeMap::new(), 0, true);
        for result in results {
            waiting.extend([result?]);
            while let Some((transcript, outcome)) = waiting.remove(&due) {
                if transcript.frames > 0 {
                    on_result(due, transcript)?;
                }
                if let Err(error) = outcome {
                    say(format_args!("error: {error:#}"));
                    all_read = false;
                }
                due += 1;
            }
        }
        Ok(all_read)
    })
}

fn transcribe_one(
    pipeline: &mut Pipeline,
    input: &Path,
    style: Style,
    progress: &Progress,
) -> (Transcript, Result<()>) {
    let mut report = progress.reporter();
    let (transcript, outcome) = match source::open(input) {
        Ok(source) => {
            let duration = source.duration();
            pipeline.transcribe(source, style, |time| report(duration.map_or(0.0, |all| time.div_duration_f32(all))))
        }
        Err(error) => (Transcript::default(), Err(error.into())),
    };
    report(1.0);
    let outcome = outcome.map_err(|error| match error {
        Error::Source(error) => error.into(),
        other => anyhow!("cannot caption {}: {other}", input.display()),
    });
    (transcript, outcome)
}
