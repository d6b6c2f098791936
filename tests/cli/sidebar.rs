//! The sidebar.

use crate::support::{Run, Tmux, key, start, wait_for, wait_until};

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
