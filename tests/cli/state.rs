//! Who is listed, and in what state.

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::support::{Run, key, signal, start, wait_for, which};

#[test]
fn a_session_is_listed_whatever_its_process_is_called() {
    let (sandbox, tmux) = start();
    for name in [".claude-wrapped", "node", "2.1.34", "a) b (c"] {
        let program = sandbox.home().join(name);
        std::os::unix::fs::symlink(which("dash").unwrap_or("/bin/sh".into()), &program).unwrap();

        let session = tmux.launch("api").shell(program.to_str().unwrap()).start();

        assert_eq!(session.row()["pane"], session.pane, "{name}");
    }
}

#[test]
fn a_session_is_listed_whatever_started_it() {
    let (_sandbox, tmux) = start();
    let script =
        if cfg!(target_os = "linux") { r#"script -qc "$STAND_IN" /dev/null"# } else { "script -q /dev/null {}" };
    for wrapper in [r#"bash -lc "$STAND_IN; true""#, script] {
        let session = tmux.launch("api").through(wrapper).start();

        let row = session.row();

        assert_eq!((&row["pane"], &row["pid"]), (&json!(session.pane), &json!(session.pid)), "{wrapper}");
    }
}

#[test]
fn a_session_that_exits_or_is_killed_is_gone_at_once() {
    let (sandbox, tmux) = start();
    let [exited, killed] = ["a", "b"].map(|name| tmux.launch(name).through("{}; exec sh").start());

    exited.ask("make").exit();
    killed.ask("make").kill();

    assert_eq!(sandbox.rows(), [Value::Null; 0]);
    assert!(!exited.state_file().exists() && !killed.state_file().exists());
}

#[test]
#[cfg(target_os = "linux")]
fn a_reused_pid_brings_no_session_back() {
    let (sandbox, tmux) = start();
    let api = tmux.waiting("api");
    let client = tmux.attach();
    let _quiet = sandbox.hold_follow_up();

    // The files now tell of an earlier holder of this live pid.
    sandbox.edit(&api.state_file(), r#""start":\d+"#, r#""start":1"#);
    sandbox.edit(&api.status_file(), r#""procStart":"\d+""#, r#""procStart":"1""#);

    client.prefix(key::CTRL_N);
    client.wait_for("nothing is waiting");
    assert_eq!(sandbox.rows(), [Value::Null; 0]);
    sandbox.picker((80, 20)).wait_for("No live Claude Code sessions.");
}

#[test]
fn a_suspended_turn_is_idle_until_it_continues() {
    let (sandbox, _tmux) = start();
    let api = sandbox.launch("api").start();
    api.prompt("Work");

    for (sent, state) in [(Signal::SIGSTOP, "idle"), (Signal::SIGCONT, "running")] {
        signal(api.pid, sent);
        wait_for(state, || api.state(), |found| found == state);
    }
}

#[test]
fn a_session_from_before_the_installation_has_its_true_state_and_pane() {
    let (_sandbox, tmux) = start();
    let api = tmux.launch("api").without_hooks().start();

    assert_eq!(api.row()["pane"], api.pane);
    assert_eq!(api.prompt("Work").state(), "running");
    assert_eq!(api.ask("make").state(), "waiting");
}

#[test]
fn hooks_alone_follow_a_turn() {
    let (_sandbox, tmux) = start();
    let api = tmux.launch("api").without_status().start();

    assert_eq!(api.state(), "idle");
    assert_eq!(api.prompt("Work").state(), "running");
    assert_eq!(api.ask("make").state(), "waiting");
    assert_eq!(api.finish("Done.").state(), "done");
}

#[test]
fn one_list_shows_two_accounts() {
    let (sandbox, tmux) = start();
    let (personal, work) = (tmux.waiting("personal"), tmux.launch("work").account(".claude-work").start());

    // Only that account's status file tells of the approval.
    work.ask("make").proceed();

    assert_eq!(sandbox.column("id"), [&*personal.id, &work.id]);
    assert_eq!(sandbox.column("state"), ["waiting", "running"]);
}

#[test]
fn a_hook_that_names_no_pane_gets_none_though_a_shell_shares_its_directory() {
    let (sandbox, tmux) = start();
    let api = sandbox.launch("api").start();
    tmux.run(&["new-window", "-d", "-c", api.cwd.to_str().unwrap()]);

    assert_eq!(api.ask("make").row()["pane"], Value::Null);
}

#[test]
fn a_pid_from_another_namespace_is_not_taken_for_a_local_one() {
    let (sandbox, tmux) = start();
    if !sandbox.can_unshare(&["-rpf", "--mount-proc"]) {
        return;
    }
    let contained = tmux.launch("api").through("unshare -rpf --mount-proc --kill-child {}").start();
    assert_eq!(contained.pid, 1);

    let row = contained.ask("make").row();

    assert_eq!((&row["state"], &row["pid"]), (&json!("waiting"), &Value::Null));
    assert_eq!(contained.proceed().state(), "running");
}

#[test]
fn a_late_notification_does_not_reopen_a_wait_and_repeats_keep_its_age() {
    let (_sandbox, tmux) = start();
    for api in [tmux.session("api"), tmux.launch("api").without_status().start()] {
        let notify = || api.hook("Notification", json!({"notification_type": "permission_prompt"}));
        let call = json!({"tool_name": "Bash", "tool_input": {"command": "make"}});
        let since = api.prompt("Work").ask("make").row()["since"].take();

        assert_eq!(notify().hook("PermissionRequest", call.clone()).row()["since"], since);

        api.proceed().hook("PostToolUse", call);
        assert_eq!(notify().state(), "running");
    }
}

#[test]
fn a_row_keeps_its_name_and_directory_wherever_tools_and_subagents_go() {
    let (_sandbox, tmux) = start();
    for api in [tmux.session("api"), tmux.launch("api").without_status().start()] {
        api.title("The parent").prompt("Work");

        api.hook("PostToolUse", json!({"cwd": "/usr", "tool_name": "Bash", "tool_input": {"command": "cd /usr"}}));
        api.hook("SubagentStart", json!({"cwd": "/etc", "agent_id": "a1", "agent_type": "Explore"}));

        let row = api.row();
        assert_eq!([&row["name"], &row["cwd"], &row["subagents"]], [&json!("The parent"), &json!(api.cwd), &json!(1)]);
    }
}

#[test]
fn a_turn_that_leaves_a_server_running_is_done_with_a_marker() {
    let (sandbox, tmux) = start();
    let api = tmux.session("api");

    api.prompt("Serve").hook("Stop", json!({"background_tasks": [{"id": "b1", "type": "shell"}]}));
    api.status(json!({"status": "shell"}));

    assert_eq!(api.state(), "done");
    assert!(sandbox.cts(&["list"]).run().success().contains("[1 shell]"));
}

#[test]
fn a_usage_limit_is_a_failure_with_its_cause_and_is_queued() {
    let (_sandbox, tmux) = start();
    let api = tmux.session("api");
    let client = tmux.attach();

    let row = api.prompt("Work").fail("rate_limit", "You've hit your limit").row();

    assert_eq!([&row["state"], &row["detail"]], ["failed", "rate_limit: You've hit your limit"]);
    client.prefix(key::CTRL_N);
    client.wait_in(&api.pane);
}

#[test]
fn context_use_goes_by_the_reported_window_and_falls_after_a_compaction() {
    let (_sandbox, tmux) = start();
    let api = tmux.session("api");
    api.hook("SessionStart", json!({"context_window": {"context_window_size": 1_000_000}}));

    assert_eq!(api.reply("Read it all.", 300_000).row()["context"], 30);

    api.record(&json!({"type": "system", "subtype": "compact_boundary", "compactMetadata": {"postTokens": 20_000}}));
    assert_eq!(api.hook("SessionStart", json!({"source": "compact"})).row()["context"], 2);
}
