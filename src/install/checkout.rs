//! Whether a checkout has moved on since this binary was built.

use std::path::Path;

use super::sources;
use crate::text::numbers;

/// The checkout's own build has to match its sources. One from elsewhere only has to have its version.
pub fn is_newer(checkout: &Path) -> bool {
    let real = |path: &Path| path.canonicalize().ok();
    if real(&checkout.join("target/release/cts")) == std::env::current_exe().ok().and_then(|own| real(&own)) {
        return sources::fingerprint(checkout).is_some_and(|now| now.to_string() != env!("CTS_SOURCES"));
    }
    let manifest = std::fs::read_to_string(checkout.join("Cargo.toml")).unwrap_or_default();
    let version = manifest.lines().find_map(|line| line.strip_prefix("version = "));
    version.is_some_and(|version| numbers(version) > numbers(env!("CARGO_PKG_VERSION")))
}
