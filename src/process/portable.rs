//! Processes, read through `sysinfo`, for macOS and the BSDs. `linux.rs` documents the interface.

use std::ffi::OsString;

use jiff::Timestamp;
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use super::Info;
use crate::session::Process;

fn read<T>(pid: i32, kind: ProcessRefreshKind, read: impl FnOnce(&sysinfo::Process) -> Option<T>) -> Option<T> {
    let pid = Pid::from_u32(pid.try_into().ok()?);
    let mut system = System::new();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, kind);
    read(system.process(pid)?)
}

fn number(pid: Pid) -> Option<i32> {
    pid.as_u32().try_into().ok()
}

pub fn inspect(pid: i32) -> Option<Info> {
    read(pid, ProcessRefreshKind::nothing(), |found| {
        (!matches!(found.status(), ProcessStatus::Zombie | ProcessStatus::Dead)).then(|| Info {
            process: Process { pid, start: found.start_time() },
            parent: found.parent().and_then(number).unwrap_or(0),
            stopped: found.status() == ProcessStatus::Stop,
        })
    })
}

/// `sysinfo` does not know the terminal's foreground job, so this offers the process and its children.
pub fn foreground(pids: &[i32]) -> Vec<(i32, i32)> {
    let mut system = System::new();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, ProcessRefreshKind::nothing());
    let pairs = system.processes().values().filter_map(|child| Some((number(child.parent()?)?, number(child.pid())?)));
    let children = pairs.filter(|(parent, _)| pids.contains(parent));
    pids.iter().map(|pid| (*pid, *pid)).chain(children).collect()
}

fn strings(words: &[OsString]) -> Vec<String> {
    words.iter().map(|word| word.to_string_lossy().into_owned()).collect()
}

pub fn argv(pid: i32) -> Vec<String> {
    let kind = ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always);
    read(pid, kind, |found| Some(strings(found.cmd()))).unwrap_or_default()
}

pub fn environment(pid: i32) -> impl Fn(&str) -> Option<String> {
    let kind = ProcessRefreshKind::nothing().with_environ(UpdateKind::Always);
    let entries = read(pid, kind, |found| Some(strings(found.environ()))).unwrap_or_default();
    move |name| super::variable(&entries, name)
}

pub fn cwd(pid: i32) -> Option<String> {
    let kind = ProcessRefreshKind::nothing().with_cwd(UpdateKind::Always);
    read(pid, kind, |found| Some(found.cwd()?.to_string_lossy().into_owned()))
}

pub fn started(pid: i32) -> Option<Timestamp> {
    Timestamp::from_second(inspect(pid)?.process.start.try_into().ok()?).ok()
}

/// Start times are wall-clock seconds here, and a later holder of the pid began after the file.
pub fn wrote_status(process: Process, _start: Option<u64>, written: Timestamp) -> bool {
    i64::try_from(process.start).is_ok_and(|start| start <= written.as_second() + 1)
}

pub fn realm() -> String {
    std::env::consts::OS.to_owned()
}

/// Wall-clock start times never repeat, so the boot needs no name.
pub fn boot() -> String {
    String::new()
}
