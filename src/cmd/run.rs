//! `cts run`: a headless run with the gate in it.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::Command;

use eyre::Result;

use super::Caller;
use crate::claude::gate;
use crate::store::Store;

/// Becomes the client, so that input, output, signals and the exit status are simply its own.
pub fn run(caller: &Caller, args: &[OsString]) -> Result<()> {
    let cts = std::env::current_exe()?.to_string_lossy().into_owned();
    let mut plugin = OsString::from("--plugin-dir=");
    plugin.push(Store::open()?.put_folder("gate", &cts, &gate::plugin(&cts))?);
    let script = format!("exec env {} \"$@\"", caller.options().get("claude_command"));
    Err(Command::new("/bin/sh").args(["-c", &script, "cts run"]).arg(plugin).arg("-p").args(args).exec().into())
}
