//! One ONNX model, ready to run.

use std::fmt::Display;

use ort::{
    session::{Session, SessionInputValue},
    value::{Shape, TensorRef},
};

use super::{InferenceError, Runtime};

/// A borrowed input tensor: its shape and its values.
#[derive(Debug, Clone, Copy)]
pub enum Input<'a> {
    /// Pixels.
    Bytes(&'a [usize], &'a [u8]),
    /// Indices of words.
    Integers(&'a [usize], &'a [i64]),
    /// Anything else.
    Floats(&'a [usize], &'a [f32]),
}

/// An output tensor.
#[derive(Debug, Clone, Default)]
pub struct Output {
    /// The length of each axis.
    pub shape: Vec<usize>,
    /// The values, last axis fastest.
    pub values: Vec<f32>,
}

impl Output {
    pub(crate) fn zeros(shape: &[usize]) -> Self {
        Self { shape: shape.to_vec(), values: vec![0.0; shape.iter().product()] }
    }

    pub(super) fn of((shape, values): (&Shape, &[f32])) -> Self {
        Self { shape: shape.iter().map(|&length| length as usize).collect(), values: values.to_vec() }
    }

    /// This tensor as the input of another network.
    pub fn as_input(&self) -> Input<'_> {
        Input::Floats(&self.shape, &self.values)
    }

    /// The values at `index` of the first axis.
    pub fn row(&self, index: usize) -> &[f32] {
        let length: usize = self.shape.iter().skip(1).product();
        &self.values[index * length..][..length]
    }
}

/// A loaded model on the CPU.
///
/// Only the networks that look at pictures go to a GPU. The others are a few hundred tiny steps on inputs whose
/// length keeps changing, so launching their kernels would take longer than the work.
#[derive(Debug)]
pub struct Network {
    name: String,
    session: Session,
}

impl Network {
    /// Loads an ONNX file's bytes. `name` is for messages.
    pub fn load(runtime: &Runtime, name: &str, onnx: &[u8]) -> Result<Self, InferenceError> {
        let session = runtime.on_cpu(1).and_then(|mut builder| builder.commit_from_memory(onnx));
        Ok(Self { name: name.to_owned(), session: session.map_err(|cause| failure(name, cause))? })
    }

    /// A value that the exporter stored with the model.
    pub fn property<T: serde::de::DeserializeOwned>(&self, key: &str) -> Result<T, InferenceError> {
        let text = self.session.metadata().ok().and_then(|metadata| metadata.custom(key));
        serde_json::from_str(&text.unwrap_or_default())
            .map_err(|cause| self.failure(format_args!("its property {key}: {cause}")))
    }

    /// Runs the model. Inputs and outputs are in the order that the model declares them.
    pub fn run<const OUTPUTS: usize>(&mut self, inputs: &[Input<'_>]) -> Result<[Output; OUTPUTS], InferenceError> {
        let outputs = self.run_all(inputs)?.try_into();
        outputs.map_err(|outputs: Vec<_>| self.failure(format_args!("it has {} outputs, not {OUTPUTS}", outputs.len())))
    }

    /// The same, for a model with any number of outputs.
    pub fn run_all(&mut self, inputs: &[Input<'_>]) -> Result<Vec<Output>, InferenceError> {
        let values = inputs.iter().map(|input| {
            Ok(match *input {
                Input::Bytes(shape, values) => TensorRef::from_array_view((shape, values))?.into(),
                Input::Integers(shape, values) => TensorRef::from_array_view((shape, values))?.into(),
                Input::Floats(shape, values) => TensorRef::from_array_view((shape, values))?.into(),
            })
        });
        let run = || {
            let values = values.collect::<ort::Result<Vec<SessionInputValue<'_>>>>()?;
            let outputs = self.session.run(&values[..])?;
            outputs.values().map(|value| value.try_extract_tensor().map(Output::of)).collect::<ort::Result<_>>()
        };
        run().map_err(|cause| failure(&self.name, cause))
    }

    pub(crate) fn failure(&self, cause: impl Display) -> InferenceError {
        failure(&self.name, cause)
    }
}

pub(super) fn failure(network: &str, cause: impl Display) -> InferenceError {
    InferenceError::Network { network: network.to_owned(), cause: gist(&cause.to_string()).to_owned() }
}

/// The runtime wraps a driver's few words, such as "CUDA failure 2: out of memory", in C++ signatures.
fn gist(message: &str) -> &str {
    let start = ["CUDA failure", "CUDNN failure", "CUBLAS failure"].iter().find_map(|lead| message.find(lead));
    start.and_then(|start| message[start..].split(" ; ").next()).unwrap_or(message).trim()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_drivers_error_is_cut_to_its_own_words() {
        let wrapped = "cuda_call.cc:154 CudaCall(ERRTYPE) [with THRW = true] CUDA failure 2: out of memory ; GPU=0 ;";
        assert_eq!(super::gist(wrapped), "CUDA failure 2: out of memory");
        assert_eq!(super::gist("Protobuf parsing failed.\n"), "Protobuf parsing failed.");
    }
}
