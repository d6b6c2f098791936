//! A call to tmux: one process, with a deadline, on a named server.

use std::io::{ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use eyre::{Result, WrapErr};

use super::quote;
use crate::process;
use crate::session::Server;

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

fn is_silent(server: &Server) -> bool {
    let mut timeouts = TIMEOUTS.lock().unwrap_or_else(PoisonError::into_inner);
    timeouts.retain(|(_, at)| at.elapsed() < PATIENCE);
    timeouts.iter().any(|(socket, _)| *socket == server.socket)
        || process::inspect(server.pid).is_some_and(|server| server.stopped)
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

    /// Gives the commands this on stdin.
    pub fn with_input(self, input: &'a str) -> Self {
        Self { input: Some(input), ..self }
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
