//! The tmux client that an action moves, and the trail of where cts has taken it.

use eyre::Result;
use serde::{Deserialize, Serialize};

use crate::roster::Rank;
use crate::session::{Pane, PaneId, Server};
use crate::store::{Shelved, Store};
use crate::tmux::{self, Call};

#[derive(Clone, Debug)]
pub struct Client {
    pub server: Server,
    pub name: String,
    /// The pane that it was in when cts was called.
    pub pane: PaneId,
}

#[derive(Serialize, Deserialize)]
pub struct Trail {
    pub from: Pane,
    pub to: Pane,
    /// Where the row stood, if the queue led there.
    pub rank: Option<Rank>,
}

impl Shelved for Trail {
    const SHELF: &str = "trails";
}

impl Client {
    /// The client called `name`, or else the caller's. Outside tmux, with no name, there is none.
    /// A key binding knows `pane` already, and so needs no call.
    pub fn find(name: Option<&str>, pane: Option<PaneId>) -> Result<Option<Self>> {
        let server = if name.is_some() { tmux::nearest() } else { tmux::here() };
        let Some(server) = server else {
            return name.map_or(Ok(None), |name| Err(no_such_client(name)));
        };
        if let (Some(name), Some(pane)) = (name, pane) {
            return Ok(Some(Self { server, name: name.to_owned(), pane }));
        }
        let listed = Call::to(&server).then(["list-clients", "-F", "#{pane_id}\t#{client_name}"]);
        // tmux knows which client was used last, to the microsecond; formats only to the second.
        let output = listed.then(["display-message", "-p", "\t#{client_name}"]).run()?;
        let lines: Vec<_> = output.lines().filter_map(|line| line.split_once('\t')).collect();
        let last_used = lines.last().map(|(_, name)| *name);
        let caller = crate::env("TMUX_PANE");
        let clients = lines.iter().filter(|(pane, found)| !pane.is_empty() && name.is_none_or(|name| name == *found));
        let best = clients.max_by_key(|(pane, name)| (Some(*pane) == caller.as_deref(), Some(*name) == last_used));
        match (best.and_then(|(pane, name)| Some((pane.parse().ok()?, name.to_string()))), name) {
            (Some((pane, name)), _) => Ok(Some(Self { server, name, pane })),
            (None, Some(name)) => Err(no_such_client(name)),
            (None, None) => refuse!(
                "no client is attached to this tmux server",
                "この tmux サーバーにはクライアントが接続されていません"
            ),
        }
    }

    /// The trail, if it ends on this client's server. A client keeps its name from server to server.
    pub fn trail(&self, store: &Store) -> Option<Trail> {
        store.get(&self.name).filter(|trail: &Trail| trail.to.server == self.server)
    }

    pub fn tell(&self, text: &str) -> Result<()> {
        tmux::message(&self.server, Some(&self.name), text, 2000)
    }
}

fn no_such_client(name: &str) -> eyre::Report {
    refusal!(
        "no tmux client is called {name}; see tmux list-clients",
        "{name} という tmux クライアントはありません。tmux list-clients で確認してください"
    )
}
