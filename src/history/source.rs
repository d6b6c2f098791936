//! The transcripts on disk.

use std::fs::{self, DirEntry, File};
use std::io::{self, BufReader, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::claude::transcript::{self, Summary};
use crate::live::account_dirs;
use crate::session::{Message, SessionId};
use crate::store::Store;

const READ_BYTES: usize = 256 << 10;

/// A transcript, as it stood when it was listed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    pub id: SessionId,
    pub config_dir: PathBuf,
    pub path: PathBuf,
    pub inode: u64,
    pub size: u64,
    /// Seconds and nanoseconds.
    pub modified: (i64, i64),
}

impl Source {
    /// Differs whenever the file does.
    pub(super) fn stamp(&self) -> impl Eq {
        (self.inode, self.size, self.modified)
    }
}

/// Last written first.
pub(super) fn all(store: &Store) -> Vec<Source> {
    let entries = |dir: &Path| fs::read_dir(dir).into_iter().flatten().flatten();
    let mut sources = Vec::new();
    for (config_dir, projects) in account_dirs(store, transcript::projects_dir) {
        let folders: Vec<_> = entries(&projects).map(|folder| folder.path()).collect();
        sources.par_extend(
            folders.par_iter().flat_map_iter(|folder| entries(folder).filter_map(|file| source(&config_dir, &file))),
        );
    }
    sources.sort_by_key(|source| std::cmp::Reverse(source.modified));
    sources
}

fn source(config_dir: &Path, entry: &DirEntry) -> Option<Source> {
    let (id, path) = (transcript::id_of(entry.file_name().to_str()?)?, entry.path());
    let file = entry
        .metadata()
        .ok()
        .filter(|file| !file.is_symlink())
        .or_else(|| fs::metadata(&path).ok())
        .filter(fs::Metadata::is_file)?;
    let modified = (file.mtime(), file.mtime_nsec());
    Some(Source { id, config_dir: config_dir.to_owned(), path, inode: file.ino(), size: file.size(), modified })
}

/// Reads on from `offset`, and returns the offset reached.
pub(super) fn read_from(
    path: &Path,
    offset: u64,
    summary: &mut Summary,
    visit: impl FnMut(Message) -> ControlFlow<()>,
) -> io::Result<u64> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(offset))?;
    let folder = path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    Ok(offset + transcript::read(BufReader::with_capacity(READ_BYTES, file), &folder, summary, visit)?)
}

/// Hands `visit` each message of a transcript, first to last.
pub fn messages(path: &Path, visit: impl FnMut(Message) -> ControlFlow<()>) -> io::Result<()> {
    read_from(path, 0, &mut Summary::default(), visit).map(drop)
}
