//! `polysign say`

use std::{io, path::PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use polysign_pipeline::{
    language::{Language, Translator},
    voice::{Script, Voice},
};

use super::options::language_among;
use crate::{
    engine::{self, DeviceChoice},
    exchange::OutputFile,
    terminal::say,
};

#[derive(Debug, Args)]
pub(super) struct SayArgs {
    /// What to say; "…" is spoken as a missing word
    text: String,
    /// The text's language, which is otherwise told from its words
    #[arg(long, value_parser = language_among(&[Language::En, Language::Hi, Language::De]), ignore_case = true)]
    from: Option<Language>,
    /// Write a WAV file instead of playing the sound
    #[arg(long, value_name = "FILE.wav")]
    out: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long, requires = "out")]
    force: bool,
    /// Where the networks run
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    device: DeviceChoice,
}

pub(super) fn run(args: &SayArgs) -> Result<()> {
    let files = OutputFile::claim(args.out.iter().cloned().collect(), &[], args.force)?;
    let runtime = engine::start_runtime(args.device)?;
    let language = args.from.map_or_else(|| Translator::new(&runtime).language_of(&args.text), Ok)?;
    let script = Script::of_text(&args.text, language).context("the text has no words to say")?;
    let voice = if language == Language::En { Voice::load(&runtime)? } else { Voice::default() };
    if language == Language::En && !voice.is_natural() {
        say("using the system's voice; the natural one needs espeak-ng and `polysign doctor --install speech`");
    }
    match files.first() {
        Some(file) => file.write(|writer| voice.write_wav(&script, writer).map_err(io::Error::other)),
        None => Ok(voice.say(script).wait()?),
    }
}
