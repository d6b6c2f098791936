//! `cts run`, and the hook that holds its calls.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Run, Sandbox, Session, quote, start, wait_for, wait_until};

/// A gate at work for a session.
struct Gate {
    output: PathBuf,
}

impl Gate {
    fn hold(sandbox: &Sandbox, run: &Session, command: &str) -> Self {
        let payload =
            run.payload("PermissionRequest", json!({"tool_name": "Bash", "tool_input": {"command": command}}));
        let payload = sandbox.write(format!("{command}.json"), payload.to_string());
        let output = payload.with_extension("out");
        run.sh(&format!("{} gate <{} >{} &", quote(sandbox.binary()), quote(payload), quote(&output)));
        let record = || fs::read_to_string(run.state_file()).unwrap_or_default();
        wait_until("the call to be held", || record().contains(&format!("Bash: {command}")));
        Self { output }
    }

    fn decision(&self) -> Value {
        let read = || serde_json::from_slice::<Value>(&fs::read(&self.output).unwrap()).ok();
        wait_for("a decision", read, Option::is_some).unwrap()["hookSpecificOutput"]["decision"].clone()
    }
}

#[test]
fn each_held_call_gets_its_own_answer() {
    let sandbox = Sandbox::new();
    let run = sandbox.launch("nightly").start();
    let gates = ["one", "two"].map(|command| Gate::hold(&sandbox, run.prompt("Go"), command));
    let row = run.row();
    assert_eq!((&row["reason"], &row["detail"]), (&json!("deferred"), &json!("Bash: one")));
    let approve = || sandbox.cts(&["approve", &run.id, "--request", row["request"].as_str().unwrap()]).run();

    approve().success();
    assert_eq!(gates[0].decision(), json!({"behavior": "allow"}));
    approve().assert_refused("changed or been answered");
    assert_eq!(sandbox.cts(&["deny", &run.id]).run().success(), "Denied Bash: two");
    assert_eq!(gates[1].decision()["behavior"], "deny");
    assert_eq!(run.row()["state"], "running");
}

#[test]
fn a_killed_gate_cannot_be_approved() {
    let sandbox = Sandbox::new();
    let run = sandbox.launch("nightly").start();
    let gate = Gate::hold(&sandbox, run.prompt("Go"), "one");
    run.sh("kill -9 $!; wait $! 2>/dev/null");
    sandbox.cts(&["approve", &run.id]).run().assert_refused("not waiting");
    assert_eq!(fs::read(gate.output).unwrap(), b"");
}

#[test]
fn the_gate_of_a_killed_run_denies_and_leaves_nothing() {
    let sandbox = Sandbox::new();
    let run = sandbox.launch("nightly").start();
    let gate = Gate::hold(&sandbox, &run, "one");
    run.kill();
    assert_eq!(gate.decision()["behavior"], "deny");
    assert_eq!(fs::read_dir(sandbox.state_dir().join("sessions")).unwrap().count(), 0);
}

#[test]
fn a_gate_that_cannot_ask_denies() {
    let sandbox = Sandbox::new();
    for payload in ["", "{", r#"{"hook_event_name": "Stop", "session_id": "abc"}"#] {
        assert!(sandbox.cts(&["gate"]).run_with(payload).success().contains(r#""behavior":"deny""#), "{payload}");
    }
}

#[test]
fn run_becomes_the_client_unless_that_is_too_old() {
    let (sandbox, tmux) = start();
    let client = sandbox.write(
        "client.sh",
        r#"[ "$1" = --version ] && exec echo "$VERSION (Claude Code)"
        test -f "${1#--plugin-dir=}/hooks/hooks.json" || exit 9
        shift; printf '%s|' "$@" "$CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS"; cat; exit 7"#,
    );
    tmux.set("@cts_claude_command", &format!("sh {}", quote(client)));
    let run = |version| tmux.cts(&["run", "--", "two words", "--verbose"]).env("VERSION", version).run_with("input");

    let ran = run("2.1.268");
    assert_eq!((ran.code, &*ran.stdout), (Some(7), "-p|two words|--verbose|0|input"));
    run("2.1.267").assert_refused("2.1.268 or later");
}
