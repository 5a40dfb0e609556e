//! The sound of an audio or video file, decoded by ffmpeg as it is read.

use std::{
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
    process::{Child, ChildStdout, Stdio},
    thread::{self, JoinHandle},
    time::Duration,
};

use super::{AudioError, SPEECH_RATE, length_of};
use crate::source::ffmpeg::{self, Log};

/// In samples.
const BLOCK: usize = 4096;
/// Fills gaps with silence, the one before a track that starts late too, so that its times are the picture's.
const KEEP_TIME: &str = "aresample=async=1:first_pts=0";
/// How much shorter than its file a sound may be, after an error, without having broken off.
const SLACK: Duration = Duration::from_millis(500);

/// A file's default sound track, as a [`super::SoundSource`].
pub struct SoundFile {
    path: PathBuf,
    ffmpeg: Child,
    samples: ChildStdout,
    /// Until the sound has ended.
    log: Option<JoinHandle<Log>>,
    first: Option<Vec<f32>>,
    duration: Option<Duration>,
    start: Duration,
    rate: u32,
    count: usize,
}

impl SoundFile {
    /// Fails at once if the file cannot be read or has no sound.
    pub fn open(path: &Path) -> Result<Self, AudioError> {
        Self::open_at(path, Duration::ZERO, SPEECH_RATE)
    }

    /// How long the file says that it is, if it says.
    pub fn duration(&self) -> Option<Duration> {
        self.duration
    }

    pub(super) fn open_at(path: &Path, start: Duration, rate: u32) -> Result<Self, AudioError> {
        let failed = |cause| AudioError::File { path: path.to_owned(), cause };
        if path.metadata().map_err(|cause| failed(cause.to_string()))?.is_dir() {
            return Err(failed("it is a folder".to_owned()));
        }
        let mut file = Self::spawn(path, start, rate).map_err(|error| failed(ffmpeg::why_not_started(&error)))?;
        file.first = file.next().transpose()?;
        Ok(file)
    }

    fn spawn(path: &Path, start: Duration, rate: u32) -> io::Result<Self> {
        let mut command = ffmpeg::command();
        if !start.is_zero() {
            command.args(["-ss", &format!("{}us", start.as_micros())]);
        }
        ffmpeg::read_file(&mut command, path).args([
            "-vn",
            "-sn",
            "-dn",
            "-af",
            KEEP_TIME,
            "-ac",
            "1",
            "-ar",
            &rate.to_string(),
            "-f",
            "f32le",
            "pipe:1",
        ]);
        let mut ffmpeg = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (samples, stderr) = ffmpeg.stdout.take().zip(ffmpeg.stderr.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let (mut log, lines) = (Log::default(), BufReader::new(stderr).split(b'\n').map_while(Result::ok));
        let mut lines = lines.map(|line| String::from_utf8_lossy(&line).into_owned());
        for line in lines.by_ref().take_while(|line| !line.starts_with("[info] Stream mapping:")) {
            log.read_line(&line);
        }
        let duration = log.header.duration;
        let follow = move || {
            for line in lines {
                log.read_line(&line);
            }
            log
        };
        let log = Some(thread::Builder::new().name("ffmpeg log".into()).spawn(follow)?);
        Ok(Self { path: path.to_owned(), ffmpeg, samples, log, first: None, duration, start, rate, count: 0 })
    }

    /// ffmpeg skips damage and exits happily, so a recording cut short shows only as an error and an early end.
    fn why_it_ended(&mut self) -> Option<AudioError> {
        let log = self.log.take()?.join().unwrap_or_default();
        let (path, end) = (self.path.clone(), self.start + length_of(self.count, self.rate));
        let exit = self.ffmpeg.wait().ok().filter(|status| !status.success());
        if !log.header.has_sound && !log.header.videos.is_empty() {
            return Some(AudioError::NoSound { path });
        }
        let is_early = exit.is_some() || self.duration.is_none_or(|duration| end + SLACK < duration);
        let error =
            log.first_fault().map(str::to_owned).or(exit.map(|status| status.to_string())).filter(|_| is_early)?;
        let what = match self.count {
            0 => "it is damaged, or is not sound or video".to_owned(),
            _ => format!("it breaks off at {:.1} s", end.as_secs_f32()),
        };
        Some(AudioError::File { path, cause: format!("{what} (ffmpeg: {error})") })
    }
}

impl Iterator for SoundFile {
    type Item = Result<Vec<f32>, AudioError>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(first) = self.first.take() {
            return Some(Ok(first));
        }
        let mut bytes = Vec::with_capacity(4 * BLOCK);
        // A broken pipe is an early end, which the log explains.
        self.samples.by_ref().take(4 * BLOCK as u64).read_to_end(&mut bytes).ok();
        let block: Vec<_> = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        self.count += block.len();
        if block.is_empty() { self.why_it_ended().map(Err) } else { Some(Ok(block)) }
    }
}

impl Drop for SoundFile {
    fn drop(&mut self) {
        // Both fail only if ffmpeg has gone already.
        self.ffmpeg.kill().ok();
        self.ffmpeg.wait().ok();
    }
}
