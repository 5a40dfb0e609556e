//! The sound's waveform, and how the signing keeps up with the speech.

use std::time::Duration;

use eframe::egui::{Align2, FontId, Key, Mesh, Rect, Role, Sense, Stroke, Ui, pos2};
use polysign_pipeline::downloads;

use crate::{
    review::{
        commands::Command,
        editor::{Editor, Move},
        interpreting::Interpreting,
        listening::PEAK,
    },
    ui::{
        heatmaps::Axis,
        icons::Icon,
        theme,
        widgets::{named, shift},
    },
};

/// The lag and the gaps in words, or else the way to have the speech captioned.
pub(super) fn summary(ui: &mut Ui, editor: &Editor, commands: &mut Vec<Command>) {
    let Interpreting { usual_lag, unsigned, .. } = &editor.interpreting;
    if editor.listening.has_sound == Some(true)
        && editor.project.speech().is_none()
        && editor.listening.downloaded().is_none()
    {
        let label = format!("Caption the speech ({} MB download)", downloads::WHISPER.bytes() / 1_000_000);
        let label = if editor.listening.lacks_model { &label } else { "Caption the speech" };
        if Icon::Speech.button(label).titled().show(ui) {
            commands.push(if editor.listening.lacks_model {
                Command::DownloadSpeech
            } else {
                Command::ResumeCaptioning
            });
        }
    }
    if usual_lag.is_some() || !unsigned.is_empty() {
        ui.horizontal_wrapped(|ui| {
            if let Some(lag) = usual_lag {
                ui.weak(format!("Signing lags by {:.1} s", lag.as_secs_f32()));
            }
            if !unsigned.is_empty() {
                let label = format!(
                    "{} not signed",
                    if unsigned.len() == 1 { "1 line".to_owned() } else { format!("{} lines", unsigned.len()) }
                );
                commands.extend(
                    Icon::Warning
                        .button(&label)
                        .titled()
                        .key(shift(Key::U))
                        .show(ui)
                        .then_some(Move::ToUnsigned.into()),
                );
            }
        });
    }
}

pub(super) fn waveform(ui: &mut Ui, axis: &Axis, peaks: &[f32]) {
    let (row, palette, mut mesh) = (axis.row(ui, 26.0, "Sound", None), theme::of(ui), Mesh::default());
    let index = |x: f32| (axis.time(x).div_duration_f32(PEAK) as usize).min(peaks.len());
    for x in (0..row.width() as u16).map(|column| row.left() + f32::from(column)) {
        let (from, to) = (index(x), index(x + 1.0));
        let Some(peak) = peaks.get(from..to.max(from + 1)).and_then(|own| own.iter().copied().reduce(f32::max)) else {
            break;
        };
        // The root lets quiet speech be seen beside loud.
        let half = (peak.sqrt() * row.height() / 2.0).max(0.5);
        let bar = Rect::from_x_y_ranges(x..=x + 1.0, row.center().y - half..=row.center().y + half);
        mesh.add_colored_rect(bar, palette.speaker.lerp_to_gamma(palette.panel, 0.3));
    }
    ui.painter().add(mesh);
    named(ui.interact(row, ui.scope_id().with("waveform"), Sense::hover()), Role::Image, || "Waveform".to_owned());
}

/// A line from where speech starts to where its signing does, and a band where there is none.
pub(super) fn lag(ui: &mut Ui, axis: &Axis, editor: &Editor) {
    let (row, palette) = (axis.row(ui, 16.0, "Lag", None), theme::of(ui));
    let (painter, font) = (ui.painter_at(row), FontId::proportional(11.0));
    let in_view = |start: Duration, end: Duration| {
        (start < axis.times.end && end > axis.times.start).then(|| axis.block(row, start, end))
    };
    for band in editor.interpreting.unsigned.iter().filter_map(|times| in_view(times.start, times.end)) {
        painter.rect_filled(band, 2.0, palette.wash(palette.unsure));
        painter.hline(band.x_range(), band.top() + 1.0, Stroke::new(2.0, palette.unsure));
        if band.width() > 70.0 {
            painter.text(band.center(), Align2::CENTER_CENTER, "not signed", font.clone(), palette.unsure);
        }
    }
    for &(start, lag) in &editor.interpreting.lags {
        let Some(span) = in_view(start, start + lag).filter(|span| span.width() > 4.0) else { continue };
        let (stroke, y) = (Stroke::new(1.5, palette.quiet), span.center().y);
        painter.line(vec![span.left_top(), pos2(span.left(), y), pos2(span.right(), y), span.right_bottom()], stroke);
        if span.width() > 24.0 {
            let text = format!("{:.1} s", lag.as_secs_f32());
            painter.text(pos2(span.right() + 5.0, y), Align2::LEFT_CENTER, text, font.clone(), palette.quiet);
        }
    }
}
