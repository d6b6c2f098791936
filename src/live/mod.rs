//! Gathers the evidence: state files, status files, processes, panes, transcripts and branches.

mod branch;
mod files;
mod origin;
mod panes;
mod requests;
mod seen;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use eyre::{Result, WrapErr};
use jiff::{SignedDuration, Timestamp};

use crate::claude::status::StatusFile;
use crate::claude::{self, transcript};
use crate::process::{self, Info};
use crate::roster::{self, Evidence, Life, Roster};
use crate::session::{Mode, Origin, Process, Record, Server, Status, Tail};
use crate::store::{self, ConfigDir, Key, Store};
use files::Files;
use panes::Panes;

pub use origin::origin;
pub use requests::requests_shown;
pub use seen::mark_seen;

/// How long a session whose process cannot be checked stays listed without a sign of life.
const FOREIGN_SILENCE: SignedDuration = SignedDuration::from_hours(12);

/// Reads the roster, as often as wanted. Files that have not changed are not read again.
pub struct Live {
    pub store: Store,
    /// The caller's server, which is surveyed even if no known session is on it.
    here: Option<Server>,
    realm: String,
    boot: String,
    records: Files<Record>,
    statuses: Files<StatusFile>,
    tails: Files<Tail>,
    unhooked: HashMap<Process, Origin>,
    branches: HashMap<String, Option<String>>,
    panes: Panes,
    /// The processes that the last survey covered.
    surveyed: Option<HashSet<Process>>,
}

impl Live {
    pub fn new(here: Option<Server>) -> Result<Self> {
        Ok(Self {
            store: Store::open()?,
            here,
            realm: process::realm(),
            boot: process::boot(),
            records: Files::default(),
            statuses: Files::default(),
            tails: Files::default(),
            unhooked: HashMap::new(),
            branches: HashMap::new(),
            panes: Panes::default(),
            surveyed: None,
        })
    }

    /// The whole truth, once.
    pub fn roster(here: Option<Server>) -> Result<Roster> {
        Self::new(here)?.survey()
    }

    /// The roster from state files, status files and processes. Anything slower is as the last
    /// survey left it, so before the first this involves no tmux, git or transcript.
    pub fn glance(&mut self) -> Result<Roster> {
        let (sessions, _) = self.sessions()?;
        let stale = self
            .surveyed
            .as_ref()
            .is_some_and(|known| sessions.iter().any(|session| !known.contains(&session.origin.process)));
        if stale { self.survey() } else { Ok(self.finish(sessions, false)) }
    }

    /// The roster from all the evidence. On the way, it notes what has been seen and what has ended.
    pub fn survey(&mut self) -> Result<Roster> {
        let (sessions, ended) = self.sessions()?;
        self.surveyed = Some(sessions.iter().map(|session| session.origin.process).collect());
        self.panes = Panes::survey(self.here.as_ref(), &sessions);
        self.branches.clear();
        for session in &sessions {
            self.branches.entry(session.cwd().to_owned()).or_insert_with(|| branch::of(session.cwd().as_ref()));
        }
        let kept = sessions.iter().map(|session| Key::of(&session.origin)).collect();
        self.store.sweep(&kept, &ended);
        let roster = self.finish(sessions, true);
        seen::settle(&self.store, &roster, &self.panes);
        Ok(roster)
    }

    pub fn config_dirs(&self) -> BTreeSet<PathBuf> {
        let remembered = self.store.all().into_iter().map(|ConfigDir(dir)| dir);
        let dirs = remembered.chain(claude::config_dir()).chain(claude::default_config_dir());
        dirs.map(|dir| dir.components().collect()).collect()
    }

    /// The sessions there are, and the keys of records whose process has ended.
    fn sessions(&mut self) -> Result<(Vec<Evidence>, HashSet<Key>)> {
        let mut inspected = HashMap::new();
        let mut inspect = |pid| *inspected.entry(pid).or_insert_with(|| process::inspect(pid));
        let records: Vec<_> = self
            .read_records()?
            .into_iter()
            .map(|record| {
                let life = self.life_of_record(&record, &mut inspect);
                (record, life)
            })
            .collect();
        let statuses =
            self.read_statuses().into_iter().filter_map(|file| self.life_of_status(&file, &mut inspect)).collect();
        let mut sessions =
            roster::join(&records, statuses, |status, process, life| self.unhooked_origin(status, process, life));
        let clients: HashSet<_> =
            sessions.iter().filter(|s| s.life == Life::Alive).map(|s| s.origin.process.pid).collect();
        for session in &mut sessions {
            session.nested = session.origin.mode == Mode::Headless
                && session.life == Life::Alive
                && origin::is_nested(&session.origin, &clients);
        }
        let ended = records.iter().filter(|(_, life)| *life == Life::Dead).map(|(record, _)| Key::of(&record.origin));
        Ok((sessions, ended.collect()))
    }

