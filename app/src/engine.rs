//! From the command line's options to a runtime and a pack that has had its lessons.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use polysign_pipeline::{
    Controls, Pipeline, Recogniser,
    audio::SoundSource,
    downloads,
    inference::{Device, DeviceRequest, InferenceError, RUNTIME_VERSION, Runtime},
    language::Translator,
    signs::{
        Pack,
        lessons::{LessonError, Lessons},
    },
    speech::{SpeechError, SpeechModel},
};

use crate::{
    exchange::text_file,
    stored::{home, lessons},
    terminal::say,
};

#[allow(missing_docs, reason = "it would become help text")]
#[derive(Debug, Clone, Default, Args)]
pub struct ModelArgs {
    /// Consider only the signs in this file, one a line
    #[arg(long, value_name = "FILE")]
    pub(crate) vocabulary: Option<PathBuf>,
    /// Consider only the signs that were taught
    #[arg(long)]
    pub(crate) taught_only: bool,
    /// Use this pack instead of the built-in ASL one
    #[arg(long, value_name = "DIR")]
    pub(crate) pack: Option<PathBuf>,
    /// Where the networks run
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub(crate) device: DeviceChoice,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum DeviceChoice {
    #[default]
    Auto,
    Cpu,
    Cuda,
}

/// Makes what reads signing for the window, in place of the models.
pub type MakeRecogniser = Arc<dyn Fn(Controls) -> Box<dyn Recogniser> + Send + Sync>;

/// What writes speech down.
pub type Listener = Box<dyn Recogniser<Box<dyn SoundSource>>>;
/// Makes one for the window, in place of the speech model.
pub type MakeListener = Arc<dyn Fn() -> Listener + Send + Sync>;

/// All that a pipeline is made from.
#[derive(Clone)]
pub(crate) struct Engine {
    pub(crate) runtime: Runtime,
    pub(crate) pack: Pack,
    pub(crate) translator: Translator,
    pub(crate) make_recogniser: Option<MakeRecogniser>,
    pub(crate) make_listener: Option<MakeListener>,
}

impl Engine {
    /// For a command. A lesson that has to be skipped gets a warning.
    pub(crate) fn start(args: &ModelArgs) -> Result<Self> {
        let (engine, warnings) = Self::start_in(home().ok().as_deref(), args)?;
        for warning in warnings {
            say(format_args!("warning: {warning}"));
        }
        Ok(engine)
    }

    /// Also returns what the user should know.
    pub(crate) fn start_in(home: Option<&Path>, args: &ModelArgs) -> Result<(Self, Vec<String>)> {
        let pack = args.pack.as_deref().map_or_else(Pack::bundled, Pack::open)?;
        let chosen = args
            .vocabulary
            .as_deref()
            .map(|path| text_file::read(path).map(|text| (path.display(), text)))
            .transpose()?;
        let runtime = runtime(args.device)?;
        let mut engine =
            Self { translator: Translator::new(&runtime), runtime, pack, make_recogniser: None, make_listener: None };
        let mut warnings = home.map(|home| engine.learn(&lessons(home), &mut None)).unwrap_or_default();

        let (writes_sentences, vocabulary) = (engine.pack.writes_sentences(), &mut engine.pack.vocabulary);
        vocabulary.use_built_in(!args.taught_only);
        if let Some((name, text)) = chosen {
            ensure!(!writes_sentences, "--vocabulary chooses among signs, and this pack writes whole sentences");
            // A taught phrase may hold what a spreadsheet separates cells with, so a whole line is tried first.
            let cells = |line| match vocabulary.find(line) {
                Some(_) => vec![line],
                None => str::split(line, ['\t', ',', ';', '"']).map(str::trim).collect(),
            };
            let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
            let words: Vec<_> = lines.flat_map(cells).filter(|word| !word.trim().is_empty()).collect();
            ensure!(vocabulary.restrict(words.iter().copied()), "{name} names no sign that the pack knows");
            let unknown: Vec<_> = words.into_iter().filter(|word| vocabulary.find(word).is_none()).collect();
            if !unknown.is_empty() {
                let some = &unknown[..unknown.len().min(10)];
                warnings.push(format!("the pack has no sign for {} of the words in {name}: {some:?}", unknown.len()));
            }
        }
        ensure!(
            vocabulary.considered().len() > 0,
            "--taught-only leaves no sign to read; teach some with `polysign teach`"
        );
        Ok((engine, warnings))
    }

    /// Has the pack learn the lessons as they now stand, and says which were skipped. `examiner` is loaded if needed.
    pub(crate) fn learn(&mut self, lessons: &Lessons, examiner: &mut Option<Pipeline>) -> Vec<String> {
        let mut pack = self.pack.clone();
        let faults = lessons.teach(&mut pack, |take| Ok::<_, LessonError>(self.loaded(examiner)?.examine(take)?.1));
        self.pack = pack;
        if let Some(examiner) = examiner {
            examiner.controls().set_vocabulary(self.pack.vocabulary.clone());
        }
        faults.iter().map(|fault| format!("a lesson was skipped: {fault}")).collect()
    }

    pub(crate) fn controls(&self) -> Controls {
        Controls::new(self.translator.clone())
    }

    pub(crate) fn pipeline(&self, controls: Controls) -> Result<Pipeline, InferenceError> {
        Pipeline::with_controls(&self.runtime, &self.pack, controls)
    }

    pub(crate) fn recogniser(&self, controls: Controls) -> Result<Box<dyn Recogniser>, InferenceError> {
        Ok(match &self.make_recogniser {
            Some(make) => make(controls),
            None => Box::new(self.pipeline(controls)?),
        })
    }

    /// `model` is the folder of the user's own Whisper. Loading takes about a second.
    pub(crate) fn listener(&self, model: Option<&Path>) -> Result<Listener, SpeechError> {
        Ok(match &self.make_listener {
            Some(make) => make(),
            None => Box::new(SpeechModel::open(&self.runtime, model)?.transcriber(1)?),
        })
    }

    /// Whether [`Self::listener`] needs no download.
    pub(crate) fn can_listen(&self, model: Option<&Path>) -> bool {
        self.make_listener.is_some() || model.is_some() || downloads::WHISPER.installed().is_some()
    }

    /// The pipeline in `slot`, which is loaded first if there is none.
    pub(crate) fn loaded<'a>(&self, slot: &'a mut Option<Pipeline>) -> Result<&'a mut Pipeline, InferenceError> {
        Ok(match slot {
            Some(pipeline) => pipeline,
            empty => empty.insert(self.pipeline(self.controls())?),
        })
    }
}

/// Starts ONNX Runtime, and says which device `auto` chose and why.
pub(crate) fn runtime(choice: DeviceChoice) -> Result<Runtime> {
    let runtime = start_runtime(choice)?;
    if choice == DeviceChoice::Auto {
        say_device(&runtime);
    }
    Ok(runtime)
}

pub(crate) fn say_device(runtime: &Runtime) {
    say(format_args!("device: {} ({})", runtime.device(), runtime.reason()));
}

pub(crate) fn start_runtime(choice: DeviceChoice) -> Result<Runtime> {
    let request = match choice {
        DeviceChoice::Auto => DeviceRequest::Auto,
        DeviceChoice::Cpu => DeviceRequest::Only(Device::Cpu),
        DeviceChoice::Cuda => DeviceRequest::Only(Device::Cuda),
    };
    Ok(Runtime::start_announcing(request, || say(format_args!("installing ONNX Runtime {RUNTIME_VERSION}")))?)
}
