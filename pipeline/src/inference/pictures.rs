//! Networks that look at square pictures, which are most of the work.
//!
//! On a CPU each tracker runs its own copy. On a GPU the cost is in launching kernels, so all trackers share one
//! copy, which runs whichever crops are waiting as one batch: both hands, and the frames of several files.

use std::{io, thread};

use crossbeam_channel::{Receiver, Sender, bounded};

use super::{Device, InferenceError, Input, Network, Output, Runtime, bound::Bound};

/// The crops in one run on a GPU. A CUDA graph has fixed shapes, so a smaller batch is padded.
const GPU_BATCH: usize = 8;

/// A bundled network whose input is `[batch, side, side, 4]` bytes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct PictureModel {
    pub(crate) name: &'static str,
    pub(crate) onnx: &'static [u8],
    pub(crate) side: usize,
}

impl PictureModel {
    pub(super) fn bytes(&self) -> usize {
        self.side * self.side * 4
    }
}

type Outputs = Result<Vec<Output>, InferenceError>;
pub(super) type Request = (Vec<u8>, Sender<Outputs>);

pub(crate) struct PictureNetwork {
    model: PictureModel,
    place: Place,
}

enum Place {
    Own(Network),
    Shared(Sender<Request>),
}

impl PictureNetwork {
    pub(crate) fn load(runtime: &Runtime, model: PictureModel) -> Result<Self, InferenceError> {
        let place = match runtime.device() {
            Device::Cpu => Place::Own(Network::load(runtime, model.name, model.onnx)?),
            Device::Cuda => Place::Shared(runtime.server(model.name, || {
                let alone = runtime.without_servers();
                serve(alone.clone(), model, GPU_BATCH, move || {
                    let mut bound = Bound::best(&alone, model, Device::Cuda, GPU_BATCH)?;
                    Ok(move |pixels: &[u8]| bound.run(pixels))
                })
            })?),
        };
        Ok(Self { model, place })
    }

    /// Each output of each picture, without the batch's axis mattering: `pixels` holds whole pictures.
    pub(crate) fn run(&mut self, pixels: &[u8]) -> Result<Vec<Vec<Output>>, InferenceError> {
        let PictureModel { name, side, .. } = self.model;
        let pictures = pixels.chunks(self.model.bytes());
        match &mut self.place {
            Place::Own(network) => {
                pictures.map(|picture| network.run_all(&[Input::Bytes(&[1, side, side, 4], picture)])).collect()
            }
            Place::Shared(requests) => {
                let ask = |picture: &[u8]| {
                    let (reply, answer) = bounded(1);
                    // If the server has gone, so has `reply`, and the answer says so.
                    requests.send((picture.to_vec(), reply)).ok();
                    answer
                };
                let answers: Vec<_> = pictures.map(ask).collect();
                answers.iter().map(|answer| answer.recv().map_err(|_| stopped(name))?).collect()
            }
        }
    }
}

fn stopped(name: &str) -> InferenceError {
    InferenceError::Network { network: name.to_owned(), cause: "its thread has stopped".to_owned() }
}

/// Starts a network on a thread of its own, since ONNX Runtime keeps cuDNN's handle and the CUDA graph by thread.
/// It ends when nobody can ask it any more.
fn serve<Run: FnMut(&[u8]) -> Outputs>(
    runtime: Runtime,
    model: PictureModel,
    batch: usize,
    load: impl FnOnce() -> Result<Run, InferenceError> + Send + 'static,
) -> Result<Sender<Request>, InferenceError> {
    let ((ask, requests), (tell, loaded)) = (bounded(4 * batch), bounded(1));
    let work = move || match load() {
        Ok(run) => {
            tell.send(Ok(())).ok();
            answer(&runtime, model, batch, run, &requests);
        }
        Err(error) => drop(tell.send(Err(error))),
    };
    let failed =
        |cause: io::Error| InferenceError::Network { network: model.name.to_owned(), cause: cause.to_string() };
    thread::Builder::new().name(model.name.to_owned()).spawn(work).map_err(failed)?;
    loaded.recv().map_err(|_| stopped(model.name))?.map(|()| ask)
}

