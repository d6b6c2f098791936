//! The git branch of each directory, read from `HEAD`: git itself would cost a process a row.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

const DIRS_A_THREAD: usize = 16;
const MAX_THREADS: usize = 16;

/// Projects may be on a slow or dead network mount, so threads read them and nothing waits for long.
pub struct Branches {
    patience: Duration,
    known: HashMap<String, Option<String>>,
    reading: Option<Receiver<(String, Option<String>)>>,
}

impl Branches {
    pub fn new(patience: Duration) -> Self {
        Self { patience, known: HashMap::new(), reading: None }
    }

    /// Starts reading these directories afresh. While an earlier round is stuck, only new ones are read.
    pub fn read(&mut self, dirs: BTreeSet<&str>) {
        self.known.retain(|dir, _| dirs.contains(dir.as_str()));
        self.collect(Duration::ZERO);
        let dirs = dirs.into_iter().filter(|dir| self.reading.is_none() || !self.known.contains_key(*dir));
        let dirs: Vec<_> = dirs.map(str::to_owned).collect();
        if dirs.is_empty() {
            return;
        }
        let (sender, receiver) = mpsc::channel();
        for share in dirs.chunks(dirs.len().div_ceil(MAX_THREADS).max(DIRS_A_THREAD)) {
            let (share, sender) = (share.to_vec(), sender.clone());
            std::thread::spawn(move || {
                share.into_iter().try_for_each(|dir| sender.send((dir.clone(), of(dir.as_ref()))))
            });
        }
        for dir in dirs {
            self.known.entry(dir).or_default();
        }
        self.reading = Some(receiver);
    }

    /// Takes in what has been read, waiting for the rest only if `waits`.
    pub fn settle(&mut self, waits: bool) {
        self.collect(if waits { self.patience } else { Duration::ZERO });
    }

    fn collect(&mut self, patience: Duration) {
        let deadline = Instant::now() + patience;
        while let Some(reading) = &self.reading {
            match reading.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok((dir, branch)) => drop(self.known.insert(dir, branch)),
                Err(RecvTimeoutError::Disconnected) => self.reading = None,
                Err(RecvTimeoutError::Timeout) => return,
            }
        }
    }

    pub fn get(&self, dir: &str) -> Option<String> {
        self.known.get(dir)?.clone()
    }
}

fn of(dir: &Path) -> Option<String> {
    let git = dir.ancestors().map(|dir| dir.join(".git")).find(|git| git.exists())?;
    // In a worktree or a submodule, `.git` is a file that points at the real directory.
    let git = match first_line(&git) {
        Some(link) => git.parent()?.join(link.strip_prefix("gitdir: ")?),
        None => git,
    };
    let head = first_line(&git.join("HEAD"))?;
    match head.strip_prefix("ref: refs/heads/") {
        // A reftable repository keeps its real HEAD elsewhere.
        Some(".invalid") => None,
        Some(branch) => Some(branch.to_owned()),
        None => head.get(..7).map(str::to_owned),
    }
}

fn first_line(path: &Path) -> Option<String> {
    fs::metadata(path).ok().filter(|file| file.is_file() && file.len() < 8192)?;
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).lines().next()?.to_owned())
}
