//! A transcript read forwards, in bounded memory.

use std::io::{self, BufRead, Read};
use std::ops::ControlFlow;
use std::sync::LazyLock;

use bstr::ByteSlice;
use jiff::Timestamp;
use memchr::memmem::Finder;
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use super::{Line, folder_name, is_command};
use crate::session::{Message, SessionId};

/// A message with a few pasted images is under this. A longer line is passed over.
const MAX_LINE: u64 = 16 << 20;
const PROMPT_BYTES: usize = 160;

/// What the lines so far say of the conversation as a whole.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    pub cwd: Option<String>,
    pub title: Option<String>,
    chosen_title: bool,
    pub prompt: Option<String>,
    pub branch: Option<String>,
    pub updated: Option<Timestamp>,
    /// Whether there is more to it than local commands.
    pub has_talk: bool,
    pub heir: Option<SessionId>,
}

impl Summary {
    fn take(&mut self, line: &Line, messages: &[Message], folder: &str) {
        if let Some((title, chosen)) = line.title().filter(|(_, chosen)| *chosen || !self.chosen_title) {
            (self.title, self.chosen_title) = (Some(title), chosen);
        }
        self.heir = line.heir().or(self.heir.take());
        if messages.is_empty() {
            return;
        }
        let differs = |key, known: &Option<String>| known.as_ref().is_none_or(|known| !line.fields.is(key, known));
        // The client resumes a conversation only from the directory that its folder is named after.
        if differs("cwd", &self.cwd)
            && let Some(cwd) = line.fields.text("cwd")
            && self.cwd.as_ref().is_none_or(|known| folder_name(known) != folder && folder_name(&cwd) == folder)
        {
            self.cwd = Some(cwd);
        }
        if differs("gitBranch", &self.branch) {
            self.branch = line.fields.excerpt("gitBranch").filter(|branch| branch != "HEAD").or(self.branch.take());
        }
        self.updated = line.at().or(self.updated);
        self.prompt = self.prompt.take().or_else(|| line.prompt(PROMPT_BYTES));
        if messages.iter().any(|message| !matches!(message, Message::User(text) if is_command(text))) {
            (self.has_talk, self.heir) = (true, None);
        }
    }
}

/// Whether a line is worth parsing. Most of a transcript is tool output. A quote inside a string is
/// escaped, so a word with a quote after it ends a key or a value. With a quote before each, too, the
/// search would stop at every quote.
fn may_hold_talk(line: &[u8]) -> bool {
    static RESULT: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"tool_result\""));
    static PATTERNS: LazyLock<[Option<Regex>; 3]> = LazyLock::new(|| {
        [
            r#"answers"|userFeedback"|text""#,
            r#"answers"|userFeedback"|\}, ?\{""#,
            r#"message"|-title"|queued_command"|continued-in""#,
        ]
        .map(|pattern| Regex::new(pattern).ok())
    });
    let [words, set_apart, other_talk] = &*PATTERNS;
    let has = |pattern: &Option<Regex>| pattern.as_ref().is_none_or(|pattern| pattern.is_match(line));
    // Words that come with a result have a field of their own, or are a second block beside it.
    if RESULT.find(line).is_some() { has(words) && has(set_apart) } else { has(other_talk) }
}

/// The record that ends a damaged line. After a crash in mid-line, the next one is appended to the stump.
fn salvage(json: &str) -> Option<Line<'_>> {
    Line::parse(&json[json.rfind("{\"parentUuid\":")?..])
}

/// Hands `visit` each message, and returns how many bytes are done with. A last line that is still
/// being written is left for next time. `folder` is the name of the transcript's directory.
pub fn read(
    mut source: impl BufRead,
    folder: &str,
    summary: &mut Summary,
    mut visit: impl FnMut(Message) -> ControlFlow<()>,
) -> io::Result<u64> {
    // Nothing, if the line does not parse.
    let mut take = |bytes: &[u8]| {
        let json = bytes.to_str_lossy();
        let line = Line::parse(&json).or_else(|| salvage(&json))?;
        let messages = line.messages();
        summary.take(&line, &messages, folder);
        Some(messages.into_iter().try_for_each(&mut visit))
    };
    let (mut done, mut bytes) = (0, Vec::new());
    loop {
        // Most lines lie whole in the buffer, and need no copy.
        let buffered = source.fill_buf()?;
        let flow = if let Some(end) = memchr::memchr(b'\n', buffered) {
            let flow = Some(&buffered[..end]).filter(|line| may_hold_talk(line)).and_then(&mut take);
            source.consume(end + 1);
            done += end as u64 + 1;
            flow
        } else {
            bytes.clear();
            let length = source.by_ref().take(MAX_LINE).read_until(b'\n', &mut bytes)? as u64;
            let ended = bytes.ends_with(b"\n");
            if length == MAX_LINE && !ended {
                done += length + source.skip_until(b'\n')? as u64;
                continue;
            }
            let flow = Some(&bytes[..]).filter(|line| !ended || may_hold_talk(line)).and_then(&mut take);
            if flow.is_none() && !ended {
                return Ok(done);
            }
            done += length;
            flow
        };
        if flow.is_some_and(|flow| flow.is_break()) {
            return Ok(done);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const LINES: [&str; 7] = [
        r#"{"type":"user","cwd":"/a","message":{"content":"say \"tool_result\" 請求書"}}"#,
        r#"{"type":"assistant","message":{"content":[{"type":"text","text":"done"},{"type":"thinking","thinking":"hm"}]}}"#,
        r#"{"type":"user","message":{"content":[{"type":"tool_result","content":[{"type":"text","text":"output"}]}]}}"#,
        r#"{"type":"user","message":{"content":"<system-reminder>injected</system-reminder>"}}"#,
        r#"{"type":"attachment","attachment":{"type":"queued_command","prompt":"and this"}}"#,
        r#"{"type":"ai-title","aiTitle":"Title"}"#,
        r#"{"type":"user","message":{"content":"torn"#,
    ];

    fn read_all(bytes: &[u8], summary: &mut Summary, messages: &mut Vec<Message>) -> usize {
        let visit = |message| {
            messages.push(message);
            ControlFlow::Continue(())
        };
        read(bytes, "-a", summary, visit).unwrap().try_into().unwrap()
    }

    #[test]
    fn only_what_was_said_is_conversation() {
        let mut messages = Vec::new();
        read_all(LINES.join("\n").as_bytes(), &mut Summary::default(), &mut messages);
        let user = |text: &str| Message::User(text.into());
        assert_eq!(messages, [user("say \"tool_result\" 請求書"), Message::Assistant("done".into()), user("and this")]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn reading_in_two_steps_gives_what_one_does(lines in prop::collection::vec(prop::sample::select(&LINES[..]), 0..12), cut in any::<prop::sample::Index>()) {
            let bytes = lines.join("\n").into_bytes();
            let (mut whole, mut stepped) = <[(Summary, Vec<Message>); 2]>::default().into();
            read_all(&bytes, &mut whole.0, &mut whole.1);
            let done = read_all(&bytes[..cut.index(bytes.len() + 1)], &mut stepped.0, &mut stepped.1);
            read_all(&bytes[done..], &mut stepped.0, &mut stepped.1);
            prop_assert_eq!(whole, stepped);
        }
    }
}
