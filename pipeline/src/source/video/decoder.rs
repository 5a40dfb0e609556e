//! One ffmpeg process that decodes pictures. Pixels come on its standard output, and all else in its log.

use std::{
    io::{self, BufRead, BufReader, Read},
    process::{Child, ChildStdout, Command, Stdio},
    sync::atomic::{AtomicBool, Ordering},
    thread::{self, JoinHandle},
    time::Duration,
};

use crossbeam_channel::{Receiver, RecvTimeoutError, bounded};

use super::log::{Announcement, Header};
use crate::source::{
    Frame, MAX_SIDE,
    colour::Colour,
    ffmpeg::{self, Log},
};

/// ffmpeg 5.1 renamed `-vsync` to `-fps_mode`. Asking for its version would take as long as being refused once.
static LACKS_FPS_MODE: AtomicBool = AtomicBool::new(false);

/// What to decode, and how.
pub(in crate::source) struct Job<'a> {
    /// Adds the input and its options.
    pub(in crate::source) input: &'a dyn Fn(&mut Command),
    /// The filter that comes first.
    pub(in crate::source) filter: &'a str,
    /// Pictures are shrunk to this or less.
    pub(in crate::source) most_side: u32,
    /// How long a frame may take to come.
    pub(in crate::source) patience: Duration,
}

pub(in crate::source) struct Decoder {
    ffmpeg: Child,
    pixels: ChildStdout,
    announcements: Receiver<Announcement>,
    log_thread: Option<JoinHandle<Log>>,
    header: Header,
    colour: Colour,
    patience: Duration,
    last_time: Duration,
}

/// How a decoder ended.
pub(in crate::source) struct Ending {
    pub(super) log: Log,
    /// The status of a process that failed or was killed.
    pub(super) failure: Option<String>,
}

impl Ending {
    /// In ffmpeg's words, unless it is too old to have tried.
    pub(in crate::source) fn cause(&self) -> String {
        let own_words = self.log.first_fault().or(self.failure.as_deref()).unwrap_or("it stopped");
        self.log.why_unfit().unwrap_or_else(|| format!("ffmpeg: {own_words}"))
    }
}

impl Decoder {
    /// Starts on the default video stream, and waits for its first frame. The inner error is of an ffmpeg that ran.
    pub(in crate::source) fn start(job: &Job<'_>) -> io::Result<Result<Self, Box<Ending>>> {
        let mut video = 0;
        loop {
            let lacks_fps_mode = LACKS_FPS_MODE.load(Ordering::Relaxed);
            let (mut decoder, header) = Self::spawn(job, video, if lacks_fps_mode { "-vsync" } else { "-fps_mode" })?;
            let started = match header.recv_timeout(job.patience) {
                Ok(header) => {
                    decoder.colour = header.videos.get(video).map(|video| video.colour).unwrap_or_default();
                    decoder.header = header;
                    Ok(decoder)
                }
                Err(error) => {
                    decoder.give_up(error);
                    Err(Box::new(decoder.finish()))
                }
            };
            let header = started.as_ref().map_or_else(|ending| &ending.log.header, |decoder| &decoder.header);
            let unknown_option = started.as_ref().err().and_then(|ending| ending.log.unknown_option());
            // ffmpeg's own choice would be the largest stream, and only the log says which one is the default.
            if video == 0 && header.default_video() != 0 {
                video = header.default_video();
            } else if !lacks_fps_mode && unknown_option == Some("fps_mode") {
                LACKS_FPS_MODE.store(true, Ordering::Relaxed);
            } else {
                return Ok(started);
            }
        }
    }

