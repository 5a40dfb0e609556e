//! `polysign bench`: the whole job first, as users run it; then again with the stages taking turns, to time each.

use std::{
    ops::ControlFlow,
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use anyhow::Result;
use clap::Args;
use polysign_pipeline::{
    Event, StageTimes,
    language::Language,
    signs::Style,
    source::{self, Moment, Paced, Source, SourceError},
};
use serde_json::{Value, json};

use super::output::{self, ReportFormat, percentile, rounded};
use crate::engine::{Engine, ModelArgs};

#[derive(Debug, Args)]
pub(super) struct BenchArgs {
    /// Videos or .pose files; without any, the demo, which needs no tracking
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Take frames at their own rate, as from a camera, and measure the load and each frame's delay
    #[arg(long)]
    live: bool,
    /// How to print the report
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: ReportFormat,
    #[command(flatten)]
    models: ModelArgs,
}

pub(super) fn run(args: &BenchArgs) -> Result<()> {
    let open = |index: usize| args.inputs.get(index).map_or_else(source::demo, |input| source::open(input));
    let sources = || (0..args.inputs.len().max(1)).map(open);

    let started = Instant::now();
    let engine = Engine::start(&args.models)?;
    let mut pipeline = engine.pipeline(engine.controls())?;
    let (mut frames, mut first_frame, mut to_final, mut to_landmarks) = (0_u32, None, Vec::new(), Vec::new());
    for source in sources() {
        let arrivals = Arrivals::default();
        let source = Timed(if args.live { Box::new(Paced::new(source?)) } else { source? }, arrivals.clone());
        let mut translated = Ok(());
        pipeline.run(Box::new(source), Style::Live, |event| {
            match event {
                Event::Frame(..) => {
                    first_frame.get_or_insert_with(|| (Instant::now(), usage().0));
                    let arrived = arrivals.lock().unwrap_or_else(PoisonError::into_inner).pop_front();
                    to_landmarks
                        .extend(arrived.map(|arrived| arrived.elapsed().as_secs_f64() * 1000.0).filter(|_| args.live));
                    frames += 1;
                }
                Event::Utterance(mut utterance) if utterance.is_final => {
                    to_final
                        .extend(utterance.signs.iter().map(|sign| sign.decided.saturating_sub(sign.end).as_secs_f64()));
                    // The window translates each one, so that is part of the load.
                    translated = utterance.translate(&engine.translator, &[Language::En]);
                }
                Event::Utterance(_) => {}
            }
            if translated.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        translated?;
    }
    let ((first_frame, cpu_before), (cpu, ffmpeg, peak_memory)) = (first_frame.unwrap_or((started, None)), usage());
    let (running, cpu) =
        (first_frame.elapsed().as_secs_f64(), cpu.zip(cpu_before).map(|(after, before)| after - before));
    let times = sources().try_fold(StageTimes::default(), |times, source| pipeline.time_stages(source?, times))?;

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
        "ms_per_frame": per_frame(times),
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

/// Milliseconds that a frame spends in each stage.
fn per_frame(StageTimes { source, tracking, channels: [hand, mouth, pose], mut signs }: StageTimes) -> Value {
    let channels: Vec<_> = hand.iter().zip(mouth).zip(pose).map(|((&hand, mouth), pose)| hand + mouth + pose).collect();
    // The reader steps less often than frames come, and costs the other frames nothing.
    signs.resize(signs.len().max(channels.len()), Duration::ZERO);
    let summary = |times: Vec<Duration>| {
        let mut times: Vec<_> = times.iter().map(|time| time.as_secs_f64() * 1000.0).collect();
        let mean = times.iter().sum::<f64>() / times.len().max(1) as f64;
        json!({"mean": rounded(mean), "p95": percentile(&mut times, 0.95)})
    };
    let stages = [("source", source), ("tracking", tracking), ("channels", channels), ("signs", signs)];
    stages.into_iter().map(|(name, times)| (name, summary(times))).collect()
}
