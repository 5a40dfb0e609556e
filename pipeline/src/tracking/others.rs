//! The other people in the picture, who are watched in case one of them begins to sign.
//!
//! Only movement that the signer does not account for makes a network run, so one person alone costs nothing.

use std::time::Duration;

use glam::Vec2;

use super::{
    activity::Activity,
    body::{BodyNetworks, FoundBody},
    crop::Crop,
    motion::{self, Motion, Moving},
    schedule::Budget,
};
use crate::{
    inference::InferenceError,
    landmarks::{Body, joint},
    source::Frame,
};

const MOST_PEOPLE: usize = 16;
/// Fewer moving cells than this are noise.
const LEAST_MOTION: usize = 2;
/// Movement is a person's own within this many shoulder widths of the neck, across and up or down: at rest, and
/// with the arms in use.
const TRUNK: Vec2 = Vec2::new(0.9, 2.0);
const ARMS: Vec2 = Vec2::new(2.0, 3.0);
/// Whoever is moving may be of any size, so these shares of the picture are tried in turn.
const LOOK_SIDES: [f32; 3] = [0.42, 0.9, 0.22];
/// A place where all of those found nobody, such as a ticker or a fan, waits ever longer, from this up to 16 times it.
const FIRST_WAIT: Duration = Duration::from_millis(250);
/// The detector's budget, and how often one of the others is checked: while the signer rests, and while they sign.
const LOOK_BURST: u32 = 8;
const LOOK_PERIODS: [Duration; 2] = [Duration::from_millis(400), Duration::from_millis(800)];
const CHECK_PERIODS: [Duration; 2] = [Duration::from_millis(80), Duration::from_millis(240)];

pub(super) struct Person {
    pub(super) found: FoundBody,
    pub(super) activity: Activity,
    checked_at: Duration,
    /// Cells that have moved on them since.
    motion: usize,
}

impl Person {
    pub(super) fn new(found: FoundBody, activity: Activity, time: Duration) -> Self {
        Self { found, activity, checked_at: time, motion: 0 }
    }

    /// The body network's rough hands are enough to tell signing from rest.
    fn watch(&mut self, frame: &Frame) {
        let body = &self.found.body;
        let hand = |side: usize| body.sees_wrist(side, frame.size).then(|| body.points[joint::INDEX[side]].truncate());
        self.activity.watch(frame.time, body, [hand(0), hand(1)]);
        (self.checked_at, self.motion) = (frame.time, 0);
    }
}

/// How often the detector has looked at a cell in vain, and when it may look again.
#[derive(Clone, Copy, Default)]
struct Misses {
    count: u32,
    due: Duration,
}

#[derive(Default)]
pub(super) struct Others {
    people: Vec<Person>,
    motion: Motion,
    misses: Vec<Misses>,
    looks: Budget,
    checks: Budget,
}

impl Others {
    pub(super) fn add(&mut self, person: Person) {
        self.people.push(person);
    }

    /// Gives up whoever should be followed in the signer's place, if anyone.
    pub(super) fn watch(
        &mut self,
        networks: &mut BodyNetworks,
        frame: &Frame,
        (signer, activity): (&Body, &Activity),
    ) -> Result<Option<Person>, InferenceError> {
        let is_signing = activity.is_signing(frame.time);
        let mut unexplained = Vec::new();
        for moving in self.motion.watch(frame) {
            let away = |body: &Body, reach: Vec2| (body.relative(moving.centre).abs() / reach).max_element();
            let people = self.people.iter_mut().map(|person| (away(&person.found.body, TRUNK), person));
            match people.min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((distance, person)) if distance < away(signer, TRUNK).min(1.5) => person.motion += 1,
                _ if away(signer, if is_signing { ARMS } else { TRUNK }) > 1.0 => unexplained.push(moving),
                _ => {}
            }
        }
        if let Some(crop) = self.where_to_look(frame, unexplained)
            && self.looks.spend(frame.time, LOOK_PERIODS[usize::from(is_signing)], LOOK_BURST)
        {
            self.look(networks, frame, crop, signer)?;
        }

