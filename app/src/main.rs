//! The `polysign` program.

use std::{io, process::ExitCode};

use clap::Parser;
use polysign::{cli::Cli, commands, terminal};

fn main() -> ExitCode {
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
