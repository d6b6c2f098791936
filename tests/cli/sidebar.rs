//! The sidebar.

use crate::support::{Run, Sandbox, Terminal, Tmux, key, quote, start, wait_for, wait_until, which};

fn turn(tmux: &Tmux, switch: &str) {
    tmux.cts(&["sidebar", switch]).run().assert_silent();
}

/// The left edge, width and lack of height of each sidebar of a window.
fn sidebars(tmux: &Tmux, window: &str) -> String {
    let shape = "#{pane_left} #{pane_width} #{e|-:#{window_height},#{pane_height}}";
    tmux.run(&["list-panes", "-t", window, "-f", "#{@cts_sidebar_pane}", "-F", shape])
}

#[track_caller]
fn wait_sidebar(tmux: &Tmux, window: &str, shape: &str) {
    wait_for("the sidebar", || sidebars(tmux, window), |found| found == shape);
}

fn resize(tmux: &Tmux, width: &str) {
    tmux.run(&["resize-window", "-t", "home:", "-x", width, "-y", "40"]);
}

fn layout(tmux: &Tmux) -> String {
    tmux.format(Tmux::HOME, "#{window_layout} #{P:#{?pane_active,#{pane_id},}} #{window_zoomed_flag}")
}

fn split_unevenly(tmux: &Tmux) {
    resize(tmux, "120");
    for (way, size) in [("-h", "71"), ("-v", "13"), ("-h", "23"), ("-hb", "7")] {
        tmux.run(&["split-window", way, "-l", size, "-t", "home:"]);
    }
}

#[test]
fn the_key_opens_then_focuses_then_closes() {
    let (_sandbox, tmux) = start();
    tmux.run(&["new-session", "-ds", "other"]);
    let api = tmux.waiting("api");
    let client = tmux.attach();

    client.prefix("b");
    client.wait_for("1:api");
    for window in [Tmux::HOME, "other:", &api.pane] {
        wait_sidebar(&tmux, window, "0 34 0");
    }
    assert_eq!(client.pane(), Tmux::HOME);

    client.prefix("b");
    client.wait_for("▌");
    client.prefix("b");
    client.wait_gone("1:api");
    client.wait_in(Tmux::HOME);
    wait_sidebar(&tmux, "other:", "");
}

#[test]
fn rows_are_grouped_in_tmux_order_and_follow_changes() {
    let (_sandbox, tmux) = start();
    let web = tmux.launch("web").place(&["new-session", "-d", "-s", "alpha"]).start();
    let api = tmux.session("api");
    api.branch("main").prompt("Fix the login").reply("On it", 100_000);
    tmux.select(&api.pane);
    let client = tmux.attach();
    turn(&tmux, "on");

    assert!(client.wait_for("0:web") < client.wait_for("1:api"));
    assert_eq!(client.wait_for(" alpha") + 1, client.wait_for("0:web"));
    assert_eq!(client.wait_for("▸"), client.wait_for("1:api"));
    client.wait_until("the second line", |lines| {
        lines.iter().any(|line| line.contains("Fix the login") && line.contains("main"))
    });
    for frame in ["⠋", "⠼", "⠇"] {
        client.wait_for(frame);
    }
    web.prompt("Go").ask("make");
    client.wait_for("Bash: make");
    web.kill();
    client.wait_gone("0:web");
}

#[test]
fn keys_and_clicks_lead_to_sessions() {
    let (_sandbox, tmux) = start();
    tmux.set("mouse", "on");
    let (api, web, db) = (tmux.session("api"), tmux.waiting("web"), tmux.session("db"));
    let client = tmux.attach();
    turn(&tmux, "on");

    for (keys, session) in [("G", &db), ("gj", &web), ("Gkk", &api), ("n", &web), ("gp", &web)] {
        client.prefix("b");
        client.wait_for("▌");
        client.press(&format!("{keys}{}", key::ENTER));
        client.wait_in(&session.pane);
        tmux.run(&["select-window", "-t", Tmux::HOME]);
        client.wait_in(Tmux::HOME);
        client.wait_gone("▌");
    }
    client.click(client.wait_for("3:db"), 1);
    client.wait_in(&db.pane);

    client.prefix("b");
    client.wait_for("▌");
    client.press("/");
    client.wait_for("tab history");
    client.press(key::ESC);
    client.wait_popup_closed();
    client.prefix("b");
    client.wait_for("▌");
    client.press("q");
    wait_sidebar(&tmux, Tmux::HOME, "");
}

