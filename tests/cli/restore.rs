//! Resume, restore and snapshots, and the stored formats that they depend on.

use std::fs;

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::history::{ended, fake_client, user};
use crate::support::{Run, Sandbox, Session, Terminal, Tmux, key, repository, signal, start, wait_for, wait_until};

/// Gives a session a conversation, and lets cts note where it sits.
fn talk(session: Session) -> Session {
    session.prompt("hello").record(&user("hello")).finish("done").row();
    session
}

/// Ends everything with no warning, and starts a new server.
fn crash(tmux: Tmux, sessions: &[&Session]) -> Tmux {
    let sandbox = tmux.sandbox.clone();
    signal(tmux.pid, Signal::SIGKILL);
    sessions.iter().for_each(|session| session.kill());
    wait_until("the server to end", || tmux.command(&["has-session"]).run().stderr.contains("no server running"));
    drop(tmux);
    let tmux = sandbox.tmux("default");
    fake_client(&tmux);
    tmux
}

/// Waits for the client to have been run so many times, and returns how, sorted.
#[track_caller]
fn runs(sandbox: &Sandbox, count: usize) -> Vec<String> {
    let read = || fs::read_to_string(sandbox.home().join("runs")).unwrap_or_default();
    let mut runs: Vec<_> =
        wait_for("runs", read, |runs| runs.lines().count() == count).lines().map(Into::into).collect();
    runs.sort();
    runs
}

/// The tmux session of each pane that resumes a conversation.
fn resumed_in(tmux: &Tmux) -> Vec<String> {
    let panes = tmux.run(&["list-panes", "-aF", "#{?#{m:*--resume*,#{pane_start_command}},#{session_name},}"]);
    panes.lines().filter(|name| !name.is_empty()).map(Into::into).collect()
}

#[test]
fn resume_starts_a_conversation_once_in_its_directory() {
    let (sandbox, tmux) = start();
    fake_client(&tmux);
    ended(&sandbox, "a", "it's #{here} 請求;", &[user("hello")]);
    let client = tmux.attach();
    for _ in 0..2 {
        tmux.cts(&["resume", "a"]).env("CLAUDE_CONFIG_DIR", "/elsewhere").run().assert_silent();
    }
    client.wait_for("ran [--resume a] in it's #{here} 請求; as []");
    assert_eq!(resumed_in(&tmux), ["home"]);
}

#[test]
fn resume_goes_to_a_live_conversation() {
    let (_sandbox, tmux) = start();
    let (api, client) = (talk(tmux.session("api")), tmux.attach());
    tmux.cts(&["resume", &api.id]).run().assert_silent();
    client.wait_in(&api.pane);
    assert!(resumed_in(&tmux).is_empty());
}

#[test]
fn a_client_that_fails_leaves_its_words_on_screen() {
    let (sandbox, tmux) = start();
    tmux.set("@cts_claude_command", "no-such-claude");
    ended(&sandbox, "a", "p", &[user("hello")]);
    let client = tmux.attach();
    tmux.cts(&["resume", "a"]).run().assert_silent();
    client.wait_for("no-such-claude");
    client.wait_for("Press Enter to close.");
}

#[test]
fn resume_names_what_has_vanished() {
    let (sandbox, tmux) = start();
    let transcript = ended(&sandbox, "a", "p", &[user("hello")]);
    fs::remove_dir(sandbox.home().join("p")).unwrap();
    tmux.cts(&["resume", "a"]).run().assert_refused("its directory, ~/p, is gone");
    fs::remove_file(transcript).unwrap();
    tmux.cts(&["resume", "a"]).run().assert_refused("transcript may have been deleted");
}

#[test]
fn restore_shows_its_plan_asks_and_is_safe_to_repeat() {
    let (sandbox, tmux) = start();
    let odd = r"a\b $x #1";
    let one = talk(tmux.launch("api").place(&["new-session", "-s", &odd.replace('#', "##")]).start());
    let two = talk(tmux.launch("api").account(".work").place(&["new-window", "-t", "$1:"]).start());
    let (name, unused) = (tmux.format(&one.pane, "#{session_name}"), tmux.session("unused"));
    let tmux = crash(tmux, &[&one, &two, &unused]);

    assert_eq!(tmux.cts(&["restore", "--dry-run"]).run().success().matches("resume ").count(), 2);
    tmux.cts(&["restore"]).run().assert_refused("--yes");
    let answer = |answer: &str| {
        let terminal = Terminal::open(&tmux.cts(&["restore"]), (100, 24));
        terminal.wait_for("Resume 2 of them?");
        terminal.press(&[answer, key::ENTER].concat());
        assert_eq!(terminal.wait_exit(), 0, "{}", terminal.screen());
    };
    answer("");
    assert!(resumed_in(&tmux).is_empty());
    answer("y");
    assert!(tmux.cts(&["restore", "--yes"]).run().success().ends_with("Nothing to restore."));

    assert_eq!(resumed_in(&tmux), [&*name, &*name]);
    let run = |session: &Session, account| format!("ran [--resume {}] in api as [{account}]", session.id);
    assert_eq!(runs(&sandbox, 2), [run(&one, ""), run(&two, ".work")]);
}

