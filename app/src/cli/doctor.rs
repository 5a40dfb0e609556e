//! `polysign doctor`

use std::fmt::Display;

use anyhow::Result;
use clap::Args;
use polysign_pipeline::{
    Pipeline,
    inference::{Device, Flavour, RUNTIME_VERSION, nvidia_gpu},
    language::Translator,
    signs::Pack,
    source::{self, camera},
    tracking::Tracker,
};

use super::output;
use crate::{
    engine::{self, DeviceChoice},
    stored,
    terminal::say,
};

#[derive(Debug, Args)]
pub(super) struct DoctorArgs {
    /// First install this build of ONNX Runtime afresh; auto installs what this machine lacks
    #[arg(long, value_enum, value_name = "BUILD", ignore_case = true)]
    install: Option<DeviceChoice>,
}

/// Returns whether the app can caption a file. Having no GPU or camera is not a fault.
pub(super) fn run(args: &DoctorArgs) -> Result<bool> {
    let gpu = nvidia_gpu();
    let wanted = args.install.and_then(|choice| match choice {
        DeviceChoice::Cpu => Some(Flavour::Cpu),
        DeviceChoice::Cuda => Some(Flavour::Cuda),
        DeviceChoice::Auto => Some(Flavour::Cuda).filter(|cuda| gpu.is_ok() && cuda.installed().is_none()),
    });
    if let Some(flavour) = wanted {
        say(format_args!("installing ONNX Runtime {RUNTIME_VERSION} into {}", flavour.folder()?.display()));
        flavour.reinstall()?;
    }

    let mut all_well = check("ffmpeg", source::ffmpeg_version())?;
    let runtime = engine::start_runtime(DeviceChoice::Auto);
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
    Ok(all_well)
}

fn check(name: &str, result: Result<impl Display, impl Display>) -> Result<bool> {
    match result {
        Ok(found) => line("ok", name, found).map(|()| true),
        Err(fault) => line("FAULT", name, fault).map(|()| false),
    }
}

fn line(mark: &str, name: &str, text: impl Display) -> Result<()> {
    output::print(&format!("{mark:<6}{name:<9}{text}\n"))
}
