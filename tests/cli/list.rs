//! `cts list`

use std::collections::HashSet;

use serde_json::json;

use crate::support::{Run, Sandbox, start, which};

#[test]
fn a_file_in_the_project_is_shown_by_its_relative_path() {
    let (sandbox, tmux) = start();
    let api = tmux.session("api");
    let input = json!({"file_path": api.cwd.join("src/main.rs")});
    api.prompt("Work").hook("PreToolUse", json!({"tool_name": "Edit", "tool_input": input}));
    assert!(sandbox.cts(&["list"]).run().success().contains("Edit: src/main.rs"));
}

#[test]
fn a_row_has_every_public_field() {
    let (_sandbox, tmux) = start();
    let api = tmux.session("api");
    api.title("Staging").branch("main").prompt("Deploy it").ask("make deploy");

    let row = api.row();

    let expected = json!({
        "id": api.id, "agent": "claude", "state": "waiting", "reason": "permission", "detail": "Bash: make deploy",
        "name": "Staging", "note": null, "prompt": "Deploy it", "cwd": api.cwd, "branch": "main", "pane": api.pane,
        "socket": tmux.socket, "target": "home:1.0", "pid": api.pid,
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(row.get(field), Some(value), "{field}");
    }
    row["since"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
}

#[test]
fn with_no_server_and_no_state_the_list_is_empty() {
    assert_eq!(Sandbox::new().cts(&["list", "--json"]).run().success(), "[]");
}

#[test]
fn tool_activity_does_not_reorder_rows() {
    let (sandbox, tmux) = start();
    let (older, newer) = (tmux.session("older"), tmux.session("newer"));
    older.prompt("First");
    newer.prompt("Second");

    older.hook("PreToolUse", json!({"tool_name": "Read", "tool_input": {"file_path": "a.rs"}}));

    assert_eq!(sandbox.column("prompt"), ["Second", "First"]);
}

#[test]
fn with_no_locale_outside_tmux_the_list_is_whole() {
    let (sandbox, tmux) = start();
    let _api = tmux.launch("api").place(&["new-session", "-s", "請求書"]).start();

    let table = sandbox.cts(&["list"]).env_remove("LANG").run().success();

    assert!(table.contains("請求書:0.0"), "{table}");
}

#[test]
fn tmux_output_that_does_not_parse_prunes_nothing() {
    let (sandbox, tmux) = start();
    let api = tmux.waiting("api");
    let garbler = sandbox.script("bin/tmux", &format!("{} \"$@\" | tr '\\t' _", which("tmux").unwrap().display()));
    let path = format!("{}:/usr/bin:/bin", garbler.parent().unwrap().display());

    let listed = sandbox.cts(&["list", "--json"]).env("PATH", path).run().success();

    assert!(listed.contains(&api.id) && listed.contains(&api.pane), "{listed}");
    assert_eq!(api.row()["detail"], "Bash: make api");
}

#[test]
fn worktrees_under_a_long_path_and_twins_in_one_directory_can_be_told_apart() {
    let (sandbox, tmux) = start();
    let trees = (0..10).map(|n| format!("src/github.com/example/monorepo/worktrees/feature-with-a-long-name-{n}/app"));
    let _sessions: Vec<_> = trees.chain(["twin".into(), "twin".into()]).map(|dir| tmux.session(&dir)).collect();

    for width in [60, 100] {
        let picker = sandbox.picker((width, 40));

        let after_age = |line: &String| line.chars().skip("▌ ○ 10s".chars().count()).collect::<String>();
        let labels: HashSet<_> = picker.lines()[1..=12].iter().map(after_age).collect();
        assert_eq!(labels.len(), 12, "{}", picker.screen());
    }
}
