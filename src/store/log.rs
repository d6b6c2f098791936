//! The errors that the hook swallowed, for `cts doctor`.

use std::fs;
use std::io::Write;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Store, decode, encode, open};

/// A full log becomes the older of two, so together they stay under about twice this.
const FULL_BYTES: u64 = 16 << 10;
const FILES: [&str; 2] = ["errors.old.log", "errors.log"];

#[derive(Serialize, Deserialize)]
pub struct Logged {
    pub at: Timestamp,
    pub error: String,
}

impl Store {
    pub fn log(&self, error: &str) -> std::io::Result<()> {
        let [older, newer] = FILES.map(|name| self.root.join(name));
        let error = crate::text::excerpt(error, 500).unwrap_or_default();
        let mut file = open(&newer)?;
        file.write_all(&encode(&Logged { at: Timestamp::now(), error })?)?;
        if file.metadata()?.len() > FULL_BYTES {
            fs::rename(newer, older)?;
        }
        Ok(())
    }

    /// Oldest first.
    pub fn logged(&self) -> Vec<Logged> {
        let bytes = FILES.map(|name| fs::read(self.root.join(name)).unwrap_or_default()).concat();
        bytes.split(|byte| *byte == b'\n').filter_map(decode).collect()
    }
}
