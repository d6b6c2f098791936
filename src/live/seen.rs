//! Keeps track of which finished turns the user has seen.
//!
//! A pane with an unseen turn carries a flag. tmux's hooks test it with a format on every move,
//! and start cts only when a flagged pane comes into view.

use std::collections::HashSet;

use eyre::Result;
use jiff::Timestamp;

use super::panes::Panes;
use crate::roster::{Roster, Row};
use crate::session::{Change, Event, Pane};
use crate::store::{Key, Store};
use crate::tmux::{self, names::UNSEEN};

pub fn mark_seen(store: &Store, row: &Row) -> Result<()> {
    let (Some(end), origin) = (row.unseen, &row.evidence.origin) else { return Ok(()) };
    store.update(&Key::of(origin), Event::plain(Timestamp::now(), Change::Seen(end)), || origin.clone()).map(drop)
}

/// Records the turns that are in view, and flags exactly the panes of the others. A failure here
/// must not cost the list, and the next survey tries again.
pub(super) fn settle(store: &Store, roster: &Roster, panes: &Panes) {
    let mut unseen = HashSet::new();
    for row in roster.rows.iter().filter(|row| row.unseen.is_some()) {
        if row.is_seen() {
            mark_seen(store, row).ok();
        } else {
            unseen.extend(row.pane());
        }
    }
    for (server, panes) in &panes.servers {
        let wrong = panes
            .iter()
            .filter(|(id, info)| info.flagged_unseen != unseen.contains(&Pane { server: server.clone(), id: **id }));
        let changes: Vec<_> = wrong.map(|(id, info)| (id.to_string(), info.flagged_unseen)).collect();
        let commands = changes.iter().map(|(id, flagged)| match flagged {
            true => vec!["set-option", "-pqu", "-t", id, UNSEEN],
            false => vec!["set-option", "-pq", "-t", id, UNSEEN, "1"],
        });
        tmux::run_each(server, commands.map(|command| [command])).ok();
    }
}
