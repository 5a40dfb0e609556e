//! One try at a sign, and the same try with one thing about it changed.

use std::{ops::Range, sync::Arc, time::Duration};

use glam::{Vec2, Vec3};

use crate::{
    landmarks::{Hand, LEFT, Landmarks, RIGHT, SIDES, joint},
    source::animations::{Animation, NECK, SHOULDER_PIXELS, SIZE},
};

/// How much is kept before the sign and after it.
const MARGIN: Duration = Duration::from_millis(300);
/// A hand that is further below the neck than this, in shoulder widths, is at rest.
const REST_LINE: f32 = 1.1;
/// But not if it is less than this below the leading hand.
const ALONGSIDE: f32 = 0.5;
/// A hand takes part in a sign if it is not at rest for this share of it.
const TAKING_PART: f32 = 0.4;

/// A try at a sign, at the animated signer's size and place, so that the two can be compared.
#[derive(Debug, Clone)]
pub struct Attempt {
    /// From time zero.
    pub(super) frames: Vec<Landmarks>,
    sign: Range<Duration>,
    /// Either hand may lead, so the model is mirrored for someone who leads with the left.
    leading: usize,
}

fn palm(hand: &Hand) -> Vec3 {
    ([0, 5, 9, 17].map(|index| hand[index]).iter().sum::<Vec3>() / 4.0).with_z(0.0)
}

/// How far a hand is above the line of rest, in shoulder widths. The wrist stands in for one that is hidden.
fn height(frame: &Landmarks, side: usize) -> f32 {
    let wrist = frame.body.as_ref().map_or(Vec3::NAN, |body| body.points[joint::WRIST[side]]);
    REST_LINE - (frame.hands[side].as_ref().map_or(wrist, palm).y - NECK.y) / SHOULDER_PIXELS
}

fn mean(points: impl Iterator<Item = Vec3>) -> Vec3 {
    let (sum, count) = points.filter(|it| it.is_finite()).fold((Vec3::ZERO, 0.0), |(sum, n), it| (sum + it, n + 1.0));
    sum / count
}

/// Gives an arm another hand. The elbow follows the wrist half of the way.
fn set_hand(frame: &mut Landmarks, side: usize, hand: Hand) {
    if let Some(body) = frame.body.as_mut().map(Arc::make_mut) {
        let moved = (hand[0] - body.points[joint::WRIST[side]]).with_z(0.0);
        body.points[joint::ELBOW[side]] += moved / 2.0;
        body.points[joint::WRIST[side]] = hand[0];
    }
    frame.hands[side] = Some(hand);
}

impl Attempt {
    /// The sign that was made at these times among some frames. `None` if no shoulders were seen then.
    pub fn new(frames: &[Landmarks], sign: &Range<Duration>) -> Option<Self> {
        let kept = sign.start.saturating_sub(MARGIN)..sign.end + MARGIN;
        let during = || frames.iter().filter(|frame| kept.contains(&frame.time));
        let bodies = || during().filter_map(|frame| frame.body.as_ref());
        let [left, right] = joint::SHOULDER.map(|index| mean(bodies().map(|body| body.points[index].with_z(0.0))));
        let scale = Some(SHOULDER_PIXELS / left.distance(right)).filter(|scale| scale.is_finite())?;
        let placed = |point: Vec3| (point - left.midpoint(right)) * scale + NECK.extend(0.0);
        let reframe = |frame: &Landmarks| {
            let mut frame = Landmarks { time: frame.time.saturating_sub(kept.start), size: SIZE, ..frame.clone() };
            let body = frame.body.iter_mut().flat_map(|body| &mut Arc::make_mut(body).points);
            let face = frame.face.iter_mut().flat_map(Arc::make_mut);
            for point in body.chain(face).chain(frame.hands.iter_mut().flatten().flatten()) {
                *point = placed(*point);
            }
            frame
        };
        let frames: Vec<_> = during().map(reframe).collect();
        // In a sign of two hands they are about level, and most people lead with the right.
        let [left, right] = SIDES.map(|side| frames.iter().map(|frame| height(frame, side).max(0.0)).sum::<f32>());
        let sign = sign.start.saturating_sub(kept.start)..sign.end.saturating_sub(kept.start);
        Some(Self { frames, sign, leading: if left > 1.3 * right { LEFT } else { RIGHT } })
    }

    /// The frame that is so far through the sign, from zero to one, or a little before or after.
    pub fn at(&self, progress: f32) -> Option<&Landmarks> {
        let time =
            self.sign.start.as_secs_f32() + progress * self.sign.end.saturating_sub(self.sign.start).as_secs_f32();
        self.frames.get(self.frames.partition_point(|frame| frame.time.as_secs_f32() < time)).or(self.frames.last())
    }

    fn progress(&self, frame: &Landmarks) -> f32 {
        frame.time.saturating_sub(self.sign.start).div_duration_f32(self.sign.end.saturating_sub(self.sign.start))
    }

    fn signing(&self) -> impl Iterator<Item = &Landmarks> {
        self.frames.iter().filter(|frame| self.sign.contains(&frame.time))
    }

    fn uses(&self, side: usize) -> bool {
        let takes_part = |frame: &&Landmarks| {
            let [own, leading] = [side, self.leading].map(|side| height(frame, side));
            own > 0.0 || (frame.hands[side].is_some() && leading - own < ALONGSIDE)
        };
        side == self.leading
            || self.signing().filter(takes_part).count() as f32 >= TAKING_PART * self.signing().count() as f32
    }

    /// Whether the hand that does not lead takes part.
    pub fn uses_both_hands(&self) -> bool {
        self.uses(1 - self.leading)
    }

