//! `polysign text`

use std::{
    io::{self, BufReader, Read},
    iter,
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use encoding_rs_io::DecodeReaderBytesBuilder;
use polysign_pipeline::{
    language::{Glosses, Language, Translation},
    signs::SentenceWriter,
};
use serde_json::json;

use super::{
    options::language,
    output::{self, ReportFormat},
};
use crate::{
    engine::{DeviceChoice, Engine, ModelArgs},
    terminal::{fault, say},
};

const LONGEST_LINE: usize = 256 << 10;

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
    /// With json, each line also says which language it is in, and why it was not translated
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: ReportFormat,
}

/// A line that cannot be read is named and gets an empty line, so that the rest stay in step. One that is declined is
/// named too, and is no failure.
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
    let mut translate = |bytes: &[u8]| {
        ensure!(bytes.len() <= LONGEST_LINE, "it is longer than the limit of {} KiB", LONGEST_LINE >> 10);
        let line = str::from_utf8(bytes).context("it is not UTF-8 text")?.trim();
        Ok(match &mut writer {
            Some(writer) => Translation { text: writer.of_text(line)?, language: args.to, declined: None },
            None if args.from == Language::Signs => {
                engine.translator.translate_glosses(&Glosses::parse(line, &engine.pack.vocabulary), args.to)?
            }
            None => engine.translator.translate_text(line, args.from, args.to)?,
        })
    };
    let mut all_read = true;
    for (number, line) in (1..).zip(lines(io::stdin().lock())) {
        let result: Result<Translation> = translate(&line?);
        match &result {
            Ok(Translation { declined: Some(reason), .. }) => {
                say(format_args!("line {number}: not translated: {reason}"));
            }
            Ok(_) => {}
            Err(error) => fault(format_args!("line {number}: {error:#}")),
        }
        all_read &= result.is_ok();
        let shown = match (args.format, result) {
            (ReportFormat::Txt, result) => result.map(|it| it.text).unwrap_or_default(),
            (ReportFormat::Json, Ok(Translation { text, language, declined })) => {
                json!({ "text": text, "language": language, "declined": declined }).to_string()
            }
            (ReportFormat::Json, Err(error)) => json!({ "error": format!("{error:#}") }).to_string(),
        };
        output::print(&(shown + "\n"))?;
    }
    Ok(all_read)
}

/// Lines of UTF-8, or of whatever a byte order mark says, as they arrive. They end in LF, CR or both. Of one that is too
/// long, only enough is kept to show that it is.
fn lines(input: impl Read) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
    let (mut bytes, mut last) = (BufReader::new(decoded).bytes(), 0);
    iter::from_fn(move || {
        let mut line = Vec::new();
        for byte in bytes.by_ref() {
            match byte.map(|byte| (std::mem::replace(&mut last, byte), byte)) {
                Ok((b'\r', b'\n')) => {}
                Ok((_, b'\r' | b'\n')) => return Some(Ok(line)),
                Ok((_, byte)) => line.extend(Some(byte).filter(|_| line.len() <= LONGEST_LINE)),
                Err(error) => return Some(Err(error)),
            }
        }
        (!line.is_empty()).then_some(Ok(line))
    })
}
