//! The client's transcripts: where they are, and what a line of one means.

mod deferral;
mod read;
mod tail;

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::PROMPT_BYTES;
use super::call;
use super::json::{Content, Object, With};
use crate::session::{Call, Message, SessionId};
use crate::text::excerpt;

pub use deferral::{Deferral, deferral};
pub use read::{Summary, read};
pub use tail::{recent_messages, tail};

/// Text that the client puts in the user's mouth begins with one of these.
const INJECTED: [&str; 7] = [
    "<system-reminder>",
    "<task-notification>",
    "<local-command-",
    "<bash-stdout>",
    "<bash-stderr>",
    "<user-prompt-submit-hook>",
    INTERRUPTED,
];
const INTERRUPTED: &str = "[Request interrupted by user";

pub fn projects_dir(config_dir: &Path) -> PathBuf {
    config_dir.join("projects")
}

/// Where the client writes the transcript of a session that began in `cwd`.
pub fn usual_path(config_dir: &Path, cwd: &str, id: &SessionId) -> PathBuf {
    projects_dir(config_dir).join(folder_name(cwd)).join(format!("{id}.jsonl"))
}

fn folder_name(cwd: &str) -> String {
    // The client replaces each UTF-16 unit, so an emoji becomes two dashes.
    let plain = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    cwd.encode_utf16().map(plain).collect()
}

/// The conversation whose transcript has this file name. Older clients kept subagents' beside them.
pub fn id_of(file_name: &str) -> Option<SessionId> {
    let stem = file_name.strip_suffix(".jsonl").filter(|stem| !stem.starts_with("agent-"))?;
    stem.to_owned().try_into().ok()
}

/// The start of a prompt, unless it is the client that speaks.
pub(super) fn typed_prompt(text: &str) -> Option<String> {
    excerpt(&typed(text)?, PROMPT_BYTES)
}

/// What the user typed, without the client's wrappers and additions.
fn typed(text: &str) -> Option<String> {
    let text = without_reminders(text);
    let text = text.trim();
    let inside = |tag: &str| {
        let (_, rest) = text.split_once(&format!("<{tag}>"))?;
        Some(rest.split_once(&format!("</{tag}>"))?.0)
    };
    if text.starts_with("<command-") {
        let words = format!("{} {}", inside("command-name")?, inside("command-args").unwrap_or_default());
        return Some(words.trim_end().to_owned());
    }
    if text.starts_with("<bash-input>") {
        return Some(format!("! {}", inside("bash-input")?));
    }
    (!text.is_empty() && !INJECTED.iter().any(|mark| text.starts_with(mark))).then(|| without_paste_tags(text))
}

/// 2.1.358 puts a long paste between two lines of its own.
fn without_paste_tags(text: &str) -> String {
    let is_tag = |line: &str| line.starts_with("<pasted_content id=") || line.starts_with("</pasted_content id=");
    let lines = text.split_inclusive('\n').filter(|line| !(is_tag(line) && line.trim_end().ends_with('>')));
    let mut kept: String = lines.collect();
    kept.truncate(kept.trim_end().len());
    kept
}

/// Whether this is a slash command, and not a prompt that begins with a path.
fn is_command(text: &str) -> bool {
    text.strip_prefix('/').is_some_and(|rest| !rest.split(' ').next().unwrap_or_default().contains('/'))
}

fn without_reminders(mut text: &str) -> String {
    let mut kept = String::new();
    while let Some((before, rest)) = text.split_once(INJECTED[0])
        && let Some((_, after)) = rest.split_once("</system-reminder>")
    {
        kept += before;
        text = after;
    }
    kept + text
}

fn texts(content: &Content) -> impl Iterator<Item = String> {
    let blocks = content.blocks.iter().filter(|block| block.is("type", "text"));
    content.text.clone().into_iter().chain(blocks.filter_map(|block| block.text("text")))
}

/// One line of a transcript.
struct Line<'a> {
    fields: Object<'a>,
    kind: &'a str,
    message: Object<'a>,
    content: Content<'a>,
}

impl<'a> Line<'a> {
    /// Nothing for a torn or foreign line.
    fn parse(json: &'a str) -> Option<Self> {
        let With { eager: With { eager: content, rest: message }, rest: fields } =
            serde_json::from_str::<With<With<Content>>>(json).ok()?;
        Some(Self { kind: fields.get("type")?, fields, message, content })
    }

    fn at(&self) -> Option<Timestamp> {
        self.fields.get("timestamp")
    }

    fn blocks(&self, kind: &'static str) -> impl Iterator<Item = &Object<'a>> {
        self.content.blocks.iter().filter(move |block| block.is("type", kind))
    }

    fn texts(&self) -> impl Iterator<Item = String> {
        texts(&self.content)
    }

    fn calls(&self) -> impl Iterator<Item = Call> {
        self.blocks("tool_use").filter_map(|block| call::read(block, "name", "input"))
    }

    /// What the user entered in the input box.
    fn entered(&self) -> Vec<String> {
        let typed_in = |content: &Content| texts(content).filter_map(|text| typed(&text)).collect();
        match self.kind {
            "user" if !self.fields.flag("isMeta") && !self.fields.flag("isCompactSummary") => typed_in(&self.content),
            // A prompt that was typed mid-turn, and handed to the model without ending it.
            "attachment" if self.fields.object("attachment").is("type", "queued_command") => {
                typed_in(&self.fields.object("attachment").get("prompt").unwrap_or_default())
            }
            _ => Vec::new(),
        }
    }

    fn prompt(&self, bytes: usize) -> Option<String> {
        self.entered().iter().filter(|text| !is_command(text)).find_map(|text| excerpt(text, bytes))
    }

    /// What the user said in a dialog: the answers to questions, or the reason for a no.
    fn remarks(&self) -> Vec<String> {
        let result = self.fields.object("toolUseResult");
        let answers = result.raw("questions").map(|_| result.object("answers")).unwrap_or_default();
        let answer = |question| Some(format!("{question} → {}", answers.text(question)?));
        answers.keys().filter_map(answer).chain(self.fields.text("userFeedback")).collect()
    }

    fn messages(&self) -> Vec<Message> {
        match self.kind {
            _ if self.fields.flag("isSidechain") => Vec::new(),
            "assistant" if self.message.is("model", "<synthetic>") && !self.fields.flag("isApiErrorMessage") => {
                Vec::new()
            }
            "assistant" => {
                let words = self.texts().filter(|text| !text.trim().is_empty()).map(Message::Assistant);
                words.chain(self.calls().map(|call| call::message(&call))).collect()
            }
            _ => self.remarks().into_iter().chain(self.entered()).map(Message::User).collect(),
        }
    }

    fn heir(&self) -> Option<SessionId> {
        (self.kind == "continued-in").then(|| self.fields.get("continuedInSessionId"))?
    }

    /// The title that this line gives, and whether the user chose it.
    fn title(&self) -> Option<(String, bool)> {
        match self.kind {
            "custom-title" => Some((self.fields.excerpt("customTitle")?, true)),
            "ai-title" => Some((self.fields.excerpt("aiTitle")?, false)),
            _ => None,
        }
    }
}
