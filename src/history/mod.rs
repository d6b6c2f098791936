//! Every conversation there has been, and search over all that was said in them.

mod cache;
mod query;
mod sieve;
mod source;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::io;
use std::sync::{Arc, Once};

use eyre::Result;
use rayon::prelude::*;

use crate::session::{Conversation, Found, Label, SessionId, find_by_id};
use crate::store::Store;
use cache::{Cache, Entry, Visit};

pub use query::Query;
pub use source::{Source, messages};

/// Transcripts are taken this many at a time, so that results and progress flow.
pub const BATCH: usize = 128;
/// More threads would each hold their buffers and gain little.
const MAX_THREADS: usize = 4;

pub struct History {
    store: Store,
    cache: Cache,
    labels: HashMap<SessionId, Label>,
}

impl History {
    pub fn open(store: Store) -> Result<Self> {
        start_threads();
        Ok(Self { cache: Cache::open()?, labels: store.labels(), store })
    }

    /// `open` and `scan`, side by side.
    pub fn scanned(store: Store) -> Result<(Self, Vec<Source>)> {
        start_threads();
        let (history, sources) = rayon::join(|| Self::open(store.clone()), || source::all(&store));
        let mut history = history?;
        history.cache.keep_only(&sources);
        Ok((history, sources))
    }

    /// The conversations as the cache last knew them, with no look at a transcript.
    pub fn remembered(&self) -> Vec<Found> {
        let mut found = self.cache.entries().filter_map(|entry| self.found(entry)).collect();
        newest_first(&mut found);
        found
    }

    /// The transcripts there are now, last written first. The cache forgets the rest.
    pub fn scan(&mut self) -> Vec<Source> {
        let sources = source::all(&self.store);
        self.cache.keep_only(&sources);
        self.labels = self.store.labels();
        sources
    }

    /// How many bytes of these transcripts the cache has yet to read.
    pub fn unread(&self, sources: &[Source]) -> u64 {
        sources.iter().map(|source| self.cache.unread(source)).sum()
    }

    /// The conversations among `sources` that match, after bringing the cache up to date with them.
    pub fn find(&mut self, sources: &[Source], query: &Query) -> Vec<Found> {
        let examine = |source: &Source| {
            let mut entry = self.cache.current(source)?;
            let search = |entry: &Entry, read: &dyn Fn(Visit) -> io::Result<()>| {
                let (label, summary) = (self.labels.get(&source.id), &entry.summary);
                let own = label.into_iter().flat_map(|label| [&label.name, &label.note]);
                let fields = own.chain([&summary.title]).flatten().map(String::as_str);
                query.search(fields, summary.cwd.as_deref(), &entry.sieve, read)
            };
            // Failing that, the cache of this one is damaged, or cannot be written.
            let snippet = search(&entry, &|visit| self.cache.read_text(&entry, visit)).or_else(|_| {
                entry = self.cache.rebuild(source).unwrap_or(entry.clone());
                search(&entry, &|visit| cache::read_uncached(source, visit))
            });
            let found = snippet.ok().flatten().and_then(|snippet| Some(Found { snippet, ..self.found(&entry)? }));
            Some((Some(entry).filter(|entry| !self.cache.has(entry)), found))
        };
        let (entries, found): (Vec<_>, Vec<_>) = sources.par_iter().with_max_len(16).filter_map(examine).unzip();
        entries.into_iter().flatten().for_each(|entry| self.cache.insert(entry));
        found.into_iter().flatten().collect()
    }

    /// A cache that cannot be saved costs only time.
    pub fn save(&mut self) {
        self.cache.save().ok();
    }

    /// The conversation that an id, or a unique prefix of one, names.
    pub fn named(&mut self, id: &str) -> Result<Option<Conversation>> {
        let sources = source::all(&self.store);
        let source = match find_by_id(sources.iter(), |source| &source.id, id)[..] {
            [] => return Ok(None),
            [source, ref others @ ..] if others.iter().all(|other| other.id == source.id) => source,
            ref all => refuse!("\"{id}\" matches {} conversations", "\"{id}\" は {} 件の会話に一致します", all.len()),
        };
        let Some(entry) = self.cache.current(source) else {
            refuse!("could not read {}", "{} を読めません", source.path.display());
        };
        self.cache.insert(entry.clone());
        self.save();
        Ok(Some(entry.conversation()))
    }

    fn found(&self, entry: &Entry) -> Option<Found> {
        entry.summary.has_talk.then(|| Found {
            conversation: Arc::new(entry.conversation()),
            label: self.labels.get(&entry.source.id).cloned().unwrap_or_default(),
            snippet: None,
            heir: entry.summary.heir.clone(),
        })
    }
}

fn start_threads() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
        rayon::ThreadPoolBuilder::new().num_threads(threads).build_global().ok();
    });
}

/// Sorts, and drops the older copies of a conversation.
pub fn newest_first(found: &mut Vec<Found>) {
    found.sort_by(|a, b| {
        let (a, b) = (&a.conversation, &b.conversation);
        (Reverse(a.updated), &a.id).cmp(&(Reverse(b.updated), &b.id))
    });
    let mut seen = HashSet::with_capacity(found.len());
    found.retain(|found| seen.insert(found.conversation.id.clone()));
    found.retain(|found| found.heir.as_ref().is_none_or(|heir| !seen.contains(heir)));
}
