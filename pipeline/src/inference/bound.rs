//! A picture network whose inputs and outputs stay at fixed places on its device, as a CUDA graph needs.

use ndarray::Axis;
use ort::{
    memory::{AllocationDevice, Allocator, AllocatorType, MemoryInfo, MemoryType},
    session::{IoBinding, Session},
    value::Tensor,
};

use super::{Device, InferenceError, Outputs, Runtime, network::failure, pictures::PictureModel, tensors::array_of};

/// The largest error of an output, as a share of its largest value, that TF32's rounding can explain.
const TOLERANCE: f32 = 0.05;

/// Fields drop in order: tensors before their allocator, and that before its session.
pub(super) struct Bound {
    name: &'static str,
    binding: IoBinding,
    /// Each tensor in the host's memory, then on the device.
    input: [Tensor<u8>; 2],
    outputs: Vec<(String, [Tensor<f32>; 2])>,
    _allocator: Allocator,
    session: Session,
}

impl Bound {
    /// With a CUDA graph if that gives the CPU's results, or else without. Running also makes cuDNN compile its
    /// kernels, which takes seconds that must not fall on a live frame.
    pub(super) fn best(
        runtime: &Runtime,
        model: PictureModel,
        device: Device,
        batch: usize,
    ) -> Result<Self, InferenceError> {
        let mut reference = model.on_cpu(runtime)?;
        let mut checked = |as_graph| {
            let mut bound =
                Self::load(runtime, model, device, batch, as_graph).map_err(|cause| failure(model.name, cause))?;
            // The first runs capture the graph. The later ones show that a replay reads its new input.
            for stripe in [31, 57, 90, 123] {
                let picture: Vec<_> = (0..model.bytes()).map(|index| (index / 4 % stripe * 2) as u8).collect();
                let expected = model.infer(&mut reference, &picture)?.tensors;
                for ((_, ours), (_, expected)) in bound.run(&picture.repeat(batch))?.tensors.iter().zip(expected) {
                    let most = TOLERANCE * expected.fold(1_f32, |most, value| most.max(value.abs()));
                    let last = ours.index_axis(Axis(0), batch - 1);
                    if !last.iter().zip(&expected).all(|(a, b)| (a - b).abs() <= most) {
                        return Err(failure(model.name, "its results differ from the CPU's"));
                    }
                }
            }
            Ok(bound)
        };
        checked(true).or_else(|error| {
            runtime.note(format!("no CUDA graph: {error}"));
            checked(false)
        })
    }

    fn load(runtime: &Runtime, model: PictureModel, device: Device, batch: usize, as_graph: bool) -> ort::Result<Self> {
        let builder = match device {
            Device::Cpu => runtime.on_cpu(1),
            Device::Cuda => runtime.on_cuda(as_graph),
        };
        let session = builder?.with_dimension_override("batch", batch as i64)?.commit_from_memory(model.onnx)?;
        let place = if device == Device::Cuda { AllocationDevice::CUDA } else { AllocationDevice::CPU };
        let allocator =
            Allocator::new(&session, MemoryInfo::new(place, 0, AllocatorType::Device, MemoryType::Default)?)?;
        let (host, mut binding) = (Allocator::default(), session.create_binding()?);

        let shape = [batch, model.side, model.side, 4];
        let input = [Tensor::new(&host, shape)?, Tensor::new(&allocator, shape)?];
        binding.bind_input(session.inputs()[0].name(), &input[1])?;
        let mut outputs = Vec::new();
        for output in session.outputs() {
            let later_axes = output.dtype().tensor_shape().into_iter().flat_map(|shape| shape.iter().skip(1));
            let shape: Vec<_> = [batch].into_iter().chain(later_axes.map(|&length| length as usize)).collect();
            let mut pair = [Tensor::new(&host, shape.clone())?, Tensor::new(&allocator, shape)?];
            binding.bind_output(output.name(), &mut pair[1])?;
            outputs.push((output.name().to_owned(), pair));
        }
        Ok(Self { name: model.name, binding, input, outputs, _allocator: allocator, session })
    }

    /// `pixels` holds a whole batch.
    pub(super) fn run(&mut self, pixels: &[u8]) -> Result<Outputs, InferenceError> {
        let mut run = || {
            let [host, device] = &mut self.input;
            host.try_extract_tensor_mut::<u8>()?.1.copy_from_slice(pixels);
            host.copy_into(device)?;
            self.session.run_binding(&self.binding)?;
            let fetch = |(name, [host, device]): &mut (String, [Tensor<f32>; 2])| {
                device.copy_into(&mut *host)?;
                Ok((name.clone(), array_of(host.try_extract_tensor()?)?))
            };
            self.outputs.iter_mut().map(fetch).collect::<ort::Result<_>>()
        };
        let tensors = run().map_err(|cause| failure(self.name, cause))?;
        Ok(Outputs { network: self.name.into(), tensors })
    }
}
