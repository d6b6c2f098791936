//! Gathers the evidence: state files, status files, processes, panes, transcripts and branches.

mod branch;
mod census;
mod files;
mod origin;
mod panes;
mod requests;
mod seats;
mod seen;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use eyre::Result;

use crate::claude::{self, transcript};
use crate::process;
use crate::roster::{Evidence, Place, Roster};
use crate::session::{Conversation, Origin, Pane, Process, Server, Tail};
use crate::store::{ConfigDir, Store};
use crate::tmux::PaneInfo;
use crate::tmux::options::Options;
use branch::Branches;
use census::{Census, Count};
use files::{Files, Stamp};
use panes::Panes;

pub use origin::origin;
pub use requests::requests_shown;
pub use seen::mark_seen;

/// How long a view that stays open waits for branches. Its next frame has the rest.
pub const A_MOMENT: Duration = Duration::from_millis(60);
/// Busy sessions bring many glances a second, and processes change far less often.
const PROCESSES_TRUSTED: Duration = Duration::from_millis(700);

/// Reads the roster, as often as wanted. Files that have not changed are not read again.
pub struct Live {
    pub store: Store,
    /// Whether the last survey came too soon after an exit to tell if the user meant it.
    pub too_early: bool,
    /// Servers that are surveyed even if no known session is on them.
    also: BTreeSet<Server>,
    nudge: Option<Stamp>,
    census: Census,
    tails: Files<Tail>,
    /// Present if the rows are for showing, and so need branches and every transcript's tail.
    branches: Option<Branches>,
    panes: Panes,
    /// The processes that the last survey covered.
    surveyed: Option<HashSet<Process>>,
}

impl Live {
    /// Reads only what decides states.
    pub fn new(here: Option<Server>) -> Result<Self> {
        let (tails, branches, panes) = Default::default();
        Ok(Self {
            store: Store::open()?,
            too_early: false,
            also: here.into_iter().collect(),
            nudge: None,
            census: Census::new(),
            tails,
            branches,
            panes,
            surveyed: None,
        })
    }

    /// Reads branches, titles and context use too. A survey waits for branches with this `patience`.
    pub fn for_showing(here: Option<Server>, patience: Duration) -> Result<Self> {
        Ok(Self { branches: Some(Branches::new(patience)), ..Self::new(here)? })
    }

    /// Also surveys each server that has loaded cts, since any may show the counts.
    pub fn add_every_server(&mut self) {
        for server in self.store.all::<Server>() {
            if process::inspect(server.pid).is_some() {
                self.also.insert(server);
            } else {
                self.store.discard::<Server>(&server.socket.to_string_lossy()).ok();
            }
        }
    }

    /// Whether there has been a nudge since the last call, and whether a glance would find news.
    pub fn pulse(&mut self) -> (bool, bool) {
        let nudge = files::stamp(self.store.nudge_file());
        (std::mem::replace(&mut self.nudge, nudge) != nudge, self.census.is_stale())
    }

    /// The servers that answered the last survey.
    pub fn servers_with_options(&self) -> Vec<(Server, Options)> {
        let running = self.panes.servers.iter().filter(|(_, panes)| !panes.is_empty());
        running.filter_map(|(server, _)| Some((server.clone(), Options::read(server).ok()?))).collect()
    }

    pub fn panes(&self, server: &Server) -> impl Iterator<Item = &PaneInfo> {
        self.panes.servers.get(server).into_iter().flat_map(|panes| panes.values())
    }

    pub fn pane(&self, pane: &Pane) -> Option<&PaneInfo> {
        self.panes.get(pane)
    }

    pub fn place(&self, pane: &Pane) -> Option<&Place> {
        Some(&self.pane(pane)?.place)
    }

    /// The states, once.
    pub fn roster(here: Option<Server>) -> Result<Roster> {
        Self::new(here)?.survey()
    }

    /// Rows with every field, once.
    pub fn full_roster(here: Option<Server>) -> Result<Roster> {
        Self::for_showing(here, Duration::from_millis(1500))?.survey()
    }

