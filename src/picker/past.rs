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
    /// Transcripts done, and in all, while the search goes on.
    progress: Option<(usize, usize)>,
}

pub struct Past {
    pub found: Vec<Found>,
    pub progress: Option<(usize, usize)>,
    pub cursor: Cursor<SessionId>,
    pub query: Query,
    /// Whether `found` is for the present query.
    pub current: bool,
    queries: Sender<Query>,
}

impl Past {
    pub fn start(store: Store, text: &str, news: Sender<News>) -> Self {
        let (queries, asked) = mpsc::channel();
        std::thread::spawn(move || match History::open(store) {
            Ok(history) => drop(feed(history, &asked, &news)),
            Err(error) => drop(news.send(News::Outcome(None, Err(error)))),
        });
        let mut past = Self {
            found: Vec::new(),
            progress: None,
            cursor: Cursor::default(),
            query: Query::default(),
            current: false,
            queries,
        };
        past.search(text);
        past
    }

    pub fn search(&mut self, text: &str) {
        (self.query, self.current) = (Query::new(text).unwrap_or_default(), false);
        self.rescan();
    }

    pub fn rescan(&self) {
        self.queries.send(self.query.clone()).ok();
    }

    pub fn take(&mut self, Results { query, found, progress }: Results) {
        if query != self.query {
            return;
        }
        // The old rows stay up until there is something to put in their place.
        self.progress = progress;
        if found.is_empty() && progress.is_some() {
            return;
        }
        if !std::mem::replace(&mut self.current, true) {
            self.cursor.reset();
        }
        self.cursor.follow(found.iter().map(|found| found.conversation.id.clone()).collect());
        self.found = found;
    }

    pub fn selected(&self) -> Option<&Found> {
        self.found.get(self.cursor.position()?)
    }
}

fn feed(mut history: History, queries: &Receiver<Query>, news: &Sender<News>) -> Option<()> {
    let mut query = queries.recv().ok()?;
    let report =
        |query: &Query, found, progress| news.send(News::Past(Results { query: query.clone(), found, progress })).ok();
    let mut shown = None;
    let (mut sources, mut scanned) = (Vec::new(), None::<Instant>);
    'search: loop {
        if query.is_empty() && shown.as_ref() != Some(&query) {
            let remembered = history.remembered();
            if !remembered.is_empty() {
                report(&query, remembered, None)?;
                shown = Some(query.clone());
            }
        }
        // Partial results would make a list that is already whole shrink and grow again.
        let streams = shown.as_ref() != Some(&query);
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
                report(&query, found.clone(), Some((index * BATCH + batch.len(), sources.len())))?;
                reported = Instant::now();
            }
        }
        newest_first(&mut found);
        report(&query, found, None)?;
        history.save();
        shown = Some(query.clone());
        match queries.recv_timeout(RESCAN_EVERY) {
            Ok(newer) => query = queries.try_iter().last().unwrap_or(newer),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return None,
        }
    }
}
