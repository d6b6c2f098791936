//! Approving, denying, replying, typing and killing, from the command line and in the picker.

use std::fs;
use std::process::{Child, Stdio};
use std::time::Duration;

use nix::sys::signal::Signal;
use serde_json::json;

use crate::support::{Outcome, Run, Session, Tmux, key, quote, signal, start, wait_for, wait_until, which};

const APPROVE: &str = "\x0f";
const DENY: &str = "\x18";
const REPLY: &str = "\x12";
const TYPE: &str = "\x14";
const MENU: &str = "\x13";
const RULE: &str = "────────────────────";

fn dialog(command: &str) -> String {
    let fence = "╌".repeat(20);
    format!(
        "{RULE}\n Bash command\n{fence}\n {command}\n{fence}\n Do you want to proceed?\n ❯ 1. Yes\n   \
         2. Yes, and don’t ask again for: make *\n   3. No\n esc to cancel"
    )
}

fn input_box(text: &str) -> String {
    format!("{RULE}\n❯\u{a0}{text}\n{RULE}\n")
}

/// Shows a screen, and waits until tmux has it.
fn show(tmux: &Tmux, session: &Session, screen: &str) {
    let words = |text: &str| text.split_whitespace().collect::<String>();
    session.show(screen);
    let capture = || tmux.run(&["capture-pane", "-p", "-t", &session.pane]);
    wait_for("the screen", capture, |shown| words(shown) == words(&screen.replace("\x1b[2m", "")));
}

fn ask(tmux: &Tmux, session: &Session, command: &str) -> String {
    show(tmux, session, &dialog(command));
    session.prompt("Go").ask(command).row()["request"].as_str().unwrap().to_owned()
}

