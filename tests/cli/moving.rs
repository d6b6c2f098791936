//! Which client moves, and where it lands.

use crate::support::{Run, Sandbox, Terminal, Tmux, key, skip, start, wait_for, which};

#[test]
fn only_the_client_that_opened_the_picker_moves() {
    let (_sandbox, tmux) = start();
    let api = tmux.launch("api").place(&["new-session", "-s", "work"]).start();
    let (mine, other) = (tmux.attach(), tmux.attach());

    mine.open_picker();
    other.press("typed by the other");
    other.wait_for("typed by the other");
    mine.press(key::ENTER);

    mine.wait_in(&api.pane);
    assert_eq!(other.pane(), Tmux::HOME);
    assert!(!other.output().contains("close"));
}

#[test]
fn a_named_client_moves_and_no_other() {
    let (sandbox, tmux) = start();
    let api = tmux.launch("api").place(&["new-session", "-s", "work"]).start();
    let (named, other) = (tmux.attach(), tmux.attach());

    sandbox.cts(&["jump", &api.id, "--client", &named.name]).run().assert_silent();

    assert_eq!([named.pane(), other.pane()], [&api.pane, Tmux::HOME]);
}

#[test]
fn jump_takes_an_id_a_prefix_or_a_pane() {
    let (_sandbox, tmux) = start();
    let [api, docs, web] = ["api", "docs", "web"].map(|name| tmux.session(name));
    let client = tmux.attach();

    for (id, pane) in [(&*api.id, &api.pane), (&docs.id[..8], &docs.pane), (&web.pane, &web.pane)] {
        tmux.cts(&["jump", id]).run().assert_silent();
        assert_eq!(client.pane(), *pane);
    }
}

#[test]
fn a_client_of_a_grouped_session_stays_in_it() {
    let (sandbox, tmux) = start();
    let api = tmux.waiting("api");
    let (twin, other) = (tmux.attach_with(&["new-session", "-t", "home", "-s", "twin"], (120, 40)), tmux.attach());
    assert_eq!(sandbox.column("pane"), [&*api.pane]);

    twin.prefix(key::CTRL_N);

    twin.wait_in(&api.pane);
    assert_eq!(twin.format("#{session_name}"), "twin");
    assert_eq!(other.pane(), Tmux::HOME);
}

#[test]
fn a_linked_window_is_one_row_and_is_entered_in_the_clients_own_session() {
    let (sandbox, tmux) = start();
    let api = tmux.launch("api").place(&["new-session", "-s", "work"]).start();
    tmux.run(&["link-window", "-d", "-s", &api.pane, "-t", "home:5"]);
    let (client, _in_work) = (tmux.attach(), tmux.attach_with(&["attach-session", "-t", "work"], (120, 40)));
    assert_eq!(sandbox.column("pane"), [&*api.pane]);

    tmux.cts(&["jump", &api.id]).run().assert_silent();

    assert_eq!(client.format("#{session_name} #{pane_id}"), format!("home {}", api.pane));
}

#[test]
fn the_picker_previews_and_enters_a_pane_on_its_own_server() {
    let (sandbox, tmux) = start();
    let other = sandbox.tmux("other");
    let (near, far) = (tmux.session("near"), other.waiting("far"));
    assert_eq!(near.pane, far.pane);
    near.show("on the first server");
    far.show("on the second server");
    let client = tmux.attach();

    client.open_picker();
    client.wait_for("on the second server");
    client.press(key::ENTER);

    other.wait_for_client(&client, &far.pane);
    assert_eq!(sandbox.column("socket"), [other.socket.to_str().unwrap(), tmux.socket.to_str().unwrap()]);
}

#[test]
fn next_stays_on_its_own_server() {
    let (sandbox, tmux) = start();
    let other = sandbox.tmux("other");
    let _sessions = (tmux.session("near"), other.waiting("far"));
    let client = tmux.attach();

    client.prefix(key::CTRL_N);

    client.wait_for("nothing is waiting on this tmux server");
    assert_eq!(client.pane(), Tmux::HOME);
}

