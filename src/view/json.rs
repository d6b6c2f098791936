//! Rows for scripts.

use serde::Serialize;
use serde_json::json;

use crate::roster::Row;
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
        "note": null,
        "prompt": row.prompt(),
        "cwd": row.cwd(),
        "branch": row.evidence.branch,
        "pane": row.pane().map(|pane| pane.id.to_string()),
        "socket": row.pane().map(|pane| pane.server.socket.to_string_lossy()),
        "target": row.place().map(crate::roster::Place::target),
        "pid": row.pid(),
        "request": row.request.as_ref().map(|request| &request.token),
        "model": row.model(),
        "context": row.context(),
        "subagents": row.subagents(),
        "shells": row.shells(),
    })
}

/// JSON that is safe on a terminal too: serde leaves C1 controls and direction marks unescaped.
pub fn to_string(value: &impl Serialize) -> serde_json::Result<String> {
    let mut safe = String::new();
    for c in serde_json::to_string_pretty(value)?.chars() {
        if is_active(c) && c != '\n' {
            safe += &format!("\\u{:04x}", u32::from(c));
        } else {
            safe.push(c);
        }
    }
    Ok(safe)
}
