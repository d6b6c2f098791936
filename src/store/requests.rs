//! What belongs to an open request but is too big or too lively for the record: its whole text,
//! and the line on which a gate waits for the answer.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;

use eyre::{Result, WrapErr};
use nix::fcntl::OFlag;
use nix::sys::stat::Mode;

use super::{Key, Store, cannot_write, encode, in_dir, open, read, replace};
use crate::session::Call;

/// A model cannot write a call half this size. A larger one is not kept, and so not approved.
pub const MAX_CALL_BYTES: usize = 2 << 20;

impl Store {
    pub fn put_call(&self, key: &Key, token: &str, call: &Call) -> Result<()> {
        let path = self.file(key, &format!("{token}.call"));
        if call.input.len() <= MAX_CALL_BYTES {
            replace(&path, &encode(call)?).wrap_err_with(|| cannot_write(&path))?;
        }
        Ok(())
    }

    pub fn call(&self, key: &Key, token: &str) -> Option<Call> {
        read(&self.file(key, &format!("{token}.call")))
    }

    pub(super) fn remove_request(&self, key: &Key, token: &str) {
        for extension in ["call", "line"] {
            fs::remove_file(self.file(key, &format!("{token}.{extension}"))).ok();
        }
    }

    /// Opens a FIFO for a request's answer.
    pub fn listen(&self, key: &Key, token: &str) -> Result<File> {
        let path = self.file(key, &format!("{token}.line"));
        let create = || Ok(nix::unistd::mkfifo(&path, Mode::S_IRUSR | Mode::S_IWUSR)?);
        // Opened for writing too, it neither blocks here nor reads as closed before the answer.
        let listen =
            in_dir(&self.sessions_dir(), create).and_then(|()| OpenOptions::new().read(true).write(true).open(&path));
        listen.wrap_err_with(|| cannot_write(&path))
    }

    /// Fails at once if no gate is listening.
    pub fn tell_gate(&self, key: &Key, token: &str, answer: u8) -> io::Result<()> {
        let path = self.file(key, &format!("{token}.line"));
        OpenOptions::new().write(true).custom_flags(OFlag::O_NONBLOCK.bits()).open(path)?.write_all(&[answer])
    }

    /// The sole right to type into a session, for as long as the file is open.
    pub fn claim_keyboard(&self, key: &Key) -> Result<File> {
        let path = self.file(key, "keyboard");
        let file = open(&path).wrap_err_with(|| cannot_write(&path))?;
        if file.try_lock().is_err() {
            refuse!("another answer to this session is under way", "このセッションへの別の応答が進行中です");
        }
        Ok(file)
    }
}
