//! Bad input costs one row at most, or gives one clear line soon.

use std::time::{Duration, Instant};

use nix::sys::signal::Signal;

use crate::support::{Run, Sandbox, key, signal, start};

#[track_caller]
fn within_two_seconds<T>(work: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let result = work();
    assert!(began.elapsed() < Duration::from_secs(2), "took {:?}", began.elapsed());
    result
}

#[test]
fn a_damaged_state_file_costs_its_own_row_until_the_next_hook() {
    let (sandbox, tmux) = start();
    let (sound, damaged) = (tmux.waiting("sound"), tmux.launch("damaged").without_status().start());
    let _quiet = sandbox.hold_follow_up();

    for junk in [&b""[..], b"{\"version\":1,\"da", b"\xff\xfe\0", b"[]", b"{\"version\":999,\"data\":{}}"] {
        sandbox.write(damaged.state_file(), junk);

        assert_eq!(sandbox.column("id"), [&*sound.id]);
        assert_eq!(damaged.prompt("Again").state(), "running");
    }
}

#[test]
fn a_damaged_status_file_leaves_the_hooks_to_decide() {
    let (sandbox, tmux) = start();
    let api = tmux.waiting("api");

    for junk in ["", "{", r#"{"status":{"new":"shape"}}"#] {
        sandbox.write(api.status_file(), junk);

        assert_eq!(api.state(), "waiting");
    }
}

#[test]
fn a_stopped_server_delays_nothing_and_loses_no_row() {
    let (sandbox, tmux) = start();
    let api = tmux.waiting("api");
    let client = tmux.attach();

    signal(tmux.pid, Signal::SIGSTOP);

    within_two_seconds(|| tmux.cts(&["next"]).run()).assert_refused("does not answer");
    within_two_seconds(|| tmux.cts(&["jump", &api.id]).run()).assert_refused("does not answer");
    within_two_seconds(|| sandbox.cts(&["next", "--client", &client.name]).run()).assert_refused("does not answer");
    within_two_seconds(|| api.finish("Done."));
    for mut list in [tmux.cts(&["list"]), sandbox.cts(&["list"])] {
        assert!(within_two_seconds(|| list.run()).success().contains("Done."));
    }
}

#[test]
fn a_dead_server_gives_one_line() {
    let (sandbox, tmux) = start();
    let mut from_its_pane = tmux.cts(&["next"]);

    drop(tmux);

    within_two_seconds(|| from_its_pane.run()).assert_refused("no server running");
    within_two_seconds(|| sandbox.cts(&["next"]).run()).assert_refused("no tmux server is running");
}

#[test]
fn an_unknown_or_ambiguous_id_or_client_is_refused() {
    let (_sandbox, tmux) = start();
    let [api, _web] = ["api", "web"].map(|name| tmux.session(name));
    let _client = tmux.attach();

    for id in ["nope", "%99", "%0", "", "../x", "請求"] {
        tmux.cts(&["jump", id]).run().assert_refused("no live session matches");
    }
    tmux.cts(&["jump", "0000"]).run().assert_refused("matches 2 sessions");
    tmux.cts(&["jump", &api.id, "--client", "nobody"]).run().assert_refused("no tmux client is called nobody");
}

#[test]
fn bad_usage_exits_2() {
    let sandbox = Sandbox::new();
    for args in [&["frobnicate"][..], &["jump"], &["list", "--yaml"]] {
        assert_eq!(sandbox.cts(args).run().code, Some(2), "{args:?}");
    }
}

#[test]
fn an_error_from_a_key_stays_where_it_can_be_read() {
    for key in ["B", key::CTRL_N] {
        let (sandbox, tmux) = start();
        sandbox.write(sandbox.state_dir().join("sessions"), "a file where a directory belongs");
        // An ordinary message would be gone before anyone saw it.
        tmux.set("display-time", "1");
        let client = tmux.attach();

        client.prefix(key);

        client.wait_for("cts: could not read");
        client.wait_popup_closed();
        assert!(client.screen().contains("cts: could not read"), "{}", client.screen());
    }
}