fn answer(
    runtime: &Runtime,
    model: PictureModel,
    batch: usize,
    mut run: impl FnMut(&[u8]) -> Outputs,
    requests: &Receiver<Request>,
) {
    let (mut pixels, mut on_cpu) = (vec![0; batch * model.bytes()], None::<PictureNetwork>);
    for first in requests {
        let waiting: Vec<_> = [first].into_iter().chain(requests.try_iter()).take(batch).collect();
        for (slot, (picture, _)) in pixels.chunks_mut(model.bytes()).zip(&waiting) {
            slot.copy_from_slice(picture);
        }
        let mut outputs = on_cpu.is_none().then(|| run(&pixels));
        if let Some(Err(error)) = &outputs
            && runtime.fall_back(error)
            && let Ok(network) = PictureNetwork::load(runtime, model)
        {
            (on_cpu, outputs) = (Some(network), None);
        }
        for (index, (picture, reply)) in waiting.into_iter().enumerate() {
            let own = |output: &Output| Output {
                shape: [&[1], &output.shape[1..]].concat(),
                values: output.row(index).to_vec(),
            };
            let result = match (&outputs, &mut on_cpu) {
                (Some(Ok(outputs)), _) => Ok(outputs.iter().map(own).collect()),
                (Some(Err(error)), _) => Err(InferenceError::Cuda(error.to_string())),
                (None, network) => {
                    network.as_mut().map_or(Err(stopped(model.name)), |cpu| Ok(cpu.run(&picture)?.remove(0)))
                }
            };
            reply.send(result).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{bundled, inference::DeviceRequest};

    fn pictures(model: PictureModel, count: usize) -> Vec<u8> {
        (0..count * model.bytes()).map(|index| (index / 4 % (29 + index / model.bytes() * 7) * 3) as u8).collect()
    }

    #[track_caller]
    fn assert_same(ours: &[Vec<Output>], expected: &[Vec<Output>]) {
        assert_eq!(ours.len(), expected.len());
        for (ours, expected) in ours.iter().flatten().zip(expected.iter().flatten()) {
            assert_eq!(ours.shape, expected.shape);
            assert!(ours.values.iter().zip(&expected.values).all(|(a, b)| (a - b).abs() < 0.02 + 1e-3 * b.abs()));
        }
    }

    /// The GPU's way of running, with the processor in its place.
    #[test]
    fn bound_batches_give_each_picture_the_result_that_it_gets_alone() {
        let runtime = Runtime::start(DeviceRequest::Only(Device::Cpu)).unwrap();
        for model in [bundled::PERSON, bundled::BODY, bundled::HAND, bundled::HAND_CROP, bundled::FACE] {
            let own = runtime.clone();
            let requests = serve(runtime.clone(), model, 3, move || {
                let mut bound = Bound::best(&own, model, Device::Cpu, 3)?;
                Ok(move |pixels: &[u8]| bound.run(pixels))
            });
            let mut shared = PictureNetwork { model, place: Place::Shared(requests.unwrap()) };
            let alone = PictureNetwork::load(&runtime, model).unwrap().run(&pictures(model, 5)).unwrap();
            assert_same(&shared.run(&pictures(model, 5)).unwrap(), &alone);
        }
    }

    #[test]
    fn when_the_gpu_fails_the_cpu_takes_over_unless_cuda_was_asked_for() {
        let model = bundled::FACE;
        let failing = |request| {
            let runtime = Runtime::start(DeviceRequest::Only(Device::Cpu)).unwrap().pretending_cuda(request);
            let load = || Ok(|_: &[u8]| Err(InferenceError::Cuda("CUDA failure 719".to_owned())));
            let place = Place::Shared(serve(runtime.clone(), model, 2, load).unwrap());
            (PictureNetwork { model, place }.run(&pictures(model, 3)), runtime)
        };
        let (outputs, runtime) = failing(DeviceRequest::Auto);
        assert_eq!(runtime.device(), Device::Cpu);
        assert!(runtime.reason().contains("the GPU failed") && runtime.reason().contains("719"));
        assert_same(
            &outputs.unwrap(),
            &PictureNetwork::load(&runtime, model).unwrap().run(&pictures(model, 3)).unwrap(),
        );

        let (outputs, runtime) = failing(DeviceRequest::Only(Device::Cuda));
        assert!(outputs.unwrap_err().to_string().contains("719") && runtime.device() == Device::Cuda);
    }
}
