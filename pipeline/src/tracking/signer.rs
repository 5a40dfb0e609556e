//! Finds someone to follow, and keeps to that body when others are in the picture.

use std::time::Duration;

use glam::Vec2;

use super::{
    body::{self, BodyNetworks, FoundBody},
    crop::Crop,
    schedule::{Budget, LastRun},
};
use crate::{inference::InferenceError, landmarks::Body, source::Frame};

const DETECT_PERIOD: Duration = Duration::from_millis(190);
/// Once every tile has been searched in vain, the detector waits this long unless the picture changes.
const IDLE_PERIOD: Duration = Duration::from_millis(950);
/// After a whole search, an empty picture that keeps changing gets one look in this long.
const RESTLESS_PERIOD: Duration = Duration::from_millis(600);
/// It has changed if one sample in this many is lighter or darker by this much.
const CHANGED: (usize, u8) = (100, 24);
/// How long a lost signer's place is kept for them.
const MEMORY: Duration = Duration::from_secs(3);
/// A point is on a person, or beside them, within this many shoulder widths of the chin: across, and up or down.
const REACH: Vec2 = Vec2::new(1.2, 2.5);

#[derive(Default)]
pub(super) struct Signer {
    /// Where the body was last seen, and when.
    place: Option<(Crop, Duration)>,
    /// Where the chin was last, in fractions of the frame, if the user has said who signs.
    chosen: Option<Vec2>,
    /// When the detector last looked, and at what; how many times it has; and how many since anything happened.
    detected: LastRun,
    budget: Budget,
    scene: Vec<u8>,
    looks: usize,
    idle_looks: usize,
}

impl Signer {
    pub(super) fn at(point: Vec2) -> Self {
        Self { chosen: Some(point), ..Self::default() }
    }

    pub(super) fn is_chosen(&self) -> bool {
        self.chosen.is_some()
    }

    /// Follows another body from now on, and gives back where the last one was to be looked for.
    pub(super) fn move_to(&mut self, crop: Crop, time: Duration) -> Option<Crop> {
        self.place.replace((crop, time)).map(|(crop, _)| crop)
    }

    /// The same signer in a picture that is `scale` times as large. In one of another shape, their place is lost.
    pub(super) fn rescaled(&self, scale: Vec2) -> Self {
        let place = self.place.filter(|_| (scale.x / scale.y - 1.0).abs() < 0.02);
        let place = place.map(|(crop, seen)| (Crop { centre: crop.centre * scale, ..crop.scaled(scale.x) }, seen));
        Self { place, chosen: self.chosen, ..Self::default() }
    }

    pub(super) fn forget_place(&mut self) {
        self.place = None;
    }

    fn should_look(&mut self, frame: &Frame) -> bool {
        let scene = frame.some_luma();
        let changed = scene.iter().zip(&self.scene).filter(|(now, then)| now.abs_diff(**then) > CHANGED.1).count();
        if changed * CHANGED.0 >= scene.len() {
            self.idle_looks = 0;
        }
        let is_idle = self.idle_looks >= body::TILES.len();
        let is_due = self.detected.due(frame.time, if is_idle { IDLE_PERIOD } else { DETECT_PERIOD })
            && self.budget.spend(frame.time, RESTLESS_PERIOD, body::TILES.len() as u32);
        if is_due {
            (self.scene, self.idle_looks) = (scene, self.idle_looks + 1);
        }
        is_due
    }

    /// `is_following` says that the body was found the last time.
    pub(super) fn follow(
        &mut self,
        networks: &mut BodyNetworks,
        frame: &Frame,
        is_following: bool,
    ) -> Result<Option<Body>, InferenceError> {
        let place = self.place.filter(|&(_, seen)| frame.time.abs_diff(seen) < MEMORY).map(|(crop, _)| crop);
        let mut found = place.filter(|_| is_following).map(|crop| networks.find(frame, crop)).transpose()?.flatten();
        let size = frame.size.as_vec2();
        if found.is_none() && self.should_look(frame) {
            let chosen = self.chosen.map(|point| point * size);
            let near = chosen.or(place.map(Crop::chin));
            // Besides the whole, there is a closer look: where the signer is expected, or else at each tile in turn.
            let tile = body::tile(frame, self.looks);
            let closer =
                near.filter(|_| chosen.is_some() || is_following).map_or(tile, |centre| Crop { centre, ..tile });
            for part in if chosen.is_some() { [closer, body::whole(frame)] } else { [body::whole(frame), closer] } {
                let crop = networks.detect(frame, part, near)?;
                found = crop.map(|crop| networks.find(frame, crop)).transpose()?.flatten();
                found.take_if(|found| chosen.is_some_and(|point| !is_at(&found.body, point)));
                if found.is_some() {
                    break;
                }
            }
            self.looks += 1;
        }
        if found.is_some() && is_following {
            self.idle_looks = 0;
        }
        Ok(found.map(|FoundBody { body, next }| {
            (self.place, self.chosen) = (Some((next, frame.time)), self.chosen.map(|_| body.chin() / size));
            body
        }))
    }
}

fn is_at(body: &Body, point: Vec2) -> bool {
    ((point - body.chin()).abs() / body.shoulder_width()).cmple(REACH).all()
}
