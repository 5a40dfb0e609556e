//! The few controls that every part of the window is made of. Each has a label and a way from the keyboard.

use std::time::Duration;

use eframe::egui::{
    Align, Align2, Button, Color32, Event, Key, KeyboardShortcut, Layout, Modifiers, Response, RichText, Role, Sense,
    Stroke, StrokeKind, TextEdit, Ui, Vec2, Widget, WidgetInfo, WidgetText, vec2,
};

use super::{icons::Icon, theme};

pub(crate) const fn key(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::NONE, key)
}

pub(crate) const fn ctrl(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND, key)
}

pub(crate) const fn alt(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::ALT, key)
}

pub(crate) const fn shift(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::SHIFT, key)
}

/// Whether a shortcut was pressed, and was not meant for a dialog above, or for the control that has the focus.
pub(crate) fn pressed(ui: &Ui, shortcut: KeyboardShortcut) -> bool {
    let KeyboardShortcut { modifiers, logical_key: wanted } = shortcut;
    let (has_focus, is_covered) =
        ui.memory(|memory| (memory.focused().is_some(), !memory.is_above_modal_layer(ui.layer_id())));
    let is_plain = !(modifiers.command || modifiers.alt || (Key::F1..=Key::F12).contains(&wanted));
    let moves_focus =
        matches!(wanted, Key::Space | Key::Enter | Key::ArrowLeft | Key::ArrowRight | Key::ArrowUp | Key::ArrowDown);
    let is_typing = ui.ctx().text_edit_focused() && (is_plain || [Key::Z, Key::Y].contains(&wanted));
    if is_covered || is_typing || (is_plain && moves_focus && has_focus) || !ui.is_enabled() {
        return false;
    }
    // A plus takes Shift on most keyboards. Otherwise Shift makes another shortcut.
    let fits = |held: Modifiers| {
        if wanted == Key::Plus { held.matches_logically(modifiers) } else { held.matches_exact(modifiers) }
    };
    ui.input_mut(|input| {
        let is_it = |event: &Event| matches!(*event, Event::Key { key, modifiers, pressed: true, .. } if key == wanted && fits(modifiers));
        let Some(index) = input.events.iter().position(is_it) else { return false };
        input.events.remove(index);
        // The key's own character must not also be typed, but what was typed before it in this frame must.
        if matches!(input.events.get(index), Some(Event::Text(_))) {
            input.events.remove(index);
        }
        true
    })
}

/// Whether a button was clicked or its shortcut pressed. Its tooltip names the shortcut.
pub(crate) fn keyed(ui: &mut Ui, button: Button<'_>, shortcut: KeyboardShortcut) -> bool {
    let response = ui.add(button).on_hover_ui(|ui| drop(ui.label(ui.ctx().format_shortcut(&shortcut))));
    response.clicked() || pressed(ui, shortcut)
}

pub(crate) fn action(ui: &mut Ui, label: impl Into<WidgetText>, shortcut: KeyboardShortcut) -> bool {
    keyed(ui, Button::new(label.into()), shortcut)
}

/// The button that a dialog or an empty page is for.
pub(crate) fn primary<'a>(ui: &Ui, label: &str) -> Button<'a> {
    let palette = theme::of(ui);
    Button::new(RichText::new(label).font(theme::bold(13.0)).color(palette.on_accent)).fill(palette.accent)
}

impl Icon {
    /// Screen readers say the name, and so does the tooltip.
    pub(crate) fn button(self, name: &str) -> IconButton<'_> {
        IconButton { icon: self, name, shortcut: None, selected: None, is_titled: false, is_primary: false, scale: 1.0 }
    }
}

#[must_use]
#[derive(Clone, Copy)]
pub(crate) struct IconButton<'a> {
    icon: Icon,
    name: &'a str,
    shortcut: Option<KeyboardShortcut>,
    selected: Option<bool>,
    is_titled: bool,
    is_primary: bool,
    scale: f32,
}

impl IconButton<'_> {
    pub(crate) fn key(self, shortcut: KeyboardShortcut) -> Self {
        Self { shortcut: Some(shortcut), ..self }
    }

    /// Makes it a switch, which is lit while it is on.
    pub(crate) fn selected(self, is_on: bool) -> Self {
        Self { selected: Some(is_on), ..self }
    }

    /// Writes the name beside the icon.
    pub(crate) fn titled(self) -> Self {
        Self { is_titled: true, ..self }
    }

    pub(crate) fn primary(self) -> Self {
        Self { is_primary: true, ..self }
    }

    pub(crate) fn scaled(self, scale: f32) -> Self {
        Self { scale, ..self }
    }

    /// Whether it was clicked or its shortcut pressed.
    pub(crate) fn show(self, ui: &mut Ui) -> bool {
        ui.add(self).clicked() || self.shortcut.is_some_and(|shortcut| pressed(ui, shortcut))
    }
}

