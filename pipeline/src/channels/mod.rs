//! From landmarks to three streams of features, each at its own rate: hand shape, mouthing and 3D pose.

mod clock;
mod expression;
mod skeleton;
mod window;

use std::{collections::VecDeque, ops::Range, time::Duration};

use clock::Clock;
pub use expression::Expression;
use expression::Watcher;
use glam::Vec3;
use ndarray::{Array2, Array3};
use serde::Deserialize;
pub use window::Window;

use crate::{
    inference::{InferenceError, Inputs, Network, Runtime},
    landmarks::Landmarks,
};

/// One of the things that a signer does at once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Channel {
    /// The shape and place of both hands.
    Hand,
    /// What the lips are saying.
    Mouth,
    /// The upper body in 3D, and the head's turn.
    Pose,
}

impl Channel {
    /// In the order of every array of channels.
    pub const ALL: [Self; 3] = [Self::Hand, Self::Mouth, Self::Pose];

    /// What people call it.
    pub fn title(self) -> &'static str {
        match self {
            Self::Hand => "Hands",
            Self::Mouth => "Mouthing",
            Self::Pose => "Pose",
        }
    }

    /// Its name in JSON and in messages.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hand => "hand",
            Self::Mouth => "mouth",
            Self::Pose => "pose",
        }
    }
}

/// One moment of one channel.
#[derive(Debug, Clone)]
pub struct Tick {
    /// When.
    pub time: Duration,
    /// When the channel's next tick falls, so that a reader need not wait for it to learn that it is not due.
    pub next: Duration,
    /// What the extractor saw, or nothing while its part is out of view.
    pub seen: Option<Seen>,
    /// In the mouth channel, what the rest of the face is doing.
    pub expression: Option<Expression>,
}

/// What an extractor makes of its part.
#[derive(Debug, Clone)]
pub struct Seen {
    /// What the sign model reads.
    pub features: Array2<f32>,
    /// Each hand's shape or the viseme, as probabilities; or the joints in metres. See `models/README.md`.
    pub reading: Array2<f32>,
}

/// How an extractor is fed, which its file states.
#[derive(Debug, Clone, Deserialize)]
pub struct Layout {
    /// Ticks a second.
    pub rate: u32,
    /// The shape of its features.
    pub features: [usize; 2],
    /// How many ticks it looks at, up to the newest.
    history: usize,
    points: Range<usize>,
}

/// Turns landmarks into one channel's ticks.
pub struct Extractor {
    network: Network,
    layout: Layout,
    clock: Clock,
    history: VecDeque<Vec3>,
    watcher: Option<Watcher>,
}

impl Extractor {
    pub(crate) fn load(runtime: &Runtime, channel: Channel, onnx: &[u8]) -> Result<Self, InferenceError> {
        let network = Network::load(runtime, channel.name(), onnx)?;
        let layout: Layout = network.property("layout")?;
        let watcher = (channel == Channel::Mouth).then(Watcher::default);
        let mut extractor = Self { network, clock: Clock::new(layout.rate), layout, history: VecDeque::new(), watcher };
        extractor.reset();
        Ok(extractor)
    }

    /// Its rate and the shape of its features.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Forgets the past, before another source.
    pub fn reset(&mut self) {
        self.clock = Clock::new(self.layout.rate);
        self.watcher = self.watcher.take().map(|_| Watcher::default());
        self.history = vec![Vec3::NAN; self.layout.history * self.layout.points.len()].into();
    }

    /// The ticks that fall after the last landmarks and up to these.
    pub fn extract(&mut self, landmarks: &Landmarks) -> impl Iterator<Item = Result<Tick, InferenceError>> {
        self.clock.advance(landmarks);
        std::iter::from_fn(|| {
            let (time, skeleton) = self.clock.next_tick()?;
            let next = self.clock.next_time();
            let seconds = (self.layout.rate as f32).recip();
            let expression = self.watcher.as_mut().and_then(|watcher| watcher.watch(landmarks, seconds));
            Some(self.look(&skeleton[self.layout.points.clone()]).map(|seen| Tick { time, next, seen, expression }))
        })
    }

    fn look(&mut self, points: &[Vec3]) -> Result<Option<Seen>, InferenceError> {
        self.history.drain(..points.len());
        self.history.extend(points);
        if points.iter().all(|point| point.is_nan()) {
            return Ok(None);
        }
        let shape = (self.layout.history, points.len(), 3);
        let landmarks = Array3::from_shape_fn(shape, |(tick, point, axis)| self.history[tick * shape.1 + point][axis]);
        let mut outputs = self.network.infer(&Inputs::default().with("landmarks", &landmarks))?;
        let seen = Seen { features: outputs.take("features")?, reading: outputs.take("reading")? };
        Ok((outputs.take_flat("present")?[0] > 0.5).then_some(seen))
    }
}
