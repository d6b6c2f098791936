//! Processes, read from /proc.

use std::fs::{self, File};
use std::io::Read;

use jiff::Timestamp;

use super::Info;
use crate::session::Process;

/// Reads the fields of `stat` that follow the name. The state, field 3, is at index 0.
fn stat<T>(pid: i32, read: impl FnOnce(&[&str]) -> Option<T>) -> Option<T> {
    let mut buffer = [0; 1024];
    let length = File::open(format!("/proc/{pid}/stat")).ok()?.read(&mut buffer).ok()?;
    let name_end = memchr::memrchr(b')', &buffer[..length])?;
    let fields = str::from_utf8(&buffer[name_end + 1..length]).ok()?;
    read(&fields.split_ascii_whitespace().take(20).collect::<Vec<_>>())
}

pub fn inspect(pid: i32) -> Option<Info> {
    stat(pid, |fields| {
        let state = *fields.first().filter(|state| !matches!(**state, "Z" | "X"))?;
        let process = Process { pid, start: fields.get(19)?.parse().ok()? };
        Some(Info { process, parent: fields.get(1)?.parse().ok()?, stopped: state == "T" })
    })
}

/// Pairs each pane's first process with the job in the foreground of its terminal.
pub fn foreground(pids: &[i32]) -> Vec<(i32, i32)> {
    let leader = |pid| stat(pid, |fields| fields.get(5)?.parse().ok()).filter(|leader| *leader > 0);
    pids.iter().filter_map(|pid| Some((*pid, leader(*pid)?))).collect()
}

fn strings(pid: i32, file: &str) -> Vec<String> {
    let bytes = fs::read(format!("/proc/{pid}/{file}")).unwrap_or_default();
    String::from_utf8_lossy(&bytes).split_terminator('\0').map(str::to_owned).collect()
}

pub fn argv(pid: i32) -> Vec<String> {
    strings(pid, "cmdline")
}

pub fn environment(pid: i32) -> impl Fn(&str) -> Option<String> {
    let entries = strings(pid, "environ");
    move |name| super::variable(&entries, name)
}

pub fn cwd(pid: i32) -> Option<String> {
    Some(fs::read_link(format!("/proc/{pid}/cwd")).ok()?.to_string_lossy().into_owned())
}

/// When the process began, by the wall clock, to the second.
pub fn started(pid: i32) -> Option<Timestamp> {
    let system = fs::read_to_string("/proc/stat").ok()?;
    let boot: u64 = system.lines().find_map(|line| line.strip_prefix("btime "))?.parse().ok()?;
    // /proc counts in hundredths of a second, whatever the kernel's own tick.
    Timestamp::from_second((boot + inspect(pid)?.process.start / 100).try_into().ok()?).ok()
}

/// Whether this is the process that wrote a status file, and not a later holder of its pid.
pub fn wrote_status(process: Process, start: Option<u64>, _written: Timestamp) -> bool {
    start.is_none_or(|start| start == process.start)
}

/// Names the set of processes whose pids mean something here. It ends with the pid namespace.
pub fn realm() -> String {
    let machine = fs::read_to_string("/etc/machine-id").unwrap_or_default();
    let namespace = fs::read_link("/proc/self/ns/pid").unwrap_or_default();
    format!("{}:{}", machine.trim(), namespace.display())
}

/// Names this boot. Start times count from it, so they repeat after the next.
pub fn boot() -> String {
    fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default().trim().to_owned()
}
