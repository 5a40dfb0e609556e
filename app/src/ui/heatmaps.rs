//! Attention over time, for each channel, under the signs that it belongs to.

use std::{ops::Range, time::Duration};

use eframe::egui::{Align2, FontId, Mesh, Rangef, Rect, RichText, Role, Sense, Stroke, StrokeKind, Ui, pos2, vec2};
use polysign_pipeline::{
    channels::Channel,
    signs::{Evidence, Sign},
    utterance::Utterance,
};

use super::{
    theme,
    widgets::{at_right, clock, named, section},
};

/// How much time the live heatmaps show, and how long they keep scrolling after the last sign.
const SHOWN: Duration = Duration::from_millis(4500);
const COAST: Duration = Duration::from_millis(800);
/// Room for a row's name, at its left.
pub(crate) const GUTTER: f32 = 88.0;
/// A sign narrower than this is one block, since its ticks could not be seen.
const LEAST_WIDTH: f32 = 8.0;

/// A stretch that has attention: a sign, or a sentence that a pack wrote whole.
#[derive(Clone, Copy)]
pub(crate) enum Span<'a> {
    Sign(&'a Sign),
    Sentence(&'a Utterance),
}

impl<'a> Span<'a> {
    pub(crate) fn all_of(utterance: &'a Utterance) -> impl DoubleEndedIterator<Item = Self> {
        let has_attention = utterance.words.iter().flat_map(|word| &word.channels).any(|it| !it.times.is_empty());
        let signs = utterance.signs.iter().chain(&utterance.sign_in_progress).map(Self::Sign);
        signs.chain(has_attention.then_some(Self::Sentence(utterance)))
    }

    fn times(self) -> Range<Duration> {
        match self {
            Self::Sign(sign) => sign.start..sign.end,
            Self::Sentence(sentence) => sentence.start..sentence.end,
        }
    }

    fn label(self) -> String {
        match self {
            Self::Sign(sign) => sign.gloss(),
            Self::Sentence(sentence) => sentence.text.clone(),
        }
    }

    /// A sign has one, and a sentence one for each word.
    fn evidence(self, channel: Channel) -> impl Iterator<Item = &'a Evidence> {
        let (own, words) = match self {
            Self::Sign(sign) => (Some(&sign.channels), &[][..]),
            Self::Sentence(sentence) => (None, &sentence.words[..]),
        };
        let each = own.into_iter().chain(words.iter().map(|word| &word.channels));
        each.map(move |channels| &channels[channel as usize]).filter(|evidence| !evidence.times.is_empty())
    }
}

/// Where some times lie across the window.
#[derive(Clone)]
pub(crate) struct Axis {
    pub(crate) times: Range<Duration>,
    pub(crate) across: Rangef,
}

impl Axis {
    fn seconds(&self) -> f64 {
        self.times.end.saturating_sub(self.times.start).as_secs_f64().max(1e-3)
    }

    pub(crate) fn x(&self, seconds: f64) -> f32 {
        self.across.min + ((seconds - self.times.start.as_secs_f64()) / self.seconds()) as f32 * self.across.span()
    }

    pub(crate) fn time(&self, x: f32) -> Duration {
        let share = f64::from((x - self.across.min) / self.across.span());
        Duration::try_from_secs_f64(self.times.start.as_secs_f64() + share * self.seconds()).unwrap_or_default()
    }

    pub(crate) fn block(&self, row: Rect, start: Duration, end: Duration) -> Rect {
        let [left, right] = [start, end].map(|time| self.x(time.as_secs_f64()));
        Rect::from_x_y_ranges(left..=right.max(left + 1.0), row.y_range())
    }

