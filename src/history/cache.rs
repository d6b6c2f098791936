//! The words of each transcript without the rest, in a file of their own, and an index of those.
//!
//! There are no locks. A text file is a function of its transcript, so two processes that write
//! it at once write the same bytes. Checksums catch everything else.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::ControlFlow;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use eyre::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::sieve::Sieve;
use super::source::{self, Source};
use crate::claude::transcript::Summary;
use crate::session::{Conversation, Message};
use crate::store;
use crate::text::fingerprint;

/// Names the format, and what counts as said. An index with another is rebuilt.
const MAGIC: &[u8] = b"cts history 2\n";
const INDEX: &str = "index";
/// Text is searched in pieces that stay in the processor's cache. A common word is in the first, small one.
const FIRST_PIECE_BYTES: usize = 16 << 10;
const PIECE_BYTES: usize = 128 << 10;
/// This much of a transcript, just before the offset reached, tells an append from a rewrite.
const SEAM_BYTES: u64 = 512;

/// Takes text in pieces of whole lines, each line a message.
pub type Visit<'a> = &'a mut dyn FnMut(&[u8]) -> ControlFlow<()>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub source: Source,
    pub summary: Summary,
    pub sieve: Sieve,
    offset: u64,
    seam: u32,
    text_length: u64,
    text_checksum: u32,
}

impl Entry {
    fn empty(source: &Source) -> Self {
        Self {
            source: source.clone(),
            summary: Summary::default(),
            sieve: Sieve::new(source.size, source.inode as u16),
            offset: 0,
            seam: 0,
            text_length: 0,
            text_checksum: 0,
        }
    }

    pub fn conversation(&self) -> Conversation {
        let Summary { cwd, title, prompt, branch, updated, .. } = self.summary.clone();
        let Source { id, config_dir, path, modified, .. } = self.source.clone();
        let updated = updated.or(Timestamp::from_second(modified.0).ok()).unwrap_or_default();
        Conversation { id, config_dir, transcript: path, cwd: cwd.unwrap_or_default(), title, prompt, branch, updated }
    }
}

pub struct Cache {
    dir: PathBuf,
    entries: HashMap<OsString, Arc<Entry>>,
    unsaved: bool,
}

impl Cache {
    pub fn open() -> Result<Self> {
        let dir = store::cache_dir()?.join("history");
        let index = read_index(&dir.join(INDEX));
        let entries = index.into_iter().flatten().map(|entry| (entry.source.path.clone().into(), Arc::new(entry)));
        Ok(Self { dir, entries: entries.collect(), unsaved: false })
    }

    pub fn save(&mut self) -> Result<()> {
        if std::mem::take(&mut self.unsaved) {
            store::replace_with(&self.dir.join(INDEX), |file| write_index(file, self.entries()))?;
        }
        Ok(())
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values().map(Arc::as_ref)
    }

    pub fn has(&self, entry: &Arc<Entry>) -> bool {
        self.entries.get(entry.source.path.as_os_str()).is_some_and(|known| Arc::ptr_eq(known, entry))
    }

    pub fn insert(&mut self, entry: Arc<Entry>) {
        if !self.has(&entry) {
            self.entries.insert(entry.source.path.clone().into(), entry);
            self.unsaved = true;
        }
    }

    /// Forgets the conversations whose transcripts have been deleted.
    pub fn keep_only(&mut self, sources: &[Source]) {
        let paths: HashSet<_> = sources.iter().map(|source| source.path.as_os_str()).collect();
        let before = self.entries.len();
        self.entries.retain(|path, _| paths.contains(path.as_os_str()));
        self.unsaved |= self.entries.len() < before;
        // By the folder and not by the index: a run that was cut short leaves files that it never heard of.
        let files = fs::read_dir(&self.dir).into_iter().flatten().flatten();
        let names: Vec<_> = files.map(|file| file.file_name()).filter(|name| name != INDEX).collect();
        if self.unsaved || names.len() != self.entries.len() {
            let wanted: HashSet<OsString> = sources.iter().map(|source| text_name(source).into()).collect();
            let strays = names.iter().filter(|name| !wanted.contains(*name));
            strays.for_each(|name| drop(fs::remove_file(self.dir.join(name))));
        }
    }

    pub fn unread(&self, source: &Source) -> u64 {
        source.size.saturating_sub(self.entries.get(source.path.as_os_str()).map_or(0, |entry| entry.source.size))
    }

    /// The entry for a transcript as it is now. Only what has been appended is read.
    pub fn current(&self, source: &Source) -> Option<Arc<Entry>> {
        let Some(known) = self.entries.get(source.path.as_os_str()) else { return self.rebuild(source) };
        if known.source.stamp() == source.stamp() {
            return Some(known.clone());
        }
        let appended = known.source.inode == source.inode
            && known.source.size < source.size
            && known.sieve.suits(source.size)
            && seam(&source.path, known.offset).ok() == Some(known.seam);
        if appended {
            self.extend(Entry { source: source.clone(), ..Entry::clone(known) })
        } else {
            self.rebuild(source)
        }
    }

