//! What a pane shows.

use eyre::Result;

use super::Call;
use crate::session::Pane;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Colour {
    Keep,
    Drop,
}

/// The pane's screen. It fails if the pane's server has been replaced, whose ids mean other panes.
pub fn capture(pane: &Pane, colour: Colour) -> Result<String> {
    let flags = if colour == Colour::Keep { "-pe" } else { "-p" };
    let output = Call::to(&pane.server)
        .then(["display-message", "-p", "#{pid}"])
        .then(["capture-pane", flags, "-t", &pane.id.to_string()])
        .run()?;
    match output.split_once('\n') {
        Some((pid, screen)) if pid.parse() == Ok(pane.server.pid) => Ok(screen.to_owned()),
        _ => refuse!("the session's tmux server has ended", "このセッションの tmux サーバーは終了しています"),
    }
}
