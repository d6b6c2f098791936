//! `cts hook`: records one event. It prints nothing, never fails and never waits for tmux.

use std::io::{self, BufRead, IsTerminal, Read};
use std::path::PathBuf;

use eyre::{OptionExt, Result, bail};
use jiff::Timestamp;

use crate::claude::hook::{Environment, Moment, Payload};
use crate::claude::transcript::{self, Deferral};
use crate::session::{Change, Event, Mode, Origin, Pane, Process, Server};
use crate::store::{ConfigDir, Key, Store};
use crate::{claude, env, live, process};

/// The largest real payloads, tool results with images, are a few megabytes.
const LIMIT_MIB: u64 = 64;

/// Whether a person is asking, and no event is on its way.
pub fn wants_help() -> bool {
    std::env::args_os().skip(2).eq(["--help"])
        && (io::stdin().is_terminal() || io::stdin().lock().fill_buf().is_ok_and(<[u8]>::is_empty))
}

pub fn run() {
    // The message of a panic may quote a prompt, so only its place is logged.
    std::panic::set_hook(Box::new(|panic| {
        log(&format!("panic at {}", panic.location().map(ToString::to_string).unwrap_or_default()));
        std::process::exit(0);
    }));
    // Past a file size limit, a write is to fail rather than kill.
    nix::sys::signal::SigSet::from(nix::sys::signal::SIGXFSZ).thread_block().ok();
    if let Err(error) = record() {
        log(&format!("{error:#}"));
    }
}

fn log(error: &str) {
    if let Ok(store) = Store::open() {
        store.log(error).ok();
    }
}

/// An event, and the record that it is for.
pub(super) struct Arrival {
    pub store: Store,
    pub key: Key,
    pub payload: Payload,
    environment: Environment,
    pid: i32,
    config_dir: PathBuf,
}

fn record() -> Result<()> {
    let mut arrival = Arrival::read()?;
    match arrival.payload.moment {
        Moment::Start => arrival.store.remove_remains(&arrival.payload.id),
        Moment::Middle => {}
        Moment::End => return arrival.end(),
    }
    arrival.record(arrival.payload.event.change.clone())
}

impl Arrival {
    pub fn read() -> Result<Self> {
        let now = Timestamp::now();
        let payload = Payload::parse(&String::from_utf8_lossy(&read_payload()?), now)?;
        let environment = Environment::read(env);
        let pid = environment.pid.unwrap_or_else(|| nix::unistd::getppid().as_raw());
        let config_dir = claude::config_dir().ok_or_eyre("HOME is not set")?;
        Ok(Self { store: Store::open()?, key: Key::new(&payload.id, pid), payload, environment, pid, config_dir })
    }

    pub fn record(&self, change: Change) -> Result<()> {
        // Another hook may have held the dialog back until after the last follow-up.
        let reminds = change == Change::Lingered;
        let kept = match change.request().zip(self.payload.call.as_ref()) {
            Some((request, call)) => self.store.put_call(&self.key, &request.token, call),
            None => Ok(()),
        };
        if self.store.update(&self.key, Event { change, ..self.payload.event.clone() }, || self.origin())? || reminds {
            self.follow_up()?;
        }
        kept
    }

    /// Whatever involves tmux is left to another process.
    fn follow_up(&self) -> Result<()> {
        if env("TMUX").is_some() || !self.store.all::<Server>().is_empty() {
            process::detach(&["sync"])?;
        }
        Ok(())
    }

    fn origin(&self) -> Origin {
        let Self { pid, environment, payload, config_dir, .. } = self;
        if Some(config_dir) != claude::default_config_dir().as_ref() {
            self.store.put(&config_dir.to_string_lossy(), &ConfigDir(config_dir.clone())).ok();
        }
        let process = process::inspect(*pid).map_or(Process { pid: *pid, start: 0 }, |info| info.process);
        // Later in a session, the payload's directory follows tools and subagents around.
        let at_start = payload.cwd.as_ref().filter(|_| payload.moment == Moment::Start);
        let cwd = at_start.or(environment.project_dir.as_ref()).or(payload.cwd.as_ref()).cloned().unwrap_or_default();
        live::origin(payload.id.clone(), process, Pane::named_by(env), environment.mode, config_dir.clone(), cwd)
    }

    /// A session takes its record along, unless it has a deferred call or may have gone down with tmux.
    fn end(&mut self) -> Result<()> {
        let tail = self.payload.event.facts.transcript.as_deref().and_then(transcript::tail);
        if let Some(heir) = tail.and_then(|tail| tail.heir) {
            self.store.pass_label(&self.payload.id, &heir).ok();
            self.payload.event.change = Change::Present;
        }
        if self.payload.event.change == Change::Exited
            && self.environment.mode == Mode::Interactive
            && env("TMUX").is_some()
        {
            return self.record(Change::Exited);
        }
        let began = self.store.record(&self.key).map_or(Timestamp::MIN, |record| record.origin.started);
        let transcript =
            self.payload.event.facts.transcript.as_deref().filter(|_| self.environment.mode == Mode::Headless);
        let Deferral { held, lost } = transcript.map(|path| transcript::deferral(path, began)).unwrap_or_default();
        if !lost.is_empty() {
            log(&tr!(
                "run {} lost a deferred call ({}); use cts run instead of defer, or pass --disallowedTools Agent,Task",
                "実行 {} で保留された呼び出し ({}) が失われました。defer の代わりに cts run を使うか、--disallowedTools Agent,Task を渡してください",
                self.payload.id,
                lost.join(", ")
            ));
        }
        let Some((mut request, call)) = held else {
            self.store.remove(&self.key);
            return self.follow_up();
        };
        if !lost.is_empty() {
            request.summary +=
                &tr!(" [{} more lost; use cts run]", " [他 {} 件が消失。cts run を使ってください]", lost.len());
        }
        self.payload.call = Some(call);
        self.record(Change::Deferred(request))
    }
}

fn read_payload() -> Result<Vec<u8>> {
    let mut stdin = io::stdin().lock();
    if stdin.is_terminal() {
        bail!("cts hook takes its payload from Claude Code, not from a terminal");
    }
    let mut bytes = Vec::new();
    stdin.by_ref().take((LIMIT_MIB << 20) + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LIMIT_MIB << 20 {
        // The client is still writing, and would take a closed pipe for a failed hook.
        io::copy(&mut stdin.take(1 << 30), &mut io::sink())?;
        bail!("the payload is over the limit of {LIMIT_MIB} MiB");
    }
    Ok(bytes)
}
