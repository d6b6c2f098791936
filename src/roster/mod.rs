//! The live sessions: evidence joined into rows, in the one order that every view shows.

mod decide;
mod evidence;
mod join;
mod queue;
#[cfg(test)]
mod replay;
mod row;

use eyre::Result;

use crate::session::{Pane, PaneId, Server, SessionId, State, find_by_id};

pub use decide::Rule;
pub use evidence::{Evidence, Life};
pub use join::join;
pub use queue::{Direction, Rank};
pub use row::{Place, Row};

#[derive(Clone, Debug, Default)]
pub struct Roster {
    pub rows: Vec<Row>,
}

impl Roster {
    pub fn new(evidence: impl IntoIterator<Item = Evidence>) -> Self {
        let sessions = evidence.into_iter().filter(Evidence::has_conversation);
        let mut rows: Vec<_> = sessions.filter_map(Row::new).collect();
        rows.retain(|row| !row.evidence.nested || matches!(row.state, State::Waiting(_)));
        rows.sort_by_cached_key(Rank::of);
        Self { rows }
    }

    pub fn with_id(&self, id: &SessionId) -> Option<&Row> {
        let formerly = || self.rows.iter().find(|row| row.evidence.former_id.as_ref() == Some(id));
        self.rows.iter().find(|row| row.id() == id).or_else(formerly)
    }

    /// The row for a session id, a unique prefix of one, or a pane id on the server `here`.
    pub fn find(&self, id: &str, here: Option<&Server>) -> Result<&Row> {
        let id = id.trim();
        let mut found: Vec<_> = match id.parse::<PaneId>() {
            Ok(id) => {
                let named = |pane: &Pane| pane.id == id && here.is_none_or(|here| *here == pane.server);
                self.rows.iter().filter(|row| row.pane().is_some_and(named)).collect()
            }
            Err(_) => find_by_id(self.rows.iter(), Row::id, id),
        };
        // The session that has a pane beats others that ran there.
        let in_front = |row: &&Row| row.evidence.life == Life::Alive && !row.evidence.nested;
        if id.starts_with('%') && found.iter().any(in_front) {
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
