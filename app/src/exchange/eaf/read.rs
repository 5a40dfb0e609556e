//! Gives every annotation the times that ELAN shows it at.

use std::{collections::HashMap, iter::successors, path::Path, time::Duration};

use anyhow::Result;
use polysign_pipeline::source::MAX_DURATION;
use roxmltree::Node;

use super::{
    media::time_origin,
    nodes::{annotations, attribute, children, document},
};
use crate::exchange::{Cue, Tier, cues::tidy};

/// Tiers are seldom more than four deep. The limit ends a circle of parents.
const MOST_PARENTS: usize = 32;

/// Each annotation's start and end, in the file's own milliseconds.
pub(super) struct Timing<'a> {
    pub(super) origin: f64,
    slots: HashMap<&'a str, f64>,
    spans: HashMap<&'a str, [f64; 2]>,
}

impl<'a> Timing<'a> {
    pub(super) fn of(root: Node<'a, '_>, recording: &Path) -> Result<Self> {
        // A value that is no number is not a missing one: as NaN, it leaves its annotations without times.
        let value = |slot: Node<'a, '_>| {
            let text = Some(attribute(slot, "TIME_VALUE").trim()).filter(|text| !text.is_empty());
            (attribute(slot, "TIME_SLOT_ID"), text.map(|text| text.parse().unwrap_or(f64::NAN)))
        };
        let order: Vec<_> = children(root, "TIME_ORDER").flat_map(|it| children(it, "TIME_SLOT")).map(value).collect();
        let slots = order.iter().filter_map(|&(id, time)| Some((id, time?))).collect();
        let mut timing = Self { origin: time_origin(root, recording)?, slots, spans: HashMap::new() };

        let timed: Vec<_> = order.iter().enumerate().filter_map(|(place, slot)| Some((place, slot.1?))).collect();
        let mut by_order = HashMap::new();
        for pair in timed.windows(2) {
            let ((first, from), (last, to)) = (pair[0], pair[1]);
            by_order.extend(spread(order[first + 1..last].iter().map(|slot| slot.0), from, to));
        }

        // A tier's times depend on its parent's.
        let mut tiers: Vec<_> = children(root, "TIER").collect();
        let parents: HashMap<_, _> =
            tiers.iter().filter_map(|tier| tier.attribute("TIER_ID").zip(tier.attribute("PARENT_REF"))).collect();
        tiers.sort_by_cached_key(|tier| {
            successors(tier.attribute("TIER_ID"), |name| parents.get(name).copied()).take(MOST_PARENTS).count()
        });
        for tier in tiers {
            timing.align(tier, &by_order);
            timing.subdivide(tier);
        }
        Ok(timing)
    }

    /// Annotations that are joined by slots with no time share the time between their two ends equally. Any other
    /// such slot is placed by the file's order of slots.
    fn align(&mut self, tier: Node<'a, '_>, by_order: &HashMap<&'a str, f64>) {
        let ends = |node: Node<'a, '_>| node.attribute("TIME_SLOT_REF1").zip(node.attribute("TIME_SLOT_REF2"));
        let mut next: HashMap<_, _> = annotations(tier).filter_map(ends).collect();
        for (start, end) in annotations(tier).filter_map(ends) {
            let Some(&from) = self.slots.get(start) else { continue };
            let is_open = |slot: &&str| !self.slots.contains_key(slot);
            let chain: Vec<_> = successors(Some(end), |slot| is_open(slot).then(|| next.remove(slot))?).collect();
            if let Some((last, between)) = chain.split_last()
                && let Some(&to) = self.slots.get(last)
            {
                self.slots.extend(spread(between.iter().copied(), from, to));
            }
        }
        for node in annotations(tier) {
            let mut time = |slot| {
                let time = *self.slots.get(slot).or(by_order.get(slot))?;
                self.slots.insert(slot, time);
                Some(time)
            };
            if let Some((start, end)) = ends(node).and_then(|(start, end)| time(start).zip(time(end))) {
                self.spans.insert(attribute(node, "ANNOTATION_ID"), [start, end]);
            }
        }
    }

