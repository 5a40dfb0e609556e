//! Works the window as a person would. The benchmarks use it too.

use std::{
    path::Path,
    thread,
    time::{Duration, Instant},
};

use clap::Parser;
use eframe::egui::{Event, Key, Modifiers};
use egui_kittest::{
    Harness,
    kittest::{NodeT, Queryable},
};
use polysign::{
    cli::Cli,
    window::{Launch, Options, Window},
};

pub struct App(pub Harness<'static, Window>);

impl App {
    /// On the real models.
    pub fn open(home: &Path, args: &[&str]) -> Self {
        Self::with(home, args, |_| {})
    }

    pub fn with(home: &Path, args: &[&str], change: impl FnOnce(&mut Options)) -> Self {
        Self::launched(home, args, change, |_| {})
    }

    pub fn launched(
        home: &Path,
        args: &[&str],
        change: impl FnOnce(&mut Options),
        prepare: impl FnOnce(&mut Launch),
    ) -> Self {
        let args = Cli::parse_from([&["polysign"], args].concat()).window;
        let mut options = args.options();
        change(&mut options);
        let mut launch = Launch::new(options, home.to_owned()).unwrap();
        prepare(&mut launch);
        let harness = Harness::builder().with_size([1280.0, 720.0]).with_step_dt(0.02);
        Self(harness.build_eframe(|creation| Window::new(&creation.egui_ctx, launch, args.kiosk)))
    }

    pub fn shows(&self, text: &str) -> bool {
        self.0.query_all_by_label_contains(text).next().is_some()
    }

    #[track_caller]
    pub fn wait_until(&mut self, what: &str, mut is_done: impl FnMut(&Self) -> bool) {
        let started = Instant::now();
        while !is_done(self) {
            if started.elapsed() > Duration::from_secs(90) {
                let nodes = self.0.query_all_by(|_| true).map(|node| node.accesskit_node());
                panic!(
                    "{what:?} never came; there is {:?}",
                    nodes.filter_map(|it| it.label().or(it.value())).collect::<Vec<_>>()
                );
            }
            thread::sleep(Duration::from_millis(15));
            self.0.step();
        }
    }

    #[track_caller]
    pub fn wait_for(&mut self, text: &str) {
        self.wait_until(text, |app| app.shows(text));
    }

    /// Presses the last control whose name starts so, as a screen reader does.
    #[track_caller]
    pub fn click(&mut self, label: &str) {
        let is_it =
            |node: &egui_kittest::kittest::AccessKitNode<'_>| node.label().is_some_and(|own| own.starts_with(label));
        self.wait_until(label, |app| app.0.query_all_by(is_it).next().is_some());
        let exact = self.0.query_all_by_label(label).rfind(|node| is_it(&node.accesskit_node()));
        exact.or(self.0.query_all_by(is_it).next_back()).unwrap().click_accesskit();
        self.0.run_steps(3);
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.0.run_steps(3);
    }

    /// So that what the window then asks of the system can be seen in its output.
    pub fn press_for_one_frame(&mut self, modifiers: Modifiers, key: Key) {
        self.0.input_mut().events.push(Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers });
        self.0.step();
    }

    /// Replaces what a field holds, and presses Enter.
    pub fn enter(&mut self, label: &str, text: &str) {
        self.0.get_by_label(label).focus();
        self.0.run_steps(2);
        self.press(Modifiers::COMMAND, Key::A);
        self.0.get_by_label(label).type_text(text);
        self.press(Modifiers::NONE, Key::Enter);
    }
}
