//! The rows that match the query, and the cursor, which belongs to a session and not to a line.

use super::search::Search;
use crate::roster::{Roster, Row};
use crate::session::Process;
use crate::view::Cells;

#[derive(Default)]
pub struct List {
    pub rows: Vec<Row>,
    pub cells: Vec<Cells>,
    pub hits: Vec<Hit>,
    cursor: Cursor,
    /// The first hit in view.
    top: usize,
}

pub struct Hit {
    pub index: usize,
    pub matched: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
enum Cursor {
    #[default]
    Nowhere,
    On(Process),
    /// Its session ended at this position. It stays off the neighbours, lest Enter open one.
    Lost(usize),
}

#[derive(PartialEq, Eq)]
pub enum Selection {
    Kept,
    Ended,
}

impl List {
    /// Takes a roster, with the cursor on the best match.
    pub fn restart(&mut self, roster: Roster, query: &str) {
        (self.cells, self.rows) = (Cells::of(&roster.rows), roster.rows);
        self.search(query);
    }

    /// Takes a new query, with the cursor on the best match.
    pub fn search(&mut self, query: &str) {
        self.cursor = Cursor::Nowhere;
        self.filter(query);
    }

    /// Takes a roster, with the cursor where it was.
    pub fn refresh(&mut self, roster: Roster, query: &str) -> Selection {
        let (before, cells) = (self.position(), Cells::of(&roster.rows));
        let same = cells == self.cells && roster.rows.iter().map(Row::process).eq(self.rows.iter().map(Row::process));
        (self.cells, self.rows) = (cells, roster.rows);
        if !same {
            self.filter(query);
        }
        let Some(position) = before.filter(|_| self.position().is_none()) else { return Selection::Kept };
        self.cursor = Cursor::Lost(position);
        Selection::Ended
    }

    fn filter(&mut self, query: &str) {
        let search = Search::new(query);
        let grade = |(index, cells)| {
            let found = search.as_ref().map(|search| search.grade(cells));
            // The row under the cursor stays, even if its changing text stops matching.
            if matches!(found, Some(None)) && !self.is_selected(index) {
                return None;
            }
            let (grade, matched) = found.flatten().unzip();
            Some(((grade.is_none(), grade), Hit { index, matched: matched.unwrap_or_default() }))
        };
        let mut graded: Vec<_> = self.cells.iter().enumerate().filter_map(grade).collect();
        graded.sort_by_key(|(grade, _)| *grade);
        self.hits = graded.into_iter().map(|(_, hit)| hit).collect();
        if matches!(self.cursor, Cursor::Nowhere) {
            self.select(0);
        }
    }

    pub fn is_selected(&self, index: usize) -> bool {
        matches!(self.cursor, Cursor::On(process) if self.rows[index].process() == process)
    }

    fn position(&self) -> Option<usize> {
        self.hits.iter().position(|hit| self.is_selected(hit.index))
    }

    pub fn selected(&self) -> Option<&Row> {
        Some(&self.rows[self.hits[self.position()?].index])
    }

    fn select(&mut self, position: usize) -> bool {
        let hit = self.hits.get(position);
        hit.inspect(|hit| self.cursor = Cursor::On(self.rows[hit.index].process())).is_some()
    }

    /// Selects the row on a line of the list as last drawn, if there is one.
    pub fn select_line(&mut self, line: usize) -> bool {
        self.select(self.top + line)
    }

    pub fn step(&mut self, down: isize) {
        let position = match self.cursor {
            Cursor::Lost(gap) => gap.saturating_add_signed(down.min(0)),
            _ => self.position().unwrap_or(0).saturating_add_signed(down),
        };
        self.select(position.min(self.hits.len().saturating_sub(1)));
    }

    /// Moves on from a session that has been answered to the next that waits, unless the user has
    /// moved the cursor already.
    pub fn advance_from(&mut self, answered: Process) {
        let Some(from) = self.position().filter(|_| self.selected().map(Row::process) == Some(answered)) else {
            return;
        };
        let waits = |position: &usize| self.rows[self.hits[*position].index].state.reason().is_some();
        if let Some(position) = (from + 1..self.hits.len()).chain(0..from).find(waits) {
            self.select(position);
        }
    }

    /// Scrolls as little as keeps the cursor in view, and returns the range of hits to draw.
    pub fn scroll_to_cursor(&mut self, height: usize) -> std::ops::Range<usize> {
        if let Some(position) = self.position() {
            self.top = self.top.max((position + 1).saturating_sub(height)).min(position);
        }
        self.top = self.top.min(self.hits.len().saturating_sub(height));
        self.top..self.hits.len().min(self.top + height)
    }
}
