//! The one function that turns evidence into a state.

use jiff::{SignedDuration, Timestamp};

use super::{Evidence, Life};
use crate::session::{Activity, Reason, Request, Stage, State, Turn};

/// A request's hook and the change of status that goes with it come in either order, this far apart.
const SKEW: SignedDuration = SignedDuration::from_millis(700);

/// Which rule decided, for `cts doctor`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    Deferred,
    Held,
    Suspended,
    StartupDialog,
    StatusBusy,
    StatusWaiting,
    StatusAtRest,
    OpenRequest,
    WorkUnderWay,
    LastTurn,
}

#[derive(Clone, Debug)]
pub struct Verdict {
    pub state: State,
    pub since: Timestamp,
    pub request: Option<Request>,
    pub rule: Rule,
}

/// Nothing, for a session that is gone. The first rule that applies wins.
pub fn decide(evidence: &Evidence, turn: Option<&Turn>) -> Option<Verdict> {
    let Evidence { origin, record, status, .. } = evidence;
    let verdict = |state, since, rule| Verdict { state, since, request: None, rule };
    let asks = |request: &Request, rule| Verdict {
        request: Some(request.clone()),
        ..verdict(State::Waiting(request.reason), request.at, rule)
    };
    let last_turn = |rule| {
        let state = match turn.map(|turn| &turn.stage) {
            Some(Stage::Done { .. }) => State::Done,
            Some(Stage::Failed { .. }) => State::Failed,
            _ => State::Idle,
        };
        verdict(state, turn.map_or(origin.started, |turn| turn.at), rule)
    };
    if let Some(request) = record.as_ref().and_then(|record| record.deferred.as_ref()) {
        return Some(asks(request, Rule::Deferred));
    }
    if evidence.life == Life::Dead {
        return None;
    }
    let now = match status.as_ref().map(|status| (status.activity, status.since)) {
        _ if !evidence.held.is_empty() => asks(&evidence.held[0], Rule::Held),
        _ if evidence.startup_dialog.is_some() => {
            verdict(State::Waiting(Reason::Dialog), origin.started, Rule::StartupDialog)
        }
        Some((Activity::Busy, since)) => verdict(State::Running, since, Rule::StatusBusy),
        Some((Activity::Blocked(rough), since)) => match shown_request(evidence, rough, since) {
            Some(request) => asks(request, Rule::StatusWaiting),
            None => verdict(State::Waiting(rough), since, Rule::StatusWaiting),
        },
        Some((Activity::AtRest { .. }, _)) => last_turn(Rule::StatusAtRest),
        Some((Activity::Starting, _)) | None => match open_request(evidence, turn) {
            Some(request) => asks(request, Rule::OpenRequest),
            None if at_work(evidence, turn) => Verdict { state: State::Running, ..last_turn(Rule::WorkUnderWay) },
            None => last_turn(Rule::LastTurn),
        },
    };
    let frozen = evidence.life == Life::Stopped && matches!(now.state, State::Running | State::Waiting(_));
    Some(if frozen { verdict(State::Idle, now.since, Rule::Suspended) } else { now })
}

/// The latest turn. Hooks are prompt but miss things; the transcript lags but misses little.
pub fn latest_turn(evidence: &Evidence) -> Option<&Turn> {
    let hooked = evidence.record.as_ref().and_then(|record| record.turn.as_ref());
    let written = evidence.tail.as_ref().and_then(|tail| tail.turn.as_ref());
    // A resumed conversation starts afresh, however it last ended.
    let written = written.filter(|turn| turn.at >= evidence.origin.started);
    match (hooked, written) {
        (Some(hooked), Some(written)) => {
            // Hooks report every normal end, and know better whether it stood.
            let unreported = matches!(written.stage, Stage::Working | Stage::Interrupted);
            Some(if unreported && written.at > hooked.at && written.stage != hooked.stage { written } else { hooked })
        }
        _ => hooked.or(written),
    }
}

/// The request behind a status of `waiting`.
fn shown_request(evidence: &Evidence, rough: Reason, since: Timestamp) -> Option<&Request> {
    let fits = |request: &&Request| match rough {
        Reason::Permission => matches!(request.reason, Reason::Permission | Reason::Plan),
        Reason::Question => matches!(request.reason, Reason::Question | Reason::Elicitation),
        _ => false,
    };
    let open = evidence.record.as_ref().map_or(&[][..], |record| &record.requests);
    let mut asked = if evidence.on_screen.is_empty() { open } else { &evidence.on_screen }.iter().filter(fits);
    // Dialogs queue up. One asked before this wait began has been answered, unless it is the last.
    let first_of_this_wait = asked.clone().find(|request| since.duration_since(request.at) < SKEW);
    let unhooked = || evidence.tail.as_ref()?.open_call.as_ref().filter(fits);
    first_of_this_wait.or_else(|| asked.next_back()).or_else(unhooked)
}

/// The request that is still open, as far as hooks and the transcript can tell.
fn open_request<'a>(evidence: &'a Evidence, turn: Option<&Turn>) -> Option<&'a Request> {
    let began = evidence.tail.as_ref().and_then(|tail| tail.call_began);
    let ended = turn.filter(|turn| turn.stage != Stage::Working).map(|turn| turn.at);
    let open = |request: &&Request| request.agent.is_some() || began.max(ended).is_none_or(|at| at < request.at);
    evidence.record.as_ref()?.requests.iter().find(open)
}

fn at_work(evidence: &Evidence, turn: Option<&Turn>) -> bool {
    let subagents = evidence.record.as_ref().is_some_and(|record| !record.subagents.is_empty());
    match turn.map(|turn| &turn.stage) {
        Some(Stage::Working) => true,
        // An interrupted subagent fires no hook.
        Some(Stage::Interrupted) => false,
        _ => subagents,
    }
}
