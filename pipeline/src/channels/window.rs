//! A stretch of all three channels, and its tensors.

use std::{collections::VecDeque, ops::Range, time::Duration};

use glam::Vec3;
use ndarray::{Array1, Array2, Array3, Axis};

use super::{Channel, Layout, Tick};
use crate::{
    inference::Tensors,
    landmarks::{HAND_POINTS, LIFTED_BODY_JOINTS, SIDES, extent},
};

/// Metres. Tracking jitters on clasped hands, and that is not signing.
const LEAST_TRAVEL: f32 = 0.06;
/// Metres below the neck. Hands rest lower than this.
const REST_LINE: f32 = 0.25;

/// The ticks of each channel, in the order of [`Channel::ALL`].
#[derive(Debug, Clone, Default)]
pub struct Window(pub [VecDeque<Tick>; 3]);

impl Window {
    pub(crate) fn extend(&mut self, ticks: [Vec<Tick>; 3]) {
        for (own, ticks) in self.0.iter_mut().zip(ticks) {
            own.extend(ticks);
        }
    }

    pub(crate) fn of(&self, channel: Channel) -> &VecDeque<Tick> {
        &self.0[channel as usize]
    }

    pub(crate) fn now(&self) -> Duration {
        self.of(Channel::Hand).back().map_or(Duration::ZERO, |tick| tick.time)
    }

    pub(crate) fn keep(&mut self, during: Range<Duration>) {
        for ticks in &mut self.0 {
            ticks.retain(|tick| during.contains(&tick.time));
        }
    }

    /// The index, time and reading of each tick of a channel that saw its part.
    pub(crate) fn in_view(
        &self,
        channel: Channel,
        during: &Range<Duration>,
    ) -> impl DoubleEndedIterator<Item = (usize, Duration, &Array2<f32>)> {
        let ticks = self.of(channel).iter().enumerate().filter(|(_, tick)| during.contains(&tick.time));
        ticks.filter_map(|(index, tick)| Some((index, tick.time, &tick.seen.as_ref()?.reading)))
    }

    /// From the first tick that saw a channel's part to the last.
    pub(crate) fn seen(&self, channel: Channel) -> Option<Range<Duration>> {
        let mut times = self.of(channel).iter().filter(|tick| tick.seen.is_some()).map(|tick| tick.time).peekable();
        Some(*times.peek()?..times.next_back()?)
    }

    /// Whether either hand went anywhere across the picture.
    pub(crate) fn hands_moved(&self, during: &Range<Duration>) -> bool {
        SIDES.into_iter().any(|side| {
            let (low, high) = extent(self.hand_path(side, during));
            (high - low).truncate().max_element() >= LEAST_TRAVEL
        })
    }

    /// Whether either hand was up where signs are made.
    pub(crate) fn hands_raised(&self, during: &Range<Duration>) -> bool {
        SIDES.into_iter().flat_map(|side| self.hand_path(side, during)).any(|centre| centre.y < REST_LINE)
    }

    fn hand_path(&self, side: usize, during: &Range<Duration>) -> impl Iterator<Item = Vec3> {
        let centres = self.in_view(Channel::Pose, during).map(move |(_, _, joints)| {
            let hand = (0..HAND_POINTS).map(|joint| joints.row(LIFTED_BODY_JOINTS + side * HAND_POINTS + joint));
            hand.map(|row| Vec3::new(row[0], row[1], row[2])).sum::<Vec3>() / HAND_POINTS as f32
        });
        // A hand that is out of view is all zeros.
        centres.filter(|&centre| centre != Vec3::ZERO)
    }

    /// What the tensors' times count from, so that they stay precise as `f32`.
    pub(crate) fn origin(&self) -> Duration {
        self.0.iter().filter_map(|ticks| Some(ticks.front()?.time)).min().unwrap_or_default()
    }

    /// Each channel's features, presence and times, under the names by which an encoder takes them.
    pub(crate) fn inputs(&self, layouts: &[Layout; 3], withheld: Option<Channel>) -> Tensors {
        let (origin, mut tensors) = (self.origin(), Tensors::new());
        for ((ticks, layout), channel) in self.0.iter().zip(layouts).zip(Channel::ALL) {
            // A graph needs a tick in each channel, if only an absent one.
            let (count, [views, width]) = (ticks.len().max(1), layout.features);
            let (mut features, mut present, mut times) =
                (Array3::zeros((count, views, width)), Array1::zeros(count), Array1::zeros(count));
            for (index, tick) in ticks.iter().enumerate() {
                times[index] = tick.time.saturating_sub(origin).as_secs_f32();
                if let Some(seen) = tick.seen.as_ref().filter(|_| withheld != Some(channel)) {
                    features
                        .index_axis_mut(Axis(0), index)
                        .iter_mut()
                        .zip(&seen.features)
                        .for_each(|(to, from)| *to = *from);
                    present[index] = 1.0;
                }
            }
            let parts = [("", features.into_dyn()), ("_present", present.into_dyn()), ("_times", times.into_dyn())];
            tensors.extend(parts.map(|(part, array)| (format!("{}{part}", channel.name()), array)));
        }
        tensors
    }
}
