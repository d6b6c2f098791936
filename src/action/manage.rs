//! Ending a session, marking it, and copying its address.

use std::time::Duration;

use eyre::Result;
use jiff::Timestamp;
use nix::sys::signal::{self, Signal};
use nix::unistd::Pid;

use super::Client;
use super::keyboard::until;
use crate::live::mark_seen;
use crate::process;
use crate::roster::{Life, Row};
use crate::session::{Change, Event, State};
use crate::store::{Key, Store};
use crate::tmux::Call;

/// The client gives its SessionEnd hooks up to two seconds.
const PATIENCE: Duration = Duration::from_secs(5);

/// Asks the client to exit, as closing its terminal would. A deferred run is dismissed.
pub fn kill(store: &Store, row: &Row) -> Result<()> {
    if row.evidence.life == Life::Foreign {
        refuse!(
            "the session runs in a container or on another machine; end it there",
            "このセッションはコンテナか別のマシンで動いています。そちらで終了してください"
        );
    }
    if process::find(row.process()).is_some() {
        let pid = Pid::from_raw(row.process().pid);
        signal::kill(pid, Signal::SIGTERM)?;
        // A suspended process takes the signal only once it runs.
        signal::kill(pid, Signal::SIGCONT).ok();
        if until(PATIENCE, || Ok(process::find(row.process()).is_none().then_some(())))?.is_none() {
            refuse!(
                "pid {pid} was told to exit, but is still running",
                "pid {pid} に終了を伝えましたが、まだ動いています"
            );
        }
    }
    store.remove(&Key::of(&row.evidence.origin));
    Ok(())
}

/// An unread turn stays in the queue until the user next moves to its pane.
pub fn mark(store: &Store, row: &Row, read: bool) -> Result<()> {
    if !row.has_ended_turn || matches!(row.state, State::Waiting(_) | State::Running) {
        refuse!(
            "the session has no finished turn to mark",
            "このセッションには印を付けられる完了したターンがありません"
        );
    }
    let origin = &row.evidence.origin;
    if read {
        mark_seen(store, row)?;
    } else {
        store.update(&Key::of(origin), Event::plain(Timestamp::now(), Change::Unread), || origin.clone())?;
    }
    Ok(process::detach(&["sync"])?)
}

/// Puts the tmux target in a paste buffer and, through the client's terminal, on the clipboard.
pub fn copy_target(row: &Row, client: Option<&Client>) -> Result<String> {
    let (Some(pane), Some(place)) = (row.pane(), row.place()) else {
        refuse!("the session has no tmux pane", "このセッションには tmux ペインがありません");
    };
    let target = place.target();
    let clipboard = client.map_or(Vec::new(), |client| vec!["-w", "-t", &client.name]);
    let server = client.map_or(&pane.server, |client| &client.server);
    Call::to(server).then([&["set-buffer"], &clipboard[..], &["--", &target]].concat()).run()?;
    Ok(target)
}
