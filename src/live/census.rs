//! Who is there: state files, status files and processes, and nothing slower.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Barrier};
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use eyre::{Result, WrapErr};
use jiff::{SignedDuration, Timestamp};

use super::files::{self, Files, Stamp};
use super::origin;
use crate::claude::status::{self, StatusFile};
use crate::process::{self, Info};
use crate::roster::{self, Evidence, Life};
use crate::session::{Mode, Origin, Process, Record, Status};
use crate::store::{self, Store};

/// How long a session whose process cannot be checked stays listed without a sign of life.
const FOREIGN_SILENCE: SignedDuration = SignedDuration::from_hours(12);
/// From this many files on, a second thread pays for itself.
const MANY_FILES: usize = 24;

pub struct Census {
    realm: String,
    pub boot: String,
    records: Files<Record>,
    statuses: Files<StatusFile>,
    unhooked: HashMap<Process, Origin>,
    /// The directories last read, as they were just before.
    dirs: Vec<(PathBuf, Option<Stamp>)>,
    /// The records' processes, and when they were all last inspected.
    infos: HashMap<i32, Option<Info>>,
    inspected: Instant,
}

pub struct Count {
    pub sessions: Vec<Evidence>,
    /// The records of sessions that have ended.
    pub ended: Vec<Arc<Record>>,
}

impl Census {
    pub fn new() -> Self {
        let (records, statuses, unhooked, dirs, infos) = Default::default();
        Self {
            realm: process::realm(),
            boot: process::boot(),
            records,
            statuses,
            unhooked,
            dirs,
            infos,
            inspected: Instant::now(),
        }
    }

    /// Whether a file has changed since the last count. Records are replaced, which their directory
    /// shows, but the client writes its status in place.
    pub fn is_stale(&self) -> bool {
        self.dirs.iter().any(|(dir, stamp)| files::stamp(dir) != *stamp) || self.statuses.any_changed()
    }

    /// What is known of a process is trusted for `trust`, while it exists. Inspecting them all is most of the cost.
    pub fn take(&mut self, store: &Store, trust: Duration) -> Result<Count> {
        if self.inspected.elapsed() >= trust {
            (self.infos, self.inspected) = (HashMap::new(), Instant::now());
        }
        self.infos.retain(|pid, _| process::exists(*pid));
        let (dir, accounts) = (store.sessions_dir(), super::account_dirs(store, status::dir));
        self.dirs =
            accounts.iter().map(|(_, dir)| dir).chain([&dir]).map(|dir| (dir.clone(), files::stamp(dir))).collect();
        let paths = files::list(&dir).wrap_err_with(|| {
            tr!("could not read {}; run cts doctor", "{} を読めません。cts doctor を実行してください", dir.display())
        })?;
        // Nearly every process has both a record and a status, so each reader inspects half of them.
        let inspect_half = |pids: &mut dyn Iterator<Item = i32>, half| -> Vec<_> {
            pids.filter(|pid| pid % 2 == half && !self.infos.contains_key(pid))
                .map(|pid| (pid, process::inspect(pid)))
                .collect()
        };
        let mut read_statuses = || {
            let files = read_statuses(&mut self.statuses, &accounts);
            (inspect_half(&mut files.iter().filter(|file| is_local(file, &self.realm)).map(|file| file.pid), 0), files)
        };
        let mut read_records = || {
            let records = read_records(&mut self.records, &paths);
            let local = records.iter().map(|record| &record.origin).filter(|origin| origin.realm == self.realm);
            (inspect_half(&mut local.map(|origin| origin.process.pid), 1), records)
        };
        let ((even, files), (odd, records)) = if paths.len() < MANY_FILES {
            (read_statuses(), read_records())
        } else {
            // Linux may queue a new thread behind its parent. Waking from a wait finds the idle core.
            let started = Barrier::new(2);
            std::thread::scope(|scope| {
                let files = scope.spawn(|| {
                    started.wait();
                    read_statuses()
                });
                started.wait();
                let records = read_records();
                (files.join().unwrap_or_default(), records)
            })
        };
        self.infos.extend(even.into_iter().chain(odd));
        let inspect = |pid| self.infos.get(&pid).copied().unwrap_or_else(|| process::inspect(pid));
        let records: Vec<_> =
            records.into_iter().map(|record| (record.clone(), self.life_of_record(&record, inspect))).collect();
        let statuses = files.iter().filter_map(|file| self.life_of_status(file, inspect)).collect();
        let mut sessions = roster::join(&records, statuses, |status, process, life| {
            let origin = self.unhooked.entry(process).or_insert_with(|| origin::of_status(status, process, life));
            Origin { id: status.id.clone(), ..origin.clone() }
        });
        let clients: HashSet<_> =
            sessions.iter().filter(|s| s.life == Life::Alive).map(|s| s.origin.process.pid).collect();
        for session in sessions.iter_mut().filter(|s| s.origin.mode == Mode::Headless && s.life == Life::Alive) {
            session.nested = origin::is_nested(&session.origin, &clients);
        }
        // cts itself begins a record for a status file, which lags behind /clear. No hook will end that one.
        let is_left =
            |record: &Record| record.heard.is_none() && !sessions.iter().any(|s| s.origin.id == record.origin.id);
        let has_ended = |(record, life): &(Arc<Record>, Life)| *life == Life::Dead || is_left(record);
        let ended = records.into_iter().filter(has_ended).map(|(record, _)| record);
        let ended = ended.filter(|record| record.deferred.is_none()).collect();
        Ok(Count { sessions, ended })
    }

