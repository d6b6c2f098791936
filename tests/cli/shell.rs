//! `cts pick` and `cts jump`, typed into a shell.

use crate::support::{Run, Sandbox, Terminal, key, quote, start};

#[test]
fn inside_tmux_the_picker_switches_this_client() {
    let (sandbox, tmux) = start();
    let api = tmux.launch("api").place(&["new-session", "-s", "work"]).start();
    let _web = tmux.waiting("web");
    let client = tmux.attach();

    client.press(&format!("{} pick api{}", quote(sandbox.binary()), key::ENTER));
    client.wait_selected("api");
    client.press(key::ENTER);

    client.wait_in(&api.pane);
}

#[test]
fn outside_tmux_the_picker_attaches() {
    let (sandbox, tmux) = start();
    let api = tmux.waiting("api");
    let picker = sandbox.picker((100, 20));

    picker.press(key::ENTER);

    tmux.wait_for_client(&picker, &api.pane);
}

#[test]
fn outside_tmux_jump_attaches() {
    let (sandbox, tmux) = start();
    let api = tmux.waiting("api");

    let terminal = Terminal::open(&sandbox.cts(&["jump", &api.id]), (100, 20));

    tmux.wait_for_client(&terminal, &api.pane);
}

#[test]
fn with_no_server_the_picker_opens_and_esc_exits_0() {
    let sandbox = Sandbox::new();
    let picker = Terminal::open(&sandbox.cts(&[]), (100, 20));
    picker.wait_for("No live Claude Code sessions.");

    picker.press(key::ESC);

    assert_eq!(picker.wait_exit(), 0);
}

#[test]
fn with_no_terminal_the_picker_points_to_the_list() {
    Sandbox::new().cts(&["pick"]).run().assert_refused("cts list");
}

#[test]
fn a_japanese_locale_gives_japanese() {
    Sandbox::new().cts(&["pick"]).env("LANG", "ja_JP.UTF-8").run().assert_refused("端末が必要です");
}
