//! The timeline: tracks for captions, signs and each channel's attention. Only what is in view is drawn.

use std::time::Duration;

use eframe::egui::{Key, Rangef, Rect, Role, Sense, Stroke, Ui, pos2};
use polysign_pipeline::signs::Sign;

use crate::{
    review::{
        commands::Command,
        editor::{Editor, Selection, is_unsure},
    },
    ui::{
        evidence,
        heatmaps::{Axis, GUTTER, Span, legend},
        theme,
        widgets::{action, clock, key, named, pressed},
    },
};

const SHORTEST: f64 = 1.0;
const MOST_TIERS: usize = 3;

/// The seconds that are in view.
pub(super) struct View {
    start: f64,
    length: f64,
    /// Where the playhead was, so that the view follows it only when it moves.
    followed: Duration,
}

impl Default for View {
    fn default() -> Self {
        Self { start: 0.0, length: 20.0, followed: Duration::ZERO }
    }
}

impl View {
    fn zoom(&mut self, factor: f64, about: Duration) {
        let (about, length) = (about.as_secs_f64(), (self.length / factor).max(SHORTEST));
        (self.start, self.length) = (about - (about - self.start) * length / self.length, length);
    }

    /// Laid out from the right.
    pub(super) fn controls(&mut self, ui: &mut Ui, editor: &Editor) {
        if action(ui, "Zoom in", key(Key::Plus)) || pressed(ui, key(Key::Equals)) {
            self.zoom(2.0, editor.position);
        }
        if action(ui, "Zoom out", key(Key::Minus)) {
            self.zoom(0.5, editor.position);
        }
        if ui.available_width() > 140.0 {
            legend(ui);
        }
    }

    fn times(&mut self, editor: &Editor) -> std::ops::Range<Duration> {
        let (position, whole) = (editor.position.as_secs_f64(), editor.project.duration.as_secs_f64().max(SHORTEST));
        self.length = self.length.min(whole.max(Self::default().length));
        let length = self.length.min(whole);
        if std::mem::replace(&mut self.followed, editor.position) != editor.position
            && !(self.start..self.start + length).contains(&position)
        {
            self.start = position - 0.1 * length;
        }
        self.start = self.start.clamp(0.0, whole - length);
        Duration::from_secs_f64(self.start)..Duration::from_secs_f64(self.start + length)
    }
}

