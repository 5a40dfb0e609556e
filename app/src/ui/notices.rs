//! What the user should know. Notices float over the window's corner, so they move nothing.

use std::time::Duration;

use eframe::egui::{Align2, Area, Id, Label, Order, Ui, accesskit::Live, vec2};
use polysign_pipeline::capitalised;

use super::{icons::Icon, theme};

/// Only the last few stay.
const MOST_NOTICES: usize = 3;
/// News stays this long, and longer by the time that a slow reader needs.
const LEAST_SECONDS: f64 = 4.0;
const CHARACTERS_A_SECOND: f64 = 12.0;
const TEXT_WIDTH: f32 = 300.0;
/// Below the top bar and a row of tools.
const TOP: f32 = 88.0;

pub(crate) struct Notice {
    pub(crate) text: String,
    pub(crate) is_fault: bool,
}

struct Shown {
    notice: Notice,
    /// By the window's clock, from when it was first drawn or last pointed at.
    since: Option<f64>,
}

/// News passes by itself. An error stays until it is dismissed, as it may mean that work was not saved.
#[derive(Default)]
pub(crate) struct Notices(Vec<Shown>);

impl Notices {
    pub(crate) fn add(&mut self, notice: &Notice) {
        let text = capitalised(&notice.text);
        self.0.retain(|old| old.notice.text != text);
        if self.0.len() == MOST_NOTICES {
            self.0.remove(self.0.iter().position(|old| !old.notice.is_fault).unwrap_or(0));
        }
        self.0.push(Shown { notice: Notice { text, is_fault: notice.is_fault }, since: None });
    }

    pub(crate) fn show(&mut self, ui: &mut Ui) {
        let now = ui.input(|input| input.time);
        self.0.retain_mut(|Shown { notice: Notice { text, is_fault }, since }| {
            let dismiss = |ui: &mut Ui| Icon::Close.button("Dismiss").scaled(0.8).show(ui);
            if *is_fault {
                return !card(ui, &format!("Error: {text}"), true, dismiss).is_answered;
            }
            let card = card(ui, text, false, dismiss);
            let start = *since.insert(since.filter(|_| !card.is_pointed_at).unwrap_or(now));
            let left = start + LEAST_SECONDS + text.chars().count() as f64 / CHARACTERS_A_SECOND - now;
            ui.ctx().request_repaint_after(Duration::from_secs_f64(left.max(0.0)));
            !card.is_answered && left > 0.0
        });
    }
}

/// A notice that stays for as long as this is called. Returns whether its button was pressed.
pub(crate) fn standing(ui: &Ui, text: &str, is_fault: bool, button: &str) -> bool {
    card(ui, text, is_fault, |ui| ui.button(button).clicked()).is_answered
}

struct Card {
    is_answered: bool,
    is_pointed_at: bool,
}

/// Draws one below those that this pass has drawn already, and above any dialog.
fn card(ui: &Ui, text: &str, is_fault: bool, answer: impl FnOnce(&mut Ui) -> bool) -> Card {
    let (palette, context, stack) = (theme::of(ui), ui.ctx(), Id::unique("notices"));
    let pass = context.cumulative_pass_nr();
    let above = context.data(|data| data.get_temp::<(u64, f32)>(stack)).filter(|(drawn, _)| *drawn == pass);
    let top = above.map_or(TOP, |(_, bottom)| bottom + 6.0);
    let (icon, colour) = if is_fault { (Icon::Warning, palette.fault) } else { (Icon::Info, palette.accent) };
    let row = |ui: &mut Ui| {
        ui.vertical(|ui| {
            ui.add_space(2.0);
            icon.show(ui, 16.0, colour);
        });
        ui.vertical(|ui| {
            ui.set_width(TEXT_WIDTH);
            ui.add_space(2.0);
            let label = ui.add(Label::new(text).wrap());
            context.accesskit_node_builder(label.id, |node| node.set_live(Live::Polite));
        });
        answer(ui)
    };
    let shown = Area::new(stack.with(text))
        .order(Order::Tooltip)
        .anchor(Align2::RIGHT_TOP, vec2(-12.0, top))
        .show(context, |ui| palette.floating().show(ui, |ui| ui.horizontal_top(row).inner).inner);
    context.data_mut(|data| data.insert_temp(stack, (pass, top + shown.response.rect.height())));
    Card { is_answered: shown.inner, is_pointed_at: shown.response.contains_pointer() }
}

#[cfg(test)]
mod tests {
    use egui_kittest::{Harness, kittest::Queryable};

    use super::*;

    #[test]
    fn news_passes_and_moves_nothing_while_an_error_stays() {
        let draw = |ui: &mut Ui, notices: &mut Notices| {
            notices.show(ui);
            ui.label("Below");
        };
        let mut harness = Harness::builder().with_step_dt(1.0).build_ui_state(draw, Notices::default());
        theme::install_fonts(&harness.ctx);
        harness.step();
        let before = harness.get_by_label("Below").rect();
        for (text, is_fault) in [("the disk is full", true), ("one", false), ("two", false), ("saved", false)] {
            harness.state_mut().add(&Notice { text: text.to_owned(), is_fault });
        }
        harness.run_steps(2);
        assert!(harness.query_by_label("Saved").is_some() && harness.query_by_label("One").is_none());
        assert_eq!(harness.get_by_label("Below").rect(), before);
        harness.run_steps(10);
        assert!(harness.query_by_label("Saved").is_none());
        assert!(harness.query_by_label("Error: The disk is full").is_some());
    }
}
