//! The line in the user's tmux configuration.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use eyre::{OptionExt, Result};
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use crate::session::Server;
use crate::tmux::Call;

const MARK: &str = "# added by cts setup";

/// It names no home directory and is silent without cts, so it can travel with the user's dotfiles.
pub fn line() -> String {
    format!("run-shell 'test ! -x ~/.local/bin/cts || ~/.local/bin/cts init' {MARK}")
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Added {
    pub path: PathBuf,
    created: bool,
    /// Whether the file's last line had no line break until then.
    ended_last_line: bool,
}

/// The files that tmux reads by default, in its order.
fn usual() -> Vec<PathBuf> {
    let home = dirs::home_dir().unwrap_or_default();
    let xdg = crate::env("XDG_CONFIG_HOME").map(|dir| Path::new(&dir).join("tmux/tmux.conf"));
    [Some(home.join(".tmux.conf")), xdg, Some(home.join(".config/tmux/tmux.conf"))].into_iter().flatten().collect()
}

/// The files that the server has read, which `tmux -f` may have chosen, or else the usual ones.
fn in_use(server: Option<&Server>) -> Vec<PathBuf> {
    let read = server.and_then(|server| Call::to(server).then(["display-message", "-p", "#{config_files}"]).run().ok());
    // A relative path is relative to wherever the server was started.
    let is_users = |path: &PathBuf| path.is_absolute() && !path.starts_with("/etc") && !path.ends_with("etc/tmux.conf");
    let read = read.iter().flat_map(|files| files.trim_end().split(',')).map(PathBuf::from).filter(is_users);
    let (mut files, usual): (Vec<_>, _) = (read.filter(|path| path.is_file()).collect(), usual());
    if files.iter().all(|path| usual.contains(path)) {
        files.extend(usual.into_iter().filter(|path| path.is_file()));
    }
    // Frameworks keep the user's own settings in a file beside theirs.
    files
        .into_iter()
        .flat_map(|path| [path.with_added_extension("local"), path])
        .filter(|path| path.is_file())
        .collect()
}

/// The file that loads cts, by the marked line, by hand or through TPM.
pub fn loading(server: Option<&Server>) -> Option<PathBuf> {
    let name = "(cts|claude-tmux-switcher)";
    let ways = format!(r##"@plugin\s+\S*/{name}(\.git)?/?(['"#\s]|$)|/{name}/plugin\.tmux|\bcts['"]? init\b"##);
    let loads = Regex::new(&format!(r"(?m-u)^[^#\n]*({ways})")).ok()?;
    in_use(server).into_iter().find(|path| fs::read(path).is_ok_and(|text| loads.is_match(&text)))
}

/// The file to add the line to.
pub fn preferred(server: Option<&Server>) -> Result<PathBuf> {
    in_use(server).into_iter().chain(usual()).next().ok_or_eyre("HOME is not set")
}

/// Appending keeps a link, the owner and the mode as they are.
pub fn add_line(path: &Path) -> std::io::Result<Added> {
    let before = fs::read(path).ok();
    let ended_last_line = before.as_ref().is_some_and(|text| !text.is_empty() && !text.ends_with(b"\n"));
    let mut file = fs::File::options().append(true).create(true).open(path)?;
    file.write_all(format!("{}{}\n", if ended_last_line { "\n" } else { "" }, line()).as_bytes())?;
    Ok(Added { path: path.to_owned(), created: before.is_none(), ended_last_line })
}

/// The files that hold the line. The user may have moved it since it was `added`.
pub fn with_line(added: Vec<Added>) -> Vec<Added> {
    let others = usual().into_iter().map(|path| Added { path, created: false, ended_last_line: false });
    let mut seen = std::collections::HashSet::new();
    let holds = |file: &Added| fs::read(&file.path).is_ok_and(|text| text.contains_str(MARK));
    added.into_iter().chain(others).filter(holds).filter(|file| seen.insert(file.path.canonicalize().ok())).collect()
}

pub fn remove_line(added: &Added) -> std::io::Result<()> {
    let text = fs::read(&added.path)?;
    let mut kept: Vec<u8> =
        text.lines_with_terminator().filter(|line| !line.contains_str(MARK)).flatten().copied().collect();
    if added.ended_last_line && text.lines().next_back().is_some_and(|line| line.contains_str(MARK)) {
        kept.pop();
    }
    if added.created && kept.is_empty() {
        return fs::remove_file(added.path.canonicalize()?);
    }
    // In place, like `add_line`: a rename would cut a hard link, and fails on a file mounted in a container.
    fs::write(&added.path, kept)
}
