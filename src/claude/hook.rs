//! What the client hands to a hook: the payload and the environment.

use eyre::{Result, WrapErr, eyre};
use jiff::Timestamp;

use super::call;
use super::json::Object;
use super::transcript::typed_prompt;
use crate::session::{Agent, Background, Call, Change, Event, Facts, Mode, Reason, Request, SessionId, Stage};
use crate::text::{excerpt, fingerprint};

pub struct Payload {
    pub id: SessionId,
    /// Where the tool or subagent is at work, which need not be the session's own directory.
    pub cwd: Option<String>,
    pub moment: Moment,
    pub event: Event,
    /// The whole of the call that the event asks about.
    pub call: Option<Call>,
}

/// Where an event falls in the life of a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Start,
    Middle,
    End,
}

impl Payload {
    /// Errors never quote the payload, since they are logged.
    pub fn parse(json: &str, at: Timestamp) -> Result<Self> {
        let payload = Object::parse(json).map_err(|error| {
            eyre!("the payload is not a JSON object ({:?} error at column {})", error.classify(), error.column())
        })?;
        let name = payload.text("hook_event_name").ok_or_else(|| eyre!("the payload names no event"))?;
        let id = payload.text("session_id").ok_or_else(|| eyre!("the payload names no session"))?;
        let id = SessionId::try_from(id).map_err(|error| eyre!(error)).wrap_err("bad payload")?;
        let agent = payload
            .excerpt("agent_id")
            .map(|id| Agent { id, kind: payload.excerpt("agent_type").unwrap_or_else(|| "subagent".into()) });
        let facts = Facts {
            transcript: payload.text("transcript_path").filter(|path| is_path(path)).map(Into::into),
            title: payload.excerpt("session_title"),
            model: payload.excerpt("model"),
            window: payload.object("context_window").get("context_window_size").or_else(|| {
                // All that 2.1.235 says of the size is this suffix.
                payload.text("model").filter(|model| model.ends_with("[1m]")).map(|_| 1_000_000)
            }),
        };
        let moment = match name.as_str() {
            "SessionStart" if !payload.is("source", "compact") => Moment::Start,
            "SessionEnd" => Moment::End,
            _ => Moment::Middle,
        };
        let change = change(&name, &payload, at, agent.clone()).unwrap_or(Change::Present);
        let call = change.request().and_then(|_| call::read(&payload, "tool_name", "tool_input"));
        let event = Event { at, turn_id: payload.excerpt("prompt_id"), agent, facts, change };
        Ok(Self { id, cwd: payload.text("cwd").filter(|path| is_path(path)), moment, event, call })
    }
}

fn is_path(text: &str) -> bool {
    (1..=4096).contains(&text.len())
}

fn change(name: &str, payload: &Object, at: Timestamp, agent: Option<Agent>) -> Option<Change> {
    let call = || call::read(payload, "tool_name", "tool_input");
    let words = || payload.excerpt("last_assistant_message");
    let ended = |stage| Change::TurnEnded { stage, background: background(payload) };
    Some(match name {
        "UserPromptSubmit" => Change::Prompted { text: payload.text("prompt").and_then(|p| typed_prompt(&p)) },
        "PreToolUse" => Change::CallBegan { summary: call::summary(&call()?) },
        "PostToolUse" | "PostToolUseFailure" => Change::CallEnded { summary: call::summary(&call()?) },
        "PostToolBatch" => Change::BatchEnded,
        "PermissionRequest" => {
            let unnamed = Call { tool: "Tool".into(), input: "{}".into() };
            Change::Asked(call::request(&call().unwrap_or(unnamed), at, agent))
        }
        "Elicitation" => {
            let parts = ["mcp_server_name", "message"].into_iter().filter_map(|key| payload.excerpt(key));
            let summary = parts.collect::<Vec<_>>().join(": ");
            let subject = fingerprint(&summary);
            Change::Asked(Request::new(at, Reason::Elicitation, summary, subject, agent))
        }
        "ElicitationResult" => Change::FormClosed,
        "Stop" => {
            ended(Stage::Done { words: payload.text("last_assistant_message").and_then(|text| last_words(&text)) })
        }
        "StopFailure" => ended(Stage::Failed { error: failure(payload.excerpt("error"), words()) }),
        "Interrupt" => ended(Stage::Interrupted),
        "Notification" if payload.is("notification_type", "idle_prompt") => Change::Rested,
        // These come 6 s late, perhaps after the answer, so they must never open a wait.
        "Notification" if payload.is("notification_type", "permission_prompt") => Change::Lingered,
        "SessionEnd" if payload.is("reason", "other") => Change::Exited,
        "SubagentStart" => Change::SubagentBegan,
        "SubagentStop" => Change::SubagentEnded,
        _ => return None,
    })
}

