//! Reads ffmpeg's log, which gives each frame's time and size and saves starting a second process to probe the file.

use std::{sync::LazyLock, time::Duration};

use glam::UVec2;
use regex_lite::Regex;

use crate::source::{MAX_SIDE, colour::Colour};

/// The decoder's threads and queues run up to this many frames ahead of those that have been shown.
const DECODER_LEAD: u64 = 48;

/// What the log says of a frame.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Announcement {
    pub(super) time: Duration,
    pub(super) size: UVec2,
}

/// One of the input's video streams, which a cover picture is not.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct VideoStream {
    pub(super) is_default: bool,
    pub(super) colour: Colour,
}

/// What the log says of the input before its first frame.
#[derive(Debug, Clone, Default)]
pub(crate) struct Header {
    pub(crate) duration: Option<Duration>,
    pub(crate) videos: Vec<VideoStream>,
    pub(crate) has_sound: bool,
}

impl Header {
    /// Which of the video streams a player would show.
    pub(super) fn default_video(&self) -> usize {
        self.videos.iter().position(|video| video.is_default).unwrap_or(0)
    }
}

/// What the log has said so far.
#[derive(Debug, Default)]
pub(crate) struct Log {
    pub(crate) header: Header,
    is_past_header: bool,
    frames: u64,
    first_fault: Option<String>,
    /// The latest fault, and how many frames came before it.
    last_fault: Option<(u64, String)>,
    /// After how many different frames there was a fault.
    faulty_frames: u64,
}

impl Log {
    pub(crate) fn read_line(&mut self, line: &str) -> Option<Announcement> {
        // Anchored, because the log also quotes the file's own tags.
        static LINE: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = concat!(
                r"^(?:\[Parsed_showinfo[^\]]*\] \[info\] n: *\d+ pts: *(?<pts>\S+) .* s:(?<w>\d+)x(?<h>\d+) ",
                r"|\[info\]   Duration: (?<hours>\d+):(?<minutes>\d+):(?<seconds>[\d.]+)",
                r"|\[info\] {2,4}Stream #0:\S+ (?<kind>Audio|Video):",
                r"|\[info\] (?<mapping>Stream mapping:)",
                r"|(?:\[[^\]]* @ [^\]]*\] )*\[(?:(?:error|fatal)\] (?<error>.*)",
                r"|warning\] .*(?<damage>Packet corrupt|corrupt input packet|corrupt decoded frame)))"
            );
            Regex::new(pattern).expect("the pattern is valid")
        });
        let found = LINE.captures(line)?;
        let number = |name| found.name(name).and_then(|digits| digits.as_str().parse::<f64>().ok());
        self.is_past_header |= found.name("mapping").is_some();
        if let Some(fault) = found.name("error").or(found.name("damage")) {
            // Frames that share a time trouble only ffmpeg's own output, where times are not used.
            if !line.contains("monotonically") {
                self.note_fault(fault.as_str().trim());
            }
        } else if let Some(kind) = found.name("kind").filter(|_| !self.is_past_header) {
            self.header.has_sound |= kind.as_str() == "Audio";
            if kind.as_str() == "Video" && !line.contains("(attached pic)") {
                self.header
                    .videos
                    .push(VideoStream { is_default: line.contains("(default)"), colour: colour_in(line) });
            }
        } else if let Some(seconds) = number("seconds") {
            let seconds = (number("hours")? * 60.0 + number("minutes")?) * 60.0 + seconds;
            self.header.duration = Duration::try_from_secs_f64(seconds).ok();
        }
        let size = UVec2::new(number("w")? as u32, number("h")? as u32);
        self.frames += 1;
        Some(Announcement { time: Duration::from_micros(number("pts").unwrap_or(0.0) as u64), size })
    }

    fn note_fault(&mut self, fault: &str) {
        self.first_fault.get_or_insert_with(|| fault.to_owned());
        if self.last_fault.as_ref().is_none_or(|&(frames, _)| frames < self.frames) {
            self.last_fault = Some((self.frames, fault.to_owned()));
            self.faulty_frames += 1;
        }
    }

    pub(crate) fn first_fault(&self) -> Option<&str> {
        self.first_fault.as_deref()
    }

    /// A fault among the last frames. Those before the first frame only mean that a broadcast was joined half way,
    /// and some cameras' files have a harmless one in every frame.
    pub(super) fn fault_at_end(&self) -> Option<&str> {
        let (frames, fault) = self.last_fault.as_ref()?;
        let is_chronic = self.faulty_frames > 4 + self.frames / 4;
        (*frames > 0 && frames + DECODER_LEAD >= self.frames && !is_chronic).then_some(fault)
    }

    /// The option that this ffmpeg is too old to know, if that is why it stopped.
    pub(super) fn unknown_option(&self) -> Option<&str> {
        self.first_fault()?.strip_prefix("Unrecognized option '")?.split('\'').next()
    }

    /// Why ffmpeg itself is at fault, if it is.
    pub(super) fn why_unfit(&self) -> Option<String> {
        self.unknown_option().map(|option| format!("ffmpeg lacks -{option}; install a full build, of 4.4 or later"))
    }

    pub(super) fn why_no_frames(&self) -> String {
        self.why_unfit().unwrap_or_else(|| match self.first_fault() {
            _ if self.header.has_sound && self.header.videos.is_empty() => "it has sound but no picture".to_owned(),
            Some(error) if error.contains("max pixel") => format!("its pictures pass the limit of {MAX_SIDE} a side"),
            Some(error) if error.contains("whitelist") => "it is not a video".to_owned(),
            Some(error) => format!("it is not a video, or it is damaged (ffmpeg: {error})"),
            None => "it holds no frames".to_owned(),
        })
    }
}

/// From a stream's line, where ffmpeg writes `matrix/primaries/transfer`, or one name if all three have it.
fn colour_in(line: &str) -> Colour {
    static TAGS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[( ](?:([\w-]+)/([\w-]+)/([\w-]+)|(bt709))[,)]").expect("the pattern is valid"));
    TAGS.captures(line).map_or_else(Colour::default, |tags| {
        Colour::named([1, 2, 3].map(|index| tags.get(index).or(tags.get(4)).map_or("", |name| name.as_str())))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const FRAME: &str =
        "[Parsed_showinfo_4 @ 0x55] [info] n:   3 pts: 3600040000 pts_time:3600.04 fmt:rgb24 s:64x48 i:P";

    #[test]
    fn a_tag_that_looks_like_a_frame_is_not_one() {
        let mut log = Log::default();
        assert_eq!(log.read_line(FRAME).map(|frame| frame.time), Some(Duration::from_millis(3_600_040)));
        assert_eq!(log.read_line(&format!("[info]     title           : {FRAME}")), None);
    }

    #[test]
    fn only_a_fault_that_is_new_at_the_end_means_a_break() {
        let ends_badly = |is_faulty: fn(u64) -> bool| {
            let mut log = Log::default();
            for frame in 0..200 {
                if is_faulty(frame) {
                    log.read_line("[mjpeg @ 0x55] [error] unable to decode APP fields");
                }
                log.read_line(FRAME);
            }
            log.fault_at_end().is_some()
        };
        assert!(ends_badly(|frame| frame == 197) && ends_badly(|frame| frame == 0 || frame == 197));
        assert!(!ends_badly(|frame| frame == 0) && !ends_badly(|frame| frame == 90) && !ends_badly(|_| true));
    }
}
