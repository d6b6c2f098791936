//! Starts Claude Code in a new tmux window.

use std::path::Path;

use eyre::{OptionExt, Result};

use super::Client;
use crate::claude::command::{CONFIG_DIR, config_dir_variable};
use crate::session::{Pane, Process};
use crate::tmux::options::Options;
use crate::tmux::{self, Call, quote};
use crate::view::{folder, home_relative};
use crate::{claude, process};

/// The tmux session that a window is for.
#[derive(Clone, Copy)]
pub enum Home<'a> {
    /// The client's, or with none the last used.
    Beside(Option<&'a Client>),
    /// The one with this name, which is made if need be.
    Named(&'a str),
}

/// Opens the window without moving there. The process is absent if it has ended already.
pub fn open(home: Home, cwd: &str, config_dir: &Path, args: &[&str]) -> Result<(Pane, Option<Process>)> {
    // tmux would start in the home directory without a word.
    if !Path::new(cwd).is_dir() {
        refuse!("its directory, {}, is gone", "ディレクトリ {} がありません", home_relative(cwd));
    }
    let new_window = |session: &str| vec!["new-window".to_owned(), "-t".into(), format!("{session}:")];
    let (server, new) = match home {
        Home::Beside(Some(client)) => (client.server.clone(), new_window(&client.name)),
        Home::Beside(None) => (tmux::nearest_or_new(folder(cwd))?, new_window("")),
        Home::Named(listed) => {
            // tmux escapes a name as it takes it, and would do so a second time.
            let name = listed.replace(r"\$", "$").replace(r"\\", r"\");
            let server = tmux::nearest_or_new(&name)?;
            match tmux::session_called(&server, listed)? {
                Some(id) => (server, new_window(&id)),
                None => (server, vec!["new-session".into(), "-s".into(), quote::format(&name)]),
            }
        }
    };
    let script =
        script(Options::read(&server)?.get("claude_command"), config_dir, args.contains(&claude::command::HEADLESS));
    let (name, cwd) = (quote::format(&crate::text::one_line(folder(cwd))), quote::format(cwd));
    let rest = ["-dP", "-F", "#{pane_id} #{pane_pid}", "-n", &name, "-c", &cwd, "sh", "-c", &script, "sh"];
    let output =
        Call::to(&server).then(new.iter().map(String::as_str).chain(rest).chain(args.iter().copied())).run()?;
    let parsed = output.trim().split_once(' ').and_then(|(id, pid)| Some((id.parse().ok()?, pid.parse().ok()?)));
    let (id, pid) = parsed.ok_or_eyre("tmux did not name the new pane")?;
    Ok((Pane { server, id }, process::inspect(pid).map(|info| info.process)))
}

/// Runs the client under an account. If it fails, other than by a signal, its last words stay up.
fn script(program: &str, config_dir: &Path, is_headless: bool) -> String {
    let account = match config_dir_variable(config_dir) {
        Some(dir) => format!("export {CONFIG_DIR}={}", quote::word(&dir.to_string_lossy())),
        None => format!("unset {CONFIG_DIR}"),
    };
    let wait = quote::word(&tr!("Press Enter to close.", "Enter で閉じます。"));
    if is_headless {
        // What a headless run prints would go with its window.
        let (name, value) = claude::gate::WAIT_FOR_SUBAGENTS;
        return format!("{account}; export {name}=${{{name}:-{value}}}; {program} \"$@\"; echo {wait}; read -r _");
    }
    format!("{account}; {program} \"$@\" || [ $? -gt 128 ] || {{ echo {wait}; read -r _; }}")
}
