//! Things that happen to a session, in terms that belong to no particular agent.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Hold, Request, Spot, Stage};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    pub at: Timestamp,
    /// The turn that the event belongs to, if the agent says.
    pub turn_id: Option<String>,
    /// The subagent that it comes from.
    pub agent: Option<Agent>,
    pub facts: Facts,
    pub change: Change,
}

impl Event {
    /// An event that comes from the user rather than the agent.
    pub fn plain(at: Timestamp, change: Change) -> Self {
        Self { at, turn_id: None, agent: None, facts: Facts::default(), change }
    }
}

/// A subagent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Agent {
    pub id: String,
    pub kind: String,
}

/// What any event may mention in passing. The latest mention stands.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Facts {
    pub transcript: Option<PathBuf>,
    pub title: Option<String>,
    pub model: Option<String>,
    /// The size of the context window, in tokens.
    pub window: Option<u64>,
}

impl Facts {
    pub(super) fn learn(&mut self, news: Self) {
        self.transcript = news.transcript.or(self.transcript.take());
        self.title = news.title.or(self.title.take());
        self.model = news.model.or(self.model.take());
        self.window = news.window.or(self.window);
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// The session exists; nothing more.
    Present,
    /// `text` is absent when background work, not the user, woke the model.
    Prompted {
        text: Option<String>,
    },
    CallBegan {
        summary: String,
    },
    CallEnded {
        summary: String,
    },
    /// Every call of one reply has ended, refused ones included.
    BatchEnded,
    Asked(Request),
    FormClosed,
    /// `background` is what outlives the turn, if the agent says.
    TurnEnded {
        stage: Stage,
        background: Option<Background>,
    },
    /// The agent has been at rest for a while.
    Rested,
    SubagentBegan,
    SubagentEnded,
    /// A headless run ended with a call that nobody has answered.
    Deferred(Request),
    /// The user saw the turn that ended at this time.
    Seen(Timestamp),
    /// The user wants the last turn back in the queue.
    Unread,
    Held(Hold),
    Placed(Spot),
    /// The user was notified of the wait that began, or the turn that ended, at this time.
    Told(Timestamp),
    /// A dialog has been open for some seconds.
    Lingered,
    /// The session ended, and not by a command of its own.
    Exited,
    /// The request with this token was answered through cts.
    Answered(String),
}

impl Change {
    pub fn request(&self) -> Option<&Request> {
        match self {
            Self::Asked(request) | Self::Deferred(request) | Self::Held(Hold { request, .. }) => Some(request),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Background {
    pub subagents: Vec<String>,
    /// Shells and monitors.
    pub shells: usize,
}
