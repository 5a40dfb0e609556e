//! `polysign listen`

use std::{
    num::NonZero,
    ops::ControlFlow,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    thread,
    time::Duration,
};

use anyhow::{Result, anyhow};
use clap::Args;
use polysign_pipeline::{
    Event, Recogniser,
    audio::{SPEECH_RATE, SoundFile},
    language::{Language, Translator},
    signs::Style,
    speech::{self, SpeechModel, Transcriber},
    utterance::Utterance,
};

use super::{
    batch,
    destination::{Destination, DestinationArgs},
    options::language_among,
};
use crate::{
    engine::{self, DeviceChoice},
    exchange::Document,
    terminal::{fault, say},
};

/// Each worker has its own copy of the model.
const MOST_WORKERS_AN_INPUT: usize = 4;

#[derive(Debug, Args)]
pub(super) struct ListenArgs {
    /// Audio or video files
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The language to expect; without it, English is told from German phrase by phrase
    #[arg(long, value_parser = language_among(&speech::LANGUAGES), ignore_case = true)]
    from: Option<Language>,
    /// The captions' language: the one that was spoken, unless given
    #[arg(long, value_parser = language_among(&[Language::En, Language::Hi, Language::De]), ignore_case = true)]
    to: Option<Language>,
    #[command(flatten)]
    destination: DestinationArgs,
    /// Use the Whisper in this folder, such as a copy of openai/whisper-small, instead of the downloaded one
    #[arg(long, value_name = "DIR")]
    speech_model: Option<PathBuf>,
    /// Where the networks run
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    device: DeviceChoice,
}

/// What was heard in one input, as far as it could be read.
#[derive(Default)]
struct Heard {
    duration: Duration,
    utterances: Vec<Utterance>,
}

/// An input that fails is reported and does not stop the others. One that breaks off still gets its captions.
pub(super) fn run(args: &ListenArgs) -> Result<bool> {
    let destination = Destination::claim(&args.destination, &args.inputs, &[args.speech_model.as_ref()])?;
    let runtime = engine::runtime(args.device)?;
    let (model, translator) = (SpeechModel::open(&runtime, args.speech_model.as_deref())?, Translator::new(&runtime));
    // Cores that have no input of their own share the phrases of one.
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let start = || {
        let mut transcriber = model.transcriber((cores / args.inputs.len()).min(MOST_WORKERS_AN_INPUT))?;
        transcriber.language = args.from;
        Ok(transcriber)
    };
    let work = |transcriber: &mut _, input: &PathBuf, report: &mut dyn FnMut(f32)| {
        let mut heard = Heard::default();
        let is_whole = heard.listen(transcriber, input, report).map_err(fault).is_ok();
        (heard, is_whole)
    };
    let mut all_read = true;
    batch::each_with(&runtime, start, &args.inputs, work, |index, (Heard { duration, mut utterances }, is_whole)| {
        let input = &args.inputs[index];
        if is_whole && utterances.is_empty() {
            say(format_args!("no speech was heard in {}", input.display()));
        }
        if let Some(to) = args.to {
            translate(&mut utterances, &translator, to, input)?;
        }
        if is_whole || !duration.is_zero() {
            let signers = vec![utterances.iter().collect()];
            destination.write(index, &Document { input, duration, device: runtime.device(), signers }, is_whole)?;
        }
        all_read &= is_whole;
        Ok(())
    })?;
    Ok(all_read)
}

impl Heard {
    fn listen(&mut self, transcriber: &mut Transcriber, input: &Path, report: &mut dyn FnMut(f32)) -> Result<()> {
        let (file, samples) = (SoundFile::open(input)?, Arc::new(AtomicU64::new(0)));
        let (expected, counted) = (file.duration(), samples.clone());
        let source = file.inspect(move |block| {
            counted.fetch_add(block.as_ref().map_or(0, |block| block.len() as u64), Ordering::Relaxed);
        });
        let outcome = transcriber.recognise(Box::new(source), Style::Recording, Duration::ZERO, &mut |event| {
            if let Event::Utterance(utterance) = event {
                report(expected.map_or(0.0, |all| utterance.end.div_duration_f32(all)));
                self.utterances.push(utterance);
            }
            ControlFlow::Continue(())
        });
        self.duration = Duration::from_secs(samples.load(Ordering::Relaxed)) / SPEECH_RATE;
        outcome.map_err(|error| anyhow!(error))
    }
}

/// A caption that the translator declines stays as it was spoken.
fn translate(utterances: &mut [Utterance], translator: &Translator, to: Language, input: &Path) -> Result<()> {
    for utterance in utterances {
        utterance.translate(translator, &[to])?;
        utterance.lead_with(to);
        if let Some(reason) = utterance.declined {
            let seconds = utterance.start.as_secs_f32();
            say(format_args!("{} at {seconds:.1} s was not translated: {reason}", input.display()));
        }
    }
    Ok(())
}
