//! From pictures to one signer's body, hands and face: detect once, then follow.
//!
//! Hands are found in every frame, or every other while they move steadily. The body and the face change slowly
//! and their channels tick slowly, so their networks run less often, and their last result stands in between.
//! The body's runs beside the hands'.

mod body;
mod crop;
mod face;
mod hands;
mod sampling;
mod sightings;
mod signer;

use std::{sync::Arc, time::Duration};

use body::BodyNetworks;
use face::FaceNetwork;
use glam::Vec2;
use hands::{HandNetworks, Hands};
pub use sightings::{NoSigning, Sightings};
use signer::Signer;

use crate::{
    inference::{InferenceError, Runtime},
    landmarks::{Body, Face, Landmarks, SIDES},
    source::Frame,
    threads::beside,
};

/// The least time between runs of each network. Each is a little under a whole number of common frame times.
const HAND_PERIOD: Duration = Duration::from_millis(24);
const FACE_PERIOD: Duration = Duration::from_millis(64);
const BODY_PERIOD: Duration = Duration::from_millis(115);
/// The body's, while it is the only way to find a hand.
const SEARCH_PERIOD: Duration = Duration::from_millis(64);
/// The body network can settle on a coat or a curtain, and would then miss a real person for good. A body
/// that shows neither a face nor a hand for this long is given up.
const DOUBT: Duration = Duration::from_millis(500);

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
    signer: Signer,
    /// When the body last showed a face or a hand, if it has.
    confirmed: Option<Duration>,
    hands: Hands,
    face: Option<Arc<Face>>,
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
        let (bodies, others) = beside(
            || BodyNetworks::load(runtime),
            || Ok::<_, InferenceError>((HandNetworks::load(runtime)?, FaceNetwork::load(runtime)?)),
        );
        let (bodies, (hands, faces)) = (bodies?, others?);
        Ok(Self { bodies, hands, faces, state: State::default() })
    }

    /// Forgets the signer, before another source.
    pub fn reset(&mut self) {
        self.state = State::default();
    }

    /// Follows whoever is nearest to a point, in fractions of the frame, and from then on nobody elsewhere.
    pub fn choose(&mut self, point: Vec2) {
        self.state = State { signer: Signer::at(point), ..State::default() };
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
        let (before, State { signer, body_run, body, .. }) = (self.state.hands, &mut self.state);
        let period = if before.iter().all(Option::is_some) { BODY_PERIOD } else { SEARCH_PERIOD };
        let (mut body_is_fresh, is_following) = (body_run.due(frame.time, period), body.is_some());
        let mut follow_body = || signer.follow(&mut self.bodies, frame, is_following);
        let mut follow_hands = || self.hands.follow(frame, &before);
        let (found, hands) =
            if body_is_fresh { beside(|| Some(follow_body()), follow_hands) } else { (None, follow_hands()) };
        let mut hands = hands?;
        if let Some(body) = body {
            hands::drop_duplicate(&mut hands, body);
        }
        // Only the body can say where a hand that has just been lost is now.
        let is_lost = SIDES.iter().any(|&side| before[side].is_some() && hands[side].is_none());
        body_is_fresh |= is_lost && body_run.due(frame.time, Duration::ZERO);
        if body_is_fresh {
            *body = found.unwrap_or_else(follow_body)?.map(Arc::new);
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
                hands[side] = match (self.hands.search(frame, &body, side)?, &before[side]) {
                    (None, Some(last)) => self.hands.look_again(frame, last)?,
                    (found, _) => found,
                };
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
            self.state.body = None;
            self.state.signer.forget_place();
        }
        Ok(())
    }
}
