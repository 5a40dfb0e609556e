//! `polysign track`

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use glam::Vec2;
use polysign_pipeline::{
    source::{self, pose_file},
    tracking,
};

use crate::{
    engine::{self, DeviceChoice, Engine, ModelArgs},
    exchange::OutputFile,
    terminal::{Progress, fault},
};

#[derive(Debug, Args)]
pub(super) struct TrackArgs {
    /// A video or a .pose file
    input: PathBuf,
    /// The .pose file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    /// Follow the person whose face is here, in percent from the top left corner, and not whoever is signing
    #[arg(long, value_name = "X,Y", value_parser = tracking::parse_place)]
    signer: Option<Vec2>,
    /// Where the networks run
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    device: DeviceChoice,
}

pub(super) fn run(args: &TrackArgs) -> Result<()> {
    let source = source::open(&args.input)?;
    let files = OutputFile::claim(vec![args.out.clone()], std::slice::from_ref(&args.input), args.force)?;
    let engine = Engine::start_in(None, &ModelArgs { device: args.device, ..ModelArgs::default() })?.0;
    let mut pipeline = engine.pipeline(engine.controls())?;
    pipeline.controls().set_signer(args.signer);
    let mut writer = pose_file::Writer::new().context("cannot make a temporary file")?;

    let (duration, progress) = (source.duration(), Progress::new(1));
    let mut report = progress.reporter();
    let (mut outcome, device) = (Ok(()), engine.runtime.device());
    for landmarks in pipeline.track(source) {
        let landmarks = match landmarks {
            Ok(landmarks) => landmarks,
            // What came before a break in the recording is still worth writing.
            Err(error) => {
                outcome = Err(error);
                break;
            }
        };
        writer.push(&landmarks).context("cannot write a temporary file")?;
        report(duration.map_or(0.0, |all| landmarks.time.div_duration_f32(all)));
    }
    if engine.runtime.device() != device {
        engine::say_device(&engine.runtime);
    }
    let is_whole = outcome.map_err(fault).is_ok();
    files[0].write_result(is_whole, |file| writer.finish(file))
}
