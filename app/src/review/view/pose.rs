//! A sign's 3D pose, which can be turned by dragging or with the arrow keys.

use eframe::egui::{EventFilter, Key, Role, Sense, Stroke, StrokeKind, Ui, Vec2, vec2};
use glam::{Quat, Vec3};
use polysign_pipeline::{
    channels::Channel,
    landmarks::{HAND_LINES, HAND_POINTS, LIFTED_BODY_JOINTS, SIDES},
};

use crate::ui::{theme, widgets::named};

/// The nose to the neck, and from one wrist through the shoulders to the other.
const BODY_LINES: [&[usize]; 2] = [&[0, 1], &[6, 4, 2, 1, 3, 5, 7]];
/// What the figure turns about, and how much is in view, in millimetres from the neck.
const CENTRE: Vec3 = Vec3::new(0.0, 40.0, -120.0);
const HEIGHT: f32 = 640.0;

/// Degrees about the upright axis, and about the level one.
#[derive(Default)]
pub(super) struct Turn(Vec2);

pub(super) fn show(ui: &mut Ui, joints: &[[i16; 3]], Turn(turn): &mut Turn, size: Vec2) {
    let ((rect, response), palette) = (ui.allocate_exact_size(size, Sense::click_and_drag()), theme::of(ui));
    *turn += response.drag_delta();
    if response.has_focus() {
        let arrows = EventFilter { horizontal_arrows: true, vertical_arrows: true, ..EventFilter::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, arrows));
        let step = |less, more| ui.input(|input| input.num_presses(more) as f32 - input.num_presses(less) as f32);
        *turn += 15.0 * vec2(step(Key::ArrowLeft, Key::ArrowRight), step(Key::ArrowUp, Key::ArrowDown));
    }
    turn.y = turn.y.clamp(-90.0, 90.0);
    let outline = if response.has_focus() { Stroke::new(2.0, palette.accent) } else { Stroke::new(1.0, palette.line) };
    ui.painter().rect(rect, theme::RADIUS, palette.ground, outline, StrokeKind::Inside);
    named(response, Role::Image, || format!("3D pose, turned {:.0}°", turn.x)).on_hover_text("Drag to turn it");

    let (painter, rotation) =
        (ui.painter_at(rect), Quat::from_rotation_x(turn.y.to_radians()) * Quat::from_rotation_y(-turn.x.to_radians()));
    let place = |index: usize| {
        let point = rotation * (Vec3::from(joints.get(index)?.map(f32::from)) - CENTRE) * size.y / HEIGHT;
        Some(rect.center() + vec2(point.x, point.y))
    };
    let draw = |line: &[usize], first: usize, stroke| {
        painter.line(line.iter().filter_map(|index| place(first + index)).collect(), stroke)
    };
    let body = Stroke::new(2.5, palette.channel(Channel::Pose));
    for line in BODY_LINES {
        draw(line, 0, body);
    }
    painter.extend(place(0).map(|nose| eframe::egui::Shape::circle_stroke(nose, 70.0 * size.y / HEIGHT, body)));
    for first in SIDES.map(|side| LIFTED_BODY_JOINTS + side * HAND_POINTS) {
        for line in HAND_LINES.into_iter().filter(|_| joints.get(first).is_some_and(|&wrist| wrist != [0; 3])) {
            draw(line, first, Stroke::new(1.2, palette.channel(Channel::Hand)));
        }
    }
}
