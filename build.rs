//! Sets how the binary is linked, and stamps it with a fingerprint of its sources.

#[path = "src/install/sources.rs"]
mod sources;

fn main() {
    // Relocating a position-independent binary of this size would be a fifth of a hook's time.
    let var = |name| std::env::var(name).unwrap_or_default();
    if var("TARGET").ends_with("-linux-gnu") && !var("CARGO_CFG_TARGET_FEATURE").contains("crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    sources::PATHS.iter().for_each(|path| println!("cargo::rerun-if-changed={path}"));
    println!("cargo::rustc-env=CTS_SOURCES={}", sources::fingerprint(".".as_ref()).unwrap_or_default());
}
