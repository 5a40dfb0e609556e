//! Running ffmpeg, whatever it is to read.

use std::{
    ffi::OsString,
    io,
    path::Path,
    process::{Command, Stdio},
};

pub(crate) use super::video::log::Log;

/// Containers that hold their own media. Left to itself ffmpeg also follows playlists, and draws a text
/// file as a video.
const CONTAINERS: &str = "mov,matroska,avi,mpegts,mpeg,mpegvideo,m4v,flv,ogg,asf,mxf,dv,nut,ivf,gif,apng,\
                          yuv4mpegpipe,h264,hevc,mjpeg,wav,mp3,flac,aac,aiff,caf,w64,amr,au,ac3,eac3,wv";

/// ffmpeg with no input of its own, and with its level before each line of its log.
pub(crate) fn command() -> Command {
    let mut command = Command::new("ffmpeg");
    // Ctrl-C must stop this program first: ffmpeg would only seem to have reached the end.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    }
    command.args(["-nostdin", "-hide_banner", "-nostats", "-loglevel", "repeat+level+info"]);
    command.env("AV_LOG_FORCE_NOCOLOR", "1").stdin(Stdio::null());
    command
}

/// Adds a file as the input. Options for that input go before this.
pub(crate) fn read_file<'a>(command: &'a mut Command, path: &Path) -> &'a mut Command {
    // The prefix keeps a name with a colon or a leading dash from being read as a protocol or an option.
    let mut url = OsString::from("file:");
    url.push(path);
    command.args(["-protocol_whitelist", "file", "-format_whitelist", CONTAINERS, "-i"]).arg(url)
}

/// What to tell the user when ffmpeg would not start.
pub(crate) fn why_not_started(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => {
            "ffmpeg is not installed or not on PATH; install it (on Debian, `apt install ffmpeg`)".to_owned()
        }
        _ => format!("cannot start ffmpeg: {error}"),
    }
}
