//! The stretch of a conversation that the preview shows.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::path::Path;

use ratatui::text::Line;

use crate::claude::transcript;
use crate::history::{self, Query};
use crate::session::Message;
use crate::text::excerpt;
use crate::view::{Theme, chat};

/// How many messages are shown on each side of a match, or at the end.
const AROUND: usize = 60;
const MESSAGE_BYTES: usize = 64 << 10;
/// Lines of context above the match.
const LEAD: usize = 2;

/// The chat's lines and, if the query occurs in it, the line to start at.
pub fn chat(path: &Path, query: &Query, width: usize, theme: &Theme) -> (Vec<Line<'static>>, Option<usize>) {
    let around = (!query.is_empty()).then(|| around_match(path, query)).flatten();
    let (messages, matched) =
        around.map_or_else(|| (transcript::recent_messages(path, AROUND), None), |(m, at)| (m, Some(at)));
    let (mut lines, mut start) = (Vec::new(), None);
    let elided =
        || Line::styled(tr!("  ⋯ cts show prints all of it", "  ⋯ 全文は cts show で表示できます"), theme.muted);
    lines.extend((matched.unwrap_or(messages.len()) >= AROUND).then(elided));
    for (index, message) in messages.iter().enumerate() {
        let drawn = chat::lines(&shortened(message, query), width, theme, &|line| query.ranges(line));
        if Some(index) == matched {
            let best = drawn.iter().enumerate().rev().max_by_key(|(_, line)| query.coverage(&line.to_string()).0);
            start = Some((lines.len() + best.map_or(0, |(at, _)| at)).saturating_sub(LEAD));
        }
        lines.extend(drawn);
    }
    lines.extend(matched.filter(|at| messages.len() > at + AROUND).map(|_| elided()));
    (lines, start)
}

/// The messages around the first that holds the most words of the query, and its place among them.
fn around_match(path: &Path, query: &Query) -> Option<(Vec<Message>, usize)> {
    let mut before = VecDeque::new();
    let (mut best, mut best_at, mut coverage) = (Vec::new(), 0, (0, false));
    history::messages(path, |message| {
        let covers = if let Message::User(text) | Message::Assistant(text) = &message {
            query.coverage(text)
        } else {
            (0, false)
        };
        let message = shortened(&message, query);
        if covers > coverage {
            (best, best_at, coverage) = (before.iter().cloned().collect(), before.len(), covers);
        }
        let full = best.len() > best_at + AROUND;
        if coverage.0 > 0 && !full {
            best.push(message.clone());
        }
        before.push_back(message);
        before.drain(..before.len().saturating_sub(AROUND));
        if full && coverage.1 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })
    .ok()?;
    (!best.is_empty()).then_some((best, best_at))
}

/// Of a very long message, the start, or else the part with the match.
fn shortened(message: &Message, query: &Query) -> Message {
    let cut = |text: &str| {
        let first = (text.len() > MESSAGE_BYTES).then(|| query.first(text)).flatten();
        let skipped = first.filter(|at| *at > MESSAGE_BYTES / 2).map_or(0, |at| at - MESSAGE_BYTES / 4);
        let kept = excerpt(&text[text.floor_char_boundary(skipped)..], MESSAGE_BYTES).unwrap_or_default();
        if skipped > 0 { format!("…{kept}") } else { kept }
    };
    match message {
        Message::User(text) => Message::User(cut(text)),
        Message::Assistant(text) => Message::Assistant(cut(text)),
        Message::Call(_) => message.clone(),
    }
}
