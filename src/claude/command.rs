//! The client's command line.

use std::path::Path;
use std::process::{Command, Stdio};

use eyre::Result;

use crate::session::SessionId;

pub const CONFIG_DIR: &str = "CLAUDE_CONFIG_DIR";
pub const HEADLESS: &str = "-p";

/// What a client that has no session of its own is there for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// `claude attach JOB`
    Attached(String),
    /// `claude agents`, which lists the jobs and can show any one.
    JobList,
    Other,
}

/// The role of a command that may be the client. Only its screen can settle that.
pub fn role(argv: &[String]) -> Option<Role> {
    // The program may be `.claude-wrapped`, `claude/versions/2.1.34`, a script that node runs, or `sh -c`.
    argv.iter().take(3).find(|word| word.contains("claude"))?;
    let mut words = argv.iter().skip_while(|word| !matches!(word.as_str(), "attach" | "agents"));
    Some(match words.next().map(String::as_str) {
        Some("attach") => Role::Attached(words.find(|word| !word.starts_with('-'))?.clone()),
        Some(_) => Role::JobList,
        None => Role::Other,
    })
}

/// The client, as `@cts_claude_command` spells it: words for a shell, perhaps with assignments.
pub fn client(spelling: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", &format!("exec env {spelling} \"$@\""), "cts"]);
    command
}

/// The value of `CLAUDE_CONFIG_DIR` for an account. Even the default directory, once named, makes
/// the client look for its login elsewhere.
pub fn config_dir_variable(config_dir: &Path) -> Option<&Path> {
    Some(config_dir).filter(|dir| Some(*dir) != super::default_config_dir().as_deref())
}

/// Runs one of the client's own commands for an account. If it fails, its words are the error.
pub fn run(spelling: &str, config_dir: &Path, args: &[&str]) -> Result<()> {
    let variable = config_dir_variable(config_dir).map(|dir| (CONFIG_DIR, dir));
    let output = client(spelling).env_remove(CONFIG_DIR).envs(variable).args(args).stdin(Stdio::null()).output()?;
    let words = String::from_utf8_lossy(if output.stderr.is_empty() { &output.stdout } else { &output.stderr });
    eyre::ensure!(output.status.success(), "claude {}: {}", args.join(" "), words.trim());
    Ok(())
}

pub fn attach(job: &str) -> [&str; 2] {
    ["attach", job]
}

pub fn resume(id: &SessionId) -> [&str; 2] {
    ["--resume", id.as_str()]
}
