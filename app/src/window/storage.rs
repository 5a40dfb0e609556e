//! The page of the settings that says what is stored, and deletes it.

use eframe::egui::{Button, RichText, Ui};

use crate::{
    jobs::{self, Job},
    shared::{Request, Shared},
    stored::Stored,
    ui::{theme, widgets::at_right},
};

#[derive(Default)]
pub(super) struct Storage {
    /// Of each of [`Stored::ALL`].
    counts: [usize; 3],
    counting: Option<Job<[usize; 3]>>,
    /// What the user is being asked to confirm the deletion of.
    doomed: Option<Stored>,
    deleting: Vec<Job<()>>,
}

/// What it is called, and what it holds.
fn describe(kind: Stored) -> (&'static str, &'static str) {
    match kind {
        Stored::Lessons => {
            ("taught signs", "Each take's word, and the movement of the body, hands and face. No picture.")
        }
        Stored::Reviews => {
            ("reviews", "Each recording's captions and your edits, saved as you work. Not the recording.")
        }
        Stored::Settings => ("settings", "These choices, the names, and the list of recent reviews."),
    }
}

impl Storage {
    pub(super) fn count(&mut self, shared: &Shared) {
        let home = shared.home.clone();
        self.counting =
            Some(shared.files.run("count what is stored", move |(), _| Ok(Stored::ALL.map(|it| it.count(&home)))));
        self.doomed = None;
    }

    /// After any save that is waiting.
    pub(super) fn delete(&mut self, shared: &Shared, kind: Stored) {
        let home = shared.home.clone();
        self.deleting.push(shared.files.run_to_end("delete what is stored", move |()| kind.delete(&home)));
        self.count(shared);
    }

    /// Returns whether a deletion has ended.
    pub(super) fn tick(&mut self, shared: &Shared) -> bool {
        self.counts = jobs::finished(&mut self.counting).and_then(|it| shared.or_fault(it)).unwrap_or(self.counts);
        let outcomes = jobs::all_finished(&mut self.deleting);
        let has_ended = !outcomes.is_empty();
        outcomes.into_iter().filter_map(|outcome| shared.or_fault(outcome)).for_each(|()| shared.tell("Deleted."));
        has_ended
    }

    pub(super) fn show(&mut self, ui: &mut Ui, shared: &Shared) {
        ui.label("No picture or sound is ever stored. A conversation is kept only in a file that you name.");
        ui.weak(format!("These are in {}:", shared.home.display()));
        for (kind, count) in Stored::ALL.into_iter().zip(self.counts) {
            let (name, contents) = describe(kind);
            let amount = match kind {
                Stored::Lessons => format!("Takes of taught signs: {count}"),
                Stored::Reviews => format!("Reviews: {count}"),
                Stored::Settings => "Settings".to_owned(),
            };
            ui.separator();
            ui.horizontal(|ui| {
                ui.label(RichText::new(amount).font(theme::bold(13.5)));
                at_right(ui, |ui| {
                    if self.doomed != Some(kind) {
                        self.doomed =
                            ui.button(format!("Delete all {name}…")).clicked().then_some(kind).or(self.doomed);
                    } else if ui.button("Keep them").clicked() {
                        self.doomed = None;
                    } else if ui.add(Button::new(RichText::new("Delete for good").color(theme::of(ui).fault))).clicked()
                    {
                        shared.request(Request::Delete(kind));
                    }
                });
            });
            ui.weak(contents);
        }
    }
}
