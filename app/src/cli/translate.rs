//! `polysign translate`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use glam::Vec2;
use polysign_pipeline::{
    Transcript,
    language::Language,
    signs::Style,
    tracking::{self, NoSigning},
};

use super::{
    batch,
    destination::{Destination, DestinationArgs},
    options::language,
};
use crate::{
    engine::{Engine, ModelArgs},
    exchange::{Document, Format},
    terminal::say,
};

#[derive(Debug, Args)]
pub(super) struct TranslateArgs {
    /// Videos or .pose files
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    destination: DestinationArgs,
    /// The captions' language: English, or a sentence pack's own, unless given; signs leaves the words in the order that they were made
    #[arg(long, value_parser = language(), ignore_case = true)]
    to: Option<Language>,
    /// Each input is exactly one sign: name the likeliest, however unsure
    #[arg(long)]
    isolated: bool,
    /// Follow the person whose face is here, in percent from the top left corner, and not whoever is signing
    #[arg(long, value_name = "X,Y", value_parser = tracking::parse_place)]
    signer: Option<Vec2>,
    #[command(flatten)]
    models: ModelArgs,
}

pub(super) fn run(args: &TranslateArgs) -> Result<bool> {
    let destination = Destination::claim(
        &args.destination,
        &args.inputs,
        &[args.models.vocabulary.as_ref(), args.models.pack.as_ref()],
    )?;
    let engine = Engine::start(&args.models)?;
    let (controls, style) = (engine.controls(), if args.isolated { Style::Isolated } else { Style::Recording });
    let to = args.to.or((!engine.pack.writes_sentences()).then_some(Language::En));
    controls.set_languages(to.as_slice());
    controls.set_signer(args.signer);
    controls.set_measures_shares(destination.format == Format::Json);

    batch::transcribe_each(&engine, &controls, &args.inputs, style, |index, transcript, is_whole| {
        let Transcript { duration, mut captions, sightings, .. } = transcript;
        let input = &args.inputs[index];
        if captions.is_empty() {
            match sightings.why_no_signing() {
                NoSigning::Unexplained => say(format_args!("no signing was seen in {}", input.display())),
                why => say(format_args!("nothing was read from {}: {why}", input.display())),
            }
        }
        if let Some(to) = to {
            for caption in &mut captions {
                caption.lead_with(to);
            }
        }
        let (device, signers) = (engine.runtime.device(), vec![captions.iter().collect()]);
        destination.write(index, &Document { input, duration, device, signers }, is_whole)
    })
}
