//! Rows for scripts.

use serde::Serialize;
use serde_json::json;

use crate::roster::Row;
use crate::session::Found;
use crate::text::is_active;

pub fn row(row: &Row) -> impl Serialize {
    json!({
        "id": row.id(),
        "agent": "claude",
        "state": row.state.name(),
        "reason": row.state.reason(),
        "detail": row.detail,
        "since": format!("{:.3}", row.since),
        "name": row.name(),
        "note": row.evidence.label.note,
        "prompt": row.prompt(),
        "cwd": row.cwd(),
        "branch": row.evidence.branch,
        "pane": row.pane().map(|pane| pane.id.to_string()),
        "socket": row.pane().map(|pane| pane.server.socket.to_string_lossy()),
        "target": row.place().map(crate::roster::Place::target),
        "pid": row.pid(),
        "request": row.token(),
        "model": row.model(),
        "context": row.context(),
        "subagents": row.subagents(),
        "shells": row.shells(),
    })
}

/// A conversation from the history, and its row if it is live.
pub fn found<'a>(found: &'a Found, row: Option<&Row>) -> impl Serialize + use<'a> {
    #[derive(Serialize)]
    struct Entry<'a> {
        id: &'a str,
        name: Option<&'a str>,
        note: Option<&'a str>,
        prompt: Option<&'a str>,
        cwd: &'a str,
        branch: Option<&'a str>,
        updated: jiff::Timestamp,
        live: bool,
        snippet: Option<&'a str>,
        transcript: std::borrow::Cow<'a, str>,
    }
    let about = &found.conversation;
    Entry {
        id: about.id.as_str(),
        name: found.name(),
        note: found.label.note.as_deref(),
        prompt: about.prompt.as_deref(),
        cwd: &about.cwd,
        branch: about.branch.as_deref(),
        updated: about.updated,
        live: row.is_some(),
        snippet: found.snippet.as_deref(),
        transcript: about.transcript.to_string_lossy(),
    }
}

/// JSON that is safe on a terminal too: serde leaves C1 controls and direction marks unescaped.
pub fn to_string(value: &impl Serialize) -> serde_json::Result<String> {
    let json = serde_json::to_string_pretty(value)?;
    let unescaped = |c: char| c >= '\x7f' && is_active(c);
    let (mut safe, mut done) = (String::with_capacity(json.len()), 0);
    for (at, found) in json.match_indices(unescaped) {
        safe += &json[done..at];
        safe.extend(found.chars().map(|c| format!("\\u{:04x}", u32::from(c))));
        done = at + found.len();
    }
    Ok(safe + &json[done..])
}
