//! A fingerprint of a checkout's sources, by which a build knows that it is out of date. File times
//! cannot tell: git and cp set them as they please. The build script shares this file.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

pub const PATHS: [&str; 4] = ["src", "claude-plugin", ".claude-plugin", "Cargo.lock"];

/// Nothing, if the sources are not there.
pub fn fingerprint(checkout: &Path) -> Option<u64> {
    let mut hasher = DefaultHasher::new();
    PATHS.iter().try_for_each(|path| feed(&checkout.join(path), &mut hasher))?;
    Some(hasher.finish())
}

fn feed(path: &Path, hasher: &mut DefaultHasher) -> Option<()> {
    let Ok(entries) = fs::read_dir(path) else { return fs::read(path).ok().map(|bytes| bytes.hash(hasher)) };
    // Editors and file managers leave files of their own.
    let is_source = |path: &Path| {
        path.is_dir() || path.ends_with("launch") || path.extension().is_some_and(|e| e == "rs" || e == "json")
    };
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).filter(|path| is_source(path)).collect();
    paths.sort();
    paths.iter().try_for_each(|path| feed(path, hasher))
}
