//! Ending a session, marking it, and copying its address.

use std::path::Path;
use std::time::Duration;

use eyre::Result;
use jiff::Timestamp;
use nix::sys::signal::{self, Signal};
use nix::unistd::Pid;

use super::Client;
use super::keyboard::until;
use crate::live::mark_seen;
use crate::roster::{Life, Row};
use crate::session::{Change, Event, State};
use crate::store::{Key, Store};
use crate::tmux::Call;
use crate::tmux::options::Options;
use crate::{claude, process};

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
        match row.job() {
            Some(job) => stop_job(job, &row.evidence.origin.config_dir)?,
            None => signal::kill(pid, Signal::SIGTERM)?,
        }
        // A suspended process takes the signal only once it runs.
        signal::kill(pid, Signal::SIGCONT).ok();
        let ended = || {
            let found = process::find(row.process());
            // In the background it stops again as it resets the terminal, and so can never exit.
            if found.is_some_and(|info| info.stopped) {
                signal::kill(pid, Signal::SIGKILL).ok();
            }
            Ok(found.is_none().then_some(()))
        };
        if until(PATIENCE, ended)?.is_none() {
            refuse!(
                "pid {pid} was told to exit, but is still running",
                "pid {pid} に終了を伝えましたが、まだ動いています"
            );
        }
    }
    store.remove(&Key::of(&row.evidence.origin));
    Ok(())
}

/// The client's daemon takes a signalled job for a crashed one, and starts it again.
fn stop_job(job: &str, config_dir: &Path) -> Result<()> {
    claude::command::run(Options::nearest().get("claude_command"), config_dir, &["stop", job])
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
    let server = client.map_or(&pane.server, |client| &client.server);
    // Setting the clipboard can crash an older server (seen with 3.2a), and every session with it.
    let version = Call::to(server).then(["display-message", "-p", "#{version}"]).run()?;
    let is_safe = !["3.2", "3.3"].contains(&version.trim().trim_end_matches(char::is_alphabetic));
    let clipboard = client.filter(|_| is_safe).map_or(Vec::new(), |client| vec!["-w", "-t", &client.name]);
    Call::to(server).then([&["set-buffer"], &clipboard[..], &["--", &target]].concat()).run()?;
    Ok(target)
}
