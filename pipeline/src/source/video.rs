//! Video files, decoded by ffmpeg as a child process.
//!
//! Pixels come on its standard output. Each frame's time and size come in its log, from the `showinfo`
//! filter, which saves starting a second process to probe the file.

use std::{
    ffi::OsString,
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
    process::{Child, ChildStderr, ChildStdout, Command, Stdio},
    sync::LazyLock,
    thread::{self, JoinHandle},
    time::Duration,
};

use crossbeam_channel::{Receiver, Sender};
use glam::UVec2;
use regex_lite::Regex;

use super::{Frame, MAX_DURATION, MAX_SIDE, Moment, Source, SourceError};

/// Containers that hold their own media. Left to itself ffmpeg also follows playlists, and draws a text
/// file as a video. Sound formats are here so that they get the right message.
const CONTAINERS: &str = "mov,matroska,avi,mpegts,mpeg,mpegvideo,m4v,flv,ogg,asf,mxf,dv,nut,ivf,gif,apng,\
                          yuv4mpegpipe,h264,hevc,mjpeg,wav,mp3,flac,aac";
/// For most files none of these touches a pixel.
const FILTERS: [&str; 2] = ["yadif=deint=interlaced", "setsar=1,format=yuv420p,settb=1/1000000,showinfo=checksum=0"];
const NO_FFMPEG: &str = "ffmpeg is not installed or not on PATH; install it (on Debian, `apt install ffmpeg`)";

/// The installed ffmpeg's version, or the cure for having none.
pub fn ffmpeg_version() -> Result<String, &'static str> {
    let output = Command::new("ffmpeg").arg("-version").output().map_err(|_| NO_FFMPEG)?;
    Ok(String::from_utf8_lossy(&output.stdout).split_whitespace().nth(2).ok_or(NO_FFMPEG)?.to_owned())
}

/// What the log says of a frame.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Announcement {
    time: Duration,
    size: UVec2,
    duration: Option<Duration>,
    is_bt709: bool,
}

/// What the log says of the whole file.
#[derive(Debug, Default)]
struct Log {
    duration: Option<Duration>,
    has_sound: bool,
    has_picture: bool,
    is_bt709: bool,
    first_error: Option<String>,
}

impl Log {
    fn read_line(&mut self, line: &str) -> Option<Announcement> {
        // Anchored, because the log also quotes the file's own tags.
        static LINE: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = concat!(
                r"^(?:\[Parsed_showinfo[^\]]*\] \[info\] n: *\d+ pts: *(?<pts>\S+) .* s:(?<w>\d+)x(?<h>\d+) ",
                r"|\[info\]   Duration: (?<hours>\d+):(?<minutes>\d+):(?<seconds>[\d.]+)",
                r"|\[info\] +Stream #0:\S+ (?<kind>Audio|Video):",
                r"|(?:\[[^\]]* @ [^\]]*\] )*\[(?:error|fatal)\] (?<error>.*))"
            );
            Regex::new(pattern).expect("the pattern is valid")
        });
        let found = LINE.captures(line)?;
        let number = |name| found.name(name).and_then(|digits| digits.as_str().parse::<f64>().ok());
        if let Some(error) = found.name("error") {
            self.first_error.get_or_insert_with(|| error.as_str().trim().to_owned());
        } else if let Some(kind) = found.name("kind") {
            self.has_sound |= kind.as_str() == "Audio";
            self.is_bt709 |= !self.has_picture && line.contains(" bt709");
            self.has_picture |= kind.as_str() == "Video" && !line.contains("(attached pic)");
        } else if let Some(seconds) = number("seconds") {
            let seconds = (number("hours")? * 60.0 + number("minutes")?) * 60.0 + seconds;
            self.duration = Duration::try_from_secs_f64(seconds).ok();
        }
        let size = UVec2::new(number("w")? as u32, number("h")? as u32);
        let time = Duration::from_micros(number("pts").unwrap_or(0.0) as u64);
        Some(Announcement { time, size, duration: self.duration, is_bt709: self.is_bt709 })
    }

    fn follow(stderr: ChildStderr, announce: &Sender<Announcement>) -> Self {
        let mut log = Self::default();
        for line in BufReader::new(stderr).split(b'\n').map_while(Result::ok) {
            if let Some(frame) = log.read_line(&String::from_utf8_lossy(&line))
                && announce.send(frame).is_err()
            {
                break;
            }
        }
        log
    }

    fn why_no_frames(&self) -> String {
        match &self.first_error {
            _ if self.has_sound && !self.has_picture => "it has sound but no picture".to_owned(),
            Some(error) if error.contains("max pixel") => format!("its pictures pass the limit of {MAX_SIDE} a side"),
            Some(error) if error.contains("whitelist") => "it is not a video".to_owned(),
            Some(error) => format!("it is not a video, or it is damaged (ffmpeg: {error})"),
            None => "it holds no frames".to_owned(),
        }
    }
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
    ffmpeg: Child,
    pixels: ChildStdout,
    announcements: Receiver<Announcement>,
    log: Option<JoinHandle<Log>>,
    /// ffmpeg scales every frame to the size of the first.
    first: Option<Announcement>,
    last_time: Option<Duration>,
    start: Duration,
}

