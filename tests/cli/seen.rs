//! A finished turn is seen once its pane has been on an attached client's screen.

use crate::support::{Run, Session, Tmux, start, wait_for};

/// Waits for the work that follows a turn's hook, which flags the pane if it is out of view.
fn wait_flagged(tmux: &Tmux, session: &Session, flag: &str) {
    wait_for("the pane's flag", || tmux.format(&session.pane, "#{@cts_unseen}"), |found| found == flag);
}

#[test]
fn a_turn_that_ends_in_view_stays_seen_after_the_user_leaves() {
    let (_sandbox, tmux) = start();
    let api = tmux.session("api");
    tmux.select(&api.pane);
    let _client = tmux.attach();

    api.prompt("Work").finish("Done.");
    // Listing would itself take note, so this watches the file.
    wait_for("the note", || std::fs::read_to_string(api.state_file()).unwrap(), |state| state.contains("\"seen\":\""));
    tmux.select(Tmux::HOME);

    assert_eq!(api.state(), "idle");
}

#[test]
fn a_brief_visit_with_plain_tmux_keys_counts() {
    let (_sandbox, tmux) = start();
    let api = tmux.session("api");
    let client = tmux.attach();
    api.prompt("Work").finish("Done.");
    wait_flagged(&tmux, &api, "1");

    api.show("the finished turn");
    client.prefix("n");
    client.wait_for("the finished turn");
    client.prefix("p");

    wait_flagged(&tmux, &api, "");
    client.wait_in(Tmux::HOME);
    assert_eq!(api.state(), "idle");
}

#[test]
fn a_pane_hidden_by_zoom_is_unseen_until_the_zoom_ends() {
    let (_sandbox, tmux) = start();
    let api = tmux.launch("api").place(&["split-window", "-t", Tmux::HOME]).start();
    tmux.run(&["resize-pane", "-Z", "-t", Tmux::HOME]);
    let client = tmux.attach();
    api.prompt("Work").finish("Done.");
    wait_flagged(&tmux, &api, "1");
    assert_eq!(api.state(), "done");

    client.prefix("z");

    wait_flagged(&tmux, &api, "");
    assert_eq!(api.state(), "idle");
}

#[test]
fn the_current_pane_of_a_detached_session_is_unseen_until_a_client_attaches() {
    let (_sandbox, tmux) = start();
    let api = tmux.session("api");
    tmux.select(&api.pane);
    api.prompt("Work").finish("Done.");
    assert_eq!(api.state(), "done");

    let _client = tmux.attach();

    wait_flagged(&tmux, &api, "");
    assert_eq!(api.state(), "idle");
}

#[test]
fn seeing_one_turn_does_not_cover_the_next() {
    let (_sandbox, tmux) = start();
    let api = tmux.session("api");
    let _client = tmux.attach();
    api.prompt("Work").finish("Done.");
    tmux.cts(&["jump", &api.id]).run().assert_silent();
    tmux.cts(&["back"]).run().assert_silent();
    assert_eq!(api.state(), "idle");
    wait_flagged(&tmux, &api, "");

    api.prompt("More").finish("Done again.");

    assert_eq!(api.state(), "done");
}

#[test]
fn a_seen_failure_keeps_its_mark_but_leaves_the_queue() {
    let (_sandbox, tmux) = start();
    let api = tmux.session("api");
    api.prompt("Work").fail("server_error", "Overloaded");
    let client = tmux.attach();
    tmux.cts(&["next"]).run().assert_silent();
    tmux.cts(&["back"]).run().assert_silent();

    assert_eq!(tmux.cts(&["next"]).run().stderr, "cts: nothing is waiting\n");
    assert_eq!(client.pane(), Tmux::HOME);
    assert_eq!(api.state(), "failed");
}

#[test]
fn seeing_never_clears_waiting() {
    let (_sandbox, tmux) = start();
    let api = tmux.waiting("api");
    let _client = tmux.attach();

    tmux.cts(&["next"]).run().assert_silent();

    assert_eq!(api.state(), "waiting");
}
