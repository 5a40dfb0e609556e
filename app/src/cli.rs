//! The command line's grammar. Users' scripts rely on these names.
#![allow(missing_docs, reason = "doc comments here are the help text, and only what users see needs one")]

use std::{ffi::OsString, num::NonZero, path::PathBuf};

use clap::{
    ArgGroup, Args, Parser, Subcommand, ValueEnum,
    builder::{OsStringValueParser, PossibleValuesParser, TypedValueParser},
};
use polysign_pipeline::language::Language;

use crate::documents::Format;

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
    /// Add a sign from examples, or list, rename, forget, export or import the signs that were added
    Teach(TeachArgs),
    /// Turn signs into sentences, or translate, a line for a line from standard input
    Text(TextArgs),
    /// Map one language's word vectors onto another's
    Align(AlignArgs),
    /// Track a corpus of signed sentences, ready to train a pack on
    Corpus(CorpusArgs),
    /// Score the captions for a list of inputs, or one text file against another
    Eval(EvalArgs),
    /// Measure frame rate, time per stage, delay and memory
    Bench(BenchArgs),
    /// Check ffmpeg, ONNX Runtime, the GPU and the cameras
    Doctor(DoctorArgs),
    /// Print the man page, or a shell's completions
    Manual(ManualArgs),
}