    /// The roster from state files, status files and processes. Anything slower is as the last
    /// survey left it, so before the first this involves no tmux, git or transcript.
    pub fn glance(&mut self) -> Result<Roster> {
        let count = self.census.take(&self.store, PROCESSES_TRUSTED)?;
        let is_new =
            |session: &Evidence| self.surveyed.as_ref().is_some_and(|known| !known.contains(&session.origin.process));
        Ok(if count.sessions.iter().any(is_new) { self.survey_of(count) } else { self.finish(count.sessions, false) })
    }

    /// The roster from all the evidence. On the way, it notes what has been seen and what has ended.
    pub fn survey(&mut self) -> Result<Roster> {
        let count = self.census.take(&self.store, Duration::ZERO)?;
        Ok(self.survey_of(count))
    }

    fn survey_of(&mut self, Count { sessions, ended }: Count) -> Roster {
        self.surveyed = Some(sessions.iter().map(|session| session.origin.process).collect());
        if let Some(branches) = &mut self.branches {
            branches.read(sessions.iter().map(Evidence::cwd).collect());
        }
        let vacated = ended.iter().filter_map(|record| Some(&record.origin.pane.as_ref()?.server));
        self.panes = Panes::survey(self.also.iter().chain(vacated), &sessions);
        self.too_early = seats::bury(&self.store, &ended, &sessions, &self.panes, &self.census.boot);
        let roster = self.finish(sessions, true);
        seen::settle(&self.store, &roster, &self.panes);
        seats::settle(&self.store, &roster);
        roster
    }

    fn finish(&mut self, mut sessions: Vec<Evidence>, surveying: bool) -> Roster {
        self.branches.iter_mut().for_each(|branches| branches.settle(surveying));
        self.panes.locate(&mut sessions);
        for (former, heir) in sessions.iter().filter_map(|s| Some((s.former_id.as_ref()?, &s.origin.id))) {
            self.store.pass_label(former, heir).ok();
        }
        let label = self.store.labeller();
        for session in &mut sessions {
            session.label = label(&session.origin.id);
            session.held = requests::held(session);
            if self.surveyed.is_none() {
                continue;
            }
            session.branch = self.branches.as_ref().and_then(|branches| branches.get(session.cwd()));
            session.on_screen = requests::on_screen(&self.store, session).unwrap_or_default();
            let path = transcript_of(session);
            session.tail = if (surveying && self.branches.is_some()) || session.needs_tail() {
                self.tails.read(&path, |_, _| transcript::tail(&path))
            } else {
                self.tails.last_read(&path)
            };
        }
        self.tails.forget_unused();
        Roster::new(sessions)
    }
}

/// Each known config directory, with a folder inside it. A folder that accounts share through a
/// link comes once.
pub fn account_dirs(store: &Store, folder: fn(&Path) -> PathBuf) -> Vec<(PathBuf, PathBuf)> {
    let remembered: BTreeSet<_> = store.all().into_iter().map(|ConfigDir(dir)| dir).collect();
    let known = claude::config_dir().into_iter().chain(claude::default_config_dir()).chain(remembered);
    let mut visited = HashSet::new();
    let dirs = known.map(|config_dir| (config_dir.components().collect(), folder(&config_dir)));
    dirs.filter(|(_, dir)| dir.canonicalize().is_ok_and(|real| visited.insert(real))).collect()
}

pub fn transcript_of(session: &Evidence) -> PathBuf {
    let Origin { config_dir, id, .. } = &session.origin;
    let usual = transcript::usual_path(config_dir, session.cwd(), id);
    // Hooks go on naming the old place for a while after a session has entered a worktree.
    session.transcript().filter(|named| *named == usual || named.exists() || !usual.exists()).unwrap_or(usual)
}

pub fn conversation_of(session: &Evidence) -> Conversation {
    let Origin { id, config_dir, started, .. } = &session.origin;
    Conversation {
        id: id.clone(),
        config_dir: config_dir.clone(),
        transcript: transcript_of(session),
        cwd: session.cwd().to_owned(),
        title: session.title().map(str::to_owned),
        prompt: session.prompt().map(str::to_owned),
        branch: session.branch.clone(),
        updated: session.heard().unwrap_or(*started),
    }
}
