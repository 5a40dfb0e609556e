//! A thread that runs one picture network for every tracker, in batches.

use std::{
    sync::Arc,
    thread::{self, JoinHandle},
};

use crossbeam_channel::{Receiver, Sender, bounded};
use ndarray::{Axis, Slice};

use super::{
    InferenceError, Outputs, Runtime,
    network::failure,
    pictures::{PictureModel, PictureNetwork},
};

type Answer = Result<Outputs, InferenceError>;
type Request = (Vec<u8>, Sender<Answer>);

/// A network on a thread of its own, since ONNX Runtime keeps cuDNN's handle and the CUDA graph by thread.
#[derive(Debug)]
pub(super) struct Server {
    name: &'static str,
    /// Declared before `_thread`, so that the queue closes before the thread is waited for.
    requests: Sender<Request>,
    _thread: Joined,
}

/// Waits for its thread when dropped. Otherwise the thread would destroy its session while the process exits.
#[derive(Debug)]
struct Joined(Option<JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        // A panic has already been reported, to whoever was waiting for an answer.
        self.0.take().and_then(|thread| thread.join().ok());
    }
}

impl Server {
    /// `load` runs on the new thread, and gives the function that runs a whole batch.
    pub(super) fn start<Run: FnMut(&[u8]) -> Answer>(
        runtime: &Runtime,
        model: PictureModel,
        batch: usize,
        load: impl FnOnce(&Runtime) -> Result<Run, InferenceError> + Send + 'static,
    ) -> Result<Arc<Self>, InferenceError> {
        let ((requests, queue), (tell, loaded)) = (bounded(4 * batch), bounded(1));
        let runtime = runtime.without_servers();
        let work = move || match load(&runtime) {
            Ok(run) => {
                tell.send(Ok(())).ok();
                serve(&runtime, model, batch, run, &queue);
            }
            Err(error) => drop(tell.send(Err(error))),
        };
        let thread = thread::Builder::new().name(model.name.to_owned()).spawn(work);
        let thread = thread.map_err(|cause| failure(model.name, cause))?;
        let server = Self { name: model.name, requests, _thread: Joined(Some(thread)) };
        loaded.recv().map_err(|_| stopped(model.name))?.map(|()| Arc::new(server))
    }

    /// Each picture's outputs. All are queued before any is waited for, so that they can share a batch.
    pub(super) fn run<'a>(&self, pictures: impl Iterator<Item = &'a [u8]>) -> Result<Vec<Outputs>, InferenceError> {
        let ask = |picture: &[u8]| {
            let (reply, answer) = bounded(1);
            // If the thread has gone, so has `reply`, and the answer says so.
            self.requests.send((picture.to_vec(), reply)).ok();
            answer
        };
        let answers: Vec<_> = pictures.map(ask).collect();
        answers.iter().map(|answer| answer.recv().map_err(|_| stopped(self.name))?).collect()
    }
}

fn stopped(name: &str) -> InferenceError {
    failure(name, "its thread has stopped")
}

fn serve(
    runtime: &Runtime,
    model: PictureModel,
    batch: usize,
    mut run: impl FnMut(&[u8]) -> Answer,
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
            let result = match (&outputs, &mut on_cpu) {
                (Some(Ok(outputs)), _) => Ok(row_of(outputs, index)),
                (Some(Err(error)), _) => Err(InferenceError::Cuda(error.to_string())),
                (None, Some(network)) => network.infer(&picture).map(|mut outputs| outputs.remove(0)),
                (None, None) => Err(stopped(model.name)),
            };
            reply.send(result).ok();
        }
    }
}

/// One picture's part of a batch's outputs, as a batch of one.
fn row_of(batch: &Outputs, index: usize) -> Outputs {
    let rows = batch.tensors.iter().map(|(name, array)| {
        let row = array.slice_axis(Axis(0), Slice::from(index..=index));
        (name.clone(), row.as_standard_layout().into_owned())
    });
    Outputs { network: batch.network.clone(), tensors: rows.collect() }
}