#[test]
fn a_long_list_scrolls() {
    let (_sandbox, tmux) = start();
    tmux.set("@cts_help", "off");
    let _sessions = ["a", "b", "c", "d", "e", "f", "last"].map(|name| tmux.session(name));
    let client = tmux.attach_with(&["attach-session", "-t", "home"], (100, 10));
    turn(&tmux, "on");
    client.wait_for("↓");
    assert!(!client.screen().contains("7:last") && !client.screen().contains("j/k"));

    client.prefix("b");
    client.wait_for("▌");
    client.press("G");
    client.wait_for("7:last");
}

#[test]
fn closing_gives_the_layout_back_exactly_even_after_resizes() {
    let (_sandbox, tmux) = start();
    split_unevenly(&tmux);
    let before = layout(&tmux);
    for width in ["120", "77", "200"] {
        turn(&tmux, "on");
        for width in [width, "120"] {
            resize(&tmux, width);
            wait_sidebar(&tmux, "home:", "0 34 0");
        }
        turn(&tmux, "off");
        assert_eq!(layout(&tmux), before);
    }
}

#[test]
fn a_zoomed_window_stays_zoomed() {
    let (_sandbox, tmux) = start();
    split_unevenly(&tmux);
    tmux.run(&["resize-pane", "-Z", "-t", "home:"]);
    let before = layout(&tmux);
    let focus = || tmux.format("home:", "#{pane_id} #{window_zoomed_flag}");
    let zoomed = focus();

    turn(&tmux, "on");
    assert_eq!((focus(), sidebars(&tmux, "home:").as_str()), (zoomed, "0 34 0"));
    turn(&tmux, "off");
    assert_eq!(layout(&tmux), before);
}

#[test]
fn panes_split_meanwhile_share_the_room_that_comes_free() {
    let (_sandbox, tmux) = start();
    resize(&tmux, "120");
    turn(&tmux, "on");
    tmux.run(&["split-window", "-h", "-t", Tmux::HOME]);
    turn(&tmux, "off");
    let widths = tmux.run(&["list-panes", "-t", "home:", "-F", "#{pane_width}"]);
    assert!(["59\n60", "60\n59"].contains(&widths.as_str()), "{widths}");
}

#[test]
fn it_returns_to_its_place_when_the_user_rearranges_the_window() {
    let (_sandbox, tmux) = start();
    split_unevenly(&tmux);
    turn(&tmux, "on");
    for command in [
        &["select-layout", "-t", "home:", "tiled"][..],
        &["swap-pane", "-s", "home:.0", "-t", "home:.3"],
        &["kill-pane", "-t", "home:.0"],
    ] {
        tmux.run(command);
        wait_sidebar(&tmux, "home:", "0 34 0");
        assert_eq!(tmux.format("home:", "#{window_panes}"), "6");
    }
}

#[test]
fn it_comes_with_new_windows_and_goes_with_their_last_real_pane() {
    let (_sandbox, tmux) = start();
    tmux.set("@cts_default", "on");
    tmux.set("@cts_width", "28");
    tmux.load_plugin();
    tmux.load_plugin();
    wait_sidebar(&tmux, "home:", "0 28 0");

    for new in [&["new-window", "-dPF", "#{pane_id}"][..], &["new-session", "-dPF", "#{pane_id}"]] {
        let pane = tmux.run(new);
        wait_sidebar(&tmux, &pane, "0 28 0");
        tmux.run(&["send-keys", "-t", &pane, "exit", "Enter"]);
        wait_until("the window to close", || tmux.run(&["list-windows", "-a"]).lines().count() == 1);
    }

    turn(&tmux, "off");
    tmux.load_plugin();
    assert_eq!(sidebars(&tmux, "home:"), "");
}

#[test]
fn a_narrow_window_does_without_until_it_widens() {
    let (_sandbox, tmux) = start();
    turn(&tmux, "on");
    for (width, shape) in [("40", ""), ("100", "0 34 0")] {
        resize(&tmux, width);
        wait_sidebar(&tmux, "home:", shape);
    }
}

#[test]
fn a_hidden_sidebar_draws_nothing_until_it_comes_into_view() {
    let (_sandbox, tmux) = start();
    let api = tmux.waiting("api");
    tmux.run(&["set-option", "-w", "-t", &api.pane, "synchronize-panes", "on"]);
    let client = tmux.attach();
    turn(&tmux, "on");
    client.wait_for("1:api");
    let hidden = || tmux.run(&["capture-pane", "-p", "-t", "home:1.0"]);
    assert_eq!(hidden(), "");

    client.prefix("n");
    wait_for("the sidebar to wake", hidden, |screen| screen.contains("1:api"));
    assert_eq!(api.typed(), "");
}

