//! The state directory. Everything in it is private, versioned and replaced atomically.

mod kept;
mod log;
mod records;
mod replies;
mod requests;

use std::collections::HashSet;
use std::fs::{self, DirBuilder, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use eyre::{Result, WrapErr, eyre};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::session::Server;
use crate::text::fingerprint;

pub use kept::{LabelKind, Launch, Lost, Snapshot};
pub use records::{Key, parse_record, read_record};

/// The version of every format below.
const VERSION: u32 = 1;

#[derive(Clone, Debug)]
pub struct Store {
    root: PathBuf,
}

/// The envelope of each stored value.
#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    data: T,
}

/// A kind of small value, stored one to a file under any name.
pub trait Shelved: Serialize + DeserializeOwned {
    const SHELF: &str;
    /// Whether the user wrote it, so that it has to survive a power cut.
    const PRECIOUS: bool = false;
}

/// A Claude Code config directory that a hook has been seen to use.
#[derive(Serialize, Deserialize)]
pub struct ConfigDir(pub PathBuf);

impl Shelved for ConfigDir {
    const SHELF: &str = "config-dirs";
}

/// A server that has loaded cts, kept by its socket.
impl Shelved for Server {
    const SHELF: &str = "servers";
}

impl Store {
    pub fn open() -> Result<Self> {
        Ok(Self { root: xdg_dir("XDG_STATE_HOME", ".local/state")? })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn get<T: Shelved>(&self, name: &str) -> Option<T> {
        read(&self.place::<T>(name))
    }

    pub fn put<T: Shelved>(&self, name: &str, value: &T) -> Result<()> {
        let (path, bytes) = (self.place::<T>(name), encode(value)?);
        let fill = |file: &mut fs::File| {
            file.write_all(&bytes)?;
            if T::PRECIOUS { file.sync_all() } else { Ok(()) }
        };
        replace_with(&path, fill).wrap_err_with(|| cannot_write(&path))
    }

    /// Returns whether there was such a value.
    pub fn discard<T: Shelved>(&self, name: &str) -> Result<bool> {
        let path = self.place::<T>(name);
        match fs::remove_file(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            removed => removed.map(|()| true).wrap_err_with(|| cannot_write(&path)),
        }
    }

    /// The fingerprints of the names on a shelf.
    fn names<T: Shelved>(&self) -> HashSet<String> {
        let files = fs::read_dir(self.root.join(T::SHELF)).into_iter().flatten().flatten();
        files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".json")?.to_owned())).collect()
    }

    /// Waits its turn at something that only one process may do at a time. The turn lasts while the file is open.
    pub fn lock(&self, name: &str) -> Result<fs::File> {
        let path = self.root.join("locks").join(name);
        open(&path).and_then(|file| file.lock().map(|()| file)).wrap_err_with(|| cannot_write(&path))
    }

    pub fn all<T: Shelved>(&self) -> Vec<T> {
        let paths = fs::read_dir(self.root.join(T::SHELF)).into_iter().flatten().flatten().map(|entry| entry.path());
        paths.filter(|path| is_json(path)).filter_map(|path| read(&path)).collect()
    }

    /// The turn, unless another process has it. This and `nudge` are for processes that run unattended,
    /// and so must not bring back a state directory that has just been removed.
    pub fn try_lock(&self, name: &str) -> Result<Option<fs::File>> {
        let path = self.root.join("locks").join(name);
        DirBuilder::new().mode(0o700).create(self.root.join("locks")).ok();
        Ok(Some(open_here(&path).wrap_err_with(|| cannot_write(&path))?).filter(|file| file.try_lock().is_ok()))
    }

    /// The file that changes when everyone who watches is to look again.
    pub fn nudge_file(&self) -> PathBuf {
        self.root.join("nudge")
    }

    /// It grows by a byte, since two nudges may fall within one tick of the file system's clock.
    pub fn nudge(&self) {
        open_here(&self.nudge_file()).and_then(|file| file.set_len((file.metadata()?.len() + 1) % 4096)).ok();
    }

    /// Writes files that another program is to read, and returns their folder.
    pub fn put_folder(&self, shelf: &str, name: &str, files: &[(&str, String)]) -> Result<PathBuf> {
        let folder = self.root.join(shelf).join(fingerprint(name));
        for (path, text) in files.iter().map(|(file, text)| (folder.join(file), text)) {
            if fs::read(&path).ok().as_deref() != Some(text.as_bytes()) {
                replace(&path, text.as_bytes()).wrap_err_with(|| cannot_write(&path))?;
            }
        }
        Ok(folder)
    }

    /// Fails if nothing can be written here.
    pub fn probe(&self) -> Result<()> {
        let path = self.sessions_dir().join("probe");
        replace(&path, b"probe").and_then(|()| fs::remove_file(&path)).wrap_err_with(|| cannot_write(&self.root))
    }

    fn place<T: Shelved>(&self, name: &str) -> PathBuf {
        self.root.join(T::SHELF).join(fingerprint(name)).with_extension("json")
    }
}

/// Where the plugin's files go.
pub fn data_dir() -> Result<PathBuf> {
    xdg_dir("XDG_DATA_HOME", ".local/share")
}

pub fn cache_dir() -> Result<PathBuf> {
    xdg_dir("XDG_CACHE_HOME", ".cache")
}

/// cts's folder under an XDG base directory. macOS follows the same rule.
fn xdg_dir(variable: &str, default: &str) -> Result<PathBuf> {
    let chosen = std::env::var_os(variable).map(PathBuf::from).filter(|dir| dir.is_absolute());
    let base = chosen.or_else(|| Some(dirs::home_dir()?.join(default)));
    Ok(base.ok_or_else(|| eyre!("neither {variable} nor HOME is set"))?.join("cts"))
}

pub fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "json")
}

fn cannot_write(path: &Path) -> String {
    tr!("could not write {}", "{} に書き込めません", path.display())
}

fn encode(data: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec(&Versioned { version: VERSION, data })?;
    bytes.push(b'\n');
    Ok(bytes)
}

/// Nothing for damaged data, or for a version that this build does not know.
fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let stored: Versioned<T> = serde_json::from_slice(bytes).ok()?;
    (stored.version == VERSION).then_some(stored.data)
}

fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    decode(&fs::read(path).ok()?)
}

/// Runs `create`, and again after making the directory if that was missing.
pub fn in_dir<T>(dir: &Path, create: impl Fn() -> io::Result<T>) -> io::Result<T> {
    match create() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            DirBuilder::new().recursive(true).mode(0o700).create(dir)?;
            create()
        }
        result => result,
    }
}

/// Opens a private file for reading and appending, creating it if need be.
fn open(path: &Path) -> io::Result<fs::File> {
    in_dir(path.parent().unwrap_or(path), || open_here(path))
}

/// The same, if its directory exists.
fn open_here(path: &Path) -> io::Result<fs::File> {
    OpenOptions::new().read(true).append(true).create(true).mode(0o600).open(path)
}

/// Readers see the old bytes or the new, never a mixture.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace_with(path, |file| file.write_all(bytes))
}

pub fn replace_with(path: &Path, fill: impl FnOnce(&mut fs::File) -> io::Result<()>) -> io::Result<()> {
    let dir = path.parent().unwrap_or(path);
    let mut file = in_dir(dir, || tempfile::NamedTempFile::new_in(dir))?;
    fill(file.as_file_mut())?;
    file.persist(path)?;
    Ok(())
}