impl Widget for IconButton<'_> {
    fn ui(self, ui: &mut Ui) -> Response {
        let palette = theme::of(ui);
        let ink = |text: RichText| if self.is_primary { text.color(palette.on_accent) } else { text };
        let (glyph, side) = (16.0 * self.scale, ui.spacing().interact_size.y * self.scale);
        let padding = ui.spacing().button_padding;
        let icon = ink(self.icon.text(glyph));
        let mut button = if self.is_titled {
            ui.spacing_mut().button_padding.x *= self.scale;
            Button::new((icon, ink(RichText::new(self.name).size(13.0 * self.scale)))).gap(6.0 * self.scale)
        } else {
            ui.spacing_mut().button_padding = vec2((side - glyph) / 2.0, 0.0);
            Button::new(icon).frame_when_inactive(self.is_primary || self.selected == Some(true))
        };
        if let Some(is_on) = self.selected {
            button = button.selected(is_on);
        }
        if self.is_primary {
            button = button.fill(palette.accent);
        }
        let response = labelled(ui.add(button.min_size(Vec2::splat(side))), self.name);
        ui.spacing_mut().button_padding = padding;
        if self.is_titled && self.shortcut.is_none() {
            return response;
        }
        let tip = |ui: &mut Ui| {
            ui.horizontal(|ui| {
                ui.label(self.name);
                if let Some(shortcut) = self.shortcut {
                    ui.weak(ui.ctx().format_shortcut(&shortcut));
                }
            });
        };
        response.on_hover_ui(tip).on_disabled_hover_ui(tip)
    }
}

/// Gives a control, or something painted, the name that a screen reader says.
pub(crate) fn named(response: Response, role: Role, name: impl Fn() -> String) -> Response {
    response.widget_info(|| WidgetInfo::labeled(role, true, name()));
    response
}

/// Names a control, keeping its role and value.
pub(crate) fn labelled(response: Response, name: &str) -> Response {
    response.ctx.accesskit_node_builder(response.id, |node| node.set_label(name));
    response
}

/// A line to type in, whose hint is also its name.
pub(crate) fn field(ui: &mut Ui, text: &mut String, hint: &str, width: f32) -> Response {
    labelled(ui.add(TextEdit::singleline(text).hint_text(hint).desired_width(width).margin(vec2(8.0, 5.0))), hint)
}

pub(crate) fn entered(response: &Response) -> bool {
    response.lost_focus() && response.ctx.input(|input| input.key_pressed(Key::Enter))
}

/// Lays the rest of a row out from its right end.
pub(crate) fn at_right<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    ui.with_layout(Layout::right_to_left(Align::Center), contents).inner
}

pub(crate) fn section(ui: &mut Ui, title: &str) {
    ui.label(RichText::new(title).font(theme::bold(11.0)).extra_letter_spacing(0.4).weak());
}

/// A small tag that says what state something is in.
pub(crate) fn badge(ui: &mut Ui, text: &str, colour: Color32) -> Response {
    let galley = ui.painter().layout_no_wrap(text.to_owned(), theme::bold(11.0), colour);
    let (rect, response) = ui.allocate_exact_size(galley.size() + vec2(12.0, 5.0), Sense::hover());
    ui.painter().rect_filled(rect, theme::RADIUS, theme::of(ui).wash(colour));
    ui.painter().galley(rect.center() - galley.size() / 2.0, galley, colour);
    named(response, Role::Label, || text.to_owned())
}

/// The heading of a part that can be folded away. Returns whether it was clicked.
pub(crate) fn fold(ui: &mut Ui, title: &str, is_open: bool) -> bool {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 22.0), Sense::click());
    let (palette, painter) = (theme::of(ui), ui.painter());
    let look = ui.style().interact(&response);
    let outline = if response.has_focus() { look.bg_stroke } else { Stroke::NONE };
    painter.rect(rect, theme::RADIUS, look.bg_fill, outline, StrokeKind::Inside);
    let arrow = if is_open { Icon::Down } else { Icon::Right };
    arrow.paint(painter, rect.left_center() + vec2(12.0, 0.0), 14.0, palette.quiet);
    painter.text(rect.left_center() + vec2(24.0, 0.0), Align2::LEFT_CENTER, title, theme::bold(12.0), palette.text);
    let response = named(response, Role::Button, || title.to_owned());
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_expanded(is_open));
    response.clicked()
}

pub(crate) fn percent(share: f32) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// Minutes and seconds, with hours if there are any, to some decimal places.
pub(crate) fn clock(time: Duration, places: usize) -> String {
    let (whole, fraction) = (time.as_secs(), format!(".{:03}", time.subsec_millis()));
    let fraction = if places == 0 { "" } else { &fraction[..=places] };
    match whole / 3600 {
        0 => format!("{}:{:02}{fraction}", whole / 60, whole % 60),
        hours => format!("{hours}:{:02}:{:02}{fraction}", whole / 60 % 60, whole % 60),
    }
}
