//! The timeline: the sound, and tracks for captions, signs and each channel's attention. Only what is in view is drawn.

use std::{ops::Range, time::Duration};

use eframe::egui::{CursorIcon, Key, Pos2, Rangef, Rect, Response, Role, Sense, Stroke, Ui, pos2};
use polysign_pipeline::signs::Sign;

use super::sound;
use crate::{
    review::{
        commands::Command,
        editor::{Action, Edge, Editor, Move, Selection},
        project::is_unsure,
    },
    ui::{
        evidence,
        heatmaps::{Axis, GUTTER, Span, legend},
        icons::Icon,
        theme,
        widgets::{clock, key, named, pressed},
    },
};

/// How near an edge the pointer must be to take hold of it.
const GRIP: f32 = 5.0;
const LEAST_DRAGGED: Duration = Duration::from_millis(100);
const ROW: f32 = 22.0;
const SHORTEST: f64 = 1.0;
const MOST_TIERS: usize = 3;

/// The seconds that are in view.
pub(super) struct View {
    start: f64,
    length: f64,
    /// Where the playhead was, so that the view follows it only when it moves.
    followed: Duration,
    /// The selection's edge that is being dragged.
    dragged: Option<Edge>,
}

impl Default for View {
    fn default() -> Self {
        Self { start: 0.0, length: 10.0, followed: Duration::ZERO, dragged: None }
    }
}

impl View {
    fn zoom(&mut self, factor: f64, about: Duration) {
        let (about, length) = (about.as_secs_f64(), (self.length / factor).max(SHORTEST));
        (self.start, self.length) = (about - (about - self.start) * length / self.length, length);
    }

    /// Laid out from the right.
    pub(super) fn controls(&mut self, ui: &mut Ui, editor: &Editor, shows_heatmaps: bool) {
        if Icon::ZoomIn.button("Zoom in").key(key(Key::Plus)).show(ui) || pressed(ui, key(Key::Equals)) {
            self.zoom(2.0, editor.playhead.position);
        }
        if Icon::ZoomOut.button("Zoom out").key(key(Key::Minus)).show(ui) {
            self.zoom(0.5, editor.playhead.position);
        }
        if shows_heatmaps && ui.available_width() > 160.0 {
            ui.spacing_mut().item_spacing.x = 6.0;
            legend(ui);
        }
    }

    fn times(&mut self, editor: &Editor) -> Range<Duration> {
        let (position, whole) =
            (editor.playhead.position.as_secs_f64(), editor.project.duration.as_secs_f64().max(SHORTEST));
        self.length = self.length.min(whole.max(Self::default().length));
        let length = self.length.min(whole);
        if std::mem::replace(&mut self.followed, editor.playhead.position) != editor.playhead.position
            && !(self.start..self.start + length).contains(&position)
        {
            self.start = position - 0.1 * length;
        }
        self.start = self.start.clamp(0.0, whole - length);
        Duration::from_secs_f64(self.start)..Duration::from_secs_f64(self.start + length)
    }
}

/// A row that can be clicked: a track's captions, or its signs.
struct Row {
    rect: Rect,
    track: usize,
    has_signs: bool,
}

impl Row {
    /// What it shows, each with its times.
    fn blocks<'a>(
        &'a self,
        editor: &'a Editor,
        axis: &Axis,
    ) -> impl Iterator<Item = (Selection, Range<Duration>)> + 'a {
        editor.project.tracks[self.track].during(&axis.times).iter().flat_map(|line| {
            let whole = Selection { track: self.track, line: Some(line.caption.start), sign: None };
            let signs = line.caption.signs.iter().filter(|_| self.has_signs);
            let signs = signs.map(move |sign| (Selection { sign: Some(sign.start), ..whole }, sign.start..sign.end));
            signs.chain((!self.has_signs).then(|| (whole, line.times())))
        })
    }

    /// The edge that a point can take hold of. Of two that meet, it is that of the block which the point is in.
    fn edge_at(&self, editor: &Editor, axis: &Axis, x: f32) -> Option<(Selection, Edge)> {
        let edges = self.blocks(editor, axis).flat_map(|(selection, times)| {
            let block = axis.block(self.rect, times.start, times.end);
            let edges = [(Edge::Start, block.left() + 0.1), (Edge::End, block.right() - 0.1)];
            edges
                .into_iter()
                .filter(move |_| block.width() > 2.0 * GRIP)
                .map(move |(edge, at)| (selection, edge, (at - x).abs()))
        });
        edges.filter(|it| it.2 <= GRIP).min_by(|one, other| one.2.total_cmp(&other.2)).map(|it| (it.0, it.1))
    }
}

