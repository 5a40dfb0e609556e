//! The command line: a module a command, each with its own arguments. Users' scripts rely on these names.
#![allow(missing_docs, reason = "doc comments here are the help text, and only what users see needs one")]

mod align;
mod batch;
mod bench;
mod corpus;
mod destination;
mod doctor;
mod eval;
mod listen;
mod manual;
mod options;
mod output;
mod say;
mod teach;
mod text;
mod track;
mod translate;
mod window;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::terminal;

/// Live sign language captions, on your own machine.
///
/// With no command, opens the window on the camera, or on the demo where there is none.
#[derive(Debug, Parser)]
#[command(name = "polysign", version, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    pub window: window::WindowArgs,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Caption videos or .pose files
    Translate(translate::TranslateArgs),
    /// Caption the speech in audio or video files, in English or German
    Listen(listen::ListenArgs),
    /// Speak a line aloud, or into a WAV file
    Say(say::SayArgs),
    /// Write a video's landmarks as a .pose file
    Track(track::TrackArgs),
    /// Add a sign from examples, or list, rename, forget, export or import the signs that were added
    Teach(teach::TeachArgs),
    /// Turn signs into sentences, or translate, a line for a line from standard input
    Text(text::TextArgs),
    /// Map one language's word vectors onto another's
    Align(align::AlignArgs),
    /// Track a corpus of signed sentences, ready to train a pack on
    Corpus(corpus::CorpusArgs),
    /// Score the captions for a list of inputs, or one text file against another
    Eval(eval::EvalArgs),
    /// Measure frame rate, time per stage, delay and memory
    Bench(bench::BenchArgs),
    /// Check ffmpeg, ONNX Runtime, the GPU, the cameras and speech
    Doctor(doctor::DoctorArgs),
    /// Print the man page, or a shell's completions
    Manual(manual::ManualArgs),
}

/// Runs a command. One that carries on past a fault reports it, and fails at the end.
pub fn run(cli: Cli) -> ExitCode {
    let outcome = match cli.command {
        None => window::run(&cli.window).map(|()| true),
        Some(Command::Translate(args)) => translate::run(&args),
        Some(Command::Listen(args)) => listen::run(&args),
        Some(Command::Say(args)) => say::run(&args).map(|()| true),
        Some(Command::Track(args)) => track::run(&args).map(|()| true),
        Some(Command::Teach(args)) => teach::run(&args),
        Some(Command::Text(args)) => text::run(&args),
        Some(Command::Align(args)) => align::run(&args).map(|()| true),
        Some(Command::Corpus(args)) => corpus::run(&args),
        Some(Command::Manual(args)) => manual::run(&args, Cli::command()).map(|()| true),
        Some(Command::Eval(args)) => eval::run(&args),
        Some(Command::Bench(args)) => bench::run(&args).map(|()| true),
        Some(Command::Doctor(args)) => doctor::run(&args),
    };
    let all_well = outcome.unwrap_or_else(|error| {
        if !output::is_closed_pipe(&error) {
            terminal::fault(error);
        }
        true
    });
    if all_well && !terminal::has_failed() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