    pub fn rebuild(&self, source: &Source) -> Option<Arc<Entry>> {
        self.extend(Entry::empty(source))
    }

    /// A failure to write the text shows when it is read, so it is no failure here.
    fn extend(&self, mut entry: Entry) -> Option<Arc<Entry>> {
        let path = self.text_path(&entry.source);
        let open = || OpenOptions::new().write(true).create(true).truncate(false).mode(0o600).open(&path);
        let file = store::in_dir(&self.dir, open)
            .and_then(|mut file| file.seek(SeekFrom::Start(entry.text_length)).map(|_| file));
        let mut text = file.ok().map(|file| BufWriter::with_capacity(PIECE_BYTES, file));
        let mut checksum = crc32fast::Hasher::new_with_initial(entry.text_checksum);
        let mut runs = entry.sieve.runs();
        entry.offset = source::read_from(&entry.source.path, entry.offset, &mut entry.summary, |message| {
            if let Some(line) = line_of(message) {
                checksum.update(&line);
                runs.add(&line);
                entry.text_length += line.len() as u64;
                text.take_if(|text| text.write_all(&line).is_err());
            }
            ControlFlow::Continue(())
        })
        .ok()?;
        entry.sieve.take(&runs);
        // What was removed from the transcript must not linger here.
        text.and_then(|text| text.into_inner().ok()?.set_len(entry.text_length).ok());
        (entry.seam, entry.text_checksum) = (seam(&entry.source.path, entry.offset).ok()?, checksum.finalize());
        Some(Arc::new(entry))
    }

    /// Fails if the text turns out damaged before `visit` has had enough.
    pub fn read_text(&self, entry: &Entry, visit: Visit) -> io::Result<()> {
        thread_local!(static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });
        let mut file = File::open(self.text_path(&entry.source))?;
        let (mut left, mut carried, mut checksum) = (entry.text_length, 0, crc32fast::Hasher::new());
        let mut piece = FIRST_PIECE_BYTES;
        BUFFER.with_borrow_mut(|buffer| {
            while left > 0 {
                let end = carried + usize::try_from(left).unwrap_or(usize::MAX).min(piece);
                piece = PIECE_BYTES;
                buffer.resize(buffer.len().max(end), 0);
                file.read_exact(&mut buffer[carried..end])?;
                checksum.update(&buffer[carried..end]);
                left -= (end - carried) as u64;
                if left == 0 && checksum.clone().finalize() != entry.text_checksum {
                    return Err(io::ErrorKind::InvalidData.into());
                }
                let whole = memchr::memrchr(b'\n', &buffer[carried..end]).map_or(0, |at| carried + at + 1);
                if visit(&buffer[..whole]).is_break() {
                    break;
                }
                buffer.copy_within(whole..end, 0);
                carried = end - whole;
            }
            Ok(())
        })
    }

    fn text_path(&self, source: &Source) -> PathBuf {
        self.dir.join(text_name(source))
    }
}

fn text_name(source: &Source) -> String {
    fingerprint(&source.path.to_string_lossy())
}

/// The text that the cache would hold, straight from the transcript.
pub fn read_uncached(source: &Source, visit: Visit) -> io::Result<()> {
    source::messages(&source.path, |message| line_of(message).map_or(ControlFlow::Continue(()), |line| visit(&line)))
}

/// What was said, as one line. A carriage return stands for a line break within it.
fn line_of(message: Message) -> Option<Vec<u8>> {
    let (Message::User(text) | Message::Assistant(text)) = message else { return None };
    let mut line = text.into_bytes();
    line.iter_mut().for_each(|byte| *byte = if *byte == b'\n' { b'\r' } else { *byte });
    line.push(b'\n');
    Some(line)
}

fn seam(path: &Path, offset: u64) -> io::Result<u32> {
    let start = offset.saturating_sub(SEAM_BYTES);
    let mut bytes = vec![0; (offset - start) as usize];
    File::open(path)?.read_exact_at(&mut bytes, start)?;
    Ok(crc32fast::hash(&bytes))
}

/// An entry at a time, since the whole may be tens of megabytes.
fn write_index<'a>(file: &mut File, entries: impl Iterator<Item = &'a Entry>) -> io::Result<()> {
    let (mut out, mut checksum) = (BufWriter::with_capacity(PIECE_BYTES, file), crc32fast::Hasher::new());
    out.write_all(MAGIC)?;
    for entry in entries {
        let bytes = postcard::to_stdvec(entry).map_err(io::Error::other)?;
        checksum.update(&bytes);
        out.write_all(&bytes)?;
    }
    out.write_all(&checksum.finalize().to_le_bytes())?;
    out.flush()
}

fn read_index(path: &Path) -> Option<Vec<Entry>> {
    let bytes = fs::read(path).ok()?;
    let (body, checksum) = bytes.strip_prefix(MAGIC)?.split_last_chunk()?;
    let mut reader = postcard::Deserializer::from_bytes(body);
    let entries = std::iter::from_fn(|| Entry::deserialize(&mut reader).ok());
    (crc32fast::hash(body) == u32::from_le_bytes(*checksum)).then(|| entries.collect())
}
