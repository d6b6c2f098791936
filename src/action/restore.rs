//! Brings back a set of sessions: those that went down together, or a snapshot.

use eyre::Result;

use super::resume::{launch, obstacle, starting};
use super::window::Home;
use crate::live::Live;
use crate::session::Seat;
use crate::store::{Lost, Store};
use crate::tmux;
use crate::view::folder;

/// The seats of the sessions that went down with tmux, as of the last survey.
pub fn lost(store: &Store) -> Vec<Seat> {
    let mut seats: Vec<_> = store.all().into_iter().map(|Lost { seat, .. }| seat).collect();
    seats.sort_by(|a, b| (&a.spot, &a.conversation.id).cmp(&(&b.spot, &b.conversation.id)));
    seats
}

/// What restoring a seat comes to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Prospect {
    Resume,
    AlreadyLive,
    Impossible(String),
}

impl Prospect {
    pub fn resumed(prospects: &[Self]) -> usize {
        prospects.iter().filter(|prospect| **prospect == Self::Resume).count()
    }

    pub fn report(prospects: &[Self]) -> String {
        tr!("Resumed {} of {}.", "{1} 件中 {0} 件を再開しました。", Self::resumed(prospects), prospects.len())
    }

    /// The first thing that went wrong.
    pub fn failure(prospects: &[Self]) -> Result<()> {
        match prospects.iter().find(|prospect| matches!(prospect, Self::Impossible(_))) {
            Some(Self::Impossible(cause)) => {
                refuse!("a session could not be restored: {cause}", "復元できないセッションがあります: {cause}")
            }
            _ => Ok(()),
        }
    }
}

pub fn plan(store: &Store, seats: &[Seat]) -> Result<Vec<Prospect>> {
    let starting: Vec<_> = seats.iter().map(|seat| starting(store, &seat.conversation).is_some()).collect();
    let roster = Live::roster(tmux::here())?;
    let prospect = |(seat, starting): (&Seat, bool)| match obstacle(&seat.conversation) {
        _ if starting || roster.with_id(&seat.conversation.id).is_some() => Prospect::AlreadyLive,
        Some(cause) => Prospect::Impossible(cause),
        None => Prospect::Resume,
    };
    Ok(seats.iter().zip(starting).map(prospect).collect())
}

/// The name as tmux would list it.
fn tmux_session_of(Seat { spot, conversation }: &Seat) -> String {
    spot.as_ref().map_or_else(|| folder(&conversation.cwd).replace(['.', ':'], "_"), |spot| spot.session.clone())
}

/// Resumes each seat that can be, in its tmux session, and returns what came of each.
pub fn carry_out(store: &Store, seats: &[Seat]) -> Result<Vec<Prospect>> {
    let _turn = store.lock("resume")?;
    let bring_back = |seat: &Seat| launch(store, Home::Named(&tmux_session_of(seat)), &seat.conversation, &[]);
    let prospects = plan(store, seats)?.into_iter().zip(seats).map(|(prospect, seat)| match prospect {
        Prospect::Resume => {
            bring_back(seat).map_or_else(|error| Prospect::Impossible(format!("{error:#}")), |_| Prospect::Resume)
        }
        other => other,
    });
    Ok(prospects.collect())
}
