//! Calls to tmux. Each is one process, with a deadline, on a named server.

mod alert;
pub mod bindings;
pub mod hooks;
pub mod layout;
pub mod names;
pub mod options;
pub mod placeholders;
pub mod quote;
mod screen;
mod survey;

use std::io::{ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use eyre::{Result, WrapErr};

use crate::process;
use crate::session::Server;

pub use alert::{alert, message};
pub use screen::{capture, capture_styled, type_into};
pub use survey::{PaneInfo, survey};

/// tmux takes about 16 kB of arguments at once, and a call has to be over before patience is.
const CALL_BYTES: usize = 4000;
const PATIENCE: Duration = Duration::from_millis(1500);

/// The sockets on which patience ran out lately, so that one command waits once, not once a call.
static TIMEOUTS: Mutex<Vec<(PathBuf, Instant)>> = Mutex::new(Vec::new());

/// The server is there, but does not answer.
#[derive(Debug)]
pub struct Silent;

impl std::error::Error for Silent {}

impl std::fmt::Display for Silent {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&tr!(
            "the tmux server does not answer; is it stopped?",
            "tmux サーバーが応答しません。停止していませんか?"
        ))
    }
}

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

fn is_silent(server: &Server) -> bool {
    let mut timeouts = TIMEOUTS.lock().unwrap_or_else(PoisonError::into_inner);
    timeouts.retain(|(_, at)| at.elapsed() < PATIENCE);
    timeouts.iter().any(|(socket, _)| *socket == server.socket)
        || process::inspect(server.pid).is_some_and(|server| server.stopped)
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
    nearest().ok_or_else(|| eyre::Report::msg(tr!("could not start a tmux server", "tmux サーバーを起動できません")))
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

/// Commands for one run of `tmux`. A command that fails cancels those after it.
pub struct Call<'a> {
    server: &'a Server,
    words: Vec<String>,
    input: Option<&'a str>,
}

impl<'a> Call<'a> {
    pub fn to(server: &'a Server) -> Self {
        Self { server, words: Vec::new(), input: None }
    }

    pub fn then<S: AsRef<str>>(mut self, command: impl IntoIterator<Item = S>) -> Self {
        if !self.words.is_empty() {
            self.words.push(";".into());
        }
        self.words.extend(command.into_iter().map(|word| quote::argument(word.as_ref())));
        self
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new("tmux");
        // Without -u and a UTF-8 locale, tabs and all non-ASCII text come back as underscores.
        command.arg("-u").arg("-S").arg(&self.server.socket).args(&self.words);
        command
    }

    pub fn run(self) -> Result<String> {
        if self.words.is_empty() {
            return Ok(String::new());
        }
        if is_silent(self.server) {
            return Err(Silent.into());
        }
        // A socket, unlike a pipe, takes a timeout. The client hands its end to the server, so
        // killing the client would not end a read.
        let (mut ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(PATIENCE))?;
        ours.set_write_timeout(Some(PATIENCE))?;
        let end = || theirs.try_clone().map(|end| Stdio::from(OwnedFd::from(end)));
        let stdin = if self.input.is_some() { end()? } else { Stdio::null() };
        let spawned = self.command().stdin(stdin).stdout(end()?).stderr(end()?).spawn();
        let mut child = spawned.wrap_err_with(|| tr!("could not run tmux", "tmux を実行できません"))?;
        drop(theirs);
        if let Some(input) = self.input {
            ours.write_all(input.as_bytes()).and_then(|()| ours.shutdown(std::net::Shutdown::Write)).ok();
        }
        let mut bytes = Vec::new();
        let read = ours.read_to_end(&mut bytes);
        if read.is_err_and(|error| matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)) {
            child.kill()?;
            child.wait()?;
            TIMEOUTS.lock().unwrap_or_else(PoisonError::into_inner).push((self.server.socket.clone(), Instant::now()));
            return Err(Silent.into());
        }
        let output = String::from_utf8_lossy(&bytes).into_owned();
        if !child.wait()?.success() {
            eyre::bail!("tmux: {}", output.lines().last().unwrap_or("failed"));
        }
        Ok(output)
    }
}

/// Runs many groups of commands in few calls, each group within one.
pub fn run_each<S: AsRef<str>>(
    server: &Server,
    groups: impl IntoIterator<Item = impl IntoIterator<Item = Vec<S>>>,
) -> Result<()> {
    let mut calls = Vec::new();
    for group in groups {
        let call =
            calls.pop_if(|call: &mut Call| call.words.iter().map(|word| word.len() + 1).sum::<usize>() < CALL_BYTES);
        calls.push(group.into_iter().fold(call.unwrap_or_else(|| Call::to(server)), Call::then));
    }
    calls.into_iter().map(|call| call.run().map(drop)).fold(Ok(()), Result::and)
}
