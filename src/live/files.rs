//! Files that are parsed again only when they change.

use std::collections::HashMap;
use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

/// The paths in a directory. One that does not exist is empty.
pub fn list(dir: &Path) -> io::Result<Vec<PathBuf>> {
    match fs::read_dir(dir) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        entries => Ok(entries?.flatten().map(|entry| entry.path()).collect()),
    }
}

/// Differs whenever the file does.
pub type Stamp = (u64, u64, i64, i64);

fn stamp_of(file: &fs::Metadata) -> Stamp {
    (file.ino(), file.size(), file.ctime(), file.ctime_nsec())
}

pub fn stamp(path: impl AsRef<Path>) -> Option<Stamp> {
    fs::metadata(path).ok().as_ref().map(stamp_of)
}

struct Entry<T> {
    stamp: Stamp,
    value: Option<Arc<T>>,
    used: bool,
}

pub struct Files<T>(HashMap<OsString, Entry<T>>);

impl<T> Default for Files<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T> Files<T> {
    pub fn read(&mut self, path: &Path, parse: impl FnOnce(&Path) -> Option<T>) -> Option<Arc<T>> {
        // Opening a FIFO would block.
        let file = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        let stamp = stamp_of(&file);
        if self.0.get(path.as_os_str()).is_none_or(|entry| entry.stamp != stamp) {
            self.0.insert(path.into(), Entry { stamp, value: parse(path).map(Arc::new), used: true });
        }
        self.last_read(path)
    }

    /// The value from the last `read`, with no look at the disk.
    pub fn last_read(&mut self, path: &Path) -> Option<Arc<T>> {
        let entry = self.0.get_mut(path.as_os_str())?;
        entry.used = true;
        entry.value.clone()
    }

    pub fn any_changed(&self) -> bool {
        self.0.iter().any(|(path, entry)| stamp(path) != Some(entry.stamp))
    }

    /// Drops what has not been asked for since the last call.
    pub fn forget_unused(&mut self) {
        self.0.retain(|_, entry| std::mem::take(&mut entry.used));
    }
}
