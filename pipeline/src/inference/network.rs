//! One ONNX model, ready to run.

use ort::{
    session::{Session, SessionInputValue},
    value::TensorRef,
};

use super::{InferenceError, Runtime};

/// A borrowed input tensor: its shape and its values.
#[derive(Debug, Clone, Copy)]
pub enum Input<'a> {
    /// Pixels.
    Bytes(&'a [usize], &'a [u8]),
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

/// A loaded model on the runtime's device.
#[derive(Debug)]
pub struct Network {
    name: &'static str,
    session: Session,
}

impl Network {
    /// Loads an ONNX file's bytes. `name` is for messages.
    pub fn load(runtime: &Runtime, name: &'static str, onnx: &[u8]) -> Result<Self, InferenceError> {
        let session = runtime.session_builder().and_then(|mut builder| builder.commit_from_memory(onnx));
        Ok(Self { name, session: session.map_err(|cause| failure(name, &cause))? })
    }

    /// A value that the exporter stored with the model.
    pub fn property<T: serde::de::DeserializeOwned>(&self, key: &str) -> Result<T, InferenceError> {
        let text = self.session.metadata().ok().and_then(|metadata| metadata.custom(key));
        serde_json::from_str(&text.unwrap_or_default())
            .map_err(|cause| failure(self.name, &format_args!("its property {key}: {cause}")))
    }

    /// Runs the model. Inputs and outputs are in the order that the model declares them.
    pub fn run<const OUTPUTS: usize>(&mut self, inputs: &[Input<'_>]) -> Result<[Output; OUTPUTS], InferenceError> {
        let outputs = self.run_session(inputs).map_err(|cause| failure(self.name, &cause))?;
        outputs.try_into().map_err(|outputs: Vec<_>| {
            failure(self.name, &format_args!("it has {} outputs, not {OUTPUTS}", outputs.len()))
        })
    }

    /// Runs a network whose input is a square picture, once, on black.
    pub(crate) fn warm_up(&mut self, side: usize) -> Result<(), InferenceError> {
        let outputs = self.run_session(&[Input::Bytes(&[1, side, side, 4], &vec![0; side * side * 4])]);
        outputs.map(drop).map_err(|cause| failure(self.name, &cause))
    }

    fn run_session(&mut self, inputs: &[Input<'_>]) -> ort::Result<Vec<Output>> {
        let values = inputs.iter().map(|input| {
            Ok(match *input {
                Input::Bytes(shape, values) => TensorRef::from_array_view((shape, values))?.into(),
                Input::Floats(shape, values) => TensorRef::from_array_view((shape, values))?.into(),
            })
        });
        let values = values.collect::<ort::Result<Vec<SessionInputValue<'_>>>>()?;
        let outputs = self.session.run(&values[..])?;
        let copies = outputs.values().map(|value| {
            let (shape, values) = value.try_extract_tensor::<f32>()?;
            Ok(Output { shape: shape.iter().map(|&length| length as usize).collect(), values: values.to_vec() })
        });
        copies.collect()
    }
}

fn failure(network: &'static str, cause: &dyn std::fmt::Display) -> InferenceError {
    InferenceError::Network { network, cause: gist(&cause.to_string()).to_owned() }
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
