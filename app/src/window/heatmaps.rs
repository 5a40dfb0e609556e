//! The evidence for the latest signs: when each channel was attended to, and how much each mattered.

use std::time::Duration;

use eframe::egui::{
    Align2, Rangef, Rect, RichText, Role, ScrollArea, Sense, TextStyle, Ui, WidgetInfo, pos2, remap, vec2,
};
use polysign_pipeline::{channels::Channel, signs::Sign};

use super::{state::State, theme};

/// How much time the heatmaps show, and how long they keep scrolling after the last sign.
const SPAN: Duration = Duration::from_secs(5);
const COAST: Duration = Duration::from_millis(800);

fn title_of(channel: Channel) -> &'static str {
    match channel {
        Channel::Hand => "Hand shape",
        Channel::Mouth => "Mouthing",
        Channel::Pose => "Pose",
    }
}

/// The signs in view, and the seconds that the heatmaps cover.
struct Timeline<'a> {
    signs: Vec<&'a Sign>,
    seconds: Rangef,
}

impl Timeline<'_> {
    fn across(&self, rect: Rect, from: f32, to: f32) -> Rect {
        let [left, right] = [from, to].map(|time| remap(time, self.seconds, rect.x_range()));
        Rect::from_x_y_ranges(left..=right, rect.y_range())
    }
}

pub(super) fn show(ui: &mut Ui, state: &State) {
    let signs: Vec<_> = state.signs().chain(&state.provisional).collect();
    // The evidence stays put once signing stops, so that it can be read.
    let end = signs.last().map_or(state.now(), |last| state.now().min(last.end + COAST)).max(SPAN);
    let start = end.saturating_sub(SPAN);
    let signs = signs.into_iter().filter(|sign| sign.end > start).collect();
    let timeline = Timeline { signs, seconds: Rangef::new(start.as_secs_f32(), end.as_secs_f32()) };
    let latest = state.signs().next_back();

    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.heading("Attention");
        ui.weak("Brighter is where the model looked more.");
        ui.add_space(10.0);
        sign_names(ui, &timeline);
        for channel in Channel::ALL {
            ui.add_space(6.0);
            heatmap(ui, &timeline, channel);
        }
        time_axis(ui, &timeline);
        ui.add_space(8.0);
        ui.separator();
        ui.add_space(8.0);
        match latest {
            Some(sign) => latest_sign(ui, sign),
            None => drop(ui.weak("No sign yet.")),
        }
    });
}

fn strip(ui: &mut Ui, height: f32) -> Rect {
    ui.allocate_space(vec2(ui.available_width(), height)).1
}

fn sign_names(ui: &mut Ui, timeline: &Timeline<'_>) {
    let row = strip(ui, 26.0);
    for sign in &timeline.signs {
        let rect = timeline.across(row, sign.start.as_secs_f32(), sign.end.as_secs_f32()).intersect(row);
        let painter = ui.painter_at(rect);
        painter.rect_filled(rect.shrink2(vec2(1.0, 0.0)), 4.0, theme::TROUGH);
        painter.text(
            rect.center(),
            Align2::CENTER_CENTER,
            sign.shown(),
            TextStyle::Body.resolve(ui.style()),
            theme::TEXT,
        );
    }
}

fn heatmap(ui: &mut Ui, timeline: &Timeline<'_>, channel: Channel) {
    ui.colored_label(theme::colour_of(channel), title_of(channel));
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 36.0), Sense::hover());
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 3.0, theme::TROUGH);

    let mut cells = Vec::new();
    for evidence in timeline.signs.iter().map(|sign| &sign.channels[channel as usize]) {
        let tick = evidence.times.windows(2).map(|pair| pair[1] - pair[0]).fold(0.125, f64::min) as f32;
        let most = evidence.attention.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        cells.extend(
            evidence.times.iter().zip(&evidence.attention).map(|(&time, weight)| (time as f32, tick, weight / most)),
        );
    }
    // Neighbouring signs overlap at their margins, where the brighter cell must show.
    cells.sort_by(|a, b| a.2.total_cmp(&b.2));
    for &(time, tick, heat) in &cells {
        painter.rect_filled(
            timeline.across(rect, time - tick / 2.0, time + tick / 2.0).expand(0.5),
            0.0,
            theme::heat_of(channel, heat),
        );
    }
    response.widget_info(|| {
        let peak = cells.last().map_or("none".to_owned(), |cell| format!("highest at {:.1} s", cell.0));
        WidgetInfo::labeled(Role::Image, true, format!("{} attention: {peak}", title_of(channel)))
    });
}

fn time_axis(ui: &mut Ui, timeline: &Timeline<'_>) {
    let row = strip(ui, 16.0);
    for second in timeline.seconds.min.ceil() as u32..=timeline.seconds.max as u32 {
        let x = timeline.across(row, second as f32, second as f32).left().clamp(row.left() + 12.0, row.right() - 12.0);
        let (text, font) = (format!("{}:{:02}", second / 60, second % 60), TextStyle::Small.resolve(ui.style()));
        ui.painter().text(pos2(x, row.top()), Align2::CENTER_TOP, text, font, theme::QUIET_TEXT);
    }
}

fn latest_sign(ui: &mut Ui, sign: &Sign) {
    let percent = |share: f32| format!("{:.0}%", 100.0 * share);
    ui.horizontal(|ui| {
        ui.heading(sign.word.as_deref().unwrap_or("Not recognised"));
        if sign.word.is_some() {
            ui.weak(format!("{} sure", percent(sign.confidence)));
        }
    });
    ui.weak("Each channel's share of the evidence:");
    for (channel, evidence) in Channel::ALL.into_iter().zip(&sign.channels) {
        ui.add_space(2.0);
        let share = if evidence.times.is_empty() { "not in view".to_owned() } else { percent(evidence.share) };
        ui.label(RichText::new(format!("{}: {share}", title_of(channel))).color(theme::colour_of(channel)));
        let bar = strip(ui, 6.0);
        ui.painter().rect_filled(bar, 3.0, theme::TROUGH);
        ui.painter().rect_filled(
            bar.with_max_x(bar.left() + bar.width() * evidence.share),
            3.0,
            theme::colour_of(channel),
        );
    }
    ui.add_space(8.0);
    let others: Vec<_> =
        sign.alternatives.iter().map(|other| format!("{} {}", other.word, percent(other.confidence))).collect();
    ui.weak(format!("Next likeliest: {}", others.join(", ")));
}