    /// Annotations that refer to one parent share its time equally, in their own order.
    fn subdivide(&mut self, tier: Node<'a, '_>) {
        let mut families = HashMap::<_, Vec<_>>::new();
        for node in annotations(tier).filter(|node| node.has_attribute("ANNOTATION_REF")) {
            let link = (attribute(node, "PREVIOUS_ANNOTATION"), attribute(node, "ANNOTATION_ID"));
            families.entry(attribute(node, "ANNOTATION_REF")).or_default().push(link);
        }
        for (parent, family) in families {
            let Some(&[start, end]) = self.spans.get(parent) else { continue };
            let mut next: HashMap<_, _> = family.iter().copied().collect();
            let mut ids: Vec<_> = successors(next.remove(""), |id| next.remove(id)).collect();
            if ids.len() < family.len() {
                ids = family.iter().map(|link| link.1).collect();
            }
            let time = |place: usize| start + (end - start) * place as f64 / ids.len() as f64;
            self.spans.extend(ids.iter().enumerate().map(|(place, &id)| (id, [time(place), time(place + 1)])));
        }
    }

    /// An annotation on the recording's clock, or else what is wrong with it.
    pub(super) fn cue(&self, annotation: Node<'_, '_>) -> Result<Cue, &'static str> {
        let [start, end] = self.span(annotation).ok_or("it has no times")?;
        if end < start {
            return Err("it ends before it starts");
        } else if start < 0.0 && end <= 0.0 {
            return Err("it ends before the recording starts");
        } else if end > MAX_DURATION.as_millis() as f64 {
            return Err("it is later than any recording can be");
        }
        let [start, end] = [start, end].map(|millis| Duration::from_millis(millis.round() as u64));
        Ok(Cue { start, end, text: value(annotation) })
    }

    fn span(&self, annotation: Node<'_, '_>) -> Option<[f64; 2]> {
        let span = self.spans.get(attribute(annotation, "ANNOTATION_ID"))?.map(|time| time + self.origin);
        span.iter().all(|time| time.is_finite()).then_some(span)
    }

    pub(super) fn tier(&self, tier: Node<'_, '_>) -> Tier {
        let (mut cues, mut warnings) = (Vec::new(), Vec::new());
        for node in annotations(tier) {
            let name = || format!("annotation {} ({:?})", attribute(node, "ANNOTATION_ID"), value(node));
            match self.cue(node) {
                Ok(cue) => {
                    if self.span(node).is_some_and(|span| span[0] < 0.0) {
                        warnings.push(format!("{} starts before the recording, and was cut to fit", name()));
                    }
                    cues.push(cue);
                }
                Err(fault) => warnings.push(format!("{} was left out: {fault}", name())),
            }
        }
        Tier { name: attribute(tier, "TIER_ID").to_owned(), cues, warnings }
    }
}

/// Even steps between two times.
fn spread<'a>(
    slots: impl ExactSizeIterator<Item = &'a str>,
    from: f64,
    to: f64,
) -> impl Iterator<Item = (&'a str, f64)> {
    let step = (to - from) / (slots.len() + 1) as f64;
    slots.zip(1..).map(move |(slot, place)| (slot, from + step * f64::from(place)))
}

fn value(annotation: Node<'_, '_>) -> String {
    tidy(&annotation.descendants().filter(Node::is_text).filter_map(|node| node.text()).collect::<String>())
}

/// Every tier, on the clock of the recording that has that name.
pub(in crate::exchange) fn parse(text: &str, recording: &Path) -> Result<Vec<Tier>> {
    let document = document(text)?;
    let timing = Timing::of(document.root_element(), recording)?;
    Ok(children(document.root_element(), "TIER").map(|tier| timing.tier(tier)).collect())
}