pub(super) fn show(ui: &mut Ui, editor: &Editor, view: &mut View, commands: &mut Vec<Command>) {
    let (palette, whole) = (theme::of(ui), ui.available_rect_before_wrap());
    let axis = Axis { times: view.times(editor), across: Rangef::new(whole.left() + GUTTER, whole.right()) };
    ui.spacing_mut().item_spacing.y = 3.0;
    overview(ui, editor, &axis, commands);
    let top = ui.cursor().top();
    axis.ruler(ui);

    // The rows that can be clicked: each signer's captions, then the selected signer's signs and heatmaps.
    let (selection, mut rows) = (editor.selection, Vec::new());
    for (index, track) in editor.project.tracks.iter().enumerate() {
        let name =
            if editor.project.tracks.len() > 1 { format!("Signer {}", index + 1) } else { "Captions".to_owned() };
        let (row, is_own) = (axis.row(ui, 24.0, &name, None), index == selection.track);
        let lines = track.during(&axis.times).iter().map(|line| &line.caption);
        axis.blocks(
            ui,
            row,
            lines.map(|it| (it.start..it.end, is_own && selection.line == Some(it.start), || it.text.clone())),
        );
        rows.push(row);
    }
    for tier in editor.comparison.iter().take(MOST_TIERS) {
        let row = axis.row(ui, 24.0, &tier.name, None);
        let cues =
            tier.cues.iter().take_while(|cue| cue.start < axis.times.end).filter(|cue| cue.end > axis.times.start);
        axis.blocks(ui, row, cues.map(|cue| (cue.start..cue.end, false, || cue.text.clone())));
    }
    let signs: Vec<&Sign> = editor.track().during(&axis.times).iter().flat_map(|line| &line.caption.signs).collect();
    let label = |sign: &Sign| evidence::label_of(sign) + if is_unsure(sign) && sign.word.is_some() { " ?" } else { "" };
    let row = axis.row(ui, 24.0, "Signs", None);
    axis.blocks(
        ui,
        row,
        signs.iter().map(|sign| (sign.start..sign.end, selection.sign == Some(sign.start), || label(sign))),
    );
    let spans = editor.track().during(&axis.times).iter().flat_map(|line| Span::all_of(&line.caption));
    axis.heatmaps(ui, 18.0, &spans.collect::<Vec<_>>());

    let area = Rect::from_x_y_ranges(axis.across, top..=ui.cursor().top() - 3.0);
    if !editor.marked.is_empty() {
        ui.painter_at(area).rect_filled(
            axis.block(area, editor.marked.start, editor.marked.end),
            0.0,
            palette.accent.gamma_multiply(0.22),
        );
    }
    ui.painter_at(area.expand(2.0)).vline(
        axis.x(editor.position.as_secs_f64()),
        area.y_range(),
        Stroke::new(2.0, palette.text),
    );

    let response = ui.interact(area, ui.scope_id().with("tracks"), Sense::CLICK | Sense::DRAG);
    let response = named(response, Role::Group, || {
        format!("Timeline from {} to {}", clock(axis.times.start, 1), clock(axis.times.end, 1))
    });
    if let Some(at) = response.hover_pos() {
        let (zoom, scroll) = ui.input(|input| (input.zoom_delta(), input.smooth_scroll_delta));
        view.zoom(f64::from(zoom), axis.time(at.x));
        view.start -= f64::from((scroll.x + scroll.y) / area.width()) * view.length;
    }
    let Some(at) = response.interact_pointer_pos() else { return };
    let time = axis.time(at.x);
    if response.clicked() {
        let track = rows.iter().position(|row| row.contains(at)).unwrap_or(selection.track);
        let line = editor.project.tracks[track].line_at(time).map(|line| &line.caption);
        let sign = line
            .filter(|_| at.y >= row.top())
            .and_then(|line| line.signs.iter().find(|sign| (sign.start..=sign.end).contains(&time)));
        commands.push(Command::Select(Selection {
            track,
            line: line.map(|line| line.start),
            sign: sign.map(|sign| sign.start),
        }));
    } else if let Some(from) = ui.input(|input| input.pointer.press_origin().filter(|_| input.modifiers.shift)) {
        commands.push(Command::Mark(axis.time(from.x).min(time)..axis.time(from.x).max(time)));
    }
    commands.push(Command::Seek(time));
}

/// The whole recording as a bar to scrub along, with the part that is in view.
fn overview(ui: &mut Ui, editor: &Editor, shown: &Axis, commands: &mut Vec<Command>) {
    let (axis, palette) =
        (Axis { times: Duration::ZERO..editor.project.duration, across: shown.across }, theme::of(ui));
    let row = axis.row(ui, 12.0, "Whole", None);
    let bar = row.shrink2([0.0, 3.0].into());
    ui.painter().rect_filled(bar, 3.0, palette.raised);
    ui.painter().rect_filled(
        axis.block(bar, shown.times.start, shown.times.end).intersect(bar),
        3.0,
        palette.quiet.lerp_to_gamma(palette.raised, 0.5),
    );
    ui.painter().circle_filled(pos2(axis.x(editor.position.as_secs_f64()), row.center().y), 5.5, palette.accent);
    let response = ui.interact(row, ui.scope_id().with("overview"), Sense::CLICK | Sense::DRAG);
    if let Some(at) =
        named(response, Role::Slider, || format!("Position: {}", clock(editor.position, 1))).interact_pointer_pos()
    {
        commands.push(Command::Seek(axis.time(at.x)));
    }
}
