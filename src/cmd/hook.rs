//! `cts hook`: records one event. It prints nothing, never fails and never waits for tmux.

use std::io::{self, IsTerminal, Read};

use eyre::{OptionExt, Result, bail};
use jiff::Timestamp;

use crate::claude::hook::{Caller, Moment, Payload};
use crate::claude::{self, transcript};
use crate::session::{Change, Mode, Origin, Pane, Process};
use crate::store::{ConfigDir, Key, Store};
use crate::{env, live, process};

/// The largest real payloads, tool results with images, are a few megabytes.
const LIMIT_MIB: u64 = 64;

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

fn record() -> Result<()> {
    let now = Timestamp::now();
    let bytes = read_payload()?;
    let Payload { id, cwd, moment, mut event } = Payload::parse(&String::from_utf8_lossy(&bytes), now)?;
    let (store, caller) = (Store::open()?, Caller::read(env));
    let pid = caller.pid.unwrap_or_else(|| nix::unistd::getppid().as_raw());
    let config_dir = claude::config_dir().ok_or_eyre("HOME is not set")?;
    let key = Key::new(&id, pid);
    match moment {
        Moment::Start => store.remove_deferred(&id),
        Moment::Middle => {}
        Moment::End => {
            let transcript = event.facts.transcript.as_deref().filter(|_| caller.mode == Mode::Headless);
            let Some(request) = transcript.and_then(transcript::deferred_call) else {
                store.remove(&key);
                return Ok(());
            };
            event.change = Change::Deferred(request);
        }
    }
    let ends_turn = matches!(event.change, Change::TurnEnded { .. });
    store.update(&key, event, || -> Origin {
        if Some(&config_dir) != claude::default_config_dir().as_ref() {
            store.put(&config_dir.to_string_lossy(), &ConfigDir(config_dir.clone())).ok();
        }
        let process = process::inspect(pid).map_or(Process { pid, start: 0 }, |info| info.process);
        // Later in a session, the payload's directory follows tools and subagents around.
        let cwd = if moment == Moment::Start { cwd.or(caller.project_dir) } else { caller.project_dir.or(cwd) };
        live::origin(id, process, Pane::named_by(env), caller.mode, config_dir, cwd.unwrap_or_default())
    })?;
    if ends_turn {
        process::detach(&["sync"])?;
    }
    Ok(())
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
