//! All that talks to tmux, beginning with which server to talk to.

mod alert;
pub mod bindings;
mod call;
pub mod hooks;
pub mod layout;
pub mod names;
pub mod options;
pub mod placeholders;
pub mod quote;
mod screen;
mod survey;

use std::process::{Command, Stdio};

use eyre::{Result, WrapErr};

use crate::session::Server;

pub use alert::{alert, message};
pub use call::{Call, Silent, run_each};
pub use screen::{capture, capture_styled, type_into};
pub use survey::{PaneInfo, survey};

/// The server that this process runs under.
pub fn here() -> Option<Server> {
    Server::parse(&crate::env("TMUX")?)
}

/// The server that a bare `tmux` would reach. If it does not answer, its pid is 0.
pub fn nearest() -> Option<Server> {
    here().or_else(|| {
        let folder = crate::env("TMUX_TMPDIR").unwrap_or_else(|| "/tmp".into());
        let socket = std::fs::canonicalize(format!("{folder}/tmux-{}/default", nix::unistd::getuid())).ok()?;
        let mut server = Server { socket, pid: 0 };
        match Call::to(&server).then(["display-message", "-p", "#{pid}"]).run() {
            Err(error) if error.is::<Silent>() => {}
            answer => server.pid = answer.ok()?.trim().parse().ok()?,
        }
        Some(server)
    })
}

/// The nearest server, which is started with a tmux session of this name if there is none.
pub fn nearest_or_new(name: &str) -> Result<Server> {
    if let Some(server) = nearest() {
        return Ok(server);
    }
    // No deadline: the user's configuration may take a while to load.
    let mut start = Command::new("tmux");
    start.args(["-u", "new-session", "-d", "-s", &quote::argument(&quote::format(name))]);
    start.stdin(Stdio::null()).status().wrap_err_with(|| tr!("could not run tmux", "tmux を実行できません"))?;
    nearest().ok_or_else(|| refusal!("could not start a tmux server", "tmux サーバーを起動できません"))
}

/// The id of the tmux session with exactly this name. As a target, a name may be taken for a pattern.
pub fn session_called(server: &Server, name: &str) -> Result<Option<String>> {
    let sessions = Call::to(server).then(["list-sessions", "-F", "#{session_id} #{session_name}"]).run()?;
    Ok(sessions
        .lines()
        .filter_map(|line| line.split_once(' '))
        .find(|(_, found)| *found == name)
        .map(|(id, _)| id.to_owned()))
}
