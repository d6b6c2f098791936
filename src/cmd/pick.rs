//! `cts pick` and `cts history`

use std::io::{IsTerminal, stdin, stdout};

use eyre::Result;

use super::Caller;
use crate::action::jump;
use crate::live::{A_MOMENT, Live};
use crate::{picker, tmux};

pub fn run(caller: &Caller, query: &str, in_history: bool) -> Result<()> {
    if !(stdin().is_terminal() && stdout().is_terminal()) {
        caller.options();
        refuse!("the picker needs a terminal; use cts list", "ピッカーには端末が必要です。cts list を使ってください");
    }
    let client = caller.client()?;
    let live = Live::for_showing(client.as_ref().map(|client| client.server.clone()).or_else(tmux::nearest), A_MOMENT)?;
    let store = live.store.clone();
    match picker::run(live, client, caller.theme(), query, in_history)? {
        Some(pane) => jump::to_pane(&store, None, &pane, None),
        None => Ok(()),
    }
}