impl Video {
    pub(super) fn open(path: &Path, start: Duration, landing: Landing, most_side: u32) -> Result<Self, SourceError> {
        let mut video = Self::spawn(path, start, landing, most_side).map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => SourceError::file(path, NO_FFMPEG),
            _ => SourceError::file(path, format_args!("cannot start ffmpeg: {cause}")),
        })?;
        let Ok(first) = video.announcements.recv() else {
            let log = video.finish();
            // Past the end of a good file there is nothing, and no fault.
            let is_over = log.has_picture && !start.is_zero();
            return if is_over { Ok(video) } else { Err(SourceError::file(path, log.why_no_frames())) };
        };
        if first.size.max_element() > MAX_SIDE {
            let (width, height) = first.size.into();
            return Err(SourceError::file(
                path,
                format_args!("it is {width}x{height}; the limit is {MAX_SIDE} a side"),
            ));
        }
        video.first = Some(first);
        video.check_length(first.duration.unwrap_or_default())?;
        Ok(video)
    }

    fn spawn(path: &Path, start: Duration, landing: Landing, most_side: u32) -> io::Result<Self> {
        // The prefix keeps a name with a colon or a leading dash from being read as a protocol or an option.
        let mut url = OsString::from("file:");
        url.push(path);
        let shrink =
            if most_side < MAX_SIDE { format!("*min(1\\,{most_side}/max(iw*sar\\,ih))") } else { String::new() };
        let filters = FILTERS.join(&format!(",scale=w=round(iw*sar{shrink}):h=round(ih{shrink}):out_range=tv,"));
        let mut command = Command::new("ffmpeg");
        // Ctrl-C must stop this program first: ffmpeg would only seem to have reached the end.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        if !start.is_zero() {
            command.args(["-ss", &format!("{}us", start.as_micros())]);
        }
        if landing == Landing::KeyFrame {
            command.args(["-noaccurate_seek", "-threads", "1", "-flags", "low_delay", "-skip_loop_filter", "all"]);
        }
        let mut ffmpeg = command
            .args(["-nostdin", "-hide_banner", "-nostats", "-loglevel", "repeat+level+info"])
            .args(["-max_pixels", &MAX_SIDE.pow(2).to_string()])
            .args(["-protocol_whitelist", "file", "-format_whitelist", CONTAINERS, "-filter_threads", "1", "-i"])
            .arg(url)
            .args(["-map", "0:V:0", "-vf", &filters, "-fps_mode", "passthrough", "-enc_time_base", "1/1000000"])
            .args(["-threads", "1", "-avioflags", "direct", "-f", "rawvideo", "pipe:1"])
            .env("AV_LOG_FORCE_NOCOLOR", "1")
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let (pixels, stderr) = ffmpeg.stdout.take().zip(ffmpeg.stderr.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        // With the usual 64 KiB, the two processes take turns twenty times for one 720p frame.
        #[cfg(target_os = "linux")]
        rustix::pipe::fcntl_setpipe_size(&pixels, 1 << 20).ok();
        // A frame is logged before it is written, so the log is never far ahead of the pixels.
        let (announce, announcements) = crossbeam_channel::bounded(256);
        let log = thread::Builder::new().name("ffmpeg log".into()).spawn(move || Log::follow(stderr, &announce))?;
        Ok(Self {
            path: path.to_owned(),
            ffmpeg,
            pixels,
            announcements,
            log: Some(log),
            first: None,
            last_time: None,
            start,
        })
    }

    fn check_length(&self, length: Duration) -> Result<(), SourceError> {
        if length > MAX_DURATION {
            let hours = MAX_DURATION.as_secs() / 3600;
            return Err(SourceError::file(&self.path, format_args!("it is longer than the limit of {hours} hours")));
        }
        Ok(())
    }

    /// Waits for ffmpeg's last words.
    fn finish(&mut self) -> Log {
        self.announcements.iter().for_each(drop);
        let mut log = self.log.take().and_then(|thread| thread.join().ok()).unwrap_or_default();
        if let Ok(status) = self.ffmpeg.wait()
            && !status.success()
        {
            log.first_error.get_or_insert_with(|| status.to_string());
        }
        log
    }

    fn read_frame(&mut self, first: Announcement) -> Option<Frame> {
        let length = Frame::length_for(first.size);
        let mut planes = Vec::with_capacity(length);
        self.pixels.by_ref().take(length as u64).read_to_end(&mut planes).ok().filter(|&read| read == length)?;
        let time = match self.last_time {
            None => first.time,
            Some(last) => {
                // The line was written before the pixels. Were it garbled, each side would wait for the other.
                let announced = self.announcements.recv_timeout(Duration::from_secs(10));
                announced.inspect_err(|_| drop(self.ffmpeg.kill())).ok()?.time.max(last)
            }
        };
        self.last_time = Some(time);
        Some(Frame { time, size: first.size, planes, is_bt709: first.is_bt709 })
    }
}

