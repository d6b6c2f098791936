//! The live sessions that match the query.

use super::search::Search;
use crate::roster::{Roster, Row};
use crate::session::Process;
use crate::view::{Cells, Cursor};

#[derive(Default)]
pub struct List {
    pub roster: Roster,
    pub cells: Vec<Cells>,
    pub hits: Vec<Hit>,
    pub cursor: Cursor<Process>,
}

pub struct Hit {
    pub index: usize,
    pub matched: Vec<usize>,
}

impl List {
    /// Takes a roster, with the cursor on the best match.
    pub fn restart(&mut self, roster: Roster, query: &str) {
        (self.cells, self.roster) = (Cells::of(&roster.rows), roster);
        self.search(query);
    }

    /// Takes a new query, with the cursor on the best match.
    pub fn search(&mut self, query: &str) {
        self.cursor.reset();
        self.filter(query);
    }

    /// Takes a roster, with the cursor where it was, and says whether its session has ended.
    pub fn refresh(&mut self, roster: Roster, query: &str) -> bool {
        let cells = Cells::of(&roster.rows);
        let same =
            cells == self.cells && roster.rows.iter().map(Row::process).eq(self.roster.rows.iter().map(Row::process));
        (self.cells, self.roster) = (cells, roster);
        !same && self.filter(query)
    }

    fn filter(&mut self, query: &str) -> bool {
        let (search, rows) = (Search::new(query), &self.roster.rows);
        let grade = |(index, cells): (usize, _)| {
            let found = search.as_ref().map(|search| search.grade(cells));
            // The row under the cursor stays, even if its changing text stops matching.
            if matches!(found, Some(None)) && self.cursor.key() != Some(&rows[index].process()) {
                return None;
            }
            let (grade, matched) = found.flatten().unzip();
            Some(((grade.is_none(), grade), Hit { index, matched: matched.unwrap_or_default() }))
        };
        let mut graded: Vec<_> = self.cells.iter().enumerate().filter_map(grade).collect();
        graded.sort_by_key(|(grade, _)| *grade);
        self.hits = graded.into_iter().map(|(_, hit)| hit).collect();
        self.cursor.follow(self.hits.iter().map(|hit| rows[hit.index].process()).collect())
    }

    pub fn selected(&self) -> Option<&Row> {
        Some(&self.roster.rows[self.hits[self.cursor.position()?].index])
    }

    /// Moves on from a session that has been answered to the next that waits, unless the user has
    /// moved the cursor already.
    pub fn advance_from(&mut self, answered: Process) {
        let Some(from) = self.cursor.position().filter(|_| self.cursor.key() == Some(&answered)) else { return };
        let waits = |position: &usize| self.roster.rows[self.hits[*position].index].state.reason().is_some();
        if let Some(position) = (from + 1..self.hits.len()).chain(0..from).find(waits) {
            self.cursor.select(position);
        }
    }
}
