//! The command line's grammar. Users' scripts rely on these names.
#![allow(missing_docs, reason = "doc comments here are the help text, and only what users see needs one")]

use std::{ffi::OsString, path::PathBuf};

use clap::{
    Args, Parser, Subcommand, ValueEnum,
    builder::{OsStringValueParser, TypedValueParser},
};

/// Live sign language captions, on your own machine.
///
/// With no command, opens the window on the camera, or on the demo where there is none.
#[derive(Debug, Parser)]
#[command(name = "polysign", version, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub window: WindowArgs,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Caption videos or .pose files
    Translate(TranslateArgs),
    /// Write a video's landmarks as a .pose file
    Track(TrackArgs),
    /// Score the captions for a list of inputs, or one text file against another
    Eval(EvalArgs),
    /// Measure frame rate, time per stage, delay and memory
    Bench(BenchArgs),
    /// Check ffmpeg, ONNX Runtime, the GPU and the cameras
    Doctor(DoctorArgs),
}

#[derive(Debug, Args)]
pub struct WindowArgs {
    /// What to caption
    #[arg(long, value_name = "camera:N|FILE", value_parser = OsStringValueParser::new().try_map(parse_source))]
    pub source: Option<SourceChoice>,
    /// Caption the animated signer
    #[arg(long, conflicts_with = "source")]
    pub demo: bool,
    #[command(flatten)]
    pub models: ModelArgs,
}

#[derive(Debug, Clone)]
pub enum SourceChoice {
    Camera(u32),
    File(PathBuf),
}

fn parse_source(text: OsString) -> Result<SourceChoice, &'static str> {
    match text.to_str().and_then(|text| text.strip_prefix("camera:")) {
        Some(number) => number.parse().map(SourceChoice::Camera).map_err(|_| "a camera is a number, as in camera:0"),
        None => Ok(SourceChoice::File(text.into())),
    }
}

#[derive(Debug, Clone, Default, Args)]
pub struct ModelArgs {
    /// Consider only the signs in this file, one a line
    #[arg(long, value_name = "FILE")]
    pub vocabulary: Option<PathBuf>,
    /// Use this pack instead of the built-in ASL one
    #[arg(long, value_name = "DIR")]
    pub pack: Option<PathBuf>,
    /// Where the networks run
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub device: DeviceChoice,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum DeviceChoice {
    #[default]
    Auto,
    Cpu,
    Cuda,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Txt,
    Json,
}

#[derive(Debug, Args)]
pub struct TranslateArgs {
    /// Videos or .pose files
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// txt is one caption a line; json is one input a line
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    /// A file for one input, or a folder for several
    #[arg(long, value_name = "PATH")]
    pub out: Option<PathBuf>,
    /// Replace files that exist
    #[arg(long, requires = "out")]
    pub force: bool,
    /// Each input is exactly one sign: name the likeliest, however unsure
    #[arg(long)]
    pub isolated: bool,
    #[command(flatten)]
    pub models: ModelArgs,
}

#[derive(Debug, Args)]
pub struct TrackArgs {
    /// A video or a .pose file
    pub input: PathBuf,
    /// The .pose file to write
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    pub force: bool,
    /// Where the networks run
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub device: DeviceChoice,
}

#[derive(Debug, Args)]
pub struct EvalArgs {
    /// A table with the columns input and signs, and optionally signer and ends
    #[arg(required_unless_present = "score")]
    pub manifest: Option<PathBuf>,
    /// Score two text files, line by line
    #[arg(long, num_args = 2, value_names = ["SAID", "MEANT"], conflicts_with_all = ["manifest", "isolated"])]
    pub score: Vec<PathBuf>,
    /// How to print the report
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    /// Each input is exactly one sign: report top-1 and top-5 accuracy
    #[arg(long)]
    pub isolated: bool,
    #[command(flatten)]
    pub models: ModelArgs,
}

#[derive(Debug, Args)]
pub struct BenchArgs {
    /// Videos or .pose files; without any, the demo, which needs no tracking
    #[arg(value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// How to print the report
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    #[command(flatten)]
    pub models: ModelArgs,
}

#[derive(Debug, Args)]
pub struct DoctorArgs {
    /// First install this build of ONNX Runtime afresh; auto installs what this machine lacks
    #[arg(long, value_enum, value_name = "BUILD", ignore_case = true)]
    pub install: Option<DeviceChoice>,
}
