//! `polysign text`

use std::{
    io::{self, BufRead, Read},
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use polysign_pipeline::{
    language::{Glosses, Language},
    signs::SentenceWriter,
};

use super::{options::language, output};
use crate::{
    engine::{DeviceChoice, Engine, ModelArgs},
    terminal::say,
};

const LONGEST_LINE: u64 = 256 << 10;

#[derive(Debug, Args)]
pub(super) struct TextArgs {
    /// What the lines are in
    #[arg(long, value_parser = language(), default_value = "signs", ignore_case = true)]
    from: Language,
    /// What to write
    #[arg(long, value_parser = language(), default_value = "en", ignore_case = true)]
    to: Language,
    /// Use a pack that was trained on text, such as glosses, in its own languages
    #[arg(long, value_name = "DIR")]
    pack: Option<PathBuf>,
}

/// A line that cannot be read is named and gets an empty line, so that the rest stay in step.
pub(super) fn run(args: &TextArgs) -> Result<bool> {
    let engine =
        Engine::start(&ModelArgs { pack: args.pack.clone(), device: DeviceChoice::Cpu, ..ModelArgs::default() })?;
    let mut writer =
        engine.pack.writes_sentences().then(|| SentenceWriter::new(&engine.runtime, &engine.pack)).transpose()?;
    ensure!(
        writer.is_none() || engine.pack.reads_text(),
        "this pack reads signing, not text; use it with `polysign translate`"
    );
    ensure!(args.to != Language::Signs || args.from == Language::Signs, "text cannot be turned into signs");
    let (mut input, mut bytes, mut all_read) = (io::stdin().lock(), Vec::new(), true);
    for number in 1.. {
        bytes.clear();
        let length = input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut bytes)? as u64;
        if length == 0 {
            break;
        }
        let mut translate = || {
            if length == LONGEST_LINE && !bytes.ends_with(b"\n") {
                input.skip_until(b'\n')?;
                anyhow::bail!("it is longer than the limit of {} KiB", LONGEST_LINE >> 10);
            }
            let line = str::from_utf8(&bytes).context("it is not UTF-8 text")?.trim_start_matches('\u{feff}').trim();
            Ok(match &mut writer {
                Some(writer) => writer.of_text(line)?,
                None if args.from == Language::Signs => {
                    engine.translator.translate_glosses(&Glosses::parse(line, &engine.pack.vocabulary), args.to)?.text
                }
                None => engine.translator.translate_text(line, args.from, args.to)?.text,
            })
        };
        let line = translate().unwrap_or_else(|error| {
            say(format_args!("error: line {number}: {error:#}"));
            all_read = false;
            String::new()
        });
        output::print(&(line + "\n"))?;
    }
    Ok(all_read)
}
