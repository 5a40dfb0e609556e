//! `polysign bench`: the whole job first, as users run it; then each stage alone, on one thread.

use std::time::{Duration, Instant};

use anyhow::Result;
use nix::sys::{
    resource::{UsageWho, getrusage},
    time::TimeValLike,
};
use polysign_pipeline::{
    Pipeline,
    channels::{Channel, Extractor},
    inference::Runtime,
    signs::{Pack, STEP, SignReader, Style},
    source::{self, Moment, Source},
    tracking::Tracker,
};
use serde_json::{Value, json};

use crate::{
    cli::BenchArgs,
    output::{self, percentile, rounded},
    setup,
};

pub(super) fn run(args: &BenchArgs) -> Result<()> {
    let open = |index: usize| args.inputs.get(index).map_or_else(source::demo, |input| source::open(input));
    let sources = || (0..args.inputs.len().max(1)).map(|index| Ok(open(index)?));

    let started = Instant::now();
    let (pack, runtime) = (setup::pack(&args.models)?, setup::runtime(args.models.device)?);
    let mut pipeline = Pipeline::new(&runtime, &pack)?;
    let (mut frames, mut first_frame, mut delays) = (0, None, Vec::new());
    for source in sources() {
        let (transcript, outcome) = pipeline.transcribe(source?, Style::Live, |_| {
            first_frame.get_or_insert_with(Instant::now);
        });
        outcome?;
        frames += transcript.frames;
        let signs = transcript.captions.iter().flat_map(|caption| &caption.signs);
        delays.extend(signs.map(|sign| sign.decided.saturating_sub(sign.end).as_secs_f64()));
    }
    let first_frame = first_frame.unwrap_or(started);
    let running = first_frame.elapsed().as_secs_f64();
    let (own, ffmpeg) = (getrusage(UsageWho::RUSAGE_SELF)?, getrusage(UsageWho::RUSAGE_CHILDREN)?);
    let cpu: i64 = [own, ffmpeg].iter().map(|usage| (usage.user_time() + usage.system_time()).num_microseconds()).sum();
    drop(pipeline);

    let report = json!({
        "device": runtime.device(),
        "frames": frames,
        "seconds_to_first_frame": rounded((first_frame - started).as_secs_f64()),
        "frames_per_second": rounded(f64::from(frames) / running),
        "cpu_ms_per_frame": rounded(cpu as f64 / 1000.0 / f64::from(frames)),
        "peak_memory_mb": own.max_rss() / 1024,
        "sign_end_to_final_seconds_p95": percentile(&mut delays, 0.95),
        "ms_per_frame": stages_alone(&runtime, &pack, sources())?,
    });
    output::print_report(&report, args.format)
}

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
        reader.reset(Style::Live);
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
