//! Brings conversations back: one by choice, or all that went down together.

use eyre::Result;

use super::window::{self, Home};
use super::{Client, jump};
use crate::live::Live;
use crate::roster::Rule;
use crate::session::{Conversation, Pane, Seat};
use crate::store::{Launch, Lost, Store};
use crate::view::{folder, home_relative};
use crate::{claude, process, tmux};

/// The pane in which a conversation goes on. One that is live, or starting, is not started again.
pub fn pane_for(store: &Store, client: Option<&Client>, conversation: &Conversation) -> Result<Pane> {
    let _turn = store.lock("resume")?;
    // A launch is dropped once its session is listed, so it has to be looked for first.
    let starting = starting(store, conversation);
    let roster = Live::roster(tmux::here())?;
    match (roster.with_id(&conversation.id), starting) {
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
    let cts = std::env::current_exe()?.to_string_lossy().into_owned();
    Ok(format!("--plugin-dir={}", store.put_folder("gate", &cts, &claude::gate::plugin(&cts))?.display()))
}

fn starting(store: &Store, conversation: &Conversation) -> Option<Pane> {
    store
        .get(conversation.id.as_str())
        .filter(|launch: &Launch| process::find(launch.process).is_some())
        .map(|launch| launch.pane)
}

fn launch(store: &Store, home: Home, conversation: &Conversation, options: &[&str]) -> Result<Pane> {
    let Conversation { id, cwd, config_dir, .. } = conversation;
    if let Some(cause) = obstacle(conversation) {
        eyre::bail!(cause);
    }
    let (pane, process) = window::open(home, cwd, config_dir, &[options, &claude::command::resume(id)].concat())?;
    if let Some(process) = process {
        store.put(id.as_str(), &Launch { id: id.clone(), pane: pane.clone(), process })?;
    }
    Ok(pane)
}

fn obstacle(Conversation { transcript, cwd, .. }: &Conversation) -> Option<String> {
    if !transcript.is_file() {
        return Some(tr!(
            "its transcript, {}, is gone",
            "会話記録 {} がありません",
            home_relative(&transcript.to_string_lossy())
        ));
    }
    (!std::path::Path::new(cwd).is_dir()).then(|| {
        tr!(
            "its directory, {}, is gone; make it again to resume there",
            "ディレクトリ {} がありません。作り直すと再開できます",
            home_relative(cwd)
        )
    })
}

/// A new, empty session in a conversation's directory and account.
pub fn new_session(client: Option<&Client>, beside: &Conversation) -> Result<Pane> {
    Ok(window::open(Home::Beside(client), &beside.cwd, &beside.config_dir, &[])?.0)
}

/// The seats of the sessions that went down with tmux, as of the last survey.
pub fn lost(store: &Store) -> Vec<Seat> {
    let mut seats: Vec<_> = store.all().into_iter().map(|Lost { seat, .. }| seat).collect();
    seats.sort_by(|a, b| (&a.spot, &a.conversation.id).cmp(&(&b.spot, &b.conversation.id)));
    seats
}

/// What restoring a seat comes to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Resume,
    AlreadyLive,
    Impossible(String),
}

impl Step {
    pub fn resumed(steps: &[Self]) -> usize {
        steps.iter().filter(|step| **step == Self::Resume).count()
    }

    pub fn report(steps: &[Self]) -> String {
        tr!("Resumed {} of {}.", "{1} 件中 {0} 件を再開しました。", Self::resumed(steps), steps.len())
    }

    /// The first thing that went wrong.
    pub fn failure(steps: &[Self]) -> Result<()> {
        match steps.iter().find(|step| matches!(step, Self::Impossible(_))) {
            Some(Self::Impossible(cause)) => {
                refuse!("a session could not be restored: {cause}", "復元できないセッションがあります: {cause}")
            }
            _ => Ok(()),
        }
    }
}

pub fn plan(store: &Store, seats: &[Seat]) -> Result<Vec<Step>> {
    let starting: Vec<_> = seats.iter().map(|seat| starting(store, &seat.conversation).is_some()).collect();
    let roster = Live::roster(tmux::here())?;
    let step = |(seat, starting): (&Seat, bool)| match obstacle(&seat.conversation) {
        _ if starting || roster.with_id(&seat.conversation.id).is_some() => Step::AlreadyLive,
        Some(cause) => Step::Impossible(cause),
        None => Step::Resume,
    };
    Ok(seats.iter().zip(starting).map(step).collect())
}

/// The name as tmux would list it.
fn tmux_session_of(Seat { spot, conversation }: &Seat) -> String {
    spot.as_ref().map_or_else(|| folder(&conversation.cwd).replace(['.', ':'], "_"), |spot| spot.session.clone())
}

/// Resumes each seat that can be, in its tmux session, and returns what came of each.
pub fn restore(store: &Store, seats: &[Seat]) -> Result<Vec<Step>> {
    let _turn = store.lock("resume")?;
    let carry_out = |seat: &Seat| launch(store, Home::Named(&tmux_session_of(seat)), &seat.conversation, &[]);
    let steps = plan(store, seats)?.into_iter().zip(seats).map(|(step, seat)| match step {
        Step::Resume => carry_out(seat).map_or_else(|error| Step::Impossible(format!("{error:#}")), |_| Step::Resume),
        other => other,
    });
    Ok(steps.collect())
}