pub(super) fn show(ui: &mut Ui, editor: &Editor, view: &mut View, shows_heatmaps: bool, commands: &mut Vec<Command>) {
    let (palette, whole) = (theme::of(ui), ui.available_rect_before_wrap());
    let axis = Axis { times: view.times(editor), across: Rangef::new(whole.left() + GUTTER, whole.right()) };
    ui.spacing_mut().item_spacing.y = 2.0;
    overview(ui, editor, &axis, commands);
    let top = ui.cursor().top();
    axis.ruler(ui);
    let rows = tracks(ui, editor, &axis);
    if shows_heatmaps {
        let lines = editor.project.tracks[editor.signer()].during(&axis.times);
        axis.heatmaps(ui, 14.0, &lines.iter().flat_map(|line| Span::all_of(&line.caption)).collect::<Vec<_>>());
    }

    let area = Rect::from_x_y_ranges(axis.across, top..=ui.cursor().top() - 2.0);
    let picked = editor.picked().map(|sign| sign.start..sign.end);
    for (times, strength) in [(picked.unwrap_or_default(), 0.1), (editor.marked.clone(), 0.22)] {
        if !times.is_empty() {
            ui.painter_at(area).rect_filled(
                axis.block(area, times.start, times.end),
                0.0,
                palette.accent.gamma_multiply(strength),
            );
        }
    }
    let playhead = axis.x(editor.playhead.position.as_secs_f64());
    ui.painter_at(area.expand(2.0)).vline(playhead, area.y_range(), Stroke::new(1.5, palette.text));

    let response = ui.interact(area, ui.scope_id().with("tracks"), Sense::CLICK | Sense::DRAG);
    let response = named(response, Role::Group, || {
        format!("Timeline from {} to {}", clock(axis.times.start, 1), clock(axis.times.end, 1))
    });
    point(ui, editor, view, (&axis, &rows), &response, commands);
}

/// The speech comes above the signing that follows it.
fn tracks(ui: &mut Ui, editor: &Editor, axis: &Axis) -> Vec<Row> {
    let (project, selection, mut rows) = (&editor.project, editor.selection, Vec::new());
    let mut add = |ui: &mut Ui, name: &str, track, has_signs| {
        let rect = axis.row(ui, ROW, name, None);
        named(ui.interact(rect, ui.scope_id().with(name), Sense::hover()), Role::Group, || format!("Track: {name}"));
        rows.push(Row { rect, track, has_signs });
        rect
    };
    if editor.listening.has_sound == Some(true) {
        sound::waveform(ui, axis, &editor.listening.peaks);
    }
    let mut order: Vec<_> = project.tracks.iter().enumerate().collect();
    order.sort_by_key(|(_, track)| !track.is_speech);
    for (index, track) in order {
        let (row, selected) =
            (add(ui, &project.title_of(index), index, false), selection.line.filter(|_| index == selection.track));
        let lines = track.during(&axis.times).iter();
        axis.blocks(
            ui,
            row,
            lines.map(|it| {
                (it.times(), selected == Some(it.caption.start), || it.caption.marked_text().replace('\n', " "))
            }),
        );
        if track.is_speech {
            sound::lag(ui, axis, editor);
        }
    }
    for tier in editor.comparison.iter().take(MOST_TIERS) {
        let row = axis.row(ui, ROW, &tier.name, None);
        let cues =
            tier.cues.iter().take_while(|cue| cue.start < axis.times.end).filter(|cue| cue.end > axis.times.start);
        axis.blocks(ui, row, cues.map(|cue| (cue.start..cue.end, false, || cue.text.clone())));
    }
    let row = add(ui, "Signs", editor.signer(), true);
    let signs = || project.tracks[editor.signer()].during(&axis.times).iter().flat_map(|line| &line.caption.signs);
    // A narrow block cuts off the question mark, so a guess is also in small letters.
    let label = |sign: &Sign| match (&sign.word, &sign.guess) {
        (None, Some(_)) => evidence::label_of(sign).to_lowercase(),
        (word, _) => evidence::label_of(sign) + if is_unsure(sign) && word.is_some() { " ?" } else { "" },
    };
    axis.blocks(
        ui,
        row,
        signs().map(|sign| (sign.start..sign.end, selection.sign == Some(sign.start), move || label(sign))),
    );
    let (palette, painter) = (theme::of(ui), ui.painter_at(row));
    for sign in signs().filter(|sign| sign.guess.is_some() || sign.rests_on_speech) {
        let block = axis.block(row, sign.start, sign.end).shrink2([2.0, 1.5].into());
        let lines = [
            (sign.guess.is_some(), block.top(), palette.guess),
            (sign.rests_on_speech, block.bottom(), palette.speaker),
        ];
        for (_, y, colour) in lines.into_iter().filter(|line| line.0 && block.is_positive()) {
            painter.hline(block.x_range(), y, Stroke::new(2.0, colour));
        }
    }
    rows
}