    /// Makes room for a row, writes its name, and returns the rest.
    pub(crate) fn row(&self, ui: &mut Ui, height: f32, name: &str, channel: Option<Channel>) -> Rect {
        let (rect, palette) = (ui.allocate_space(vec2(ui.available_width(), height)).1, theme::of(ui));
        let colour = channel.map_or(palette.quiet, |channel| palette.channel(channel));
        let gutter = ui.painter_at(rect.with_max_x(self.across.min - 4.0));
        gutter.text(rect.left_center(), Align2::LEFT_CENTER, name, FontId::proportional(12.5), colour);
        Rect::from_x_y_ranges(self.across, rect.y_range())
    }

    pub(crate) fn ruler(&self, ui: &mut Ui) {
        let (row, palette) = (self.row(ui, 16.0, "Time", None), theme::of(ui));
        let least = self.seconds() * 56.0 / f64::from(row.width().max(1.0));
        let steps = [0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 30.0, 60.0, 120.0, 300.0, 600.0, 1800.0, 3600.0];
        let step = steps.into_iter().find(|&step| step >= least).unwrap_or(least);
        for mark in (self.times.start.as_secs_f64() / step).ceil() as u32..=(self.times.end.as_secs_f64() / step) as u32
        {
            let (time, painter) = (Duration::from_secs_f64(f64::from(mark) * step + 1e-6), ui.painter_at(row));
            let x = self.x(time.as_secs_f64());
            painter.vline(x, row.y_range(), Stroke::new(1.0, palette.line));
            if x + 34.0 < row.right() {
                painter.text(
                    pos2(x + 4.0, row.center().y),
                    Align2::LEFT_CENTER,
                    clock(time, usize::from(step < 1.0)),
                    FontId::proportional(11.0),
                    palette.quiet,
                );
            }
        }
    }

    /// Boxes with text in them. An outlined one is selected.
    pub(crate) fn blocks(
        &self,
        ui: &Ui,
        row: Rect,
        items: impl Iterator<Item = (Range<Duration>, bool, impl FnOnce() -> String)>,
    ) {
        let (palette, painter, mut plain) = (theme::of(ui), ui.painter_at(row), Mesh::default());
        let (faint, mut painted_to) = (palette.quiet.lerp_to_gamma(palette.raised, 0.6), f32::MIN);
        for (times, is_selected, text) in items {
            let rect = self.block(row, times.start, times.end);
            if rect.width() < LEAST_WIDTH && !is_selected {
                // With an hour in view, many share each pixel.
                if rect.center().x > painted_to {
                    plain.add_colored_rect(rect, faint);
                    painted_to = rect.right();
                }
                continue;
            }
            let (fill, outline) = if is_selected {
                (palette.tint, Stroke::new(2.0, palette.accent))
            } else {
                (palette.raised, Stroke::new(1.0, palette.line))
            };
            painter.rect(rect, 4.0, fill, outline, StrokeKind::Inside);
            let inner = rect.intersect(row).shrink2(vec2(4.0, 0.0));
            if inner.width() > 2.0 * LEAST_WIDTH {
                let text = text();
                let laid_out = |size| painter.layout_no_wrap(text.clone(), FontId::proportional(size), palette.text);
                // A word that nearly fits is made smaller, and not cut.
                let fitting = [12.5, 10.5, 9.0].into_iter().map(laid_out).find(|it| it.size().x <= inner.width());
                let galley = fitting.unwrap_or_else(|| laid_out(12.5));
                let corner = inner.left_center() - vec2(0.0, galley.size().y / 2.0);
                ui.painter_at(inner).galley(corner, galley, palette.text);
            }
        }
        painter.add(plain);
    }

