//! The file in which each client says what it is doing. The format is the client's own, and private.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::json::Object;
use crate::session::{Activity, Reason, SessionId, Status};

pub fn dir(config_dir: &Path) -> PathBuf {
    config_dir.join("sessions")
}

/// A status, and what the file says of the process that wrote it.
#[derive(Clone, Debug)]
pub struct StatusFile {
    pub status: Arc<Status>,
    pub pid: i32,
    /// The kernel's start time, on Linux.
    pub start: Option<u64>,
    /// The pid namespace, such as `pid:[4026531836]`.
    pub namespace: Option<String>,
}

/// Nothing, when the shape is not one that cts knows.
pub fn parse(json: &str, config_dir: &Path) -> Option<StatusFile> {
    let file = Object::parse(json).ok()?;
    let time = |key| Timestamp::from_millisecond(file.get(key)?).ok();
    let started = time("startedAt").or_else(|| time("statusUpdatedAt")).unwrap_or_default();
    let activity = match file.raw("status") {
        // A client writes no status for its first moments, and then no time for one either.
        None if file.raw("updatedAt").or(file.raw("statusUpdatedAt")).is_none() => Activity::Starting,
        _ => match file.get("status")? {
            "idle" => Activity::AtRest { shell: false },
            "shell" => Activity::AtRest { shell: true },
            "busy" => Activity::Busy,
            "waiting" => Activity::Blocked(match file.get("waitingFor") {
                Some("dialog open") => Reason::Dialog,
                Some("input needed") => Reason::Question,
                _ => Reason::Permission,
            }),
            _ => return None,
        },
    };
    let unused = matches!(activity, Activity::Starting | Activity::AtRest { .. }) && file.raw("promptedAt").is_none();
    let status = Status {
        id: SessionId::try_from(file.text("sessionId")?).ok()?,
        config_dir: config_dir.to_owned(),
        cwd: file.text("cwd")?,
        mode: super::mode(file.get("entrypoint"), file.is("kind", "bg")),
        activity,
        since: time("statusUpdatedAt").unwrap_or(started),
        started,
        prompted: time("promptedAt"),
        title: file.excerpt("name").filter(|_| !file.is("nameSource", "derived")),
        version: file.excerpt("version"),
        job: file.excerpt("jobId"),
        watched: !file.flag("unwatched"),
        parked_for: file.excerpt("parkedJobId"),
        // 2.1.235 has no flag for it, but names a job by its id until it has work.
        spare: file.flag("spare") || (unused && file.raw("jobId").is_some() && file.raw("name") == file.raw("jobId")),
    };
    let domain = file.text("pidDomain");
    Some(StatusFile {
        status: Arc::new(status),
        pid: file.get("pid").filter(|pid| *pid > 0)?,
        start: file.text("procStart").and_then(|ticks| ticks.parse().ok()),
        namespace: domain.and_then(|domain| Some(domain[domain.find("pid:[")?..].to_owned())),
    })
}
