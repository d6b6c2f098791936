//! Starts Claude Code in a new tmux window.

use std::path::Path;

use eyre::{Result, eyre};

use super::Client;
use crate::claude;
use crate::session::Pane;
use crate::tmux::options::Options;
use crate::tmux::{self, Call, quote};

/// Opens the window in the client's tmux session, without moving there.
pub fn open(client: Option<&Client>, cwd: &str, config_dir: &Path, args: &[&str]) -> Result<Pane> {
    let Some(server) = client.map(|client| client.server.clone()).or_else(tmux::nearest) else {
        refuse!(
            "no tmux server is running; start tmux first",
            "tmux サーバーが動いていません。先に tmux を起動してください"
        );
    };
    // Even the default directory, once named, makes the client look for its login elsewhere.
    let account = match claude::default_config_dir() {
        Some(default) if default == config_dir => "unset CLAUDE_CONFIG_DIR".to_owned(),
        _ => format!("export CLAUDE_CONFIG_DIR={}", quote::word(&config_dir.to_string_lossy())),
    };
    let program = Options::read(&server)?.get("claude_command").to_owned();
    let wait = quote::word(&tr!("Press Enter to close.", "Enter で閉じます。"));
    let script = format!("{account}; {program} \"$@\" || {{ echo {wait}; read -r _; }}");
    let target = client.map_or_else(|| ":".to_owned(), |client| format!("{}:", client.name));
    let new = ["new-window", "-dP", "-F", "#{pane_id}", "-t", &target, "-c", &quote::format(cwd)];
    let output = Call::to(&server).then([&new[..], &["sh", "-c", &script, "sh"], args].concat()).run()?;
    Ok(Pane { id: output.trim().parse().map_err(|error| eyre!("tmux: {error}"))?, server })
}
