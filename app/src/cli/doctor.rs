//! `polysign doctor`

use std::{fmt::Display, ops::ControlFlow};

use anyhow::Result;
use clap::{Args, ValueEnum};
use polysign_pipeline::{
    Pipeline, audio,
    downloads::{self, SPEECH},
    inference::{Device, Flavour, RUNTIME_VERSION, Runtime, nvidia_gpu},
    language::Translator,
    signs::Pack,
    source::{self, camera},
    speech::{SpeechError, SpeechModel},
    tracking::Tracker,
    voice::Voice,
};

use super::output;
use crate::{
    engine::{self, DeviceChoice},
    stored,
    terminal::{Progress, say},
};

#[derive(Debug, Args)]
pub(super) struct DoctorArgs {
    /// First install a build of ONNX Runtime afresh, or the speech models; auto installs the build that this machine lacks
    #[arg(long, value_enum, value_name = "WHAT", ignore_case = true)]
    install: Option<Install>,
    /// Check the networks on this device
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    device: DeviceChoice,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Install {
    Auto,
    Cpu,
    Cuda,
    Speech,
}

/// Returns whether the app can caption a file. Having no GPU, camera or speech is not a fault.
pub(super) fn run(args: &DoctorArgs) -> Result<bool> {
    let gpu = nvidia_gpu();
    let wanted = args.install.and_then(|choice| match choice {
        Install::Speech => None,
        Install::Cpu => Some(Flavour::Cpu),
        Install::Cuda => Some(Flavour::Cuda),
        Install::Auto => Some(Flavour::Cuda).filter(|cuda| gpu.is_ok() && cuda.installed().is_none()),
    });
    if let Some(flavour) = wanted {
        say(format_args!("installing ONNX Runtime {RUNTIME_VERSION} into {}", flavour.folder()?.display()));
        flavour.reinstall()?;
    }
    if args.install == Some(Install::Speech) {
        install_speech()?;
    }

    let mut all_well = check("ffmpeg", source::ffmpeg_version())?;
    let runtime = engine::start_runtime(args.device);
    all_well &= check("runtime", runtime.as_ref().map(|runtime| runtime.library().display()))?;
    if let Ok(runtime) = &runtime {
        let mark = if gpu.is_ok() && runtime.device() != Device::Cuda { "note" } else { "ok" };
        line(mark, "device", format_args!("{} ({})", runtime.device(), runtime.reason()))?;
        let load = || -> Result<String> {
            let pack = Pack::bundled()?;
            Tracker::new(runtime)?;
            Pipeline::new(runtime, &pack)?;
            Translator::new(runtime).prepare()?;
            Ok(format!("{}, {} words", pack.name, pack.vocabulary.words().len()))
        };
        all_well &= check("models", load())?;
        all_well &= check_speech(runtime)?;
        let placements = runtime.placements();
        for device in [Device::Cuda, Device::Cpu] {
            let names: Vec<_> = placements.iter().filter(|it| it.1 == device).map(|it| it.0.as_str()).collect();
            if !names.is_empty() {
                line("ok", "networks", format_args!("on {device}: {}", names.join(", ")))?;
            }
        }
    }

    all_well &= check("home", stored::home().map(|home| home.display().to_string()))?;
    let cameras = camera::list();
    for (index, name) in &cameras {
        match camera::Camera::open(Some(*index)) {
            Ok(_) => line("ok", "camera", format_args!("camera:{index} is {name}"))?,
            Err(error) => line("note", "camera", error)?,
        }
    }
    if cameras.is_empty() {
        line("note", "camera", source::SourceError::NoCamera)?;
    }
    let inputs = audio::inputs();
    for input in &inputs {
        line("ok", "input", &input.name)?;
    }
    if inputs.is_empty() {
        line("note", "input", audio::AudioError::NoMicrophone)?;
    }
    Ok(all_well)
}

fn install_speech() -> Result<()> {
    for download in SPEECH.into_iter().filter(|download| download.installed().is_none()) {
        let (megabytes, folder) = (download.bytes() / 1_000_000, download.folder()?);
        say(format_args!("downloading {} ({megabytes} MB) into {}", download.repository, folder.display()));
    }
    let progress = Progress::new(1);
    let mut report = progress.reporter();
    Ok(downloads::install(&SPEECH, |progress| {
        report(progress.done as f32 / progress.total as f32);
        ControlFlow::Continue(())
    })?)
}

/// Models that are missing are a note, and ones that do not load are a fault.
fn check_speech(runtime: &Runtime) -> Result<bool> {
    let hears = match SpeechModel::open(runtime, None).and_then(|model| model.transcriber(1)) {
        Err(missing @ SpeechError::NotInstalled) => line("note", "speech", missing).map(|()| true),
        loaded => check("speech", loaded.map(|_| downloads::WHISPER.repository)),
    };
    let speaks = match Voice::load(runtime) {
        Ok(voice) if !voice.is_natural() => {
            let advice = "the natural English voice needs espeak-ng and `polysign doctor --install speech`";
            line("note", "voice", advice).map(|()| true)
        }
        loaded => check("voice", loaded.map(|_| downloads::VOICE.repository)),
    };
    Ok(hears? & speaks?)
}

fn check(name: &str, result: Result<impl Display, impl Display>) -> Result<bool> {
    match result {
        Ok(found) => line("ok", name, found).map(|()| true),
        Err(fault) => line("FAULT", name, fault).map(|()| false),
    }
}

fn line(mark: &str, name: &str, text: impl Display) -> Result<()> {
    // The status is the verdict, so the checks go on even if nobody is reading.
    output::print(&format!("{mark:<6}{name:<9}{text}\n"))
        .or_else(|error| if output::is_closed_pipe(&error) { Ok(()) } else { Err(error) })
}
