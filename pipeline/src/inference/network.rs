//! One ONNX model, ready to run.

use std::{fmt::Display, sync::Arc};

use ort::session::{Session, builder::SessionBuilder};

use super::{Device, InferenceError, Inputs, Outputs, Runtime, tensors::array_of};

/// How much work one run of a network is, which decides where `--device auto` puts it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Workload {
    /// A few hundred tiny steps, whose kernels would take a GPU longer to launch than the CPU takes to run them.
    Light,
    /// Enough to gain from a GPU.
    Heavy {
        /// How many threads share a run on the CPU.
        threads: usize,
    },
}

/// A loaded model, on either device.
#[derive(Debug)]
pub struct Network {
    name: Arc<str>,
    session: Session,
    fallback: Option<Fallback>,
}

/// What a network on the GPU needs to move to the CPU.
#[derive(Debug)]
struct Fallback {
    runtime: Runtime,
    onnx: Vec<u8>,
    workload: Workload,
}

impl Network {
    /// Loads the ONNX file of a [`Workload::Light`] network. `name` is for messages and for `doctor`.
    pub fn load(runtime: &Runtime, name: &str, onnx: &[u8]) -> Result<Self, InferenceError> {
        Self::load_for(runtime, name, onnx, Workload::Light)
    }

    /// Loads an ONNX file's bytes, on the device that suits its workload.
    pub fn load_for(runtime: &Runtime, name: &str, onnx: &[u8], workload: Workload) -> Result<Self, InferenceError> {
        let device = runtime.device_for(workload);
        let builder = match (device, workload) {
            (Device::Cuda, _) => runtime.on_cuda(false),
            (Device::Cpu, Workload::Light) => runtime.on_cpu(1),
            (Device::Cpu, Workload::Heavy { threads }) => runtime.on_cpu(threads),
        };
        match Self::build(name, onnx, builder) {
            Ok(mut network) => {
                runtime.record(name, device);
                network.fallback = (device == Device::Cuda && runtime.may_fall_back()).then(|| Fallback {
                    runtime: runtime.without_servers(),
                    onnx: onnx.to_vec(),
                    workload,
                });
                Ok(network)
            }
            Err(error) if device == Device::Cuda && runtime.may_fall_back() => {
                // The other networks may still suit the GPU, as they do when this one is too large for its memory.
                runtime.note(format!("{error}, so it runs on the CPU"));
                runtime.record(name, Device::Cpu);
                Self::build(name, onnx, runtime.on_cpu(1))
            }
            Err(error) => Err(error),
        }
    }

    pub(super) fn build(name: &str, onnx: &[u8], builder: ort::Result<SessionBuilder>) -> Result<Self, InferenceError> {
        let session = builder.and_then(|mut builder| builder.commit_from_memory(onnx));
        Ok(Self { name: name.into(), session: session.map_err(|cause| failure(name, cause))?, fallback: None })
    }

    /// Runs the model. If the GPU fails and the user did not ask for it alone, the CPU takes over.
    pub fn infer(&mut self, inputs: &Inputs<'_>) -> Result<Outputs, InferenceError> {
        let mut run = || {
            let outputs = self.session.run(inputs.for_session()?)?;
            let arrays = outputs.iter().map(|(name, value)| Ok((name.into(), array_of(value.try_extract_tensor()?)?)));
            arrays.collect::<ort::Result<_>>()
        };
        let error = match run() {
            Ok(tensors) => return Ok(Outputs { network: self.name.clone(), tensors }),
            Err(cause) => self.failure(cause),
        };
        let Some(Fallback { runtime, onnx, workload }) = self.fallback.take() else { return Err(error) };
        runtime.fall_back(&error);
        *self = Self::load_for(&runtime, &self.name, &onnx, workload)?;
        self.infer(inputs)
    }

    /// A value that the exporter stored with the model.
    pub fn property<T: serde::de::DeserializeOwned>(&self, key: &str) -> Result<T, InferenceError> {
        let text = self.session.metadata().ok().and_then(|metadata| metadata.custom(key));
        serde_json::from_str(&text.unwrap_or_default())
            .map_err(|cause| self.failure(format_args!("its property {key}: {cause}")))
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
    use ndarray::{Array3, Ix1, Ix2, s};

    use super::*;
    use crate::{bundled, inference::DeviceRequest};

    fn runtime() -> Runtime {
        Runtime::start(DeviceRequest::Only(Device::Cpu)).unwrap()
    }

    #[test]
    fn inputs_and_outputs_go_by_name_whatever_their_layout_in_memory() {
        let mut network = Network::load(&runtime(), "pose", bundled::EXTRACTORS[2]).unwrap();
        let wide = Array3::from_shape_fn((1, 52, 6), |(_, point, axis)| ((point * 7 + axis * 3) % 11) as f32 / 11.0);
        let strided = wide.slice(s![.., .., ..;2]);
        let contiguous = strided.as_standard_layout();
        let [mut one, mut other] =
            [strided, contiguous.view()].map(|it| network.infer(&Inputs::default().with("landmarks", it)).unwrap());
        assert_eq!(one.take::<Ix2>("reading").unwrap(), other.take::<Ix2>("reading").unwrap());
        assert!(one.take_flat("logits").unwrap_err().to_string().contains("no output called logits"));
        assert!(one.take::<Ix1>("features").unwrap_err().to_string().contains("wrong shape"));
        assert!(network.infer(&Inputs::default().with("points", strided)).unwrap_err().to_string().contains("points"));
    }

    #[test]
    fn asking_for_cuda_puts_every_network_there_and_auto_only_the_heavy_ones() {
        let devices = |request| {
            let runtime = runtime().pretending_cuda(request);
            [Workload::Light, Workload::Heavy { threads: 1 }].map(|workload| runtime.device_for(workload))
        };
        assert_eq!(devices(DeviceRequest::Only(Device::Cuda)), [Device::Cuda, Device::Cuda]);
        assert_eq!(devices(DeviceRequest::Auto), [Device::Cpu, Device::Cuda]);
    }

    /// The CPU's build of the runtime has no CUDA provider, so loading there fails.
    #[test]
    fn a_network_that_the_gpu_refuses_runs_on_the_cpu_unless_cuda_was_asked_for() {
        let load = |request| {
            let runtime = runtime().pretending_cuda(request);
            let heavy = Workload::Heavy { threads: 1 };
            Network::load_for(&runtime, "pose", bundled::EXTRACTORS[2], heavy).map(|_| runtime.placements())
        };
        assert_eq!(load(DeviceRequest::Auto).unwrap(), [("pose".to_owned(), Device::Cpu)]);
        assert!(load(DeviceRequest::Only(Device::Cuda)).is_err());
    }

    #[test]
    fn a_drivers_error_is_cut_to_its_own_words() {
        let wrapped = "cuda_call.cc:154 CudaCall(ERRTYPE) [with THRW = true] CUDA failure 2: out of memory ; GPU=0 ;";
        assert_eq!(gist(wrapped), "CUDA failure 2: out of memory");
        assert_eq!(gist("Protobuf parsing failed.\n"), "Protobuf parsing failed.");
    }
}
