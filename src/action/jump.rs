//! Takes the user to a session.

use std::io::IsTerminal;
use std::os::unix::process::CommandExt;

use eyre::{Result, WrapErr};

use super::Client;
use super::client::Trail;
use super::window::{self, Home};
use crate::live::{conversation_of, mark_seen};
use crate::roster::{Life, Rank, Row, Rule};
use crate::session::Pane;
use crate::store::Store;
use crate::tmux::{self, Call, quote};
use crate::view::home_relative;
use crate::{claude, process};

/// The pane in which to meet a session. A deferred run, and a background job that has no pane,
/// get a new window.
pub fn pane_for(row: &Row, client: Option<&Client>) -> Result<Pane> {
    let (cwd, pid) = (home_relative(row.cwd()), row.process().pid);
    if row.evidence.life == Life::Alive && process::find(row.process()).is_none() {
        refuse!("that session has ended", "そのセッションは終了しました");
    }
    if row.rule == Rule::Deferred {
        return super::resume::pane_for(&Store::open()?, client, &conversation_of(&row.evidence));
    }
    match (row.pane(), row.job()) {
        (Some(pane), _) => Ok(pane.clone()),
        (None, Some(job)) => Ok(window::open(
            Home::Beside(client),
            row.cwd(),
            &row.evidence.origin.config_dir,
            &claude::command::attach(job),
        )?
        .0),
        _ if row.pid().is_none() => refuse!(
            "it runs in a container or on another machine, in {cwd}",
            "コンテナか別のマシンの {cwd} で動いています"
        ),
        _ => refuse!("it runs outside tmux: pid {pid}, in {cwd}", "tmux の外で動いています (pid {pid}、{cwd})"),
    }
}

/// Moves the client to the row. With no client, this terminal becomes one.
pub fn to_row(store: &Store, client: Option<&Client>, row: &Row) -> Result<()> {
    visit(store, client, row, &pane_for(row, client)?, None)
}

/// Moves to a row's pane. `rank` is its position, if the queue led there.
pub fn visit(store: &Store, client: Option<&Client>, row: &Row, pane: &Pane, rank: Option<Rank>) -> Result<()> {
    to_pane(store, client, pane, rank)?;
    // A state directory that cannot be written must not undo a move that worked.
    mark_seen(store, row).ok();
    Ok(())
}

pub fn to_pane(store: &Store, client: Option<&Client>, pane: &Pane, rank: Option<Rank>) -> Result<()> {
    let Some(client) = client else { return attach(pane) };
    let id = pane.id.to_string();
    if client.server == pane.server {
        let switch = |target: &str| quote::words(["switch-client", "-c", &client.name, "-t", target]);
        // A client's name stands for its tmux session, which it keeps if that holds the window.
        let own = format!("{}:", client.name);
        let holds_pane = format!("#{{m:*{id} *,#{{W:#{{P:#{{pane_id}} }}}}}}");
        let command = ["if-shell", "-F", "-t", &own, &holds_pane, &switch(&format!("{own}.{id}")), &switch(&id)];
        Call::to(&client.server).then(command).run()?;
    } else {
        // Once detached, a client has no way back, so first make sure that the pane is there.
        tmux::capture(pane)?;
        let socket = pane.server.socket.to_string_lossy();
        let attach = quote::words(["-u", "TMUX", "tmux", "-S", &socket, "attach-session", "-t", &id]);
        Call::to(&client.server)
            .then(["detach-client", "-t", &client.name, "-E", &format!("exec env {attach}")])
            .run()?;
    }
    let from = Pane { server: client.server.clone(), id: client.pane };
    if from != *pane {
        store.put(&client.name, &Trail { from, to: pane.clone(), rank }).ok();
    }
    Ok(())
}

/// Replaces this process with a tmux client. It returns only on failure.
fn attach(pane: &Pane) -> Result<()> {
    if !std::io::stdin().is_terminal() {
        refuse!(
            "there is no terminal to attach; name a tmux client with --client",
            "接続する端末がありません。--client で tmux クライアントを指定してください"
        );
    }
    tmux::capture(pane)?;
    let error = Call::to(&pane.server).then(["attach-session", "-t", &pane.id.to_string()]).command().exec();
    Err(error).wrap_err_with(|| tr!("could not run tmux", "tmux を実行できません"))
}