/// The window's own panes, in order, with the active one starred.
fn own_panes(tmux: &Tmux) -> String {
    let format = "#{pane_id}#{?pane_active,*,} #{pane_width}x#{pane_height}";
    tmux.run(&["list-panes", "-t", "home:", "-f", "#{?@cts_sidebar_pane,0,1}", "-F", format])
}

#[test]
fn rotating_and_swapping_do_what_they_would_without_it() {
    let (sandbox, tmux) = start();
    let plain = sandbox.tmux("plain");
    [&tmux, &plain].into_iter().for_each(split_unevenly);
    for command in [&["rotate-window", "-t", "home:"][..], &["swap-pane", "-s", "%1", "-t", "%3"]] {
        turn(&tmux, "on");
        plain.run(command);
        tmux.run(command);
        turn(&tmux, "off");
        assert_eq!(own_panes(&tmux).replace('*', ""), own_panes(&plain).replace('*', ""), "{command:?}");
    }
}

#[test]
fn dragging_its_border_moves_no_other() {
    let (_sandbox, tmux) = start();
    split_unevenly(&tmux);
    let before = layout(&tmux);
    turn(&tmux, "on");
    for width in ["45", "20", "50"] {
        tmux.run(&["resize-pane", "-t", "home:.0", "-x", width]);
        wait_sidebar(&tmux, "home:", "0 34 0");
    }
    turn(&tmux, "off");
    assert_eq!(layout(&tmux), before);
}

#[test]
fn a_pane_that_closes_does_not_leave_the_focus_in_it() {
    let (_sandbox, tmux) = start();
    let other = tmux.run(&["split-window", "-dhPF", "#{pane_id}", "-t", "home:"]);
    let client = tmux.attach();
    turn(&tmux, "on");
    tmux.run(&["select-pane", "-t", "home:.0", ";", "select-pane", "-t", Tmux::HOME]);
    client.press("exit\r");
    client.wait_in(&other);
}

#[test]
fn a_respawned_window_lives_on() {
    let (_sandbox, tmux) = start();
    let client = tmux.attach();
    turn(&tmux, "on");
    for program in [&[][..], &["sh"]] {
        tmux.run(&[&["respawn-window", "-k", "-t", "home:"], program].concat());
        turn(&tmux, "on");
        wait_sidebar(&tmux, "home:", "0 34 0");
        client.press(&format!("echo $((4200 + {}))\r", program.len()));
        client.wait_for(&format!("420{}", program.len()));
    }
}

#[test]
fn a_program_that_replaces_it_gets_no_key_from_cts() {
    let (sandbox, tmux) = start();
    let _client = tmux.attach();
    turn(&tmux, "on");
    let pane = tmux.format("home:.0", "#{pane_id}");
    // Holds off the arrangement that would notice the change.
    let lock = std::fs::File::open(sandbox.state_dir().join(format!("locks/sidebar-{}", tmux.pid))).unwrap();
    lock.lock().unwrap();

    tmux.run(&["respawn-pane", "-k", "-t", &pane, "exec cat >~/typed"]);
    tmux.select(&pane);
    tmux.run(&["send-keys", "-t", &pane, "marker", "Enter"]);

    let typed = || std::fs::read_to_string(sandbox.home().join("typed")).unwrap_or_default();
    assert_eq!(wait_for("the line", typed, |typed| typed.contains("marker")), "marker\n");
}

#[test]
fn one_that_is_killed_comes_back_despite_remain_on_exit() {
    let (_sandbox, tmux) = start();
    tmux.set("remain-on-exit", "on");
    turn(&tmux, "on");
    let pid = || tmux.format("home:.0", "#{?@cts_sidebar_pane,#{pane_pid},}");
    let first = pid();
    crate::support::signal(first.parse().unwrap(), nix::sys::signal::Signal::SIGKILL);
    wait_for("another sidebar", pid, |pid| !pid.is_empty() && *pid != first);
}

#[test]
fn copy_mode_gets_no_key_from_cts_and_the_sidebar_wakes_after_it() {
    let (_sandbox, tmux) = start();
    let _api = tmux.waiting("api");
    tmux.run(&["bind-key", "-T", "copy-mode", "C-l", "set-option", "-g", "@pressed", "1"]);
    turn(&tmux, "on");
    tmux.run(&["copy-mode", "-t", "home:0.0"]);
    let client = tmux.attach();
    turn(&tmux, "on");
    tmux.run(&["send-keys", "-X", "-t", "home:0.0", "cancel"]);
    client.wait_for("1:api");
    assert_eq!(tmux.format("home:", "#{@pressed}"), "");
}

