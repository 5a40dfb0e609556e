//! The picture, mirrored as people expect to see themselves, with the skeleton over it.

use eframe::egui::{
    Color32, ColorImage, Painter, Pos2, Rect, Role, Sense, Shape, Stroke, TextureHandle, TextureOptions, Ui,
    WidgetInfo, pos2, vec2,
};
use glam::Vec3;
use polysign_pipeline::{
    channels::Channel,
    landmarks::{ARMS_LINE, HAND_LINES, LIPS, Landmarks},
    source::Frame,
};

use super::{figure, theme};

/// Every graphics card takes a texture of this side.
const MOST_PIXELS: usize = 2048;

pub(super) fn image_of(frame: &Frame) -> ColorImage {
    let [width, height] = frame.size.to_array().map(|side| side as usize);
    let step = width.max(height).div_ceil(MOST_PIXELS);
    if step == 1 {
        return ColorImage::from_rgb([width, height], &frame.rgb);
    }
    let rows = frame.rgb.chunks(width * 3).step_by(step);
    let rgb: Vec<u8> = rows.flat_map(|row| row.chunks(3).step_by(step)).flatten().copied().collect();
    ColorImage::from_rgb([width.div_ceil(step), height.div_ceil(step)], &rgb)
}

/// Paints in the frame's own pixels, mirrored.
pub(super) struct Canvas {
    pub(super) painter: Painter,
    rect: Rect,
    pub(super) scale: f32,
}

impl Canvas {
    pub(super) fn place(&self, point: Vec3) -> Pos2 {
        self.rect.right_top() + vec2(-point.x, point.y) * self.scale
    }

    /// A line with round joints through those of `points` that are known.
    pub(super) fn line(&self, points: impl IntoIterator<Item = Vec3>, width: f32, colour: Color32) {
        let points: Vec<_> = points.into_iter().map(|point| self.place(point)).collect();
        for pair in points.windows(2).filter(|pair| pair[0].is_finite() && pair[1].is_finite()) {
            self.painter.line_segment([pair[0], pair[1]], Stroke::new(width, colour));
            self.painter.extend(pair.iter().map(|&end| Shape::circle_filled(end, width / 2.0, colour)));
        }
    }
}

#[derive(Default)]
pub(super) struct Preview {
    texture: Option<TextureHandle>,
}

impl Preview {
    /// `picture` is a new one, if one has come.
    pub(super) fn show(&mut self, ui: &mut Ui, picture: Option<ColorImage>, landmarks: Option<&Landmarks>) {
        match (picture, &mut self.texture) {
            (Some(picture), Some(texture)) => texture.set(picture, TextureOptions::LINEAR),
            (Some(picture), None) => {
                self.texture = Some(ui.ctx().load_texture("preview", picture, TextureOptions::LINEAR));
            }
            (None, _) => {}
        }
        let (stage, response) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
        ui.painter().rect_filled(stage, 0.0, theme::STAGE);
        let Some(landmarks) = landmarks else { return };
        response.widget_info(|| {
            let hands = landmarks.hands.iter().flatten().count();
            let seen = landmarks
                .body
                .as_ref()
                .map_or("nobody in view".to_owned(), |_| format!("a signer, {hands} hands in view"));
            WidgetInfo::labeled(Role::Image, true, format!("Mirrored picture: {seen}"))
        });

        let size = vec2(landmarks.size.x as f32, landmarks.size.y as f32);
        let scale = (stage.size() / size).min_elem();
        let rect = Rect::from_center_size(stage.center(), size * scale);
        let canvas = Canvas { painter: ui.painter_at(rect), rect, scale };
        if let Some(texture) = &self.texture {
            canvas.painter.image(
                texture.id(),
                rect,
                Rect::from_min_max(pos2(1.0, 0.0), pos2(0.0, 1.0)),
                Color32::WHITE,
            );
        } else {
            figure::paint(&canvas, landmarks);
        }
        skeleton(&canvas, landmarks);
    }
}

fn skeleton(canvas: &Canvas, landmarks: &Landmarks) {
    if let Some(body) = &landmarks.body {
        let joints = ARMS_LINE.map(|index| if body.visibility[index] > 0.3 { body.points[index] } else { Vec3::NAN });
        canvas.line(joints, 2.5, theme::colour_of(Channel::Pose));
    }
    if let Some(face) = &landmarks.face {
        for ring in LIPS {
            canvas.line(ring.iter().chain(&ring[..1]).map(|&index| face[index]), 1.5, theme::colour_of(Channel::Mouth));
        }
    }
    for hand in landmarks.hands.iter().flatten() {
        for line in HAND_LINES {
            canvas.line(line.iter().map(|&index| hand[index]), 2.5, theme::colour_of(Channel::Hand));
        }
    }
}
