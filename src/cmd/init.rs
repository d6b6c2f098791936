//! `cts init`: binds the keys and sets the tmux hooks. Running it again changes nothing.

use eyre::{OptionExt, Result};

use crate::session::Server;
use crate::tmux::bindings::{self, SLOT};
use crate::tmux::options::Options;
use crate::tmux::{self, Call, quote};

pub fn run() -> Result<()> {
    let server = tmux::nearest().ok_or_eyre("no tmux server is running")?;
    let options = Options::read(&server)?;
    let cts = std::env::current_exe()?.to_string_lossy().into_owned();
    let bad_keys = bindings::bind(&server, &cts, &options)?;
    bindings::watch_moves(&server, &cts)?;
    complain(&server, &[options.complaints, bad_keys].concat())
}

/// While tmux reads its configuration there may be no client yet, so the first one is told too.
fn complain(server: &Server, complaints: &[String]) -> Result<()> {
    let slot = format!("client-attached[{}]", SLOT + 1);
    let clear = ["set-hook", "-gu", &slot];
    let text = complaints.join("; ");
    if complaints.is_empty() {
        return Call::to(server).then(clear).run().map(drop);
    }
    eprintln!("cts: {}", crate::text::one_line(&text));
    if !Call::to(server).then(["list-clients"]).run()?.is_empty() {
        return tmux::message(server, None, &text, 0);
    }
    let show = quote::words(["display-message", "-d", "0", &quote::message(&format!("cts: {text}"))]);
    Call::to(server).then(["set-hook", "-g", &slot, &format!("{show} ; {}", quote::words(clear))]).run().map(drop)
}
