//! A conversation, which outlives the sessions that carry it on.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::SessionId;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conversation {
    pub id: SessionId,
    pub config_dir: PathBuf,
    pub transcript: PathBuf,
    pub cwd: String,
    pub title: Option<String>,
    /// A prompt that can stand in for a title.
    pub prompt: Option<String>,
    pub branch: Option<String>,
    pub updated: Timestamp,
}

/// The repository and the name of a worktree that Claude Code made, and removes again at exit.
pub fn own_worktree(cwd: &str) -> Option<(&str, &str)> {
    cwd.split_once("/.claude/worktrees/")
}

/// What the user has written about a conversation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Label {
    pub name: Option<String>,
    pub note: Option<String>,
}

/// Where in tmux a session sits, in terms that outlast the server.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Spot {
    pub session: String,
    pub window: u32,
}

/// All that it takes to bring a session back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seat {
    pub conversation: Conversation,
    pub spot: Option<Spot>,
}

/// A conversation that a search turned up.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub conversation: Arc<Conversation>,
    pub label: Label,
    /// The words around the match, if it is in what was said.
    pub snippet: Option<String>,
    /// The session that took it over, with all that had been said.
    pub heir: Option<SessionId>,
}

impl Found {
    pub fn name(&self) -> Option<&str> {
        self.label.name.as_deref().or(self.conversation.title.as_deref())
    }
}
