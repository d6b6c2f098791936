//! Takes a conversation up again, and never starts one twice.

use std::path::Path;

use eyre::Result;

use super::window::{self, Home};
use super::{Client, jump};
use crate::live::Live;
use crate::roster::Rule;
use crate::session::{Conversation, Pane, own_worktree};
use crate::store::{Launch, Store};
use crate::view::home_relative;
use crate::{claude, process, tmux};

/// The pane in which a conversation goes on. One that is live, or starting, is not started again.
pub fn pane_for(store: &Store, client: Option<&Client>, conversation: &Conversation) -> Result<Pane> {
    let _turn = store.lock("resume")?;
    // A launch is dropped once its session is listed, so it has to be looked for first.
    let starting = starting(store, conversation);
    let roster = Live::roster(tmux::here())?;
    let heir = || roster.with_id(&claude::transcript::tail(&conversation.transcript)?.heir?);
    match (roster.with_id(&conversation.id).or_else(heir), starting) {
        (Some(row), _) if row.rule != Rule::Deferred => jump::pane_for(row, client),
        (_, Some(pane)) => Ok(pane),
        // Only a headless run takes the held call up again; an interactive one drops it.
        (Some(_), _) => {
            launch(store, Home::Beside(client), conversation, &[&gate_option(store)?, claude::command::HEADLESS])
        }
        _ => launch(store, Home::Beside(client), conversation, &[]),
    }
}

/// The client's option that puts the gate into a headless run.
pub fn gate_option(store: &Store) -> Result<String> {
    let cts = process::own_path()?;
    Ok(format!("--plugin-dir={}", store.put_folder("gate", &cts, &claude::gate::plugin(&cts))?.display()))
}

pub(super) fn starting(store: &Store, conversation: &Conversation) -> Option<Pane> {
    store
        .get(conversation.id.as_str())
        .filter(|launch: &Launch| process::find(launch.process).is_some())
        .map(|launch| launch.pane)
}

pub(super) fn launch(store: &Store, home: Home, conversation: &Conversation, options: &[&str]) -> Result<Pane> {
    let (Conversation { id, config_dir, .. }, cwd) = (conversation, place_for(&conversation.cwd));
    if let Some(cause) = obstacle(conversation) {
        eyre::bail!(cause);
    }
    let (pane, process) = window::open(home, cwd, config_dir, &[options, &claude::command::resume(id)].concat())?;
    if let Some(process) = process {
        store.put(id.as_str(), &Launch { id: id.clone(), pane: pane.clone(), process })?;
    }
    Ok(pane)
}

/// Where to take a conversation up. Its repository will do for a worktree that the client has removed.
fn place_for(cwd: &str) -> &str {
    own_worktree(cwd).filter(|_| !Path::new(cwd).is_dir()).map_or(cwd, |(repository, _)| repository)
}

pub(super) fn obstacle(Conversation { transcript, cwd, .. }: &Conversation) -> Option<String> {
    if !transcript.is_file() {
        return Some(tr!(
            "its transcript, {}, is gone",
            "会話記録 {} がありません",
            home_relative(&transcript.to_string_lossy())
        ));
    }
    (!Path::new(place_for(cwd)).is_dir()).then(|| {
        tr!(
            "its directory, {}, is gone; make it again to resume there",
            "ディレクトリ {} がありません。作り直すと再開できます",
            home_relative(cwd)
        )
    })
}

/// A new, empty session in a conversation's directory and account.
pub fn new_session(client: Option<&Client>, beside: &Conversation) -> Result<Pane> {
    Ok(window::open(Home::Beside(client), place_for(&beside.cwd), &beside.config_dir, &[])?.0)
}
