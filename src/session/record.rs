//! What hooks have said about one session, and how each event changes it.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Change, Event, Facts, Hold, Mode, Pane, Process, Reason, Request, SessionId, Spot, Stage, Turn};

/// Bounds on the lists below, so that a record stays small whatever arrives.
const MAX_REQUESTS: usize = 32;
const MAX_SUBAGENTS: usize = 256;
const MAX_TURN_IDS: usize = 4;

/// Where a session runs. This is fixed when it is first heard of.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub id: SessionId,
    pub process: Process,
    /// The machine and pid namespace in which `process` means something.
    pub realm: String,
    pub boot: String,
    /// The pane that the environment names.
    pub pane: Option<Pane>,
    /// Whether the process descends from that pane's server. An editor launched from tmux passes
    /// the variables on to terminals that are no panes.
    pub rooted: bool,
    pub config_dir: PathBuf,
    pub cwd: String,
    pub mode: Mode,
    pub started: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub origin: Origin,
    pub facts: Facts,
    /// When a hook last fired.
    pub heard: Option<Timestamp>,
    pub prompt: Option<String>,
    pub prompted: Option<Timestamp>,
    pub turn: Option<Turn>,
    /// The latest turns' ids, oldest first.
    turn_ids: Vec<String>,
    /// The tool call at work.
    pub call: Option<String>,
    /// Requests whose calls have not ended, oldest first. No hook reports an approval, so some may
    /// have been answered.
    pub requests: Vec<Request>,
    /// Requests that a gate holds, oldest first. None is ever dropped for room.
    pub holds: Vec<Hold>,
    /// When cts last answered a request.
    pub answered: Option<Timestamp>,
    pub subagents: Vec<String>,
    pub shells: usize,
    pub deferred: Option<Request>,
    /// The end of the last turn that the user saw. It is compared for identity, never for order,
    /// so a clock that jumps does no harm.
    pub seen: Option<Timestamp>,
    /// Marked unread by hand, so that being in view is not enough to see it.
    pub unread: bool,
    pub told: Option<Timestamp>,
    pub spot: Option<Spot>,
    pub exited: Option<Timestamp>,
}

impl Record {
    pub fn new(origin: Origin) -> Self {
        Self {
            origin,
            facts: Facts::default(),
            heard: None,
            prompt: None,
            prompted: None,
            turn: None,
            turn_ids: Vec::new(),
            call: None,
            requests: Vec::new(),
            holds: Vec::new(),
            answered: None,
            subagents: Vec::new(),
            shells: 0,
            deferred: None,
            seen: None,
            unread: false,
            told: None,
            spot: None,
            exited: None,
        }
    }

