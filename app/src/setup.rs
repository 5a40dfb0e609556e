//! From the command line's options to a runtime and a pack.

use anyhow::{Result, ensure};
use polysign_pipeline::{
    inference::{Device, DeviceRequest, RUNTIME_VERSION, Runtime},
    signs::Pack,
};

use crate::{
    cli::{DeviceChoice, ModelArgs},
    terminal::say,
    text_file,
};

/// Starts ONNX Runtime, and says which device `auto` chose and why.
pub(crate) fn runtime(choice: DeviceChoice) -> Result<Runtime> {
    let runtime = start_runtime(choice)?;
    if choice == DeviceChoice::Auto {
        say(format_args!("device: {} ({})", runtime.device(), runtime.reason()));
    }
    Ok(runtime)
}

pub(crate) fn start_runtime(choice: DeviceChoice) -> Result<Runtime> {
    let request = match choice {
        DeviceChoice::Auto => DeviceRequest::Auto,
        DeviceChoice::Cpu => DeviceRequest::Only(Device::Cpu),
        DeviceChoice::Cuda => DeviceRequest::Only(Device::Cuda),
    };
    Ok(Runtime::start_announcing(request, || say(format_args!("installing ONNX Runtime {RUNTIME_VERSION}")))?)
}

/// Reads the pack, narrowed to the chosen words.
pub(crate) fn pack(args: &ModelArgs) -> Result<Pack> {
    let mut pack = args.pack.as_deref().map_or_else(Pack::bundled, Pack::open)?;
    if let Some(path) = &args.vocabulary {
        let text = text_file::read(path)?;
        // No word holds any of these, and a spreadsheet adds them all.
        let cells = text.split(['\n', '\r', '\t', ',', ';', '"']).map(str::trim);
        let words: Vec<_> = cells.filter(|word| !word.is_empty() && !word.starts_with('#')).collect();
        let name = path.display();
        ensure!(pack.vocabulary.restrict(words.iter().copied()), "{name} names no sign that the pack knows");
        let unknown: Vec<_> = words.into_iter().filter(|word| pack.vocabulary.find(word).is_none()).collect();
        if !unknown.is_empty() {
            let some = &unknown[..unknown.len().min(10)];
            say(format_args!("warning: the pack has no sign for {} of the words in {name}: {some:?}", unknown.len()));
        }
    }
    Ok(pack)
}
