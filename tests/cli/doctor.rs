//! `cts doctor`: each broken condition gets its own cause and remedy.

use std::fs;

use nix::sys::signal::Signal;

use crate::support::{Run, Sandbox, Tmux, new_user, signal};

fn installed() -> (Sandbox, Tmux) {
    let sandbox = new_user();
    let tmux = sandbox.tmux("default");
    sandbox.cts(&["setup", "--yes"]).run().success();
    (sandbox, tmux)
}

/// Exactly one check fails.
#[track_caller]
fn assert_finds(sandbox: &Sandbox, cause: &str, remedy: &str) {
    let outcome = sandbox.cts(&["doctor"]).run();
    outcome.stdout.lines().find(|line| line.starts_with("FAIL") && line.contains(cause)).expect(&outcome.stdout);
    outcome.stdout.lines().find(|line| line.contains('→') && line.contains(remedy)).expect(&outcome.stdout);
    outcome.assert_refused("1 of the checks failed");
}

#[test]
fn a_sound_installation_passes_every_check() {
    let (sandbox, tmux) = installed();
    let _api = tmux.waiting("api");
    let said = sandbox.cts(&["doctor"]).run().success();
    assert!(said.lines().all(|line| line.starts_with("ok")), "{said}");
}

#[test]
fn no_server_and_no_session_are_not_failures() {
    let sandbox = new_user();
    sandbox.cts(&["setup", "--yes"]).run().success();
    assert_eq!(sandbox.cts(&["doctor"]).run().success().matches("not checked").count(), 2);
}

#[test]
fn an_old_tmux_is_named() {
    let sandbox = new_user();
    sandbox.cts(&["setup", "--yes"]).run().success();
    sandbox.script("bin/tmux", "echo tmux 3.1c");
    assert_finds(&sandbox, "3.1c is too old", "3.2 or later");
}

#[test]
fn a_stopped_server_is_not_taken_for_missing_keys() {
    let (sandbox, tmux) = installed();
    signal(tmux.pid, Signal::SIGSTOP);
    assert_finds(&sandbox, "does not answer", "tmux server");
}

#[test]
fn a_rebound_key_and_a_bad_option_are_named() {
    let (sandbox, tmux) = installed();
    tmux.run(&["bind-key", "B", "clock-mode"]);
    assert_finds(&sandbox, "not bound to cts: B", "cts setup");

    tmux.load_plugin();
    tmux.set("@cts_lang", "klingon");
    assert_finds(&sandbox, "klingon", "tmux.conf");
}

#[test]
fn a_missing_or_different_binary_is_named() {
    let (sandbox, _tmux) = installed();
    fs::remove_file(sandbox.home().join(".local/bin/cts")).unwrap();
    // The developer may have one on PATH.
    sandbox.script("bin/cts", "echo cts 0.0.1");
    assert_finds(&sandbox, "bin/cts, which is not cts", "cts setup");
}

#[test]
fn each_fault_in_the_settings_is_named() {
    let (sandbox, _tmux) = installed();
    for (settings, cause, remedy) in [
        (r#"{"enabledPlugins":{"cts@cts":false}}"#, "not enabled", "cts setup"),
        (r#"{"enabledPlugins":{"cts@cts":true},"disableAllHooks":true}"#, "disableAllHooks", "remove it"),
        ("{\n// mine\n}", "line 2", "correct"),
    ] {
        sandbox.write(".claude/settings.json", settings);
        assert_finds(&sandbox, cause, remedy);
    }
}

#[test]
fn a_plugin_whose_folder_is_gone_is_named() {
    let (sandbox, _tmux) = installed();
    fs::remove_dir_all(sandbox.home().join(".local/share/cts")).unwrap();
    assert_finds(&sandbox, "share/cts", "cts setup");
}

#[test]
fn sessions_without_hooks_fail_only_when_none_has_them() {
    let (sandbox, tmux) = installed();
    let _old = tmux.launch("old").without_hooks().start();
    assert_finds(&sandbox, "1 of 1 live sessions have fired no hook", "/reload-plugins");

    let _new = tmux.session("new");
    assert!(sandbox.cts(&["doctor"]).run().success().contains("1 of 2 live sessions"));
}

#[test]
fn a_state_directory_that_cannot_be_written_is_named() {
    let (sandbox, _tmux) = installed();
    fs::remove_dir_all(sandbox.state_dir()).unwrap();
    sandbox.write(sandbox.state_dir(), "a file");
    assert_finds(&sandbox, "state/cts", "XDG_STATE_HOME");
}

#[test]
fn a_missing_or_old_client_is_named() {
    let (sandbox, _tmux) = installed();
    sandbox.script("bin/claude", "exit 127");
    assert_finds(&sandbox, "was not found", "@cts_claude_command");
    sandbox.script("bin/claude", "echo '2.0.1 (Claude Code)'");
    assert_finds(&sandbox, "is older than", "claude update");
}

#[test]
fn the_hooks_last_error_is_shown() {
    let (sandbox, tmux) = installed();
    let api = tmux.session("api");
    api.hook_bytes("not json");
    assert!(sandbox.cts(&["doctor"]).run().success().contains("The hook's last errors"));
}

#[test]
fn an_id_shows_the_evidence_and_the_rule() {
    let (sandbox, tmux) = installed();
    let api = tmux.waiting("api");
    let said = sandbox.cts(&["doctor", &api.id]).run().success();
    assert!(said.contains("the status file says waiting") && said.contains("1 open requests"), "{said}");
}
