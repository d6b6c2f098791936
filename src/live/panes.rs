//! What the tmux servers say: where each session is, and which other panes run the client.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crate::claude::command::{self, Role};
use crate::claude::{self, screen};
use crate::process;
use crate::roster::{Evidence, Life};
use crate::session::{Mode, Pane, PaneId, Server, SessionId, Status};
use crate::tmux::{self, PaneInfo};

#[derive(Default)]
pub struct Panes {
    /// A server that does not answer is absent: its sessions keep their panes, but have no place.
    pub(super) servers: BTreeMap<Server, BTreeMap<PaneId, PaneInfo>>,
    /// Panes that show background jobs.
    viewers: Vec<(Pane, Role)>,
    /// Clients held at a dialog before their session starts.
    starting: Vec<Evidence>,
}

impl Panes {
    /// Asks every server at once.
    pub fn survey<'a>(also: impl Iterator<Item = &'a Server>, sessions: &'a [Evidence]) -> Self {
        let known = sessions.iter().filter_map(|session| Some(&session.pane.as_ref()?.server));
        let wanted: BTreeSet<_> = known.chain(also).collect();
        let servers = std::thread::scope(|scope| {
            let asked: Vec<_> =
                wanted.into_iter().map(|server| (server, scope.spawn(|| tmux::survey(server)))).collect();
            let answers = asked.into_iter().filter_map(|(server, thread)| match thread.join().ok()? {
                Ok(panes) => Some((server.clone(), panes)),
                Err(_) => process::inspect(server.pid).is_none().then(|| (server.clone(), BTreeMap::new())),
            });
            answers.collect()
        });
        let mut panes = Self { servers, ..Self::default() };
        panes.find_other_clients(sessions);
        panes
    }

    pub(super) fn get(&self, pane: &Pane) -> Option<&PaneInfo> {
        self.servers.get(&pane.server)?.get(&pane.id)
    }

    fn find_other_clients(&mut self, sessions: &[Evidence]) {
        let taken: HashSet<_> =
            sessions.iter().filter(|s| s.life == Life::Alive).filter_map(|s| s.pane.as_ref()).collect();
        let all = self.servers.iter().flat_map(|(server, panes)| {
            panes
                .iter()
                .filter(|(_, info)| !info.is_sidebar)
                .map(|(id, info)| (info.pid, Pane { server: server.clone(), id: *id }))
        });
        let free: HashMap<_, _> = all.filter(|(_, pane)| !taken.contains(pane)).collect();
        for (first, leader) in process::foreground(&free.keys().copied().collect::<Vec<_>>()) {
            let pane = &free[&first];
            match command::role(&process::argv(leader)) {
                Some(Role::Other) => self.starting.extend(starting(pane, leader)),
                Some(role) => self.viewers.push((pane.clone(), role)),
                None => {}
            }
        }
        self.viewers.sort_by_key(|(pane, _)| pane.id);
    }

    /// Gives each session its pane and place, and adds the clients that have no session yet.
    pub fn locate(&self, sessions: &mut Vec<Evidence>) {
        let taken: HashSet<_> =
            sessions.iter().filter(|s| s.life == Life::Alive).filter_map(|s| s.pane.clone()).collect();
        let parked: Vec<_> = sessions
            .iter()
            .filter_map(|session| Some((session.pane.clone()?, session.status.as_ref()?.parked_for.clone()?)))
            .collect();
        let still_starting = |client: &&Evidence| {
            client.pane.as_ref().is_some_and(|pane| !taken.contains(pane))
                && process::find(client.origin.process).is_some()
        };
        sessions.extend(self.starting.iter().filter(still_starting).cloned());
        let jobs: Vec<_> =
            sessions.iter().filter_map(|s| s.status.clone()).filter(|status| status.job.is_some()).collect();
        for session in sessions {
            if let Some(job) = session.status.as_ref().filter(|status| status.job.is_some()) {
                let shows_a_job = |pane| jobs.iter().any(|job| self.is_titled(pane, job));
                // Having shown no other job since, the pane that a job left shows it in a list.
                let left = parked.iter().find(|(pane, id)| job.job.as_ref() == Some(id) && !shows_a_job(pane));
                let viewer = self.viewer_of(job, parked.iter().map(|(pane, _)| pane));
                session.listed_only = viewer.is_none();
                session.pane = viewer.or(left.map(|(pane, _)| pane)).cloned();
            }
            let Some(pane) = &session.pane else { continue };
            session.place = self.get(pane).map(|info| info.place.clone());
            let closed = session.place.is_none() && self.servers.contains_key(&pane.server);
            if closed || (session.life == Life::Dead && taken.contains(pane)) {
                (session.pane, session.place) = (None, None);
            }
        }
    }

    /// The pane that shows a background job's conversation.
    fn viewer_of<'a>(&'a self, job: &Status, parked: impl Iterator<Item = &'a Pane>) -> Option<&'a Pane> {
        let names_it =
            |word: &str| job.id.as_str().starts_with(word) || job.title.as_ref().is_some_and(|t| t.contains(word));
        let attached = self.viewers.iter().find(|(_, role)| matches!(role, Role::Attached(word) if names_it(word)));
        let lists = self.viewers.iter().filter(|(_, role)| *role == Role::JobList).map(|(pane, _)| pane);
        let titled = || parked.chain(lists).find(|pane| self.is_titled(pane, job));
        attached.map(|(pane, _)| pane).or_else(titled).filter(|_| job.watched)
    }

    /// A job list that opens a job takes its name as the pane's title, and tells nobody else.
    fn is_titled(&self, pane: &Pane, job: &Status) -> bool {
        let shown = self.get(pane).map(|info| info.title.trim_start_matches(['✳', ' ']));
        job.watched && shown.is_some() && shown == job.title.as_deref()
    }
}

fn starting(pane: &Pane, pid: i32) -> Option<Evidence> {
    let question = screen::startup_dialog(&tmux::capture(pane).ok()?)?;
    let process = process::inspect(pid)?.process;
    let id = SessionId::provisional(pid);
    let mut origin =
        super::origin(id, process, Some(pane.clone()), Mode::Interactive, claude::config_dir()?, process::cwd(pid)?);
    origin.started = process::started(pid)?;
    Some(Evidence { startup_dialog: Some(question), ..Evidence::new(origin, Life::Alive) })
}
