//! Stamps the binary with a fingerprint of its sources.

#[path = "src/install/sources.rs"]
mod sources;

fn main() {
    sources::PATHS.iter().for_each(|path| println!("cargo::rerun-if-changed={path}"));
    println!("cargo::rustc-env=CTS_SOURCES={}", sources::fingerprint(".".as_ref()).unwrap_or_default());
}
