//! The screen, or a region of it, as a live source: the signer in a video call. ffmpeg captures it.

use std::{env, fmt, process::Command, str::FromStr, time::Duration};

use glam::{IVec2, UVec2};
use regex_lite::Regex;

use super::{
    Frame, MAX_SIDE, Moment, Source, SourceError, ffmpeg,
    video::decoder::{Decoder, Job},
};

const FRAMES_A_SECOND: &str = "25";
/// A larger screen is shrunk to this, since a call's own pictures are no sharper.
const MOST_SIDE: u32 = 1920;
/// No signer fits in less.
const LEAST_SIDE: u32 = 32;
const PATIENCE: Duration = Duration::from_secs(10);

/// What to capture. It is written `screen`, or `screen:WxH+X+Y`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ScreenArea {
    /// Every monitor, or on macOS the main one.
    Whole,
    /// A rectangle, in the screen's own pixels.
    Region {
        /// Width and height.
        size: UVec2,
        /// Its top left corner. On Windows, a monitor left of the main one or above it has negative places.
        corner: IVec2,
    },
}

impl ScreenArea {
    /// Whether some text is meant as an area, rightly written or not, and not as a file's name.
    pub fn is_meant_by(text: &str) -> bool {
        text.split(':').next().is_some_and(|kind| kind.trim().eq_ignore_ascii_case("screen"))
    }
}

impl FromStr for ScreenArea {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let form = Regex::new(r"^screen(?::(\d+)[x×](\d+)(?:\+(-?\d+)\+(-?\d+))?)?$").expect("the pattern is valid");
        let (plain, usage) = (text.replace(' ', "").to_lowercase(), "write screen, or screen:WxH+X+Y in pixels");
        let parts = form.captures(&plain).ok_or_else(|| format!("{usage}, such as screen:640x480+100+50"))?;
        if parts.get(1).is_none() {
            return Ok(Self::Whole);
        }
        let number = |index| parts.get(index).map_or(Ok(0), |digits| digits.as_str().parse::<i32>());
        let pair = |first| number(first).and_then(|x| Ok(IVec2::new(x, number(first + 1)?))).map_err(|_| usage);
        let (size, corner) = (pair(1)?.as_uvec2(), pair(3)?);
        if size.min_element() < LEAST_SIDE || size.max_element() > MAX_SIDE {
            return Err(format!("a region's sides must be from {LEAST_SIDE} to {MAX_SIDE} pixels"));
        }
        Ok(Self::Region { size, corner })
    }
}

impl fmt::Display for ScreenArea {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole => f.write_str("screen"),
            Self::Region { size, corner } => write!(f, "screen:{}x{}+{}+{}", size.x, size.y, corner.x, corner.y),
        }
    }
}

/// The screen as a source.
pub struct Screen {
    /// `None` after a fault.
    decoder: Option<Decoder>,
}

impl Screen {
    /// Starts capturing, and waits for the first picture.
    pub fn open(area: ScreenArea) -> Result<Self, SourceError> {
        Self::open_on(&Desktop::current()?, area)
    }

    /// The same, on a desktop other than this program's own.
    pub fn open_on(desktop: &Desktop, area: ScreenArea) -> Result<Self, SourceError> {
        let (options, filter) = desktop.capture(area);
        let input = |command: &mut Command| {
            // Probing would hold the first frames back for seconds.
            command.args(["-probesize", "32", "-framerate", FRAMES_A_SECOND]).args(&options);
        };
        let started = Decoder::start(&Job { input: &input, filter: &filter, most_side: MOST_SIDE, patience: PATIENCE });
        let started = started.map_err(|error| SourceError::Screen(ffmpeg::why_not_started(&error)))?;
        Ok(Self { decoder: Some(started.map_err(|ending| SourceError::Screen(ending.cause()))?) })
    }
}

impl Iterator for Screen {
    type Item = Result<Moment, SourceError>;

    fn next(&mut self) -> Option<Self::Item> {
        let frame = match self.decoder.as_mut()?.next_frame() {
            Some(frame) => frame.inspect_err(|_| self.decoder = None),
            None => Err(self.decoder.take()?.finish().cause()),
        };
        Some(frame.map(|frame| Moment::Picture(Frame { is_live: true, ..frame })).map_err(SourceError::Screen))
    }
}

impl Source for Screen {
    fn is_live(&self) -> bool {
        true
    }
}

/// A desktop that lets its screen be captured.
#[derive(Debug, Clone, PartialEq, Eq)]
#[allow(missing_docs, reason = "each name says it")]
pub enum Desktop {
    /// With its display's name.
    X11(String),
    Windows,
    MacOs,
}

