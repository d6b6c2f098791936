//! The picker, in a popup and on a terminal of its own.

use crate::support::{key, start};

#[test]
fn a_request_shows_in_the_row_and_the_preview_and_enter_goes_there() {
    let (_sandbox, tmux) = start();
    let (docs, api) = (tmux.session("docs"), tmux.session("api"));
    docs.prompt("Proofread the guide");
    api.prompt("Deploy to staging").ask("make deploy").show("Do you want to proceed?");
    let client = tmux.attach();

    client.open_picker();
    client.wait_selected("Bash: make deploy");
    client.wait_for("Do you want to proceed?");
    client.press(key::ENTER);

    client.wait_in(&api.pane);
    client.wait_gone(" esc ");
    client.press("1");
    api.wait_typed("1");
}
