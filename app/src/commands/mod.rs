//! One module a command.

mod align;
mod bench;
mod corpus;
mod doctor;
mod eval;
mod manual;
mod teach;
mod text;
mod track;
mod translate;

use std::process::ExitCode;

use anyhow::Result;

use crate::{
    cli::{Cli, Command},
    window,
};

/// Runs a command. One that carries on past a fault reports it, and fails at the end.
pub fn run(cli: Cli) -> Result<ExitCode> {
    let all_well = match cli.command {
        None => window::run(&cli.window).map(|()| true),
        Some(Command::Translate(args)) => translate::run(&args),
        Some(Command::Track(args)) => track::run(&args).map(|()| true),
        Some(Command::Teach(args)) => teach::run(&args),
        Some(Command::Text(args)) => text::run(&args),
        Some(Command::Align(args)) => align::run(&args).map(|()| true),
        Some(Command::Corpus(args)) => corpus::run(&args),
        Some(Command::Manual(args)) => manual::run(&args).map(|()| true),
        Some(Command::Eval(args)) => eval::run(&args),
        Some(Command::Bench(args)) => bench::run(&args).map(|()| true),
        Some(Command::Doctor(args)) => doctor::run(&args),
    }?;
    Ok(if all_well { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