    /// One row for each channel. Each sign's attention is scaled to its own highest.
    pub(crate) fn heatmaps(&self, ui: &mut Ui, height: f32, spans: &[Span<'_>]) {
        for channel in Channel::ALL {
            let (row, palette) = (self.row(ui, height, channel.title(), Some(channel)), theme::of(ui));
            // The heat of each column of the row. Neighbouring signs overlap at their margins, where the stronger shows.
            let (mut columns, mut peak) = (vec![0_f32; row.width().max(0.0) as usize], None);
            let mut warm = |from: f64, to: f64, heat: f32| {
                let [from, to] =
                    [from, to].map(|time| ((self.x(time) - row.left()).max(0.0) as usize).min(columns.len()));
                let to = (to + 1).min(columns.len());
                columns.iter_mut().take(to).skip(from).for_each(|column| *column = column.max(heat));
            };
            for (times, evidence) in spans.iter().flat_map(|span| span.evidence(channel).map(|own| (span.times(), own)))
            {
                if self.block(row, times.start, times.end).width() < LEAST_WIDTH {
                    warm(times.start.as_secs_f64(), times.end.as_secs_f64(), 0.5);
                    continue;
                }
                let tick = evidence.times.windows(2).map(|pair| pair[1] - pair[0]).fold(0.125, f64::min);
                let most = evidence.attention.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
                for (&time, &weight) in evidence.times.iter().zip(&evidence.attention) {
                    warm(time - tick / 2.0, time + tick / 2.0, weight / most);
                    peak = if weight >= most { Some(time) } else { peak };
                }
            }
            let (mut mesh, mut left) = (Mesh::default(), row.left());
            for run in columns.chunk_by(|a, b| a.to_bits() == b.to_bits()) {
                mesh.add_colored_rect(
                    Rect::from_x_y_ranges(left..=left + run.len() as f32, row.y_range()),
                    palette.heat(channel, run[0]),
                );
                left += run.len() as f32;
            }
            ui.painter().add(mesh);
            named(ui.interact(row, ui.scope_id().with(channel.name()), Sense::hover()), Role::Image, || {
                format!(
                    "{} attention: {}",
                    channel.title(),
                    peak.map_or("none".to_owned(), |time| format!("highest at {time:.1} s"))
                )
            });
        }
    }
}

/// The scale of the heatmaps, laid out from the right.
pub(crate) fn legend(ui: &mut Ui) {
    ui.label(RichText::new("more").small().weak());
    let (rect, palette, mut mesh) = (ui.allocate_space(vec2(64.0, 12.0)).1, theme::of(ui), Mesh::default());
    for (channel, step) in
        Channel::ALL.into_iter().flat_map(|channel| (0..8_u8).map(move |step| (channel, f32::from(step))))
    {
        let cell = Rect::from_min_size(rect.min + vec2(8.0 * step, 4.0 * f32::from(channel as u8)), vec2(8.0, 4.0));
        mesh.add_colored_rect(cell, palette.heat(channel, step / 7.0));
    }
    ui.painter().add(mesh);
    ui.label(RichText::new("less").small().weak());
}

/// The last few seconds. They stay put once signing stops, so that they can be read.
pub(crate) fn live<'a>(
    ui: &mut Ui,
    utterances: impl DoubleEndedIterator<Item = &'a Utterance>,
    now: Duration,
    height: f32,
) {
    let mut spans = utterances.flat_map(Span::all_of).rev().peekable();
    let end = spans.peek().map_or(now, |last| now.min(last.times().end + COAST)).max(SHOWN);
    let mut spans: Vec<_> = spans.take_while(|span| span.times().end + SHOWN > end).collect();
    spans.reverse();
    around(ui, &spans, end.saturating_sub(SHOWN)..end, height);
}

/// A titled set of heatmaps, with the signs' names, the time axis and the legend.
pub(crate) fn around(ui: &mut Ui, spans: &[Span<'_>], times: Range<Duration>, height: f32) {
    ui.scope(|ui| {
        (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (3.0, 16.0);
        ui.horizontal(|ui| {
            section(ui, "ATTENTION");
            at_right(ui, legend);
        });
        let whole = ui.available_rect_before_wrap();
        let axis = Axis { times, across: Rangef::new(whole.left() + GUTTER, whole.right()) };
        if spans.len() != 1 || height > 20.0 {
            let row = axis.row(ui, 22.0, "Signs", None);
            axis.blocks(ui, row, spans.iter().map(|span| (span.times(), false, || span.label())));
        }
        axis.heatmaps(ui, height, spans);
        axis.ruler(ui);
    });
}
