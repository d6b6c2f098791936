//! The end of a transcript, read backwards so that its size does not matter.

use std::fs::File;
use std::ops::ControlFlow;
use std::os::unix::fs::FileExt;
use std::path::Path;

use jiff::Timestamp;

use super::{INTERRUPTED, Line, is_command};
use crate::claude::call;
use crate::claude::hook::failure;
use crate::claude::{PROMPT_BYTES, TEXT_BYTES};
use crate::session::{Call, Message, Reason, Request, Stage, Tail, Turn};
use crate::text::excerpt;

/// The first read usually holds all that is wanted. Reading stops for good at the limit.
const FIRST_READ: u64 = 32 << 10;
const LIMIT: u64 = 4 << 20;

/// Shows `visit` each line, last first, with the number of bytes passed so far.
fn scan(path: &Path, mut visit: impl FnMut(&Line, u64) -> ControlFlow<()>) -> Option<()> {
    let file = File::open(path).ok()?;
    let size = file.metadata().ok()?.len();
    let (mut end, mut length) = (size, FIRST_READ);
    while end > 0 {
        let start = end.saturating_sub(length).max(size.saturating_sub(LIMIT));
        let mut bytes = vec![0; usize::try_from(end - start).ok()?];
        file.read_exact_at(&mut bytes, start).ok()?;
        // A line that begins before this piece is left to the next, longer one.
        let cut = if start == 0 { 0 } else { memchr::memchr(b'\n', &bytes).unwrap_or(bytes.len()) };
        for line in bytes[cut..].rsplit(|byte| *byte == b'\n') {
            let json = String::from_utf8_lossy(line);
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
        let needs_met = turn.is_some() && tokens.is_some();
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
        tail.tokens = tail.tokens.or_else(|| tokens(line));
        tail.model = tail.model.take().or_else(|| line.message.excerpt("model").filter(|m| m != "<synthetic>"));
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
    line.messages().iter().find_map(|message| match message {
        Message::User(text) if !is_command(text) => excerpt(text, PROMPT_BYTES),
        _ => None,
    })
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
            Some(_) => Stage::Done { words: words() },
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

/// How a headless run ended, when some hook answered `defer`.
#[derive(Default)]
pub struct Deferral {
    /// The call that `--resume` takes up again.
    pub held: Option<(Request, Call)>,
    /// The tools of the calls that the client drops: a subagent's, and all but one of a batch.
    pub lost: Vec<String>,
}

/// `since` is when the run began, for earlier runs of the conversation have left their subagents too.
pub fn deferral(path: &Path, since: Timestamp) -> Deferral {
    let mut calls = deferred_calls(path).into_iter();
    let held =
        calls.next().map(|(call, at)| (Request { reason: Reason::Deferred, ..call::request(&call, at, None) }, call));
    let subagents = std::fs::read_dir(path.with_extension("").join("subagents")).into_iter().flatten().flatten();
    let dropped = subagents.flat_map(|file| deferred_calls(&file.path())).filter(|(_, at)| *at >= since);
    Deferral { held, lost: calls.chain(dropped).map(|(call, _)| call.tool).collect() }
}

/// The calls deferred since the model last spoke, in order.
fn deferred_calls(path: &Path) -> Vec<(Call, Timestamp)> {
    // 2.1.358 holds one call of a reply, and turns the others down with these words.
    const TURNED_DOWN: &str = "A PreToolUse hook deferred this call";
    let (mut found, mut ids, mut turned_down) = (Vec::new(), Vec::new(), Vec::new());
    scan(path, |line, _| {
        for block in line.fields.object("message").objects("content") {
            if block.flag("is_error") && block.text("content").is_some_and(|text| text.starts_with(TURNED_DOWN)) {
                turned_down.push(block.text("tool_use_id"));
            } else if let Some(at) = turned_down.iter().position(|id| *id == block.text("id")) {
                turned_down.remove(at);
                // After the held call, and only if that is still held.
                if !found.is_empty() {
                    found.splice(..0, call::read(&block, "name", "input").zip(line.at()));
                }
            }
        }
        let attachment = line.fields.object("attachment");
        // A resumed run that is deferred again notes the same call once more.
        if attachment.is("type", "hook_deferred_tool") && !ids.contains(&attachment.text("toolUseID")) {
            ids.push(attachment.text("toolUseID"));
            found.extend(call::read(&attachment, "toolName", "toolInput").zip(line.at()));
        }
        if line.kind == "assistant" && turned_down.is_empty() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    found.reverse();
    found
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