#[test]
fn a_session_that_cannot_come_back_does_not_stop_the_others() {
    let (sandbox, tmux) = start();
    let [moved, deleted, fine] = ["moved", "deleted", "fine"].map(|name| talk(tmux.session(name)));
    let tmux = crash(tmux, &[&moved, &deleted, &fine]);
    fs::remove_dir(&moved.cwd).unwrap();
    fs::remove_file(&deleted.transcript).unwrap();

    let outcome = tmux.cts(&["restore", "--yes"]).run();
    assert!(["its directory", "its transcript", "Resumed 1 of 3"].iter().all(|text| outcome.stdout.contains(text)));
    outcome.assert_refused("could not be restored");
    assert!(runs(&sandbox, 1)[0].contains(&fine.id));
    tmux.cts(&["restore", "--forget"]).run().assert_silent();
    assert_eq!(tmux.cts(&["restore"]).run().success(), "Nothing to restore.");
}

#[test]
fn a_session_that_its_server_outlived_stays_ended() {
    let (_sandbox, tmux) = start();
    talk(tmux.session("exited")).exit();
    // The real client too outlives its pane, and keeps its status file, while the hook runs.
    let closed = talk(tmux.launch("closed").through("trap '' HUP; exec {}").start());
    tmux.run(&["kill-pane", "-t", &closed.pane]);
    closed.hook("SessionEnd", json!({"reason": "other"}));
    wait_until("the hook's own look at the server", || !closed.state_file().exists());
    let tmux = crash(tmux, &[&closed]);
    assert_eq!(tmux.cts(&["restore"]).run().success(), "Nothing to restore.");
}

#[test]
#[cfg(target_os = "linux")]
fn a_reboot_that_changes_the_pid_namespace_leaves_no_ghost() {
    if fs::read("/etc/machine-id").unwrap_or_default().is_empty() {
        return crate::support::skip("this machine has no id");
    }
    let (sandbox, tmux) = start();
    let api = talk(tmux.launch("api").without_status().start());
    let tmux = crash(tmux, &[&api]);
    // On a slow machine, a hook's late survey may have dealt with the record already.
    let Ok(record) = fs::read_to_string(api.state_file()) else { return };
    sandbox.write(api.state_file(), record.replace("pid:[", "pid:[1").replace(r#""boot":""#, r#""boot":"earlier"#));
    assert!(tmux.cts(&["restore", "--dry-run"]).run().success().starts_with("resume"));
}

#[test]
fn a_conversation_left_by_clear_is_not_restored() {
    let (_sandbox, tmux) = start();
    let api = talk(tmux.session("api"));
    let next = json!({"session_id": "next", "transcript_path": api.transcript.with_file_name("next.jsonl")});
    // The status file names the old conversation a little longer.
    api.hook("SessionEnd", json!({"reason": "clear"})).row();
    api.hook("UserPromptSubmit", next.clone());
    fs::copy(&api.transcript, next["transcript_path"].as_str().unwrap()).unwrap();
    let tmux = crash(tmux, &[&api]);
    let plan = tmux.cts(&["restore", "--dry-run"]).run().success();
    assert!(plan.starts_with("resume  next") && plan.lines().count() == 1, "{plan}");
}

#[test]
fn snapshots_are_saved_listed_restored_and_removed() {
    let (sandbox, tmux) = start();
    fake_client(&tmux);
    let name = "../金曜 set";
    tmux.cts(&["snapshot", "save", name]).run().assert_refused("no live session");
    let [api, _web] = ["api", "web"].map(|name| talk(tmux.session(name)));
    tmux.cts(&["snapshot", "save", name]).run().success();
    assert!(tmux.cts(&["snapshot", "list"]).run().success().starts_with("../金曜 set  2 sessions"));
    api.exit();
    assert!(tmux.cts(&["restore", name, "-y"]).run().success().ends_with("Resumed 1 of 2."));
    assert!(runs(&sandbox, 1)[0].contains(&api.id));
    tmux.cts(&["snapshot", "rm", name]).run().assert_silent();
    tmux.cts(&["restore", name]).run().assert_refused("no snapshot");
}

/// These files are as version 1 wrote them, before a reboot. They are never to be edited: a new
/// field needs a default, and a new version a folder of its own.
#[test]
fn state_from_the_first_release_opens_whole() {
    let sandbox = Sandbox::new();
    for shelf in fs::read_dir(repository().join("tests/stored/v1")).unwrap().map(Result::unwrap) {
        for file in fs::read_dir(shelf.path()).unwrap().map(Result::unwrap) {
            // A lost session is offered only for a while.
            let text = fs::read_to_string(file.path()).unwrap().replace("@NOW@", &jiff::Timestamp::now().to_string());
            let text = text.replace("/home/user", &sandbox.home().to_string_lossy());
            sandbox.write(sandbox.state_dir().join(shelf.file_name()).join(file.file_name()), text);
        }
    }
    for (id, dir) in [("aaaa", "api"), ("bbbb", "web")] {
        let written = ended(&sandbox, id, dir, &[user("hello")]);
        fs::rename(written, sandbox.mkdir(".work/projects/p").join(format!("{id}.jsonl"))).unwrap();
    }
    let plan = "resume  aaaa work:0 · ~/api · 請求書\nresume  bbbb work:1 · ~/web · Fix the header";
    assert_eq!(sandbox.cts(&["restore", "--dry-run"]).run().success(), plan);
    assert_eq!(sandbox.cts(&["restore", "friday", "--dry-run"]).run().success(), plan);
    let found: Value = serde_json::from_str(&sandbox.cts(&["search", "請求書", "--json"]).run().success()).unwrap();
    assert_eq!((&found[0]["id"], &found[0]["note"]), (&json!("aaaa"), &json!("Ask finance")));
}
