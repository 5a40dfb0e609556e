//! The `polysign` program.

use std::{env, io::Write, process::ExitCode};

use clap::Parser;
use polysign::{
    cli::{self, Cli},
    terminal,
};
use polysign_pipeline::{files, inference};

fn main() -> ExitCode {
    inference::disable_telemetry();
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    tune_allocator();
    env_logger::Builder::from_env(env_logger::Env::new().filter_or("POLYSIGN_LOG", "off"))
        .format(|line, record| {
            writeln!(
                line,
                "[{:<5} {}] {}",
                record.level(),
                record.target(),
                terminal::printable(&record.args().to_string())
            )
        })
        .init();
    let stop = || {
        let _held = files::hold_writes();
        // Not `process::exit`, which would unload ONNX Runtime under the threads that are running it.
        signal_hook::low_level::exit(130)
    };
    // Without a handler the program still stops, and may leave a draft behind.
    ctrlc::set_handler(stop).ok();
    // With a handler, passing the limit on a file's size is an error like a full disk, and does not kill the program.
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default()).ok();
    arguments().map_or(ExitCode::from(2), cli::run)
}

/// clap quotes a mistaken argument as it is, and that may be a file's name with control characters in it.
fn arguments() -> Option<Cli> {
    let has_controls = || env::args_os().any(|argument| argument.to_string_lossy().contains(char::is_control));
    match Cli::try_parse() {
        Ok(cli) => Some(cli),
        Err(mistake) if mistake.use_stderr() && has_controls() => {
            terminal::say(mistake.to_string().trim_end());
            None
        }
        Err(other) => other.exit(),
    }
}

/// glibc keeps up to eight heaps a core, and each holds on to its own peak. With threads that come and go for every
/// file, that nearly doubles the memory of a batch. It also gives each frame and tensor back to the system, only to
/// fault the same pages in for the next.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code, reason = "the allocator has no other setting once the program has started")]
fn tune_allocator() {
    use nix::libc::{M_ARENA_MAX, M_MMAP_THRESHOLD, M_TRIM_THRESHOLD, mallopt};
    let heaps = std::thread::available_parallelism().map_or(1, |cores| cores.get().div_ceil(2));
    for (setting, value) in [(M_ARENA_MAX, heaps as i32), (M_MMAP_THRESHOLD, 16 << 20), (M_TRIM_THRESHOLD, 24 << 20)] {
        // SAFETY: `mallopt` takes two integers, and no other thread exists yet.
        unsafe { mallopt(setting, value) };
    }
}
