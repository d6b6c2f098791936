//! Replies that were written but not sent. They are plain text, so `cts send ID < FILE` takes one.

use std::fs;
use std::path::PathBuf;

use eyre::{Result, WrapErr};

use super::{Store, cannot_write, replace};
use crate::text::fingerprint;

pub(super) const SHELF: &str = "replies";

impl Store {
    fn replies_dir(&self, owner: &str) -> PathBuf {
        self.root.join(SHELF).join(fingerprint(owner))
    }

    fn reply_file(&self, owner: &str, text: &str) -> PathBuf {
        self.replies_dir(owner).join(format!("{}.txt", &fingerprint(text)[..8]))
    }

    pub fn keep_reply(&self, owner: &str, text: &str) -> Result<PathBuf> {
        let path = self.reply_file(owner, text);
        replace(&path, text.as_bytes()).wrap_err_with(|| cannot_write(&path))?;
        Ok(path)
    }

    pub fn newest_reply(&self, owner: &str) -> Option<String> {
        let files = fs::read_dir(self.replies_dir(owner)).ok()?.flatten();
        fs::read_to_string(files.max_by_key(|file| file.metadata().and_then(|file| file.modified()).ok())?.path()).ok()
    }

    pub fn drop_reply(&self, owner: &str, text: &str) {
        fs::remove_file(self.reply_file(owner, text)).ok();
        fs::remove_dir(self.replies_dir(owner)).ok();
    }
}
