//! One session, as every view sees it.

use jiff::Timestamp;

use super::decide::{Rule, Verdict, decide, latest_turn};
use super::{Evidence, Life};
use crate::session::{Activity, Mode, Pane, Process, Reason, Request, SessionId, Spot, Stage, State};

/// Where a pane is, in the user's terms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub session: String,
    pub window: u32,
    pub pane: u32,
    pub window_name: String,
    pub window_id: String,
    pub in_view: bool,
    /// Whether it is its window's active pane, or the one that was before.
    pub active: bool,
    pub last: bool,
}

impl Place {
    pub fn target(&self) -> String {
        format!("{}:{}.{}", self.session, self.window, self.pane)
    }
}

#[derive(Clone, Debug)]
pub struct Row {
    pub state: State,
    pub since: Timestamp,
    pub rule: Rule,
    pub request: Option<Request>,
    /// What is asked or being done, or how the turn ended.
    pub detail: Option<String>,
    /// The end of the last turn, while it is not on record as seen.
    pub unseen: Option<Timestamp>,
    pub has_ended_turn: bool,
    pub evidence: Evidence,
}

impl Row {
    pub(super) fn new(evidence: Evidence) -> Option<Self> {
        let turn = latest_turn(&evidence);
        let Verdict { state, since, request, rule } = decide(&evidence, turn)?;
        let record = evidence.record.as_ref();
        let (end, last_words) = match turn.map(|turn| (turn.at, &turn.stage)) {
            Some((at, Stage::Done { words } | Stage::Failed { error: words })) => (Some(at), words.clone()),
            _ => (None, None),
        };
        let unseen = end.filter(|end| record.is_none_or(|record| record.seen != Some(*end)));
        let detail = match (state, &request) {
            (_, Some(Request { agent: Some(agent), summary, .. })) => Some(format!("{} › {summary}", agent.kind)),
            (_, Some(request)) => Some(request.summary.clone()),
            (State::Waiting(Reason::Dialog), None) => {
                evidence.startup_dialog.clone().or(last_words.filter(|_| unseen.is_some()))
            }
            (State::Waiting(_), None) => None,
            (State::Running, None) => record.and_then(|record| record.call.clone()),
            _ => last_words,
        };
        let mut row = Self { state, since, rule, request, detail, unseen, has_ended_turn: end.is_some(), evidence };
        if row.state == State::Done && row.is_seen() {
            row.state = State::Idle;
        }
        Some(row)
    }

    pub fn is_in_view(&self) -> bool {
        !self.evidence.listed_only && self.place().is_some_and(|place| place.in_view)
    }

    pub fn is_seen(&self) -> bool {
        let unread = self.evidence.record.as_ref().is_some_and(|record| record.unread);
        self.unseen.is_none() || (self.is_in_view() && !unread)
    }

    /// The start of the wait, or the end of the turn, that the user has yet to be told of. A dialog
    /// that they opened themselves is no news, but a turn may end behind it.
    pub fn untold(&self) -> Option<Timestamp> {
        let record = self.evidence.record.as_ref();
        let episode = match self.state {
            State::Running | State::Idle => return None,
            State::Waiting(Reason::Dialog) | State::Failed | State::Done => {
                self.unseen.filter(|_| record.is_none_or(|record| !record.unread))?
            }
            // Dialogs that queue up are one wait.
            State::Waiting(_) if self.rule == Rule::StatusWaiting => self.status_since(),
            State::Waiting(_) => self.since,
        };
        record.is_none_or(|record| record.told != Some(episode)).then_some(episode)
    }

    /// Whether the turn has ended but the client is still at work on it, as it is while Stop hooks run.
    pub fn is_finishing(&self) -> bool {
        let ended = self
            .evidence
            .record
            .as_ref()
            .and_then(|record| record.turn.as_ref())
            .filter(|turn| turn.stage != Stage::Working);
        self.state == State::Running && self.subagents() == 0 && ended.is_some_and(|turn| turn.at > self.status_since())
    }

    /// The request's token, once a hook has reported it. One that only the transcript knows cannot be answered.
    pub fn token(&self) -> Option<&str> {
        let token = &self.request.as_ref()?.token;
        self.evidence.record.as_ref()?.has_token(token).then_some(token)
    }

    /// When the client last changed what it says it is doing.
    pub fn status_since(&self) -> Timestamp {
        self.evidence.status.as_ref().map_or(self.since, |status| status.since)
    }

    pub fn id(&self) -> &SessionId {
        &self.evidence.origin.id
    }

    /// What stays the same about a row through `/clear`, which changes the id.
    pub fn process(&self) -> Process {
        self.evidence.origin.process
    }

    /// The pid, if it means anything on this machine.
    pub fn pid(&self) -> Option<i32> {
        (self.evidence.life != Life::Foreign).then_some(self.process().pid)
    }

    pub fn pane(&self) -> Option<&Pane> {
        self.evidence.pane.as_ref()
    }

    /// The pane, if what it shows is this session's own screen.
    pub fn own_screen(&self) -> Option<&Pane> {
        self.pane().filter(|_| self.evidence.origin.mode != Mode::Headless && !self.evidence.listed_only)
    }

    pub fn place(&self) -> Option<&Place> {
        self.evidence.place.as_ref()
    }

    pub fn cwd(&self) -> &str {
        self.evidence.cwd()
    }

    pub fn job(&self) -> Option<&str> {
        self.evidence.status.as_ref()?.job.as_deref()
    }

    pub fn name(&self) -> Option<&str> {
        self.evidence.label.name.as_deref().or(self.evidence.title())
    }

    pub fn prompt(&self) -> Option<&str> {
        self.evidence.prompt()
    }

    pub fn spot(&self) -> Option<Spot> {
        self.place().map(|place| Spot { session: place.session.clone(), window: place.window })
    }

    /// When the user last gave the session something to do.
    pub fn prompted(&self) -> Timestamp {
        let Evidence { origin, status, record, .. } = &self.evidence;
        let hooked = record.as_ref().and_then(|record| record.prompted);
        hooked.or_else(|| status.as_ref()?.prompted).unwrap_or(origin.started)
    }

    pub fn model(&self) -> Option<&str> {
        let Evidence { record, tail, .. } = &self.evidence;
        record.as_ref().and_then(|record| record.facts.model.as_deref()).or_else(|| tail.as_ref()?.model.as_deref())
    }

    pub fn tokens(&self) -> Option<u64> {
        self.evidence.tail.as_ref()?.tokens
    }

    /// The percentage of the context window in use.
    pub fn context(&self) -> Option<u64> {
        let window = self.evidence.record.as_ref()?.facts.window?;
        Some(self.tokens()?.saturating_mul(100).saturating_add(window / 2).checked_div(window)?.min(100))
    }

    /// Subagents at work. One that is killed fires no hook, so none counts once the session rests.
    pub fn subagents(&self) -> usize {
        let busy = matches!(self.state, State::Running | State::Waiting(_));
        self.evidence.record.as_ref().filter(|_| busy).map_or(0, |record| record.subagents.len())
    }

    /// Shells and monitors that outlive the turn.
    pub fn shells(&self) -> usize {
        let counted = self.evidence.record.as_ref().map_or(0, |record| record.shells);
        match self.evidence.status.as_ref().map(|status| status.activity) {
            Some(Activity::AtRest { shell: true }) => counted.max(1),
            Some(Activity::AtRest { shell: false }) => 0,
            _ => counted,
        }
    }
}
