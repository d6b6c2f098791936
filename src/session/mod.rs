//! The vocabulary of sessions, and the evidence about them. Nothing here does I/O.

mod conversation;
mod event;
mod id;
mod record;

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use conversation::{Conversation, Found, Label, Seat, Spot, own_worktree};
pub use event::{Agent, Background, Change, Event, Facts};
pub use id::{Pane, PaneId, Process, Server, SessionId, find_by_id};
pub use record::{Origin, Record};

/// What a session is doing, in list order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Waiting(Reason),
    Failed,
    Done,
    Running,
    Idle,
}

/// Why a session is blocked on the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reason {
    Permission,
    Question,
    Plan,
    Elicitation,
    Deferred,
    Dialog,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Waiting(_) => "waiting",
            Self::Failed => "failed",
            Self::Done => "done",
            Self::Running => "running",
            Self::Idle => "idle",
        }
    }

    pub fn reason(self) -> Option<Reason> {
        match self {
            Self::Waiting(reason) => Some(reason),
            _ => None,
        }
    }
}

/// Something that the user is asked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    /// Names this one request: the same call, asked again, has another token.
    pub token: String,
    /// A fingerprint of all that is asked.
    pub subject: String,
    pub at: Timestamp,
    pub reason: Reason,
    pub summary: String,
    pub agent: Option<Agent>,
}

impl Request {
    pub fn new(at: Timestamp, reason: Reason, summary: String, subject: String, agent: Option<Agent>) -> Self {
        Self { token: crate::text::fingerprint(&format!("{at}{subject}")), subject, at, reason, summary, agent }
    }
}

/// A request of a headless run, and the process that waits for its answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hold {
    pub request: Request,
    pub gate: Process,
}

/// A tool call, whole.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    pub tool: String,
    /// As JSON.
    pub input: String,
}

/// One field of a call's input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub label: String,
    pub text: String,
    /// `-` or `+`, for the two sides of an edit.
    pub sign: Option<char>,
    /// Whether one has to see it to know what is being allowed.
    pub essential: bool,
}

/// Where the conversation's latest turn stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn {
    pub at: Timestamp,
    pub stage: Stage,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Working,
    Done { words: Option<String> },
    Failed { error: Option<String> },
    Interrupted,
}

impl Stage {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Working => "working",
            Self::Done { .. } => "done",
            Self::Failed { .. } => "failed",
            Self::Interrupted => "interrupted",
        }
    }
}

/// How a session meets its user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Interactive,
    /// `claude -p`
    Headless,
    /// Run by the client's daemon, and shown wherever it is attached.
    Background,
}

/// What the client says of itself right now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Status {
    pub id: SessionId,
    pub config_dir: PathBuf,
    pub cwd: String,
    pub mode: Mode,
    pub activity: Activity,
    pub since: Timestamp,
    pub started: Timestamp,
    pub prompted: Option<Timestamp>,
    pub title: Option<String>,
    pub version: Option<String>,
    /// The background job that this process runs.
    pub job: Option<String>,
    /// Whether some terminal shows that job.
    pub watched: bool,
    /// The background job that took this process's conversation over.
    pub parked_for: Option<String>,
    /// Started ahead of need, with no conversation.
    pub spare: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Starting,
    Busy,
    /// Blocked on the user. The reason is rough: a plan reads as a permission, a form as a question.
    Blocked(Reason),
    AtRest {
        shell: bool,
    },
}

/// What the end of a transcript says.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tail {
    pub turn: Option<Turn>,
    /// The latest tool call, while it has no result.
    pub open_call: Option<Request>,
    /// When a tool last began to run.
    pub call_began: Option<Timestamp>,
    pub prompt: Option<String>,
    pub title: Option<String>,
    pub model: Option<String>,
    /// The session that has taken the conversation over, as a background job does.
    pub heir: Option<SessionId>,
    /// Tokens in the context window.
    pub tokens: Option<u64>,
}

/// One step of a conversation as the user saw it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Message {
    User(String),
    Assistant(String),
    /// The summary of a tool call.
    Call(String),
}
