//! Tool calls: what they say, and the requests that they become.

use jiff::Timestamp;

use super::TEXT_BYTES;
use super::json::Object;
use crate::session::{Agent, Call, Message, Part, Reason, Request};
use crate::text::{excerpt, fingerprint};

/// The input field that says most about a call, in order of preference.
const MAIN_FIELDS: [&str; 9] =
    ["command", "file_path", "notebook_path", "url", "query", "pattern", "skill", "plan", "description"];

/// Hooks and the various transcript lines each have their own names for the two fields.
pub(super) fn read(holder: &Object, tool: &str, input: &str) -> Option<Call> {
    Some(Call { tool: holder.excerpt(tool)?, input: holder.raw(input).unwrap_or("{}").to_owned() })
}

pub(super) fn reason(call: &Call) -> Reason {
    match call.tool.as_str() {
        "AskUserQuestion" => Reason::Question,
        "ExitPlanMode" => Reason::Plan,
        _ => Reason::Permission,
    }
}

pub(super) fn main_text(input: &Object) -> Option<String> {
    MAIN_FIELDS.into_iter().chain(input.keys()).find_map(|key| input.text(key))
}

/// A question and its options, as Markdown.
fn with_options(question: &Object) -> String {
    let option = |option: &Object| {
        let words: Vec<_> = ["label", "description"].into_iter().filter_map(|key| option.text(key)).collect();
        format!("\n- {}", words.join(": "))
    };
    question.text("question").into_iter().chain(question.objects("options").iter().map(option)).collect()
}

/// The call as part of a conversation. Questions and plans are Claude's words to the user.
pub(super) fn message(call: &Call) -> Message {
    let input = || Object::parse(&call.input).unwrap_or_default();
    let words = match reason(call) {
        Reason::Question => {
            Some(input().objects("questions").iter().map(with_options).collect::<Vec<_>>().join("\n\n"))
        }
        Reason::Plan => input().text("plan"),
        _ => None,
    };
    words.filter(|words| !words.trim().is_empty()).map_or_else(|| Message::Call(summary(call)), Message::Assistant)
}

/// One line, such as `Bash: make deploy`.
pub(super) fn summary(call: &Call) -> String {
    let input = Object::parse(&call.input).unwrap_or_default();
    let questions: Vec<_> = input.objects("questions").iter().filter_map(|q| q.excerpt("question")).collect();
    if let Some(questions) = excerpt(&questions.join(" "), TEXT_BYTES) {
        return questions;
    }
    let tool = if reason(call) == Reason::Plan { "Plan" } else { &call.tool };
    match main_text(&input).and_then(|text| excerpt(text.trim_start_matches("# "), TEXT_BYTES)) {
        Some(main) => format!("{tool}: {main}"),
        None => tool.to_owned(),
    }
}

pub(super) fn request(call: &Call, at: Timestamp, agent: Option<Agent>) -> Request {
    Request::new(at, reason(call), summary(call), fingerprint(&format!("{}{}", call.tool, call.input)), agent)
}

/// Every field of the input, for a person to read.
pub fn parts(call: &Call) -> Vec<Part> {
    let Ok(input) = Object::parse(&call.input) else {
        return vec![Part { label: "input".into(), text: call.input.clone(), sign: None, essential: true }];
    };
    let order =
        |key: &&str| MAIN_FIELDS.iter().chain(&["old_string"]).position(|main| main == key).unwrap_or(usize::MAX);
    let mut keys: Vec<_> = input.keys().collect();
    keys.sort_by_key(order);
    let part = |key: &str| {
        let raw = input.raw(key).unwrap_or_default();
        let pretty =
            || input.get::<serde_json::Value>(key).map_or_else(|| raw.to_owned(), |value| format!("{value:#}"));
        let sign = match key {
            "old_string" => Some('-'),
            "new_string" => Some('+'),
            _ => None,
        };
        // The client's own dialog leaves these out, and they change nothing about what is allowed.
        let incidental =
            raw == "false" || ["description", "timeout", "run_in_background", "planFilePath"].contains(&key);
        Part { label: key.to_owned(), text: input.text(key).unwrap_or_else(pretty), sign, essential: !incidental }
    };
    keys.into_iter().map(part).collect()
}
