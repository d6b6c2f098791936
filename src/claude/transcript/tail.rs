//! The end of a transcript, read backwards so that its size does not matter.

use std::fs::File;
use std::ops::ControlFlow;
use std::os::unix::fs::FileExt;
use std::path::Path;

use bstr::ByteSlice;

use super::{INTERRUPTED, Line, is_command};
use crate::claude::call;
use crate::claude::hook::{failure, last_words};
use crate::claude::{PROMPT_BYTES, TEXT_BYTES};
use crate::session::{Message, Stage, Tail, Turn};
use crate::text::excerpt;

/// The first read usually holds all that is wanted. Reading stops for good at the limit.
const FIRST_READ: u64 = 32 << 10;
const LIMIT: u64 = 4 << 20;

/// Shows `visit` each line, last first, with the number of bytes passed so far.
pub(super) fn scan(path: &Path, mut visit: impl FnMut(&Line, u64) -> ControlFlow<()>) -> Option<()> {
    let file = File::open(path).ok()?;
    let size = file.metadata().ok()?.len();
    let (mut end, mut length) = (size, FIRST_READ);
    while end > 0 {
        let start = end.saturating_sub(length).max(size.saturating_sub(LIMIT));
        let mut bytes = vec![0; usize::try_from(end - start).ok()?];
        file.read_exact_at(&mut bytes, start).ok()?;
        // A line that begins before this piece is left to the next, longer one.
        let cut = if start == 0 { 0 } else { memchr::memchr(b'\n', &bytes).unwrap_or(bytes.len()) };
        for line in bytes[cut..].rsplit_str("\n") {
            let json = line.to_str_lossy();
            if Line::parse(&json).is_some_and(|line| visit(&line, size - end).is_break()) {
                return Some(());
            }
        }
        if size - start >= LIMIT {
            break;
        }
        (end, length) = (start + cut as u64, length * 4);
    }
    Some(())
}

pub fn tail(path: &Path) -> Option<Tail> {
    let mut reading = Reading::default();
    scan(path, |line, passed| {
        if !line.fields.flag("isSidechain") {
            reading.take(line);
        }
        let Tail { turn, tokens, prompt, title, .. } = &reading.tail;
        let needs_met = turn.is_some() && (tokens.is_some() || reading.has_reply);
        let wishes_met = (prompt.is_some() && title.is_some()) || passed > 0;
        if needs_met && wishes_met { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    Some(reading.tail)
}

/// Builds a `Tail` from lines given last first.
#[derive(Default)]
struct Reading {
    tail: Tail,
    chosen_title: bool,
    /// Whether the model's last reply has been passed. If it did not count its tokens, nor will earlier ones.
    has_reply: bool,
    answered: Vec<String>,
}

impl Reading {
    fn take(&mut self, line: &Line) {
        let tail = &mut self.tail;
        if let Some((title, chosen)) = line.title()
            && (tail.title.is_none() || (chosen && !self.chosen_title))
        {
            (tail.title, self.chosen_title) = (Some(title), chosen);
        }
        tail.prompt = tail.prompt.take().or_else(|| prompt(line));
        self.has_reply |= line.kind == "assistant" && !line.message.is("model", "<synthetic>");
        tail.tokens = tail.tokens.or_else(|| tokens(line));
        tail.model = tail.model.take().or_else(|| line.message.excerpt("model").filter(|m| m != "<synthetic>"));
        if tail.turn.is_none() {
            tail.heir = tail.heir.take().or_else(|| line.heir());
        }
        let Some(at) = line.at() else { return };
        tail.turn = tail.turn.take().or_else(|| Some(Turn { at, stage: stage(line)? }));
        if line.kind == "call-started" {
            tail.call_began.get_or_insert(at);
        }
        if tail.open_call.is_none() && tail.turn.as_ref().is_some_and(|turn| turn.stage == Stage::Working) {
            self.answered.extend(line.blocks("tool_result").filter_map(|block| block.text("tool_use_id")));
            let open = line.blocks("tool_use").find(|b| b.text("id").is_some_and(|id| !self.answered.contains(&id)));
            tail.open_call =
                open.and_then(|b| call::read(b, "name", "input")).map(|call| call::request(&call, at, None));
        }
    }
}

fn prompt(line: &Line) -> Option<String> {
    if line.kind != "user" {
        return line.fields.text("lastPrompt").and_then(|text| excerpt(&text, PROMPT_BYTES));
    }
    line.prompt(PROMPT_BYTES)
}

fn tokens(line: &Line) -> Option<u64> {
    if line.fields.is("subtype", "compact_boundary") {
        return Some(line.fields.object("compactMetadata").get("postTokens").unwrap_or(0));
    }
    let usage = line.message.object("usage");
    let parts = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
    Some(parts.into_iter().filter_map(|key| usage.get(key)).fold(0, u64::saturating_add)).filter(|sum| *sum > 0)
}

/// The stage of the turn once this line is written. Local commands and bookkeeping leave it alone.
fn stage(line: &Line) -> Option<Stage> {
    let text = || line.texts().next();
    let words = || excerpt(&text()?, TEXT_BYTES);
    match line.kind {
        "assistant" if line.fields.flag("isApiErrorMessage") => {
            Some(Stage::Failed { error: failure(line.fields.excerpt("error"), words()) })
        }
        "assistant" if line.message.is("model", "<synthetic>") => None,
        "assistant" => Some(match line.message.get("stop_reason") {
            None | Some("tool_use" | "pause_turn") => Stage::Working,
            Some(_) => Stage::Done { words: text().and_then(|text| last_words(&text)) },
        }),
        "user" => match text() {
            Some(text) if text.starts_with(INTERRUPTED) => Some(Stage::Interrupted),
            Some(text) if text.starts_with("Stop hook feedback") => Some(Stage::Working),
            Some(text) if is_command(&text) || text.starts_with("<command-") || text.starts_with("<local-command-") => {
                None
            }
            _ if line.fields.flag("isMeta") || line.fields.flag("isCompactSummary") => None,
            _ => Some(Stage::Working),
        },
        _ => None,
    }
}

/// The last `count` messages, oldest first.
pub fn recent_messages(path: &Path, count: usize) -> Vec<Message> {
    let mut messages = Vec::new();
    scan(path, |line, _| {
        messages.extend(line.messages().into_iter().rev());
        if messages.len() >= count { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    messages.reverse();
    messages
}