impl Iterator for Video {
    type Item = Result<Moment, SourceError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.log.as_ref()?;
        if let Some(frame) = self.read_frame(self.first?) {
            return Some(self.check_length(frame.time).map(|()| Moment::Picture(frame)));
        }
        // ffmpeg skips damage and exits happily, so a recording cut short shows only as an error and an early end.
        let log = self.finish();
        let end = self.start + self.last_time.unwrap_or_default();
        let early = log.duration.is_none_or(|duration| end + Duration::from_millis(500) < duration);
        let error = log.first_error.filter(|_| early)?;
        let cause = format!("it breaks off at {:.1} s (ffmpeg: {error})", end.as_secs_f32());
        Some(Err(SourceError::file(&self.path, cause)))
    }
}

impl Source for Video {
    fn duration(&self) -> Option<Duration> {
        Some(self.first?.duration?.saturating_sub(self.start))
    }
}

impl Drop for Video {
    fn drop(&mut self) {
        // Both fail only if ffmpeg has gone already.
        self.ffmpeg.kill().ok();
        self.ffmpeg.wait().ok();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_that_looks_like_a_frame_is_not_one() {
        let frame = "[Parsed_showinfo_4 @ 0x55] [info] n:   3 pts: 3600040000 pts_time:3600.04 fmt:rgb24 s:64x48 i:P";
        let mut log = Log::default();
        assert_eq!(log.read_line(frame).map(|frame| frame.time), Some(Duration::from_millis(3_600_040)));
        assert_eq!(log.read_line(&format!("[info]     title           : {frame}")), None);
    }
}
