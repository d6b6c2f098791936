//! Files that are parsed again only when they change.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::File;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use nix::fcntl::OFlag;

/// No record or status comes near this.
const MAX_BYTES: u64 = 1 << 20;

/// The paths in a directory. One that does not exist is empty.
pub fn list(dir: &Path) -> io::Result<Vec<PathBuf>> {
    match fs::read_dir(dir) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        entries => Ok(entries?.flatten().map(|entry| entry.path()).collect()),
    }
}

/// A small file's bytes, in one system call.
pub fn contents(file: &File, size: u64) -> Option<Vec<u8>> {
    let mut bytes = vec![0; usize::try_from(size).ok().filter(|_| size <= MAX_BYTES)?];
    file.read_exact_at(&mut bytes, 0).ok().map(|()| bytes)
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
    /// `parse` gets the open file and its size.
    pub fn read(&mut self, path: &Path, parse: impl FnOnce(&File, u64) -> Option<T>) -> Option<Arc<T>> {
        if let Some(entry) = self.0.get(path.as_os_str())
            && stamp(path)? == entry.stamp
        {
            return self.last_read(path);
        }
        // A FIFO in the wrong place must not block.
        let file = File::options().read(true).custom_flags(OFlag::O_NONBLOCK.bits()).open(path).ok()?;
        let about = file.metadata().ok().filter(fs::Metadata::is_file)?;
        let value = parse(&file, about.len()).map(Arc::new);
        self.0.insert(path.into(), Entry { stamp: stamp_of(&about), value: value.clone(), used: true });
        value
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
