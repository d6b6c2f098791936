//! The two plugins' own files: how they find the binary, and their versions.

use std::fs;

use serde_json::Value;

use crate::support::{Run, Sandbox, repository};

fn read_json(path: &str) -> Value {
    serde_json::from_slice(&fs::read(repository().join(path)).unwrap()).unwrap()
}

/// Runs a hook as the Claude Code plugin wires it, with `~/bin` and `cat` as all of `PATH`.
fn fire(sandbox: &Sandbox) {
    let hooks = read_json("claude-plugin/hooks/hooks.json");
    sandbox.script("bin/cat", "exec /bin/cat");
    let mut sh = sandbox.command("/bin/sh");
    sh.args(["-c", hooks["hooks"]["Stop"][0]["hooks"][0]["command"].as_str().unwrap()]);
    sh.env("CLAUDE_PLUGIN_ROOT", sandbox.checkout().join("claude-plugin")).env("PATH", sandbox.home().join("bin"));
    sh.run_with("the payload").assert_silent();
}

#[test]
fn the_launcher_prefers_the_installed_binary_to_the_one_on_path() {
    let sandbox = Sandbox::new();
    for place in ["bin/cts", ".local/bin/cts"] {
        sandbox.script(place, &format!(r#"echo noise; echo "{place} $1 $(cat)" >"$HOME/called""#));

        fire(&sandbox);

        assert_eq!(fs::read_to_string(sandbox.home().join("called")).unwrap(), format!("{place} hook the payload\n"));
    }
}

#[test]
fn the_launcher_is_silent_with_no_binary() {
    fire(&Sandbox::new());
}

#[test]
fn the_tmux_plugin_prefers_the_checkouts_own_build() {
    let sandbox = Sandbox::new();
    sandbox.script(".local/bin/cts", "exit 1");
    let tmux = sandbox.tmux("default");

    tmux.load_plugin();

    assert!(tmux.run(&["list-keys"]).contains(sandbox.binary().to_str().unwrap()));
}

#[test]
fn the_plugin_and_the_crate_have_one_version() {
    assert_eq!(read_json("claude-plugin/.claude-plugin/plugin.json")["version"], env!("CARGO_PKG_VERSION"));
}
