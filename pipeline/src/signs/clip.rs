//! One sentence's features, as a pack that writes sentences reads them, and as training stores them.

use std::{fs, io, path::Path, time::Duration};

use ndarray::ArrayD;
use safetensors::{Dtype, SafeTensors, tensor::TensorView};

use crate::{
    channels::{Channel, Layout, Window},
    files,
    inference::Tensors,
};

/// How much rest is kept on each side, and how long a stretch is judged for movement at once.
const MARGIN: Duration = Duration::from_millis(250);
const GLANCE: Duration = Duration::from_millis(500);
const PARTS: [&str; 3] = ["", "_present", "_times"];

/// Each channel's features, presence and times, with the extractors' classes that anchor them.
pub struct Clip {
    pub(super) inputs: Tensors,
    readings: Tensors,
}

impl Clip {
    /// Cuts the rests off both ends of a window, so that training and live use see the same. `None` if it is all rest.
    pub(crate) fn of(window: &mut Window, layouts: &[Layout; 3]) -> Option<Self> {
        let times = window.of(Channel::Pose).iter().map(|tick| tick.time);
        let mut moving = times.filter(|&time| window.hands_moved(&(time..time + GLANCE))).peekable();
        let during = moving.peek()?.saturating_sub(MARGIN)..moving.last()? + GLANCE + MARGIN;
        window.keep(during);
        let readings = [Channel::Hand, Channel::Mouth].map(|channel| {
            let ticks = window.of(channel);
            let shape =
                window.in_view(channel, &(Duration::ZERO..Duration::MAX)).next().map(|seen| seen.2.shape().to_vec());
            let mut all = ArrayD::zeros([&[ticks.len().max(1)][..], &shape.unwrap_or(vec![1, 1])].concat());
            for (tick, mut row) in ticks.iter().zip(all.outer_iter_mut()) {
                if let Some(seen) = &tick.seen {
                    row.iter_mut().zip(&seen.reading).for_each(|(to, from)| *to = *from);
                }
            }
            (format!("{}_readings", channel.name()), all)
        });
        Some(Self { inputs: window.inputs(layouts, None), readings: readings.into() })
    }

    /// Writes it in the safetensors format.
    pub fn save(&self, path: &Path) -> io::Result<()> {
        let tensors = self.inputs.iter().chain(&self.readings);
        let bytes = |tensor: &ArrayD<f32>| tensor.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
        let tensors: Vec<_> = tensors.map(|(name, tensor)| (name, tensor.shape().to_vec(), bytes(tensor))).collect();
        let views =
            tensors.iter().map(|(name, shape, bytes)| Ok((name, TensorView::new(Dtype::F32, shape.clone(), bytes)?)));
        let file = views.collect::<Result<Vec<_>, _>>().and_then(|views| safetensors::serialize(views, None));
        files::write_whole(path, |writer| io::Write::write_all(writer, &file.map_err(io::Error::other)?))
    }

    /// Reads what [`Self::save`] wrote, without the classes.
    pub fn open(path: &Path) -> io::Result<Self> {
        let bytes = fs::read(path)?;
        let file = SafeTensors::deserialize(&bytes).map_err(io::Error::other)?;
        let tensor = |name: String| {
            let view = file.tensor(&name).map_err(io::Error::other)?;
            let values = view.data().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
            Ok((name, ArrayD::from_shape_vec(view.shape(), values).map_err(io::Error::other)?))
        };
        Ok(Self { inputs: input_names().map(tensor).collect::<io::Result<_>>()?, readings: Vec::new() })
    }
}

fn input_names() -> impl Iterator<Item = String> {
    Channel::ALL.into_iter().flat_map(|channel| PARTS.map(|part| format!("{}{part}", channel.name())))
}
