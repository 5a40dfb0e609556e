//! `polysign bench`: the whole job first, as users run it; then each stage alone, on one thread.

use std::{
    ops::ControlFlow,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use anyhow::Result;
use polysign_pipeline::{
    Event,
    channels::{Channel, Extractor},
    inference::Runtime,
    signs::{Pack, STEP, SignReader, Style},
    source::{self, Moment, Paced, Source, SourceError},
    tracking::Tracker,
};
use serde_json::{Value, json};

use crate::{
    cli::BenchArgs,
    output::{self, percentile, rounded},
    setup::Engine,
};

pub(super) fn run(args: &BenchArgs) -> Result<()> {
    let open = |index: usize| args.inputs.get(index).map_or_else(source::demo, |input| source::open(input));
    let sources = || (0..args.inputs.len().max(1)).map(|index| Ok(open(index)?));

    let started = Instant::now();
    let engine = Engine::start(&args.models)?;
    let mut pipeline = engine.pipeline(engine.controls())?;
    let (mut frames, mut first_frame, mut to_final, mut to_landmarks) = (0_u32, None, Vec::new(), Vec::new());
    for source in sources() {
        let arrivals = Arrivals::default();
        let source = Timed(if args.live { Box::new(Paced::new(source?)) } else { source? }, arrivals.clone());
        pipeline.run(Box::new(source), Style::Live, |event| {
            match event {
                Event::Frame(..) => {
                    first_frame.get_or_insert_with(|| (Instant::now(), usage().0));
                    let arrived = arrivals.lock().unwrap_or_else(PoisonError::into_inner).pop_front();
                    to_landmarks
                        .extend(arrived.map(|arrived| arrived.elapsed().as_secs_f64() * 1000.0).filter(|_| args.live));
                    frames += 1;
                }
                Event::Captions(update) => {
                    let signs = update.finished.iter().flat_map(|caption| &caption.signs);
                    to_final.extend(signs.map(|sign| sign.decided.saturating_sub(sign.end).as_secs_f64()));
                }
            }
            ControlFlow::Continue(())
        })?;
    }
    let ((first_frame, cpu_before), (cpu, ffmpeg, peak_memory)) = (first_frame.unwrap_or((started, None)), usage());
    let (running, cpu) =
        (first_frame.elapsed().as_secs_f64(), cpu.zip(cpu_before).map(|(after, before)| after - before));
    drop(pipeline);

    let report = json!({
        "device": engine.runtime.device(),
        "device_reason": engine.runtime.reason(),
        "frames": frames,
        "seconds_to_first_frame": rounded((first_frame - started).as_secs_f64()),
        "frames_per_second": rounded(f64::from(frames) / running),
        "cpu_ms_per_frame": cpu.map(|cpu| rounded(1000.0 * cpu / f64::from(frames))),
        "percent_of_one_core": cpu.map(|cpu| rounded(100.0 * cpu / running)),
        "percent_of_one_core_in_ffmpeg": ffmpeg.map(|ffmpeg| rounded(100.0 * ffmpeg / running)),
        "peak_memory_mb": peak_memory,
        "frame_to_landmarks_ms_p95": percentile(&mut to_landmarks, 0.95),
        "sign_end_to_final_seconds_p95": percentile(&mut to_final, 0.95),
        "ms_per_frame": stages_alone(&engine.runtime, &engine.pack, sources())?,
    });
    output::print_report(&report, args.format)
}

/// Seconds of CPU time, with that of each ffmpeg that has ended; that part alone; and this process's peak megabytes.
#[cfg(unix)]
fn usage() -> (Option<f64>, Option<f64>, Option<i64>) {
    use nix::sys::{
        resource::{UsageWho, getrusage},
        time::TimeValLike,
    };
    let [own, ffmpeg] = [UsageWho::RUSAGE_SELF, UsageWho::RUSAGE_CHILDREN].map(|who| getrusage(who).ok());
    let seconds =
        [own, ffmpeg].map(|usage| usage.map(|it| (it.user_time() + it.system_time()).num_microseconds() as f64 / 1e6));
    (
        seconds.into_iter().sum(),
        seconds[1],
        own.map(|own| own.max_rss() >> if cfg!(target_os = "macos") { 20 } else { 10 }),
    )
}

#[cfg(not(unix))]
fn usage() -> (Option<f64>, Option<f64>, Option<i64>) {
    (None, None, None)
}

type Arrivals = Arc<Mutex<std::collections::VecDeque<Instant>>>;

/// A source that notes when each frame arrived.
struct Timed(Box<dyn Source>, Arrivals);

impl Iterator for Timed {
    type Item = Result<Moment, SourceError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().inspect(|_| self.1.lock().unwrap_or_else(PoisonError::into_inner).push_back(Instant::now()))
    }
}

impl Source for Timed {}

/// Milliseconds that each frame spent in one stage.
#[derive(Default)]
struct Times(Vec<f64>);

impl Times {
    fn of<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        self.0.push(started.elapsed().as_secs_f64() * 1000.0);
        result
    }

    fn summary(mut self) -> Value {
        let mean = self.0.iter().sum::<f64>() / self.0.len().max(1) as f64;
        json!({"mean": rounded(mean), "p95": percentile(&mut self.0, 0.95)})
    }
}

fn stages_alone(
    runtime: &Runtime,
    pack: &Pack,
    sources: impl Iterator<Item = Result<Box<dyn Source>>>,
) -> Result<Value> {
    let mut tracker = Tracker::new(runtime)?;
    let mut extractors = Extractor::all(runtime)?;
    let mut reader = SignReader::new(runtime, pack, &extractors)?;
    let [mut waiting, mut tracking, mut channels, mut signs] = <[Times; 4]>::default();
    for source in sources {
        let (mut source, mut ticks, mut stepped) = (source?, <[Vec<_>; Channel::ALL.len()]>::default(), Duration::ZERO);
        tracker.reset();
        extractors.iter_mut().for_each(Extractor::reset);
        reader.reset(Style::Live, true);
        while let Some(moment) = waiting.of(|| source.next()) {
            let landmarks = match moment? {
                Moment::Picture(frame) => tracking.of(|| tracker.track(&frame))?,
                Moment::Tracked(landmarks) => landmarks,
            };
            let extract = |(extractor, ticks): (&mut Extractor, &mut Vec<_>)| {
                extractor.extract(&landmarks).try_for_each(|tick| tick.map(|tick| ticks.push(tick)))
            };
            channels.of(|| extractors.iter_mut().zip(&mut ticks).try_for_each(extract))?;
            let is_due = landmarks.time >= stepped + STEP;
            signs.of(|| is_due.then(|| reader.read(std::mem::take(&mut ticks), false))).transpose()?;
            stepped += STEP * u32::from(is_due);
        }
    }
    let stages = [("source", waiting), ("tracking", tracking), ("channels", channels), ("signs", signs)];
    Ok(stages.into_iter().map(|(name, times)| (name, times.summary())).collect())
}
