//! Nothing breaks the hook or the state. Every hook here is checked to be silent and to exit 0.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use nix::sys::signal::Signal;
use serde_json::json;

use crate::support::{Run, Sandbox, Session, Terminal, key, quote, signal, start};

/// A session whose state rests on hooks alone, so that no status file covers for a lost event.
fn hooked() -> (Sandbox, Session) {
    let sandbox = Sandbox::new();
    let session = sandbox.launch("api").without_status().start();
    session.prompt("Work");
    (sandbox, session)
}

/// The session's hook as a child of the test, which can then time it and signal it.
fn hook(sandbox: &Sandbox, session: &Session) -> Command {
    let mut command = sandbox.cts(&["hook"]);
    command.env("CLAUDE_PID", session.pid.to_string());
    command
}

/// An event that adds one to the row's count of subagents.
fn subagent(session: &Session, number: u32) -> String {
    session.payload("SubagentStart", json!({"agent_id": format!("agent-{number}")})).to_string()
}

fn spawn(mut hook: Command, payload: &str) -> Child {
    let mut child = hook.stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(payload.as_bytes()).unwrap();
    child
}

/// The best of several runs, since load only ever adds time.
fn fastest(mut work: impl FnMut(u32)) -> Duration {
    let time = |run| {
        let began = Instant::now();
        work(run);
        began.elapsed()
    };
    (0..5).map(time).min().unwrap()
}

#[test]
fn two_hundred_hooks_fifty_at_once_lose_no_update() {
    let (sandbox, api) = hooked();

    for batch in 0..4 {
        let waiting: Vec<_> = (0..50).map(|_| hook(&sandbox, &api).stdin(Stdio::piped()).spawn().unwrap()).collect();
        let mut running = Vec::new();
        for (number, mut child) in (batch * 50..).zip(waiting) {
            child.stdin.take().unwrap().write_all(subagent(&api, number).as_bytes()).unwrap();
            running.push(child);
        }
        assert!(running.iter_mut().all(|child| child.wait().unwrap().success()));
    }

    assert_eq!(api.row()["subagents"], 200);
}

#[test]
fn a_hook_killed_at_any_point_damages_nothing() {
    let (sandbox, api) = hooked();
    let lifetime = fastest(|_| drop(spawn(hook(&sandbox, &api), &subagent(&api, 0)).wait()));

    for step in 0..100 {
        let mut child = spawn(hook(&sandbox, &api), &subagent(&api, step));
        // This waits for nothing. It picks the point at which the hook dies.
        std::thread::sleep(lifetime * step / 80);
        child.kill().unwrap();
        child.wait().unwrap();

        assert_eq!(api.row()["prompt"], "Work");
    }
    assert_eq!(api.ask("make").state(), "waiting");
}

#[test]
fn a_holder_of_the_lock_that_never_lets_go_delays_others_little_and_loses_nothing() {
    let (sandbox, api) = hooked();
    let _quiet = sandbox.hold_follow_up();
    let holder = File::open(api.state_file()).unwrap();
    holder.lock().unwrap();

    let delay = fastest(|number| hook(&sandbox, &api).run_with(subagent(&api, number)).assert_silent());

    assert!(delay < Duration::from_millis(250), "{delay:?}");
    assert_eq!(api.row()["subagents"], 5);
    holder.unlock().unwrap();
    api.hook_bytes(subagent(&api, 5));
    assert_eq!(api.row()["subagents"], 6);
}

#[test]
fn hooks_stopped_at_any_point_lose_nothing_once_they_continue() {
    let (sandbox, api) = hooked();
    let lifetime = fastest(|_| drop(spawn(hook(&sandbox, &api), &subagent(&api, 0)).wait()));
    let stop_at = |step| {
        let child = spawn(hook(&sandbox, &api), &subagent(&api, step));
        std::thread::sleep(lifetime * step / 30);
        signal(child.id().cast_signed(), Signal::SIGSTOP);
        child
    };
    let stopped: Vec<_> = (0..40).map(stop_at).collect();

    let meanwhile = api.ask("make").state();
    for mut child in stopped {
        signal(child.id().cast_signed(), Signal::SIGCONT);
        child.wait().unwrap();
    }

    assert_eq!(meanwhile, "waiting");
    assert_eq!(api.row()["subagents"], 40);
}

