//! Which of a session's open requests is on its screen. When several queue up, nothing else tells.

use crate::claude::dialog::Dialog;
use crate::process;
use crate::roster::Evidence;
use crate::session::{Activity, Reason, Request};
use crate::store::{Key, Store};
use crate::tmux;

/// The open requests that a dialog is for. There are several only if they ask the very same.
pub fn requests_shown(store: &Store, key: &Key, open: &[Request], dialog: &Dialog) -> Vec<Request> {
    let known: Vec<_> = open.iter().filter_map(|request| Some((request, store.call(key, &request.token)?))).collect();
    let calls: Vec<_> = known.iter().map(|(_, call)| call).collect();
    dialog.which(&calls).into_iter().map(|at| known[at].0.clone()).collect()
}

/// Looks at the screen of a session that has more than one request open.
pub(super) fn on_screen(store: &Store, session: &Evidence) -> Option<Vec<Request>> {
    let open = &session.record.as_ref().filter(|record| record.requests.len() > 1)?.requests;
    session.status.as_ref().filter(|status| status.activity == Activity::Blocked(Reason::Permission))?;
    let dialog = Dialog::read(&tmux::capture(session.pane.as_ref()?).ok()?)?;
    Some(requests_shown(store, &Key::of(&session.origin), open, &dialog))
}

/// The requests whose gates are still there to take an answer.
pub(super) fn held(session: &Evidence) -> Vec<Request> {
    let holds = session.record.iter().flat_map(|record| &record.holds);
    holds.filter(|hold| process::find(hold.gate).is_some()).map(|hold| hold.request.clone()).collect()
}
