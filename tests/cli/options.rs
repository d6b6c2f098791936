//! The `@cts_*` options, and loading the tmux plugin.

use avt::Color;

use crate::support::{Sandbox, Tmux, quote, start};

/// The prefix keys that run a cts command.
fn keys_for(tmux: &Tmux, verb: &str) -> Vec<String> {
    let bindings = tmux.run(&["list-keys", "-T", "prefix"]);
    let ours = bindings.lines().filter(|line| line.contains(&format!("cts' '{verb}'")));
    ours.map(|line| line.split_whitespace().nth(3).unwrap().to_owned()).collect()
}

#[test]
fn a_key_option_takes_several_keys_and_a_reload_drops_the_old_one() {
    let (_sandbox, tmux) = start();
    tmux.set("@cts_next_key", "N a");
    tmux.load_plugin();
    let [api, web] = ["api", "web"].map(|name| tmux.waiting(name));
    let client = tmux.attach();

    assert_eq!(keys_for(&tmux, "next"), ["N", "a"]);
    for (key, session) in [("N", &api), ("a", &web)] {
        client.prefix(key);
        client.wait_in(&session.pane);
    }
}

#[test]
fn off_binds_no_key() {
    let (_sandbox, tmux) = start();

    tmux.set("@cts_popup_key", "off");
    tmux.load_plugin();

    assert_eq!(keys_for(&tmux, "pick"), [""; 0]);
    assert_eq!(keys_for(&tmux, "next"), ["C-n"]);
}

#[test]
fn a_bad_value_names_its_option_and_the_default_applies() {
    let bad = [
        ("@cts_popup_key", "NoSuchKey"),
        ("@cts_popup_width", "wide"),
        ("@cts_color_waiting", "#12"),
        ("@cts_lang", "tlh"),
    ];
    for (option, value) in bad {
        let (_sandbox, tmux) = start();
        let _api = tmux.waiting("api");
        let client = tmux.attach();

        tmux.set(option, value);
        tmux.load_plugin();

        client.wait_for(&format!("{option}: \"{value}\" is not valid"));
        client.open_picker();
        client.wait_for("esc close");
        assert!(client.styled(|pen| pen.foreground() == Some(Color::Indexed(5))).contains('◆'));
    }
}

#[test]
fn a_bad_value_in_the_configuration_reaches_the_first_client() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("default");
    let plugin = quote(sandbox.checkout().join("plugin.tmux"));
    let config = sandbox.write(".tmux.conf", format!("set -g @cts_popup_height 5000%\nrun-shell {plugin}\n"));

    tmux.run(&["source-file", config.to_str().unwrap()]);

    tmux.attach().wait_for("@cts_popup_height: \"5000%\" is not valid");
}

#[test]
fn language_colour_and_size_reach_the_popup() {
    let (_sandbox, tmux) = start();
    let options = [
        ("@cts_lang", "ja"),
        ("@cts_color_waiting", "colour208"),
        ("@cts_popup_width", "500"),
        ("@cts_popup_height", "12"),
    ];
    for (option, value) in options {
        tmux.set(option, value);
    }
    tmux.load_plugin();
    let _api = tmux.waiting("api");
    let client = tmux.attach();

    client.open_picker();

    assert_eq!(client.wait_for("閉じる") - client.wait_for("> "), 9);
    assert!(client.styled(|pen| pen.foreground() == Some(Color::Indexed(208))).contains('◆'));
}

#[test]
fn loading_again_changes_nothing_and_the_users_hooks_survive() {
    let tmux = Sandbox::new().tmux("default");
    tmux.run(&["set-hook", "-g", "client-attached", "display-message 'my own hook'"]);
    let settings = || tmux.run(&["list-keys", ";", "show-hooks", "-g", ";", "show-hooks", "-gw"]);
    tmux.load_plugin();
    let once = settings();

    tmux.load_plugin();
    tmux.load_plugin();

    assert_eq!(settings(), once);
    tmux.attach().wait_for("my own hook");
}
