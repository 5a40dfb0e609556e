//! The window, through the labels that a screen reader gets. A file a feature: its tests run on a script, but for
//! those with "real" in their names.

mod conversation;
mod driver;
mod kiosk;
mod released;
mod review;
mod script;
mod teaching;

use std::{fs, process::Command};

use eframe::egui::{Key, Modifiers, accesskit::Role};
use egui_kittest::kittest::{NodeT, Queryable};
use polysign_pipeline::source::camera;
use script::Script;
use tempfile::tempdir;

use crate::support::{Run, assert_says, polysign};

#[test]
fn the_real_window_opens_on_the_camera_or_else_the_demo() {
    let folder = tempdir().unwrap();
    let script = r#""$0" 2>log & timeout 60 xdotool search --sync --onlyvisible --name '^Polysign$' && sleep 2 && kill $! && ! wait $!"#;
    let mut command = Command::new("xvfb-run");
    command.args(["--auto-servernum", "sh", "-c", script, env!("CARGO_BIN_EXE_polysign")]);
    command.current_dir(folder.path()).env("POLYSIGN_HOME", folder.path()).env_remove("WAYLAND_DISPLAY").succeeds();
    let log = fs::read_to_string(folder.path().join("log")).unwrap();
    assert_eq!(log.contains("Showing the demo: no camera was found"), camera::list().is_empty(), "{log}");
}

#[test]
fn with_no_display_the_window_says_so() {
    let error = polysign("--demo").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").fails().1;
    assert_says(&error, "cannot open a window");
}

#[test]
fn settings_outlast_the_window_and_damaged_ones_are_set_aside() {
    let home = tempdir().unwrap();
    let mut app = Script::demo().open(home.path(), &["--demo"], None);
    app.click("Understood");
    app.press(Modifiers::COMMAND, Key::Plus);
    app.click("Settings");
    app.click("High contrast");
    drop(app);
    let mut app = Script::demo().open(home.path(), &["--demo"], None);
    app.click("Settings");
    assert!(!app.shows("does not replace an interpreter"));
    assert_eq!(app.0.get_by_role_and_label(Role::Slider, "Caption size").accesskit_node().numeric_value(), Some(44.0));
    assert_eq!(app.0.ctx.global_style().visuals.panel_fill, eframe::egui::Color32::BLACK);
    drop(app);

    fs::write(home.path().join("settings.json"), "{\"format\": 1, \"theme\": ").unwrap();
    assert!(Script::demo().open(home.path(), &["--demo"], None).shows("settings.json: it is damaged"));
    assert!(home.path().join("settings.json.damaged-1").exists());
}

#[test]
fn every_control_has_a_name_and_takes_the_keyboards_focus() {
    let home = tempdir().unwrap();
    let mut app = Script::demo().open(home.path(), &["--demo", "--mode", "review"], None);
    app.wait_for("Who want");
    app.press(Modifiers::ALT, Key::ArrowRight);
    for key in [Key::Num2, Key::Num1, Key::Comma, Key::K, Key::T] {
        app.press(Modifiers::NONE, Key::Escape);
        app.press(Modifiers::COMMAND, key);
        let roles =
            [Role::Button, Role::TextInput, Role::ComboBox, Role::CheckBox, Role::RadioButton, Role::SpinButton];
        let controls: Vec<_> =
            app.0.query_all_by(|node| roles.contains(&node.role())).map(|node| node.accesskit_node()).collect();
        assert!(controls.len() > 15);
        for control in controls.iter().filter(|control| !control.is_disabled()) {
            let is_named =
                control.label().is_some_and(|label| !label.is_empty()) || control.labelled_by().next().is_some();
            assert!(
                is_named && control.data().supports_action(eframe::egui::accesskit::Action::Focus),
                "{:?}",
                control.data()
            );
        }
    }
}

#[test]
fn the_settings_say_what_is_stored_and_delete_it_when_that_is_confirmed() {
    let home = tempdir().unwrap();
    let mut app = Script::demo().open(home.path(), &["--demo", "--mode", "review"], None);
    let files = || fs::read_dir(home.path().join("reviews")).into_iter().flatten().flatten();
    let reviews = || files().filter(|file| file.file_name().to_string_lossy().contains(".polysign")).count();
    app.wait_for("Who want");
    app.wait_until("the review's file", |_| reviews() > 0);
    app.click("Settings");
    app.click("What is stored");
    app.click("Delete all reviews");
    assert!(reviews() > 0);
    app.click("Delete for good");
    app.wait_for("Deleted");
    app.click("Delete all settings");
    app.click("Delete for good");
    drop(app);
    assert_eq!((reviews(), home.path().join("settings.json").exists()), (0, false));
}
