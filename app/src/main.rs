//! The `polysign` program.

use std::{io, process::ExitCode};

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
    env_logger::init_from_env(env_logger::Env::new().filter_or("POLYSIGN_LOG", "off"));
    let stop = || {
        let _held = files::hold_writes();
        // Not `process::exit`, which would unload ONNX Runtime under the threads that are running it.
        signal_hook::low_level::exit(130)
    };
    // Without a handler the program still stops, and may leave a draft behind.
    ctrlc::set_handler(stop).ok();
    match cli::run(Cli::parse()) {
        Ok(code) => code,
        // Whoever was reading, such as `head`, has all that it wanted.
        Err(error) if error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            terminal::say(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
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