#[test]
fn a_reload_reaches_the_open_sidebars() {
    let (_sandbox, tmux) = start();
    let client = tmux.attach();
    turn(&tmux, "on");
    client.wait_for("No live sessions.");
    tmux.set("@cts_lang", "ja");
    tmux.load_plugin();
    client.wait_for("閉じる");
}

#[test]
fn it_opens_from_a_configuration_whatever_the_path_and_the_shell() {
    let sandbox = Sandbox::new();
    let checkout = sandbox.root().join("it's #1 (100%) #{x}");
    sandbox.make_checkout(&checkout);
    let config = format!(
        "set -g default-shell {}\nset -g @cts_default on\nset -gw pane-base-index 1\nset -gw pane-border-status top
set -g status-right '<#{{cts_status}}>'\nset -g status-interval 1\nset-hook -g window-linked 'set -g @mine 1'\nrun-shell {}\n",
        quote(which("fish").unwrap_or("/bin/sh".into())),
        quote(quote(checkout.join("plugin.tmux")).replace('#', "##")),
    );
    let tmux = Tmux::start_with(&sandbox, "default", &config);
    wait_sidebar(&tmux, "home:", "0 34 1");
    let (api, client) = (tmux.session("api"), tmux.attach());
    wait_sidebar(&tmux, &api.pane, "0 34 1");
    client.wait_for("1:api");
    client.wait_for("<○1>");
    api.kill();
    client.wait_for("<>");
    assert_eq!(tmux.format("home:", "#{@mine}"), "1");
}

#[test]
fn grouped_sessions_and_clients_of_two_sizes_share_one_sidebar_a_window() {
    let (_sandbox, tmux) = start();
    let api = tmux.waiting("api");
    let large = tmux.attach();
    let small = tmux.attach_with(&["new-session", "-t", "home", "-s", "twin"], (80, 20));
    turn(&tmux, "on");
    small.prefix("n");
    small.wait_in(&api.pane);
    for client in [&large, &small].map(|client| client as &Terminal) {
        client.wait_for("1:api");
    }
    for window in [Tmux::HOME, &api.pane] {
        wait_sidebar(&tmux, window, "0 34 0");
    }
}

#[test]
fn it_outlives_an_upgrade_and_a_detach() {
    let (sandbox, tmux) = start();
    let (api, client) = (tmux.session("api"), tmux.attach());
    turn(&tmux, "on");
    client.wait_for("1:api");
    let new = sandbox.root().join("new");
    sandbox.command("cp").arg(sandbox.binary()).arg(&new).run().success();
    std::fs::rename(new, sandbox.binary()).unwrap();
    client.prefix("d");
    client.wait_exit();

    api.prompt("\x1b]0;x\x07#[fg=red]").ask("make");
    let client = tmux.attach();
    client.wait_for("Bash: make");
    client.prefix("b");
    client.wait_for("▌");
    client.press("q");
    wait_sidebar(&tmux, Tmux::HOME, "");
}

#[test]
fn what_is_opened_from_it_starts_in_the_directory_of_its_window() {
    let (sandbox, tmux) = start();
    let dir = sandbox.mkdir("a #{b};");
    let pane =
        tmux.run(&["new-window", "-dPF", "#{pane_id}", "-c", &format!("{}/a ##{{b}};/", sandbox.home().display())]);
    let wait_dir = |pane: &str| {
        wait_for(
            "the directory",
            || tmux.format(pane, "#{pane_current_path}"),
            |found| dir == std::path::Path::new(found),
        )
    };
    wait_dir(&pane);
    turn(&tmux, "on");
    wait_dir("home:1.0");
}

#[test]
fn quick_presses_of_the_key_are_taken_in_turn() {
    let (_sandbox, tmux) = start();
    split_unevenly(&tmux);
    let (client, before) = (tmux.attach(), layout(&tmux));
    tmux.run(&["bind-key", "e", "set-option", "-g", "@ended", "1"]);
    "bbbbbbbbbe".chars().for_each(|key| client.prefix(&key.to_string()));
    wait_until("the last key", || tmux.format("home:", "#{@ended}") == "1");
    assert_eq!(layout(&tmux), before);
}
