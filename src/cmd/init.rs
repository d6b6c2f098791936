//! `cts init`: loads cts into a tmux server. Running it again changes nothing.

use eyre::{OptionExt, Result};

use crate::session::Server;
use crate::sidebar::windows;
use crate::store::Store;
use crate::tmux::names::SIDEBAR_ON;
use crate::tmux::options::Options;
use crate::tmux::{self, Call, bindings, hooks, placeholders};
use crate::{process, text};

pub fn run() -> Result<()> {
    load(&tmux::nearest().ok_or_eyre("no tmux server is running")?, &process::own_path()?)
}

pub(super) fn load(server: &Server, cts: &str) -> Result<()> {
    let options = Options::read(server)?;
    let bad_keys = bindings::bind(server, cts, &options)?;
    hooks::set(server, cts)?;
    let shows_status = placeholders::expand(server, cts)?;
    // A state directory that cannot be written is for `cts doctor` to report, and no reason to have no keys.
    Store::open().and_then(|store| store.put(&server.socket.to_string_lossy(), server)).ok();
    if shows_status {
        process::detach(&["sync"])?;
    }
    // Once the user has turned the sidebar on or off, a reload leaves it so.
    match Call::to(server).then(["show-options", "-gqv", SIDEBAR_ON]).run()?.trim() {
        "" if options.is_on("default") => windows::turn(server, true)?,
        "1" => windows::arrange(server)?,
        _ => {}
    }
    complain(server, &[options.complaints, bad_keys].concat())
}

/// While tmux reads its configuration there may be no client yet, so then the first one is told.
fn complain(server: &Server, complaints: &[String]) -> Result<()> {
    if complaints.is_empty() {
        return hooks::tell_next_client(server, None);
    }
    let text = complaints.join("; ");
    eprintln!("cts: {}", text::one_line(&text));
    if Call::to(server).then(["list-clients"]).run()?.is_empty() {
        return hooks::tell_next_client(server, Some(&text));
    }
    tmux::message(server, None, &text, 0)
}