#[derive(Debug, Clone, Args)]
pub struct WindowArgs {
    /// What to caption
    #[arg(long, value_name = "camera:N|FILE", value_parser = OsStringValueParser::new().try_map(parse_source))]
    pub source: Option<SourceChoice>,
    /// Caption the animated signer
    #[arg(long, conflicts_with = "source")]
    pub demo: bool,
    /// What the window is for
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub mode: Mode,
    /// The captions' language, in place of the one in the settings
    #[arg(long, value_parser = language(), ignore_case = true)]
    pub to: Option<Language>,
    #[command(flatten)]
    pub models: ModelArgs,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Mode {
    /// Live captions, and typed replies
    #[default]
    Conversation,
    /// Caption a recording, correct it and export it
    Review,
    /// Full screen and unattended; Ctrl+Shift+Q leaves
    Kiosk,
}

fn language() -> impl TypedValueParser<Value = Language> {
    let named = |code: String| Language::ALL.into_iter().find(|language| code.eq_ignore_ascii_case(language.code()));
    PossibleValuesParser::new(Language::ALL.map(Language::code)).map(move |code| named(code).unwrap_or_default())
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
    /// Consider only the signs that were taught
    #[arg(long)]
    pub taught_only: bool,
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
pub enum ReportFormat {
    #[default]
    Txt,
    Json,
}

#[derive(Debug, Args)]
pub struct TranslateArgs {
    /// Videos or .pose files
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// How to write the captions
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    /// The captions' language; signs leaves the words in the order that they were made
    #[arg(long, value_parser = language(), default_value = "en", ignore_case = true)]
    pub to: Language,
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
    /// A table with the columns input and signs or sentence; or the folder of a prepared corpus
    #[arg(required_unless_present = "score")]
    pub manifest: Option<PathBuf>,
    /// Score two text files, line by line
    #[arg(long, num_args = 2, value_names = ["SAID", "MEANT"], conflicts_with_all = ["manifest", "isolated"])]
    pub score: Vec<PathBuf>,
    /// How to print the report
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: ReportFormat,
    /// The language of the table's sentences
    #[arg(long, value_parser = language(), default_value = "en", ignore_case = true)]
    pub to: Language,
    /// Which part of a prepared corpus to score
    #[arg(long, default_value = "test", value_parser = ["train", "dev", "test"])]
    pub split: String,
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
    /// Take frames at their own rate, as from a camera, and measure the load and each frame's delay
    #[arg(long)]
    pub live: bool,
    /// How to print the report
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: ReportFormat,
    #[command(flatten)]
    pub models: ModelArgs,
}

#[derive(Debug, Args)]
pub struct DoctorArgs {
    /// First install this build of ONNX Runtime afresh; auto installs what this machine lacks
    #[arg(long, value_enum, value_name = "BUILD", ignore_case = true)]
    pub install: Option<DeviceChoice>,
}

#[derive(Debug, Args)]
#[command(group = ArgGroup::new("task").required(true).args(["word", "list", "rename", "forget", "export", "import"]))]
pub struct TeachArgs {
    /// The word or phrase to show for the sign
    #[arg(requires = "inputs")]
    pub word: Option<String>,
    /// Videos or .pose files, each of the sign made once
    #[arg(value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// Print each taught word, and its number of takes
    #[arg(long)]
    pub list: bool,
    /// Show a taught sign as another word
    #[arg(long, num_args = 2, value_names = ["WORD", "NEW"])]
    pub rename: Vec<String>,
    /// Delete every take of a word
    #[arg(long, value_name = "WORD")]
    pub forget: Option<String>,
    /// Write all the lessons into one file
    #[arg(long, value_name = "FILE")]
    pub export: Option<PathBuf>,
    /// Add the lessons of an exported file
    #[arg(long, value_name = "FILE")]
    pub import: Option<PathBuf>,
    /// Replace the exported file if it exists
    #[arg(long, requires = "export")]
    pub force: bool,
    /// Compare with this pack's signs instead of the built-in ones
    #[arg(long, value_name = "DIR")]
    pub pack: Option<PathBuf>,
    /// Where the networks run
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub device: DeviceChoice,
}

#[derive(Debug, Args)]
pub struct TextArgs {
    /// What the lines are in
    #[arg(long, value_parser = language(), default_value = "signs", ignore_case = true)]
    pub from: Language,
    /// What to write
    #[arg(long, value_parser = language(), default_value = "en", ignore_case = true)]
    pub to: Language,
    /// Use a pack that was trained on text, such as glosses, in its own languages
    #[arg(long, value_name = "DIR")]
    pub pack: Option<PathBuf>,
}

#[derive(Debug, Args)]
#[allow(clippy::struct_excessive_bools, reason = "each is a switch")]
pub struct AlignArgs {
    /// The vectors to map, as a fastText .vec file
    pub source: PathBuf,
    /// The vectors to map them onto
    pub target: PathBuf,
    /// The seed: on each line a source word and a target word
    #[arg(long, value_name = "FILE")]
    pub dictionary: PathBuf,
    /// Report precision on this dictionary, both ways
    #[arg(long, value_name = "FILE")]
    pub test: Option<PathBuf>,
    /// Write the mapped source vectors here
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long, requires = "out")]
    pub force: bool,
    /// Read only this many words of each language
    #[arg(long, value_name = "N", default_value_t = 200_000)]
    pub words: usize,
    /// Fit by least squares, not by an orthogonal map
    #[arg(long)]
    pub no_procrustes: bool,
    /// Find neighbours by cosine, not by CSLS
    #[arg(long)]
    pub no_csls: bool,
    /// How many times to fit again, with the words that are each other's nearest; 0 is none
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub refine: usize,
    /// How many of the commonest words a refinement looks at
    #[arg(long, value_name = "N", default_value = "15000")]
    pub commonest: NonZero<usize>,
    /// Leave out the last fit, by canonical correlation analysis
    #[arg(long)]
    pub no_cca: bool,
    /// How to print the report
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: ReportFormat,
}

#[derive(Debug, Args)]
pub struct CorpusArgs {
    /// Tables of videos and their sentences, or SRT, VTT or EAF files named after their recordings
    #[arg(required = true, value_name = "LIST")]
    pub lists: Vec<PathBuf>,
    /// The folder to prepare the corpus in. What an earlier run did there is not done again
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Where the videos are, if not beside the lists
    #[arg(long, value_name = "DIR")]
    pub videos: Option<PathBuf>,
    /// The tier of an EAF file that holds the sentences
    #[arg(long, value_name = "NAME")]
    pub tier: Option<String>,
    /// Go on without the rows that cannot be used
    #[arg(long)]
    pub skip_missing: bool,
    /// Where the networks run
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub device: DeviceChoice,
}

#[derive(Debug, Args)]
pub struct ManualArgs {
    /// Print this shell's completions instead
    #[arg(long, value_name = "SHELL")]
    pub completions: Option<clap_complete::Shell>,
}
