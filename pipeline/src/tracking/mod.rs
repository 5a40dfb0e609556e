//! From pictures to one signer's body, hands and face: detect once, then follow.
//!
//! Hands are found in every frame. The body and the face change slowly and their channels tick slowly, so
//! their networks run less often, and their last result stands in between.

mod body;
mod crop;
mod face;
mod hands;

use std::{sync::Arc, time::Duration};

use body::BodyNetworks;
use crop::Crop;
use face::FaceNetwork;
use hands::{HandNetworks, Hands};

use crate::{
    inference::{InferenceError, Runtime},
    landmarks::{Body, Face, Landmarks, SIDES},
    source::Frame,
};

/// The least time between runs of each network. Each is a little under a whole number of common frame times.
const HAND_PERIOD: Duration = Duration::from_millis(24);
const FACE_PERIOD: Duration = Duration::from_millis(64);
const BODY_PERIOD: Duration = Duration::from_millis(115);
/// The body's, while it is the only way to find a hand.
const SEARCH_PERIOD: Duration = Duration::from_millis(64);
const DETECT_PERIOD: Duration = Duration::from_millis(190);
/// The body network can settle on a coat or a curtain, and would then miss a real person for good. A body
/// that shows neither a face nor a hand for this long is given up.
const DOUBT: Duration = Duration::from_millis(500);
/// How long a lost signer's place is kept for them.
const MEMORY: Duration = Duration::from_secs(3);

/// Follows one signer from frame to frame.
pub struct Tracker {
    bodies: BodyNetworks,
    hands: HandNetworks,
    faces: FaceNetwork,
    state: State,
}

#[derive(Default)]
struct State {
    body: Option<Arc<Body>>,
    /// Where the body was last seen, and when.
    place: Option<(Crop, Duration)>,
    /// When the body last showed a face or a hand, if it has.
    confirmed: Option<Duration>,
    hands: Hands,
    face: Option<Arc<Face>>,
    detected: LastRun,
    body_run: LastRun,
    hands_run: LastRun,
    face_run: LastRun,
}

#[derive(Default)]
struct LastRun(Option<Duration>);

impl LastRun {
    /// Whether `period` has passed; if so, `now` counts as the last run.
    fn due(&mut self, now: Duration, period: Duration) -> bool {
        let due = self.0.is_none_or(|last| now.abs_diff(last) >= period);
        if due {
            self.0 = Some(now);
        }
        due
    }
}

impl Tracker {
    /// Loads the landmark networks.
    pub fn new(runtime: &Runtime) -> Result<Self, InferenceError> {
        Ok(Self {
            bodies: BodyNetworks::load(runtime)?,
            hands: HandNetworks::load(runtime)?,
            faces: FaceNetwork::load(runtime)?,
            state: State::default(),
        })
    }

    /// Forgets the signer, before another source.
    pub fn reset(&mut self) {
        self.state = State::default();
    }

    /// Finds the signer in the next frame.
    pub fn track(&mut self, frame: &Frame) -> Result<Landmarks, InferenceError> {
        if self.state.hands_run.due(frame.time, HAND_PERIOD) {
            self.update(frame)?;
        }
        Ok(Landmarks {
            time: frame.time,
            size: frame.size,
            body: self.state.body.clone(),
            hands: self.state.hands.map(|hand| hand.map(|hand| hand.points)),
            face: self.state.face.clone(),
        })
    }

    fn update(&mut self, frame: &Frame) -> Result<(), InferenceError> {
        let before = self.state.hands;
        let mut hands = [None; 2];
        for side in SIDES {
            hands[side] = before[side].map(|hand| self.hands.follow(frame, &hand)).transpose()?.flatten();
        }
        if let Some(body) = &self.state.body {
            hands::drop_duplicate(&mut hands, body);
        }

        let period = if SIDES.iter().any(|&side| before[side].is_some() && hands[side].is_none()) {
            Duration::ZERO
        } else if hands.iter().any(Option::is_none) {
            SEARCH_PERIOD
        } else {
            BODY_PERIOD
        };
        let body_is_fresh = self.state.body_run.due(frame.time, period);
        if body_is_fresh {
            self.state.body = self.follow_body(frame)?.map(Arc::new);
        }
        let Some(body) = self.state.body.clone() else {
            (self.state.hands, self.state.face) = ([None; 2], None);
            return Ok(());
        };

        if body_is_fresh {
            hands::match_to_arms(&mut hands, &body);
        }
        for side in SIDES {
            if hands[side].is_none() && body_is_fresh && hands::may_be_in_view(frame, &body, side) {
                hands[side] = self.hands.search(frame, &body, side)?;
                hands::drop_duplicate(&mut hands, &body);
            }
        }
        self.state.hands = hands;

        if self.state.face_run.due(frame.time, FACE_PERIOD) {
            self.state.face = self.faces.follow(frame, &body, self.state.face.as_deref())?.map(Arc::new);
        }
        if self.state.face.is_some() || hands.iter().any(Option::is_some) {
            self.state.confirmed = Some(frame.time);
        } else if self.state.confirmed.is_none_or(|confirmed| frame.time > confirmed + DOUBT) {
            (self.state.body, self.state.place) = (None, None);
        }
        Ok(())
    }

    fn follow_body(&mut self, frame: &Frame) -> Result<Option<Body>, InferenceError> {
        let place = self.state.place.filter(|&(_, seen)| frame.time.abs_diff(seen) < MEMORY).map(|(crop, _)| crop);
        let mut found = match place.filter(|_| self.state.body.is_some()) {
            Some(crop) => self.bodies.find(frame, crop)?,
            None => None,
        };
        if found.is_none()
            && self.state.detected.due(frame.time, DETECT_PERIOD)
            && let Some(crop) = self.bodies.detect(frame, place)?
        {
            found = self.bodies.find(frame, crop)?;
        }
        Ok(found.map(|found| {
            self.state.place = Some((found.next, frame.time));
            found.body
        }))
    }
}
