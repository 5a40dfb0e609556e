//! Video files, decoded by ffmpeg as a child process.

mod container;
pub(super) mod decoder;
pub(super) mod log;

use std::{
    io::Write,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use decoder::{Decoder, Ending, Job};

use super::{Frame, MAX_DURATION, MAX_SIDE, Moment, Source, SourceError, ffmpeg};

/// Were a line of the log garbled, ffmpeg and its reader would each wait for the other.
const PATIENCE: Duration = Duration::from_mins(5);
/// Sound often runs on a little after the last picture.
const LONGEST_TAIL: Duration = Duration::from_millis(500);

/// The installed ffmpeg's version, once it has decoded a picture as it will be asked to; or else the cure.
pub fn ffmpeg_version() -> Result<String, String> {
    let output = ffmpeg::command().arg("-version").output().map_err(|error| ffmpeg::why_not_started(&error))?;
    let version = String::from_utf8_lossy(&output.stdout).split_whitespace().nth(2).unwrap_or("unknown").to_owned();
    let trial = || -> Result<(), Box<dyn std::error::Error>> {
        let mut file = tempfile::NamedTempFile::new()?;
        file.write_all(&[b"YUV4MPEG2 W16 H16 F25:1 Ip A1:1\nFRAME\n", &[128; 384][..]].concat())?;
        match Video::open(file.path(), Duration::ZERO, Landing::Exact, MAX_SIDE) {
            Err(SourceError::File { cause, .. }) => Err(cause.into()),
            _ => Ok(()),
        }
    };
    trial()
        .map(|()| version.clone())
        .map_err(|cause| format!("version {version} cannot decode a test picture: {cause}"))
}

/// Where a seek lands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Landing {
    Exact,
    /// On the key frame before, which is the only one to decode.
    KeyFrame,
}

pub(super) struct Video {
    path: PathBuf,
    start: Duration,
    duration: Option<Duration>,
    /// Read ahead, so that a file which cannot be read is refused as it is opened.
    first: Option<Frame>,
    /// `None` after the end.
    decoder: Option<Decoder>,
}

impl Video {
    pub(super) fn open(path: &Path, start: Duration, landing: Landing, most_side: u32) -> Result<Self, SourceError> {
        let input = |command: &mut Command| {
            if !start.is_zero() {
                command.args(["-ss", &format!("{}us", start.as_micros())]);
            }
            if landing == Landing::KeyFrame {
                command.args(["-noaccurate_seek", "-threads", "1", "-flags", "low_delay", "-skip_loop_filter", "all"]);
            }
            ffmpeg::read_file(command.args(["-max_pixels", &MAX_SIDE.pow(2).to_string()]), path);
        };
        let job = Job { input: &input, filter: "yadif=deint=interlaced", most_side, patience: PATIENCE };
        let decoder = match Decoder::start(&job) {
            Ok(Ok(decoder)) => Some(decoder),
            // Past the end of a good file there is nothing, and no fault.
            Ok(Err(ending)) if !ending.log.header.videos.is_empty() && !start.is_zero() => None,
            Ok(Err(ending)) => return Err(SourceError::file(path, ending.log.why_no_frames())),
            Err(error) => return Err(SourceError::file(path, ffmpeg::why_not_started(&error))),
        };
        let duration = decoder.as_ref().and_then(Decoder::duration);
        let mut video = Self { path: path.to_owned(), start, duration, first: None, decoder };
        video.check_length(duration.unwrap_or_default())?;
        video.first = video.next_frame().transpose()?;
        Ok(video)
    }

    fn check_length(&self, length: Duration) -> Result<(), SourceError> {
        if length > MAX_DURATION {
            let hours = MAX_DURATION.as_secs() / 3600;
            return Err(SourceError::file(&self.path, format_args!("it is longer than the limit of {hours} hours")));
        }
        Ok(())
    }

    fn next_frame(&mut self) -> Option<Result<Frame, SourceError>> {
        let Some(frame) = self.decoder.as_mut()?.next_frame() else {
            let decoder = self.decoder.take()?;
            let end = self.start + decoder.last_time();
            let cause = self.why_broken(&decoder.finish(), end)?;
            let cause = format!("it breaks off at {:.1} s ({cause})", end.as_secs_f32());
            return Some(Err(SourceError::file(&self.path, cause)));
        };
        let frame = frame.map_err(|cause| SourceError::file(&self.path, cause));
        Some(frame.and_then(|frame| self.check_length(frame.time).map(|()| frame)).inspect_err(|_| self.decoder = None))
    }

    /// ffmpeg skips damage and exits happily, so a recording cut short shows only by what is around its end.
    fn why_broken(&self, Ending { log, failure }: &Ending, end: Duration) -> Option<String> {
        let is_early = self.duration.is_some_and(|duration| end + LONGEST_TAIL < duration);
        let fault = log.fault_at_end().or(log.first_fault().filter(|_| is_early)).or(failure.as_deref());
        let is_cut = || container::is_cut_short(&self.path).unwrap_or(false);
        fault.map(|fault| format!("ffmpeg: {fault}")).or_else(|| is_cut().then(|| "its end is missing".to_owned()))
    }
}

impl Iterator for Video {
    type Item = Result<Moment, SourceError>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.first.take().map(Ok).or_else(|| self.next_frame())?.map(Moment::Picture))
    }
}

impl Source for Video {
    fn duration(&self) -> Option<Duration> {
        Some(self.duration?.saturating_sub(self.start))
    }
}
