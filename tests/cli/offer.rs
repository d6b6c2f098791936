//! What `plugin.tmux` offers at the first key press, when something is missing.

use std::fs;

use crate::support::{Run, Sandbox, Tmux, new_user};

fn under_tpm() -> (Sandbox, Tmux) {
    let sandbox = new_user();
    let tmux = sandbox.tmux("default");
    tmux.run(&["set-environment", "-g", "TMUX_PLUGIN_MANAGER_PATH", "plugins"]);
    (sandbox, tmux)
}

fn offers(tmux: &Tmux) -> bool {
    tmux.run(&["list-keys"]).contains("offer.sh")
}

#[test]
fn with_no_binary_the_key_offers_a_build_and_then_works() {
    let (sandbox, tmux) = under_tpm();
    tmux.run(&["bind-key", "C-n", "next-window"]);
    tmux.load_plugin_from(&sandbox.unbuilt_checkout());
    let client = tmux.attach();

    client.prefix("B");
    client.wait_for("Build it now?");
    assert!(!sandbox.home().join("built").exists());
    client.press("y\r");
    client.wait_for("Go ahead?");
    client.press("y\r");
    client.wait_for("Press Enter to close");
    assert!(!client.screen().contains("FAIL"), "{}", client.screen());
    client.press("\r");
    client.wait_in(Tmux::HOME);

    let _api = tmux.waiting("api");
    client.open_picker();
    client.wait_selected("api");
    assert!(!sandbox.home().join(".tmux.conf").exists());
    sandbox.cts(&["uninstall", "--yes"]).run().success();
    assert!(tmux.run(&["list-keys", "-T", "prefix", "C-n"]).contains("next-window"));
}

#[test]
fn a_no_builds_nothing_and_the_offer_stands() {
    let (sandbox, tmux) = under_tpm();
    tmux.set("@cts_lang", "ja");
    tmux.set("@cts_popup_key", "g");
    tmux.load_plugin_from(&sandbox.unbuilt_checkout());
    let client = tmux.attach();

    client.prefix("g");
    client.wait_for("[y/N]");
    client.press("n\r");
    client.wait_for("Enter で");

    assert!(!sandbox.home().join("built").exists() && offers(&tmux));
}

#[test]
fn a_binary_that_cannot_run_counts_as_none() {
    let (sandbox, tmux) = under_tpm();
    sandbox.script(".local/bin/cts", "exit 126");
    tmux.load_plugin_from(&sandbox.unbuilt_checkout());
    assert!(offers(&tmux));
}

#[test]
fn a_build_older_than_its_sources_is_offered_once_and_works_after_a_no() {
    let (sandbox, tmux) = under_tpm();
    sandbox.script("bin/cargo", "exit 1");
    for changed in ["src/main.rs", "Cargo.lock"] {
        sandbox.write(sandbox.checkout().join(changed), "");
    }
    tmux.load_plugin();
    let client = tmux.attach();

    client.prefix("B");
    client.wait_for("Build it now?");
    client.press("n\r\r");
    client.wait_gone("Build it now?");

    client.open_picker();
}

#[test]
fn an_installed_binary_is_outdated_only_by_a_later_version() {
    let (sandbox, tmux) = under_tpm();
    let checkout = sandbox.unbuilt_checkout();
    sandbox.cts(&["setup", "--yes"]).run().success();
    tmux.load_plugin_from(&checkout);
    assert!(!offers(&tmux));

    fs::remove_file(checkout.join("Cargo.toml")).unwrap();
    sandbox.write(checkout.join("Cargo.toml"), "version = \"100.0.0\"\n");
    tmux.load_plugin_from(&checkout);
    assert!(offers(&tmux));
}

#[test]
fn a_missing_claude_plugin_is_offered_until_it_is_registered() {
    let (_sandbox, tmux) = under_tpm();
    tmux.load_plugin();
    let client = tmux.attach();

    client.prefix("B");
    client.wait_for("through claude plugin");
    client.press("y\r");
    client.wait_for("Press Enter to close");

    tmux.load_plugin();
    assert!(!offers(&tmux));
}
