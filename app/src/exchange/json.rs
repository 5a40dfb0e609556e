//! One input's captions as a line of JSON. `docs/command-line.md` gives the format.

use std::{
    borrow::Cow,
    io::{self, Write},
    time::Duration,
};

use polysign_pipeline::{inference::Device, time};
use serde::Serialize;

use super::Document;
use crate::stored::caption::StoredCaption;

/// Adding a field does not change it.
const VERSION: u32 = 1;

#[derive(Serialize)]
struct Json<'a> {
    input: Cow<'a, str>,
    #[serde(with = "time")]
    duration: Duration,
    device: Device,
    captions: Vec<StoredCaption>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other_signers: Vec<Vec<StoredCaption>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    speech: Vec<StoredCaption>,
    version: u32,
}

pub(super) fn write(document: &Document<'_>, output: &mut impl Write) -> io::Result<()> {
    let stored = |track: usize| document.signers[track].iter().copied().map(StoredCaption::from).collect::<Vec<_>>();
    let (speech, signers): (Vec<_>, Vec<_>) = (0..document.signers.len()).partition(|&track| document.is_speech(track));
    let mut signers = signers.into_iter().map(stored);
    let json = Json {
        input: document.input.to_string_lossy(),
        duration: document.duration,
        device: document.device,
        captions: signers.next().unwrap_or_default(),
        other_signers: signers.collect(),
        speech: speech.into_iter().flat_map(stored).collect(),
        version: VERSION,
    };
    serde_json::to_writer(&mut *output, &json)?;
    writeln!(output)
}
