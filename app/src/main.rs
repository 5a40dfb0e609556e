//! The `polysign` program.

use std::{io, process::ExitCode};

use clap::Parser;
use polysign::{cli::Cli, commands, terminal};
use polysign_pipeline::files;

fn main() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    share_memory_between_threads();
    let stop = || {
        let _held = files::hold_writes();
        // Not `process::exit`, which would unload ONNX Runtime under the threads that are running it.
        signal_hook::low_level::exit(130)
    };
    // Without a handler the program still stops, and may leave a draft behind.
    ctrlc::set_handler(stop).ok();
    match commands::run(Cli::parse()) {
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
/// file, that nearly doubles the memory of a batch.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code, reason = "the allocator has no other setting once the program has started")]
fn share_memory_between_threads() {
    let heaps = std::thread::available_parallelism().map_or(1, |cores| cores.get().div_ceil(2));
    // SAFETY: `mallopt` takes two integers, and no other thread exists yet.
    unsafe { nix::libc::mallopt(nix::libc::M_ARENA_MAX, heaps as i32) };
}