/// What a reply comes to, without its Markdown: the question that it ends on, or else its start.
pub(super) fn last_words(reply: &str) -> Option<String> {
    let prose = || reply.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("```"));
    let question = prose().next_back().filter(|line| line.trim_end_matches('*').ends_with(['?', '？']));
    let start = || prose().filter(|line| !line.starts_with('#')).take(8).collect::<Vec<_>>().join(" ");
    let words = question.map_or_else(start, str::to_owned);
    excerpt(&words.replace("**", ""), super::TEXT_BYTES)
}

/// The cause of a failed turn, from the client's code for it and its message.
pub(super) fn failure(code: Option<String>, message: Option<String>) -> Option<String> {
    match (code.filter(|code| code != "unknown"), message) {
        (Some(code), Some(message)) => Some(format!("{code}: {message}")),
        (code, message) => code.or(message),
    }
}

fn background(payload: &Object) -> Option<Background> {
    let tasks: Vec<Object> = payload.get("background_tasks")?;
    let (agents, shells): (Vec<_>, Vec<_>) = tasks.iter().partition(|task| task.is("type", "subagent"));
    let subagents = agents.iter().filter_map(|task| task.excerpt("id")).collect();
    Some(Background { subagents, shells: shells.len() })
}

/// What a hook's environment says of the client that runs it.
pub struct Environment {
    pub pid: Option<i32>,
    pub mode: Mode,
    pub project_dir: Option<String>,
}

impl Environment {
    pub fn read(var: impl Fn(&str) -> Option<String>) -> Self {
        let mode = super::mode(var("CLAUDE_CODE_ENTRYPOINT").as_deref(), false);
        // A `claude -p` that a background job starts inherits the job's variable.
        let job = mode == Mode::Interactive && var("CLAUDE_JOB_DIR").is_some();
        Self {
            pid: var("CLAUDE_PID").and_then(|pid| pid.parse().ok()).filter(|pid| *pid > 0),
            mode: if job { Mode::Background } else { mode },
            project_dir: var("CLAUDE_PROJECT_DIR"),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_reply_comes_to_its_closing_question_or_its_start() {
        assert_eq!(last_words("## Summary\n\nAll **14** pass.\n").unwrap(), "All 14 pass.");
        assert_eq!(last_words("All 14 pass.\n\n**Shall I push?**").unwrap(), "Shall I push?");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_field_of_the_wrong_type_costs_only_that_field(
            name in "Stop|StopFailure|UserPromptSubmit|PermissionRequest|Elicitation|Interrupt",
            key in "prompt|cwd|model|tool_name|tool_input|agent_id|background_tasks|context_window|error",
            value in r#"null|true|-?[1-9]{1,30}|\[\]|\[1,\{\}\]|\{"questions":7\}|"\\ud800"|"""#,
        ) {
            let json = format!(r#"{{"session_id":"s","hook_event_name":"{name}","{key}":{value}}}"#);
            let payload = Payload::parse(&json, Timestamp::UNIX_EPOCH).unwrap();
            prop_assert_ne!(payload.event.change, Change::Present);
        }
    }
}