    /// The header comes with the first frame.
    fn spawn(job: &Job<'_>, video: usize, fps_mode: &str) -> io::Result<(Self, Receiver<Header>)> {
        let Job { input, filter, most_side, patience } = *job;
        let shrink =
            if most_side < MAX_SIDE { format!("*min(1\\,{most_side}/max(iw*sar\\,ih))") } else { String::new() };
        // For most files none of these touches a pixel.
        let filters = format!(
            "{filter},scale=w=round(iw*sar{shrink}):h=round(ih{shrink}):out_range=tv,setsar=1,format=yuv420p,\
             settb=1/1000000,showinfo=checksum=0"
        );
        let mut command = ffmpeg::command();
        input(command.args(["-filter_threads", "1"]));
        let mut ffmpeg = command
            .args(["-map", &format!("0:V:{video}"), "-vf", &filters, fps_mode, "passthrough"])
            // Each frame keeps its own size. ffmpeg would squeeze them all to the shape of the first.
            .args(["-noautoscale", "-enc_time_base", "1/1000000"])
            .args(["-threads", "1", "-avioflags", "direct", "-f", "rawvideo", "pipe:1"])
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let (pixels, stderr) = ffmpeg.stdout.take().zip(ffmpeg.stderr.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        // With the usual 64 KiB, the two processes take turns twenty times for one 720p frame.
        #[cfg(target_os = "linux")]
        rustix::pipe::fcntl_setpipe_size(&pixels, 1 << 20).ok();
        // A frame is logged before it is written, so the log is never far ahead of the pixels.
        let ((announce, announcements), (send_header, header)) = (bounded(256), bounded(1));
        let follow_log = move || {
            let (mut log, mut send_header) = (Log::default(), Some(send_header));
            for line in BufReader::new(stderr).split(b'\n').map_while(Result::ok) {
                let Some(frame) = log.read_line(&String::from_utf8_lossy(&line)) else { continue };
                if let Some(send) = send_header.take() {
                    send.send(log.header.clone()).ok();
                }
                if announce.send(frame).is_err() {
                    break;
                }
            }
            log
        };
        let log_thread = Some(thread::Builder::new().name("ffmpeg log".into()).spawn(follow_log)?);
        let (colour, last_time) = (Colour::default(), Duration::ZERO);
        let decoder =
            Self { ffmpeg, pixels, announcements, log_thread, header: Header::default(), colour, patience, last_time };
        Ok((decoder, header))
    }

    pub(super) fn duration(&self) -> Option<Duration> {
        self.header.duration
    }

    /// The time of the latest frame.
    pub(super) fn last_time(&self) -> Duration {
        self.last_time
    }

    /// `None` at the end, and after it. A picture that is too large is an error.
    pub(in crate::source) fn next_frame(&mut self) -> Option<Result<Frame, String>> {
        let announced = self.announcements.recv_timeout(self.patience);
        let Announcement { time, size } = announced.inspect_err(|&error| self.give_up(error)).ok()?;
        if size.max_element() > MAX_SIDE {
            return Some(Err(format!("it is {}x{}; the limit is {MAX_SIDE} a side", size.x, size.y)));
        }
        let length = Frame::length_for(size);
        let mut planes = Vec::with_capacity(length);
        self.pixels.by_ref().take(length as u64).read_to_end(&mut planes).ok().filter(|&read| read == length)?;
        self.last_time = time.max(self.last_time);
        Some(Ok(Frame { time: self.last_time, size, planes, colour: self.colour, is_live: false }))
    }

    fn give_up(&mut self, error: RecvTimeoutError) {
        if error.is_timeout() {
            self.ffmpeg.kill().ok();
        }
    }

    /// Waits for ffmpeg's last words, once there are no more frames.
    pub(in crate::source) fn finish(mut self) -> Ending {
        self.announcements.iter().for_each(drop);
        let log = self.log_thread.take().and_then(|thread| thread.join().ok()).unwrap_or_default();
        let failure = self.ffmpeg.wait().ok().filter(|status| !status.success());
        Ending { log, failure: failure.map(|status| status.to_string()) }
    }
}

impl Drop for Decoder {
    fn drop(&mut self) {
        // Both fail only if ffmpeg has gone already.
        self.ffmpeg.kill().ok();
        self.ffmpeg.wait().ok();
    }
}
