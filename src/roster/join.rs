//! Pairs each hook record with the status of its process, so that a process is one session at most.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Evidence, Life};
use crate::session::{Origin, Process, Record, Status};

/// `statuses` are those of processes that are not dead. `origin_of` is asked about a session that
/// no hook has reported.
pub fn join(
    records: &[(Arc<Record>, Life)],
    statuses: Vec<(Arc<Status>, Process, Life)>,
    mut origin_of: impl FnMut(&Status, Process, Life) -> Origin,
) -> Vec<Evidence> {
    let recorded = |(record, life): &(Arc<Record>, Life)| Evidence {
        record: Some(record.clone()),
        ..Evidence::new(record.origin.clone(), *life)
    };
    // Containers all tend to have the same pids, so there the session id has to stand in.
    let key = |process: Process, life, id| (process.pid, (life == Life::Foreign).then_some(id));
    let mut sessions = Vec::with_capacity(records.len().max(statuses.len()));
    let mut by_process: HashMap<_, Vec<_>> = HashMap::new();
    for entry @ (record, life) in records {
        let Origin { process, id, .. } = &record.origin;
        match life {
            Life::Dead if record.deferred.is_some() => sessions.push(recorded(entry)),
            Life::Dead => {}
            _ => by_process.entry(key(*process, *life, id.clone())).or_default().push(entry),
        }
    }
    // /clear and /resume change a process's session. Its status names the current one.
    for (status, process, life) in statuses {
        let candidates = by_process.remove(&key(process, life, status.id.clone())).unwrap_or_default();
        let current = candidates.into_iter().find(|(record, _)| record.origin.id == status.id);
        let evidence = current.map_or_else(|| Evidence::new(origin_of(&status, process, life), life), recorded);
        sessions.push(Evidence { status: Some(status), ..evidence });
    }
    let newest =
        by_process.into_values().filter_map(|all| all.into_iter().max_by_key(|(record, _)| record.origin.started));
    sessions.extend(newest.map(recorded));
    link_jobs(&mut sessions);
    sessions
}

/// A conversation that moves to the background goes on under a new id.
fn link_jobs(sessions: &mut [Evidence]) {
    let statuses = sessions.iter().filter_map(|session| session.status.as_ref());
    let parked: HashMap<_, _> = statuses.filter_map(|s| Some((s.parked_for.clone()?, s.id.clone()))).collect();
    for session in sessions {
        session.former_id = session.status.as_ref().and_then(|status| parked.get(status.job.as_ref()?)).cloned();
    }
}
