//! All that knows Claude Code: its hooks, its files, its screens and its command line.

pub mod call;
pub mod command;
pub mod dialog;
pub mod gate;
pub mod hook;
mod json;
pub mod plugin;
pub mod screen;
pub mod status;
pub mod transcript;

use std::path::PathBuf;

use crate::session::Mode;

/// The oldest and the newest client that the live tests have run against.
pub const VERSIONS_TRIED: [&str; 2] = ["2.1.235", "2.1.358"];

/// How much is kept of a prompt, and of any other text, in bytes.
const PROMPT_BYTES: usize = 1000;
const TEXT_BYTES: usize = 400;

/// The directory that the client uses when `CLAUDE_CONFIG_DIR` is unset.
pub fn default_config_dir() -> Option<PathBuf> {
    dirs::home_dir().map(|home| home.join(".claude"))
}

/// The directory that a client started from here would use.
pub fn config_dir() -> Option<PathBuf> {
    let chosen = crate::env(command::CONFIG_DIR).and_then(|dir| std::path::absolute(dir).ok());
    chosen.or_else(default_config_dir)
}

fn mode(entrypoint: Option<&str>, background: bool) -> Mode {
    match entrypoint {
        _ if background => Mode::Background,
        Some(entrypoint) if entrypoint.starts_with("sdk") => Mode::Headless,
        _ => Mode::Interactive,
    }
}
