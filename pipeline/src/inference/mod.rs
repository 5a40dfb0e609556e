//! ONNX Runtime: installing it, choosing a device, and running networks. Every stage builds on this.

mod bound;
pub(crate) mod encoder_decoder;
mod install;
mod network;
pub(crate) mod onnx;
pub(crate) mod pictures;
mod runtime;
pub(crate) mod search;
mod server;
mod tensors;

use std::{io, path::PathBuf};

pub use install::{Flavour, RUNTIME_VERSION};
pub use network::{Network, Workload};
pub(crate) use runtime::has_vnni;
pub use runtime::{Device, DeviceRequest, Runtime, disable_telemetry, nvidia_gpu};
pub use tensors::{Inputs, Outputs, Tensors, Value};

/// Why ONNX Runtime could not be had, or could not run a network.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum InferenceError {
    #[error("cannot install ONNX Runtime: this user has no cache folder; set XDG_CACHE_HOME")]
    NoCache,
    #[error("cannot install ONNX Runtime into {}: {cause}", folder.display())]
    Cache { folder: PathBuf, cause: io::Error },
    #[error(
        "cannot install ONNX Runtime ({package}): {cause}; it needs python3 with pip and a reachable package \
         index, or set ORT_DYLIB_PATH to a copy of libonnxruntime"
    )]
    Install { package: String, cause: String },
    #[error(
        "ONNX Runtime at {} is too old: found {found}, need 1.{} or later; {cure}",
        path.display(), ort::MINOR_VERSION
    )]
    TooOld { path: PathBuf, found: String, cure: &'static str },
    #[error("cannot load ONNX Runtime from {}: {cause}; {cure}", path.display())]
    Load { path: PathBuf, cause: String, cure: &'static str },
    #[error("cannot use CUDA: {0}")]
    Cuda(String),
    #[error("the {network} network failed: {cause}")]
    Network { network: String, cause: String },
}

/// An error with its causes, which hold the useful part of a loader's message.
fn with_causes(error: &(dyn std::error::Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
