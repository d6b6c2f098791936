//! `cts next`, `prev`, `back` and `jump`

use eyre::Result;

use super::Caller;
use crate::action::{Client, jump};
use crate::live::Live;
use crate::roster::{Direction, Rank, Roster, Row};
use crate::session::Server;
use crate::store::Store;
use crate::tmux;

pub fn step(caller: &Caller, direction: Direction) -> Result<()> {
    let client = client_of(caller)?;
    let mut live = Live::new(Some(client.server.clone()))?;
    let after = client.trail(&live.store).filter(|trail| trail.to.id == client.pane).and_then(|trail| trail.rank);
    let elsewhere = |row: &Row| row.pane().is_some_and(|pane| pane.server == client.server && pane.id != client.pane);
    let step = |roster: &Roster| roster.step(elsewhere, after, direction).cloned();
    // The queue only moves the client. It never starts anything, as opening a deferred run would.
    let visit = |row: &Row, store: &Store| {
        row.pane().map_or(Ok(()), |pane| jump::visit(store, Some(&client), row, pane, Some(Rank::of(row))))
    };
    // All that tmux could add comes after the requests, so the next request needs no survey.
    let certain = step(&live.glance()?)
        .filter(|row| direction == Direction::Next && Rank::of(row).is_request() && Some(Rank::of(row)) > after);
    let roster = match certain {
        Some(row) => return visit(&row, &live.store),
        None => live.survey()?,
    };
    match step(&roster) {
        Some(row) => visit(&row, &live.store),
        None => tell(caller, &client, &nothing_queued(&roster, &client.server)),
    }
}

fn nothing_queued(roster: &Roster, server: &Server) -> String {
    let queued = roster.rows.iter().filter(|row| row.is_queued());
    match queued.partition::<Vec<_>, _>(|row| row.pane().is_some_and(|pane| pane.server == *server)) {
        (_, away) if !away.is_empty() => {
            tr!(
                "nothing is waiting on this tmux server; the picker has {} more",
                "この tmux サーバーに待ちはありません。ピッカーに他の {} 件があります",
                away.len()
            )
        }
        (here, _) if !here.is_empty() => tr!("nothing else is waiting", "他に待っているセッションはありません"),
        _ => tr!("nothing is waiting", "待っているセッションはありません"),
    }
}

pub fn back(caller: &Caller) -> Result<()> {
    let (client, store) = (client_of(caller)?, Store::open()?);
    let Some(trail) = client.trail(&store) else {
        return tell(caller, &client, &tr!("nowhere to go back to", "戻る場所がありません"));
    };
    jump::to_pane(&store, Some(&client), &trail.from, None)
}

pub fn jump(caller: &Caller, id: &str) -> Result<()> {
    let row = caller.row(id)?;
    jump::to_row(&Store::open()?, caller.client()?.as_ref(), &row)
}

fn client_of(caller: &Caller) -> Result<Client> {
    match caller.client()? {
        Some(client) => Ok(client),
        None if tmux::nearest().is_some() => refuse!(
            "not inside tmux; use cts pick, or name a client with --client",
            "tmux の外です。cts pick を使うか、--client でクライアントを指定してください"
        ),
        None => refuse!("no tmux server is running", "tmux サーバーが動いていません"),
    }
}

/// Staying put is no failure.
fn tell(caller: &Caller, client: &Client, text: &str) -> Result<()> {
    if !caller.is_key() {
        eprintln!("cts: {text}");
    }
    client.tell(text)
}