#[test]
fn a_pane_id_reused_by_a_restarted_server_is_not_the_old_sessions() {
    let (sandbox, tmux) = start();
    let survivor = tmux.launch("survivor").through("trap '' HUP; exec {} </dev/null").start();
    survivor.ask("make");
    drop(tmux);
    let tmux = sandbox.tmux("default");
    let newcomer = tmux.session("newcomer");
    assert_eq!(newcomer.pane, survivor.pane);
    let client = tmux.attach();

    tmux.cts(&["next"]).run().success();
    tmux.cts(&["jump", &survivor.id]).run().assert_refused("outside tmux");

    assert_eq!(client.pane(), Tmux::HOME);
    assert!(survivor.row()["pane"].is_null());
    assert_eq!(newcomer.row()["pane"], newcomer.pane);
}

#[test]
fn tmux_sessions_are_entered_by_id_whatever_their_names() {
    let (_sandbox, tmux) = start();
    let client = tmux.attach();
    let names = ["billing", "bill", "two words", "a#b", "it's \"quoted\"", "tab\there", "請求書", "%0", "=home"];
    for name in names {
        let session = tmux.launch("api").place(&["new-session", "-s", &name.replace('#', "##")]).start();

        tmux.cts(&["jump", &session.id]).run().assert_silent();

        assert_eq!(client.pane(), session.pane);
        assert_eq!(session.row()["target"], format!("{}:0.0", name.replace('\t', "\\t")));
        tmux.run(&["set-option", "-p", "-t", &session.pane, "remain-on-exit", "on"]);
    }
}

#[test]
fn a_pane_hidden_by_zoom_becomes_visible() {
    let (_sandbox, tmux) = start();
    let api = tmux.launch("api").place(&["split-window", "-t", Tmux::HOME]).start();
    api.show("the hidden screen");
    tmux.run(&["resize-pane", "-Z", "-t", Tmux::HOME]);
    let client = tmux.attach();

    tmux.cts(&["jump", &api.id]).run().assert_silent();

    client.wait_in(&api.pane);
    client.wait_for("the hidden screen");
}

#[test]
fn a_zoomed_target_stays_zoomed() {
    let (_sandbox, tmux) = start();
    let api = tmux.session("api");
    tmux.run(&["split-window", "-d", "-t", &api.pane, ";", "resize-pane", "-Z", "-t", &api.pane]);
    let client = tmux.attach();

    tmux.cts(&["jump", &api.id]).run().assert_silent();

    assert_eq!(client.format("#{pane_id} #{window_zoomed_flag}"), format!("{} 1", api.pane));
}

#[test]
fn every_key_works_from_an_awkward_path_with_a_bare_path_variable() {
    every_key_works_under("sh");
}

#[test]
fn every_key_works_under_fish() {
    match which("fish") {
        Some(_) => every_key_works_under("fish"),
        None => skip("fish is not installed"),
    }
}

fn every_key_works_under(shell: &str) {
    let sandbox = Sandbox::new();
    let checkout = sandbox.mkdir("it's my #1 plugin");
    sandbox.make_checkout(&checkout);
    let path = format!("{}:/usr/bin:/bin", which("tmux").unwrap().parent().unwrap().display());
    let tmux = Tmux::start(&sandbox, "default", &[("PATH", &path)]);
    tmux.set("default-shell", which(shell).unwrap().to_str().unwrap());
    tmux.load_plugin_from(&checkout);
    let [api, docs, web] = ["api", "docs", "web"].map(|name| tmux.waiting(name));
    let client = tmux.attach();

    for (key, session) in [(key::CTRL_N, &api), (key::CTRL_P, &web), (key::CTRL_CARET, &api)] {
        client.prefix(key);
        client.wait_in(&session.pane);
    }
    client.open_picker();
    client.press(&["docs", key::ENTER].concat());
    client.wait_in(&docs.pane);
}

#[test]
fn a_control_mode_client_gets_the_picker_in_a_window() {
    let (_sandbox, tmux) = start();
    let api = tmux.waiting("api");
    let client: &Terminal = &tmux.attach_with(&["-CC", "attach-session", "-t", "home"], (120, 40));
    // Such a client sends no keys. Its terminal program runs the bound command instead.
    let binding = tmux.run(&["list-keys", "-T", "prefix", "B"]);

    client.press(&format!("{}\n", &binding[binding.find("run-shell").unwrap()..]));

    let window = || tmux.command(&["capture-pane", "-p", "-t", "home:cts"]).run().stdout;
    wait_for("the picker's window", window, |screen| screen.contains("make api"));
    tmux.run(&["send-keys", "-t", "home:cts", "Enter"]);
    tmux.wait_for_client(client, &api.pane);
}
