//! A desktop of the test's own, with the program running on it. Nothing in it can reach the user's desktop.

use std::{
    ffi::OsString,
    fs,
    io::{BufRead, BufReader},
    os::unix::{
        fs::{MetadataExt, chown},
        process::CommandExt,
    },
    path::Path,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use tempfile::TempDir;

use super::screen_reader::ScreenReader;
use crate::support::{Run, demo_between, runtime, write_pose};

pub const SCREEN: [u32; 2] = [1280, 720];
const NOBODY: u32 = 65534;
/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(90);
/// A session bus that starts no services, so that the dialog is the same whatever portals are installed.
const BUS: &str = r#"<busconfig><type>session</type><listen>unix:runtime=yes</listen><policy context="default">
    <allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"#;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Server {
    X11,
    Wayland,
}

#[track_caller]
pub fn wait_for<T>(what: &str, mut find: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = find() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "waited in vain for {what}");
        thread::sleep(Duration::from_millis(150));
    }
}

/// Waits for a server that prints its address once it is ready.
#[track_caller]
fn address_of(server: &mut Child) -> String {
    let mut address = String::new();
    BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut address).unwrap();
    assert!(!address.is_empty(), "it did not start");
    address.trim().to_owned()
}

/// Programs that share a home and an environment, and end together.
struct Programs {
    folder: TempDir,
    variables: Vec<(&'static str, OsString)>,
    running: Vec<Child>,
}

impl Programs {
    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.variables.clone()).current_dir(&self.folder).stdin(Stdio::null());
        command
    }

    /// Each leads a process group, so that what it starts ends with it.
    fn spawn(&mut self, command: &mut Command) -> &mut Child {
        let log = fs::File::options().create(true).append(true).open(self.folder.path().join("log")).unwrap();
        let started = command.process_group(0).stdout(Stdio::piped()).stderr(log).spawn();
        let program = command.get_program().display();
        self.running.push_mut(started.unwrap_or_else(|error| panic!("cannot start {program}: {error}")))
    }

    fn start(&mut self, program: &str, arguments: &[&str]) -> &mut Child {
        self.spawn(self.command(program).args(arguments))
    }

    fn output(&self, program: &str, arguments: &[&str]) -> String {
        String::from_utf8_lossy(&self.command(program).args(arguments).output().unwrap().stdout).into_owned()
    }

    fn set(&mut self, name: &'static str, value: impl Into<OsString>) {
        self.variables.push((name, value.into()));
    }

    fn start_x11(&mut self) {
        let screen = format!("{}x{}x24", SCREEN[0], SCREEN[1]);
        let display = address_of(self.start("Xvfb", &["-displayfd", "1", "-noreset", "-screen", "0", &screen]));
        self.set("DISPLAY", format!(":{display}"));
        address_of(self.start("openbox", &["--startup", "echo ready"]));
    }

    fn start_wayland(&mut self) {
        let [width, height] = SCREEN;
        let own = self.folder.path().join("sway");
        let ready = "exec echo $XDG_RUNTIME_DIR/$WAYLAND_DISPLAY";
        fs::create_dir(&own).unwrap();
        fs::write(own.join("config"), format!("xwayland disable\noutput * mode {width}x{height}\n{ready}\n")).unwrap();
        let mut sway = self.command("sway");
        sway.args(["--unsupported-gpu", "--config", "config"]).current_dir(&own).env("XDG_RUNTIME_DIR", &own);
        sway.envs([("WLR_BACKENDS", "headless"), ("WLR_RENDERER", "pixman")]).env_remove("DBUS_SESSION_BUS_ADDRESS");
        // Sway runs only as an ordinary user.
        if own.metadata().unwrap().uid() == 0 {
            chown(&own, Some(NOBODY), Some(NOBODY)).unwrap();
            sway.uid(NOBODY).gid(NOBODY);
        }
        let display = address_of(self.spawn(&mut sway));
        self.set("WAYLAND_DISPLAY", display);
        // A window gets the focus only while the seat has a keyboard.
        self.start("wtype", &["-s", "1000000"]);
    }
}

impl Drop for Programs {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("{}", fs::read_to_string(self.folder.path().join("log")).unwrap_or_default());
        }
        for child in self.running.iter_mut().rev() {
            Command::new("sh").args(["-c", &format!("kill -TERM -{}", child.id())]).output().ok();
            child.wait().ok();
        }
    }
}

pub struct Desktop {
    pub reader: ScreenReader,
    server: Server,
    programs: Programs,
}

impl Desktop {
    pub fn start(server: Server) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().to_owned();
        fs::write(home.join("bus.conf"), BUS).unwrap();
        fs::write(home.join("settings.json"), r#"{"format": 1, "knows_limits": true}"#).unwrap();
        write_pose(home.join("rest.pose"), demo_between(4.6, 6.0));

        let mut programs = Programs { folder, variables: Vec::new(), running: Vec::new() };
        for name in ["HOME", "XDG_RUNTIME_DIR", "POLYSIGN_HOME"] {
            programs.set(name, &home);
        }
        programs.set("PATH", std::env::var_os("PATH").unwrap());
        programs.set("ORT_DYLIB_PATH", runtime().library());
        programs.set("LANG", "C.UTF-8");
        programs.set("GSETTINGS_BACKEND", "memory");
        let bus = address_of(programs.start("dbus-daemon", &["--config-file=bus.conf", "--print-address"]));
        programs.set("DBUS_SESSION_BUS_ADDRESS", &bus);
        match server {
            Server::X11 => programs.start_x11(),
            Server::Wayland => programs.start_wayland(),
        }
        programs.start("/usr/libexec/at-spi-bus-launcher", &["--launch-immediately", "--a11y=1"]);
        let reader = ScreenReader::connect(&bus);
        programs.start(env!("CARGO_BIN_EXE_polysign"), &["--source", "rest.pose", "--device", "cpu"]);
        Self { reader, server, programs }
    }

    pub fn folder(&self) -> &Path {
        self.programs.folder.path()
    }

    pub fn command(&self, program: &str) -> Command {
        self.programs.command(program)
    }

    /// Presses a key such as `Return` or `ctrl+v`.
    pub fn press(&self, keys: &str) {
        match (self.server, keys.split_once('+')) {
            (Server::X11, _) => self.command("xdotool").args(["key", keys]).succeeds(),
            (Server::Wayland, Some((held, key))) => {
                self.command("wtype").args(["-M", held, "-k", key, "-m", held]).succeeds()
            }
            (Server::Wayland, None) => self.command("wtype").args(["-k", keys]).succeeds(),
        };
    }

    pub fn clipboard(&self) -> String {
        match self.server {
            Server::X11 => self.programs.output("xclip", &["-selection", "clipboard", "-out"]),
            Server::Wayland => self.programs.output("wl-paste", &["--no-newline"]),
        }
    }

    pub fn set_clipboard(&mut self, text: &str) {
        fs::write(self.folder().join("copied"), text).unwrap();
        match self.server {
            Server::X11 => self.programs.start("xclip", &["-selection", "clipboard", "-quiet", "copied"]),
            Server::Wayland => self.programs.start("wl-copy", &["--foreground", text]),
        };
        wait_for("the text to be copied", || (self.clipboard() == text).then_some(()));
    }
}
