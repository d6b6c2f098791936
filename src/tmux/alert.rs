//! Getting the user's attention through tmux: the message line and the bell.

use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;

use eyre::Result;
use nix::fcntl::OFlag;

use super::{Call, PaneInfo, quote};
use crate::session::Server;

/// Shows text on a client's message line, for `millis` or, if that is 0, until a key is pressed.
/// That key still does its work.
pub fn message(server: &Server, client: Option<&str>, text: &str, millis: u32) -> Result<()> {
    let (text, millis) = (quote::message(&format!("cts: {text}")), millis.to_string());
    let show = |flags: &[&str]| {
        Call::to(server).then([&["display-message", "-d", &millis], flags, &[&text]].concat()).run().map(drop)
    };
    // -C, from tmux 3.6, keeps the panes moving meanwhile. 3.2a refuses -c too, and picks the client last used.
    let named = client.map_or(Vec::new(), |client| vec!["-c", client]);
    show(&[&["-C"], &named[..]].concat()).or_else(|_| show(&named)).or_else(|_| show(&[]))
}

/// Tells every client, and marks the panes' windows.
pub fn alert(server: &Server, panes: &[&PaneInfo], text: &str, millis: u32) {
    // tmux marks the window, and passes the bell on to the clients of its tmux session.
    panes.iter().for_each(|pane| ring(&pane.tty));
    let format = "#{client_control_mode}\t#{client_name}\t#{client_tty}\t#{client_session}";
    for line in Call::to(server).then(["list-clients", "-F", format]).run().unwrap_or_default().lines() {
        let ["0", name, tty, session] = line.splitn(4, '\t').collect::<Vec<_>>()[..] else { continue };
        if !panes.iter().any(|pane| pane.place.session == session) {
            ring(tty);
        }
        message(server, Some(name), text, millis).ok();
    }
}

fn ring(tty: &str) {
    let tty = std::fs::File::options().write(true).custom_flags((OFlag::O_NOCTTY | OFlag::O_NONBLOCK).bits()).open(tty);
    tty.and_then(|mut tty| tty.write_all(b"\x07")).ok();
}
