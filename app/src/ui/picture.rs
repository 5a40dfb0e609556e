//! A picture of the signer, or the figure where there is none, with the skeleton over it.

use eframe::egui::{
    Align2, Color32, ColorImage, Context, FontId, Rect, Role, Sense, TextureHandle, TextureOptions, Ui, Vec2, pos2,
    vec2,
};
use glam::Vec3;
use polysign_pipeline::{
    channels::Channel,
    landmarks::{ARMS_LINE, HAND_LINES, LIPS, Landmarks},
    source::Frame,
};

use super::{
    canvas::Canvas,
    figure,
    theme::{self, STAGE},
    widgets::named,
};

/// Every graphics card takes a texture of this side.
const MOST_PIXELS: usize = 2048;

pub(crate) fn image_of(frame: &Frame) -> ColorImage {
    let ([width, height], rgba) = (frame.size.to_array().map(|side| side as usize), frame.rgba());
    let step = width.max(height).div_ceil(MOST_PIXELS);
    let rows = rgba.as_chunks().0.chunks(width).step_by(step);
    let mut pixels = Vec::with_capacity(rgba.len() / 4 / step);
    for row in rows {
        pixels.extend(row.iter().step_by(step).map(|&[r, g, b, a]| Color32::from_rgba_premultiplied(r, g, b, a)));
    }
    ColorImage::new([width.div_ceil(step), height.div_ceil(step)], pixels)
}

/// How a picture is shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Look {
    /// As people expect to see themselves, with the skeleton.
    Mirror,
    /// As it was recorded.
    Plain,
    /// Mirrored, so that it can be copied, and without the skeleton.
    Model,
}

#[derive(Default)]
pub(crate) struct Picture {
    texture: Option<TextureHandle>,
    pub(crate) taken: usize,
    /// A picture of the screen is never mirrored, since it shows someone else, and writing.
    pub(crate) is_screen: bool,
}

impl Picture {
    /// Takes a new image, if one has come. Without `has_images` the old one goes.
    pub(crate) fn take(&mut self, context: &Context, image: Option<ColorImage>, has_images: bool) {
        self.taken += usize::from(image.is_some());
        match (image, &mut self.texture) {
            (Some(image), Some(texture)) => texture.set(image, TextureOptions::LINEAR),
            (Some(image), None) => self.texture = Some(context.load_texture("picture", image, TextureOptions::LINEAR)),
            (None, texture) => drop(texture.take_if(|_| !has_images)),
        }
    }

    pub(crate) fn texture(&self) -> Option<&TextureHandle> {
        self.texture.as_ref()
    }

    /// Fills `size`. Returns where it stands, and the point that was clicked, in fractions of the unmirrored picture.
    pub(crate) fn show(
        &self,
        ui: &mut Ui,
        size: Vec2,
        landmarks: Option<&Landmarks>,
        look: Look,
    ) -> (Rect, Option<glam::Vec2>) {
        let (stage, response) = ui.allocate_exact_size(size, Sense::CLICK);
        ui.painter().rect_filled(stage, 2 * theme::RADIUS, STAGE.ground.lerp_to_gamma(Color32::BLACK, 0.35));
        let response = named(response, Role::Image, || {
            let hands =
                |landmarks: &Landmarks| landmarks.body.as_ref().map(|_| landmarks.hands.iter().flatten().count());
            match (look, landmarks.and_then(hands)) {
                (Look::Mirror, Some(hands)) if self.is_screen => format!("The screen: a signer, {hands} hands in view"),
                (Look::Mirror, None) if self.is_screen => "The screen: nobody in view".to_owned(),
                (Look::Mirror, Some(hands)) => format!("Mirrored picture: a signer, {hands} hands in view"),
                (Look::Mirror, None) => "Mirrored picture: nobody in view".to_owned(),
                (Look::Plain, _) => "The recording's picture".to_owned(),
                (Look::Model, _) => "The animated signer".to_owned(),
            }
        });
        let own = landmarks.map(|landmarks| vec2(landmarks.size.x as f32, landmarks.size.y as f32));
        let Some(size) = own.or(self.texture.as_ref().map(TextureHandle::resolution_vec2)) else {
            return (stage, None);
        };
        let (scale, is_mirrored) = ((stage.size() / size).min_elem(), look != Look::Plain && !self.is_screen);
        let rect = Rect::from_center_size(stage.center(), size * scale);
        let (origin, across) = if is_mirrored { (rect.right_top(), -scale) } else { (rect.left_top(), scale) };
        let canvas = Canvas { painter: ui.painter_at(rect), origin, scale: vec2(across, scale) };
        if let Some(texture) = &self.texture {
            let corners = Rect::from_min_max(pos2(f32::from(is_mirrored), 0.0), pos2(f32::from(!is_mirrored), 1.0));
            canvas.painter.image(texture.id(), rect, corners, Color32::WHITE);
        }
        if let Some(landmarks) = landmarks {
            if self.texture.is_none() {
                figure::paint(&canvas, landmarks);
            }
            if look != Look::Model {
                skeleton(&canvas, landmarks);
            }
        }
        let clicked = response
            .interact_pointer_pos()
            .filter(|&at| response.clicked() && rect.contains(at) && self.texture.is_some());
        (stage, clicked.map(|at| (at - origin) / canvas.scale / size).map(|at| glam::Vec2::new(at.x, at.y)))
    }
}

/// A few words over a picture, along its top or its bottom.
pub(crate) fn overlay(ui: &mut Ui, stage: Rect, align: Align2, text: &str, font: FontId) {
    let galley = ui.painter().layout(text.to_owned(), font, STAGE.text, stage.width() - 44.0);
    let rect = align.align_size_within_rect(galley.size() + vec2(20.0, 12.0), stage.shrink(10.0));
    ui.painter().rect_filled(rect, theme::RADIUS, STAGE.raised.gamma_multiply(0.94));
    ui.painter().galley(rect.min + vec2(10.0, 6.0), galley, STAGE.text);
    named(ui.interact(rect, ui.scope_id().with(text), Sense::hover()), Role::Label, || text.to_owned());
}

fn skeleton(canvas: &Canvas, landmarks: &Landmarks) {
    if let Some(body) = &landmarks.body {
        let joints = ARMS_LINE.map(|index| if body.visibility[index] > 0.3 { body.points[index] } else { Vec3::NAN });
        canvas.line(joints, 2.0, STAGE.channel(Channel::Pose));
    }
    for (face, ring) in landmarks.face.iter().flat_map(|face| LIPS.map(|ring| (face, ring))) {
        canvas.line(ring.iter().chain(&ring[..1]).map(|&index| face[index]), 1.2, STAGE.channel(Channel::Mouth));
    }
    for (hand, line) in landmarks.hands.iter().flatten().flat_map(|hand| HAND_LINES.map(|line| (hand, line))) {
        canvas.line(line.iter().map(|&index| hand[index]), 2.0, STAGE.channel(Channel::Hand));
    }
}
