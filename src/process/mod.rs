//! Processes: whether they live, and whom they descend from. Names are never evidence.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(any(test, not(target_os = "linux")))]
mod portable;

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

#[cfg(target_os = "linux")]
use linux as system;
#[cfg(not(target_os = "linux"))]
use portable as system;

use crate::session::Process;
pub use system::{argv, boot, cwd, environment, foreground, inspect, realm, started, wrote_status};

/// A live process. Zombies count as dead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Info {
    pub process: Process,
    pub parent: i32,
    pub stopped: bool,
}

/// The process, unless it has ended or its pid has passed to another.
pub fn find(process: Process) -> Option<Info> {
    inspect(process.pid).filter(|info| info.process == process)
}

/// Whether anything has this pid. It is far cheaper than `inspect`, and sends no signal.
pub fn exists(pid: i32) -> bool {
    nix::sys::signal::kill(nix::unistd::Pid::from_raw(pid), None) != Err(nix::errno::Errno::ESRCH)
}

/// The pids above `pid`, nearest first.
pub fn ancestors(pid: i32) -> impl Iterator<Item = i32> {
    let parent = |pid: &i32| inspect(*pid).map(|info| info.parent).filter(|parent| *parent > 0);
    std::iter::successors(parent(&pid), parent).take(64)
}

/// Where cts is. After an upgrade has replaced the file, that is the new one.
pub fn own_path() -> std::io::Result<String> {
    Ok(std::env::current_exe()?.to_string_lossy().trim_end_matches(" (deleted)").to_owned())
}

/// Starts another cts that nobody waits for. It holds none of the caller's pipes, and no signal to
/// the caller's group reaches it.
pub fn detach(args: &[&str]) -> std::io::Result<()> {
    let mut command = Command::new(own_path()?);
    command.args(args).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command.current_dir("/").process_group(0).spawn().map(drop)
}

/// Whether two realms are known to be on one machine. Under WSL or LXC, the pid namespace may differ after a reboot.
pub fn same_machine(one: &str, other: &str) -> bool {
    let machine = |realm| str::split_once(realm, ':').map(|(machine, _)| machine).filter(|id| !id.is_empty());
    machine(one).is_some() && machine(one) == machine(other)
}

fn variable(entries: &[String], name: &str) -> Option<String> {
    entries.iter().find_map(|entry| Some(entry.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
}

/// The same claims, for each way of reading processes.
#[cfg(test)]
mod tests {
    use super::*;

    macro_rules! claims {
        ($system:ident) => {
            #[test]
            fn $system() {
                use super::$system::*;
                let mut command = Command::new("sleep");
                let mut child = command.arg("60").env("MARK", "a=b").current_dir("/").spawn().unwrap();
                let pid = i32::try_from(child.id()).unwrap();
                while argv(pid) != ["sleep", "60"] {}
                let info = inspect(pid).unwrap();
                assert_eq!(u32::try_from(info.parent), Ok(std::process::id()));
                assert_eq!(environment(pid)("MARK").as_deref(), Some("a=b"));
                assert_eq!(cwd(pid).as_deref(), Some("/"));
                assert!(wrote_status(info.process, Some(info.process.start), jiff::Timestamp::now()));
                assert!(!wrote_status(info.process, Some(1), jiff::Timestamp::UNIX_EPOCH));
                assert_eq!(foreground(&[]), []);
                assert!(jiff::Timestamp::now().duration_since(started(pid).unwrap()).as_secs().abs() < 60);
                assert!(!realm().is_empty() && !boot().contains('\n'));
                nix::sys::signal::kill(nix::unistd::Pid::from_raw(pid), nix::sys::signal::SIGSTOP).unwrap();
                while !inspect(pid).unwrap().stopped {}
                child.kill().unwrap();
                child.wait().unwrap();
                assert_eq!(inspect(pid), None);
            }
        };
    }

    #[cfg(target_os = "linux")]
    claims!(linux);
    claims!(portable);
}
