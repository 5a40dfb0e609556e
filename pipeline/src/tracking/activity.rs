//! Whether a person seems to be signing, from how their raised hands move.

use std::time::Duration;

use glam::Vec2;

use crate::landmarks::{Body, SIDES};

/// A hand is raised when it is less than this many shoulder widths below the neck. A lap or a desk is lower.
const SIGNING_SPACE: f32 = 1.05;
/// In shoulder widths a second: a slower hand is only swaying, and a faster one counts no more.
const SPEEDS: std::ops::Range<f32> = 0.6..2.0;
/// Speed is measured over at least this long, or jitter would pass for it.
const SHORTEST_STEP: Duration = Duration::from_millis(100);
/// The time constant of [`Activity::level`].
const MEMORY: Duration = Duration::from_secs(3);
/// A signer has stopped this long after the last movement: with lowered hands, and with raised ones, which may be
/// holding a sign.
const STOPPED_AFTER: [Duration; 2] = [Duration::from_millis(200), Duration::from_millis(1500)];
/// A resting person who was left for another gets the turn back by beginning to sign within this long. The other may
/// only have scratched, and of two who begin together, the one who was being followed is kept.
const CLAIM: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Default)]
pub(super) struct Activity {
    /// When the hands were last placed, and where, in shoulder widths from the neck.
    last: Option<(Duration, [Option<Vec2>; 2])>,
    moved_at: Option<Duration>,
    /// How much the hands have moved of late, from 0 to 1.
    level: f32,
    claim_until: Duration,
}

impl Activity {
    /// `hands` has a point on each hand that is in view.
    pub(super) fn watch(&mut self, time: Duration, body: &Body, hands: [Option<Vec2>; 2]) {
        let places = hands.map(|hand| Some(body.relative(hand?)));
        let (then, before) = *self.last.get_or_insert((time, places));
        let step = time.saturating_sub(then);
        if step < SHORTEST_STEP {
            return;
        }
        let speeds = SIDES.into_iter().filter_map(|side| {
            let place = places[side].filter(|place| place.y < SIGNING_SPACE)?;
            // After a long wait, the hand has only just begun to move.
            let seconds = step.min(3 * SHORTEST_STEP).as_secs_f32();
            Some(before[side].map_or(SPEEDS.start, |before| before.distance(place) / seconds))
        });
        let speed = speeds.reduce(f32::max).filter(|&speed| speed >= SPEEDS.start);
        let effort = speed.map_or(0.0, |speed| (speed / SPEEDS.end).min(1.0));
        let kept = |time: Duration| (-time.div_duration_f32(MEMORY)).exp();
        self.level = self.level * kept(step) + effort * (1.0 - kept(step.min(3 * SHORTEST_STEP)));
        (self.last, self.moved_at) = (Some((time, places)), speed.map(|_| time).or(self.moved_at));
    }

    pub(super) fn is_signing(&self, now: Duration) -> bool {
        let is_raised = self.last.iter().flat_map(|(_, places)| places).flatten().any(|place| place.y < SIGNING_SPACE);
        self.moved_at.is_some_and(|moved_at| now < moved_at + STOPPED_AFTER[usize::from(is_raised)])
    }

    pub(super) fn has_claim(&self, now: Duration) -> bool {
        now < self.claim_until
    }

    /// Notes that `next` is followed from now on, in this person's place.
    pub(super) fn hand_over(&mut self, next: &mut Self, now: Duration) {
        if !self.is_signing(now) && !next.has_claim(now) {
            self.claim_until = now + CLAIM;
        }
        next.claim_until = Duration::ZERO;
    }

    /// Whether this person should be followed in the place of another: when the other has stopped, or only gestures
    /// now and then while this one signs on, as a speaker does beside an interpreter.
    pub(super) fn takes_over_from(&self, other: &Self, now: Duration) -> bool {
        let outdoes = self.level > 2.0 * other.level + 0.15;
        self.moved_at == Some(now) && (!other.is_signing(now) || outdoes || self.has_claim(now))
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::landmarks::joint;

    /// When the second person first takes over. Each letter is a tenth of a second: of signing, of holding a hand
    /// up, of fidgeting in the lap, or of no hand in view.
    fn takeover(scripts: [&str; 2]) -> Option<usize> {
        let mut body = Body::unknown();
        (body.points[joint::SHOULDER[0]], body.points[joint::SHOULDER[1]]) = (Vec3::X * 50.0, Vec3::X * -50.0);
        let mut people = [Activity::default(), Activity::default()];
        (0..scripts[0].len()).find(|&tick| {
            let (time, sway) = (SHORTEST_STEP * tick as u32, (tick % 2) as f32 * 20.0);
            for (person, script) in people.iter_mut().zip(scripts) {
                let hand = match script.as_bytes()[tick] {
                    b's' => Some(Vec2::new(sway, 40.0)),
                    b'h' => Some(Vec2::new(0.0, 40.0)),
                    b'f' => Some(Vec2::new(sway, 140.0)),
                    _ => None,
                };
                person.watch(time, &body, [None, hand]);
            }
            people[1].takes_over_from(&people[0], time)
        })
    }

    #[test]
    fn the_turn_passes_only_to_someone_who_signs_and_never_in_the_middle_of_a_sign() {
        assert_eq!(takeover(["..........", "...sssssss"]), Some(3));
        assert_eq!(takeover(["ssssss......", "...sssssssss"]), Some(7));
        assert_eq!(takeover(["ssssssssssshhhhhhsss", "..........ssssssss.."]), None);
        assert_eq!(takeover(["..........", "ffffffffff"]), None);
        assert_eq!(takeover(["..........", "hhhhhhhhhh"]), None);
    }

    #[test]
    fn a_speaker_who_gestures_gives_way_to_an_interpreter() {
        assert!(takeover([&"sshhhhhhhh".repeat(3), &"s".repeat(30)]).is_some());
    }
}