/// The wheel moves or zooms, a click selects, and a drag moves an edge, marks a stretch or moves the playhead.
fn point(
    ui: &Ui,
    editor: &Editor,
    view: &mut View,
    (axis, rows): (&Axis, &[Row]),
    response: &Response,
    commands: &mut Vec<Command>,
) {
    let row_at = |at: Pos2| rows.iter().find(|row| row.rect.y_range().contains(at.y));
    let edge_at = |at: Pos2| row_at(at)?.edge_at(editor, axis, at.x);
    if let Some(at) = response.hover_pos() {
        let (zoom, scroll) = ui.input(|input| (input.zoom_delta(), input.smooth_scroll_delta));
        view.zoom(f64::from(zoom), axis.time(at.x));
        view.start -= f64::from((scroll.x + scroll.y) / axis.across.span()) * view.length;
        if view.dragged.is_some() || edge_at(at).is_some() {
            ui.ctx().set_cursor_icon(CursorIcon::ResizeHorizontal);
        }
    }
    let Some(at) = response.interact_pointer_pos() else { return view.dragged = None };
    let (time, (origin, is_marking)) =
        (axis.time(at.x), ui.input(|input| (input.pointer.press_origin(), input.modifiers.shift)));
    if let Some((selection, edge)) = origin.filter(|_| response.drag_started() && !is_marking).and_then(edge_at) {
        view.dragged = Some(edge);
        commands.push(Move::Select(selection).into());
    }
    if let Some(edge) = view.dragged {
        // It stops short of the other edge.
        let times = editor.picked().map(|sign| sign.start..sign.end).or_else(|| Some(editor.selected()?.times()));
        let time = match (edge, times.filter(|_| !response.drag_started())) {
            (_, None) => return,
            (Edge::Start, Some(times)) => time.min(times.end.saturating_sub(LEAST_DRAGGED)),
            (Edge::End, Some(times)) => time.max(times.start + LEAST_DRAGGED),
        };
        return commands.extend((time != editor.playhead.position).then_some(Action::Retime(edge, time).into()));
    } else if response.clicked() {
        let row = row_at(at).or(rows.last().filter(|signs| at.y > signs.rect.top()));
        let block = row.and_then(|row| row.blocks(editor, axis).find(|(_, times)| times.contains(&time)));
        let track = row.map_or(editor.selection.track, |row| row.track);
        commands.push(Move::Select(block.map_or(Selection { track, ..Selection::default() }, |block| block.0)).into());
    } else if let Some(from) = origin.filter(|_| is_marking) {
        commands.push(Command::Mark(axis.time(from.x).min(time)..axis.time(from.x).max(time)));
    }
    commands.push(Move::Seek(time).into());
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
    ui.painter().circle_filled(
        pos2(axis.x(editor.playhead.position.as_secs_f64()), row.center().y),
        5.5,
        palette.accent,
    );
    let response = ui.interact(row, ui.scope_id().with("overview"), Sense::CLICK | Sense::DRAG);
    if let Some(at) = named(response, Role::Slider, || format!("Position: {}", clock(editor.playhead.position, 1)))
        .interact_pointer_pos()
    {
        commands.push(Move::Seek(axis.time(at.x)).into());
    }
}
