//! Tool calls, and the requests that they become.

use jiff::Timestamp;

use super::TEXT_BYTES;
use super::json::Object;
use crate::session::{Agent, Reason, Request};
use crate::text::{excerpt, fingerprint};

/// The input field that says most about a call, in order of preference.
const MAIN_FIELDS: [&str; 9] =
    ["command", "file_path", "notebook_path", "url", "query", "pattern", "skill", "plan", "description"];

pub struct Call<'a> {
    pub tool: String,
    /// The input, as JSON.
    pub input: &'a str,
}

impl<'a> Call<'a> {
    /// Hooks and the various transcript lines each have their own names for the two fields.
    pub fn read(holder: &Object<'a>, tool: &str, input: &str) -> Option<Self> {
        Some(Self { tool: holder.excerpt(tool)?, input: holder.raw(input).unwrap_or("{}") })
    }

    pub fn reason(&self) -> Reason {
        match self.tool.as_str() {
            "AskUserQuestion" => Reason::Question,
            "ExitPlanMode" => Reason::Plan,
            _ => Reason::Permission,
        }
    }

    /// One line, such as `Bash: make deploy`.
    pub fn summary(&self) -> String {
        let input = Object::parse(self.input).unwrap_or_default();
        if let Some(question) = input.objects("questions").first().and_then(|q| q.excerpt("question")) {
            return question;
        }
        let tool = if self.reason() == Reason::Plan { "Plan" } else { &self.tool };
        let main = MAIN_FIELDS.into_iter().chain(input.keys()).find_map(|key| input.text(key));
        match main.and_then(|text| excerpt(&text, TEXT_BYTES)) {
            Some(main) => format!("{tool}: {main}"),
            None => tool.to_owned(),
        }
    }

    pub fn request(&self, at: Timestamp, agent: Option<Agent>) -> Request {
        let subject = fingerprint(&format!("{}{}", self.tool, self.input));
        request(at, self.reason(), self.summary(), subject, agent)
    }
}

pub fn request(at: Timestamp, reason: Reason, summary: String, subject: String, agent: Option<Agent>) -> Request {
    Request { token: fingerprint(&format!("{at}{subject}")), subject, at, reason, summary, agent }
}