    fn life_of_record(&self, record: &Record, inspect: impl Fn(i32) -> Option<Info>) -> Life {
        let Origin { process, realm, boot, started, .. } = &record.origin;
        match record.exited {
            Some(_) => Life::Dead,
            None if *boot != self.boot && process::same_machine(realm, &self.realm) => Life::Dead,
            None if *realm != self.realm => foreign_life(record.heard.unwrap_or(*started)),
            None => life(inspect(process.pid).filter(|info| info.process == *process && *boot == self.boot)),
        }
    }

    fn life_of_status(
        &self,
        file: &StatusFile,
        inspect: impl Fn(i32) -> Option<Info>,
    ) -> Option<(Arc<Status>, Process, Life)> {
        let (process, life) = if !is_local(file, &self.realm) {
            (Process { pid: file.pid, start: file.start.unwrap_or(0) }, foreign_life(file.status.since))
        } else {
            let info = inspect(file.pid)
                .filter(|info| process::wrote_status(info.process, file.start, file.status.started))?;
            (info.process, life(Some(info)))
        };
        (life != Life::Dead).then(|| (file.status.clone(), process, life))
    }
}

fn read_records(cache: &mut Files<Record>, paths: &[PathBuf]) -> Vec<Arc<Record>> {
    let is_late = |path: &&PathBuf| path.extension() == Some("late".as_ref());
    let late: HashSet<_> = paths.iter().filter(is_late).map(|path| path.with_extension("json")).collect();
    let records = paths.iter().filter(|path| store::is_json(path)).filter_map(|path| match late.contains(path) {
        true => store::read_record(path).map(Arc::new),
        false => cache.read(path, |file, size| store::parse_record(&files::contents(file, size)?)),
    });
    let records = records.collect();
    cache.forget_unused();
    records
}

fn read_statuses(cache: &mut Files<StatusFile>, accounts: &[(PathBuf, PathBuf)]) -> Vec<Arc<StatusFile>> {
    let mut found = Vec::new();
    for (config_dir, dir) in accounts {
        for path in files::list(dir).unwrap_or_default().iter().filter(|path| store::is_json(path)) {
            let parse = |bytes: Vec<u8>| status::parse(&bytes.to_str_lossy(), config_dir);
            // The client rewrites the file in place, so one that does not parse is read once more.
            let again = || parse(std::fs::read(path).ok()?);
            found.extend(cache.read(path, |file, size| files::contents(file, size).and_then(parse).or_else(again)));
        }
    }
    cache.forget_unused();
    found
}

fn is_local(file: &StatusFile, realm: &str) -> bool {
    file.namespace.as_ref().is_none_or(|namespace| realm.ends_with(namespace))
}

fn life(info: Option<Info>) -> Life {
    match info {
        Some(Info { stopped: true, .. }) => Life::Stopped,
        Some(_) => Life::Alive,
        None => Life::Dead,
    }
}

fn foreign_life(last_sign: Timestamp) -> Life {
    if Timestamp::now().duration_since(last_sign) < FOREIGN_SILENCE { Life::Foreign } else { Life::Dead }
}
