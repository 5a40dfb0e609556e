//! Networks that look at square pictures, which are most of the work.
//!
//! On a CPU each tracker runs its own copy. On a GPU the cost is in launching kernels, so all trackers share one
//! copy, which runs whichever crops are waiting as one batch: both hands, and the frames of several files.

use std::sync::Arc;

use ndarray::ArrayView4;

use super::{
    Device, InferenceError, Inputs, Network, Outputs, Runtime, bound::Bound, network::failure, server::Server,
};
pub(crate) use crate::bundled::PictureModel;

/// The crops in one run on a GPU. A CUDA graph has fixed shapes, so a smaller batch is padded.
const GPU_BATCH: usize = 8;

impl PictureModel {
    pub(super) fn bytes(&self) -> usize {
        self.side * self.side * 4
    }

    /// A fixed size of batch lets the runtime work out every shape as it loads.
    pub(super) fn on_cpu(&self, runtime: &Runtime) -> Result<Network, InferenceError> {
        let builder = runtime.on_cpu(1).and_then(|builder| Ok(builder.with_dimension_override("batch", 1)?));
        Network::build(self.name, self.onnx, builder)
    }

    pub(super) fn infer(&self, network: &mut Network, picture: &[u8]) -> Result<Outputs, InferenceError> {
        let image = ArrayView4::from_shape((1, self.side, self.side, 4), picture);
        network.infer(&Inputs::default().with("image", image.map_err(|cause| failure(self.name, cause))?))
    }
}

pub(crate) struct PictureNetwork {
    model: PictureModel,
    place: Place,
}

enum Place {
    Own(Box<Network>),
    Shared(Arc<Server>),
}

impl PictureNetwork {
    pub(crate) fn load(runtime: &Runtime, model: PictureModel) -> Result<Self, InferenceError> {
        let device = runtime.device();
        let place = match device {
            Device::Cpu => Place::Own(Box::new(model.on_cpu(runtime)?)),
            Device::Cuda => Place::Shared(runtime.server(model.name, || bound(runtime, model, device, GPU_BATCH))?),
        };
        runtime.record(&format!("{} tracker", model.name), device);
        Ok(Self { model, place })
    }

    /// Each picture's outputs, as a batch of one. `pixels` holds whole pictures.
    pub(crate) fn infer(&mut self, pixels: &[u8]) -> Result<Vec<Outputs>, InferenceError> {
        let pictures = pixels.chunks(self.model.bytes());
        match &mut self.place {
            Place::Own(network) => pictures.map(|picture| self.model.infer(network, picture)).collect(),
            Place::Shared(server) => server.run(pictures),
        }
    }
}

fn bound(runtime: &Runtime, model: PictureModel, device: Device, batch: usize) -> Result<Arc<Server>, InferenceError> {
    Server::start(runtime, model, batch, move |runtime| {
        let mut bound = Bound::best(runtime, model, device, batch)?;
        Ok(move |pixels: &[u8]| bound.run(pixels))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{bundled, inference::DeviceRequest};

    fn pictures(model: PictureModel, count: usize) -> Vec<u8> {
        (0..count * model.bytes()).map(|index| (index / 4 % (29 + index / model.bytes() * 7) * 3) as u8).collect()
    }

    #[track_caller]
    fn assert_same(ours: &[Outputs], expected: &[Outputs]) {
        assert_eq!(ours.len(), expected.len());
        for (ours, expected) in ours.iter().zip(expected).flat_map(|(a, b)| a.tensors.iter().zip(&b.tensors)) {
            assert_eq!((&ours.0, ours.1.shape()), (&expected.0, expected.1.shape()));
            assert!(ours.1.iter().zip(&expected.1).all(|(a, b)| (a - b).abs() < 0.02 + 1e-3 * b.abs()));
        }
    }

    /// The GPU's way of running, with the processor in its place.
    #[test]
    fn bound_batches_give_each_picture_the_result_that_it_gets_alone() {
        let runtime = Runtime::start(DeviceRequest::Only(Device::Cpu)).unwrap();
        for model in [bundled::PERSON, bundled::BODY, bundled::HAND, bundled::HAND_CROP, bundled::FACE] {
            let place = Place::Shared(bound(&runtime, model, Device::Cpu, 3).unwrap());
            let mut shared = PictureNetwork { model, place };
            let alone = PictureNetwork::load(&runtime, model).unwrap().infer(&pictures(model, 5)).unwrap();
            assert_same(&shared.infer(&pictures(model, 5)).unwrap(), &alone);
        }
    }

    #[test]
    fn a_servers_session_is_destroyed_before_its_last_user_is_gone() {
        /// Slow to destroy, as a CUDA session is.
        struct Session(Arc<()>);
        impl Drop for Session {
            fn drop(&mut self) {
                std::thread::sleep(std::time::Duration::from_millis(100));
            }
        }
        let (model, alive) = (bundled::FACE, Arc::new(()));
        let (runtime, session) = (Runtime::start(DeviceRequest::Only(Device::Cpu)).unwrap(), Session(alive.clone()));
        let load = move |_: &Runtime| {
            Ok(move |_: &[u8]| {
                let whole = &session;
                Err(failure("test", Arc::strong_count(&whole.0)))
            })
        };
        let server = runtime.server(model.name, || Server::start(&runtime, model, 1, load)).unwrap();
        drop(runtime);
        assert_eq!(Arc::strong_count(&alive), 2, "a tracker still uses it");
        drop(server);
        assert_eq!(Arc::strong_count(&alive), 1);
    }

    #[test]
    fn when_the_gpu_fails_the_cpu_takes_over_unless_cuda_was_asked_for() {
        let model = bundled::FACE;
        let failing = |request| {
            let runtime = Runtime::start(DeviceRequest::Only(Device::Cpu)).unwrap().pretending_cuda(request);
            let load = |_: &Runtime| Ok(|_: &[u8]| Err(InferenceError::Cuda("CUDA failure 719".to_owned())));
            let place = Place::Shared(Server::start(&runtime, model, 2, load).unwrap());
            (PictureNetwork { model, place }.infer(&pictures(model, 3)), runtime)
        };
        let (outputs, runtime) = failing(DeviceRequest::Auto);
        assert_eq!(runtime.device(), Device::Cpu);
        assert!(runtime.reason().contains("the GPU failed") && runtime.reason().contains("719"));
        assert_same(
            &outputs.unwrap(),
            &PictureNetwork::load(&runtime, model).unwrap().infer(&pictures(model, 3)).unwrap(),
        );

        let (outputs, runtime) = failing(DeviceRequest::Only(Device::Cuda));
        assert!(outputs.unwrap_err().to_string().contains("719") && runtime.device() == Device::Cuda);
    }
}