    pub fn apply(&mut self, event: Event) {
        let Event { at, turn_id, agent, facts, change } = event;
        if !matches!(
            change,
            Change::Seen(_) | Change::Unread | Change::Answered(_) | Change::Placed(_) | Change::Told(_)
        ) {
            self.heard = Some(at);
        }
        let agent = agent.map(|agent| agent.id);
        // A subagent has a model of its own, and carries the id of the turn that started it.
        let current = agent.is_none() && self.follow_turn(turn_id);
        if agent.is_none() {
            self.facts.learn(facts);
        }
        let from_sender = |request: &Request| request.agent.as_ref().map(|a| &a.id) == agent.as_ref();
        match change {
            Change::Present | Change::Lingered => {}
            Change::Told(episode) => self.told = Some(episode),
            Change::Prompted { text } => {
                if text.is_some() {
                    (self.prompt, self.prompted) = (text, Some(at));
                }
                self.work(at);
            }
            Change::CallBegan { summary } => {
                self.call = Some(summary);
                // One that began before /clear is new to this record.
                self.count_subagent(agent);
                if current {
                    self.work(at);
                }
            }
            Change::CallEnded { summary } => {
                self.requests.retain(|request| !(from_sender(request) && request.summary == summary));
                self.call.take_if(|call| *call == summary);
            }
            Change::BatchEnded => {
                self.requests.retain(|request| !from_sender(request));
                self.holds.retain(|hold| !from_sender(&hold.request));
            }
            Change::Asked(new) => {
                if !self.requests.iter().any(|old| from_sender(old) && old.subject == new.subject) {
                    push_bounded(&mut self.requests, new, MAX_REQUESTS);
                }
            }
            Change::FormClosed => self.requests.retain(|request| request.reason != Reason::Elicitation),
            // An Interrupt hook can outlast the hooks of the next prompt.
            Change::TurnEnded { .. } if !current => {}
            Change::TurnEnded { stage, background } => {
                if let Some(background) = background {
                    self.subagents = background.subagents.into_iter().take(MAX_SUBAGENTS).collect();
                    self.shells = background.shells;
                }
                self.end(at, stage);
            }
            Change::Rested => {
                self.subagents.clear();
                if self.is_working() {
                    self.end(at, Stage::Interrupted);
                }
            }
            Change::SubagentBegan => self.count_subagent(agent),
            Change::SubagentEnded => {
                self.requests.retain(|request| request.agent.is_none() || !from_sender(request));
                self.subagents.retain(|id| Some(id) != agent.as_ref());
            }
            Change::Deferred(request) => self.deferred = Some(request),
            Change::Seen(end) => (self.seen, self.unread) = (Some(end), false),
            Change::Unread => (self.seen, self.unread) = (None, true),
            Change::Placed(spot) => self.spot = Some(spot),
            Change::Exited => self.exited = Some(at),
            Change::Held(hold) => self.holds.push(hold),
            Change::Answered(token) => {
                self.requests.retain(|request| request.token != token);
                self.holds.retain(|hold| hold.request.token != token);
                self.answered = Some(at);
            }
        }
    }

    /// All in the record that can change the session's state. Tool activity leaves it alone.
    pub fn gist(&self) -> impl PartialEq + use<> {
        let turn = self.turn.as_ref().map(|turn| turn.at);
        (self.heard.is_some(), turn, self.tokens().cloned().collect::<Vec<_>>(), self.subagents.is_empty(), self.exited)
    }

    pub fn has_token(&self, token: &str) -> bool {
        self.tokens().any(|own| own == token)
    }

    /// The tokens of all the requests that the record holds.
    pub fn tokens(&self) -> impl Iterator<Item = &String> {
        let held = self.holds.iter().map(|hold| &hold.request);
        self.requests.iter().chain(held).chain(&self.deferred).map(|request| &request.token)
    }

    pub fn is_working(&self) -> bool {
        self.turn.as_ref().is_some_and(|turn| turn.stage == Stage::Working)
    }

    /// Notes a turn's id, and says whether that turn is the latest.
    fn follow_turn(&mut self, id: Option<String>) -> bool {
        let Some(id) = id else { return true };
        if self.turn_ids.contains(&id) {
            return self.turn_ids.last() == Some(&id);
        }
        push_bounded(&mut self.turn_ids, id, MAX_TURN_IDS);
        true
    }

    fn count_subagent(&mut self, id: Option<String>) {
        if let Some(id) = id.filter(|id| !self.subagents.contains(id)) {
            push_bounded(&mut self.subagents, id, MAX_SUBAGENTS);
        }
    }

    fn work(&mut self, at: Timestamp) {
        if !self.is_working() {
            self.turn = Some(Turn { at, stage: Stage::Working });
        }
    }

    fn end(&mut self, at: Timestamp, stage: Stage) {
        self.turn = Some(Turn { at, stage });
        (self.call, self.unread) = (None, false);
        let alive = &self.subagents;
        self.requests.retain(|request| request.agent.as_ref().is_some_and(|a| alive.contains(&a.id)));
    }
}

fn push_bounded<T>(list: &mut Vec<T>, item: T, bound: usize) {
    if list.len() >= bound {
        list.remove(0);
    }
    list.push(item);
}
