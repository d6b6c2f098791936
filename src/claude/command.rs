//! The client's command line.

use std::process::Command;

use crate::session::SessionId;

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

pub fn attach(job: &str) -> [&str; 2] {
    ["attach", job]
}

pub fn resume(id: &SessionId) -> [&str; 2] {
    ["--resume", id.as_str()]
}
