//! The order of rows, and the walk through those that need the user.

use serde::{Deserialize, Serialize};

use super::{Roster, Row};
use crate::session::{Process, Reason, State};

/// A row's position in the list. It still marks the spot after the row has left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Rank {
    group: u8,
    time: i64,
    process: Process,
}

impl Rank {
    pub fn of(row: &Row) -> Self {
        let (oldest_first, newest_first) = (row.since.as_microsecond(), -row.prompted().as_microsecond());
        let (group, time) = match row.state {
            State::Waiting(Reason::Dialog) => (1, oldest_first),
            State::Waiting(_) => (0, oldest_first),
            State::Failed => (2, oldest_first),
            State::Done => (3, oldest_first),
            State::Running => (4, newest_first),
            State::Idle => (5, newest_first),
        };
        Self { group, time, process: row.process() }
    }

    /// Whether this is a request, which nothing but an older request comes before.
    pub fn is_request(self) -> bool {
        self.group == 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Next,
    Previous,
}

impl Row {
    pub fn is_queued(&self) -> bool {
        match self.state {
            State::Waiting(_) | State::Done => true,
            State::Failed => !self.is_seen(),
            State::Running | State::Idle => false,
        }
    }
}

impl Roster {
    /// The queued row that follows `after`, wrapping, among those that are `eligible`.
    pub fn step(&self, eligible: impl Fn(&Row) -> bool, after: Option<Rank>, direction: Direction) -> Option<&Row> {
        let queue: Vec<_> = self.rows.iter().filter(|row| row.is_queued() && eligible(row)).collect();
        let found = match direction {
            Direction::Next => queue.iter().find(|row| Some(Rank::of(row)) > after).or(queue.first()),
            Direction::Previous => queue.iter().rfind(|row| Some(Rank::of(row)) < after).or(queue.last()),
        };
        found.copied()
    }
}