        // In turn, but sooner for those who move more.
        let stirring = (0..self.people.len())
            .filter(|&index| self.people[index].motion >= LEAST_MOTION && self.people[index].checked_at < frame.time);
        let Some(index) = stirring.max_by_key(|&index| self.people[index].motion) else { return Ok(None) };
        let is_settled = is_signing && !self.people[index].activity.has_claim(frame.time);
        if !self.checks.spend(frame.time, CHECK_PERIODS[usize::from(is_settled)], 2) {
            return Ok(None);
        }
        let mut person = self.people.swap_remove(index);
        let found = networks.find(frame, person.found.next)?;
        let Some(found) = found.filter(|found| !self.is_known(found.body.chin(), signer)) else { return Ok(None) };
        person.found = found;
        person.watch(frame);
        if person.activity.takes_over_from(activity, frame.time) {
            return Ok(Some(person));
        }
        self.add(person);
        Ok(None)
    }

    fn is_known(&self, chin: Vec2, signer: &Body) -> bool {
        let mut bodies = self.people.iter().map(|person| &person.found.body).chain([signer]);
        bodies.any(|body| body.chin().distance(chin) < 0.6 * body.shoulder_width())
    }

    /// Around the thickest of the movement.
    fn where_to_look(&mut self, frame: &Frame, mut moving: Vec<Moving>) -> Option<Crop> {
        self.misses.resize(motion::grid(frame.size).element_product() as usize, Misses::default());
        moving.retain(|moving| self.misses[moving.cell].due <= frame.time);
        let longer_side = frame.size.max_element() as f32;
        let neighbours =
            |of: &Moving| moving.iter().filter(|it| it.centre.distance(of.centre) < 0.1 * longer_side).count();
        let candidates = moving.iter().step_by(moving.len() / 16 + 1).map(|moving| (neighbours(moving), moving));
        let (_, thickest) = candidates.filter(|&(count, _)| count >= LEAST_MOTION).max_by_key(|&(count, _)| count)?;
        let side = longer_side * LOOK_SIDES[self.misses[thickest.cell].count as usize % LOOK_SIDES.len()];
        // The detector goes by the face, which is above the hands.
        (self.people.len() < MOST_PEOPLE).then(|| Crop::new(thickest.centre - Vec2::Y * 0.15 * side, Vec2::NEG_Y, side))
    }

    fn look(
        &mut self,
        networks: &mut BodyNetworks,
        frame: &Frame,
        crop: Crop,
        signer: &Body,
    ) -> Result<(), InferenceError> {
        for candidate in networks.detect_all(frame, crop)? {
            if !self.is_known(candidate.chin(), signer)
                && let Some(found) = networks.find(frame, candidate)?
                && !self.is_known(found.body.chin(), signer)
            {
                let mut person = Person::new(found, Activity::default(), frame.time);
                person.watch(frame);
                self.add(person);
            }
        }
        // Movement on a person who has now been found no longer counts, so the rest of this place is a miss.
        let (moved, reach) = (crop.centre + Vec2::Y * 0.15 * crop.side, 0.15 * frame.size.max_element() as f32);
        for (cell, misses) in self.misses.iter_mut().enumerate() {
            if motion::centre_of(cell, frame.size).distance(moved) < reach {
                // The scene may have changed since long ago.
                misses.count = if frame.time > misses.due + 16 * FIRST_WAIT { 1 } else { misses.count + 1 };
                let doublings = misses.count.checked_sub(LOOK_SIDES.len() as u32);
                misses.due =
                    frame.time + doublings.map_or(Duration::ZERO, |doublings| FIRST_WAIT * (1 << doublings.min(4)));
            }
        }
        Ok(())
    }
}