    /// The model's hand that plays the part of the one on `side`, at a frame's point in the sign.
    fn counterpart(&self, model: &Animation, frame: &Landmarks, side: usize) -> Option<Hand> {
        let hand = model.at(self.progress(frame)).hands[if side == self.leading { RIGHT } else { LEFT }]?;
        Some(if self.leading == RIGHT { hand } else { hand.map(|point| point.with_x(2.0 * NECK.x - point.x)) })
    }

    /// From the mean place of the model's leading hand to that of this one, in pixels.
    fn offset_from(&self, model: &Animation) -> Vec3 {
        mean(self.signing().filter_map(|frame| {
            Some(palm(frame.hands[self.leading].as_ref()?) - palm(&self.counterpart(model, frame, self.leading)?))
        }))
    }

    /// From shoulder widths, outward on the leading side and down, to pixels.
    fn pixels(&self) -> Vec2 {
        Vec2::new(if self.leading == LEFT { 1.0 } else { -1.0 }, 1.0) * SHOULDER_PIXELS
    }

    /// How far this is from the model's place, in shoulder widths outward and down. NaN if no hand was seen.
    pub fn misplacement(&self, model: &Animation) -> Vec2 {
        self.offset_from(model).truncate() / self.pixels()
    }

    /// With each hand that takes part changed, where `change` gives another.
    fn changed(&self, change: impl Fn(&Landmarks, usize, Hand) -> Option<Hand>) -> Self {
        let mut changed = self.clone();
        for side in SIDES.into_iter().filter(|&side| self.uses(side)) {
            for frame in &mut changed.frames {
                if let Some(hand) = frame.hands[side].and_then(|hand| change(frame, side, hand)) {
                    set_hand(frame, side, hand);
                }
            }
        }
        changed
    }

    /// Made elsewhere, by shoulder widths outward and down.
    #[must_use]
    pub fn moved(&self, by: Vec2) -> Self {
        self.changed(|_, _, hand| Some(hand.map(|point| point + (by * self.pixels()).extend(0.0))))
    }

    /// With the model's hand shapes, which face as the model's do.
    #[must_use]
    pub fn shaped_like(&self, model: &Animation) -> Self {
        self.changed(|frame, side, hand| {
            let other = self.counterpart(model, frame, side)?;
            Some(other.map(|point| point - palm(&other) + palm(&hand)))
        })
    }

    /// With the palms on the model's paths, about the same place.
    #[must_use]
    pub fn moving_like(&self, model: &Animation) -> Self {
        let offset = self.offset_from(model);
        self.changed(|frame, side, hand| {
            let place = palm(&self.counterpart(model, frame, side)?) + offset;
            Some(hand.map(|point| point - palm(&hand) + place))
        })
    }

    /// With the hand that does not lead doing as the model's does, which may be to hang.
    #[must_use]
    pub fn with_other_hand_of(&self, model: &Animation) -> Self {
        let (side, offset, mut changed) = (1 - self.leading, self.offset_from(model), self.clone());
        let hanging = NECK.extend(0.0) + (Vec2::new(-0.55, 1.7) * self.pixels()).extend(0.0);
        for frame in &mut changed.frames {
            let hand = self.counterpart(model, frame, side).map(|hand| hand.map(|point| point + offset));
            set_hand(frame, side, hand.unwrap_or([hanging; _]));
            frame.hands[side] = hand;
        }
        changed
    }

    /// With the face as still as it was at the start.
    #[must_use]
    pub fn without_mouthing(&self) -> Self {
        let (face, mut changed) = (self.frames.iter().find_map(|frame| frame.face.clone()), self.clone());
        changed.frames.iter_mut().for_each(|frame| frame.face.clone_from(&face));
        changed
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::animations;

    /// The signer's own sign, in another picture where `place` puts each point.
    fn copy_of(model: &Animation, is_mirrored: bool, place: impl Fn(Vec3) -> Vec3) -> Attempt {
        let frame = |step: u8| {
            let mut frame =
                Landmarks { time: Duration::from_millis(40) * step.into(), ..model.at(f32::from(step) / 25.0) };
            let body = Arc::make_mut(frame.body.as_mut().unwrap());
            for point in body.points.iter_mut().chain(frame.hands.iter_mut().flatten().flatten()) {
                *point = place(*point);
            }
            if is_mirrored {
                frame.hands.reverse();
                body.points.swap(joint::WRIST[LEFT], joint::WRIST[RIGHT]);
            }
            frame
        };
        Attempt::new(&(0..=25).map(frame).collect::<Vec<_>>(), &(Duration::ZERO..Duration::from_secs(1))).unwrap()
    }

    #[test]
    fn the_place_is_measured_alike_for_a_small_distant_or_left_handed_signer() {
        let mother = animations::find("mother").unwrap();
        for (is_mirrored, scale) in [(false, Vec3::splat(0.4)), (true, Vec3::new(-1.5, 1.5, 1.5))] {
            let attempt = copy_of(mother, is_mirrored, |point| point * scale + Vec3::new(1500.0, 70.0, 0.0));
            assert!(attempt.misplacement(mother).length() < 0.05 && !attempt.uses_both_hands());
            assert!(attempt.moved(Vec2::new(0.2, 0.5)).misplacement(mother).abs_diff_eq(Vec2::new(0.2, 0.5), 0.05));
        }
    }

    #[test]
    fn a_change_of_shape_or_movement_keeps_the_place() {
        let [mother, book] = ["mother", "book"].map(|word| animations::find(word).unwrap());
        let attempt = copy_of(mother, false, |point| point);
        for changed in [attempt.shaped_like(book), attempt.moving_like(book), attempt.with_other_hand_of(book)] {
            assert!(changed.frames[9].hands != attempt.frames[9].hands && changed.misplacement(mother).length() < 0.05);
        }
        assert!(attempt.with_other_hand_of(book).uses_both_hands());
    }
}
