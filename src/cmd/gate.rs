//! `cts gate`: the hook that holds a call of a `cts run` until a human answers. It fails closed.

use std::fs::File;
use std::io::Read;
use std::os::fd::AsFd;

use eyre::{OptionExt, Result, bail};
use jiff::Timestamp;
use nix::poll::{PollFd, PollFlags, poll};
use nix::unistd::{Pid, getpid, getppid};

use super::hook::Arrival;
use super::print;
use crate::action::answer::Answer;
use crate::claude::gate::decision;
use crate::process;
use crate::session::{Change, Event, Hold, Reason, Request};
use crate::text::fingerprint;

/// How often to look whether the client is still there: one that is killed tells its hooks nothing.
const CHECK_EVERY_MS: u16 = 200;

pub fn run() -> Result<()> {
    let client = getppid();
    let arrival = Arrival::read().and_then(|arrival| Ok((hold(&arrival, client)?, arrival)));
    let ((answer, token), arrival) = match arrival {
        Ok(answered) => answered,
        Err(error) => return print([decision(Some(&format!("cts could not ask the user: {error:#}")))]),
    };
    let told = print([decision((answer != Answer::Approve as u8).then_some("The user denied this call."))]);
    arrival.store.amend(&arrival.key, Event::plain(Timestamp::now(), Change::Answered(token)))?;
    told
}

/// Returns the answer, and the token of the request that it is for.
fn hold(arrival: &Arrival, client: Pid) -> Result<(u8, String)> {
    let Change::Asked(asked) = &arrival.payload.event.change else { bail!("the event is no request") };
    let gate = process::inspect(getpid().as_raw()).ok_or_eyre("processes cannot be read")?.process;
    // Two gates may be given the same call at the same instant.
    let token = fingerprint(&format!("{}{}", asked.token, gate.pid));
    let request = Request { token: token.clone(), reason: Reason::Deferred, ..asked.clone() };
    let line = arrival.store.listen(&arrival.key, &token)?;
    arrival.record(Change::Held(Hold { request, gate }))?;
    loop {
        if let Some(answer) = listen(&line)? {
            return Ok((answer, token));
        }
        if getppid() != client {
            arrival.store.remove(&arrival.key);
            bail!("the run has ended");
        }
        // Another hook has answered, or the state directory was emptied and nobody ever could.
        if arrival.store.record(&arrival.key).is_none_or(|record| !record.tokens().any(|held| *held == token)) {
            bail!("the request is no longer listed");
        }
    }
}

fn listen(mut line: &File) -> Result<Option<u8>> {
    let mut answer = [0];
    if poll(&mut [PollFd::new(line.as_fd(), PollFlags::POLLIN)], CHECK_EVERY_MS).unwrap_or(0) == 0 {
        return Ok(None);
    }
    line.read_exact(&mut answer)?;
    Ok(Some(answer[0]))
}
