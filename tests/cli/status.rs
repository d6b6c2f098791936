//! `cts status`, `#{cts_status}` and `#{cts_window}`.

use crate::support::{Run, Sandbox, Tmux, start};

fn with_formats() -> (Sandbox, Tmux) {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("default");
    for (option, value) in [
        ("status", "on"),
        ("status-interval", "0"),
        ("status-right", "<#{cts_status}>"),
        ("window-status-format", "#I(#{cts_window})"),
    ] {
        tmux.set(option, value);
    }
    tmux.load_plugin();
    (sandbox, tmux)
}

#[test]
fn counts_are_compact_and_nothing_without_sessions() {
    let (_sandbox, tmux) = start();
    tmux.cts(&["status"]).run().assert_silent();
    let (_api, _web, db) = (tmux.waiting("api"), tmux.waiting("web"), tmux.session("db"));
    db.prompt("Work");
    tmux.set("@cts_color_running", "colour208");

    assert_eq!(tmux.cts(&["status", "--plain"]).run().success(), "◆2 ⠹1");
    tmux.set("status-style", "bg=black");
    assert_eq!(tmux.cts(&["status"]).run().success(), "#[fg=magenta]◆2#[fg=default] #[fg=colour208]⠹1#[fg=default]");
}

#[test]
fn the_placeholders_follow_hooks_with_no_interval() {
    let (_sandbox, tmux) = with_formats();
    let client = tmux.attach();
    let api = tmux.session("api");
    let web = tmux.launch("web").place(&["split-window", "-d", "-t", "home:1"]).start();

    api.prompt("Work");
    client.wait_for("<⠹1 ○1>");
    client.wait_for("1(⠹)");
    web.prompt("Work").ask("make");
    client.wait_for("<◆1 ⠹1>");
    client.wait_for("1(◆)");
    web.exit();
    api.finish("Done.");
    client.wait_for("<✓1>");
    tmux.select(&api.pane);
    client.wait_for("<○1>");
    api.exit();
    client.wait_for("<>");
}

#[test]
fn an_approval_in_the_pane_clears_the_mark_though_no_hook_fires() {
    let (_sandbox, tmux) = with_formats();
    tmux.notify_by_default();
    let client = tmux.attach();
    let api = tmux.waiting("api");
    client.wait_for("needs permission");
    client.prefix("n");
    client.wait_for("<◆1>");
    api.proceed();
    client.wait_for("<⠹1>");
}

#[test]
fn a_killed_session_leaves_the_counts_at_the_next_interval() {
    let (_sandbox, tmux) = with_formats();
    tmux.set("status-interval", "1");
    let (client, api) = (tmux.attach(), tmux.session("api"));
    client.wait_for("<○1>");
    api.kill();
    client.wait_for("<>");
}

#[test]
fn other_formats_and_a_second_load_change_nothing() {
    let (sandbox, tmux) = with_formats();
    let options = || tmux.run(&["show-options", "-g", ";", "show-options", "-gw"]);
    let once = options();
    tmux.load_plugin();
    assert_eq!(options(), once);

    let plain = sandbox.tmux("plain");
    let before = plain.run(&["show-options", "-g", ";", "show-options", "-gw"]);
    plain.load_plugin();
    assert_eq!(plain.run(&["show-options", "-g", ";", "show-options", "-gw"]), before);
}

#[test]
fn a_count_has_no_colour_that_the_status_line_would_hide() {
    let (_sandbox, tmux) = start();
    let (api, web) = (tmux.session("api"), tmux.session("web"));
    api.prompt("Work").finish("Done.");
    web.prompt("Work");
    let docs = tmux.waiting("docs");
    assert_eq!(tmux.cts(&["status"]).run().success(), "#[bg=black]#[fg=magenta]◆1#[fg=default]#[bg=default] ✓1 ⠹1");
    docs.exit();
    tmux.set("status-style", "bg=black");
    assert_eq!(tmux.cts(&["status"]).run().success(), "#[fg=green]✓1#[fg=default] #[fg=blue]⠹1#[fg=default]");
}

#[test]
fn a_server_that_loads_cts_during_a_follow_up_gets_the_counts() {
    let (sandbox, tmux) = with_formats();
    let api = tmux.waiting("api");
    // A wait in view keeps the follow-up at work.
    tmux.select(&api.pane);
    let client = tmux.attach();
    client.wait_for("<◆1>");

    let late = sandbox.tmux("late");
    late.set("status-right", "<#{cts_status}>");
    late.load_plugin();
    late.attach().wait_for("<◆1>");
}
