//! The conversations that match the query, and the thread that finds them.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use super::feeds::News;
use crate::history::{BATCH, History, Query, newest_first};
use crate::session::{Found, SessionId};
use crate::store::Store;
use crate::view::Cursor;

const RESCAN_EVERY: Duration = Duration::from_secs(5);
/// A search that takes longer than this shows what it has so far, and again this often.
const REPORT_EVERY: Duration = Duration::from_millis(40);
/// A first reading that is cut short need not start over.
const SAVE_EVERY: Duration = Duration::from_secs(1);

pub struct Results {
    query: Query,
    found: Vec<Found>,
    stage: Stage,
}

#[derive(Clone, Copy)]
enum Stage {
    /// From the cache alone, so the latest conversations may be missing.
    Remembered,
    /// Transcripts done, and in all.
    Partial(usize, usize),
    Whole,
}

pub struct Past {
    pub found: Vec<Found>,
    pub progress: Option<(usize, usize)>,
    pub cursor: Cursor<SessionId>,
    pub query: Query,
    /// Whether `found` is for the present query, and has the latest conversations.
    pub current: bool,
    /// The row that keys have moved to since the query changed.
    ahead: usize,
    queries: Sender<Query>,
}

impl Past {
    pub fn start(store: Store, text: &str, news: Sender<News>) -> Self {
        let (queries, asked) = mpsc::channel();
        std::thread::spawn(move || match History::open(store) {
            Ok(history) => drop(feed(history, &asked, &news)),
            Err(error) => drop(news.send(News::Outcome(None, Err(error)))),
        });
        let mut past = Self::new(queries);
        past.search(text);
        past
    }

    fn new(queries: Sender<Query>) -> Self {
        let (found, progress, cursor, query) = Default::default();
        Self { found, progress, cursor, query, current: false, ahead: 0, queries }
    }

    pub fn search(&mut self, text: &str) {
        (self.query, self.current, self.ahead) = (Query::new(text).unwrap_or_default(), false, 0);
        self.rescan();
    }

    pub fn rescan(&self) {
        self.queries.send(self.query.clone()).ok();
    }

    pub fn step(&mut self, down: isize) {
        self.ahead = self.ahead.saturating_add_signed(down);
        self.cursor.step(down);
    }

    pub fn take(&mut self, Results { query, found, stage }: Results) {
        if query != self.query {
            return;
        }
        self.progress = if let Stage::Partial(done, all) = stage { Some((done, all)) } else { None };
        // The old rows stay up until there is something to put in their place.
        if !matches!(stage, Stage::Whole) && found.len() <= if self.current { 0 } else { self.ahead } {
            return;
        }
        self.cursor.follow(found.iter().map(|found| found.conversation.id.clone()).collect());
        if !self.current {
            self.cursor.select(self.ahead.min(found.len().saturating_sub(1)));
        }
        self.current |= !matches!(stage, Stage::Remembered);
        self.found = found;
    }

    pub fn selected(&self) -> Option<&Found> {
        self.found.get(self.cursor.position()?)
    }
}

fn feed(mut history: History, queries: &Receiver<Query>, news: &Sender<News>) -> Option<()> {
    let mut query = queries.recv().ok()?;
    let report =
        |query: &Query, found, stage| news.send(News::Past(Results { query: query.clone(), found, stage })).ok();
    let mut shown = None;
    let (mut sources, mut scanned) = (Vec::new(), None::<Instant>);
    'search: loop {
        // Partial results would make a list that is already whole shrink and grow again.
        let streams = shown.as_ref() != Some(&query);
        if streams && query.is_empty() {
            report(&query, history.remembered(), Stage::Remembered)?;
        }
        if !streams || scanned.is_none_or(|at| at.elapsed() >= RESCAN_EVERY) {
            (sources, scanned) = (history.scan(), Some(Instant::now()));
        }
        let (mut found, mut reported, mut saved) = (Vec::new(), Instant::now(), Instant::now());
        for (index, batch) in sources.chunks(BATCH).enumerate() {
            found.extend(history.find(batch, &query));
            if saved.elapsed() >= SAVE_EVERY {
                history.save();
                saved = Instant::now();
            }
            if let Some(newer) = queries.try_iter().last() {
                (query, shown) = (newer, None);
                continue 'search;
            }
            if streams && reported.elapsed() >= REPORT_EVERY {
                newest_first(&mut found);
                let so_far = if query.is_empty() { history.remembered() } else { found.clone() };
                report(&query, so_far, Stage::Partial(index * BATCH + batch.len(), sources.len()))?;
                reported = Instant::now();
            }
        }
        newest_first(&mut found);
        report(&query, found, Stage::Whole)?;
        history.save();
        shown = Some(query.clone());
        match queries.recv_timeout(RESCAN_EVERY) {
            Ok(newer) => query = queries.try_iter().last().unwrap_or(newer),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::session::{Conversation, Label};

    /// Hands over conversations named by letters, and returns the selected one.
    fn give(past: &mut Past, ids: &str, stage: Stage) -> Option<String> {
        let found = |id: char| {
            let (config_dir, transcript, cwd, title, prompt, branch, updated) = Default::default();
            let id = id.to_string().try_into().unwrap();
            let conversation = Conversation { id, config_dir, transcript, cwd, title, prompt, branch, updated };
            Found { conversation: conversation.into(), label: Label::default(), snippet: None, heir: None }
        };
        past.take(Results { query: past.query.clone(), found: ids.chars().map(found).collect(), stage });
        past.selected().map(|found| found.conversation.id.to_string())
    }

    #[test]
    fn the_cursor_keeps_its_conversation_while_results_stream_in() {
        let mut past = Past::new(mpsc::channel().0);
        give(&mut past, "bd", Stage::Partial(1, 3));
        past.step(1);
        assert_eq!(give(&mut past, "abd", Stage::Partial(2, 3)).unwrap(), "d");
        assert_eq!(give(&mut past, "abcde", Stage::Whole).unwrap(), "d");
    }

    #[test]
    fn remembered_rows_do_not_hold_the_cursor_off_the_newest() {
        let mut past = Past::new(mpsc::channel().0);
        give(&mut past, "bc", Stage::Remembered);
        assert!(!past.current);
        assert_eq!(give(&mut past, "abc", Stage::Whole).unwrap(), "a");
    }

    #[test]
    fn a_move_made_before_the_results_waits_for_its_row() {
        let mut past = Past::new(mpsc::channel().0);
        past.step(1);
        assert_eq!(give(&mut past, "a", Stage::Partial(1, 3)), None);
        assert_eq!(give(&mut past, "abc", Stage::Partial(2, 3)).unwrap(), "b");
    }
}
