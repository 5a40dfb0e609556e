//! Prints the translator's evidence, as a line of JSON for each line of standard input. `calibration.py` reads it.
//!
//! A line is the source's language, the target's, the sentence, and optionally a translation, separated by tabs.

use std::{error::Error, io};

use polysign_pipeline::{
    inference::{DeviceRequest, Runtime},
    language::{Language, Translator},
};

fn main() -> Result<(), Box<dyn Error>> {
    let translator = Translator::new(&Runtime::start(DeviceRequest::Auto)?);
    let language = |code: &str| Language::ALL.into_iter().find(|it| it.code() == code).ok_or("no such language");
    for line in io::read_to_string(io::stdin())?.lines() {
        let [from, to, source, given @ ..] = &line.split('\t').collect::<Vec<_>>()[..] else {
            return Err(format!("too few cells in: {line}").into());
        };
        let found = translator.examine(source, given.first().copied(), language(from)?, language(to)?)?;
        println!("{}", serde_json::to_string(&found)?);
    }
    Ok(())
}
