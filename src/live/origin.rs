//! Works out where a session runs, from its process.

use std::collections::HashSet;
use std::path::PathBuf;

use jiff::Timestamp;

use crate::process;
use crate::roster::Life;
use crate::session::{Mode, Origin, Pane, Process, SessionId, Status};

/// The origin of a session that starts now. `pane` is the one that its environment names.
pub fn origin(
    id: SessionId,
    process: Process,
    pane: Option<Pane>,
    mode: Mode,
    config_dir: PathBuf,
    cwd: String,
) -> Origin {
    // Every background job descends from the pane in which the daemon happened to start.
    let pane = pane.filter(|_| mode != Mode::Background);
    let rooted = pane.as_ref().is_some_and(|pane| process::ancestors(process.pid).any(|pid| pid == pane.server.pid));
    let (realm, boot) = (process::realm(), process::boot());
    Origin { id, process, realm, boot, pane, rooted, config_dir, cwd, mode, started: Timestamp::now() }
}

/// The status file names a pane but not its server, so this goes by the process's environment.
pub(super) fn of_status(status: &Status, process: Process, life: Life) -> Origin {
    let local = life != Life::Foreign;
    let pane = local.then(|| Pane::named_by(process::environment(process.pid))).flatten();
    let found = origin(status.id.clone(), process, pane, status.mode, status.config_dir.clone(), status.cwd.clone());
    Origin { started: status.started, realm: if local { found.realm.clone() } else { "foreign".into() }, ..found }
}

/// Whether another client stands between a session and its tmux server.
pub(super) fn is_nested(origin: &Origin, clients: &HashSet<i32>) -> bool {
    let server = origin.pane.as_ref().map(|pane| pane.server.pid);
    process::ancestors(origin.process.pid).take_while(|pid| Some(*pid) != server).any(|pid| clients.contains(&pid))
}
