//! The real program on a real desktop, checked from outside: X11 with Openbox, and Wayland with Sway.

mod screen_reader;
mod session;

use std::fs;

use screen_reader::Node;
use session::{Desktop, SCREEN, Server, wait_for};

use crate::support::Run;

const REPLY: &str = "Type a reply";

/// Pastes a line from another program and sends it, then copies the transcript to another program.
fn the_clipboard_works_both_ways(desktop: &mut Desktop) {
    let line = "Grüße an 美咲";
    wait_for("the reply to have the focus", || desktop.reader.find(REPLY).filter(Node::has_focus));
    desktop.set_clipboard(line);
    desktop.press("ctrl+v");
    wait_for("the pasted text", || desktop.reader.find(REPLY).filter(|it| it.text() == line));
    desktop.press("Return");
    wait_for("the line to be sent", || desktop.reader.find(REPLY).filter(|it| it.text().is_empty()));

    desktop.set_clipboard("something else");
    desktop.press("alt+c");
    wait_for("the transcript on the clipboard", || desktop.clipboard().contains(line).then_some(()));
    desktop.reader.wait_for("on the clipboard");
    assert_eq!(desktop.reader.wait_for(REPLY).text(), "");
}

fn a_screen_reader_gets_a_name_for_each_control(desktop: &Desktop) {
    desktop.reader.wait_for("Settings");
    let mut controls = desktop.reader.nodes("polysign");
    controls.retain(Node::is_focusable);
    assert!(controls.len() > 10, "{controls:?}");
    controls.retain(|control| !control.name.chars().any(char::is_alphanumeric));
    assert!(controls.is_empty(), "{controls:?}");
}

fn the_transcript_is_saved_through_the_systems_dialog(desktop: &Desktop) {
    let chosen = desktop.folder().join("chosen in the dialog.txt");
    desktop.press("ctrl+s");
    desktop.reader.wait_for("Browse").activate();
    let in_dialog = |what, is_wanted: fn(&Node) -> bool| {
        wait_for(what, || desktop.reader.nodes("zenity").into_iter().find(is_wanted))
    };
    in_dialog("the dialog's field", |it| it.is_editable() && it.is_showing()).set_text(chosen.to_str().unwrap());
    in_dialog("the dialog's button", |it| it.name == "OK" || it.name == "Save").activate();
    wait_for("the saved file", || fs::read_to_string(&chosen).ok().filter(|text| text.contains("Grüße")));
}

fn review_offers_to_take_a_dropped_file(desktop: &Desktop) -> bool {
    desktop.reader.wait_for("Review").activate();
    desktop.reader.wait_for("Open a recording");
    desktop.reader.find("Drop ").is_some()
}

#[test]
fn on_x11() {
    let mut desktop = Desktop::start(Server::X11);
    let ask = |desktop: &Desktop, line: &str| desktop.command("sh").args(["-c", line]).succeeds();
    let numbers = |text: String| -> Vec<u32> { text.split(|c: char| !c.is_numeric()).flat_map(str::parse).collect() };
    wait_for("the window to have the focus", || desktop.reader.find(REPLY).filter(Node::has_focus));
    let window = ask(&desktop, "xdotool getactivewindow").trim().to_owned();
    let size = numbers(ask(&desktop, &format!("xwininfo -id {window} | grep -E 'Width|Height'")));
    let frame = numbers(ask(&desktop, &format!("xprop -id {window} _NET_FRAME_EXTENTS")));
    let task_bar = 48;
    assert!(size[0] + frame[0] + frame[1] <= SCREEN[0], "{size:?} in {frame:?}");
    assert!(size[1] + frame[2] + frame[3] + task_bar <= SCREEN[1], "{size:?} in {frame:?}");

    the_clipboard_works_both_ways(&mut desktop);
    a_screen_reader_gets_a_name_for_each_control(&desktop);
    let is_on_top = || ask(&desktop, &format!("xprop -id {window} _NET_WM_STATE")).contains("_NET_WM_STATE_ABOVE");
    assert!(!is_on_top());
    for wanted in [true, false] {
        desktop.press("ctrl+m");
        wait_for("the window to change its level", || (is_on_top() == wanted).then_some(()));
    }
    the_transcript_is_saved_through_the_systems_dialog(&desktop);
    assert!(review_offers_to_take_a_dropped_file(&desktop));
}

#[test]
fn on_wayland() {
    let mut desktop = Desktop::start(Server::Wayland);
    the_clipboard_works_both_ways(&mut desktop);
    a_screen_reader_gets_a_name_for_each_control(&desktop);
    the_transcript_is_saved_through_the_systems_dialog(&desktop);
    assert!(!review_offers_to_take_a_dropped_file(&desktop));
}
