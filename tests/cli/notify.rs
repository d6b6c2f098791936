//! Notifications.

use std::fs;

use serde_json::json;

use crate::support::{Sandbox, Session, Tmux, start, wait_for, wait_until};

fn by_default() -> (Sandbox, Tmux) {
    let (sandbox, tmux) = start();
    tmux.notify_by_default();
    (sandbox, tmux)
}

/// A server whose notifications go to a file, one line each.
fn with_desktop() -> (Sandbox, Tmux) {
    let sandbox = Sandbox::new();
    for program in ["notify-send", "osascript"] {
        sandbox.script(
            format!("bin/{program}"),
            r#"while [ "$1" != -- ]; do shift; done; printf '%s|%s\n' "$2" "$3" >>"$HOME/told""#,
        );
    }
    let tmux = sandbox.tmux("default");
    tmux.set("@cts_notify", "os");
    tmux.load_plugin();
    (sandbox, tmux)
}

/// All that has been told, once nothing more can follow.
fn told(sandbox: &Sandbox, count: usize) -> Vec<String> {
    let lines = || {
        fs::read_to_string(sandbox.home().join("told"))
            .unwrap_or_default()
            .lines()
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    wait_for("the notifications", lines, |lines| lines.len() >= count);
    let turn = fs::File::open(sandbox.state_dir().join("locks/follow")).unwrap();
    wait_until("the follow-up to end", || turn.try_lock().is_ok());
    turn.unlock().unwrap();
    lines()
}

/// Brings about one notification, which proves that any before it would have come.
fn assert_nobody_was_told(sandbox: &Sandbox, witness: &Session) {
    witness.prompt("Work").finish("Witnessed.");
    assert_eq!(told(sandbox, 1), ["✓ witness: done|Witnessed."]);
}

#[test]
fn a_hidden_wait_rings_marks_its_window_and_swallows_no_key() {
    let (_sandbox, tmux) = by_default();
    tmux.set("status", "on");
    let (api, web) = (tmux.session("api"), tmux.session("web"));
    tmux.select(&web.pane);
    let client = tmux.attach();

    api.prompt("Work").ask("echo #{pid} #[fg=red] 100%s");
    client.wait_for("api: needs permission · Bash: echo #{pid} # [fg=red] 100%s");
    wait_until("the bell", || tmux.format(&api.pane, "#{window_bell_flag}") == "1" && client.output().contains('\x07'));
    client.press("x");
    web.wait_typed("x");
}

#[test]
fn a_client_in_another_tmux_session_hears_the_bell_too() {
    let (_sandbox, tmux) = by_default();
    let api = tmux.launch("api").place(&["new-session", "-d"]).start();
    let client = tmux.attach();
    api.prompt("Work").fail("rate_limit", "Out of tokens");
    client.wait_for("api: failed");
    assert!(client.output().contains('\x07'));
}

#[test]
fn each_wait_and_each_end_is_told_once_as_data() {
    let (sandbox, tmux) = with_desktop();
    let api = tmux.session("api");
    api.prompt("Work").ask("echo $(id) \"x\"");
    told(&sandbox, 1);
    api.hook("Notification", json!({"notification_type": "permission_prompt"}));
    api.proceed().finish("Done.");
    assert_eq!(told(&sandbox, 2), ["◆ api: needs permission|Bash: echo $(id) \"x\"", "✓ api: done|Done."]);
}

#[test]
fn a_burst_is_one_message() {
    let (sandbox, tmux) = with_desktop();
    let sessions = ["a", "b", "c"].map(|name| tmux.session(name));
    // Holding the follow-up's turn makes the burst one however slow this machine is.
    let turn = sandbox.hold_follow_up();
    for session in &sessions {
        session.prompt("Work").ask("make");
    }
    // Closing it is not enough while another test's child, between fork and exec, shares the file.
    turn.unlock().unwrap();
    sessions[0].hook("Notification", json!({"notification_type": "permission_prompt"}));
    assert_eq!(told(&sandbox, 1), ["3 sessions need you|◆ a (Bash: make), ◆ b (Bash: make), ◆ c (Bash: make)"]);
}

#[test]
fn a_pane_in_view_tells_nobody() {
    let (sandbox, tmux) = with_desktop();
    let (api, witness) = (tmux.session("api"), tmux.session("witness"));
    tmux.select(&api.pane);
    let _client = tmux.attach();
    api.prompt("Work").ask("make");
    assert_nobody_was_told(&sandbox, &witness);
}

#[test]
fn a_stop_with_a_subagent_at_work_tells_nobody() {
    let (sandbox, tmux) = with_desktop();
    let (api, witness) = (tmux.session("api"), tmux.session("witness"));
    api.prompt("Work").hook("Stop", json!({"background_tasks": [{"id": "a1", "type": "subagent"}]}));
    assert_nobody_was_told(&sandbox, &witness);
}

#[test]
fn the_follow_up_ends_by_itself_when_the_server_is_stopped() {
    let (sandbox, tmux) = with_desktop();
    let api = tmux.session("api");
    crate::support::signal(tmux.pid, nix::sys::signal::Signal::SIGSTOP);
    api.prompt("Work").ask("make");
    wait_for("the note", || fs::read_to_string(api.state_file()).unwrap(), |state| state.contains("\"told\":\""));
    assert_eq!(told(&sandbox, 0), [""; 0]);
}

#[test]
fn a_message_costs_the_command_prompt_and_the_picker_no_key() {
    let (_sandbox, tmux) = by_default();
    tmux.set("status", "on");
    let (api, web, client) = (tmux.session("api"), tmux.session("web"), tmux.attach());
    client.prefix(":");
    client.wait_until("the prompt", |lines| lines.last().is_some_and(|line| line == ":"));
    client.press("set -g @typed ab");
    client.wait_for("@typed ab");
    api.prompt("Work").ask("make");
    client.wait_for("api: needs permission");
    client.press("cd\r");
    wait_until("the command", || tmux.format("home:", "#{@typed}") == "abcd");

    client.open_picker();
    web.prompt("Work").ask("make");
    client.wait_for("web: needs permission");
    client.press("web");
    client.wait_for("> web");
}

#[test]
fn a_client_of_another_server_is_told_too() {
    let (sandbox, tmux) = by_default();
    let other = sandbox.tmux("other");
    other.notify_by_default();
    other.load_plugin();
    let (api, client) = (tmux.session("api"), other.attach());
    api.prompt("Work").ask("make");
    client.wait_for("api: needs permission");
}
