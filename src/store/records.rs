//! One record a session, updated under a lock.
//!
//! A writer that cannot have the lock soon appends its event to the session's late file instead.
//! Every reader and later writer folds that file in, so nobody waits long and no event is lost.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use eyre::{Result, WrapErr};
use serde::{Deserialize, Serialize};

use super::{Store, cannot_write, decode, encode, open, read, replace};
use crate::session::{Event, Origin, Record, SessionId};

const PATIENCE: Duration = Duration::from_millis(100);
/// The age at which a file that belongs to no readable record is litter.
const LITTER_AGE: Duration = Duration::from_secs(3600);

/// Names a record. The pid is part of it because two processes can run one conversation at once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key(String);

impl Key {
    pub fn new(id: &SessionId, pid: i32) -> Self {
        Self(format!("{id}@{pid}"))
    }

    pub fn of(origin: &Origin) -> Self {
        Self::new(&origin.id, origin.process.pid)
    }

    /// The record that a file in the sessions directory belongs to.
    fn owning(path: &Path) -> Option<Self> {
        Some(Self(path.file_name()?.to_str()?.split('.').next()?.to_owned()))
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    record: Record,
    /// How many bytes of the late file the record already reflects.
    folded: usize,
}

impl Stored {
    /// Applies the late events, and `own` in its place among them.
    fn catch_up(&mut self, path: &Path, own: Option<Event>) {
        let late = fs::read(path.with_extension("late")).unwrap_or_default();
        let unread = late.get(self.folded..).unwrap_or_default();
        let whole = memchr::memrchr(b'\n', unread).map_or(0, |end| end + 1);
        self.folded += whole;
        let mut events: Vec<Event> =
            unread[..whole].split(|byte| *byte == b'\n').filter_map(decode).chain(own).collect();
        events.sort_by_key(|event| event.at);
        events.into_iter().for_each(|event| self.record.apply(event));
    }
}

/// The record at `path`, with its late events.
pub fn read_record(path: &Path) -> Option<Record> {
    let mut stored: Stored = read(path)?;
    stored.catch_up(path, None);
    Some(stored.record)
}

/// A record that is known to have no late file.
pub fn parse_record(bytes: &[u8]) -> Option<Record> {
    decode(bytes).map(|stored: Stored| stored.record)
}

impl Store {
    pub fn sessions_dir(&self) -> PathBuf {
        self.root.join("sessions")
    }

    pub(super) fn file(&self, key: &Key, extension: &str) -> PathBuf {
        self.sessions_dir().join(format!("{}.{extension}", key.0))
    }

    pub fn record(&self, key: &Key) -> Option<Record> {
        read_record(&self.file(key, "json"))
    }

    /// Applies an event to a record, which `origin` begins if there is none or it is damaged.
    /// Returns whether that may have changed the session's state.
    pub fn update(&self, key: &Key, event: Event, origin: impl FnOnce() -> Origin) -> Result<bool> {
        let path = self.file(key, "json");
        let write = || {
            let Some(mut locked) = lock(&path)? else {
                // The leading newline ends any line that a killed writer left torn.
                return open(&self.file(key, "late"))?
                    .write_all(&[b"\n".to_vec(), encode(&event)?].concat())
                    .map(|()| true);
            };
            let mut bytes = Vec::new();
            locked.read_to_end(&mut bytes)?;
            let mut stored = decode(&bytes).unwrap_or_else(|| Stored { record: Record::new(origin()), folded: 0 });
            let new = event.change.request().map(|request| &request.token);
            let before: Vec<_> = stored.record.tokens().chain(new).cloned().collect();
            let gist = stored.record.gist();
            stored.catch_up(&path, Some(event));
            replace(&path, &encode(&stored)?)?;
            let closed = before.iter().filter(|token| !stored.record.has_token(token));
            closed.for_each(|token| self.remove_request(key, token));
            Ok(stored.record.gist() != gist)
        };
        write().wrap_err_with(|| cannot_write(&path))
    }

    /// Applies an event to a record, unless the session has ended and taken it along.
    pub fn amend(&self, key: &Key, event: Event) -> Result<()> {
        self.record(key).map_or(Ok(()), |record| self.update(key, event, || record.origin).map(drop))
    }

    /// Removes a record, and all that belongs to it.
    pub fn remove(&self, key: &Key) {
        self.files().filter(|(owner, _)| owner == key).for_each(|(_, path)| drop(fs::remove_file(path)));
    }

    fn files(&self) -> impl Iterator<Item = (Key, PathBuf)> {
        let paths = fs::read_dir(self.sessions_dir()).into_iter().flatten().flatten().map(|entry| entry.path());
        paths.filter_map(|path| Some((Key::owning(&path)?, path)))
    }

    /// Removes what ended runs of a conversation left, now that it has been resumed.
    pub fn remove_remains(&self, id: &SessionId) {
        self.discard::<super::Lost>(id.as_str()).ok();
        for (key, _) in self.files().filter(|(key, _)| key.0.split('@').next() == Some(id.as_str())) {
            if self.record(&key).is_some_and(|record| record.deferred.is_some() || record.exited.is_some()) {
                self.remove(&key);
            }
        }
    }

    /// Removes the records of `ended` sessions, and old files that belong to none of the `live`.
    pub fn sweep(&self, live: &HashSet<Key>, ended: &HashSet<Key>) {
        let age = |path: &Path| fs::metadata(path).ok()?.modified().ok()?.elapsed().ok();
        for (key, path) in self.files().filter(|(key, _)| !live.contains(key)) {
            if ended.contains(&key) || age(&path) > Some(LITTER_AGE) {
                fs::remove_file(path).ok();
            }
        }
    }
}

/// Locks the file that is at `path` now, or gives up when patience runs out.
fn lock(path: &Path) -> io::Result<Option<File>> {
    let deadline = Instant::now() + PATIENCE;
    while Instant::now() < deadline {
        let file = open(path)?;
        match file.try_lock() {
            // The last holder may have replaced the file between our opening and locking it.
            Ok(()) => {
                let locked = file.metadata()?.ino();
                if fs::metadata(path).is_ok_and(|current| current.ino() == locked) {
                    return Ok(Some(file));
                }
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(1)),
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
    Ok(None)
}
