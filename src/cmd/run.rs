//! `cts run`: a headless run with the gate in it.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;

use eyre::Result;

use super::Caller;
use crate::action::resume::gate_option;
use crate::claude::{command, gate};
use crate::store::Store;

/// Becomes the client, so that input, output, signals and the exit status are simply its own.
pub fn run(caller: &Caller, args: &[OsString]) -> Result<()> {
    let client = || command::client(caller.options().get("claude_command"));
    let printed = client().arg("--version").output()?.stdout;
    if let Some(version) = gate::too_old(&String::from_utf8_lossy(&printed)) {
        refuse!(
            "Claude Code {version} would drop calls instead of holding them; cts run needs {} or later (claude update)",
            "Claude Code {version} は呼び出しを保留せずに捨ててしまいます。cts run には {} 以降が必要です (claude update)",
            gate::FIRST_VERSION
        );
    }
    let plugin = gate_option(&Store::open()?)?;
    let patience = Some(gate::WAIT_FOR_SUBAGENTS).filter(|(name, _)| crate::env(name).is_none());
    Err(client().envs(patience).arg(plugin).arg(command::HEADLESS).args(args).exec().into())
}
