//! `polysign track`

use anyhow::{Context, Result};
use polysign_pipeline::{
    source::{self, Moment, pose_file},
    tracking::Tracker,
};

use crate::{cli::TrackArgs, output::OutputFile, setup, terminal::Progress};

pub(super) fn run(args: &TrackArgs) -> Result<()> {
    let source = source::open(&args.input)?;
    let files = OutputFile::claim(vec![args.out.clone()], std::slice::from_ref(&args.input), args.force)?;
    let mut tracker = Tracker::new(&setup::runtime(args.device)?)?;
    let mut writer = pose_file::Writer::new().context("cannot make a temporary file")?;

    let (duration, progress) = (source.duration(), Progress::new(1));
    let mut report = progress.reporter();
    let mut outcome = Ok(());
    for moment in source {
        let landmarks = match moment {
            Ok(Moment::Picture(frame)) => tracker.track(&frame)?,
            Ok(Moment::Tracked(landmarks)) => landmarks,
            // What came before a break in the recording is still worth writing.
            Err(error) => {
                outcome = Err(error);
                break;
            }
        };
        writer.push(&landmarks).context("cannot write a temporary file")?;
        report(duration.map_or(0.0, |all| landmarks.time.div_duration_f32(all)));
    }
    files[0].write(|file| writer.finish(file))?;
    Ok(outcome?)
}
