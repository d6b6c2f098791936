//! Remembers where each session sits, and which ones went down with their tmux server.

use std::collections::HashSet;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::panes::Panes;
use crate::claude::transcript;
use crate::process;
use crate::roster::{Evidence, Life, Roster};
use crate::session::{Change, Event, Mode, Record, Seat};
use crate::store::{Key, Launch, Lost, Store};

/// At a shutdown, a session may get its signal this long before tmux does.
const GRACE: SignedDuration = SignedDuration::from_millis(1500);
/// How long a lost session is offered for. After that, it is in the history like any other.
const OFFERED_FOR: SignedDuration = SignedDuration::from_hours(14 * 24);

#[derive(PartialEq, Eq)]
enum Fate {
    /// Its server has outlived it, so the user ended it.
    Ended,
    Lost,
    Unclear,
}

/// A dying server fires the same SessionEnd as a closed pane. Only the server itself can tell which.
fn fate(record: &Record, panes: &Panes, boot: &str) -> Fate {
    let origin = &record.origin;
    let Some(pane) = origin.pane.as_ref().filter(|_| origin.rooted && origin.mode == Mode::Interactive) else {
        return Fate::Ended;
    };
    let just_now = record.exited.is_some_and(|at| Timestamp::now().duration_since(at).abs() < GRACE);
    match panes.servers.get(&pane.server) {
        _ if origin.boot != boot => Fate::Lost,
        Some(panes) if panes.is_empty() => Fate::Lost,
        Some(panes) if !(just_now && panes.contains_key(&pane.id)) => Fate::Ended,
        _ => Fate::Unclear,
    }
}

/// Clears away the records of ended sessions, keeping a seat for the lost. Returns whether it is
/// too early to tell for any.
pub(super) fn bury(store: &Store, ended: &[Arc<Record>], sessions: &[Evidence], panes: &Panes, boot: &str) -> bool {
    let mut kept: HashSet<_> = sessions.iter().map(|session| Key::of(&session.origin)).collect();
    let (mut gone, mut unclear) = (HashSet::new(), false);
    for record in ended {
        let keep_seat = || {
            let mut evidence =
                Evidence { record: Some(record.clone()), ..Evidence::new(record.origin.clone(), Life::Dead) };
            evidence.tail = transcript::tail(&super::transcript_of(&evidence)).map(Arc::new);
            let seat = Seat { conversation: super::conversation_of(&evidence), spot: record.spot.clone() };
            // A session that was never prompted has nothing to resume.
            record.turn.is_none() && !seat.conversation.transcript.exists()
                || store.put(record.origin.id.as_str(), &Lost { seat, found: Timestamp::now() }).is_ok()
        };
        // A process carries one conversation at a time, so only its last can be lost.
        let is_later =
            |other: &Arc<Record>| other.origin.process == record.origin.process && other.heard > record.heard;
        let fate = if ended.iter().any(is_later) { Fate::Ended } else { fate(record, panes, boot) };
        let settled = fate == Fate::Ended || (fate == Fate::Lost && keep_seat());
        unclear |= fate == Fate::Unclear;
        if settled { &mut gone } else { &mut kept }.insert(Key::of(&record.origin));
    }
    // A client's status file outlasts its SessionEnd hook, so one that has ended may still be listed.
    store.sweep(&(&kept - &gone), &gone);
    unclear
}

/// Notes each session's spot while tmux can still be asked, and drops the seats that are taken again.
pub(super) fn settle(store: &Store, roster: &Roster) {
    for row in roster.rows.iter().filter(|row| row.evidence.origin.mode == Mode::Interactive) {
        let Evidence { origin, record, startup_dialog, .. } = &row.evidence;
        let known = record.as_ref().and_then(|record| record.spot.as_ref());
        let spot = row.spot().filter(|spot| Some(spot) != known && startup_dialog.is_none());
        if let Some(event) = spot.map(|spot| Event::plain(Timestamp::now(), Change::Placed(spot))) {
            // A record that has gone since the census belongs to a session that the user has just ended.
            let key = Key::of(origin);
            match record {
                Some(_) => drop(store.amend(&key, event)),
                None => drop(store.update(&key, event, || origin.clone())),
            }
        }
    }
    let is_live = |id| roster.rows.iter().any(|row| *row.id() == id);
    for Lost { seat, found } in store.all() {
        let id = seat.conversation.id;
        if is_live(id.clone()) || Timestamp::now().duration_since(found) > OFFERED_FOR {
            store.discard::<Lost>(id.as_str()).ok();
        }
    }
    for Launch { id, process, .. } in store.all() {
        if is_live(id.clone()) || process::find(process).is_none() {
            store.discard::<Launch>(id.as_str()).ok();
        }
    }
}