impl Desktop {
    /// This program's own, or why it forbids capture.
    pub fn current() -> Result<Self, SourceError> {
        let desktop = match env::consts::OS {
            "windows" => Ok(Self::Windows),
            "macos" if may_record_macos_screen() => Ok(Self::MacOs),
            "macos" => Err("allow Polysign under Screen Recording in the privacy settings, and start it again"),
            _ => Self::of_session(|name| env::var(name).ok()),
        };
        desktop.map_err(|cause| SourceError::Screen(cause.to_owned()))
    }

    fn of_session(variable: impl Fn(&str) -> Option<String>) -> Result<Self, &'static str> {
        let variable = |name| variable(name).filter(|value| !value.is_empty());
        // Wayland has an X display too, but its screen is black.
        if variable("WAYLAND_DISPLAY").is_some() || variable("XDG_SESSION_TYPE").is_some_and(|kind| kind == "wayland") {
            return Err(
                "Wayland does not let a program see other windows; log in to an X11 session, or show the call \
                        on OBS's virtual camera and choose that camera",
            );
        }
        variable("DISPLAY").map(Self::X11).ok_or("there is no desktop: DISPLAY is not set")
    }

    /// ffmpeg's options for the input, and its first filter. The pointer is left out, since it could cover a hand.
    fn capture(&self, area: ScreenArea) -> (Vec<String>, String) {
        let (device, [x_option, y_option], input) = match self {
            Self::X11(display) => ("x11grab", ["-grab_x", "-grab_y"], display.as_str()),
            Self::Windows => ("gdigrab", ["-offset_x", "-offset_y"], "desktop"),
            Self::MacOs => {
                // It can only capture a whole screen.
                let options = ["-f", "avfoundation", "-pixel_format", "bgr0", "-i", "Capture screen 0:none"];
                let filter = match area {
                    ScreenArea::Whole => "null".to_owned(),
                    ScreenArea::Region { size, corner } => {
                        format!("crop={}:{}:{}:{}", size.x, size.y, corner.x, corner.y)
                    }
                };
                return (options.map(String::from).into(), filter);
            }
        };
        let mut options: Vec<_> = ["-f", device, "-draw_mouse", "0"].map(String::from).into();
        if let ScreenArea::Region { size, corner } = area {
            let (size, x, y) = (format!("{}x{}", size.x, size.y), corner.x.to_string(), corner.y.to_string());
            options.extend(["-video_size", &size, x_option, &x, y_option, &y].map(String::from));
        }
        options.extend(["-i", input].map(String::from));
        (options, "null".to_owned())
    }
}

/// Asks the user the first time. Without consent, macOS shows only the wallpaper and reports no error.
#[cfg(target_os = "macos")]
#[allow(unsafe_code, reason = "declaring a system function, which takes no arguments")]
fn may_record_macos_screen() -> bool {
    #[link(name = "CoreGraphics", kind = "framework")]
    unsafe extern "C" {
        safe fn CGRequestScreenCaptureAccess() -> bool;
    }
    CGRequestScreenCaptureAccess()
}

#[cfg(not(target_os = "macos"))]
fn may_record_macos_screen() -> bool {
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_area_is_read_as_it_is_typed_or_refused_with_an_example() {
        for (typed, meant) in [
            ("Screen", "screen"),
            ("screen:640X480+100+50", "screen:640x480+100+50"),
            ("screen: 640 x 480", "screen:640x480+0+0"),
            ("screen:640x480+-1920+0", "screen:640x480+-1920+0"),
        ] {
            assert!(ScreenArea::is_meant_by(typed));
            assert_eq!(typed.parse::<ScreenArea>().unwrap().to_string(), meant);
        }
        for typed in ["screen:", "screen:640", "screen:640x480+5", "screen:99999999999x480"] {
            assert!(typed.parse::<ScreenArea>().unwrap_err().contains("screen:WxH+X+Y"), "{typed}");
        }
        assert!("screen:0x480+0+0".parse::<ScreenArea>().unwrap_err().contains("from 32 to 8192"));
        assert!(!ScreenArea::is_meant_by("screen.mp4") && !ScreenArea::is_meant_by("./screen"));
    }

    #[test]
    fn wayland_is_refused_though_it_has_an_x_display() {
        let session = |variables: &[(&str, &str)]| {
            Desktop::of_session(|name| variables.iter().find(|(own, _)| *own == name).map(|&(_, value)| value.into()))
        };
        assert_eq!(session(&[("DISPLAY", ":0"), ("WAYLAND_DISPLAY", "")]), Ok(Desktop::X11(":0".into())));
        for wayland in [("WAYLAND_DISPLAY", "wayland-0"), ("XDG_SESSION_TYPE", "wayland")] {
            assert!(session(&[("DISPLAY", ":0"), wayland]).unwrap_err().starts_with("Wayland does not let"));
        }
        assert!(session(&[]).unwrap_err().contains("no desktop"));
    }
}
