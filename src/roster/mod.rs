//! The live sessions: evidence joined into rows, in the one order that every view shows.

mod decide;
mod join;
mod queue;
#[cfg(test)]
mod replay;
mod row;

use std::sync::Arc;

use eyre::Result;

use crate::session::{Mode, Origin, Pane, PaneId, Record, Request, Server, State, Status, Tail};

pub use decide::Rule;
pub use join::join;
pub use queue::{Direction, Rank};
pub use row::{Place, Row};

/// All that is known of one session.
#[derive(Clone, Debug)]
pub struct Evidence {
    pub origin: Origin,
    pub life: Life,
    pub record: Option<Arc<Record>>,
    pub status: Option<Arc<Status>>,
    pub tail: Option<Arc<Tail>>,
    /// The question on the screen of a client that has not started its session yet.
    pub startup_dialog: Option<String>,
    /// The requests that a live gate holds.
    pub held: Vec<Request>,
    /// The open requests that the dialog on its screen is for, if that had to be looked up.
    pub on_screen: Vec<Request>,
    /// Whether another session started this one.
    pub nested: bool,
    /// The pane that shows the session, unlike the origin's, which is only claimed.
    pub pane: Option<Pane>,
    /// Whether that pane shows only a list of background jobs with this one in it.
    pub listed_only: bool,
    pub place: Option<Place>,
    pub branch: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    Alive,
    Stopped,
    Dead,
    /// The pid belongs to a container or another machine, and means nothing here.
    Foreign,
}

impl Evidence {
    pub fn new(origin: Origin, life: Life) -> Self {
        Self {
            pane: origin.pane.clone().filter(|_| origin.rooted || life == Life::Foreign),
            origin,
            life,
            record: None,
            status: None,
            tail: None,
            startup_dialog: None,
            held: Vec::new(),
            on_screen: Vec::new(),
            nested: false,
            listed_only: false,
            place: None,
            branch: None,
        }
    }

    /// Whether the process holds a conversation of its own.
    fn has_conversation(&self) -> bool {
        match &self.status {
            Some(status) => !status.spare && status.parked_for.is_none(),
            // To hooks, a spare looks like a background job that was never given anything to do.
            None => self.origin.mode != Mode::Background || self.record.as_ref().is_some_and(|r| r.turn.is_some()),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Roster {
    pub rows: Vec<Row>,
}

impl Roster {
    pub fn new(evidence: impl IntoIterator<Item = Evidence>) -> Self {
        let sessions = evidence.into_iter().filter(Evidence::has_conversation);
        let mut rows: Vec<_> = sessions.filter_map(Row::new).collect();
        rows.retain(|row| !row.evidence.nested || matches!(row.state, State::Waiting(_)));
        rows.sort_by_key(Rank::of);
        Self { rows }
    }

    /// The row for a session id, a unique prefix of one, or a pane id on the server `here`.
    pub fn find(&self, id: &str, here: Option<&Server>) -> Result<&Row> {
        let id = id.trim();
        let mut found: Vec<_> = match id.parse::<PaneId>() {
            Ok(id) => {
                let named = |pane: &Pane| pane.id == id && here.is_none_or(|here| *here == pane.server);
                self.rows.iter().filter(|row| row.pane().is_some_and(named)).collect()
            }
            Err(_) => {
                let begins = |row: &&Row| row.id().as_str().get(..id.len()).is_some_and(|s| s.eq_ignore_ascii_case(id));
                self.rows.iter().filter(|row| !id.is_empty() && begins(row)).collect()
            }
        };
        // A whole id beats a prefix, and the session that has a pane beats others that ran there.
        let in_front = |row: &&Row| row.evidence.life == Life::Alive && !row.evidence.nested;
        if found.iter().any(|row| row.id().as_str() == id) {
            found.retain(|row| row.id().as_str() == id);
        } else if id.starts_with('%') && found.iter().any(in_front) {
            found.retain(in_front);
        }
        match found[..] {
            [row] => Ok(row),
            [] => refuse!(
                "no live session matches \"{id}\"; see cts list",
                "\"{id}\" に一致するセッションはありません。cts list で確認してください"
            ),
            _ => refuse!(
                "\"{id}\" matches {} sessions; see cts list",
                "\"{id}\" は {} 件のセッションに一致します。cts list で確認してください",
                found.len()
            ),
        }
    }
}