    fn finish(&mut self, mut sessions: Vec<Evidence>, read_all_tails: bool) -> Roster {
        for session in &mut sessions {
            session.branch = self.branches.get(session.cwd()).cloned().flatten();
            let path = transcript_of(session);
            let decides_state = session.status.is_none() || session.record.as_ref().is_none_or(|r| r.heard.is_none());
            session.tail = if read_all_tails || (decides_state && self.surveyed.is_some()) {
                self.tails.read(&path, transcript::tail)
            } else {
                self.tails.last_read(&path)
            };
        }
        self.tails.forget_unused();
        self.panes.locate(&mut sessions);
        for session in &mut sessions {
            session.held = requests::held(session);
            session.on_screen =
                self.surveyed.as_ref().and_then(|_| requests::on_screen(&self.store, session)).unwrap_or_default();
        }
        Roster::new(sessions)
    }

    fn read_records(&mut self) -> Result<Vec<Arc<Record>>> {
        let dir = self.store.sessions_dir();
        let paths = files::list(&dir).wrap_err_with(|| {
            tr!("could not read {}; run cts doctor", "{} を読めません。cts doctor を実行してください", dir.display())
        })?;
        let late: HashSet<_> = paths
            .iter()
            .filter(|path| path.extension() == Some("late".as_ref()))
            .map(|path| path.with_extension("json"))
            .collect();
        let records = paths.iter().filter(|path| store::is_json(path)).filter_map(|path| {
            if late.contains(path) {
                store::read_record(path, true).map(Arc::new)
            } else {
                self.records.read(path, |path| store::read_record(path, false))
            }
        });
        let records = records.collect();
        self.records.forget_unused();
        Ok(records)
    }

    fn read_statuses(&mut self) -> Vec<Arc<StatusFile>> {
        let mut found = Vec::new();
        let mut visited = HashSet::new();
        for config_dir in self.config_dirs() {
            let dir = claude::status::dir(&config_dir);
            // Accounts often share folders through links.
            if !dir.canonicalize().is_ok_and(|real| visited.insert(real)) {
                continue;
            }
            for path in files::list(&dir).unwrap_or_default().iter().filter(|path| store::is_json(path)) {
                found.extend(self.statuses.read(path, |path| claude::status::read(path, &config_dir)));
            }
        }
        self.statuses.forget_unused();
        found
    }

    fn life_of_record(&self, record: &Record, inspect: &mut impl FnMut(i32) -> Option<Info>) -> Life {
        let origin = &record.origin;
        if origin.realm != self.realm {
            return foreign_life(record.heard.unwrap_or(origin.started));
        }
        life(inspect(origin.process.pid).filter(|info| info.process == origin.process && origin.boot == self.boot))
    }

    fn life_of_status(
        &self,
        file: &StatusFile,
        inspect: &mut impl FnMut(i32) -> Option<Info>,
    ) -> Option<(Arc<Status>, Process, Life)> {
        let (process, life) = if file.namespace.as_ref().is_some_and(|namespace| !self.realm.ends_with(namespace)) {
            (Process { pid: file.pid, start: file.start.unwrap_or(0) }, foreign_life(file.status.since))
        } else {
            let info = inspect(file.pid)
                .filter(|info| process::wrote_status(info.process, file.start, file.status.started))?;
            (info.process, life(Some(info)))
        };
        (life != Life::Dead).then(|| (file.status.clone(), process, life))
    }

    fn unhooked_origin(&mut self, status: &Status, process: Process, life: Life) -> Origin {
        let origin = self.unhooked.entry(process).or_insert_with(|| origin::of_status(status, process, life));
        Origin { id: status.id.clone(), ..origin.clone() }
    }
}

pub fn transcript_of(session: &Evidence) -> PathBuf {
    let Origin { config_dir, id, .. } = &session.origin;
    session.transcript().unwrap_or_else(|| transcript::usual_path(config_dir, session.cwd(), id))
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
