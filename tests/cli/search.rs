//! The picker's query.

use avt::Pen;

use crate::support::{key, start, wait_for};

#[test]
fn each_field_is_searched_and_its_match_highlighted() {
    let (sandbox, tmux) = start();
    let _first = tmux.waiting("first");
    let target = tmux.launch("ledger").place(&["new-session", "-s", "payments"]).start();
    target.title("Quarterly report").branch("fix/rounding").ask("psql --list");
    let untitled = tmux.session("other");
    untitled.prompt("Explain the cache");
    let picker = sandbox.picker((200, 20));

    for (query, row) in [
        ("ledger", "psql"),
        ("Quarterly", "psql"),
        ("rounding", "psql"),
        ("psql", "psql"),
        ("payments", "psql"),
        ("cache", "other"),
    ] {
        picker.press(&[key::CTRL_U, query].concat());

        wait_for(&format!("{query} to be highlighted"), || picker.styled(Pen::is_underline), |shown| shown == query);
        picker.wait_selected(row);
        picker.wait_for("1/3");
    }
}

#[test]
fn the_window_name_and_a_prompt_behind_a_title_are_searched_too() {
    let (sandbox, tmux) = start();
    let (_first, target) = (tmux.waiting("first"), tmux.session("target"));
    target.title("A title").prompt("Find the zebra");
    tmux.run(&["rename-window", "-t", &target.pane, "quokka"]);
    let picker = sandbox.picker((100, 20));

    picker.press("zebra quokka");

    picker.wait_for("> zebra quokka");
    picker.wait_selected("target");
}

#[test]
fn a_query_and_enter_typed_before_the_first_frame_open_the_best_match() {
    let (sandbox, tmux) = start();
    let (_api, billing) = (tmux.waiting("api"), tmux.session("billing"));
    let client = tmux.attach();
    let gate = r#"echo held; until [ -e "$HOME/open" ]; do sleep 0.01; done; exec "$HOME/cts" "$@""#;
    std::fs::rename(sandbox.binary(), sandbox.home().join("cts")).unwrap();
    sandbox.script(sandbox.binary(), gate);
    client.prefix("B");
    client.wait_for("held");

    client.press(&["billing", key::ENTER].concat());
    client.wait_for("billing");
    sandbox.write("open", "");

    client.wait_in(&billing.pane);
}

#[test]
fn of_comparable_matches_the_waiting_one_comes_first() {
    let (sandbox, tmux) = start();
    let _sessions = [tmux.session("shop-a"), tmux.waiting("shop-frontend"), tmux.session("shop-b")];
    let picker = sandbox.picker((100, 20));

    for query in ["shop", "shp"] {
        picker.press(&[key::CTRL_U, query].concat());
        picker.wait_for(&format!("> {query} "));
        picker.wait_selected("shop-frontend");
    }
}

#[test]
fn an_exact_name_beats_scattered_letters_in_a_waiting_row() {
    let (sandbox, tmux) = start();
    let _sessions = [tmux.waiting("a-payment-integration"), tmux.session("api")];
    let picker = sandbox.picker((100, 20));

    picker.press("api");

    picker.wait_selected("○");
    picker.wait_for("a-payment-integration");
}

#[test]
fn a_query_that_matches_nothing_says_so() {
    let (sandbox, tmux) = start();
    let _api = tmux.waiting("api");
    let picker = sandbox.picker((100, 20));

    picker.press("zzz");

    picker.wait_for("Nothing matches.");
}

#[test]
fn ctrl_w_deletes_a_japanese_word_and_ctrl_y_brings_it_back() {
    let (sandbox, tmux) = start();
    let _sessions = [tmux.waiting("api"), tmux.session("請求書")];
    let picker = sandbox.picker((100, 20));
    picker.press("請求 修正する");
    picker.wait_for("Nothing matches.");

    picker.press(key::CTRL_W);

    picker.wait_gone("修正");
    picker.wait_for("> 請求");
    picker.wait_selected("請求書");
    picker.press(key::CTRL_Y);
    picker.wait_for("> 請求 修正する");
}