fn spawn(tmux: &Tmux, args: &[&str]) -> Child {
    tmux.cts(args).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn outcome(child: Child) -> Outcome {
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

/// Input keeps its order, so once a marker has arrived, nothing earlier is still on its way.
#[track_caller]
fn assert_typed_only(tmux: &Tmux, session: &Session, typed: &str) {
    tmux.run(&["set-buffer", "<end>", ";", "paste-buffer", "-d", "-t", &session.pane]);
    session.wait_typed(&format!("{typed}<end>"));
}

/// The picker's guard is about time itself, so here there is no condition to wait for.
fn read_the_request() {
    std::thread::sleep(Duration::from_millis(1200));
}

#[test]
fn a_dialog_that_is_ahead_of_its_hook_has_no_token_and_an_answer_waits_for_it() {
    let (sandbox, tmux) = start();
    let (api, _quiet) = (tmux.session("api"), sandbox.hold_follow_up());
    show(&tmux, &api, &dialog("make"));
    let call = json!({"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "make"}});
    let line = json!({"type": "assistant", "timestamp": jiff::Timestamp::now(), "message": {"content": [call]}});
    api.prompt("Go").record(&line);
    let blocked = json!({"status": "waiting", "waitingFor": "permission prompt"});
    let row = api.status(blocked.clone()).row();
    assert_eq!((&row["detail"], &row["request"]), (&json!("Bash: make"), &json!(null)));

    // cts asks tmux for the panes after it has read the record.
    let spy = format!(r#"case $* in *list-panes*) : >~/looked ;; esac; exec {} "$@""#, quote(which("tmux").unwrap()));
    sandbox.script("bin/tmux", &spy);
    api.status(blocked);
    let answering = spawn(&tmux, &["approve", &api.id]);
    wait_until("cts to look", || sandbox.home().join("looked").exists());
    api.ask("make").wait_typed("1");
    api.show(&input_box("")).proceed();
    assert_eq!(outcome(answering).success(), "Approved Bash: make");
}

#[test]
fn an_answer_is_one_key_and_is_confirmed() {
    let (_sandbox, tmux) = start();
    for (verb, key, report) in [("approve", "1", "Approved Bash: make"), ("deny", "\x1b", "Denied Bash: make")] {
        let api = tmux.session(verb);
        let token = ask(&tmux, &api, "make");
        let answering = spawn(&tmux, &[verb, &api.id, "--request", &token]);
        api.wait_typed(key);
        api.show(&input_box("")).proceed();
        assert_eq!(outcome(answering).success(), report);
        tmux.cts(&[verb, &api.id, "--request", &token]).run().assert_refused("changed or been answered");
        assert_typed_only(&tmux, &api, key);
    }
}

#[test]
fn a_dialog_that_is_only_drawn_again_confirms_nothing() {
    let (_sandbox, tmux) = start();
    let api = tmux.session("api");
    let token = ask(&tmux, &api, "make");
    let answering = spawn(&tmux, &["approve", &api.id]);
    api.wait_typed("1");
    api.sh(r"printf '\033[2;15H1 of 2'");
    outcome(answering).assert_refused("still open");
    assert_eq!(api.row()["request"], token);
    assert_typed_only(&tmux, &api, "1");
}

#[test]
fn a_request_that_changed_or_was_answered_elsewhere_is_refused() {
    let (_sandbox, tmux) = start();
    let api = tmux.session("api");
    let token = ask(&tmux, &api, "make");
    let approve = || tmux.cts(&["approve", &api.id, "--request", &token]).run();
    api.proceed();
    approve().assert_refused("changed or been answered");
    tmux.cts(&["deny", &api.id]).run().assert_refused("not waiting");
    api.hook("PostToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "make"}}));
    assert_ne!(ask(&tmux, &api, "make"), token);
    approve().assert_refused("changed or been answered");
    assert_typed_only(&tmux, &api, "");
}

#[test]
fn only_the_dialog_of_the_request_gets_a_key() {
    let (_sandbox, tmux) = start();
    let api = tmux.session("api");
    ask(&tmux, &api, "make");
    let editing = dialog("make").replace(" ❯ 1.", "   1.").replace("   2.", " ❯ 2.");
    let screens = [
        (dialog("make; rm -r data"), "does not recognise"),
        (dialog("make").replace("1. Yes", "1. Yes, always"), "jump there"),
        (editing, "begun to answer"),
        (format!("{}\n{}", dialog("make"), input_box("half a thought")), "draft"),
        ("$".to_owned(), "does not recognise"),
    ];
    for (screen, cause) in screens {
        show(&tmux, &api, &screen);
        for verb in ["approve", "deny"] {
            tmux.cts(&[verb, &api.id]).run().assert_refused(cause);
        }
    }
    assert_typed_only(&tmux, &api, "");
}

#[test]
fn a_hidden_synchronized_pane_in_copy_mode_alone_gets_the_key() {
    let (_sandbox, tmux) = start();
    let api = tmux.session("api");
    let neighbour = tmux.launch("docs").place(&["split-window", "-h", "-t", &api.pane]).start();
    tmux.run(&["resize-pane", "-t", &neighbour.pane, "-x", "10"]);
    ask(&tmux, &api, "make");
    tmux.run(&["set-option", "-w", "-t", &api.pane, "synchronize-panes", "on"]);
    tmux.run(&["copy-mode", "-t", &api.pane, ";", "resize-pane", "-Z", "-t", &neighbour.pane]);
    let answering = spawn(&tmux, &["approve", &api.id]);
    api.wait_typed("1");
    api.show(&input_box("")).proceed();
    outcome(answering).success();
    assert_eq!(tmux.format(&api.pane, "#{pane_in_mode}#{window_zoomed_flag}"), "11");
    assert_typed_only(&tmux, &neighbour, "");
}

#[test]
fn nothing_is_typed_for_a_session_that_is_suspended_or_has_left_its_pane() {
    let (_sandbox, tmux) = start();
    let api = tmux.launch("api").through("{}; exec sleep 600").start();
    show(&tmux, &api, &input_box(""));
    let send = || tmux.cts(&["send", &api.id, "reboot"]).run();
    api.prompt("Go");
    signal(api.pid, Signal::SIGSTOP);
    wait_until("the session to stop", || api.row()["state"] == "idle");
    send().assert_refused("suspended");
    api.kill();
    send().assert_refused("kept in");
    assert_eq!(tmux.cts(&["approve", &api.pane]).run().code, Some(1));
    assert_typed_only(&tmux, &api, "");
}

#[test]
fn a_prompt_is_pasted_and_then_submitted_once() {
    let (_sandbox, tmux) = start();
    let api = tmux.session("api");
    show(&tmux, &api, &input_box("\x1b[2mTry something"));
    let sending = spawn(&tmux, &["send", &api.id, "!one; Enter #{x}\r\n請求書\\\n"]);
    let pasted = "\x1b[200~ !one; Enter #{x}\r請求書\\ \x1b[201~";
    api.wait_typed(pasted);
    api.sh(r"printf '\033[0m\033[2;3H\033[Kone'");
    api.wait_typed(&format!("{pasted}\r"));
    api.show(&input_box(""));
    outcome(sending).assert_silent();
    assert_typed_only(&tmux, &api, &format!("{pasted}\r"));
}

#[test]
fn a_dialog_that_opens_during_the_paste_gets_no_enter() {
    let (_sandbox, tmux) = start();
    let api = tmux.session("api");
    show(&tmux, &api, &input_box(""));
    let sending = spawn(&tmux, &["send", &api.id, "hello"]);
    api.wait_typed("\x1b[200~hello \x1b[201~");
    api.show(&dialog("make"));
    outcome(sending).assert_refused("not submitted");
    assert_typed_only(&tmux, &api, "\x1b[200~hello \x1b[201~");
}

#[test]
fn a_refused_prompt_is_kept() {
    let (_sandbox, tmux) = start();
    let api = tmux.session("api");
    let send = |text: &[u8]| tmux.cts(&["send", &api.id]).run_with(text);
    show(&tmux, &api, &input_box(""));
    for (text, cause) in [(&b" \n"[..], "no text"), (b"a\x1b[201~", "U+001B"), (b"\xff", "UTF-8"), (b"exit", "quits")] {
        send(text).assert_refused(cause);
    }
    show(&tmux, &api, &input_box("/\x1b[2mcompletion"));
    send(b"hello").assert_refused("draft");
    ask(&tmux, &api, "make");
    let refused = send(b"two\nlines");
    let path = refused.stderr.split_once("kept in ").unwrap().1.trim_end_matches([')', '\n']);
    assert_eq!(fs::read_to_string(path).unwrap(), "two\nlines");
    refused.assert_refused("dialog is open");
    assert_typed_only(&tmux, &api, "");
}

#[test]
fn the_picker_moves_on_and_a_held_key_does_not() {
    let (_sandbox, tmux) = start();
    let (api, docs) = (tmux.session("api"), tmux.session("docs"));
    ask(&tmux, &api, "make deploy");
    ask(&tmux, &docs, "make html");
    let client = tmux.attach();
    client.open_picker();
    client.wait_for("1. Yes");
    read_the_request();
    client.press(APPROVE);
    api.wait_typed("1");
    api.show(&input_box("")).proceed();
    client.wait_selected("make html");
    client.wait_for("1. Yes");
    read_the_request();
    client.press(&[DENY, APPROVE, APPROVE].concat());
    client.wait_for("Too quick");
    docs.wait_typed("\x1b");
    assert_typed_only(&tmux, &api, "1");
}

#[test]
fn a_key_counts_as_held_even_while_there_is_nothing_to_answer() {
    let (_sandbox, tmux) = start();
    let api = tmux.session("api");
    ask(&tmux, &api, "make deploy");
    let client = tmux.attach();
    client.open_picker();
    client.wait_for("1. Yes");
    read_the_request();

    client.press(&["@", APPROVE, key::CTRL_U, APPROVE].concat());

    client.wait_for("Too quick");
    assert_typed_only(&tmux, &api, "");
}

#[test]
fn the_picker_shows_what_the_dialog_cuts_off_before_it_approves() {
    let (_sandbox, tmux) = start();
    let api = tmux.session("api");
    show(&tmux, &api, dialog("make").split_once("╌\n").unwrap().1);
    api.prompt("Go").ask("rm -r data\nmake");
    let client = tmux.attach();
    client.open_picker();
    client.wait_for("1. Yes");
    read_the_request();
    client.press(APPROVE);
    client.wait_for("│ rm -r data");
    assert_typed_only(&tmux, &api, "");
    read_the_request();
    client.press(APPROVE);
    api.wait_typed("<end>1");
}

#[test]
fn typing_hands_over_every_key_but_the_one_that_takes_it_back() {
    let (_sandbox, tmux) = start();
    let api = tmux.session("api");
    api.show("Which colour?");
    let client = tmux.attach();
    client.open_picker();
    client.wait_for("Which colour?");
    client.press(TYPE);
    client.wait_for("Keys now go to");
    let keys = ["青;", key::DOWN, key::ENTER, APPROVE, "\x03"].concat();
    client.press(&keys);
    api.wait_typed(&keys);
    client.press(&[TYPE, "api"].concat());
    client.wait_for("> api");
    assert_typed_only(&tmux, &api, &keys);
}

#[test]
fn a_reply_that_the_picker_could_not_send_comes_back() {
    let (_sandbox, tmux) = start();
    let api = tmux.session("api");
    show(&tmux, &api, &input_box("half a thought"));
    let client = tmux.attach();
    client.open_picker();
    client.wait_for("half a thought");
    client.press(&[REPLY, "請求書を直して", key::ENTER].concat());
    client.wait_for("holds a draft");
    client.press(REPLY);
    client.wait_for("│ 請");
    assert_typed_only(&tmux, &api, "");
}

#[test]
fn the_menu_marks_copies_and_kills_only_on_a_yes() {
    let (sandbox, tmux) = start();
    let api = tmux.session("api");
    tmux.cts(&["mark", &api.id, "unread"]).run().assert_refused("no finished turn");
    api.prompt("Go").finish("All done");
    let client = tmux.attach();
    client.open_picker();
    client.wait_selected("All done");
    for (mark, state) in [("○", "idle"), ("✓", "done")] {
        client.press(&[MENU, "u"].concat());
        client.wait_selected(mark);
        assert_eq!(api.row()["state"], state);
    }
    client.press(&[MENU, "kn", MENU, "c"].concat());
    client.wait_for("Copied");
    assert_eq!(api.row()["target"], tmux.run(&["show-buffer"]));
    client.press(&[MENU, "ky"].concat());
    wait_until("the row to go", || sandbox.rows().is_empty());
}
