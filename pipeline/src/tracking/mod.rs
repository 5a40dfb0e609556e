//! From pictures to one signer's body, hands and face: detect once, then follow.
//!
//! Hands are found in every frame, or every other while they move steadily. The body and the face change slowly
//! and their channels tick slowly, so their networks run less often, and their last result stands in between.
//! The body's runs beside the hands'. Of several people, it follows whoever is signing.

mod activity;
mod body;
mod choice;
mod crop;
mod face;
mod hands;
mod motion;
mod others;
mod sampling;
mod schedule;
mod sightings;
mod signer;

use std::{
    mem,
    sync::Arc,
    time::{Duration, Instant},
};

use activity::Activity;
use body::{BodyNetworks, FoundBody};
pub use choice::parse_place;
use face::FaceNetwork;
use glam::{UVec2, Vec2};
use hands::{HandNetworks, Hands};
use others::{Others, Person};
use schedule::{FramePicker, LastRun, Pace};
pub use sightings::{NoSigning, Sightings};
use signer::Signer;

use crate::{
    inference::{InferenceError, Runtime},
    landmarks::{Body, Face, Landmarks, SIDES},
    source::Frame,
    threads::beside,
};

/// The least time between runs of each network. Each is a little under a whole number of common frame times.
const FACE_PERIOD: Duration = Duration::from_millis(64);
/// The face's on a slow machine.
const SLOWEST_FACE: Duration = Duration::from_millis(160);
const BODY_PERIOD: Duration = Duration::from_millis(115);
/// The body's, while it is the only way to find a hand.
const SEARCH_PERIOD: Duration = Duration::from_millis(64);
/// How often the rest of the picture is checked for movement.
const OTHERS_PERIOD: Duration = Duration::from_millis(64);
/// The body network can settle on a coat or a curtain, and would then miss a real person for good. A body
/// that shows neither a face nor a hand for this long is given up.
const DOUBT: Duration = Duration::from_millis(500);

/// Follows one signer from frame to frame.
pub struct Tracker {
    bodies: BodyNetworks,
    hands: HandNetworks,
    faces: FaceNetwork,
    state: State,
    pace: Pace,
    turn: u32,
}

#[derive(Default)]
struct State {
    size: UVec2,
    body: Option<Arc<Body>>,
    signer: Signer,
    /// When the body last showed a face or a hand, if it has.
    confirmed: Option<Duration>,
    hands: Hands,
    face: Option<Arc<Face>>,
    body_run: LastRun,
    picker: FramePicker,
    activity: Activity,
    others: Others,
    others_run: LastRun,
    face_run: LastRun,
}

impl Tracker {
    /// Loads the landmark networks.
    pub fn new(runtime: &Runtime) -> Result<Self, InferenceError> {
        let (bodies, others) = beside(
            || BodyNetworks::load(runtime),
            || Ok::<_, InferenceError>((HandNetworks::load(runtime)?, FaceNetwork::load(runtime)?)),
        );
        let (bodies, (hands, faces)) = (bodies?, others?);
        Ok(Self { bodies, hands, faces, state: State::default(), pace: Pace::default(), turn: 0 })
    }

    /// Forgets the signer, before another source.
    pub fn reset(&mut self) {
        (self.state, self.pace, self.turn) = <_>::default();
    }

    /// Follows whoever is nearest to a point, in fractions of the frame, and from then on nobody elsewhere.
    pub fn choose(&mut self, point: Vec2) {
        self.state = State { signer: Signer::at(point), ..State::default() };
        self.turn += 1;
    }

    /// How many times it has moved to another person. What two people signed must not be joined into one sentence.
    pub fn turn(&self) -> u32 {
        self.turn
    }

    /// Finds the signer in the next frame.
    pub fn track(&mut self, frame: &Frame) -> Result<Landmarks, InferenceError> {
        let started = Instant::now();
        if frame.size != self.state.size {
            let signer = self.state.signer.rescaled(frame.size.as_vec2() / self.state.size.as_vec2());
            self.state = State { size: frame.size, body: self.state.body.take(), signer, ..State::default() };
        }
        if self.state.picker.picks(frame) {
            self.update(frame)?;
            self.watch_others(frame)?;
        }
        if frame.is_live {
            self.pace.note(frame.time, started.elapsed());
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
        let (mut body_is_fresh, is_following) = (body_run.due(frame.time, self.pace.stretched(period)), body.is_some());
        let mut follow_body = || signer.follow(&mut self.bodies, frame, is_following);
        let mut follow_hands = || self.hands.follow(frame, &before, &self.pace);
        let (found, hands) =
            if body_is_fresh { beside(|| Some(follow_body()), follow_hands) } else { (None, follow_hands()) };
        let mut hands = hands?;
        if let Some(body) = body {
            hands::drop_duplicate(&mut hands, body, frame.size);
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
        for side in SIDES.into_iter().filter(|&side| body_is_fresh && hands::may_be_in_view(frame, &body, side)) {
            if hands[side].is_none() {
                hands[side] = match (self.hands.search(frame, &body, side)?, &before[side]) {
                    (None, Some(last)) => self.hands.look_again(frame, last)?,
                    (found, _) => found,
                };
                hands::drop_duplicate(&mut hands, &body, frame.size);
            } else {
                self.hands.correct_stray(frame, &body, side, &mut hands)?;
            }
        }
        self.state.hands = hands;

        if self.state.face_run.due(frame.time, self.pace.stretched(FACE_PERIOD).min(SLOWEST_FACE)) {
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

    /// Moves to another person if the signing has.
    fn watch_others(&mut self, frame: &Frame) -> Result<(), InferenceError> {
        let state = &mut self.state;
        let Some(body) = state.body.clone().filter(|_| !state.signer.is_chosen()) else { return Ok(()) };
        state.activity.watch(frame.time, &body, state.hands.map(|hand| Some(hand?.fingertip())));
        if !state.others_run.due(frame.time, self.pace.stretched(OTHERS_PERIOD)) {
            return Ok(());
        }
        let Some(other) = state.others.watch(&mut self.bodies, frame, (&body, &state.activity))? else { return Ok(()) };

        // The body network also finds people in curtains, and lends one person's hands to a neighbour.
        let mut hands = [None; 2];
        for side in SIDES.into_iter().filter(|&side| hands::may_be_in_view(frame, &other.found.body, side)) {
            let found = self.hands.search(frame, &other.found.body, side)?;
            hands[side] = found.filter(|hand| !state.hands.iter().flatten().any(|own| own.is_same_as(hand)));
        }
        hands::drop_duplicate(&mut hands, &other.found.body, frame.size);
        let face =
            if hands.iter().any(Option::is_some) { self.faces.follow(frame, &other.found.body, None)? } else { None };
        let Some(face) = face else {
            state.others.add(other);
            return Ok(());
        };

        let mut activity = mem::replace(&mut state.activity, other.activity);
        activity.hand_over(&mut state.activity, frame.time);
        if let Some(next) = state.signer.move_to(other.found.next, frame.time) {
            state.others.add(Person::new(FoundBody { body: Body::clone(&body), next }, activity, frame.time));
        }
        (state.body, state.hands, state.face) = (Some(Arc::new(other.found.body)), hands, Some(Arc::new(face)));
        state.confirmed = Some(frame.time);
        self.turn += 1;
        Ok(())
    }
}
