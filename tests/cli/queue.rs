//! `next`, `prev` and `back`.

use crate::support::{Run, Tmux, key, start};

#[test]
fn next_visits_each_waiting_session_oldest_first_and_wraps() {
    let (_sandbox, tmux) = start();
    let [api, docs, web] = ["api", "docs", "web"].map(|name| tmux.session(name));
    for session in [&docs, &web, &api] {
        session.ask("make");
    }
    let client = tmux.attach();

    for session in [&docs, &web, &api, &docs] {
        client.prefix(key::CTRL_N);
        client.wait_in(&session.pane);
    }
}

#[test]
fn prev_walks_the_queue_backwards() {
    let (_sandbox, tmux) = start();
    let [api, docs, web] = ["api", "docs", "web"].map(|name| tmux.waiting(name));
    let client = tmux.attach();

    for session in [&web, &docs, &api, &web] {
        client.prefix(key::CTRL_P);
        client.wait_in(&session.pane);
    }
}

#[test]
fn the_queue_is_waiting_then_failed_then_done() {
    let (_sandbox, tmux) = start();
    let [done, failed, running, waiting] = ["a", "b", "c", "d"].map(|name| tmux.session(name));
    done.finish("Done.");
    failed.fail("server_error", "Overloaded");
    running.prompt("Go on");
    waiting.ask("make");
    let client = tmux.attach();

    for session in [&waiting, &failed, &done, &waiting] {
        tmux.cts(&["next"]).run().assert_silent();
        assert_eq!(client.pane(), session.pane);
    }
}

#[test]
fn next_skips_the_pane_that_the_user_is_in() {
    let (_sandbox, tmux) = start();
    let [api, web] = ["api", "web"].map(|name| tmux.waiting(name));
    tmux.select(&api.pane);
    let client = tmux.attach();

    client.prefix(key::CTRL_N);

    client.wait_in(&web.pane);
}

#[test]
fn with_nothing_queued_next_says_so_and_stays() {
    let (_sandbox, tmux) = start();
    let api = tmux.session("api");
    api.prompt("Work");
    let client = tmux.attach();

    client.prefix(key::CTRL_N);

    client.wait_for("cts: nothing is waiting");
    assert_eq!(client.pane(), Tmux::HOME);
}

#[test]
fn back_returns_and_again_goes_forth() {
    let (_sandbox, tmux) = start();
    let api = tmux.launch("api").place(&["new-session", "-s", "work"]).start();
    let client = tmux.attach();
    client.prefix(key::CTRL_CARET);
    client.wait_for("nowhere to go back to");
    tmux.cts(&["jump", &api.id]).run().assert_silent();

    for pane in [Tmux::HOME, &api.pane] {
        client.prefix(key::CTRL_CARET);
        client.wait_in(pane);
    }
}
