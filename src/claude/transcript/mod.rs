//! The client's transcripts: where they are, and what a line of one means.

mod tail;

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::PROMPT_BYTES;
use super::call;
use super::json::Object;
use crate::session::{Call, Message, SessionId};
use crate::text::excerpt;

pub use tail::{Deferral, deferral, recent_messages, tail};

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
    // The client replaces each UTF-16 unit, so an emoji becomes two dashes.
    let plain = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    let folder: String = cwd.encode_utf16().map(plain).collect();
    projects_dir(config_dir).join(folder).join(format!("{id}.jsonl"))
}

/// The start of a prompt, unless it is the client that speaks.
pub(super) fn typed_prompt(text: &str) -> Option<String> {
    excerpt(&typed(text)?, PROMPT_BYTES)
}

/// What the user typed, without the client's wrappers and additions.
fn typed(text: &str) -> Option<String> {
    let mut text = text.trim();
    while let Some((_, rest)) = text.strip_prefix(INJECTED[0]).and_then(|t| t.split_once("</system-reminder>")) {
        text = rest.trim_start();
    }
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
    let text = text.split_once("\n<system-reminder>").map_or(text, |(said, _)| said.trim_end());
    (!text.is_empty() && !INJECTED.iter().any(|mark| text.starts_with(mark))).then(|| text.to_owned())
}

/// One line of a transcript.
struct Line<'a> {
    fields: Object<'a>,
    kind: &'a str,
    message: Object<'a>,
    blocks: Vec<Object<'a>>,
}

impl<'a> Line<'a> {
    /// Nothing for a torn or foreign line.
    fn parse(json: &'a str) -> Option<Self> {
        let fields = Object::parse(json).ok()?;
        let message = fields.object("message");
        Some(Self { kind: fields.get("type")?, blocks: message.objects("content"), message, fields })
    }

    fn at(&self) -> Option<Timestamp> {
        self.fields.get("timestamp")
    }

    fn blocks(&self, kind: &'static str) -> impl Iterator<Item = &Object<'a>> {
        self.blocks.iter().filter(move |block| block.is("type", kind))
    }

    fn texts(&self) -> impl Iterator<Item = String> {
        let blocks = self.blocks("text").filter_map(|block| block.text("text"));
        self.message.text("content").into_iter().chain(blocks)
    }

    fn calls(&self) -> impl Iterator<Item = Call> {
        self.blocks("tool_use").filter_map(|block| call::read(block, "name", "input"))
    }

    fn messages(&self) -> Vec<Message> {
        let aside = self.fields.flag("isMeta") || self.fields.flag("isCompactSummary");
        match self.kind {
            _ if self.fields.flag("isSidechain") => Vec::new(),
            "user" if !aside => self.texts().filter_map(|text| typed(&text)).map(Message::User).collect(),
            "assistant" => {
                let words = self.texts().filter(|text| !text.trim().is_empty()).map(Message::Assistant);
                words.chain(self.calls().map(|call| Message::Call(call::summary(&call)))).collect()
            }
            _ => Vec::new(),
        }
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
