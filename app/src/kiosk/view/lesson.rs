//! What a visitor sees: the word to try, themselves beside the signer, their score and their captions.

use eframe::egui::{Align, Align2, CentralPanel, Key, Label, Layout, Panel, Sense, Stroke, StrokeKind, Ui, Vec2, vec2};
use polysign_pipeline::{coaching::Advice, language::Language};

use super::{MARGIN, Screen};
use crate::{
    kiosk::{
        commands::Command,
        phrases,
        visit::{Stage, Visit},
    },
    ui::{
        captions, heatmaps,
        icons::Icon,
        picture::{Look, overlay},
        signer, theme,
        widgets::{at_right, key},
    },
};

const GAP: f32 = 10.0;

impl Screen<'_> {
    pub(super) fn lesson(&self, ui: &mut Ui, visit: &Visit, commands: &mut Vec<Command>) {
        let palette = theme::of(ui);
        // Its height is fixed, so that a second language does not push the pictures about.
        let foot = Panel::bottom("captions").resizable(false).exact_size(92.0 + 56.0 * self.scale);
        foot.frame(palette.panel(MARGIN, 8)).show(ui, |ui| self.captions(ui));
        CentralPanel::default().frame(palette.ground(MARGIN).inner_margin(vec2(MARGIN.into(), 12.0))).show(ui, |ui| {
            ui.spacing_mut().item_spacing = vec2(GAP, 2.0);
            self.row(ui, 50.0, |ui| self.buttons(ui, visit, commands), |ui| self.prompt(ui, visit));
            self.row(ui, 34.0, |ui| self.progress(ui, visit), |ui| self.hint(ui, visit));
            ui.add_space(8.0);
            if matches!(visit.stage, Stage::Scoring) { self.score(ui, visit) } else { self.pictures(ui, visit) }
        });
    }

    /// What is on the right gets its room first.
    fn row(&self, ui: &mut Ui, height: f32, right: impl FnOnce(&mut Ui), left: impl FnOnce(&mut Ui)) {
        ui.allocate_ui(vec2(ui.available_width(), height * self.scale), |ui| {
            at_right(ui, |ui| {
                right(ui);
                ui.with_layout(Layout::left_to_right(Align::Center), left);
            });
        });
    }

    fn prompt(&self, ui: &mut Ui, visit: &Visit) {
        let (palette, language) = (theme::of(ui), self.language);
        let (text, colour) = match (&visit.stage, self.state.word().map(|word| word.shown(language))) {
            (_, None) => (phrases::TRY_ANY.text(language).to_owned(), palette.text),
            (Stage::Scoring, _) => (phrases::ROUND_OVER.about(language, &tally(visit)), palette.text),
            (Stage::Praising(_), Some(word)) => {
                Icon::Check.show(ui, 36.0 * self.scale, palette.good);
                (phrases::RIGHT.about(language, &word), palette.good)
            }
            (Stage::Asking | Stage::Coaching(_), Some(word)) => (phrases::TRY.about(language, &word), palette.text),
        };
        ui.add(Label::new(self.bold(text, 36.0).color(colour)).truncate());
    }

    fn hint(&self, ui: &mut Ui, visit: &Visit) {
        let (palette, language) = (theme::of(ui), self.language);
        let (text, colour) = match (&visit.stage, visit.verdict().map(|verdict| verdict.advice)) {
            (stage, Some(advice)) => {
                let icon = match advice {
                    Some(Advice::Higher) => Icon::Up,
                    Some(Advice::Lower) => Icon::Down,
                    Some(_) => Icon::Tip,
                    None => Icon::Replay,
                };
                icon.show(ui, 24.0 * self.scale, palette.unsure);
                let opening = match (stage, advice) {
                    (Stage::Praising(_), _) => phrases::BETTER_STILL,
                    (_, Some(_)) => phrases::NEARLY,
                    (_, None) => phrases::NOT_YET,
                };
                (opening.about(language, phrases::advice(advice).text(language)), palette.unsure)
            }
            (Stage::Asking, _) if self.state.model().is_some() => (phrases::COPY.text(language).into(), palette.quiet),
            (Stage::Scoring, _) => (phrases::MORE.text(language).into(), palette.quiet),
            _ => return,
        };
        ui.add(Label::new(self.plain(text, 21.0).color(colour)).truncate());
    }

    fn buttons(&self, ui: &mut Ui, visit: &Visit, commands: &mut Vec<Command>) {
        if self.state.word().is_none() {
            return;
        }
        let (next, scale) = (if visit.is_trying() { phrases::SKIP } else { phrases::NEXT }, 1.55 * self.scale);
        if Icon::SkipOn.button(next.text(self.language)).titled().scaled(scale).key(key(Key::Space)).show(ui) {
            commands.push(Command::MoveOn);
        }
        let slow = Icon::Slower.button(phrases::SLOW.text(self.language)).titled().scaled(scale);
        if self.state.model().is_some() && slow.selected(visit.is_slow).key(key(Key::S)).show(ui) {
            commands.push(Command::ToggleSlowMotion);
        }
    }

    /// A dot for each word of the round, from the right.
    fn progress(&self, ui: &mut Ui, visit: &Visit) {
        let palette = theme::of(ui);
        if visit.round > 0 {
            ui.label(self.bold(phrases::SCORE.about(self.language, &tally(visit)), 18.0));
        }
        ui.spacing_mut().item_spacing.x = 5.0;
        for place in (0..visit.round).rev() {
            let (dot, _) = ui.allocate_exact_size(Vec2::splat(18.0 * self.scale), Sense::hover());
            let (painter, radius) = (ui.painter(), dot.width() / 2.0);
            match visit.results.get(place) {
                Some(true) => {
                    painter.circle_filled(dot.center(), radius, palette.good);
                    Icon::Check.paint(painter, dot.center(), 1.5 * radius, palette.ground);
                }
                Some(false) => Icon::SkipOn.paint(painter, dot.center(), 1.5 * radius, palette.quiet),
                None if place == visit.results.len() && visit.is_trying() => {
                    painter.circle_stroke(dot.center(), radius - 1.5, Stroke::new(2.0, palette.accent));
                }
                None => drop(painter.circle_filled(dot.center(), 0.45 * radius, palette.quiet)),
            }
        }
        ui.spacing_mut().item_spacing.x = GAP;
    }

    fn pictures(&self, ui: &mut Ui, visit: &Visit) {
        let (live, font) = (&self.shared.live, theme::bold(18.0 * self.scale));
        let progress = self.state.model().map(|model| model.progress(self.state.clock));
        let replay = visit.verdict().zip(progress).and_then(|(verdict, progress)| verdict.attempt.at(progress));
        let count = if replay.is_some() { 3.0 } else { 2.0 };
        let size = vec2((ui.available_width() + GAP) / count - GAP, ui.available_height());
        ui.horizontal_top(|ui| {
            let (stage, _) = self.shared.preview.show(ui, size, live.landmarks(), Look::Mirror);
            overlay(ui, stage, Align2::LEFT_TOP, phrases::YOU.text(self.language), font.clone());
            if let Some(trouble) = live.trouble() {
                let is_english = matches!(self.language, Language::En | Language::Signs);
                let text = if is_english { &trouble } else { phrases::HARD_TO_SEE.text(self.language) };
                overlay(ui, stage, Align2::CENTER_BOTTOM, text, font.clone());
            }
            if replay.is_some() {
                let stage = signer::stage(ui, size, replay, "Your last try, replayed");
                overlay(ui, stage, Align2::LEFT_TOP, phrases::YOUR_TRY.text(self.language), font);
            }
            self.model(ui, size);
        });
    }

    /// The round's words, each with how it went.
    fn score(&self, ui: &mut Ui, visit: &Visit) {
        let (palette, first) = (theme::of(ui), visit.turn + 1 - visit.results.len());
        let size = (ui.available_size() + Vec2::splat(GAP)) / vec2(3.0, 2.0) - Vec2::splat(GAP);
        ui.spacing_mut().item_spacing.y = GAP;
        for (row, results) in visit.results.chunks(3).enumerate() {
            ui.horizontal_top(|ui| {
                for (column, &is_right) in results.iter().enumerate() {
                    let Some(word) = self.state.words.get(first + 3 * row + column) else { continue };
                    let model = word.model.map(|model| model.repeated(self.state.clock));
                    let stage = signer::stage(ui, size, model.as_ref(), "The animated signer");
                    let font = theme::bold(18.0 * self.scale);
                    overlay(ui, stage, Align2::LEFT_TOP, &word.shown(self.language), font);
                    let (icon, colour) =
                        if is_right { (Icon::Check, theme::STAGE.good) } else { (Icon::SkipOn, theme::STAGE.quiet) };
                    icon.paint(ui.painter(), stage.right_top() + vec2(-26.0, 26.0), 28.0 * self.scale, colour);
                    if is_right {
                        let outline = Stroke::new(2.0, palette.good);
                        ui.painter().rect_stroke(stage, 2 * theme::RADIUS, outline, StrokeKind::Inside);
                    }
                }
            });
        }
    }

    fn captions(&self, ui: &mut Ui) {
        let (transcript, hint) = (&self.state.transcript, phrases::CAPTIONS.text(self.language));
        ui.columns(2, |columns| {
            captions::show(&mut columns[0], transcript.current(), 32.0 * self.scale, hint);
            heatmaps::live(&mut columns[1], transcript.utterances(), self.shared.live.now(), 18.0 * self.scale);
        });
    }
}

fn tally(visit: &Visit) -> String {
    format!("{} / {}", visit.score(), visit.round)
}
