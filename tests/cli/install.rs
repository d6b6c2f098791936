//! `cts setup` and `cts uninstall`, with a stand-in for `claude plugin`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use nix::sys::signal::Signal;

use crate::support::{Run, Sandbox, Tmux, new_user, repository, signal};

const MARK: &str = "# added by cts setup";

fn setup(sandbox: &Sandbox) -> String {
    sandbox.cts(&["setup", "--yes"]).run().success()
}

/// Every file under a directory, with its inode and bytes.
fn files(dir: &Path) -> BTreeMap<PathBuf, (u64, Vec<u8>)> {
    let entries = fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path());
    let each = |path: PathBuf| match path.is_dir() {
        true => files(&path),
        false => [(path.clone(), (path.metadata().unwrap().ino(), fs::read(&path).unwrap()))].into(),
    };
    entries.flat_map(each).collect()
}

fn tmux_settings(tmux: &Tmux) -> BTreeSet<String> {
    let all = [
        "list-keys",
        ";",
        "show-hooks",
        "-g",
        ";",
        "show-hooks",
        "-gw",
        ";",
        "show-options",
        "-g",
        ";",
        "show-options",
        "-s",
    ];
    tmux.run(&all).lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn setup_leads_to_a_working_key_with_the_checkout_gone() {
    let sandbox = new_user();
    let said = setup(&sandbox);
    assert!(said.contains("ok    plugin") && said.contains("pick a session"), "{said}");
    assert_eq!(
        files(&sandbox.home().join(".local/share/cts/claude-plugin")).len(),
        files(&repository().join("claude-plugin")).len()
    );

    let tmux = sandbox.tmux("default");
    let _api = tmux.waiting("api");
    fs::remove_dir_all(sandbox.checkout()).unwrap();
    tmux.run(&["source-file", sandbox.home().join(".tmux.conf").to_str().unwrap()]);
    let client = tmux.attach();
    client.open_picker();
    client.wait_selected("api");
}

#[test]
fn nothing_changes_without_a_yes_or_on_a_second_run() {
    let sandbox = new_user();
    let before = files(&sandbox.home());
    let asked = sandbox.cts(&["setup"]).run();
    assert!(asked.stdout.contains("add a line to ~/.tmux.conf") && asked.stderr.contains("--yes"));
    assert!(files(&sandbox.home()) == before);

    setup(&sandbox);
    let once = files(&sandbox.home());
    assert!(setup(&sandbox).contains("set up already"));
    assert!(files(&sandbox.home()) == once);
}

#[test]
fn a_linked_config_is_written_through_and_given_back_byte_for_byte() {
    for text in [&b"set -g mouse on\n"[..], b"set -g mouse on", b"# caf\xe9\r\n", b""] {
        let sandbox = new_user();
        let (real, link) = (sandbox.write("dotfiles/tmux.conf", text), sandbox.mkdir(".config/tmux").join("tmux.conf"));
        symlink(&real, &link).unwrap();

        setup(&sandbox);
        let added = String::from_utf8_lossy(&fs::read(&real).unwrap()).into_owned();
        assert!(
            added.lines().last().is_some_and(|line| line.starts_with("run-shell") && line.ends_with(MARK)),
            "{added}"
        );
        sandbox.cts(&["uninstall", "--yes"]).run().success();

        assert!(link.is_symlink() && !sandbox.home().join(".tmux.conf").exists());
        assert_eq!(fs::read(&real).unwrap(), text);
    }
}

#[test]
fn for_read_only_files_the_lines_are_printed() {
    let sandbox = new_user();
    let paths = [sandbox.write(".tmux.conf", "# mine\n"), sandbox.write(".claude/settings.json", "{}")];
    paths.iter().for_each(|path| fs::set_permissions(path, fs::Permissions::from_mode(0o444)).unwrap());

    let said = setup(&sandbox);

    assert!(said.contains(MARK) && said.contains("\"cts@cts\": true"), "{said}");
    assert_eq!(paths.map(|path| fs::read_to_string(path).unwrap()), ["# mine\n", "{}"]);
}

#[test]
fn a_config_that_loads_cts_already_gets_no_line() {
    for (text, loads) in [
        ("set -g @plugin 'someone/cts'\n", true),
        ("run ~/src/claude-tmux-switcher/plugin.tmux\n", true),
        ("set -g @plugin 'git@localhost:someone/cts.git#main'\r\n", true),
        ("bind s display-popup -E '~/.local/bin/cts'\nbind c new-window -c ~/src/claude-tmux-switcher\n", false),
        ("# run ~/cts/plugin.tmux\nset -g @cts_lang ja\nset -g @plugin 'someone/projects'\n", false),
    ] {
        let sandbox = new_user();
        let config = sandbox.write(".tmux.conf", text);
        setup(&sandbox);
        assert_eq!(fs::read_to_string(config).unwrap() == text, loads, "{text}");
    }
}

#[test]
fn the_file_that_tmux_was_started_with_gets_the_line_too() {
    let sandbox = new_user();
    setup(&sandbox);
    let (_tmux, chosen) = (sandbox.tmux("default"), sandbox.root().join("tmux.conf"));

    assert!(setup(&sandbox).contains("load cts into the running tmux server"));
    assert!(fs::read_to_string(&chosen).unwrap().contains(MARK));

    sandbox.cts(&["uninstall", "--yes"]).run().success();
    assert!(!fs::read_to_string(&chosen).unwrap().contains(MARK) && !sandbox.home().join(".tmux.conf").exists());
    assert!(!sandbox.state_dir().exists());
}

#[test]
fn uninstall_names_what_it_leaves_to_the_user() {
    let sandbox = new_user();
    sandbox.write(".tmux.conf", "set -g @plugin 'someone/cts'\n");
    setup(&sandbox);
    assert!(sandbox.cts(&["uninstall", "--yes"]).run().success().contains("~/.tmux.conf still loads cts"));
}

#[test]
fn uninstall_keeps_the_binary_while_a_stopped_server_has_keys_for_it() {
    let sandbox = new_user();
    let (tmux, installed) = (sandbox.tmux("default"), sandbox.home().join(".local/bin/cts"));
    setup(&sandbox);

    signal(tmux.pid, Signal::SIGSTOP);
    sandbox.cts(&["uninstall", "--yes"]).run().assert_refused("does not answer");
    assert!(installed.exists());

    signal(tmux.pid, Signal::SIGCONT);
    sandbox.cts(&["uninstall", "--yes"]).run().success();
    assert!(!installed.exists() && !tmux.run(&["list-keys", "-N"]).contains("cts"));
}

#[test]
fn settings_that_do_not_parse_stop_setup_and_uninstall_before_any_change() {
    let sandbox = new_user();
    for (command, text) in [("setup", "{\n// mine\n}"), ("uninstall", "{\n\"model\": ")] {
        sandbox.write(".claude/settings.json", text);
        let before = files(&sandbox.home());
        sandbox.cts(&[command, "--yes"]).run().assert_refused("at line 2");
        assert!(files(&sandbox.home()) == before);

        sandbox.write(".claude/settings.json", "\u{feff}{}");
        setup(&sandbox);
    }
}

#[test]
fn another_program_called_cts_is_left_alone() {
    let sandbox = new_user();
    sandbox.script(".local/bin/cts", "echo something else");
    sandbox.cts(&["setup", "--yes"]).run().assert_refused("some other program");
}

#[test]
fn uninstall_gives_tmux_back_and_keeps_names_until_purged() {
    let sandbox = new_user();
    let tmux = sandbox.tmux("default");
    tmux.run(&["bind-key", "b", "display-message", "it's #{mine}"]);
    tmux.run(&["set-hook", "-g", "window-linked", "display-message linked"]);
    tmux.set("status-right", "#{cts_status} %H");
    let before = tmux_settings(&tmux);
    setup(&sandbox);
    setup(&sandbox);
    let api = tmux.session("api");
    tmux.cts(&["name", &api.id, "keep me"]).run().success();
    tmux.cts(&["sidebar", "on"]).run().success();

    tmux.cts(&["uninstall", "--yes"]).run().success();

    assert_eq!(tmux_settings(&tmux).symmetric_difference(&before).collect::<Vec<_>>(), [""; 0]);
    assert_eq!(tmux.format(Tmux::HOME, "#{window_panes}"), "1");
    for gone in [".local/bin/cts", ".local/share/cts", ".local/state/cts/sessions"] {
        assert!(!sandbox.home().join(gone).exists(), "{gone}");
    }
    assert_eq!(fs::read_to_string(sandbox.home().join(".claude/settings.json")).unwrap(), "{}\n");
    assert_eq!(api.row()["name"], "keep me");

    tmux.cts(&["uninstall", "--yes", "--purge"]).run().success();
    assert!(!sandbox.state_dir().exists());
}

#[test]
fn an_upgrade_goes_by_rename_under_a_running_picker_and_sidebar() {
    let sandbox = new_user();
    let tmux = sandbox.tmux("default");
    setup(&sandbox);
    let (api, client) = (tmux.waiting("api"), tmux.attach());
    client.prefix("b");
    client.wait_for("1:api");
    client.open_picker();

    let (installed, newer) = (sandbox.home().join(".local/bin/cts"), sandbox.root().join("newer"));
    sandbox.command("sh").args(["-c", r#"cp "$0" "$1" && echo >>"$1""#]).arg(&installed).arg(&newer).run().success();
    let old_inode = installed.metadata().unwrap().ino();
    sandbox.command(&newer).args(["setup", "--yes"]).run().success();

    assert_ne!(installed.metadata().unwrap().ino(), old_inode);
    client.press("\r");
    client.wait_in(&api.pane);
    client.prefix("b");
    client.wait_for("▌");
    client.press("q");
    client.wait_gone("1:api");
}

#[test]
fn completions_and_the_man_page_offer_the_public_commands() {
    let sandbox = Sandbox::new();
    for args in [&["completions", "bash"][..], &["completions", "zsh"], &["completions", "fish"], &["man"]] {
        let text = sandbox.cts(args).run().success();
        assert!(text.contains("snapshot") && text.contains("purge") && !text.contains("lacks"), "{args:?}");
        assert!(!text.contains("arrange"), "{args:?}");
    }
}