#[test]
fn a_full_or_read_only_disk_keeps_the_old_state_and_recovers() {
    let sandbox = Sandbox::new();
    if !sandbox.can_unshare(&["-rm"]) {
        return;
    }
    let disk = quote(sandbox.mkdir(sandbox.state_dir()));
    let wrapper = format!(r#"exec unshare -rm sh -c "mount -t tmpfs -o size=64k disk {disk} && exec $STAND_IN""#);
    let api = sandbox.launch("api").through(&wrapper).without_status().start();
    let list = || api.output(&format!("{} list", quote(sandbox.binary())));
    let troubles = [
        (format!("cat /dev/zero >{disk}/filler"), format!("rm {disk}/filler")),
        (format!("mount -o remount,bind,ro {disk}"), format!("mount -o remount,bind,rw {disk}")),
    ];
    for (harm, mend) in troubles {
        api.prompt("Before").output(&harm);

        api.prompt("During");
        assert!(list().contains("Before"), "{harm}: {}", list());

        api.sh(&mend);
        api.prompt("After");
        assert!(list().contains("After"), "{mend}: {}", list());
    }
}

#[test]
fn a_file_size_limit_does_not_kill_the_hook() {
    let (sandbox, api) = hooked();
    let mut limited = sandbox.command("sh");
    limited.args(["-c", r#"ulimit -f 0; exec "$0" hook"#]).arg(sandbox.binary()).env("CLAUDE_PID", api.pid.to_string());

    limited.run_with(subagent(&api, 0)).assert_silent();

    assert_eq!(api.row()["prompt"], "Work");
}

#[test]
fn payloads_that_make_no_sense_change_nothing() {
    let (sandbox, api) = hooked();
    let before = sandbox.rows();
    let nested = "[".repeat(100_000);
    let wrong_types = r#"{"session_id":7,"hook_event_name":["Stop"]}"#;

    for payload in
        [&b""[..], b"\0\xff\xfe\x01", b"null", b"[]", b"{}", b"{\"a", nested.as_bytes(), wrong_types.as_bytes()]
    {
        api.hook_bytes(payload);
    }
    api.hook("AnEventOfTheFuture", json!({}));

    assert_eq!(sandbox.rows(), before);
}

#[test]
fn a_deep_or_wrongly_typed_field_costs_only_that_field() {
    let (_sandbox, api) = hooked();
    let payload = api.payload("PermissionRequest", json!({"tool_name": "Bash", "tool_input": "DEEP", "cwd": 7}));
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);

    api.hook_bytes(payload.to_string().replace("\"DEEP\"", &deep));

    assert_eq!(api.state(), "waiting");
}

#[test]
fn bad_flags_and_a_missing_home_still_exit_0() {
    let (sandbox, api) = hooked();

    sandbox.cts(&["hook", "--no-such-flag", "--help"]).run().assert_silent();
    hook(&sandbox, &api).env("HOME", "/dev/null").run_with(subagent(&api, 0)).assert_silent();
}

#[test]
fn a_session_id_that_is_a_path_writes_nowhere() {
    let (sandbox, api) = hooked();

    for id in ["../../../escaped", sandbox.home().join("escaped").to_str().unwrap(), "a/escaped"] {
        api.hook("SessionStart", json!({"session_id": id}));
    }

    assert_eq!(sandbox.command("find").args([".", "-name", "*escaped*"]).run().success(), "");
    assert_eq!(sandbox.column("id"), [&*api.id]);
}

#[test]
fn a_prompt_that_is_not_unicode_still_counts() {
    let (_sandbox, api) = hooked();
    let payload = api.payload("UserPromptSubmit", json!({"prompt": "before | after"})).to_string();
    let (head, tail) = payload.split_once('|').unwrap();

    for bad in [&br"\ud83d"[..], b"\xff\xc3"] {
        api.finish("Done.").hook_bytes([head.as_bytes(), bad, tail.as_bytes()].concat());

        let row = api.row();
        assert_eq!(row["state"], "running");
        assert_eq!(row["prompt"].as_str().unwrap().replace(char::REPLACEMENT_CHARACTER, ""), "before  after");
    }
}

#[test]
fn a_20_mb_payload_counts_and_the_state_file_stays_small() {
    let (_sandbox, api) = hooked();
    let payload = api.payload("PermissionRequest", json!({"tool_name": "Bash", "tool_input": {"command": "HUGE"}}));

    api.hook_bytes(payload.to_string().replace("HUGE", &"x".repeat(20 << 20)));

    assert_eq!(api.state(), "waiting");
    assert!(fs::metadata(api.state_file()).unwrap().len() < 8 << 10);
}

#[test]
fn a_payload_over_the_limit_is_logged_without_its_prompt() {
    let (sandbox, api) = hooked();
    let payload = api.payload("UserPromptSubmit", json!({"prompt": "HUGE"})).to_string();

    api.hook_bytes(payload.replace("HUGE", &"secret! ".repeat(8 << 20)));

    let log = fs::read_to_string(sandbox.state_dir().join("errors.log")).unwrap();
    assert!(log.contains("64 MiB") && !log.contains("secret"), "{log}");
    assert_eq!(api.row()["prompt"], "Work");
}

#[test]
fn events_still_count_after_the_clock_jumps_either_way() {
    for year in ["2001", "2099"] {
        let (sandbox, api) = hooked();
        let _quiet = sandbox.hold_follow_up();
        api.ask("make");

        // All that is on record now happened in another year.
        sandbox.edit(&api.state_file(), r#""\d{4}-\d\d-\d\dT"#, &format!("\"{year}-01-01T"));

        assert!(sandbox.cts(&["list"]).run().success().contains("waiting"));
        assert_eq!(api.finish("Done.").state(), "done");
        assert_eq!(api.prompt("More").state(), "running");
        assert_eq!(api.ask("make").state(), "waiting");
    }
}

#[test]
fn escape_sequences_and_tmux_formats_show_as_text_in_every_view() {
    let (sandbox, tmux) = start();
    let text = "\x1b]0;X\x07\u{9b}2J#(touch ran)#{pid}#[bg=red]";
    let api = sandbox.launch(text).start();
    api.title(text).branch(text).prompt(text).reply(text, 1).ask(text);
    let client = tmux.attach_with(&["attach-session", "-t", "home"], (200, 40));

    let (picker, table) = (sandbox.picker((200, 20)), Terminal::open(&sandbox.cts(&["list"]), (200, 20)));
    let json = Terminal::open(&sandbox.cts(&["list", "--json"]), (200, 40));
    json.wait_for("\"target\"");
    client.open_picker();
    client.press(key::ENTER);
    client.wait_for("it runs outside tmux");
    client.press(key::ESC);
    client.wait_popup_closed();
    // As from a key, so that the refusal and its path go to tmux's message line.
    tmux.cts(&["jump", &api.id, "--client", &client.name, "--from", "%0"]).run().assert_silent();

    for view in [&picker, &table, &json, &client] {
        view.wait_for("#(touch ran)#{pid}");
        assert!(!view.output().contains("\x1b]0;X") && !view.output().contains('\u{9b}'));
    }
    assert!(!sandbox.home().join("ran").exists());
}

#[test]
fn ten_thousand_ended_sessions_are_pruned() {
    let (sandbox, api) = hooked();
    let ended = sandbox.launch("ended").start();
    let record = fs::read_to_string(ended.state_file()).unwrap();
    ended.kill();
    for number in 0..10_000 {
        let id = format!("past-{number}");
        fs::write(
            ended.state_file().with_file_name(format!("{id}@{}.json", ended.pid)),
            record.replace(&ended.id, &id),
        )
        .unwrap();
    }

    assert_eq!(sandbox.column("id"), [&*api.id]);

    assert_eq!(fs::read_dir(sandbox.state_dir().join("sessions")).unwrap().count(), 1);
}

#[test]
fn state_is_private() {
    let (sandbox, api) = hooked();
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;

    assert_eq!(
        [sandbox.state_dir(), sandbox.state_dir().join("sessions"), api.state_file()].map(mode),
        [0o700, 0o700, 0o600]
    );
}
