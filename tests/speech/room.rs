//! A `PulseAudio` server of the test's own, with a microphone and a loudspeaker that run in real time.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use tempfile::TempDir;

use crate::support::{Run, ffmpeg};

/// Set for the copy of a test that runs inside a room, to that room's folder.
const INSIDE: &str = "POLYSIGN_TEST_ROOM";
/// Both are null sinks. The microphone is the first one's monitor.
const SINKS: [&str; 2] = ["microphone", "loudspeaker"];

pub struct Room {
    /// Holds the server's socket, and the cookie that clients show it.
    home: PathBuf,
    folder: TempDir,
    /// Only the process that started it stops it.
    server: Option<Child>,
}

impl Room {
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let socket = folder.path().join("socket");
        // Even an anonymous client needs one of the right length.
        fs::write(folder.path().join("cookie"), [0; 256]).unwrap();
        let mut command = Command::new("pulseaudio");
        command.args(["-n", "--daemonize=no", "--exit-idle-time=120", "--use-pid-file=no", "--disable-shm=yes"]);
        for name in SINKS {
            // Without `norewinds`, an idle sink works two seconds ahead.
            let description = format!("sink_properties=device.description={name}");
            command.arg(format!("--load=module-null-sink sink_name={name} rate=48000 norewinds=1 {description}"));
        }
        command.arg(format!("--load=module-native-protocol-unix auth-anonymous=1 socket={}", socket.display()));
        command.envs(["HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"].map(|name| (name, folder.path())));
        let server = command.stderr(Stdio::null()).spawn().expect("pulseaudio is installed");
        let room = Self { home: folder.path().to_owned(), folder, server: Some(server) };
        wait_until("the sound server listens", || socket.exists());
        room.tool("pactl").args(["set-default-sink", "loudspeaker"]).succeeds();
        room.tool("pactl").args(["set-default-source", "microphone.monitor"]).succeeds();
        room
    }

    /// For a test that opens sound devices in its own process. They are chosen by the environment, which all tests
    /// share, so this runs the one test again in a child. There it returns the room, and here `None` once that passed.
    pub fn around_this_test() -> Option<Self> {
        if let Some(home) = std::env::var_os(INSIDE) {
            return Some(Self { home: home.into(), folder: tempfile::tempdir().unwrap(), server: None });
        }
        let (room, mut command) = (Self::start(), Command::new(std::env::current_exe().unwrap()));
        command.args(["--exact", thread::current().name().unwrap(), "--include-ignored", "--nocapture"]);
        let output = room.enter(&mut command).env(INSIDE, &room.home).output().unwrap();
        let [stdout, stderr] = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
        assert!(output.status.success() && stdout.contains(" 1 passed"), "{stdout}{stderr}");
        print!("{stdout}");
        None
    }

    /// Makes the room's devices a program's only ones.
    pub fn enter<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        let server = format!("unix:{}", self.home.join("socket").display());
        command.env("PULSE_SERVER", server).env("PULSE_COOKIE", self.home.join("cookie"))
    }

    /// Plays a file's sound into the microphone, and returns when it has ended.
    pub fn speak(&self, file: &Path) {
        let wav = ffmpeg("-y", file, "-vn -ar 48000", self.folder.path().join("spoken.wav"));
        self.tool("paplay").args(["--device=microphone", "--latency-msec=200"]).arg(wav).succeeds();
    }

    /// Lets the microphone hear the loudspeaker.
    pub fn echo(&self) {
        self.tool("pactl").args(["set-default-sink", "microphone"]).succeeds();
    }

    pub fn unplug(&self) {
        // Modules are numbered as they are loaded.
        self.tool("pactl").args(["unload-module", "0"]).succeeds();
    }

    /// How many programs are recording.
    pub fn listeners(&self) -> usize {
        self.tool("pactl").args(["list", "short", "source-outputs"]).succeeds().lines().count()
    }

    /// One of `PulseAudio`'s programs, on this server.
    pub fn tool(&self, name: &str) -> Command {
        let mut command = Command::new(name);
        self.enter(&mut command).env("XDG_CONFIG_HOME", self.folder.path());
        command
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        if let Some(server) = &mut self.server {
            server.kill().and_then(|()| server.wait()).ok();
        }
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_mins(1);
    while !is_so() {
        assert!(Instant::now() < deadline, "waited in vain until {what}");
        thread::sleep(Duration::from_millis(10));
    }
}
